"""Shows one mismatch in full: the call, the bytes both ways, and the evidence that the provider acts so."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from swarm_runtime import ModelRequest, Redactor, dump_history
from swarm_tck._util.python_source import SourceWriter
from swarm_tck._util.text import printable, same_start, visible
from swarm_tck.judge import wording
from swarm_tck.judge.kinds import Kind
from swarm_tck.judge.wording import Failed
from swarm_tck.model.http import HttpRequest, SentResponse
from swarm_tck.model.report import Example, Traffic
from swarm_tck.model.trace import GatewayCall, RecordedReply
from swarm_tck.profiles.base import Profile

_MOST_EXCHANGES = 12
_MOST_REQUESTS = 40  # A subject that retries without end makes thousands.
_LONGEST_CALL = 20_000
_EXCERPT = 240
_CANCELLED = "The caller closed the stream after its first text."
_OF_REQUESTS = frozenset(list(Kind)[: list(Kind).index(Kind.UNASKED)])
_SEPARATOR = re.compile("[\u2028\u2029\u0085]")


def example_of(failed: Failed) -> Example:
    trace, place, redactor = failed.trace, failed.mismatch.place, wording.redactor_for(failed.trace)
    told = wording.violation_of(failed.requirements[0], failed)
    example = Example(case=trace.scenario.id, way=trace.way, where=told.where, expected=told.expected, seen=told.seen)
    if place.run >= len(trace.runs):  # The swarm was never built.
        return example
    run = trace.runs[place.run]
    exchanges = [each for earlier in trace.runs[: place.run] for each in earlier.exchanges]
    exchanges += run.exchanges[: None if place.request is None else place.request + 1]
    example.conversation = wording.conversation(failed)[1]
    example.traffic = [
        _traffic(http, sent, redactor)
        for exchange in exchanges[:_MOST_EXCHANGES]
        for http, sent in zip((exchange.http, *exchange.retries), exchange.sent, strict=False)
        if sent
    ][:_MOST_REQUESTS]
    if example.traffic and run.was_cancelled and place.request in (None, len(run.exchanges) - 1):
        example.traffic[-1].ending = "stalled"  # The reader must have the time to cancel.
    calls = [call for earlier in trace.runs[: place.run] for call in earlier.calls]
    calls += run.calls[: None if place.request is None else place.request + 1]
    shown = partial(_numbered, calls[:_MOST_EXCHANGES], redactor)
    example.given = shown(lambda call: json.dumps(redactor.value(_given(call.request)), indent=1))
    example.returned = shown(_returned)
    if all(call.library for call in calls):
        writer = SourceWriter()
        written = shown(partial(_library_call, writer))
        sections = "\n".join(sorted(writer.imports)), trace.gateway.built_as, written
        example.library_call, example.library_result = "\n\n".join(filter(None, sections)), shown(_library_result)
    if example.traffic and failed.exchange and len(exchanges) <= _MOST_EXCHANGES:
        example.excerpt = _excerpt(failed, example.traffic[-1])
    return example


def evidence_for(failed: Failed, profile: Profile) -> str:
    return "; ".join(dict.fromkeys(_evidence(failed, profile)))


def _evidence(failed: Failed, profile: Profile) -> Iterator[str]:
    texts = failed.mismatch.detail, failed.mismatch.expected
    yield from (rule.evidence for rule in (*profile.rules, *profile.schema_defaults) if rule.text in texts)
    yield from (each.evidence for each in profile.support.refusals if each.text in texts)
    quirks = {**profile.always, **profile.sometimes}
    yield from (quirks[name] for name in sorted(failed.trace.scenario.delivery.spelling) if name in quirks)
    for reply in failed.trace.scenario.replies():
        if isinstance(reply, RecordedReply):
            yield f"a recording from {reply.host}"
        elif reply.provider_tool:
            yield profile.support.needs_blocks_back or profile.support.runs_tools
        elif failure := reply.failure:
            yield from (error.evidence for error in profile.errors if error.message == failure.message)
            yield from [profile.echoes_key] * failure.echoes_key


def _traffic(http: HttpRequest, sent: SentResponse, redactor: Redactor) -> Traffic:
    body = b"".join(sent.pieces)
    is_binary = body.decode(errors="replace").encode() != body
    return Traffic(
        method=http.method,
        target=redactor.text(http.target),
        request=redactor.text(http.body.decode(errors="replace")),
        status=sent.status,
        headers=sent.headers,
        response=redactor.text(body.decode("latin-1" if is_binary else "utf-8")),
        is_binary=is_binary,
        piece_sizes=[len(piece) for piece in sent.pieces if piece],
        ending=sent.ending,
    )


def _numbered(calls: Sequence[GatewayCall], redactor: Redactor, describe: Callable[[GatewayCall], str]) -> str:
    texts = [printable(redactor.text(describe(call))[:_LONGEST_CALL]) for call in calls]
    return "\n\n".join(f"# Call {at}\n{text}" for at, text in enumerate(texts, 1)) if texts[1:] else "".join(texts)


def _library_call(writer: SourceWriter, call: GatewayCall) -> str:
    if hasattr(call.library, "source"):
        return str(call.library.source)
    writer.imports.update(call.library.imports)
    return ".".join(writer.call(function, arguments) for function, arguments in call.library.steps)


def _library_result(call: GatewayCall) -> str:
    if call.error:
        return f"raised {call.error!r}"
    return SourceWriter().expression(call.library.result) if call.reply else _CANCELLED


def _given(request: ModelRequest) -> dict[str, object]:
    tools = [{"name": t.name, "description": t.description, "parameters": dict(t.parameters)} for t in request.tools]
    messages = json.loads(dump_history(request.messages))["messages"]
    return {"instructions": request.instructions, "messages": messages, "tools": tools, **request.options.given()}


def _returned(call: GatewayCall) -> str:
    lines = [f"streamed {list(call.pieces)!r}"] if call.pieces else []
    lines += [f"returned {call.reply!r}"] if call.reply else []
    lines += [f"raised {call.error!r}"] if call.error else []
    return "\n".join(lines if call.reply or call.error else [*lines, _CANCELLED])


def _excerpt(failed: Failed, traffic: Traffic) -> str:
    """Find the place in the traffic where the two sides part. Give nothing where that is not plain."""
    mismatch, is_of_request = failed.mismatch, failed.mismatch.kind in _OF_REQUESTS
    body = traffic.request if is_of_request else traffic.response
    position = -1
    if failed.kind is Kind.ONLY_SPLIT and (separator := _SEPARATOR.search(body)):
        position = separator.start()
    elif traffic.status != 200 and not is_of_request:
        position = 0
    elif mismatch.values and all(isinstance(each, str) for each in mismatch.values):
        same = same_start(mismatch.expected, mismatch.seen)
        sought = (mismatch.seen if is_of_request else mismatch.expected)[max(0, same - 2) : same + 4]
        position = body.rfind(json.dumps(sought, ensure_ascii=False)[1:-1]) if sought.strip() else -1
    if position < 0 or traffic.is_binary:
        return ""
    start = max(body.rfind("\n", 0, position) + 1, position - _EXCERPT // 2)
    line = ("..." if body[start - 1 : start].strip() else "") + body[start:].partition("\n")[0]
    return visible(line[:_EXCERPT]) + ("..." if len(line) > _EXCERPT else "")
