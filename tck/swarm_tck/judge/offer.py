"""Compares what a request says besides the conversation: its instructions, its tools and its settings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from swarm_runtime import ModelRequest, ToolSpec
from swarm_tck._util.json_values import json_text
from swarm_tck._util.schemas import schema_difference, without_map_types
from swarm_tck.judge import options, output, tolerances
from swarm_tck.judge.checks import Check, Place, Quoted, any_mismatch, until_mismatch
from swarm_tck.judge.kinds import Kind, When
from swarm_tck.judge.options import values_at
from swarm_tck.judge.situations import RunPair
from swarm_tck.model.trace import RecordedReply
from swarm_tck.model.wire import WireRequest, WireTool
from swarm_tck.server.provider import USUAL_USAGE

_RESERVED = ("handoff", "delegate")


def check_gateway(pair: RunPair, place: Place, at: int, wanted: ModelRequest, seen: WireRequest) -> Iterator[Check]:
    yield _instructions(pair, place, at, wanted.instructions, seen.instructions)
    yield from _tools(pair, place, *tolerances.tools_to_compare(pair, at, wanted, seen))
    yield from _schema_defaults(pair, place, seen)
    asked = [*options.check(pair, place, at, seen), *output.check_request(pair, place, wanted, seen)]
    yield from asked
    if not any_mismatch(asked):
        yield from _settings(pair, place, at, seen)


def check_runtime(pair: RunPair, place: Place, at: int, seen: WireRequest) -> Iterator[Check]:
    wanted, tools = pair.turns[at].request, tolerances.without_placeholder_tool(pair, at, seen)
    if not tolerances.is_redacted(wanted.instructions):
        yield _instructions(pair, place, at, wanted.instructions, seen.instructions)
    own_names = {tool.name for agent in pair.trace.setup.agents for tool in agent.tools}
    specs = [spec for spec in wanted.tools if spec.name not in _RESERVED]
    yield from _tools(pair, place, specs, [tool for tool in tools if tool.name in own_names])
    routing = [tool for tool in tools if tool.name not in own_names]
    yield from _schema_defaults(pair, place, seen)
    yield from until_mismatch(_routing_tools(pair, place, at, routing, seen.instructions))
    yield from _settings(pair, place, at, seen)


def _instructions(pair: RunPair, place: Place, at: int, wanted: str, seen: str) -> Check:
    """A subject may add to the instructions, but not another agent's, and not a second copy."""
    speakers = set(pair.run.exchanges[at].speakers)
    if not wanted or seen.count(wanted) == 1:
        is_alone = speakers <= {pair.turns[at].agent}
        if is_alone:
            return place.passed(Kind.INSTRUCTIONS)
    elif speakers == {pair.turns[at].agent} and pair.trace.token in seen:
        return place.changed(Kind.INSTRUCTIONS, "the instructions", wanted, seen)
    return place.failed(Kind.WRONG_INSTRUCTIONS, "the instructions", Quoted(wanted), Quoted(seen))


def _tools(pair: RunPair, place: Place, specs: Sequence[ToolSpec], tools: Sequence[WireTool]) -> Iterator[Check]:
    wanted, seen = sorted(spec.name for spec in specs), sorted(tool.name for tool in tools)
    if wanted != seen:
        kind = Kind.FOREIGN_TOOL if set(seen) - set(wanted) else Kind.TOOL_DEFINITION
        place = place.during({When.ROUTING_TOOL: (set(wanted) - set(seen)) & set(_RESERVED)})
        yield place.failed(kind, "the tools offered", ", ".join(wanted) or "none", ", ".join(seen) or "none")
        return
    if len(pair.trace.setup.agents) > 1:
        yield place.passed(Kind.FOREIGN_TOOL)
    by_name = {tool.name: tool for tool in tools}
    for spec in specs:
        tool, here = by_name[spec.name], place.during({When.ROUTING_TOOL: spec.name in _RESERVED})
        schema = dict(spec.parameters) if tool.types_maps else without_map_types(dict(spec.parameters))
        if spec.description.strip() not in tool.description:
            where = f"the description of {spec.name}"
            yield here.changed(Kind.TOOL_DEFINITION, where, spec.description, tool.description)
        elif difference := schema_difference(schema, tool.parameters):
            path, expected, found = difference
            where, keyword = f"tool {spec.name}, at {path}", path.rpartition(".")[2]
            yield here.failed(Kind.TOOL_DEFINITION, where, str(expected), str(found), detail=keyword)
        else:
            yield here.passed(Kind.TOOL_DEFINITION)


def _schema_defaults(pair: RunPair, place: Place, request: WireRequest) -> Iterator[Check]:
    """A schema can be right on the wire, and still reach the model changed."""
    for rule in pair.profile.schema_defaults if When.NEW_TOOLS in place.situations else ():
        for where in rule.check(request):
            yield place.failed(Kind.SCHEMA_DEFAULT, f"at {where}", rule.text, "a schema that the provider would change")
        if _has_optional_property(request):
            yield place.passed(Kind.SCHEMA_DEFAULT)


def _has_optional_property(request: WireRequest) -> bool:
    for tool in request.tools:
        properties, required = tool.parameters.get("properties"), tool.parameters.get("required") or []
        if isinstance(properties, dict) and isinstance(required, list) and any(n not in required for n in properties):
            return True
    return False


def _routing_tools(pair: RunPair, place: Place, at: int, tools: list[WireTool], instructions: str) -> Iterator[Check]:
    """A runtime may describe the targets in its routing tools or in the instructions."""
    agent = pair.trace.setup.agent(pair.turns[at].agent)
    offered = {spec.name for spec in pair.turns[at].request.tools}
    handoffs = agent.handoffs if "handoff" in offered else []
    delegates = agent.delegates if "delegate" in offered else []
    edges = tolerances.routing_calls(pair, handoffs, delegates)
    wanted, seen = sorted({name for name, _ in edges}), sorted({tool.name for tool in tools})
    if wanted != seen:
        sides = ", ".join(wanted) or "none", ", ".join(seen) or "none"
        yield place.failed(Kind.ROUTING_TOOLS, "the routing tools", *sides)
    # What a routing tool says of its targets is the same matter for a delegate as for any agent.
    anywhere = replace(place, situations=frozenset())
    for tool in tools:
        text, where = f"{tool.description} {json_text(tool.parameters)}", f"tool {tool.name}"
        fields = [each for each in tool.parameters.get("properties", {}).values() if isinstance(each, dict)]
        for other in pair.trace.setup.agents:
            is_described = other.description in text or json_text(other.description)[1:-1] in text
            if (tool.name, other.id) in edges:
                if not is_described and other.description not in instructions:
                    yield anywhere.failed(Kind.ROUTING_TOOLS, where, f"the description of {other.id!r}", Quoted(text))
            elif (other.description and is_described) or any(other.id in each.get("enum", ()) for each in fields):
                yield anywhere.failed(Kind.ROUTING_TOOLS, where, f"no mention of {other.id!r}", Quoted(text))
    if agent.handoffs or agent.delegates:
        yield place.passed(Kind.ROUTING_TOOLS)


def _settings(pair: RunPair, place: Place, at: int, request: WireRequest) -> Iterator[Check]:
    """The script's reply is served whatever the request says, but a real model's would have been changed."""
    asked = pair.turns[at].request.options.given()
    # Placeholder tools are better forbidden than not.
    is_limited = request.tool_choice == "forced" or (request.tool_choice != "auto" and pair.turns[at].request.tools)
    if request.tools and is_limited and asked.keys().isdisjoint(("tool_choice", "output_schema")):
        kind = Kind.RESTRICTION if request.tool_choice == "forced" else Kind.TOOL_DEFINITION
        yield place.failed(kind, "the tool choice", "the model may call a tool or answer", request.tool_choice)
    reply, dialect = pair.turns[at].reply, pair.profile.dialect
    if not reply or isinstance(reply, RecordedReply):
        return
    for path, value in values_at(request, () if "stop" in asked else dialect.option_paths.get("stop", ())):
        stops = value if isinstance(value, list) else [value]
        if any(isinstance(each, str) and each in "".join(reply.blocks) for each in stops):
            yield place.failed(Kind.RESTRICTION, f"at {path}", "nothing that would cut this reply short", repr(value))
    for path, value in values_at(request, () if "max_tokens" in asked else dialect.option_paths["max_tokens"]):
        if not isinstance(value, int | float) or 0 <= value < (reply.usage or USUAL_USAGE).output_tokens:
            yield place.failed(Kind.RESTRICTION, f"at {path}", "enough tokens for this reply", repr(value))
    for path, value in values_at(request, () if "output_schema" in asked else dialect.format_settings):
        if value not in ("", "text", "text/plain"):
            yield place.failed(Kind.RESTRICTION, f"at {path}", "an answer in free text", repr(value))
