"""Compares a gateway at its own boundary: each request on its way out, and each reply on its way in."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, zip_longest

from swarm_runtime import ModelReply, Stop, ToolCall, Usage
from swarm_runtime.features import media_features
from swarm_tck._util.json_values import json_object, same_json
from swarm_tck.judge import errors, media, messages, offer, options, outcome, output, reasoning, tolerances
from swarm_tck.judge.checks import Check, Place, Quoted, any_mismatch, until_mismatch
from swarm_tck.judge.kinds import HISTORY_KINDS, Kind, When
from swarm_tck.judge.situations import RunPair, is_broken_stream, thoughts
from swarm_tck.model.scenario import Reply
from swarm_tck.model.trace import Exchange, GatewayCall, RecordedReply
from swarm_tck.model.wire import USAGE_DETAILS, WireRequest, block_of
from swarm_tck.server.script import output_tool

HARMLESS = (
    Kind.USAGE,
    Kind.USAGE_DETAILS,
    Kind.CACHE_MARK,
    Kind.NO_USAGE,
    Kind.TRANSIENCE,
    Kind.ERROR_MESSAGE,
    Kind.ERROR_KIND,
    Kind.ASKED_WAIT,
)
"""The kinds of mismatch that don't change the course of a run."""


def check(pair: RunPair) -> Iterator[Check]:
    """Go on until a reply differs, since later calls could only show what followed from that."""
    reported: set[Kind] = set()
    is_aligned = True
    for at, call in enumerate(pair.run.calls[: len(pair.turns)]):
        place = pair.place(at, at_boundary=True)
        if refusal := options.check_refusal(pair, place, call):
            yield refusal
            return
        if len(call.exchanges) != 1:
            yield from _wrong_request_count(pair, place, at, call)
            return
        exchange = pair.run.exchanges[at]
        if not exchange.request:
            return
        checks = list(offer.check_gateway(pair, place, at, call.request, exchange.request))
        if is_aligned:
            checks += _while_aligned(_conversation(pair, place, at, exchange.request))
            is_aligned = not any(map(_shifts_what_follows, checks))
        # A request that differs in the same way as an earlier one is not another defect.
        yield from (each for each in checks if each.kind not in reported)
        reported |= {each.kind for each in checks if each.mismatch}
        if not exchange.served or not (call.reply or call.error):
            return
        checks = until_mismatch(_reply(pair, place, call, exchange, exchange.served))
        checks += _usage(pair, place, call, exchange)
        if not any_mismatch(checks):
            checks += errors.check(pair, place, call, exchange)
        yield from checks
        if any_mismatch(each for each in checks if each.kind not in HARMLESS) or pair.turns[at].effect == "stopped":
            return


def _while_aligned(checks: Iterator[Check]) -> Iterator[Check]:
    for each in checks:
        yield each
        if _shifts_what_follows(each):
            return


def _shifts_what_follows(check: Check) -> bool:
    """After a text that is changed in its place, the rest of a conversation can still be compared."""
    return bool(check.mismatch and check.kind in HISTORY_KINDS and check.mismatch.values is None)


def _wrong_request_count(pair: RunPair, place: Place, at: int, call: GatewayCall) -> Iterator[Check]:
    if call.exchanges:
        yield place.failed(Kind.RETRIES, "", "one request for one call", f"{len(call.exchanges)} requests")
    elif call.reply:
        yield place.failed(Kind.UNASKED, "", "a request", f"none, and the reply {call.reply.text!r:.200}")
    elif call.error and not tolerances.may_go_unsent(pair, at) and not tolerances.may_decline(pair, call):
        unsent = options.check_unsent(pair, place, call)
        yield unsent or place.failed(Kind.EARLY_END, "", "a request", f"none, but {_raised(call)}")


def _conversation(pair: RunPair, place: Place, at: int, request: WireRequest) -> Iterator[Check]:
    told, contents = pair.run.calls[at].request.messages, tolerances.as_the_client_would_send(pair, request)
    contents = tolerances.without_stand_ins(told, contents)
    has_media = bool(media_features(told))
    if has_media:
        checks, contents = media.compare(pair, place, told, contents)
        told = tuple(media.without_media(told))
        yield from checks
    if tolerances.tells_calls_as_text(pair, at, request):
        yield from messages.compare_retold(pair, place, at, *messages.new_blocks(told, contents, None))
        return
    earlier = pair.run.exchanges[at - 1].request if at and not has_media else None
    before = (pair.run.calls[at - 1].request.messages, earlier) if earlier else None
    for blocks in zip_longest(*messages.new_blocks(told, contents, before)):
        yield from messages.compare_block(pair, place, at, *blocks)
    yield place.passed(Kind.MESSAGE)
    yield from reasoning.check(pair, place, at, request)
    yield from reasoning.check_provider_blocks(pair, place, at, request)


def _reply(pair: RunPair, place: Place, call: GatewayCall, exchange: Exchange, served: ModelReply) -> Iterator[Check]:
    scripted, seen = exchange.reply, call.reply
    assert scripted
    failure = scripted.failure
    if failure and not (failure.once and exchange.retries):
        yield from _failure(pair, place, call, exchange, scripted)
        return
    place = place.during({
        When.HAS_CALLS: served.calls,
        When.BATCH: len(served.calls) > 1,
        When.ODD_IDS: any(each.id is not None for each in scripted.calls),
        When.MALFORMED: served.stop is Stop.MALFORMED,
        When.PROVIDER_TOOL: any(map(block_of, served.parts)),
        When.STRUCTURED: (schema := call.request.options.output_schema) is not None,
    })  # fmt: skip
    if schema is not None and not served.calls:
        yield output.check_answer(place, schema, served, call)
        if seen:
            yield from _stop(
                place, scripted, served, replace(seen, stop=Stop.ANSWER) if seen.stop is Stop.TOOL_CALLS else seen
            )
            yield from _streamed_output(pair, place, call, exchange, seen)
        return
    offered = {spec.name for spec in call.request.tools}
    if seen is None:
        # To fail on a reason that it doesn't know is as safe as to report it.
        if served.stop is not Stop.UNKNOWN:
            about = {When.NO_ANSWER: not served.stop.whole or not (served.calls or served.text.strip())}
            for each in served.calls if served.stop is not Stop.REFUSAL else ():
                about |= {when: True for when, holds in _about_call(served, each, offered).items() if holds}
            yield place.during(about).failed(Kind.RAISED, "its reply", "a reply, and no error", _raised(call))
        return
    yield from _stop(place, scripted, served, seen)
    if served.stop not in (Stop.REFUSAL, Stop.UNKNOWN):
        yield from _calls(place, served, seen, offered)
    if place.request is not None and tolerances.explains_a_refusal(pair, place.request):
        return
    yield from _text(place, scripted, served, seen.text)
    if pair.trace.streamed:
        yield from outcome.check_streamed_text(pair, place, served.text, "".join(call.pieces), is_whole=True)


def _usage(pair: RunPair, place: Place, call: GatewayCall, exchange: Exchange) -> list[Check]:
    scripted, seen = exchange.reply, call.reply
    if not scripted or not scripted.usage or scripted.failure or not seen:
        return []
    if call.request.options.output_schema is not None and not scripted.calls:
        return []
    totals = outcome.check_usage(place, scripted.usage, seen.usage)
    return until_mismatch(chain(totals, _usage_details(pair, place, exchange, seen.usage)))


def _streamed_output(
    pair: RunPair, place: Place, call: GatewayCall, exchange: Exchange, seen: ModelReply
) -> Iterator[Check]:
    """An answer that came as a call need not be streamed, and its JSON may be spelled anew."""
    assert exchange.request
    pieces, has_tool = "".join(call.pieces), output_tool(pair.trace.scenario, exchange.request)
    is_respelled = json_object(pieces) is not None and same_json(json_object(pieces), json_object(seen.text))
    if pair.trace.streamed and not is_respelled and (pieces or not has_tool):
        yield from outcome.check_streamed_text(pair, place, seen.text, pieces, is_whole=True)


def _usage_details(pair: RunPair, place: Place, exchange: Exchange, seen: Usage | None) -> Iterator[Check]:
    """Each dialect makes up these counts, so they are read back from the bytes that it sent."""
    is_watched = "usage-details" in pair.trace.scenario.watch
    if not exchange.response or not seen or not (is_watched or seen != Usage(seen.input_tokens, seen.output_tokens)):
        return
    sent = pair.profile.dialect.read_reply(exchange.response).usage
    for name in USAGE_DETAILS:
        wanted, told = getattr(sent, name, None), getattr(seen, name)
        if told:
            yield place.equal(Kind.USAGE, f"its reply's {name}", str(wanted), str(told))
        if wanted and is_watched:
            yield place.check(Kind.USAGE_DETAILS, told, f"its reply's {name}", str(wanted), str(told))


def _failure(pair: RunPair, place: Place, call: GatewayCall, exchange: Exchange, scripted: Reply) -> Iterator[Check]:
    assert scripted.failure
    assert exchange.served
    if scripted.failure.kind.startswith("stall"):
        return  # The invariants say whether it gave up in time.
    here = place.during({When.BROKEN_STREAM: is_broken_stream(pair, scripted)})
    told = f"the reply {call.reply.text!r:.200}" if call.reply else ""
    is_told = not call.reply or tolerances.is_filtered_prompt(scripted, call.reply.stop)
    yield here.check(Kind.ERROR_HIDDEN, is_told, "its reply", "an error, since the provider failed", told)
    if not isinstance(scripted, RecordedReply):  # Nobody knows how much text a recorded failure has.
        yield from outcome.check_streamed_text(pair, place, exchange.served.text, "".join(call.pieces), is_whole=False)


def _stop(place: Place, scripted: Reply, served: ModelReply, seen: ModelReply) -> Iterator[Check]:
    """Unless the script names the reason, it only matters whether the reply was whole."""
    seems_whole = seen.stop in (Stop.ANSWER, Stop.TOOL_CALLS)
    if scripted.stop or not seems_whole:
        # An incomplete reply's calls would run if it were taken for whole.
        here = place.during({When.BROKEN_CALL: served.calls and not served.stop.whole and seems_whole})
        if not seems_whole:
            here = replace(here, situations=here.situations - {When.MALFORMED})
        is_right = tolerances.stop_is_acceptable(served.stop, seen.stop)
        yield here.check(Kind.STOP, is_right, "why its reply ended", served.stop, str(seen.stop))


def _calls(place: Place, served: ModelReply, seen: ModelReply, offered: set[str]) -> Iterator[Check]:
    where, sides = "its reply's calls", (_shown(served.calls), _shown(seen.calls))
    if len(seen.calls) > len(served.calls):
        yield place.failed(Kind.CALL_CHANGED, where, *sides)
    elif When.PROVIDER_TOOL in place.situations:
        yield place.passed(Kind.CALL_CHANGED)
    if served.calls:
        broken = [each for each in served.calls if _about_call(served, each, offered)[When.BROKEN_CALL]]
        about = {When.BROKEN_CALL: broken, When.BROKEN_IN_BATCH: broken and seen.calls and len(served.calls) > 1}
        yield place.during(about).check(Kind.CALL_LOST, len(seen.calls) == len(served.calls), where, *sides)
    for wanted, call in zip(served.calls, seen.calls, strict=True):
        here = place.during(_about_call(served, wanted, offered))
        values = json_object(wanted.arguments), json_object(call.arguments)
        quoted = Quoted(_shown([wanted])), Quoted(_shown([call]))
        if call.name != wanted.name and (wanted.name in offered or call.name in offered):
            yield here.failed(Kind.CALL_CHANGED, where, *quoted)
        elif served.stop.whole and wanted.name in offered and not same_json(*values):
            yield here.failed(Kind.CALL_CHANGED, where, *quoted, values=values if values[0] is not None else None)
        else:
            yield here.passed(Kind.CALL_CHANGED)
    if tolerances.share_an_id(seen.calls) and not tolerances.share_an_id(served.calls):
        yield place.failed(Kind.CALL_IDS, where, "ids that differ", ", ".join(call.id for call in seen.calls))


def _about_call(reply: ModelReply, call: ToolCall, offered: set[str]) -> dict[When, object]:
    is_broken = not reply.stop.whole or json_object(call.arguments) is None
    return {When.BROKEN_CALL: is_broken, When.NOT_OFFERED: call.name not in offered}


def _text(place: Place, scripted: Reply, served: ModelReply, seen: str) -> Iterator[Check]:
    for thought in thoughts([scripted]):
        is_apart = thought.strip() not in seen or thought.strip() in served.text
        yield place.check(Kind.REASONING_AS_TEXT, is_apart, "its reply's text", Quoted(served.text), Quoted(seen))
    # Text beside calls only goes back to the provider, so it may be merged or, if it is blank, dropped.
    texts = [part.text for part in served.parts if part.kind == "text" and part.text.strip()]
    if seen != served.text and not (served.calls and tolerances.same_once_merged(texts, seen)):
        yield place.changed(Kind.REPLY_TEXT, "its reply's text", served.text, seen)
    elif served.text:
        yield place.passed(Kind.REPLY_TEXT)


def _shown(calls: list[ToolCall]) -> str:
    return ", ".join(f"{call.name}({call.arguments})" for call in calls) or "none"


def _raised(call: GatewayCall) -> str:
    return f"{type(call.error).__name__}: {call.error}"
