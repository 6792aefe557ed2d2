"""Compares an output schema with the form in which it was sent, and a structured answer with what came of it."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import jsonschema_rs

from swarm_runtime import ModelReply, ModelRequest
from swarm_tck._util.json_values import json_object, same_json
from swarm_tck._util.schemas import schema_difference, with_optional_as_nullable, without_map_types
from swarm_tck.judge.checks import Check, Place, Quoted
from swarm_tck.judge.kinds import Kind
from swarm_tck.judge.situations import RunPair
from swarm_tck.model.trace import GatewayCall
from swarm_tck.model.wire import WireRequest, WireTool
from swarm_tck.server.script import output_tool

_WHERE = "the output schema"


def check_request(pair: RunPair, place: Place, wanted: ModelRequest, seen: WireRequest) -> Iterator[Check]:
    schema, tool = wanted.options.output_schema, output_tool(pair.trace.scenario, seen)
    if schema is None:
        yield from _leftover(pair, place, seen.output_schema or tool)
    elif sent := seen.output_schema or tool:
        yield _meaning(place, schema, sent)
        if tool:
            yield from _forcing(pair, place, wanted, seen, tool)
    elif not wanted.options.forces_a_call:  # A model that must call a tool can't answer.
        yield place.failed(
            Kind.OUTPUT_SCHEMA, _WHERE, "in the provider's field, or as a tool", "none", detail="missing"
        )


def _leftover(pair: RunPair, place: Place, sent: WireTool | None) -> Iterator[Check]:
    first = pair.trace.gateway.first_request
    if "output_schema" in pair.trace.gateway.features and sent and not (first and first.output_schema):
        yield place.failed(Kind.LEFTOVER_OPTION, _WHERE, "none", "an earlier call's", detail="output_schema")


def _meaning(place: Place, schema: Mapping[str, Any], sent: WireTool) -> Check:
    # The schema's own description may go beside it, as a tool's does.
    wanted = {name: value for name, value in schema.items() if name != "description"}
    wanted = wanted if sent.types_maps else without_map_types(wanted)
    difference = schema_difference(wanted, sent.parameters)
    if not difference or not schema_difference(with_optional_as_nullable(wanted), sent.parameters):
        return place.passed(Kind.OUTPUT_SCHEMA)
    path, expected, found = difference
    where = f"{_WHERE}, at {path.replace('parameters', 'schema', 1)}"
    return place.failed(Kind.OUTPUT_SCHEMA, where, str(expected), str(found), detail=path.rpartition(".")[2])


def _forcing(pair: RunPair, place: Place, wanted: ModelRequest, seen: WireRequest, tool: WireTool) -> Iterator[Check]:
    options, where = wanted.options, "the tool choice"
    if options.forces_a_call:
        return
    if wanted.tools and options.tool_choice != "none" and list(seen.named_tools) == [tool.name]:
        yield place.failed(Kind.SCHEMA_BESIDE_TOOLS, where, "the real tools can be called too", f"only {tool.name}")
    forced = replace(wanted, options=replace(options, tool_choice="required"))
    if seen.tool_choice == "none" or (seen.tool_choice == "auto" and pair.profile.support.surely_takes(forced)):
        yield place.failed(Kind.OUTPUT_SCHEMA, where, "a forced call", seen.tool_choice, detail="not forced")


def check_answer(place: Place, schema: Mapping[str, Any], served: ModelReply, call: GatewayCall) -> Check:
    """The runtime validates the text, so invalid output may come back as it is, or as an error."""
    seen, where = call.reply, "the structured answer"
    if not _is_valid(schema, served):
        expected = f"no valid value, since the reply was {served.text!r:.160} and ended with {served.stop}"
        told = f"{seen.text!r:.160}, ending with {seen.stop}" if seen else ""
        return place.check(Kind.INVALID_OUTPUT, not (seen and _is_valid(schema, seen)), where, expected, told)
    if seen is None:
        return place.failed(Kind.OUTPUT, where, Quoted(served.text), f"{type(call.error).__name__}: {call.error}")
    if seen.calls:
        return place.failed(Kind.OUTPUT, where, "the reply's text", f"a call to {seen.calls[0].name}", detail="a call")
    values = json_object(served.text), json_object(seen.text) if seen.text else None
    if same_json(*values):
        return place.passed(Kind.OUTPUT)
    return place.failed(Kind.OUTPUT, where, Quoted(served.text), Quoted(seen.text), values)


def _is_valid(schema: Mapping[str, Any], reply: ModelReply) -> bool:
    value = json_object(reply.text) if reply.text else None
    return reply.stop.whole and value is not None and jsonschema_rs.is_valid(dict(schema), value)
