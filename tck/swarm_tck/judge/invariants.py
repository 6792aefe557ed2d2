"""Checks what must hold however a run goes: legal requests, bounded retries, an end, and nothing after it."""

from collections.abc import Iterator

from swarm_runtime import ToolCall
from swarm_tck.judge import tolerances
from swarm_tck.judge.checks import Check, Place, Quoted
from swarm_tck.judge.kinds import Kind, When
from swarm_tck.judge.situations import RunPair
from swarm_tck.model.trace import Exchange, RecordedReply, Trace
from swarm_tck.model.wire import OTHER_CONTENT, media_in
from swarm_tck.server.script import most_requests

_RULE_KINDS = {
    "WIRE-01": Kind.PAIRING_RULE,
    "WIRE-02": Kind.REQUEST_RULE,
    "WIRE-04": Kind.REASONING_RULE,
    "OPTION-01": Kind.OPTION_RULE,
    "OPTION-03": Kind.TOOL_CHOICE,
    "OUTPUT-01": Kind.SCHEMA_RULE,
    "OUTPUT-02": Kind.SCHEMA_BESIDE_TOOLS,
    "MEDIA-01": Kind.MEDIA_RULE,
    "MEDIA-02": Kind.RESULT_MEDIA_RULE,
}
_REFUSED = "a request that the provider would refuse"


def check(pair: RunPair) -> Iterator[Check]:
    run, place, code = pair.run, pair.place(), pair.expected.run.outcome.code
    for at, exchange in enumerate(run.exchanges):
        yield from _legality(pair, pair.place(at), exchange)
        yield from _waits(pair, pair.place(at), exchange)
    count = len(run.exchanges)
    is_endless = count > max(len(pair.turns), most_requests(run.run, pair.subject))
    # A loop was put to the test only if the script never ends and the subject went round it.
    if is_endless or (any(agent.always for agent in pair.trace.scenario.agents) and count > len(run.run.replies) + 1):
        seen = f"still going after {count} requests"
        yield place.check(Kind.ENDLESS, not is_endless, "the end of the run", "an end", seen)
    if code != "model_timeout" and (run.late or "afterwards" in pair.trace.scenario.watch):
        seen = "".join(run.late[:1])
        yield place.check(Kind.LATE, not seen, "after the run had ended", "no request and no tool", seen)
    if run.history_changed:
        yield place.failed(Kind.HISTORY_CHANGED, "the history that the caller passed in", "unchanged", "changed")
    if pair.trace.way == "sync" and "threads" in pair.trace.scenario.watch:
        threads = {each.thread for each in run.tool_runs} | {each.thread for each in run.hook_runs}
        if threads - {pair.trace.thread}:
            yield place.failed(Kind.THREADS, "tools and hooks", "on the calling thread", "on another")
        elif run.exchanges:
            started = ", ".join(sorted(pair.trace.new_threads))
            yield place.check(Kind.THREADS, not started, "threads", "none started", started)


def _legality(pair: RunPair, place: Place, exchange: Exchange) -> Iterator[Check]:
    request, model = exchange.request, pair.profile.model
    if request is None:
        yield place.failed(Kind.REQUEST_RULE, "", "a request that can be read", exchange.fault)
        return
    for rule in exchange.broken_rules:
        kind = _RULE_KINDS[rule.requirement]
        if not rule.requirement.startswith("WIRE") and not pair.trace.scenario.features():
            kind = Kind.REQUEST_RULE  # It is the subject's own setting, and no call asked for it.
        seen = "a request that has both" if kind is Kind.SCHEMA_BESIDE_TOOLS else _REFUSED
        yield place.failed(kind, f"at {rule.where}", rule.text, seen, detail=rule.text)
        # Only a rule that is broken inside the conversation can be due to what the conversation holds.
        if rule.requirement.startswith("WIRE") and request.is_in_conversation(rule):
            yield place.failed(Kind.ILLEGAL_HISTORY, f"at {rule.where}", rule.text, _REFUSED, detail=rule.text)
    if request.unmodelled.startswith(OTHER_CONTENT) and not isinstance(exchange.reply, RecordedReply):
        where, expected = "in the conversation", "only text, reasoning, calls and results"
        yield place.failed(Kind.REQUEST_RULE, where, expected, request.unmodelled, detail=OTHER_CONTENT)
    if (
        files := [where for where, value in request.contents if media_in(value)]
    ) and not pair.trace.scenario.features():
        yield place.failed(Kind.REQUEST_RULE, f"at {files[0]}", "no media", "media", detail=OTHER_CONTENT)
    if not exchange.broken_rules:
        yield place.passed(Kind.ILLEGAL_HISTORY)
        if any(isinstance(value, ToolCall) for _, value in request.contents):
            yield place.passed(Kind.PAIRING_RULE)
        yield place.check(Kind.REQUEST_RULE, request.model == model, "the model", Quoted(model), Quoted(request.model))
    allowed = tolerances.allowed_retries(pair)
    if allowed is not None and len(exchange.retries) > allowed and exchange.reply and exchange.reply.failure:
        yield place.failed(Kind.RETRIES, "", f"at most {allowed} retries, as declared", str(len(exchange.retries)))


def _waits(pair: RunPair, place: Place, exchange: Exchange) -> Iterator[Check]:
    """The provider waits for the subject in three cases, and gives up after a grace period."""
    reply, in_time = exchange.reply, not exchange.wait_expired
    if not reply or not exchange.served:
        return
    if reply.failure and reply.failure.kind.startswith("stall"):
        expected = f"the call given up after {pair.run.run.limits.model_timeout:g} s"
        yield place.check(Kind.TIMEOUT_IGNORED, in_time, "", expected, "still waiting, long after")
    elif pair.trace.streamed and pair.run.was_cancelled and exchange is pair.run.exchanges[-1]:
        yield place.check(Kind.LEFT_OPEN, in_time, "", "the connection closed by the cancel", "still open, long after")
    elif pair.trace.streamed and reply.awaits_reader:
        is_timely = in_time and exchange.request and exchange.request.stream
        yield place.check(Kind.TEXT_HELD, is_timely, "", "each piece of text before the next comes", "held back")


def check_building(trace: Trace, *, is_gateway: bool) -> Check:
    scenario, refusal, place, where = trace.scenario, trace.refusal, Place(), "building the swarm"
    if scenario.refusal == "required":
        return place.check(Kind.BUILD_ACCEPTED, refusal, where, f"an error: {scenario.about}", "no error")
    if scenario.refusal == "allowed":
        is_non_latin = not all(agent.id.isascii() for agent in scenario.agents)
        return place.passed(Kind.SAME_HANDOFF if is_non_latin else Kind.BUILD_REFUSED)
    # Under the reference runtime, only a bridge for the tools can refuse a swarm.
    kind = Kind.TOOL_DEFINITION if is_gateway else Kind.BUILD_REFUSED
    return place.failed(kind, where, "a runner", f"{type(refusal).__name__}: {refusal}")


def check_slow_tools(trace: Trace) -> Iterator[Check]:
    """When a sibling fails, to let a tool finish is as safe as to cancel it."""
    for number, run in enumerate(trace.runs):
        allowed = ("cancelled",) if run.was_cancelled else ("cancelled", "finished")
        for state in run.slow_tools:
            where = "an async tool, when the run ended"
            yield Place(number).check(Kind.TOOL_OUTLIVES, state in allowed, where, " or ".join(allowed), state)


def check_hang(trace: Trace) -> Check:
    exchanges = trace.runs[-1].exchanges
    failure = exchanges[-1].reply.failure if exchanges and exchanges[-1].reply else None
    about = {
        When.STALLED: failure and failure.kind.startswith("stall"),
        When.RETRIED: failure and exchanges[-1].retries,
    }
    requests = sum(1 + len(each.retries) for each in exchanges)
    seen = f"still going after {trace.hung_after:g} s and {requests} requests"
    return Place(len(trace.runs) - 1).during(about).failed(Kind.ENDLESS, "the end of the run", "an end", seen)
