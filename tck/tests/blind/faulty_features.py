"""Gateways with publicly reported faults in options, output, media and usage.

They were written without sight of the kit's cases.
"""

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
    SONNET_ON_BEDROCK,
    digest_of,
    documents_in,
    mark_for_caching,
    mark_system_and_tools,
)
from swarm_adapters.media import PDF, with_media_after_results
from swarm_runtime import InvalidInputError, UserMessage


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
            mark_system_and_tools(body)
            for turn in body["messages"]:
                if turn["role"] == "user":
                    mark_for_caching(turn["content"][-1])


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
        for document in documents_in(body):
            document["name"] = f"Document {digest_of(document)}"


class OfficeFilesCalledPdf(Featured):
    """It labels Word and Excel files as PDFs."""

    def body(self, body):
        for document in documents_in(body):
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


def _faulty(report, dialect, kind, **declared):
    return f"https://github.com/{report}", dialect, subject_of(kind, **declared), kind.__name__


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
