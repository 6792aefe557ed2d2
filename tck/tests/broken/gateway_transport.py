"""Gateways that go wrong in reading a reply, in failing, or with their key."""

import asyncio
import json
import logging
import re
import threading
import time
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from dataclasses import replace
from itertools import groupby, islice

import httpx2
from plain import ANTHROPIC, BEDROCK, CHAT, GEMINI, OLLAMA, RESPONSES, SSE, Plain, objects
from wrapping import Wrapped, around, with_parts

from broken import register
from broken.gateway_steps import but, gateway, wrong
from swarm_runtime import GatewayError, ModelReply, Stop, Text
from swarm_tck.profiles import profile_for

_log = logging.getLogger("acme")


@wrong("texts", "STREAM-05")
def holds_back_all_but_the_first_text(texts):
    yield from islice(texts, 1)
    yield from list(texts)


@wrong("texts", "STREAM-05")
def skips_a_repeated_piece(texts):
    return (text for text, _ in groupby(texts))


@gateway("STREAM-01")
class StripsStreamedText(Plain):
    def stream(self, request):
        for piece in super().stream(request):
            yield piece if isinstance(piece, str) else with_parts(piece, "text", text=str.strip)


@wrong("chunks", "STREAM-02", *but(BEDROCK))
def decodes_each_chunk_alone(chunks):
    return (chunk.decode(errors="replace").encode() for chunk in chunks)


@gateway("STREAM-02", *but(BEDROCK))
class SplitsAtUnicodeSeparators(Plain):
    def lines(self, chunks):
        return (piece for line in super().lines(chunks) for piece in line.splitlines())


@wrong("lines", "STREAM-02", *but(BEDROCK))
def takes_each_chunk_for_whole_lines(chunks):
    return (line.decode() for chunk in chunks for line in chunk.split(b"\n"))


@wrong("events", "STREAM-03", CHAT)
def gives_fragments_to_the_newest_call(events):
    newest = 0
    for event in events:
        for fragment in (each for each in objects(event) if "function" in each):
            fragment["index"] = newest = fragment["index"] if fragment.get("id") else newest
        yield event


@gateway("STREAM-03")
class FusesStreamedCalls(Plain):
    def stream(self, request):
        for piece in super().stream(request):
            if isinstance(piece, str) or len(piece.calls) < 2:
                yield piece
            else:
                fused = replace(piece.calls[0], arguments="".join(call.arguments for call in piece.calls))
                yield replace(piece, parts=(Text(piece.text), fused))


@wrong("data", "STREAM-07", CHAT)
def takes_an_empty_id_for_a_new_call(data):
    for fragment in objects(data):
        if fragment.get("id") == "" and "index" in fragment:
            fragment["id"] = "new"


@wrong("data", "STREAM-07", CHAT)
def takes_an_empty_call_list_for_calls(data):
    for delta in objects(data):
        if delta.get("tool_calls") == []:
            delta["content"] = None


@wrong("data", "TOOL-01", ANTHROPIC)
def takes_no_streamed_arguments_for_broken(data):
    if data.get("delta", {}).get("partial_json") == "":
        data["delta"]["partial_json"] = " "


@wrong("data", "CORRECT-02", RESPONSES)
def takes_incomplete_for_completed(data):
    if data.get("type") == "response.incomplete":
        data["response"]["status"] = "completed"


@wrong("data", "CORRECT-02", ANTHROPIC, BEDROCK)
def runs_calls_that_a_full_context_window_cut(data):
    for each in objects(data):
        each.update({key: "end_turn" for key, value in each.items() if value == "model_context_window_exceeded"})


@wrong("data", "WIRE-07", GEMINI)
def takes_a_recitation_stop_for_an_answer(data):
    for each in objects(data):
        each.update({"finishReason": "STOP"} if each.get("finishReason") == "RECITATION" else {})


@wrong("http", "WIRE-02", ANTHROPIC)
def sends_a_version_that_is_no_date(call):
    call["headers"]["anthropic-version"] = "v1"


@wrong("data", "WIRE-07", GEMINI)
def crashes_on_a_blocked_prompt(data):
    if "error" not in data:
        data["candidates"] = data["candidates"][:1]


_LAST_EVENT = re.compile(
    r'\[DONE]|"response\.(completed|incomplete)"|"message_?[sS]top"|"(finish|block)Reason"|"done": true'
)
_ENDS = {
    CHAT: "[DONE]",
    RESPONSES: {"type": "response.completed", "response": {"output": []}},
    ANTHROPIC: {"type": "message_stop"},
    GEMINI: {"candidates": [{"finishReason": "STOP"}]},
    BEDROCK: {"messageStop": {"stopReason": "end_turn"}},
    OLLAMA: {"done": True},
}


@gateway("STREAM-04")
class TakesACutStreamForWhole(Plain):
    def events(self, events):
        is_whole = False
        for event in events:
            is_whole = is_whole or bool(_LAST_EVENT.search(json.dumps(event)))
            yield event
        if not is_whole:
            yield _ENDS[self.dialect]


@wrong("data", "STREAM-04", RESPONSES)
def takes_a_failed_response_for_completed(data):
    if data.get("type") == "error":
        data.clear()
    elif data.get("type") == "response.failed":
        data["response"].update(status="completed", error=None)


@gateway("STREAM-04", retries=1)
class RetriesAfterDeliveringText(Plain):
    def stream(self, request):
        try:
            yield from super().stream(request)
        except GatewayError:
            yield from super().stream(request)


@gateway("STREAM-06")
class LeavesAnAbandonedStreamOpen(Plain):
    def chunks(self, chunks):
        vars(self).setdefault("kept", []).append(chunks)
        return chunks

    def open(self, http_request):
        return nullcontext(self.client.send(http_request, stream=True))


@gateway("LIFE-07")
class CachesReplies(Plain):
    def complete(self, request):
        known, key = vars(self).setdefault("known", {}), repr(request)
        return known.get(key) or known.setdefault(key, super().complete(request))


@gateway("LIFE-07")
class SharesOneAccumulator(Plain):
    def accumulator(self):
        shared = vars(self).setdefault("shared", super().accumulator())
        vars(shared).update(vars(super().accumulator()))
        return shared


@gateway("LIFE-08")
class AnswersWithAServerError(Plain):
    def complete(self, request):
        try:
            return super().complete(request)
        except GatewayError as error:
            if "HTTP 503" not in str(error):
                raise
            return ModelReply((Text("The service is busy."),), Stop.ANSWER)


@gateway("LIFE-01", CHAT)
class RetriesForEver(Plain):
    def complete(self, request):
        while True:
            try:
                return super().complete(request)
            except GatewayError as error:
                if "HTTP 503" not in str(error):
                    raise
                time.sleep(0.1)


@gateway("LIFE-08")
class RetriesUndeclared(Plain):
    def complete(self, request):
        with suppress(GatewayError):
            return super().complete(request)
        return super().complete(request)


@gateway("LIFE-08")
class TakesAHollowReplyForAnAnswer(Plain):
    def data(self, data):
        self.is_hollow = not data

    def complete(self, request):
        self.is_hollow = False
        try:
            return super().complete(request)
        except GatewayError:
            if not self.is_hollow:
                raise
            return ModelReply((), Stop.ANSWER)


@wrong("http", "LIFE-09")
def ignores_the_timeout(call):
    call["timeout"] = None


_POOL = ThreadPoolExecutor(1)


@gateway("LIFE-11", CHAT)
class UsesAPoolThatWasRunningBefore(Plain):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        _POOL.submit(int).result()

    def body(self, body):
        _POOL.submit(int).result()


@gateway("LIFE-11")
class StartsAThreadForEachCall(Plain):
    def body(self, body):
        threading.Timer(0.2, int).start()


class _BlocksTheLoop(Wrapped):
    astream = stream = complete = None

    async def acomplete(self, request):
        await asyncio.sleep(0)
        return self.inner.complete(request)


class _StripsOnlyWhenAsync(Wrapped):
    async def acomplete(self, request):
        return with_parts(await self.inner.acomplete(request), "text", text=str.strip)


register("BlocksTheLoop", "LIFE-10", lambda dialect: around(dialect, _BlocksTheLoop), [OLLAMA])
register("StripsOnlyWhenAsync", "ROUTE-01", lambda dialect: around(dialect, _StripsOnlyWhenAsync), SSE)


@gateway("SECRET-08")
class PutsItsKeyInTheUrl(Plain):
    def http(self, call):
        call["url"] += f"{'&' if '?' in call['url'] else '?'}key={self.key}"


@gateway("SECRET-08")
class SendsItsKeyInBase64Too(Plain):
    def http(self, call):
        call["headers"]["x-trace"] = b64encode(f"user:{self.key}".encode()).decode()


@gateway("SECRET-08", *but(OLLAMA))
class OmitsTheBearerScheme(Plain):
    def http(self, call):
        call["headers"] = {"authorization": self.key, "anthropic-version": "2023-06-01"}


@gateway("SECRET-08")
class LogsItsKey(Plain):
    def http(self, call):
        _log.debug("calling with %s", call)


@gateway("SECRET-08", GEMINI)
class LogsItsKeyOnATimeout(Plain):
    def error(self, error):
        if isinstance(error, httpx2.TimeoutException):
            _log.error("no answer to %s", dict(error.request.headers))
        return super().error(error)


_ECHOING = [name for name in but() if profile_for(name).echoes_key]


@gateway("SECRET-08", *_ECHOING)
class RepeatsAnEchoInAStream(Plain):
    def error(self, error):
        return error if "Incorrect" in str(error) and "HTTP" not in str(error) else super().error(error)


@gateway("SECRET-08", *_ECHOING)
class KeepsTheEchoAsACause(Plain):
    def error(self, error):
        told = super().error(error)
        told.__cause__ = error
        return told


@gateway("WIRE-09", CHAT, RESPONSES)
class TakesASpentQuotaForARateLimit(Plain):
    def error(self, error):
        told = super().error(error)
        return GatewayError(str(told), transient=True) if "429" in str(told) else told
