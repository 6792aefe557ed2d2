"""The other ways in which Chat Completions servers write a reply."""

from swarm_tck.dialects.base import Quirk
from swarm_tck.dialects.openai_chat import reasoning, vendors
from swarm_tck.dialects.sse import SSE_QUIRKS

QUIRKS = {
    **SSE_QUIRKS,
    **vendors.QUIRKS,
    **reasoning.QUIRKS,
    "empty-event": Quirk("other events", "the first event has a `retry` field and no data", "thinking"),
    "empty-first-chunk": Quirk("opening", "the first chunk has no choices"),
    "filter-first-chunk": Quirk("opening", "the first chunk has filter results, no choices and an empty id"),
    "filter-chunks": Quirk("annotations", "chunks with filter results and no delta follow the text and the finish"),
    "no-role": Quirk("role", "no delta has a role, and no call a type"),
    "role-on-each-delta": Quirk("role", "each delta has the role and `content`, which may be empty"),
    "role-with-first-part": Quirk("role", "the delta with the role has the start of the reply too"),
    "null-opening": Quirk("role", "the delta with the role has `content: null`"),
    "empty-call-list": Quirk("optional fields", "text comes with `tool_calls: []`"),
    "null-fields": Quirk("optional fields", "each field that a message or a delta doesn't use is null"),
    "blank-function-call": Quirk("optional fields", "text comes with a `function_call` whose fields are empty"),
    "bare-envelope": Quirk("envelope", "a reply or a chunk has no `id`, `object`, `created` or `model`"),
    "content-parts": Quirk("text", "content is a list of typed parts"),
    "several-parts": Quirk("text", "content has several text parts, as at Mistral", "thinking"),
    "shared-deltas": Quirk(
        "boundaries", "one delta ends the reasoning and starts the text, and one does so for text and call", "thinking"
    ),
    "whole-calls": Quirk("calls", "each call comes whole, in a chunk of its own"),
    "whole-calls-at-zero": Quirk("calls", "each call comes whole, and all have index 0"),
    "calls-in-one-chunk": Quirk("calls", "all calls come whole, in one chunk"),
    "arguments-with-name": Quirk("calls", "the fragment with a call's name has the start of its arguments too"),
    "no-index": Quirk("calls", "fragments have an id and no index"),
    "empty-id": Quirk("calls", "later fragments have an empty id and name"),
    "empty-type": Quirk("calls", "later fragments have an empty id, type and name"),
    "null-id": Quirk("calls", "later fragments have a null id, type and name"),
    "object-arguments": Quirk("calls", "arguments are an object, as in Text Generation Inference", "thinking"),
    "function-call": Quirk(
        "calls", "a call comes as the legacy `function_call`, as from GLM-4's server", "thinking", combines=False
    ),
    "text-with-finish": Quirk("last chunk", "the chunk with the finish reason has text too"),
    "calls-with-finish": Quirk("last chunk", "the chunk with the finish reason has the last of the calls too"),
    "usage-on-each-chunk": Quirk("usage", "each chunk repeats the usage"),
    "growing-usage": Quirk("usage", "each chunk has usage, and its output count is null until the finish"),
    "usage-with-finish": Quirk("usage", "usage comes unasked, in the chunk with the finish reason"),
    "usage-with-choice": Quirk("usage", "usage comes unasked, in a last chunk whose choice has no finish reason"),
    "usage-in-x-groq": Quirk("usage", "usage that was not asked for is only in `x_groq`"),
    "no-done": Quirk("ending", "the stream ends without `[DONE]`"),
    "no-finish-reason": Quirk("ending", "`finish_reason` is empty, and only `[DONE]` ends the stream"),
    "finish-twice": Quirk("ending", "two chunks have the finish reason"),
    "stop-with-calls": Quirk("stop reason", "`finish_reason` is `stop` beside tool calls"),
    "eos-finish": Quirk("stop reason", "an answer's `finish_reason` is `eos`, as at Together"),
    "model-length": Quirk("stop reason", "the token limit is `model_length`, as at Mistral", "cut-off"),
    "error-finish": Quirk("stop reason", "`finish_reason` is `error`, as at Mistral", "cut-late"),
    "unknown-finish": Quirk(
        "stop reason", "`finish_reason` is `insufficient_system_resource` beside a call, as at DeepSeek", "unknown-stop"
    ),
    "refusal-field": Quirk("refusal", "a refusal is in the field `refusal`, as OpenAI sends it", "refusal"),
    "filtered-text": Quirk("refusal", "a refusal is ordinary text that ends with `content_filter`", "refusal"),
    "error-event": Quirk("error", "an error is an event named `error`, and no `[DONE]` follows", "error"),
    "error-in-chunk": Quirk("error", "an error is a field of an ordinary chunk, which has no finish reason", "error"),
}
