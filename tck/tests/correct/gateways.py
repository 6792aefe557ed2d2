"""Gateways that use the freedoms that providers give. Differences that go together share a subject, to save time."""

import json
from base64 import b64decode, urlsafe_b64encode
from dataclasses import replace
from itertools import groupby

from plain import ANTHROPIC, BEDROCK, CHAT, GEMINI, OLLAMA, RESPONSES, Plain, changed, objects, subject_of
from pydantic.alias_generators import to_snake
from wrapping import with_parts, with_schemas

from correct import register
from swarm_runtime import GatewayError, ToolCall
from swarm_tck import GatewaySubject

_THINKING = {"thinking": {"type": "enabled", "budget_tokens": 1024}}


def variant(*dialects, **options):
    return lambda kind: register(kind.__name__, subject_of(kind, **options), dialects)


def _renumbered(request):
    """Give each call a new id, and its result too."""
    ids, messages = {}, []
    for number, message in enumerate(request.messages):
        if message.role == "assistant":
            ids = {call.id: f"c{number}_{at}" for at, call in enumerate(message.calls)}
            messages.append(with_parts(message, "call", id=ids.get))
        else:
            messages.append(replace(message, call_id=ids[message.call_id]) if message.role == "tool" else message)
    return replace(request, messages=tuple(messages))


def _results_reversed(request):
    runs = groupby(request.messages, lambda message: message.role == "tool")
    return replace(
        request, messages=tuple(m for are_results, run in runs for m in list(run)[:: -1 if are_results else 1])
    )


def _respelled(schema):
    if "enum" in schema and schema.get("type") == "integer":
        schema["anyOf"] = [{"const": value} for value in schema.pop("enum")]
    if schema.get("properties"):
        schema |= {"additionalProperties": False, "title": "Arguments"}


@variant(CHAT, RESPONSES, ANTHROPIC, BEDROCK)
class RenamesIdsReordersResultsAndStreamsInside(Plain):
    def request(self, request):
        return with_schemas(_results_reversed(_renumbered(request)), _respelled)

    def complete(self, request):
        return list(super().stream(request))[-1]

    stream = None


@variant(CHAT, OLLAMA, GEMINI, retries=2)
class OnlyStreamsByCharacterAndRetries(Plain):
    complete = None

    def texts(self, texts):
        return (piece for text in texts for piece in (["", *text] if len(text) < 50 else [text]))

    def reply(self, reply):
        named = (replace(p, id=f"own_{id(p)}") if isinstance(p, ToolCall) and not p.id else p for p in reply.parts)
        return replace(reply, parts=tuple(named))

    def stream(self, request):
        for retries_left in (2, 1, 0):
            try:
                yield from super().stream(request)
            except GatewayError as error:
                if not retries_left or "HTTP 5" not in str(error):
                    raise
            else:
                return


@variant(CHAT, n=1, seed=1, response_format={"type": "text"}, tool_choice="auto", parallel_tool_calls=True)
class UsesTheDeveloperRolePartsAndWrappedResults(Plain):
    stream = None

    def body(self, body):
        for message in body["messages"]:
            text = json.dumps({"output": message["content"]}) if message["role"] == "tool" else message["content"]
            message["content"] = [{"type": "text", "text": text}] if text else ""
            message["role"] = "developer" if message["role"] == "system" else message["role"]
        body["messages"].insert(0, {"role": "system", "content": "Be helpful."})
        for tool in body.get("tools", ()):
            if not tool["function"]["parameters"].get("properties"):
                del tool["function"]["parameters"]


@variant(RESPONSES, store=True)
class Chains(Plain):
    """Sends only what is new since a stored response, when the conversation goes on from that one."""

    stream = None

    def complete(self, request):
        stored = vars(self).setdefault("stored", {})
        ids = [repr(part.provider_data) for m in request.messages if m.role == "assistant" for part in m.parts[-1:]]
        previous = stored.get((request.instructions, *ids[-1:]))
        last = max((at for at, message in enumerate(request.messages) if message.role == "assistant"), default=0)
        is_as_stored = previous and [call.id for call in request.messages[last].calls] == previous[1]
        seen = {}
        chained = changed(
            body=lambda body: body.update({"previous_response_id": previous[0]} if is_as_stored else {}),
            data=seen.update,
        )
        step = object.__new__(chained)
        vars(step).update(vars(self))
        reply = step.complete(replace(request, messages=request.messages[last + 1 :]) if is_as_stored else request)
        if reply.parts:
            stored[request.instructions, repr(reply.parts[-1].provider_data)] = seen["id"], [c.id for c in reply.calls]
        return reply


@variant(RESPONSES, store=True)
class RefersToStoredReasoning(Plain):
    complete = None

    def body(self, body):
        for item in body["input"]:
            if item.get("type") == "reasoning":
                item_id = item["id"]
                item.clear()
                item.update(type="item_reference", id=item_id)
            elif item.get("type") == "function_call_output":
                item["output"] = [{"type": "input_text", "text": item["output"]}]
        if instructions := body.pop("instructions", None):
            body["input"].insert(0, {"role": "developer", "content": [{"type": "input_text", "text": instructions}]})


@variant(ANTHROPIC)
class ThinksAndCaches(Plain):
    """Thinks whenever the open loop is Claude's own, which a real model would have begun with thinking."""

    stream = None

    def request(self, request):
        return _renumbered(request)

    def body(self, body):
        if "Let me look them up" not in str(body):
            body |= _THINKING
        cached = {"cache_control": {"type": "ephemeral"}}
        body["messages"][-1]["content"][-1] |= cached
        if "system" in body:
            body["system"] = [{"type": "text", "text": body["system"]} | cached]
        for block in objects(body["messages"]):
            if block.get("type") == "tool_result" and not block["content"]:
                del block["content"]


@variant(BEDROCK)
class ThinksCachesAndSendsJsonResults(Plain):
    stream = None

    def body(self, body):
        if "Let me look them up" not in str(body):
            body["additionalModelRequestFields"] = _THINKING
        for block in list(objects(body["messages"])):
            if result := block.get("toolResult"):
                result.setdefault("status", "success")
                result["content"] = [{"json": {"result": result["content"][0]["text"]}}]
        for blocks in (body["messages"][-1]["content"], body.get("system"), body.get("toolConfig", {}).get("tools")):
            if blocks:
                blocks.append({"cachePoint": {"type": "default"}})


@variant(BEDROCK)
class RetellsToolHistoryToAnAgentWithoutTools(Plain):
    stream = None

    def body(self, body):
        if "no_tools_available" not in str(body.get("toolConfig")):
            return
        del body["toolConfig"]
        for message in body["messages"]:
            message["content"] = [_as_text(block) for block in message["content"] if "reasoningContent" not in block]


def _as_text(block):
    if call := block.get("toolUse"):
        return {"text": f"[called {call['name']} with {json.dumps(call['input'], ensure_ascii=False)}]"}
    return {"text": f"[result: {block['toolResult']['content'][0]['text']}]"} if "toolResult" in block else block


def _subset(schema, definitions):
    """A JSON Schema as Google's `Schema` message."""
    schema = dict(definitions[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema)
    if {"type": "null"} in schema.get("anyOf", ()):
        schema |= schema.pop("anyOf")[0] | {"nullable": True}
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    inner = {
        "type": str.upper,
        "enum": lambda values: [str(value) for value in values],
        "items": lambda items: _subset(items, definitions),
        "anyOf": lambda choices: [_subset(choice, definitions) for choice in choices],
        "properties": lambda named: {name: _subset(each, definitions) for name, each in named.items()},
    }
    kept = {key: value for key, value in schema.items() if key not in ("$defs", "additionalProperties")}
    return {to_snake(key): inner[key](value) if key in inner else value for key, value in kept.items()}


def _to_snake_case(message):
    message |= {to_snake(name): message.pop(name) for name in list(message)}


@variant(GEMINI)
class UsesSnakeCaseTheSchemaSubsetAndUrlSafeSignatures(Plain):
    stream = None

    def body(self, body):
        for part in (part for turn in body["contents"] for part in turn["parts"]):
            if signature := part.get("thoughtSignature"):
                part["thoughtSignature"] = urlsafe_b64encode(b64decode(signature)).decode().rstrip("=")
            if result := part.get("functionResponse"):
                result["response"] = {"content": next(iter(result["response"].values()))}
            _to_snake_case(part)
        for tools in body.get("tools", ()):
            for tool in tools["functionDeclarations"]:
                if (schema := tool.pop("parametersJsonSchema"))["properties"]:
                    tool["parameters"] = _subset(schema, schema.get("$defs"))
            _to_snake_case(tools)
        _to_snake_case(body)


@variant(OLLAMA, think=True, keep_alive="5m", options={"num_ctx": 32768, "num_predict": -1})
class SendsNoIdsNamesThinkingOrKey(Plain):
    stream = None

    def http(self, call):
        call["headers"] = {}

    def body(self, body):
        for message in body["messages"]:
            for holder in (message, *message.get("tool_calls", ())):
                for name in ("id", "tool_call_id", "tool_name", "thinking"):
                    holder.pop(name, None)


def _with_the_sdks_retries(dialect):
    from openai import AsyncOpenAI

    from swarm_adapters.openai_chat import OpenAIChatGateway

    def build(endpoint):
        client = AsyncOpenAI(base_url=endpoint.base_url, api_key=endpoint.api_key)
        return OpenAIChatGateway(client, endpoint.model, vendor=endpoint.provider)

    return GatewaySubject(name="retrying", dialect=dialect, build=build)


register("IsAsyncOnlyWithTheSdksRetries", _with_the_sdks_retries, [CHAT])
