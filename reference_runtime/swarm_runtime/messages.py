"""The provider-neutral conversation."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from swarm_runtime.errors import InvalidInputError
from swarm_runtime.media import Media

ProviderData: TypeAlias = Mapping[str, Any] | None
"""JSON that a provider needs back with a part, such as a signature, keyed by dialect.

A gateway reads its own key alone, so a history can move between providers.
"""


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    provider_data: ProviderData = None
    kind: Literal["text"] = "text"


@dataclass(frozen=True, slots=True)
class Reasoning:
    """The model's thinking. It goes back to its provider and never into an answer."""

    text: str = ""
    provider_data: ProviderData = None
    kind: Literal["reasoning"] = "reasoning"


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call as the model wrote it; `arguments` is JSON text.

    In a reply any field may be empty or broken. In a request the id is unique, the name is
    legal and the arguments are a JSON object.
    """

    id: str
    name: str
    arguments: str
    provider_data: ProviderData = None
    kind: Literal["call"] = "call"


Part: TypeAlias = Text | Reasoning | ToolCall
InputPart: TypeAlias = Text | Media
Prompt: TypeAlias = str | Media | Iterable[str | Text | Media]


@dataclass(frozen=True, slots=True)
class HasParts:
    parts: tuple[Part, ...]

    @property
    def text(self) -> str:
        return "".join([part.text for part in self.parts if part.kind == "text"])

    @property
    def calls(self) -> list[ToolCall]:
        return [part for part in self.parts if part.kind == "call"]


@dataclass(frozen=True, slots=True)
class UserMessage:
    """`parts` is empty unless the message has media. Then it holds the whole message, and `text` is its texts."""

    text: str
    role: Literal["user"] = "user"
    parts: tuple[InputPart, ...] = ()

    def __post_init__(self) -> None:
        if self.parts or not isinstance(self.text, str):
            _set_content(self, "text", self.parts or self.text)

    @classmethod
    def of(cls, content: Prompt) -> "UserMessage":
        """Make a message of texts and media, in their order."""
        text, parts = _text_and_parts(content)
        return cls(text, parts=parts)

    @property
    def media(self) -> list[Media]:
        return [part for part in self.parts if part.kind == "media"]


@dataclass(frozen=True, slots=True)
class AssistantMessage(HasParts):
    agent: str = ""
    role: Literal["assistant"] = "assistant"


@dataclass(frozen=True, slots=True)
class ToolResult:
    """The answer to one call. A turn's results follow it directly, in the order of its calls.

    `parts` is empty unless the result has media. Then it holds the whole result, and `content` is its texts.
    """

    call_id: str
    name: str
    content: str
    is_error: bool = False
    role: Literal["tool"] = "tool"
    parts: tuple[InputPart, ...] = ()

    def __post_init__(self) -> None:
        if self.parts:
            _set_content(self, "content", self.parts)

    @property
    def media(self) -> list[Media]:
        return [part for part in self.parts if part.kind == "media"]


Message: TypeAlias = UserMessage | AssistantMessage | ToolResult


def _set_content(message: UserMessage | ToolResult, text_field: str, content: Prompt) -> None:
    text, parts = _text_and_parts(content)
    object.__setattr__(message, text_field, text)
    object.__setattr__(message, "parts", parts)


def _text_and_parts(content: Prompt) -> tuple[str, tuple[InputPart, ...]]:
    if isinstance(content, str):
        return content, ()
    parts: list[InputPart] = []
    for each in content if isinstance(content, Iterable) and not isinstance(content, Mapping) else [content]:
        if not isinstance(each, str | Text | Media):
            raise InvalidInputError(f"a message is made of text and Media, not of {type(each).__name__}")
        part = Text(each) if isinstance(each, str) else each
        if part.kind == "media" or part.text:
            parts.append(part)
    text = "".join([part.text for part in parts if part.kind == "text"])
    return text, tuple(parts) if any(part.kind == "media" for part in parts) else ()
