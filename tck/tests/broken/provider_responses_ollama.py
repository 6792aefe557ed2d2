"""Gateways that miss something that OpenAI's Responses, Azure or Ollama really does."""

import json

from plain import OLLAMA, RESPONSES, Plain, changed, objects, subject_of

from broken import register
from broken.verdicts import ALSO_BREAKS, SHOWS_IN
from swarm_runtime import GatewayError


def _shown_in(case, requirement, dialect, provider, step=None, also=""):
    """Register a kind of Plain, or a function for one of its steps."""

    def add(defect):
        kind = changed(**{step: defect}) if step else defect
        register(defect.__name__, requirement, subject_of(kind, provider=provider), [dialect])
        SHOWS_IN[defect.__name__], ALSO_BREAKS[defect.__name__] = case, also
        return defect

    return add


@_shown_in("tool/schema", "TOOL-08", RESPONSES, "openai", "body")
def leaves_strict_mode_to_the_provider(body):
    for tool in body.get("tools", ()):
        del tool["strict"]


@_shown_in("tool/schema-constraints", "TOOL-08", OLLAMA, "ollama")
class SendsOllamaAReference(Plain):
    def request(self, request):
        self.schemas = [json.loads(json.dumps(dict(tool.parameters))) for tool in request.tools]
        return request

    def body(self, body):
        for tool, schema in zip(body.get("tools", ()), self.schemas, strict=True):
            tool["function"]["parameters"] = schema


@_shown_in("edge/habit-failed-alone", "ERROR-01", RESPONSES, "openai", "events", also="ERROR-02")
def waits_for_an_error_event(events):
    return (event for event in events if event["type"] != "response.failed")


@_shown_in("edge/habit-failed-before-error", "ERROR-01", RESPONSES, "azure", "data")
def gives_up_at_a_failure_with_no_details(data):
    if data.get("type") == "response.failed" and not data["response"]["error"]:
        raise GatewayError("Unknown error", transient=True, kind="server")


@_shown_in("edge/stop-reasoning-deadline-exceeded", "CORRECT-02", RESPONSES, "openai", "data")
def knows_only_two_reasons_for_an_incomplete_response(data):
    for each in objects(data):
        if (each.get("incomplete_details") or {}).get("reason") not in (None, "max_output_tokens", "content_filter"):
            each["status"] = "completed"


@_shown_in("wire/stop-with-answer", "WIRE-02", RESPONSES, "azure", "http")
def names_no_api_version_at_azure(call):
    call["url"] = "/openai/responses"


@_shown_in("stream/spelling-1", "STREAM-03", OLLAMA, "ollama", "data", also="WIRE-03")
def takes_a_line_for_thinking_or_for_text(data):
    if data.get("done") is False and data["message"].get("thinking"):
        data["message"]["content"] = ""
