"""Gemini's generateContent, on the Gemini API and on Vertex AI."""

from base64 import urlsafe_b64decode
from itertools import product
from typing import Any

from pydantic.alias_generators import to_snake
from pydantic_core import from_json, to_json

from swarm_tck.dialect import Dialect, Frame, Restraints, json_object, sse, sse_data
from swarm_tck.dialects.gemini import decode, encode, rules
from swarm_tck.http import HttpRequest, HttpResponse
from swarm_tck.scenario import Delivery
from swarm_tck.wire import Item, WireReply, WireRequest

_PLACEHOLDERS = (b"skip_thought_signature_validator", b"context_engineering_is_the_way_to_go")


def _spellings(setting: str) -> str:
    """Each name in a path may be in either case."""
    return " ".join(map(".".join, product(*((name, to_snake(name)) for name in ("generationConfig", setting)))))


class Gemini(Dialect):
    name = "gemini"
    model = "gemini-3-flash-preview"
    path = "(:|%3[Aa])(generateContent|streamGenerateContent)"
    key_headers = ("x-goog-api-key", "authorization")
    sdk_retries = 0
    echo = "signature"
    # Some clients encode a placeholder. Others write it as it is, and it reads as base64.
    placeholder_signatures = (*_PLACEHOLDERS, *map(urlsafe_b64decode, _PLACEHOLDERS))
    rules = rules.RULES
    restraints = Restraints(*map(_spellings, ("stopSequences", "maxOutputTokens", "responseMimeType")))
    habits = encode.HABITS
    rare_stops = encode.RARE_STOPS

    def replay(self, response: HttpResponse, request: WireRequest) -> HttpResponse:
        """The client chooses between SSE and one JSON array, so the recorded chunks may need the other framing."""
        replayed, is_array = super().replay(response, request), response.body.lstrip().startswith(b"[")
        if request.stream and response.status == 200 and is_array != bool(request.stream_type):
            if is_array:
                replayed.body = b"".join(sse(chunk, newline=encode.CRLF) for chunk in from_json(response.body))
            else:
                replayed.body = b"[" + b",".join(sse_data(response.body)) + b"]"
        return replayed

    def call_id(self, number: int) -> str:
        return ""

    def arrange(self, parts: list[Item]) -> list[Item]:
        return encode.arrange(parts)

    def cannot(self, reply: WireReply, *, streamed: bool, delivery: Delivery) -> str:
        if any(json_object(call.text) is None for call in reply.calls):
            return "arguments that are not a JSON object"
        return "interleaved calls" if streamed and delivery.interleave and len(reply.calls) > 1 else ""

    def decode_request(self, request: HttpRequest, body: Any) -> WireRequest:
        return decode.request(request, body)

    def decode_reply(self, response: HttpResponse) -> WireReply:
        return decode.reply(response.body)

    def encode_reply(self, reply: WireReply, request: WireRequest, delivery: Delivery) -> bytes:
        return encode.reply(reply, request, delivery.habit)

    def encode_stream(self, reply: WireReply, request: WireRequest, delivery: Delivery) -> list[Frame]:
        return encode.stream(reply, request, delivery.habit)

    def encode_error(self, status: int, message: str) -> HttpResponse:
        return HttpResponse(status, to_json(encode.error(status, message)))

    def encode_stream_error(self, message: str) -> bytes:
        return sse(encode.error(500, message), newline=encode.CRLF)


DIALECT = Gemini()
