"""Where compatible vendors put a reply's reasoning, and what they need back on its tool turn."""

from typing import Any

from swarm_tck.dialects.base import Quirk, Spelling, fragments
from swarm_tck.model.wire import WireRequest

_OWED = {
    "reasoning-content": Quirk(
        "reasoning",
        "reasoning is in `reasoning_content`, and must come back with its calls, as at DeepSeek",
        "thinking",
    ),
    "reasoning": Quirk(
        "reasoning", "reasoning is in `reasoning`, and must come back there and in no other vendor's field", "thinking"
    ),
    "reasoning-details": Quirk(
        "reasoning", "encrypted `reasoning_details` must come back with their calls, as at OpenRouter", "thinking"
    ),
    "signed-details": Quirk(
        "reasoning", "reasoning is in `reasoning` and in signed `reasoning_details`, which must come back", "thinking"
    ),
    "summary-details": Quirk(
        "reasoning", "`reasoning_details` has a summary and an encrypted block, which must come back", "thinking"
    ),
    "extra-content": Quirk(
        "reasoning", "a call's signature is in `extra_content`, and must come back on it, as at Gemini", "no-id"
    ),
}
QUIRKS = {
    **_OWED,
    "optional-reasoning": Quirk("reasoning", "reasoning is in `reasoning`, and need not come back", "thinking"),
    "thinking-parts": Quirk("reasoning", "reasoning is a `thinking` part of the content, as at Mistral", "thinking"),
    "hidden-reasoning": Quirk("reasoning", "the model reasons, and the reply shows none of it", "thinking"),
}
_FIELDS = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
_DETAILS = [
    {"type": "reasoning.encrypted", "data": data, "format": "openai-responses-v1", "id": f"rs_{at}", "index": at}
    for at, data in enumerate(("Zmlyc3Q+/w==", "c2Vjb25k+/8="))
]
_TEXT_DETAIL = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
_SUMMARY_DETAIL = {"type": "reasoning.summary", "format": "openai-responses-v1", "index": 0}
_SIGNATURE = "c2lnbmVk+/8="


def on_message(thought: str, spelling: Spelling) -> dict[str, Any]:
    if not thought or spelling & {"extra-content", "hidden-reasoning"}:
        return {}
    if "reasoning-details" in spelling:
        return {"reasoning_details": _DETAILS}
    if "signed-details" in spelling:
        return {"reasoning": thought, "reasoning_details": [_TEXT_DETAIL | {"text": thought, "signature": _SIGNATURE}]}
    if "summary-details" in spelling:
        return {"reasoning": thought, "reasoning_details": [_SUMMARY_DETAIL | {"summary": thought}, _DETAILS[0]]}
    if "thinking-parts" in spelling:
        return {"content": [{"type": "thinking", "thinking": [{"type": "text", "text": thought}]}]}
    return {"reasoning" if spelling & {"reasoning", "optional-reasoning"} else "reasoning_content": thought}


def deltas(thought: str, spelling: Spelling) -> list[dict[str, Any]]:
    if not on_message(thought, spelling):
        return []
    if "reasoning-details" in spelling:
        return [{"reasoning_details": [detail]} for detail in _DETAILS]
    pieces = fragments(thought)
    if "signed-details" in spelling:
        said = [{"reasoning": piece, "reasoning_details": [_TEXT_DETAIL | {"text": piece}]} for piece in pieces]
        return [*said, {"reasoning": None, "reasoning_details": [_TEXT_DETAIL | {"signature": _SIGNATURE}]}]
    if "summary-details" in spelling:
        said = [{"reasoning": piece, "reasoning_details": [_SUMMARY_DETAIL | {"summary": piece}]} for piece in pieces]
        return [*said, {"reasoning_details": [_DETAILS[0]]}, {"reasoning": None, "reasoning_details": []}]
    if "thinking-parts" in spelling:
        return [*(on_message(piece, spelling) for piece in pieces), {"content": [{"type": "thinking", "thinking": []}]}]
    return [on_message(piece, spelling) for piece in pieces]


def on_call(spelling: Spelling) -> dict[str, Any]:
    return {"extra_content": {"google": {"thought_signature": _SIGNATURE}}} if "extra-content" in spelling else {}


def replay_fault(request: WireRequest, thought: str, spelling: Spelling) -> str:
    turns = [message for message in request.body["messages"] if message.get("tool_calls")]
    if not turns or not spelling & _OWED.keys():
        return ""
    if thought and spelling & {"signed-details", "summary-details"}:
        return _details_fault(turns[-1].get("reasoning_details"), on_message(thought, spelling)["reasoning_details"])
    owed = [
        (turns[-1], on_message(thought, spelling)),
        *((call, on_call(spelling)) for call in turns[-1]["tool_calls"]),
    ]
    for holder, sent in owed:
        for name in _FIELDS:
            if name in sent and _without_item_ids(holder.get(name)) != _without_item_ids(sent[name]):
                return f"`{name}` is {'changed' if name in holder else 'missing'}"
            if "reasoning" in spelling and name in holder and name not in sent:
                return f"`{name}` is added"
    return ""


def _without_item_ids(value: object) -> object:
    """OpenAI may not know a reasoning item's id in a later turn, so clients leave it out.

    See https://github.com/langchain-ai/langchain/issues/37777.
    """
    if not isinstance(value, list) or not all(isinstance(detail, dict) for detail in value):
        return value
    return [{name: each for name, each in detail.items() if name != "id"} for detail in value]


def _details_fault(details: object, sent: list[Any]) -> str:
    if not details or not isinstance(details, list):
        return "`reasoning_details` is missing"
    for name in ("text", "summary", "signature", "data"):
        if (seen := _joined(details, name)) != _joined(sent, name):
            return f"`{name}` in `reasoning_details` is {'changed' if seen else 'missing'}"
    return ""


def _joined(details: list[Any], name: str) -> str:
    """A client may send a stream's pieces back joined, or as they came."""
    return "".join(str(detail.get(name) or "") for detail in details if isinstance(detail, dict))
