"""Gateways that miss something particular to Claude, or to another model on Bedrock."""

import json

from plain import ANTHROPIC, BEDROCK, Plain, objects

from broken.gateway_steps import gateway, wrong
from broken.verdicts import ALSO_BREAKS, SHOWS_IN


@gateway("WIRE-04", ANTHROPIC, model="claude-sonnet-5-6")
class ReplaysBoundThinkingAfterAHandoff(Plain):
    """Plain has no repair for bound thinking."""


@wrong("data", "WIRE-04", BEDROCK)
def drops_reasoning_that_has_no_text(data):
    for message in objects(data):
        if message.get("role") == "assistant" and "content" in message:
            message["content"] = [block for block in message["content"] if not _is_signature_only(block)]


def _is_signature_only(block):
    return block.get("reasoningContent", {}).get("reasoningText", {}).get("text") == ""


@wrong("body", "WIRE-04", ANTHROPIC)
def replays_empty_thinking_as_redacted(body):
    for block in objects(body["messages"]):
        if block.get("thinking") == "":
            del block["thinking"]
            block.update(type="redacted_thinking", data=block.pop("signature"))


@wrong("data", "USAGE-01", ANTHROPIC)
def keeps_the_first_count_of_input_tokens(data):
    if data.get("type") == "message_delta":
        data["usage"].pop("input_tokens", None)


@wrong("data", "USAGE-01", ANTHROPIC)
def adds_thinking_tokens_to_the_output(data):
    if details := data.get("usage", {}).get("output_tokens_details"):
        data["usage"]["output_tokens"] += details["thinking_tokens"]


@gateway("WIRE-02", BEDROCK)
class ReplaysAnEmptyKey(Plain):
    def request(self, request):
        calls = [call for message in request.messages if message.role == "assistant" for call in message.calls]
        self.arguments = {call.id: call.arguments for call in calls}
        return request

    def body(self, body):
        for block in objects(body["messages"]):
            if (call := block.get("toolUse")) and '"":' in self.arguments.get(call["toolUseId"], ""):
                call["input"] = json.loads(self.arguments[call["toolUseId"]])


@wrong("body", "WIRE-02", BEDROCK, model="writer.palmyra-x5-v1:0")
def sends_a_status_to_every_model(body):
    for block in objects(body["messages"]):
        if result := block.get("toolResult"):
            result["status"] = "success"


SHOWS_IN.update(
    ReplaysBoundThinkingAfterAHandoff="wire/reasoning-with-handoff",
    drops_reasoning_that_has_no_text="edge/habit-signature-only",
    replays_empty_thinking_as_redacted="edge/habit-signature-only",
    keeps_the_first_count_of_input_tokens="stream/habit-growing-usage",
    adds_thinking_tokens_to_the_output="edge/habit-thinking-tokens",
    ReplaysAnEmptyKey="tool/nested-arguments",
    sends_a_status_to_every_model="tool/one-call",
)
ALSO_BREAKS.update(keeps_the_first_count_of_input_tokens="STREAM-01")
