"""Reads data in the shape of Chat Completions, and keeps the fields that a library has added to it."""

from dataclasses import replace
from typing import Any

from pydantic_core import to_jsonable_python

from swarm_adapters.bridges.base import BridgeReply
from swarm_adapters.bridges.shared import stop_of
from swarm_adapters.openai_chat.replies import ChatAccumulator
from swarm_adapters.openai_chat.requests import DIALECT
from swarm_runtime import Part, Reasoning, Stop, Text

_MESSAGE_FIELDS = ("role", "content", "tool_calls", "function_call", "refusal")
_CALL_FIELDS = ("id", "type", "function", "index")


class Completion:
    """One response, or the chunks of one stream."""

    def __init__(self) -> None:
        self.pieces: list[Any] = []
        """The objects that the library gave, which a finding shows."""
        self._chat = ChatAccumulator()
        self._extras: dict[str, Any] = {}
        self._call_extras: dict[object, dict[str, Any]] = {}
        self._ids: dict[object, str] = {}
        self._reason = ""
        self._has_reason = False

    def take(self, piece: Any, holder: str) -> str:
        """`holder` is `message` or `delta`. Give the text in it."""
        self.pieces.append(piece)
        data = self._data(piece, holder)
        for choice in (choice for choice in data.get("choices") or () if not choice.get("index")):
            self._reason = choice.get("finish_reason") or self._reason
            said = choice.get(holder) or {}
            _merge(self._extras, _extras(said, _MESSAGE_FIELDS))
            for call in said.get("tool_calls") or ():
                self._ids[call.get("index")] = call_id = call.get("id") or self._ids.get(call.get("index"), "")
                self._call_extras.setdefault(call_id, {}).update(_extras(call, _CALL_FIELDS))
            if not isinstance(said.get("reasoning"), str):
                said.pop("reasoning", None)  # any-llm has an object here, which goes back with the other extras.
        self._has_reason = bool(self._reason)
        return self._chat.take_chunk(data, holder)

    def end(self, stream: Any) -> None:
        """A stream has ended with no error, so the library takes it for whole."""
        self._chat.take("[DONE]")

    def reply(self, data_key: str) -> BridgeReply:
        said = self._chat.reply()
        joined = [part for part in said.parts if part.kind == "reasoning"]
        extras = self._extras | {k: v for part in joined for k, v in (part.provider_data or {})[DIALECT].items()}
        parts: list[Part] = [Reasoning("".join(part.text for part in joined), {data_key: extras})] if extras else []
        parts += [Text(said.text)] if said.text else []
        for call in said.calls:
            own = self._call_extras.get(call.id)
            parts.append(replace(call, provider_data={data_key: own} if own else None))
        own_stop = stop_of(self._reason, parts)
        stop = said.stop if own_stop.whole and said.stop is not Stop.UNKNOWN else own_stop
        return BridgeReply(tuple(parts), stop, said.usage, self._has_reason)

    def _data(self, piece: Any, holder: str) -> dict[str, Any]:
        """A library may give dicts, pydantic models or plain objects."""
        dumped = piece.model_dump() if hasattr(piece, "model_dump") else piece
        data: dict[str, Any] = to_jsonable_python(dumped, bytes_mode="base64", fallback=vars)
        return data


def _extras(holder: dict[str, Any], usual: tuple[str, ...] = ()) -> dict[str, Any]:
    found = {name: _extras(value) if isinstance(value, dict) else value for name, value in holder.items()}
    return {name: value for name, value in found.items() if value and name not in usual}


def _merge(whole: dict[str, Any], piece: dict[str, Any]) -> None:
    """Texts and lists come in pieces. A signature comes whole."""
    for name, value in piece.items():
        earlier: Any = whole.get(name)
        if isinstance(earlier, dict) and isinstance(value, dict):
            _merge(earlier, value)
        elif isinstance(value, str | list) and type(earlier) is type(value) and name != "signature":
            whole[name] += value
        else:
            whole[name] = value
