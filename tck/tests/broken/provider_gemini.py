"""Gateways that mistake the rules or the replies of the Gemini API and Vertex AI."""

from plain import GEMINI, objects

from broken.gateway_steps import wrong
from broken.verdicts import ALSO_BREAKS, SHOWS_IN


@wrong("body", "WIRE-02", GEMINI, model="gemini-3.6-flash")
def sends_results_under_the_role_function(body):
    for content in body["contents"]:
        if "functionResponse" in content["parts"][0]:
            content["role"] = "function"


@wrong("body", "WIRE-02", GEMINI)
def adds_a_keyword_that_the_schema_subset_lacks(body):
    for tool in [each for each in objects(body) if "parametersJsonSchema" in each]:
        schema = tool.pop("parametersJsonSchema")
        schema.pop("additionalProperties", None)
        tool["parameters"] = schema | {"examples": [{}]}


@wrong("data", "STREAM-03", GEMINI)
def reads_only_the_first_part_of_a_chunk(data):
    for candidate in data.get("candidates", ()):
        if "finishReason" not in candidate:
            del candidate.get("content", {}).get("parts", [])[1:]


@wrong("data", "STREAM-03", GEMINI)
def skips_a_candidate_without_content(data):
    data["candidates"] = [each for each in data.get("candidates", ()) if "content" in each]


@wrong("data", "WIRE-07", GEMINI, provider="vertex")
def knows_only_prompts_that_are_blocked_for_safety(data):
    if data.get("promptFeedback", {}).get("blockReason") == "OTHER":
        data["candidates"] = [{"finishReason": "STOP"}]
        del data["promptFeedback"]


@wrong("data", "USAGE-01", GEMINI)
def adds_cached_tokens_to_the_prompts(data):
    if "promptTokenCount" in (usage := data.get("usageMetadata", {})):
        usage["promptTokenCount"] += usage.get("cachedContentTokenCount", 0)


ALSO_BREAKS.update(skips_a_candidate_without_content="TOOL-01", reads_only_the_first_part_of_a_chunk="TOOL-02")
SHOWS_IN.update(
    sends_results_under_the_role_function="stream/habit-call-ids",
    adds_a_keyword_that_the_schema_subset_lacks="wire/no-instructions",
    reads_only_the_first_part_of_a_chunk="stream/habit-calls-together",
    skips_a_candidate_without_content="stream/habit-bare-finish",
    knows_only_prompts_that_are_blocked_for_safety="edge/habit-blocked-otherwise",
    adds_cached_tokens_to_the_prompts="stream/habit-cached-tokens",
)
