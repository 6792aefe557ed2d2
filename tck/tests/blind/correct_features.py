"""Correct gateways that send options, output schemas and media in unusual forms.

They were written without sight of the kit's cases.
"""

import json
from base64 import b64decode, urlsafe_b64encode
from contextlib import closing
from dataclasses import replace

from featured import Featured, subject_of
from plain import objects

from blind.feature_helpers import (
    ANTHROPIC,
    BEDROCK,
    CHAT,
    GEMINI,
    OLLAMA,
    RESPONSES,
    digest_of,
    documents_in,
    mark_for_caching,
    mark_system_and_tools,
)
from swarm_adapters import claude
from swarm_adapters.media import with_media_after_results
from swarm_adapters.output_schemas import claude_schema
from swarm_adapters.output_tool import OutputTool
from swarm_adapters.tool_schemas import inlined, rewritten
from swarm_runtime import ModelReply, Text


class ThreeCacheMarks(Featured):
    """It marks the system prompt, the last tool and the last block in place of the whole request."""

    def body(self, body):
        if body.pop("cache_control", None):
            mark_system_and_tools(body)
            mark_for_caching(body["messages"][-1]["content"][-1])


class OutputByToolWherePossible(Featured):
    """It asks Claude for structured output through a tool whenever a call can be forced."""

    def __init__(self, endpoint, relay_port):
        super().__init__(endpoint, relay_port)
        usual = self.inner._output_tool

        def output_tool(request):
            can_force = claude.can_force(self.model, claude.settings_for(self.model, {}, request.options))
            return OutputTool(request, can_force=True) if can_force else usual(request)

        self.inner._output_tool = output_tool


def _all_required(schema):
    if "properties" not in schema:
        return schema
    properties = {
        name: inner if name in schema.get("required", ()) else {"anyOf": [inner, {"type": "null"}]}
        for name, inner in schema["properties"].items()
    }
    return schema | {"properties": properties, "required": list(properties)}


def _takes_null(schema):
    kinds = schema.get("type", ())
    return "null" in kinds or None in schema.get("enum", ()) or any(map(_takes_null, schema.get("anyOf", ())))


def _without_stand_ins(value, schema):
    """Take out each null that stands for an absent property."""
    if isinstance(value, list):
        return [_without_stand_ins(each, schema.get("items", {})) for each in value]
    if not isinstance(value, dict):
        return value
    known = schema.get("properties", {})
    optional = {name for name in known if name not in schema.get("required", ()) and not _takes_null(known[name])}
    return {
        name: _without_stand_ins(inner, known.get(name, {}))
        for name, inner in value.items()
        if inner is not None or name not in optional
    }


class StrictWithNulls(Featured):
    """It gets strict mode by making optional properties required and nullable, and takes those nulls out again."""

    closed = None

    def request(self, request):
        self.closed = None
        return request

    def body(self, body):
        form = body.get("response_format", {}).get("json_schema")
        if not form or form["strict"] or not (closed := claude_schema(form["schema"])):
            return
        # An object in a union is left alone, since the answer doesn't say which member it follows.
        if not any("properties" in inner for each in objects(closed) for inner in objects(each.get("anyOf"))):
            self.closed = closed
            form.update(schema=rewritten(closed, _all_required), strict=True)

    def reply(self, reply):
        if not self.closed or reply.calls or not reply.stop.whole:
            return reply
        try:
            value = json.loads(reply.text)
        except ValueError:
            return reply
        if (bare := _without_stand_ins(value, self.closed)) == value:
            return reply
        thoughts = [part for part in reply.parts if part.kind == "reasoning"]
        return replace(reply, parts=(*thoughts, Text(json.dumps(bare))))

    def stream(self, request):
        with closing(super().stream(request)) as pieces:
            for piece in pieces:
                is_reply = isinstance(piece, ModelReply)
                if self.closed and is_reply and piece.text:
                    yield piece.text
                if is_reply or not self.closed:
                    yield piece


class ShortForms(Featured):
    """It sends one stop string bare, states an image's detail, and forces a tool by offering no other."""

    def body(self, body):
        if len(body.get("stop", ())) == 1:
            body["stop"] = body["stop"][0]
        if isinstance(choice := body.get("tool_choice"), dict):
            body["tools"] = [tool for tool in body["tools"] if tool["function"]["name"] == choice["function"]["name"]]
            body["tool_choice"] = "required"
        for each in objects(body["messages"]):
            if each.get("type") == "image_url":
                each["image_url"]["detail"] = "auto"


class ResultsStayText(Featured):
    """It keeps results as text, and sends their media with labels in a user's message after the batch."""

    def request(self, request):
        return replace(request, messages=tuple(with_media_after_results(request.messages, lambda media: False)))


class ProtoFieldNames(Featured):
    """It writes settings and media with snake-case names and URL-safe base64, both of which Google's parser takes."""

    def body(self, body):
        def snake(fields):
            return {"".join(f"_{c.lower()}" if c.isupper() else c for c in name): fields[name] for name in fields}

        if config := body.pop("generationConfig", None):
            if "thinkingConfig" in config:
                config["thinkingConfig"] = snake(config["thinkingConfig"])
            body["generation_config"] = snake(config)
        for part in [part for content in body["contents"] for part in content["parts"]]:
            if blob := part.pop("inlineData", None):
                part["inline_data"] = snake(blob) | {"data": urlsafe_b64encode(b64decode(blob["data"])).decode()}
            if file := part.pop("fileData", None):
                part["file_data"] = snake(file)


class CachedPrefixAndHashedNames(Featured):
    """It also caches Claude's system prompt and tools, and names each document by its hash and a count."""

    def body(self, body):
        if self.asked.options.cache and "claude" in self.model:
            for blocks in filter(None, (body.get("system"), body.get("toolConfig", {}).get("tools"))):
                blocks.append({"cachePoint": {"type": "default"}})
        for number, document in enumerate(documents_in(body), 1):
            document["name"] = f"file-{digest_of(document)} ({number})"


class SwitchAndFlatSchema(Featured):
    """It turns an effort into a switch for models that have no levels, and resolves an output schema's references."""

    def body(self, body):
        if isinstance(body.get("think"), str) and "gpt-oss" not in self.model:
            body["think"] = True
        if isinstance(body.get("format"), dict):
            body["format"] = inlined(body["format"])


def _correct(dialect, kind):
    return dialect, subject_of(kind), kind.__name__


CORRECT = [
    _correct(ANTHROPIC, ThreeCacheMarks),
    _correct(ANTHROPIC, OutputByToolWherePossible),
    _correct(CHAT, StrictWithNulls),
    _correct(CHAT, ShortForms),
    _correct(RESPONSES, ResultsStayText),
    _correct(GEMINI, ProtoFieldNames),
    _correct(BEDROCK, CachedPrefixAndHashedNames),
    _correct(OLLAMA, SwitchAndFlatSchema),
]
