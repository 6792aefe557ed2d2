"""Gateways with publicly reported faults in options, output, media and usage, and correct ones with other habits.

They were written without sight of the kit's cases.
"""

import json
from base64 import b64decode, urlsafe_b64encode
from contextlib import closing
from dataclasses import replace
from hashlib import sha256

from featured import Featured, subject_of
from plain import objects

from swarm_adapters import claude
from swarm_adapters.media import PDF, with_media_after_results
from swarm_adapters.output_schemas import claude_schema
from swarm_adapters.output_tool import OutputTool
from swarm_adapters.tool_schemas import inlined, rewritten
from swarm_runtime import InvalidInputError, ModelReply, Text, UserMessage

CHAT, RESPONSES, ANTHROPIC = "openai-chat", "openai-responses", "anthropic-messages"
GEMINI, BEDROCK, OLLAMA = "gemini", "bedrock-converse", "ollama-chat"
SONNET_ON_BEDROCK = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"


def _documents(body):
    """Give each document of a Converse request, also those in results."""
    blocks = [block for turn in body["messages"] for block in turn["content"]]
    blocks += [inner for block in blocks for inner in block.get("toolResult", {}).get("content", ())]
    return [block["document"] for block in blocks if "document" in block]


def _digest(document):
    return sha256(json.dumps(document["source"]).encode()).hexdigest()[:16]


def _mark(block):
    block["cache_control"] = {"type": "ephemeral"}


def _mark_system_and_tools(body):
    if isinstance(body.get("system"), str):
        body["system"] = [{"type": "text", "text": body["system"]}]
    for name in ("system", "tools"):
        if body.get(name):
            _mark(body[name][-1])


class OldLimitNameOnAzure(Featured):
    """It gives GPT-5 on Azure its token limit under the old name, which that model refuses."""

    def body(self, body):
        if "gpt-5" in self.model and "max_completion_tokens" in body:
            body["max_tokens"] = body.pop("max_completion_tokens")


class ParallelSwitchWithoutTools(Featured):
    """It sends the setting for parallel calls even when the request offers no tool."""

    def body(self, body):
        if self.asked.options.parallel_tool_calls is not None:
            body["parallel_tool_calls"] = self.asked.options.parallel_tool_calls


class ImageSplitsTheBatch(Featured):
    """It puts a result's media straight after that result, so they can come between the results of one batch."""

    def request(self, request):
        messages = [
            each for message in request.messages for each in with_media_after_results([message], lambda media: False)
        ]
        return replace(request, messages=tuple(messages))


class EffortNeverReachesOllama(Featured):
    """It accepts an effort and leaves it out of the request to Ollama's compatible endpoint."""

    def body(self, body):
        body.pop("reasoning_effort", None)


class ListedObjectsLoseTheirShape(Featured):
    """It empties the item schema of an output's list when the items are a nested model."""

    def body(self, body):
        for each in objects(body.get("response_format")):
            if each.get("type") == "array" and {"$ref", "properties"} & set(each.get("items") or ()):
                each["items"] = {}


class NamedChoiceInChatForm(Featured):
    """It names a forced tool in the nested form of Chat Completions."""

    def body(self, body):
        if isinstance(choice := body.get("tool_choice"), dict):
            body["tool_choice"] = {"type": "function", "function": {"name": choice["name"]}}


class RefusesPdfByUrl(Featured):
    """It declares documents and URLs, but raises for a user's PDF by URL, which the provider takes."""

    def request(self, request):
        media = [each for message in request.messages if message.role == "user" for each in message.media]
        if any(each.url and each.media_type == PDF for each in media):
            raise InvalidInputError("a PDF can't be given by its address")
        return request


class ItemDefinitionsGoMissing(Featured):
    """It leaves out the definitions that only a list's items refer to, so those references lead nowhere."""

    def body(self, body):
        schema = body.get("text", {}).get("format", {}).get("schema", {})
        in_lists = [each["items"].get("$ref") for each in objects(schema) if isinstance(each.get("items"), dict)]
        anywhere = [each.get("$ref") for each in objects(schema)]
        for name in list(schema.get("$defs", ())):
            if 0 < in_lists.count(f"#/$defs/{name}") == anywhere.count(f"#/$defs/{name}"):
                del schema["$defs"][name]


class ForgetsHostedCalls(Featured):
    """It keeps no record of the tools that the provider ran, so later requests lack their items."""

    def reply(self, reply):
        kept = [part for part in reply.parts if "item" not in (part.provider_data or {}).get(RESPONSES, {})]
        return replace(reply, parts=tuple(kept))


class ParallelSwitchOnChoiceNone(Featured):
    """It adds the switch for parallel calls to the choice `none`, which has no such field."""

    def body(self, body):
        parallel = self.asked.options.parallel_tool_calls
        if parallel is not None and body.get("tool_choice", {}).get("type") == "none":
            body["tool_choice"]["disable_parallel_tool_use"] = not parallel


class ParallelSwitchForcesACall(Featured):
    """It carries a lone `parallel_tool_calls=True` in the choice `any`, and drops a lone False as if it were unset."""

    def body(self, body):
        options = self.asked.options
        if options.tool_choice is None and body.get("tool_choice", {}).get("type") == "auto":
            if options.parallel_tool_calls:
                body["tool_choice"]["type"] = "any"
            elif options.parallel_tool_calls is False:
                del body["tool_choice"]


class UncountedCacheMarks(Featured):
    """It marks the system prompt, the tools and each user's turn, and so passes four marks in a longer exchange."""

    def body(self, body):
        if body.pop("cache_control", None):
            _mark_system_and_tools(body)
            for turn in body["messages"]:
                if turn["role"] == "user":
                    _mark(turn["content"][-1])


class ServerCallWithoutItsResult(Featured):
    """It sends back the call of a tool that the provider ran, but not the block with that tool's result."""

    def body(self, body):
        for turn in body["messages"]:
            if turn["role"] == "assistant":
                turn["content"] = [block for block in turn["content"] if not block["type"].endswith("_tool_result")]


class ZeroTemperatureIsUnset(Featured):
    """It takes a temperature of zero for no temperature."""

    def body(self, body):
        if body.get("generationConfig", {}).get("temperature") == 0:
            del body["generationConfig"]["temperature"]


class ThoughtsOutsideTheOutput(Featured):
    """It reports the reasoning tokens apart, but doesn't count them in the output."""

    def reply(self, reply):
        if not (usage := reply.usage) or not usage.reasoning_tokens:
            return reply
        return replace(reply, usage=replace(usage, output_tokens=usage.output_tokens - usage.reasoning_tokens))


class ZeroBudgetIsUnset(Featured):
    """It leaves out a thinking budget of zero, so a model that was told not to think still does."""

    def body(self, body):
        if body.get("generationConfig", {}).get("thinkingConfig", {}).get("thinkingBudget") == 0:
            del body["generationConfig"]["thinkingConfig"]


class OnlyImagesGetThrough(Featured):
    """It passes on a user's texts and images, and drops audio and documents without a word."""

    def request(self, request):
        def thinned(message):
            if message.role != "user" or not message.parts:
                return message
            kept = [part for part in message.parts if part.kind == "text" or part.category not in ("audio", "document")]
            return UserMessage.of(kept)

        return replace(request, messages=tuple(map(thinned, request.messages)))


class CachePointAlwaysLast(Featured):
    """It ends the last turn with the cache point even after a document other than a PDF, where Bedrock refuses it."""

    def body(self, body):
        if self.asked.options.cache and ("claude" in self.model or "nova" in self.model):
            turn = body["messages"][-1]
            turn["content"] = [block for block in turn["content"] if "cachePoint" not in block]
            turn["content"].append({"cachePoint": {"type": "default"}})


class DocumentsNamedByContent(Featured):
    """It names a document by a hash of its content alone, so a file that is attached twice has one name twice."""

    def body(self, body):
        for document in _documents(body):
            document["name"] = f"Document {_digest(document)}"


class OfficeFilesCalledPdf(Featured):
    """It labels Word and Excel files as PDFs."""

    def body(self, body):
        for document in _documents(body):
            if document["format"] in ("doc", "docx", "xls", "xlsx"):
                document["format"] = "pdf"


class StreamsReportNoCache(Featured):
    """In a stream it reports the whole input, but zero for the tokens read from the cache and written to it."""

    def reply(self, reply):
        if not (self.streaming and (usage := reply.usage) and (usage.cache_read_tokens or usage.cache_write_tokens)):
            return reply
        return replace(reply, usage=replace(usage, cache_read_tokens=0, cache_write_tokens=0))


class LimitUnderAForeignName(Featured):
    """It sends the token limit as `max_tokens`, which Ollama doesn't read."""

    def body(self, body):
        if "num_predict" in body.get("options", {}):
            body["options"]["max_tokens"] = body["options"].pop("num_predict")


class ImagesBesideTheMessages(Featured):
    """It lists images at the top of the request, where the chat endpoint doesn't look."""

    def body(self, body):
        if images := [image for message in body["messages"] for image in message.pop("images", ())]:
            body["images"] = images


class ThinkingCannotBeTurnedOff(Featured):
    """It sends no switch for the effort `none`, so a thinking model goes on thinking."""

    def body(self, body):
        if body.get("think") is False:
            del body["think"]


class ThreeCacheMarks(Featured):
    """It marks the system prompt, the last tool and the last block in place of the whole request."""

    def body(self, body):
        if body.pop("cache_control", None):
            _mark_system_and_tools(body)
            _mark(body["messages"][-1]["content"][-1])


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
        for number, document in enumerate(_documents(body), 1):
            document["name"] = f"file-{_digest(document)} ({number})"


class SwitchAndFlatSchema(Featured):
    """It turns an effort into a switch for models that have no levels, and resolves an output schema's references."""

    def body(self, body):
        if isinstance(body.get("think"), str) and "gpt-oss" not in self.model:
            body["think"] = True
        if isinstance(body.get("format"), dict):
            body["format"] = inlined(body["format"])


def _faulty(report, dialect, kind, **declared):
    return f"https://github.com/{report}", dialect, subject_of(kind, **declared), kind.__name__


def _correct(dialect, kind):
    return dialect, subject_of(kind), kind.__name__


FAULTY = [
    _faulty("BerriAI/litellm/issues/13432", CHAT, OldLimitNameOnAzure, provider="azure", model="gpt-5-mini"),
    _faulty("openai/openai-agents-python/pull/4359", CHAT, ParallelSwitchWithoutTools),
    _faulty("agentscope-ai/agentscope/issues/2675", CHAT, ImageSplitsTheBatch),
    _faulty("agentjido/req_llm/pull/967", CHAT, EffortNeverReachesOllama, provider="ollama"),
    _faulty("UKGovernmentBEIS/inspect_ai/issues/1505", CHAT, ListedObjectsLoseTheirShape),
    _faulty("BerriAI/litellm/issues/27611", RESPONSES, NamedChoiceInChatForm),
    _faulty("vercel/ai/issues/7803", RESPONSES, RefusesPdfByUrl),
    _faulty("huggingface/AnyLanguageModel/issues/123", RESPONSES, ItemDefinitionsGoMissing),
    _faulty("ag2ai/ag2/pull/2695", RESPONSES, ForgetsHostedCalls),
    _faulty("QuantumNous/new-api/pull/2765", ANTHROPIC, ParallelSwitchOnChoiceNone),
    _faulty("mozilla-ai/any-llm/pull/1292", ANTHROPIC, ParallelSwitchForcesACall),
    _faulty("continuedev/continue/pull/6937", ANTHROPIC, UncountedCacheMarks),
    _faulty("BerriAI/litellm/issues/22240", ANTHROPIC, ServerCallWithoutItsResult),
    _faulty("Portkey-AI/gateway/issues/1423", GEMINI, ZeroTemperatureIsUnset),
    _faulty("tetsuo-ai/agenc-core/issues/2104", GEMINI, ThoughtsOutsideTheOutput),
    _faulty("MartialBE/one-hub/pull/902", GEMINI, ZeroBudgetIsUnset, model="gemini-2.5-flash"),
    _faulty("hugalafutro/model-hotel/pull/921", GEMINI, OnlyImagesGetThrough),
    _faulty("strands-agents/harness-sdk/issues/1966", BEDROCK, CachePointAlwaysLast, model=SONNET_ON_BEDROCK),
    _faulty("BerriAI/litellm/pull/30093", BEDROCK, DocumentsNamedByContent),
    _faulty("maximhq/bifrost/issues/4622", BEDROCK, OfficeFilesCalledPdf),
    _faulty("maximhq/bifrost/issues/4746", BEDROCK, StreamsReportNoCache),
    _faulty("mozilla-ai/any-llm/issues/1206", OLLAMA, LimitUnderAForeignName),
    _faulty("huggingface/AnyLanguageModel/pull/199", OLLAMA, ImagesBesideTheMessages),
    _faulty("cline/cline/pull/12858", OLLAMA, ThinkingCannotBeTurnedOff),
]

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
