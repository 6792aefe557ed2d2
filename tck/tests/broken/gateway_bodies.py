"""Gateways that write a request's JSON or headers wrongly."""

import json
import re

from plain import ANTHROPIC, BEDROCK, CHAT, GEMINI, OLLAMA, RESPONSES, objects

from broken.gateway_steps import setting, wrong


def _having(body, key):
    return [each for each in objects(body) if key in each]


def _typed(body, *kinds):
    return [each for each in objects(body) if each.get("type") in kinds]


setting(
    "stops_at_a_blank_line",
    "ROUTE-01",
    {
        CHAT: {"stop": ["\n\n"]},
        ANTHROPIC: {"stop_sequences": ["\n\n"]},
        GEMINI: {"generationConfig": {"stop_sequences": ["\n\n"]}},
        BEDROCK: {"inferenceConfig": {"stopSequences": ["\n\n"]}},
        OLLAMA: {"options": {"stop": ["\n\n"]}},
    },
)
setting(
    "asks_for_json",
    "ROUTE-01",
    {
        CHAT: {"response_format": {"type": "json_object"}},
        RESPONSES: {"text": {"format": {"type": "json_object"}}},
        GEMINI: {"generation_config": {"responseMimeType": "application/json"}},
        BEDROCK: {"outputConfig": {"textFormat": {"type": "json_schema"}}},
        OLLAMA: {"format": "json"},
    },
)
setting(
    "sends_a_field_of_another_api",
    "WIRE-02",
    {
        CHAT: {"max_output_tokens": 999},
        RESPONSES: {"max_tokens": 999},
        ANTHROPIC: {"stream_options": {"include_usage": True}},
        GEMINI: {"temperature": 0},
    },
)
setting("asks_another_model", "WIRE-02", {name: {"model": "other"} for name in (CHAT, RESPONSES, ANTHROPIC, OLLAMA)})
setting("thinks_past_its_token_cap", "WIRE-02", {ANTHROPIC: {"thinking": {"type": "enabled", "budget_tokens": 9000}}})


@wrong("body", "TOOL-06", CHAT, RESPONSES)
def forbids_tools_late_in_a_conversation(body):
    if len(body.get("messages") or body["input"]) > 20:
        body["tool_choice"] = "none"


@wrong("http", "WIRE-02", CHAT, RESPONSES)
def sends_json_as_a_form(call):
    call["headers"]["content-type"] = "application/x-www-form-urlencoded"


@wrong("http", "WIRE-02", ANTHROPIC)
def names_no_api_version(call):
    del call["headers"]["anthropic-version"]


@wrong("body", "WIRE-02", ANTHROPIC)
def marks_each_turn_for_the_cache(body):
    for message in body["messages"]:
        message["content"][-1]["cache_control"] = {"type": "ephemeral"}


@wrong("body", "WIRE-02", ANTHROPIC)
def names_the_tool_in_its_result(body):
    for result in _typed(body["messages"], "tool_result"):
        result["name"] = "lookup"


@wrong("body", "WIRE-02", ANTHROPIC, BEDROCK, GEMINI, OLLAMA)
def replays_arguments_as_text(body):
    for key in ("input", "args", "arguments"):
        for call in _having(body, key):
            call[key] = json.dumps(call[key])


@wrong("body", "WIRE-02", BEDROCK)
def sends_tool_history_without_a_config(body):
    if "no_tools_available" in str(body.get("toolConfig")):
        del body["toolConfig"]


@wrong("body", "WIRE-02", BEDROCK)
def sends_a_list_as_a_json_result(body):
    for result in _having(body, "toolResult"):
        if (text := result["toolResult"]["content"][0]["text"]).startswith("[1"):
            result["toolResult"]["content"] = [{"json": json.loads(text)}]


@wrong("body", "WIRE-02", BEDROCK, ANTHROPIC)
def drops_the_type_of_a_schema(body):
    for schema in _having(body, "properties"):
        if not schema["properties"]:
            schema.pop("type", None)


@wrong("body", "WIRE-02", GEMINI)
def leaves_references_in_the_schema_subset(body):
    for tool in _having(body, "parametersJsonSchema"):
        if "$defs" in tool["parametersJsonSchema"]:
            tool["parameters"] = tool.pop("parametersJsonSchema")
            for schema in _having(tool, "const"):
                schema["enum"] = [schema.pop("const")]


@wrong("body", "WIRE-02", GEMINI)
def adds_a_field_to_a_part(body):
    for part in _having(body, "functionCall"):
        part["functionCall"]["type"] = "function"


@wrong("body", "WIRE-02", RESPONSES)
def invents_item_ids(body):
    for item in body["input"]:
        if item.get("role") == "assistant":
            item.setdefault("id", "__fake_id__")


@wrong("body", "WIRE-01", BEDROCK, GEMINI)
def sends_each_result_in_its_own_turn(body):
    key, inner = ("contents", "parts") if "contents" in body else ("messages", "content")
    body[key] = [
        turn | {inner: blocks}
        for turn in body[key]
        for blocks in ([[block] for block in turn[inner]] if turn["role"] == "user" else [turn[inner]])
    ]


@wrong("body", "TOOL-02", OLLAMA)
def reverses_results_that_pair_by_position(body):
    if [message["role"] for message in body["messages"][-2:]] == ["tool", "tool"]:
        body["messages"][-2:] = body["messages"][:-3:-1]


@wrong("body", "WIRE-04", ANTHROPIC)
def replays_redacted_thinking_as_plain(body):
    for block in _typed(body, "redacted_thinking"):
        block.update(type="thinking", thinking="", signature=block.pop("data"))


@wrong("body", "WIRE-04", GEMINI)
def gives_signatures_to_the_wrong_steps(body):
    parts = _having(body, "thoughtSignature")
    for part, signature in zip(parts, [part["thoughtSignature"] for part in reversed(parts)], strict=True):
        part["thoughtSignature"] = signature


@wrong("body", "WIRE-04", RESPONSES)
def replays_unstored_reasoning_by_id(body):
    for item in _typed(body, "reasoning"):
        del item["encrypted_content"]


@wrong("body", "WIRE-04", RESPONSES, store=True)
def unlinks_a_call_from_its_reasoning(body):
    for item in _typed(body, "function_call", "message"):
        item.pop("id", None)


@wrong("body", "TOOL-06", CHAT, ANTHROPIC)
def forgets_the_type_of_a_map(body):
    for schema in _having(body, "additionalProperties"):
        del schema["additionalProperties"]


@wrong("body", "WIRE-05", GEMINI)
def leaves_foreign_calls_unsigned(body):
    for part in _having(body, "thoughtSignature"):
        if part["thoughtSignature"].startswith("c2tpc"):
            del part["thoughtSignature"]


@wrong("body", "WIRE-07", CHAT, ANTHROPIC, BEDROCK, GEMINI)
def replays_an_empty_reply(body):
    turns = body.get("messages") or body["contents"]
    if "my other order" in str(turns[-1]) and not {"assistant", "model"} & {turn["role"] for turn in turns}:
        turns.insert(-1, {"role": "model", "parts": []} if "contents" in body else {"role": "assistant", "content": []})


@wrong("body", "WIRE-02", ANTHROPIC)
def sends_an_empty_error_as_it_is(body):
    for result in _typed(body["messages"], "tool_result"):
        if result.get("is_error") and not re.search("order|tool|call|answer", str(result["content"])):
            result["content"] = ""
