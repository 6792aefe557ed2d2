"""The provider-neutral conversation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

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
    text: str
    role: Literal["user"] = "user"


@dataclass(frozen=True, slots=True)
class AssistantMessage(HasParts):
    agent: str = ""
    role: Literal["assistant"] = "assistant"


@dataclass(frozen=True, slots=True)
class ToolResult:
    """The answer to one call. A turn's results follow it directly, in the order of its calls."""

    call_id: str
    name: str
    content: str
    is_error: bool = False
    role: Literal["tool"] = "tool"


Message: TypeAlias = UserMessage | AssistantMessage | ToolResult
