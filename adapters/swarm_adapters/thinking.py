"""Keeps Claude's thinking with the conversation that produced it.

Claude signs a thinking block together with the instructions, tools and messages before it, and current models refuse
a request in which those have changed, as they have after a handoff. So each block is stored with a digest of what came
before it, and is left out of a request in which the digest differs. The digest covers the earlier blocks that were
sent too, since Claude also refuses a block once an earlier one is missing or has come back.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256

from swarm_runtime import Message, ModelReply, ModelRequest, Part, ToolResult, UserMessage

_DIGEST_KEY = "prefix-digest"
_CLAUDE_VERSION = re.compile(r"claude-(?:[a-z]+-)?(\d+)")
_ANSWER_TOKENS = 8192
_MOST_TOKENS = 128_000  # the output limit of each Claude with adaptive thinking


def is_current_claude(model: str) -> bool:
    """From version 5 on, Claude thinks unasked and may bind its thinking to the conversation."""
    version = _CLAUDE_VERSION.search(model)
    return version is not None and int(version[1]) >= 5


def default_max_tokens(model: str, thinking: dict[str, object]) -> int:
    """Thinking counts against the limit, so leave room for the answer after it."""
    if isinstance(budget := thinking.get("budget_tokens"), int):
        return budget + _ANSWER_TOKENS
    if thinking.get("type") == "adaptive" or is_current_claude(model):
        return _MOST_TOKENS
    return _ANSWER_TOKENS


@dataclass(frozen=True, slots=True)
class ThinkingBinding:
    """`key` is the gateway's own in `provider_data`. `setting` is whatever else it puts before the messages.

    A block with no digest may be stale, so it is left out unless `keeps_unmarked` is set.
    """

    key: str
    setting: object = None
    keeps_unmarked: bool = False

    def without_stale(self, request: ModelRequest) -> ModelRequest:
        return replace(request, messages=self._walk(request)[0])

    def marked(self, reply: ModelReply, request: ModelRequest) -> ModelReply:
        """Store its digest with each block of the reply. `request` is the one that was given to `without_stale`."""
        if not any(self._is_own_block(part) for part in reply.parts):
            return reply
        prefix = self._walk(request)[1]
        parts = []
        for part in reply.parts:
            if part.kind != "reasoning" or self._is_own_block(part):  # Reasoning with no signature never goes back.
                prefix = _extended(prefix, _content(part))
            if self._is_own_block(part):
                part = replace(part, provider_data={**(part.provider_data or {}), _DIGEST_KEY: prefix})
            parts.append(part)
        return replace(reply, parts=tuple(parts))

    def _walk(self, request: ModelRequest) -> tuple[tuple[Message, ...], str]:
        """Give the messages to send, and the digest of the whole request."""
        tools = [(spec.name, spec.description, dict(spec.parameters)) for spec in request.tools]
        prefix = _extended("", (self.setting, request.instructions, tools))
        messages: list[Message] = []
        for message in request.messages:
            if message.role == "user":
                prefix = _extended(prefix, ("user", message.text, *_media_in(message)))
            elif message.role == "tool":
                prefix = _extended(
                    prefix, ("tool", message.call_id, message.content, message.is_error, *_media_in(message))
                )
            else:
                parts, prefix = self._walk_turn(message.parts, prefix)
                message = replace(message, parts=parts)
            messages.append(message)
        return tuple(messages), prefix

    def _walk_turn(self, parts: tuple[Part, ...], prefix: str) -> tuple[tuple[Part, ...], str]:
        kept = []
        for part in parts:
            with_part = _extended(prefix, _content(part))
            if self._is_own_block(part):
                digest = (part.provider_data or {}).get(_DIGEST_KEY)
                is_trusted = self.keeps_unmarked if digest is None else digest == with_part
                if not is_trusted:
                    continue
            elif part.kind == "reasoning":
                continue
            kept.append(part)
            prefix = with_part
        return tuple(kept), prefix

    def _is_own_block(self, part: Part) -> bool:
        return part.kind == "reasoning" and bool((part.provider_data or {}).get(self.key))


def _media_in(message: UserMessage | ToolResult) -> list[str]:
    return [media.url or sha256(media.data or b"").hexdigest() for media in message.media]


def _content(part: Part) -> object:
    if part.kind != "call":
        return part.kind, part.text
    arguments: object = part.arguments
    with suppress(ValueError, RecursionError):  # the provider gets the values, however they were spelled
        arguments = json.loads(part.arguments or "{}")
    return part.id, part.name, arguments


def _extended(digest: str, content: object) -> str:
    return sha256(json.dumps([digest, content], default=repr).encode()).hexdigest()
