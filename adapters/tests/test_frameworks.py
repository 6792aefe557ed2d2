"""The repairs that the gateways on frameworks share."""

import pytest

from swarm_adapters.frameworks import repaired
from swarm_runtime import AssistantMessage, ModelRequest, Text, ToolCall

CALL = ToolCall("call_1", "lookup", "{}")
SIGNED = Text("", {"signature": "c2ln"})


@pytest.mark.parametrize(
    ("parts", "sent"),
    [
        ((Text("Let"), Text(" "), Text("me")), (Text("Let "), Text("me"))),
        ((Text("\n"), Text("Hello")), (Text("\nHello"),)),
        ((Text("one"), Text("two")), (Text("one"), Text("two"))),
        ((Text(" "), Text("\n"), CALL), (CALL,)),
        ((Text("Hello"), SIGNED), (Text("Hello"), SIGNED)),
    ],
)
def test_no_blank_text_is_sent_and_no_space_between_words_is_lost(parts, sent):
    request = ModelRequest(instructions="", messages=(AssistantMessage(parts=parts, agent="helper"),), tools=())
    assert repaired(request).messages[0].parts == sent
