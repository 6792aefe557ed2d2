"""Requests and replies as the judge sees them, whatever their dialect."""

from dataclasses import dataclass, field
from typing import Any, Literal

from swarm_runtime import Stop, Usage


@dataclass(slots=True)
class Item:
    """One thing in a conversation. `system` is an instruction that comes after the conversation has begun."""

    kind: Literal["user", "assistant", "reasoning", "call", "result", "system"]
    text: str = ""
    """For a call, its arguments as JSON text. For a result, its content."""
    where: str = ""
    """Its path in the request's body."""
    id: str = ""
    """The call's id, on a call and on its result. Empty where there is none."""
    name: str = ""
    is_error: bool | None = None
    """A result's error flag. None where the dialect has no flag."""
    is_json: bool = False
    """The result was a JSON value rather than text; `text` is its serialisation."""
    signature: bytes = b""
    """What the provider needs back with reasoning, decoded."""


@dataclass(slots=True)
class WireTool:
    name: str
    description: str
    parameters: dict[str, Any]
    """Plain JSON Schema, whatever form the dialect has."""
    types_maps: bool = True
    """False in a form that has no `additionalProperties`."""


@dataclass(slots=True)
class WireRequest:
    http_body: dict[str, Any]
    model: str
    stream: bool
    instructions: str = ""
    items: list[Item] = field(default_factory=list)
    tools: list[WireTool] = field(default_factory=list)
    tool_choice: Literal["auto", "none", "forced"] = "auto"
    beyond: str = ""
    """What it holds that the kit doesn't model, such as an image or a built-in tool."""
    stream_type: str = ""
    """The content type of the stream that it asks for, if not the dialect's usual one."""


@dataclass(slots=True)
class WireReply:
    parts: list[Item] = field(default_factory=list)
    """Reasoning, assistant text and calls, in order."""
    stop: Stop = Stop.ANSWER
    usage: Usage | None = None
    error: str = ""
    """The provider's error, or why a recorded stream is incomplete."""
    beyond: str = ""

    @property
    def text(self) -> str:
        return "".join([part.text for part in self.parts if part.kind == "assistant"])

    @property
    def calls(self) -> list[Item]:
        return [part for part in self.parts if part.kind == "call"]
