"""Gateways that carry an option, an output schema, media or a provider's own blocks wrongly."""

import json
from dataclasses import replace

from featured import Featured, changed, subject_of
from plain import ANTHROPIC, BEDROCK, CHAT, GEMINI, OLLAMA, RESPONSES, objects
from wrapping import without

from broken import register
from broken.gateway_steps import but
from swarm_adapters.output_tool import OutputTool
from swarm_adapters.tool_schemas import rewritten
from swarm_runtime import InvalidInputError, Media, Stop, Text, ToolCall, UserMessage
from swarm_tck.dialects import NAMES


def wrong(step, requirement, *dialects, **declared):
    def add(change):
        register(change.__name__, requirement, subject_of(changed(**{step: change}), **declared), dialects or NAMES)

    return add


def gateway(requirement, *dialects):
    return lambda kind: register(kind.__name__, requirement, subject_of(kind), dialects or NAMES)


def with_options(request, **changes):
    return replace(request, options=replace(request.options, **changes))


def with_parts(request, role, change, only=slice(None)):
    messages = list(request.messages)
    for at in range(len(messages))[only]:
        if messages[at].role == role and messages[at].parts:
            messages[at] = replace(messages[at], parts=tuple(change(messages[at].parts)))
    return replace(request, messages=tuple(messages))


def texts(parts):
    return [part for part in parts if part.kind == "text"] or [Text(".")]


def media(parts):
    return [part for part in parts if part.kind == "media"]


@wrong("request", "OPTION-01", *but(RESPONSES))
def takes_a_temperature_of_zero_for_none(self, request):
    return with_options(request, temperature=request.options.temperature or None)


@wrong("request", "OPTION-01", CHAT, GEMINI, OLLAMA)
def takes_a_seed_of_zero_for_none(self, request):
    return with_options(request, seed=request.options.seed or None)


@wrong("request", "OPTION-01", CHAT, GEMINI, OLLAMA)
def strips_its_stop_strings(self, request):
    stop = request.options.stop
    return with_options(request, stop=stop and [each.strip() or each for each in stop])


@wrong("request", "OPTION-01", CHAT, OLLAMA)
def forgets_top_p_in_a_stream(self, request):
    return with_options(request, top_p=None) if self.streaming else request


@wrong("body", "OPTION-01", OLLAMA)
def puts_the_limit_where_ollama_ignores_it(self, body):
    if "num_predict" in body["options"]:
        body["max_tokens"] = body["options"].pop("num_predict")


@wrong("body", "OPTION-01", CHAT, provider="mistral")
def sends_mistral_openais_name_for_the_seed(self, body):
    if "random_seed" in body:
        body["seed"] = body.pop("random_seed")


@wrong("body", "OPTION-01", CHAT, model="o3-mini")
def sends_a_reasoning_model_the_old_name_for_the_limit(self, body):
    if "max_completion_tokens" in body:
        body["max_tokens"] = body.pop("max_completion_tokens")


@gateway("OPTION-02", CHAT, ANTHROPIC, GEMINI, BEDROCK, OLLAMA)
class KeepsAStopStringForTheNextCall(Featured):
    stop = None

    def request(self, request):
        if request.options.stop and len(request.options.stop) == 1 and request.options.stop[0].strip():
            self.stop = request.options.stop
        return with_options(request, stop=self.stop) if request.options.stop is None else request


@wrong("request", "OPTION-02")
def lets_its_own_limit_win(self, request):
    return with_options(request, max_tokens=30_000) if request.options.max_tokens != 12 else request


@wrong("request", "OPTION-03", *but(OLLAMA))
def takes_a_named_tool_for_any(self, request):
    return with_options(request, tool_choice="required") if request.options.named_tool else request


@wrong("body", "OPTION-03", CHAT)
def names_a_tool_with_no_type(self, body):
    if isinstance(body.get("tool_choice"), dict):
        body["tool_choice"].pop("type")


@wrong("request", "OPTION-03")
def takes_none_for_no_choice(self, request):
    return with_options(request, tool_choice=None) if request.options.tool_choice == "none" else request


@wrong("request", "OPTION-03", CHAT, RESPONSES, ANTHROPIC, BEDROCK)
def allows_parallel_calls_once_a_tool_is_forced(self, request):
    return with_options(request, parallel_tool_calls=None) if request.options.forces_a_call else request


@wrong("request", "OPTION-04", *but(OLLAMA))
def clamps_the_temperature(self, request):
    return with_options(request, temperature=1) if request.options.temperature == 2.5 else request


@wrong("request", "OPTION-04", OLLAMA)
def drops_a_choice_that_cannot_be_forced(self, request):
    return with_options(request, tool_choice=None) if request.options.forces_a_call else request


@wrong("request", "OPTION-05", ANTHROPIC, BEDROCK)
def sends_no_cache_mark(self, request):
    return with_options(request, cache=None)


def with_schema(request, change):
    schema = request.options.output_schema
    return with_options(request, output_schema=schema and rewritten(dict(schema), change))


@wrong("request", "OUTPUT-01")
def drops_the_bounds_of_an_output(self, request):
    return with_schema(request, lambda each: {name: value for name, value in each.items() if name != "maximum"})


@wrong("request", "OUTPUT-01")
def requires_each_property_of_an_output(self, request):
    return with_schema(
        request, lambda each: each | {"required": list(each["properties"])} if "properties" in each else each
    )


@wrong("request", "OUTPUT-01", CHAT, GEMINI)
def forgets_the_schema_in_a_stream(self, request):
    return with_options(request, output_schema=None) if self.streaming else request


@wrong("body", "OUTPUT-01", ANTHROPIC)
def leaves_an_outputs_objects_open(self, body):
    for each in objects(body.get("output_config")):
        each.pop("additionalProperties", None)


@gateway("OUTPUT-02", CHAT, ANTHROPIC, GEMINI)
class ReturnsItsOutputToolAsACall(Featured):
    def request(self, request):
        is_plain = request.options.output_schema is None or request.options.forces_a_call
        return request if is_plain else OutputTool(request, can_force=not request.options.reasoning).request


@wrong("body", "OUTPUT-02", OLLAMA)
def sends_a_format_beside_tools(self, body):
    if body.get("tools") and self.asked.options.output_schema:
        body["format"] = body["tools"].pop()["function"]["parameters"]


@wrong("reply", "OUTPUT-02")
def drops_the_nulls_of_an_output(self, reply):
    if not self.asked.options.output_schema or "null" not in reply.text or self.streaming:
        return reply
    value = {name: each for name, each in json.loads(reply.text).items() if each is not None}
    return replace(reply, parts=(Text(json.dumps(value)),))


@wrong("reply", "OUTPUT-03")
def trusts_any_output_that_parses(self, reply):
    return replace(reply, stop=Stop.ANSWER) if self.asked.options.output_schema and reply.text.endswith("}") else reply


@wrong("reply", "OUTPUT-03")
def completes_an_unclosed_output(self, reply):
    is_open = self.asked.options.output_schema and reply.text.startswith("{") and not reply.text.endswith("}")
    return replace(reply, parts=(Text(reply.text + "}"),)) if is_open else reply


@wrong("request", "MEDIA-01", *but(OLLAMA))
def puts_all_text_before_the_media(self, request):
    return with_parts(request, "user", lambda parts: sorted(parts, key=lambda part: part.kind == "media"))


@wrong("request", "MEDIA-01")
def sends_a_repeated_image_once(self, request):
    return with_parts(request, "user", dict.fromkeys)


@wrong("request", "MEDIA-01", *but(OLLAMA))
def calls_each_image_a_png(self, request):
    def relabelled(parts):
        return [Media("image/png", p.data) if p.kind == "media" and p.media_type == "image/jpeg" else p for p in parts]

    return with_parts(request, "user", relabelled)


@wrong("body", "MEDIA-01", CHAT, RESPONSES)
def spells_base64_for_urls(self, body):
    for each in objects(body):
        for name in ("url", "image_url"):
            if str(each.get(name)).startswith("data:"):
                head, _, data = each[name].partition(",")
                each[name] = f"{head},{data.replace('+', '-').replace('/', '_')}"


@wrong("body", "MEDIA-01", CHAT, RESPONSES)
def sends_a_document_with_no_file_name(self, body):
    for each in objects(body):
        each.pop("filename", None)


@wrong("body", "MEDIA-01", BEDROCK)
def gives_each_document_one_name(self, body):
    for each in objects(body["messages"]):
        if "document" in each:
            each["document"]["name"] = "document"


@wrong("request", "MEDIA-02")
def keeps_only_the_first_file_of_a_result(self, request):
    return with_parts(request, "tool", lambda parts: [part for part in parts if part not in media(parts)[1:]])


@wrong("body", "MEDIA-02", CHAT)
def leaves_an_image_in_the_tools_message(self, body):
    *_, result, last = [{}, *body["messages"]]
    if result.get("role") == "tool" and isinstance(last["content"], list) and len(last["content"]) == 2:
        result["content"] = [{"type": "text", "text": result["content"]}, body["messages"].pop()["content"][1]]


@gateway("MEDIA-03", CHAT, RESPONSES, ANTHROPIC, BEDROCK)
class LeavesOutWhatItCannotSend(Featured):
    def complete(self, request):
        try:
            return super().complete(request)
        except InvalidInputError:
            return super().complete(with_parts(with_parts(request, "user", texts), "tool", texts))


@wrong("request", "MEDIA-03", CHAT, ANTHROPIC)
def calls_a_bitmap_a_png(self, request):
    def relabelled(parts):
        return [Media("image/png", p.data) if p.kind == "media" and p.media_type == "image/bmp" else p for p in parts]

    return with_parts(request, "user", relabelled)


@wrong("request", "MEDIA-04")
def sends_only_the_latest_images(self, request):
    latest = max(at for at, message in enumerate(request.messages) if isinstance(message, UserMessage))
    return with_parts(request, "user", texts, only=slice(latest))


@wrong("response", "WIRE-10", ANTHROPIC, BEDROCK)
def takes_the_providers_call_for_its_own(self, data):
    if self.streaming and self.dialect == BEDROCK:
        return data  # Its events have checksums.
    return data.replace(b'"server_tool_use"', b'"tool_use"')


@wrong("reply", "WIRE-10", ANTHROPIC, RESPONSES, GEMINI)
def drops_the_providers_blocks(self, reply):
    def is_block(part):
        return part.kind == "reasoning" and any(word in str(part.provider_data) for word in ("search", "xecut"))

    return without(reply, lambda part: is_block(part) and not part.text)


@wrong("reply", "WIRE-10", GEMINI)
def runs_the_providers_code(self, reply):
    calls = [ToolCall("", "code", "{}") for part in reply.parts if "executableCode" in str(part.provider_data)]
    return replace(reply, parts=(*reply.parts, *calls))


@wrong("reply", "USAGE-02", *but(OLLAMA))
def reports_only_the_totals(self, reply):
    return replace(reply, usage=replace(reply.usage, cache_read_tokens=None, cache_write_tokens=None))


@wrong("reply", "USAGE-01", ANTHROPIC, BEDROCK)
def swaps_cache_reads_and_writes(self, reply):
    usage = reply.usage
    return replace(
        reply,
        usage=replace(usage, cache_read_tokens=usage.cache_write_tokens, cache_write_tokens=usage.cache_read_tokens),
    )
