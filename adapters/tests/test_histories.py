"""A host's own messages become a history, and come back whole."""

import pytest
from anthropic.types import ThinkingBlock
from fakes import Model, solo
from openai.types.chat import ChatCompletionMessage

from swarm_adapters.histories import from_anthropic, from_openai, to_anthropic, to_openai
from swarm_runtime import FEATURES, InvalidInputError, dump_history, load_history

SIGNED = {"google": {"thought_signature": "c2ln"}}
CALL = {
    "id": "c1",
    "type": "function",
    "function": {"name": "lookup", "arguments": '{"id": 7}'},
    "extra_content": SIGNED,
}
PICTURE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw=="}}
OPENAI = [
    {"role": "user", "content": [{"type": "text", "text": "Is it this?"}, PICTURE]},
    {"role": "assistant", "content": "One moment.", "tool_calls": [CALL], "reasoning_content": "Look first."},
    {"role": "tool", "tool_call_id": "c1", "content": "Shipped."},
    {"role": "assistant", "content": "It has shipped."},
]
THOUGHT = {"type": "thinking", "thinking": "Look first.", "signature": "c2ln"}
USES = [{"type": "tool_use", "id": name, "name": "lookup", "input": {"id": 7}} for name in ("t1", "t2")]
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "iVBORw=="}}
RESULTS = [
    {"type": "tool_result", "tool_use_id": "t1", "content": [IMAGE], "is_error": False},
    {"type": "tool_result", "tool_use_id": "t2", "content": "No such order.", "is_error": True},
]
ANTHROPIC = [
    {"role": "user", "content": [{"type": "text", "text": "Where is it?"}]},
    {"role": "assistant", "content": [THOUGHT, {"type": "redacted_thinking", "data": "eA=="}, *USES]},
    {"role": "user", "content": [*RESULTS, {"type": "text", "text": "Hurry."}]},
    {"role": "assistant", "content": [{"type": "text", "text": "It has shipped."}]},
]


@pytest.mark.parametrize(
    ("messages", "read", "write"), [(OPENAI, from_openai, to_openai), (ANTHROPIC, from_anthropic, to_anthropic)]
)
def test_a_conversation_resumes_and_comes_back_as_it_was(messages, read, write):
    model = Model()
    model.features = FEATURES
    result = solo(model).run("Thanks.", history=read(messages))
    written = write(load_history(dump_history(result.history)))
    assert written[:-2] == messages
    assert [each["role"] for each in written[-2:]] == ["user", "assistant"]
    assert {each.name for each in model.requests[0].messages if each.role == "tool"} == {"lookup"}


def test_the_sdks_own_objects_are_read_as_their_dicts_are():
    assert from_openai([ChatCompletionMessage.model_validate(OPENAI[1])]) == from_openai([OPENAI[1]])
    turns = [[{"role": "assistant", "content": [block]}] for block in (ThinkingBlock(**THOUGHT), THOUGHT)]
    assert from_anthropic(turns[0]) == from_anthropic(turns[1])


def test_instructions_are_left_out_only_on_request():
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}]
    with pytest.raises(InvalidInputError, match="message 0 has instructions"):
        from_openai(messages)
    assert to_openai(from_openai(messages, skip_system=True)) == messages[1:]


@pytest.mark.parametrize(
    ("read", "message", "cause"),
    [
        (from_openai, {"role": "user", "content": [{"type": "file", "file": {"file_id": "f"}}]}, "the type 'file'"),
        (from_openai, {"role": "function", "content": "Hi"}, "the role 'function'"),
        (from_openai, "Hi", "not in this form"),
        (from_openai, ANTHROPIC[1], "the type 'thinking'"),
        (from_anthropic, OPENAI[1], "tool_calls"),
        (from_anthropic, {"role": "assistant", "content": [{"type": "new_kind"}]}, "the type 'new_kind'"),
    ],
)
def test_what_a_history_cannot_hold_is_refused_and_not_dropped(read, message, cause):
    with pytest.raises(InvalidInputError, match=f"message 0.*{cause}"):
        read([message])
