"""One conversation, kept so that any provider would accept it and no secret is in it."""

import json
import re
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import replace

from swarm_runtime.errors import InvalidInputError
from swarm_runtime.features import media_features
from swarm_runtime.media import Media
from swarm_runtime.messages import AssistantMessage, InputPart, Message, Part, Text, ToolCall, ToolResult, UserMessage
from swarm_runtime.redaction import Redactor
from swarm_runtime.review import legal_name, parse_arguments

NOT_COMPLETED = "This call was not completed."
_TEXT_TYPES = re.compile(r"text/.*|.*[/+](json|xml|yaml)")


class Transcript:
    __slots__ = ("_ids", "_redactor", "features", "messages", "open_calls")

    def __init__(self, redactor: Redactor) -> None:
        self.messages: list[Message] = []
        self.open_calls: deque[ToolCall] = deque()
        self.features: set[str] = set()
        """What a gateway needs in order to carry these messages."""
        self._ids: set[str] = set()
        self._redactor = redactor

    def clean(self, text: str) -> str:
        """Hide secrets, and replace lone surrogates, which have no UTF-8 form."""
        if not text.isascii():
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return self._redactor.text(text)

    def add_user(self, text: str, parts: Sequence[InputPart] = ()) -> None:
        if parts:
            self._add_with_media(UserMessage("", parts=self._clean_parts(parts)))
        else:
            self.messages.append(UserMessage(self.clean(text)))

    def add_reply(self, parts: Sequence[Part], agent: str) -> AssistantMessage:
        """Record a model turn in legal form. A turn with no text and no call is left out."""
        message = AssistantMessage(tuple([self._legal(part) for part in parts]), agent)
        if self._redactor:
            # A secret, or a word that only looks like one, may span two parts, so the whole text decides.
            text = self.clean("".join([part.text for part in parts if part.kind == "text"]))
            if text != message.text:
                reasoning = [part for part in message.parts if part.kind == "reasoning"]
                message = AssistantMessage((*reasoning, Text(text), *message.calls), agent)
        self.open_calls.extend(message.calls)
        if self.open_calls or message.text:
            self.messages.append(message)
        return message

    def add_result(self, content: str, *, is_error: bool = False, parts: Sequence[InputPart] = ()) -> ToolResult:
        """Answer the oldest open call with text that is already clean, or with parts that are not."""
        call = self.open_calls.popleft()
        if parts:
            result = ToolResult(call.id, call.name, "", is_error, parts=self._clean_parts(parts))
            self._add_with_media(result)
        else:
            result = ToolResult(call.id, call.name, content, is_error)
            self.messages.append(result)
        return result

    def close_open_calls(self) -> None:
        while self.open_calls:
            self.add_result(NOT_COMPLETED, is_error=True)

    def clean_again(self) -> None:
        """Record every message anew, so that a secret which has only now become known is hidden in it."""
        earlier, self.messages = self.messages, []
        self._ids.clear()
        self.features.clear()
        self.open_calls.clear()
        for message in earlier:
            if isinstance(message, UserMessage):
                self.add_user(message.text, message.parts)
            elif isinstance(message, AssistantMessage):
                self.add_reply(message.parts, message.agent)
            else:
                self.add_result(self.clean(message.content), is_error=message.is_error, parts=message.parts)

    def restore(self, history: Iterable[Message]) -> None:
        """Take up an earlier conversation, which may have been edited or saved in mid-turn."""
        turn: AssistantMessage | None = None
        results: list[ToolResult] = []
        for message in history:
            if isinstance(message, ToolResult):
                results.append(message)
                continue
            self._restore_turn(turn, results)
            turn, results = None, []
            if isinstance(message, UserMessage):
                self.add_user(message.text, message.parts)
            elif isinstance(message, AssistantMessage):
                turn = message
            else:
                raise InvalidInputError(f"history holds a {type(message).__name__}: read saved JSON with load_history")
        self._restore_turn(turn, results)

    def _restore_turn(self, turn: AssistantMessage | None, results: list[ToolResult]) -> None:
        if turn:
            self.add_reply(turn.parts, turn.agent)
            for call in turn.calls:
                if result := next((result for result in results if result.call_id == call.id), None):
                    results.remove(result)
                    self.add_result(self.clean(result.content), is_error=result.is_error, parts=result.parts)
                else:
                    self.add_result(NOT_COMPLETED, is_error=True)
        if results:
            raise InvalidInputError(f"history holds a result for {results[0].call_id!r}, but no such call before it")

    def _add_with_media(self, message: UserMessage | ToolResult) -> None:
        self.messages.append(message)
        self.features |= media_features([message])

    def _clean_parts(self, parts: Sequence[InputPart]) -> tuple[InputPart, ...]:
        texts = [part.text for part in parts if part.kind == "text"]
        if (whole := self.clean("".join(texts))) != "".join(map(self.clean, texts)):
            # A secret spans two texts, so they can't stay apart.
            parts = [Text(whole), *(part for part in parts if part.kind == "media")]
        return tuple([Text(self.clean(p.text)) if p.kind == "text" else self._clean_media(p) for p in parts])

    def _clean_media(self, media: Media) -> InputPart:
        """A secret in a text file is replaced. Another file or a URL would break, so a note takes its place."""
        if not self._redactor:
            return media
        data, url = media.data, media.url or ""
        if data and _TEXT_TYPES.fullmatch(media.media_type):
            data = self._redactor.text(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")
            return replace(media, data=data)
        if self._redactor.text(url) != url or (data and self._redactor.is_in_bytes(data)):
            return Text(f"[left out: {media.media_type}, because it holds a secret]")
        return media

    def clean_json(self, text: str) -> str:
        """Secrets are sought in the decoded values, since JSON has many ways to spell one."""
        if self._redactor and (value := parse_arguments(text)) and (hidden := self._redactor.value(value)) != value:
            return json.dumps(hidden, ensure_ascii=False)
        return text

    def _legal(self, part: Part) -> Part:
        if part.kind != "call":
            text = self.clean(part.text)
            return part if text == part.text else replace(part, text=text)
        call_id, number = part.id, len(self._ids)
        while not call_id or call_id in self._ids or self.clean(call_id) != call_id:
            number += 1
            call_id = f"call{number:05}"  # nine letters and digits: the one form that Mistral takes too
        self._ids.add(call_id)
        name = legal_name(self.clean(part.name))
        arguments = self.clean_json(part.arguments) if parse_arguments(part.arguments) else "{}"
        if (call_id, name, arguments) == (part.id, part.name, part.arguments):
            return part
        return ToolCall(call_id, name, arguments, part.provider_data)
