"""Checks what a request says besides the conversation: its instructions and its tools."""

from collections.abc import Iterator

from swarm_runtime import ToolSpec
from swarm_runtime.topology import DELEGATE, HANDOFF
from swarm_tck.dialect import json_text
from swarm_tck.judge.hearing import Hearing, Verbatim
from swarm_tck.record import RecordedReply
from swarm_tck.runner import AgentSetup
from swarm_tck.schemas import schema_difference, without_map_types
from swarm_tck.trial import USUAL_USAGE
from swarm_tck.wire import WireRequest, WireTool

_RESERVED = (HANDOFF, DELEGATE)


def check(hearing: Hearing, at: int) -> None:
    turn, request = hearing.turns[at], hearing.record.exchanges[at].request
    assert request
    agent = hearing.setup.agent(turn.agent)
    _check_instructions(hearing, at, agent, request)
    kit_names = {tool.name for each in hearing.setup.agents for tool in each.tools}
    tools = [] if _offers_placeholder(hearing, at, request, kit_names) else request.tools
    routing = [] if hearing.exact else [tool for tool in tools if tool.name not in kit_names]
    specs = [spec for spec in turn.request.tools if hearing.exact or spec.name not in _RESERVED]
    _check_tools(hearing, at, specs, [tool for tool in tools if tool not in routing])
    if not hearing.exact:
        _check_routing(hearing, at, agent, routing, request.instructions)
    if request.tools and request.tool_choice != "auto":
        requirement = "ROUTE-01" if request.tool_choice == "forced" else "TOOL-06"
        hearing.find(requirement, "the tool choice", "the model may call a tool or answer", request.tool_choice, at)
    _check_restraints(hearing, at, request)


def _check_restraints(hearing: Hearing, at: int, request: WireRequest) -> None:
    """The script's reply is served whatever the request says, but a real model's would have been changed."""
    reply, paths = hearing.turns[at].reply, hearing.trial.dialect.restraints
    if not reply or isinstance(reply, RecordedReply):
        return
    text = "".join(reply.blocks)
    for path, value in _settings(request, paths.stop_sequences):
        if any(isinstance(each, str) and each in text for each in (value if isinstance(value, list) else [value])):
            hearing.find("ROUTE-01", f"at {path}", "nothing that would cut this reply short", repr(value), at)
    for path, value in _settings(request, paths.token_cap):
        if not isinstance(value, int | float) or 0 <= value < (reply.usage or USUAL_USAGE).output_tokens:
            hearing.find("ROUTE-01", f"at {path}", "a number of tokens with room for this reply", repr(value), at)
    for path, value in _settings(request, paths.answer_format):
        if value not in ("", "text", "text/plain"):
            hearing.find("ROUTE-01", f"at {path}", "an answer in free text", repr(value), at)


def _settings(request: WireRequest, paths: str) -> Iterator[tuple[str, object]]:
    for path in paths.split():
        value: object = request.http_body
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        if value is not None:
            yield path, value


def _offers_placeholder(hearing: Hearing, at: int, request: WireRequest, kit_names: set[str]) -> bool:
    """Whether the only tool is nobody's, and is there because the provider wants one beside the history's calls."""
    if not hearing.trial.dialect.history_needs_tools or hearing.turns[at].request.tools or len(request.tools) != 1:
        return False
    subject, agents = hearing.subject, hearing.setup.agents
    taken = kit_names | {subject.handoff(to)[0] for agent in agents for to in agent.handoffs}
    taken |= {subject.delegate(to, "")[0] for agent in agents for to in agent.delegates}
    return request.tools[0].name not in taken and any(item.kind == "call" for item in request.items)


def _check_instructions(hearing: Hearing, at: int, agent: AgentSetup, request: WireRequest) -> None:
    wanted, seen = hearing.turns[at].request.instructions, request.instructions
    speakers = hearing.record.exchanges[at].speakers
    if len(set(speakers)) > 1 or (seen.count(wanted) > 1 and wanted):
        ids = ["ROUTE-04" if len(set(speakers)) > 1 else "WIRE-03"]
    elif wanted in seen or ("[secret:" in wanted and not hearing.exact):
        return
    elif not speakers:
        ids = ["ROUTE-04", "WIRE-03"]
    elif "{" in agent.instructions and not hearing.exact:
        ids = ["SECRET-01"]
    else:
        # The agent is right but the words are not: they are stale, from another case or entry, or altered.
        stale = hearing.trial.token not in seen or any(seen == turn.request.instructions for turn in hearing.turns[:at])
        ids = ["ROUTE-04"] if stale else ["WIRE-03"]
    hearing.find(ids, "the instructions", Verbatim(wanted), Verbatim(seen), at)


def _check_tools(hearing: Hearing, at: int, specs: list[ToolSpec], tools: list[WireTool]) -> None:
    wanted, seen = sorted(spec.name for spec in specs), sorted(tool.name for tool in tools)
    if wanted != seen:
        missing, extra = set(wanted) - set(seen), set(seen) - set(wanted)
        ids = ["ROUTE-04"] + ["ROUTE-02"] * bool((missing | extra) & set(_RESERVED))
        ids += ["TOOL-06"] * bool(missing - set(_RESERVED))
        hearing.find(ids, "the tools offered", ", ".join(wanted) or "none", ", ".join(seen) or "none", at)
        return
    by_name = {tool.name: tool for tool in tools}
    for spec in specs:
        tool, ids = by_name[spec.name], ["ROUTE-02"] * (spec.name in _RESERVED) + ["TOOL-06"]
        schema = dict(spec.parameters) if tool.types_maps else without_map_types(dict(spec.parameters))
        if spec.description.strip() not in tool.description:
            sides = Verbatim(spec.description), Verbatim(tool.description)
            hearing.find(ids, f"the description of {spec.name}", *sides, at)
        elif difference := schema_difference(schema, tool.parameters):
            hearing.find(ids, f"tool {spec.name}, at {difference[0]}", str(difference[1]), str(difference[2]), at)


def _check_routing(hearing: Hearing, at: int, agent: AgentSetup, tools: list[WireTool], instructions: str) -> None:
    """A runtime has its own routing tools, and may describe the targets there or in the instructions."""
    subject, offered = hearing.subject, {spec.name for spec in hearing.turns[at].request.tools}
    edges = [(subject.handoff(to)[0], to) for to in agent.handoffs if HANDOFF in offered]
    edges += [(subject.delegate(to, "")[0], to) for to in agent.delegates if DELEGATE in offered]
    wanted, seen = sorted({name for name, _ in edges}), sorted({tool.name for tool in tools})
    if wanted != seen:
        requirement = "DELEG-07" if hearing.turns[at].depth else "ROUTE-02"
        hearing.find(requirement, "the routing tools", ", ".join(wanted) or "none", ", ".join(seen) or "none", at)
        return
    shown = {tool.name: f"{tool.description} {json_text(tool.parameters)}" for tool in tools}
    for other in hearing.setup.agents:
        for name, text in shown.items():
            is_target = (name, other.id) in edges
            described = other.description in text or json_text(other.description)[1:-1] in text
            if is_target and not described and other.description not in instructions:
                hearing.find("ROUTE-02", f"tool {name}", f"the description of {other.id!r}", Verbatim(text), at)
            elif not is_target and ((other.description and described) or _is_choice(other.id, tools, name)):
                hearing.find("ROUTE-02", f"tool {name}", f"no mention of {other.id!r}", Verbatim(text), at)


def _is_choice(agent_id: str, tools: list[WireTool], name: str) -> bool:
    fields = [field for tool in tools if tool.name == name for field in tool.parameters.get("properties", {}).values()]
    return any(agent_id in field.get("enum", ()) for field in fields if isinstance(field, dict))
