"""Compares what a run shows besides its requests: its replies, its result, its streamed text, hooks and events."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from swarm_runtime import Usage
from swarm_tck.judge import event_fields, flow, tolerances
from swarm_tck.judge.checks import Check, Place, Quoted, until_mismatch
from swarm_tck.judge.kinds import Kind, When
from swarm_tck.judge.situations import RunPair, thoughts
from swarm_tck.model.scenario import Reply
from swarm_tck.model.trace import HookRun, RecordedReply, RunTrace


def check_replies(pair: RunPair) -> Iterator[Check]:
    if not pair.declares("replies"):
        return
    for at, (exchange, (stop, usage)) in enumerate(zip(pair.run.exchanges, pair.run.outcome.replies, strict=False)):
        reply, place = exchange.reply, Place(pair.number, at)
        if not reply or reply.failure or not exchange.served:
            return
        if reply.stop:
            is_right = tolerances.stop_is_acceptable(reply.stop, stop)
            yield place.check(Kind.STOP, is_right, "why its reply ended", reply.stop, str(stop))
        if reply.usage:
            yield from check_usage(place, reply.usage, usage)


def check_usage(place: Place, wanted: Usage, seen: Usage | None) -> Iterator[Check]:
    """To count nothing at all is to report no usage, and is no wrong count."""
    wanted = Usage(wanted.input_tokens, wanted.output_tokens)
    seen = Usage(seen.input_tokens, seen.output_tokens) if isinstance(seen, Usage) else seen
    is_reported = seen == wanted or seen not in (None, Usage())
    yield place.check(
        Kind.USAGE, seen == wanted or not is_reported, "its reply's usage", _totals(wanted), _totals(seen)
    )
    yield place.check(Kind.NO_USAGE, is_reported, "its reply's usage", _totals(wanted), "none")


def _totals(usage: Usage | None) -> str:
    return f"{usage.input_tokens} tokens in and {usage.output_tokens} out" if isinstance(usage, Usage) else str(usage)


def check(pair: RunPair, *, is_faultless: bool) -> Iterator[Check]:
    """This is for a run that kept to the script."""
    wanted, seen, place = pair.expected.run.outcome, pair.run.outcome, pair.place()
    last = pair.turns[-1].reply if pair.turns else None
    if wanted.answer is not None:
        if pair.declares("agent") and seen.agent != wanted.agent:
            yield place.failed(Kind.CURRENT_AGENT, "the current agent", Quoted(wanted.agent), Quoted(seen.agent))
        has_delegates = (wanted.delegates or seen.delegates) and not tolerances.is_redacted(wanted.delegates)
        if pair.declares("delegates") and has_delegates:
            sides = Quoted("\n".join(wanted.delegates)), Quoted("\n".join(map(str, seen.delegates)))
            is_same = seen.delegates == wanted.delegates
            yield place.check(Kind.DELEGATE_ANSWERS, is_same, "the result's delegate answers", *sides)
    elif pair.declares("replies") and last and (wanted.code == "tool_failed" or has_known_transience(pair, last)):
        yield place.equal(
            Kind.TRANSIENCE, "the failure", f"transient={wanted.transient}", f"transient={seen.transient}"
        )
    if pair.trace.streamed and not (isinstance(last, RecordedReply) and last.failure):
        yield from _deltas(pair)
    if pair.declares("hooks"):
        yield from _hooks(pair)
    if pair.declares("typed-events"):
        with_fields = is_faultless and "event-fields" in pair.trace.scenario.watch
        yield from until_mismatch(_events(pair, with_fields=with_fields))


def has_known_transience(pair: RunPair, reply: Reply) -> bool:
    """Nobody can say whether it is worth trying again after a web page, an empty object or a recorded error."""
    if not reply.failure or isinstance(reply, RecordedReply) or pair.run.run.cancel:
        return False
    if reply.failure.cause:
        return True
    return reply.failure.kind not in ("garbage", "hollow") and (reply.failure.kind != "error" or pair.trace.streamed)


def check_streamed_text(pair: RunPair, place: Place, wanted: str, seen: str, *, is_whole: bool) -> Iterator[Check]:
    if seen != wanted and (is_whole or not wanted.startswith(seen)):
        about = {
            When.RETRIED: any(exchange.retries for exchange in pair.run.exchanges),
            When.FROM_REASONING: any(thought in seen for thought in thoughts(pair.trace.scenario.replies())),
        }
        yield place.during(about).changed(Kind.STREAMED_TEXT, "the streamed text", wanted, seen)


def _deltas(pair: RunPair) -> Iterator[Check]:
    delegates = {turn.agent for turn in pair.turns if turn.depth}  # A runtime may keep their text to itself.

    def by_agent(run: RunTrace) -> str:
        shown = groupby((each for each in run.deltas if each[0] not in delegates), itemgetter(0))
        return "".join(f"<{agent}> {''.join(text for _, text in pieces)}" for agent, pieces in shown)

    wanted, is_whole = by_agent(pair.expected.run), pair.expected.run.outcome.answer is not None
    if not tolerances.is_redacted(wanted):
        yield from check_streamed_text(pair, pair.place(), wanted, by_agent(pair.run), is_whole=is_whole)


def _hooks(pair: RunPair) -> Iterator[Check]:
    # Whether an agent that failed to enter must exit is a runtime's own choice.
    unentered = [agent.id for agent in pair.trace.scenario.agents if agent.on_enter and agent.on_enter.raises]
    wanted, seen = (
        [each for each in run.hook_runs if each.kind == "enter" or each.agent not in unentered]
        for run in (pair.expected.run, pair.run)
    )
    if _told(wanted) != _told(seen) and _may_go_unentered(pair):
        failed_agent = pair.expected.run.outcome.failed_agent
        last_visit = {run.kind: at for at, run in enumerate(wanted) if run.agent == failed_agent}
        wanted = [run for at, run in enumerate(wanted) if at not in last_visit.values()]
    if wanted or seen:
        yield pair.place().equal(Kind.HOOKS, "the hooks", _told(wanted), _told(seen))
    if _told(wanted) != _told(seen):
        return
    last = pair.turns[-1].reply if tolerances.may_spare_last_calls(pair) else None
    if last and any(call.writes for call in last.calls) and not pair.run.tools_after(len(pair.turns) - 1):
        while seen and seen[-1].kind == "exit":
            seen.pop()  # These would have seen what the spared calls wrote.
    delegates = {turn.agent for turn in pair.turns if turn.depth}
    for expected, run in zip(wanted, seen, strict=False):
        place = pair.place().during({When.IN_DELEGATE: run.agent in delegates})
        yield from flow.check_context(pair, place, f"the {run.kind} hook", expected.context, run.context)


def _may_go_unentered(pair: RunPair) -> bool:
    """The run fails before its last agent can speak, which a runtime may see before it enters that agent."""
    code = pair.expected.run.outcome.code
    if code == "turn_limit":
        return tolerances.may_spare_last_calls(pair) and pair.turns[-1].effect != "tools"
    return code == "secret_in_prompt"


def _told(runs: list[HookRun]) -> str:
    return " > ".join(f"{run.kind} {run.agent}" for run in runs) or "none"


def _events(pair: RunPair, *, with_fields: bool) -> Iterator[Check]:
    place, events, where = pair.place(), pair.run.events, "the events"
    wanted, seen = ([str(each.kind) for each in run.events if each.kind] for run in (pair.expected.run, pair.run))
    if wanted != seen and tolerances.may_spare_last_calls(pair):
        spared = len(pair.expected.run.tools_after(len(pair.turns) - 1)) or 1
        wanted = wanted[: -1 - spared] + wanted[-1:]
    if events and events[-1].kind is None:
        seen.append("more events")
    yield place.check(Kind.EVENTS, wanted == seen, where, " > ".join(wanted), " > ".join(seen) or "none")
    ids = {each.run_id for each in events}
    other_ids = {each.run_id for run in pair.trace.runs if run is not pair.run for each in run.events}
    if len(ids) > 1 or not all(ids) or ids & other_ids:
        yield place.failed(Kind.EVENTS, where, "one run id, of this run alone", repr(sorted(ids, key=str)))
    if context := pair.run.run.context:
        shown = repr([each.event for each in events])
        for key, value in context.internal.items():
            if str(value) in shown and str(value) not in repr([each.event for each in pair.expected.run.events]):
                yield place.failed(Kind.EVENTS, where, "public context values only", f"the internal value {key!r}")
    if with_fields:
        yield from event_fields.check(pair)
