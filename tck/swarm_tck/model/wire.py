"""Requests and replies as a dialect decodes them. Their contents are the runtime's own messages and parts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, NamedTuple, TypeAlias, TypeVar

from swarm_runtime import (
    Media,
    Message,
    ModelReply,
    Part,
    Reasoning,
    Stop,
    Text,
    ToolCall,
    ToolResult,
    Usage,
    UserMessage,
)
from swarm_runtime.messages import InputPart
from swarm_tck.model.http import HttpResponse

OTHER_CONTENT = "content of type"
"""How `unmodelled` begins where a message has a part that is no text, media, reasoning, call or result."""
USAGE_DETAILS = ("cache_read_tokens", "cache_write_tokens", "reasoning_tokens")
_SIGNATURE = "swarm-tck"
_BLOCK = "swarm-tck-block"


@dataclass(frozen=True, slots=True)
class SystemMessage:
    """An instruction that comes after the conversation has begun."""

    text: str


@dataclass(frozen=True, slots=True)
class WireResult(ToolResult):
    has_flag: bool = False
    """The dialect can flag an error, so `is_error` means something."""
    is_json: bool = False
    """The result was a JSON value and not text. `content` is its serialisation."""


@dataclass(frozen=True, slots=True, repr=False)
class WireMedia(Media):
    """Unlike the runtime's Media, it can hold anything that a client sent. Where the wire has no type, it has a `*`."""

    def __post_init__(self) -> None:
        pass


Content: TypeAlias = UserMessage | SystemMessage | Text | Reasoning | ToolCall | ToolResult
C = TypeVar("C", bound=Content, covariant=True)


class Located(NamedTuple, Generic[C]):
    where: str
    """The path in the request's body."""
    value: C


@dataclass(frozen=True, slots=True)
class WireTool:
    """Unlike the runtime's ToolSpec, it can hold a name or a schema that is not legal."""

    name: str
    description: str
    parameters: dict[str, Any]
    """Plain JSON Schema, whatever form the dialect has."""
    types_maps: bool = True
    """False in a form that has no `additionalProperties`."""


@dataclass(slots=True)
class WireRequest:
    """The conversation is one flat list, because a request may be illegal in ways that messages can't express."""

    body: dict[str, Any]
    model: str
    stream: bool
    instructions: str = ""
    contents: list[Located[Content]] = field(default_factory=list)
    tools: list[WireTool] = field(default_factory=list)
    tool_choice: Literal["auto", "none", "forced"] = "auto"
    named_tools: Sequence[str] = ()
    """The tools to which a forced choice is limited, if it is."""
    parallel_calls: bool | None = None
    output_schema: WireTool | None = None
    """The schema for the answer, with no name."""
    reasoning: frozenset[str | int] = frozenset()
    """Each effort and budget that it sets. `none` turns reasoning off, and `on` says no more than that."""
    cache_marks: int = 0
    offers_provider_tools: bool = False
    unmodelled: str = ""
    """What it holds that the kit doesn't model, such as state on the server."""
    stream_type: str = ""
    """The content type of the stream that it asks for, if not the dialect's usual one."""
    earlier: Sequence[tuple["WireRequest", HttpResponse]] = field(default=(), repr=False, compare=False)
    """The requests that the provider has answered in this case, with its answers."""
    is_recalled: bool = False
    """Some of its contents came from the provider's store, where the client can't change them."""

    def add(self, where: str, values: Iterable[Content]) -> None:
        for value in values:
            if isinstance(value, SystemMessage) and not self.contents:
                self.instructions += value.text
            else:
                self.contents.append(Located(where, value))

    def is_in_conversation(self, rule: "BrokenRule") -> bool:
        return rule.where.partition("[")[0] in {where.partition("[")[0] for where, _ in self.contents}

    def each(self, kind: type[C]) -> list[Located[C]]:
        return [Located(where, value) for where, value in self.contents if isinstance(value, kind)]


@dataclass(slots=True)
class WireReply:
    """A reply while it is decoded, with what a ModelReply has no place for."""

    parts: list[Part] = field(default_factory=list)
    stop: Stop = Stop.ANSWER
    usage: Usage | None = None
    error: str = ""
    """The provider's error, or why a recorded stream is incomplete."""
    unmodelled: str = ""

    def reply(self) -> ModelReply:
        return ModelReply(tuple(self.parts), self.stop, self.usage)


@dataclass(frozen=True, slots=True)
class BrokenRule:
    requirement: str
    text: str
    where: str


def signed(text: str, signature: bytes) -> Reasoning:
    return Reasoning(text, {_SIGNATURE: signature.hex()} if signature else None)


def signature_of(content: Content) -> bytes:
    """Give what the provider needs back with a block of reasoning, decoded. Other contents have none."""
    if isinstance(content, Reasoning) and content.provider_data:
        return bytes.fromhex(content.provider_data.get(_SIGNATURE, ""))
    return b""


def provider_block(block: dict[str, Any]) -> Reasoning:
    """Wrap a block about a tool that the provider ran. Like reasoning, it is no part of the answer."""
    return Reasoning("", {_BLOCK: block})


def block_of(content: Content) -> dict[str, Any] | None:
    return content.provider_data.get(_BLOCK) if isinstance(content, Reasoning) and content.provider_data else None


def user_contents(parts: Iterable[InputPart]) -> list[UserMessage]:
    """Each text and each file of a user's message is one content of a request."""
    return [UserMessage(part.text) if part.kind == "text" else UserMessage("", parts=(part,)) for part in parts]


def media_in(content: Content) -> list[Media]:
    return content.media if isinstance(content, UserMessage | ToolResult) else []


def text_of(content: Content) -> str:
    if isinstance(content, ToolCall):
        return content.arguments
    return content.content if isinstance(content, ToolResult) else content.text


def label_of(content: Content) -> str:
    if isinstance(content, ToolResult):
        return "result"
    labels = {UserMessage: "user", SystemMessage: "system", Text: "assistant", Reasoning: "reasoning", ToolCall: "call"}
    return labels[type(content)]


def message_text(role: str, text: str) -> Content:
    """Give the content that stands for a text under one of the roles `user`, `assistant` and `system`."""
    if role == "assistant":
        return Text(text)
    return UserMessage(text) if role == "user" else SystemMessage(text)


def flattened(messages: Iterable[Message]) -> list[Located[Content]]:
    """Lay messages out as a request's contents are."""
    contents: list[Content] = []
    for message in messages:
        if message.role == "assistant":
            contents += message.parts
        elif message.role == "user" and message.parts:
            contents += user_contents(message.parts)
        else:
            contents.append(message)
    return [Located("", content) for content in contents]


_OFFICE = "application/vnd.openxmlformats-officedocument"
DOCUMENT_TYPES = {
    "pdf": "application/pdf",
    "csv": "text/csv",
    "doc": "application/msword",
    "docx": f"{_OFFICE}.wordprocessingml.document",
    "xls": "application/vnd.ms-excel",
    "xlsx": f"{_OFFICE}.spreadsheetml.sheet",
    "html": "text/html",
    "txt": "text/plain",
    "md": "text/markdown",
}
"""By file extension. Python's own table differs between versions and machines."""
