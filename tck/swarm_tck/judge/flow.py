"""Walks a run beside the reference machine's: who speaks, which tools run, and how it ends."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, dropwhile

from swarm_runtime import ToolResult
from swarm_tck._util.json_values import json_object, same_json
from swarm_tck.judge import history, offer, tolerances
from swarm_tck.judge.checks import Check, Place, Quoted, any_mismatch, until_mismatch
from swarm_tck.judge.kinds import Kind, When
from swarm_tck.judge.situations import RunPair, is_broken_stream, is_incomplete, thoughts
from swarm_tck.model.runner import AgentSetup, Outcome
from swarm_tck.model.scenario import Call
from swarm_tck.model.trace import Expected, ToolRun, Turn
from swarm_tck.model.wire import text_of


def check(pair: RunPair) -> tuple[list[Check], bool]:
    """Give the checks, and whether the run kept to the script. Little can be concluded once it has left that."""
    checks, history_matches = list(_handoffs_differ(pair)), True
    for at, turn in enumerate(pair.turns):
        place = pair.place(at)
        if at == len(pair.run.exchanges):
            return [*checks, *_early_end(pair, place, at)], False
        exchange, speaker = pair.run.exchanges[at], list(_speaker(pair, place, at))
        checks += speaker
        if any_mismatch(speaker) or not exchange.request:
            return checks, False
        checks += _last_allowance(pair, place, at)
        checks += offer.check_runtime(pair, place, at, exchange.request)
        if history_matches:  # Later requests would only repeat a difference.
            checks += (found := until_mismatch(history.check(pair, place, at, exchange.request)))
            history_matches = not any_mismatch(found)
        if not exchange.served or exchange.reply is not turn.reply:
            return checks, False
        if tolerances.made_ids_unique(pair, at):
            return checks, False
        checks += _results_go_along(pair, place, at)
        is_valid = turn.effect not in ("invalid", "stopped")
        checks += (found := list(_valid_calls(pair, place, at) if is_valid else _invalid_calls(pair, place, at)))
        # After a stopped reply, to correct the model or to fail the run is as safe as to give its text.
        if any_mismatch(each for each in found if each.kind is not Kind.CONTEXT) or turn.effect == "stopped":
            return checks, False
    is_other_ending = pair.run.outcome.code != pair.expected.run.outcome.code
    if len(pair.run.exchanges) == len(pair.turns) and is_other_ending and tolerances.may_end_otherwise(pair):
        return checks, False
    ending = until_mismatch(_ending(pair))
    return checks + ending, not any_mismatch(each for each in ending if each.kind is Kind.ENDING)


def _handoffs_differ(pair: RunPair) -> Iterator[Check]:
    handoff = pair.subject.handoff
    for agent in pair.trace.setup.agents:
        for first, second in combinations(dict.fromkeys(agent.handoffs), 2):
            if handoff and handoff(first) == handoff(second):
                where, name = f"the handoffs to {first!r} and {second!r}", handoff(first)[0]
                yield pair.place().failed(Kind.SAME_HANDOFF, where, "calls that differ", f"{name} for both")


def _early_end(pair: RunPair, place: Place, at: int) -> Iterator[Check]:
    outcome = pair.run.outcome
    if tolerances.may_go_unsent(pair, at):
        return
    earlier_flaws = [turn.flaws for turn in pair.turns[: max(at - 1, 0)]]
    has_corrected = When.AFTER_INVALID in place.situations and pair.turns[at - 1].flaws in earlier_flaws
    is_exhausted = outcome.code == "corrections_exhausted" or has_corrected
    is_at_limit = outcome.code == "turn_limit" or _has_looped(pair, at)
    place = place.during({When.SAYS_TURN_LIMIT: is_at_limit, When.SAYS_EXHAUSTED: is_exhausted})
    place = place.during({When.LAST_TURN: at + 1 == pair.run.run.limits.turns})
    yield place.failed(Kind.EARLY_END, "", "a request", f"none; {_ended(outcome)}")


def _has_looped(pair: RunPair, at: int) -> bool:
    """A subject that went on after this very reply earlier in the run has not stopped because of the reply."""
    replies = [turn.reply for turn in pair.turns[:at] if turn.effect != "invalid"]
    return at > 1 and pair.turns[at - 1].reply in replies[:-1]


def _last_allowance(pair: RunPair, place: Place, at: int) -> Iterator[Check]:
    """A request that uses up the last turn or the last correction shows that the limit is not applied early."""
    limits = pair.run.run.limits
    if at and at + 1 == limits.turns:
        yield place.during({When.SAYS_TURN_LIMIT: True}).passed(Kind.EARLY_END)
    corrections = sum(bool(turn.flaws) for turn in pair.turns[:at])
    if When.AFTER_INVALID in place.situations and corrections == limits.corrections:
        yield place.during({When.SAYS_EXHAUSTED: True}).passed(Kind.EARLY_END)


def _ended(outcome: Outcome) -> str:
    cause = ", for a cause that the kit doesn't know," if outcome.answer is None and not outcome.code else ""
    return f"the run ended{cause} with {outcome.ending()}"


def _speaker(pair: RunPair, place: Place, at: int) -> Iterator[Check]:
    wanted, speakers = pair.turns[at].agent, set(pair.run.exchanges[at].speakers)
    if len(speakers) == 1 and wanted not in speakers:
        [speaker] = speakers
        gave_up = at and When.AFTER_DELEGATE not in place.situations and speaker in _parents(pair, at - 1)
        place = place.during({When.PARENT_WENT_ON: gave_up, When.SAYS_TURN_LIMIT: gave_up and _has_looped(pair, at)})
        yield place.failed(Kind.SPEAKER, "", f'"{wanted}" speaks', f'the instructions of "{speaker}"')
    elif speakers == {wanted} and place.situations & {When.AFTER_HANDOFF, When.NESTED_START}:
        yield place.passed(Kind.SPEAKER)


def _parents(pair: RunPair, at: int) -> set[str]:
    return {turn.agent for turn in pair.turns[:at] if turn.depth < pair.turns[at].depth}


def _valid_calls(pair: RunPair, place: Place, at: int) -> Iterator[Check]:
    wanted, seen = pair.expected.run.tools_after(at), pair.run.tools_after(at)
    extra, missing, where = list(seen), [], "the tools run after it"
    for each in wanted:
        if run := next((r for r in extra if r.name == each.name and same_json(each.arguments, r.arguments)), None):
            extra = [other for other in extra if other is not run]
            yield from check_context(pair, place, f"tool {run.name}", each.context, run.context)
        else:
            missing.append(each)
    is_last, reply = at == len(pair.turns) - 1, pair.turns[at].reply
    if extra and len(extra) >= len(missing) and missing:
        values = [each.arguments for each in missing], [each.arguments for each in extra]
        yield place.failed(Kind.CALL_CHANGED, where, Quoted(_shown(missing)), Quoted(_shown(extra)), values)
    elif extra and not missing:
        fails = pair.turns[at].effect == "failure" or pair.expected.run.outcome.code == "tool_failed"
        here, kind = (_ending_place(pair, at), Kind.ENDING) if is_last and fails else (place, Kind.CALL_CHANGED)
        yield here.failed(kind, where, _shown(wanted), _shown(seen))
    elif wanted and reply and not (missing and is_last and tolerances.may_spare_last_calls(pair)):
        is_over = at + 1 == len(pair.run.exchanges)
        place = place.during({
            When.SAYS_TURN_LIMIT: missing and is_over and pair.run.outcome.code == "turn_limit",
            When.ODD_IDS: any(call.id is not None for call in reply.calls),
            When.BATCH: len(wanted) > 1,
        })  # fmt: skip
        told = f"{_shown(seen)}; {_ended(pair.run.outcome)}" if missing and is_over else _shown(seen)
        yield place.check(Kind.CALL_LOST, not missing, where, _shown(wanted), told)
        if not missing:
            yield place.passed(Kind.CALL_CHANGED)


def _shown(runs: Sequence[ToolRun]) -> str:
    shown = [f"{run.name}({json.dumps(run.arguments, ensure_ascii=False, default=repr)})" for run in runs]
    return ", ".join(shown) or "none"


def _invalid_calls(pair: RunPair, place: Place, at: int) -> Iterator[Check]:
    """Nothing of an invalid reply may run: no tool, and no agent that it routes to."""
    turn, exchanges = pair.turns[at], pair.run.exchanges
    assert turn.reply
    calls, agent = turn.reply.calls, pair.trace.setup.agent(turn.agent)
    ran: dict[int, str] = {}
    for run in pair.run.tools_after(at):
        namesakes = [n for n, call in enumerate(calls) if call.tool == run.name]
        written = {n: json_object(calls[n].arguments_text) for n in namesakes}
        # The call that ran is the one with these arguments, or else a broken one that was repaired.
        same = [n for n in namesakes if same_json(written[n], run.arguments)]
        likeliest = same or [n for n in namesakes if written[n] is None]
        if not namesakes:
            unoffered = place.during({When.NOT_OFFERED: True})
            yield unoffered.failed(Kind.INVALID_RAN, "the tools run after it", "none", _shown([run]))
        ran |= {n: _shown([run]) for n in (likeliest or namesakes)[:1]}
    speakers = {speaker for each in exchanges[at + 1 : at + 2] for speaker in each.speakers}
    speakers -= {turn.agent, *exchanges[at].speakers}
    for speaker in speakers - (_parents(pair, at) - set(agent.handoffs)):
        reserved = ("handoff", "delegate")
        routing = [
            n for n, call in enumerate(calls) if speaker in (call.handoff, call.delegate) or call.tool in reserved
        ]
        ran |= dict.fromkeys(routing[:1], f'"{speaker}" speaks')
    for number, call in enumerate(calls):
        here = place.during(_about_invalid(turn, agent, call))
        yield here.check(Kind.INVALID_RAN, number not in ran, "what runs after it", "nothing", ran.get(number, ""))
    if turn.effect == "invalid" and not ran:
        is_answer = at + 1 == len(exchanges) and pair.run.outcome.answer is not None
        ending = _ended(pair.run.outcome)
        yield place.check(Kind.INVALID_AS_ANSWER, not is_answer, "", "a correction or a failure", ending)


def _results_go_along(pair: RunPair, place: Place, at: int) -> Iterator[Check]:
    """Whatever a runtime's policy on a tool beside a handoff, the effect of one that ran must not be forgotten."""
    reply, following = pair.turns[at].reply, pair.run.exchanges[at + 1 : at + 2]
    targets = {call.handoff for call in reply.calls if call.handoff} if reply else set()
    for call in reply.calls if reply and targets else ():
        if call.tool is None:
            continue
        has_run = any(each.name == call.tool for each in pair.run.tools_after(at))
        heard = [each.request for each in following if each.request and targets & set(each.speakers)]
        told = ["".join(text_of(value) for _, value in request.contents) for request in heard]
        is_kept = not has_run or all(tolerances.spelling_in(text, call.returns) in text for text in told)
        yield place.check(Kind.RESULT_LEFT_BEHIND, is_kept, "the target's first request", Quoted(call.returns), "none")


def _about_invalid(turn: Turn, agent: AgentSetup, call: Call) -> dict[When, object]:
    offered = {spec.name for spec in turn.request.tools}
    if call.tool is not None:
        is_broken = json_object(call.arguments_text) is None or call.tool in ("handoff", "delegate")
        return {When.NOT_OFFERED: call.tool not in offered, When.BROKEN_CALL: is_broken or is_incomplete(turn.reply)}
    kind = "delegate" if call.handoff is None else "handoff"
    has_edge = call.handoff in agent.handoffs or call.delegate in agent.delegates
    return {
        When.OFF_WHITELIST: not has_edge,
        When.TOO_DEEP: kind not in offered,
        When.BROKEN_CALL: is_incomplete(turn.reply),
    }


def check_context(
    pair: RunPair, place: Place, who: str, wanted: Mapping[str, object], seen: Mapping[str, object]
) -> Iterator[Check]:
    differing = [key for key in {**wanted, **seen} if key not in wanted or key not in seen or wanted[key] != seen[key]]
    if not differing:
        if pair.run.run.context and pair.run.run.context.secrets:
            yield place.passed(Kind.CONTEXT)
        return
    key = differing[0]
    # A value that is missing, or still as the run was given it, has not come from another run.
    is_new = key in seen and seen[key] != _given(pair.expected).get(key)
    origins = {
        When.FROM_DELEGATE: _writes(key, [turn for turn in pair.turns if turn.depth]),
        When.FROM_OTHER_RUN: is_new and any(key in _given(other) or _writes(key, other.turns) for other in pair.others),
    }
    expected, found = (f"{key} = {side[key]!r}" if key in side else f"no {key}" for side in (wanted, seen))
    yield place.during(origins).failed(Kind.CONTEXT, f"the context of {who}", expected, found)


def _given(expected: Expected) -> dict[str, object]:
    values = expected.run.run.context
    return values.public | values.internal | values.secrets if values else {}


def _writes(key: str, turns: Iterable[Turn]) -> bool:
    return any(key in call.writes or key in call.appends for turn in turns if turn.reply for call in turn.reply.calls)


def _ending(pair: RunPair) -> Iterator[Check]:
    wanted, outcome, count = pair.expected.run.outcome, pair.run.outcome, len(pair.turns)
    expected = f"a failure with {wanted.code}" if wanted.code else wanted.ending()
    if len(pair.run.exchanges) > count:
        seen = f"{len(pair.run.exchanges)} requests in all"
        yield _ending_place(pair, count).failed(Kind.ENDING, "", f"no request, but {expected}", seen)
    place, has_codes = _ending_place(pair, None), pair.declares("codes")
    if wanted.code == "cancelled":
        # Frameworks differ in what a cancelled run gives, and a run may end before it can be cancelled.
        if pair.run.was_cancelled:
            is_right = outcome.code == "cancelled" or not has_codes
            yield place.check(Kind.ENDING, is_right, "the end of the run", expected, outcome.ending())
        return
    is_alike = (wanted.answer is None) == (outcome.answer is None) and (not has_codes or outcome.code == wanted.code)
    if not is_alike or wanted.code:
        yield place.check(Kind.ENDING, is_alike, "the end of the run", expected, outcome.ending())
    if wanted.answer is None:
        # A runtime that spares the last calls never comes to the agent that they route to.
        named = [wanted.failed_agent]
        if tolerances.may_spare_last_calls(pair):
            named.append(pair.turns[-1].agent)
        if has_codes and outcome.failed_agent not in named:
            sides = Quoted(named[0]), Quoted(outcome.failed_agent)
            yield place.failed(Kind.ENDING, "the agent that the failure names", *sides)
    elif not tolerances.is_redacted(wanted.answer):
        yield from _answer(pair, wanted.answer, str(outcome.answer))


def _answer(pair: RunPair, wanted: str, seen: str) -> Iterator[Check]:
    place, reply = pair.place(), pair.turns[-1].reply
    for thought in thoughts([reply] if reply else []):
        is_apart = thought not in seen or thought in wanted
        yield place.check(Kind.REASONING_AS_TEXT, is_apart, "the answer", Quoted(wanted), Quoted(seen))
    yield (
        place.passed(Kind.REPLY_TEXT) if seen == wanted else place.changed(Kind.REPLY_TEXT, "the answer", wanted, seen)
    )


def _ending_place(pair: RunPair, at: int | None) -> Place:
    code, turns, extra = pair.expected.run.outcome.code, pair.turns, pair.run.exchanges[len(pair.turns) :]
    last = turns[-1].reply if turns else None
    if code is None:
        has_no_answer = last and not extra and (is_incomplete(last) or not "".join(last.blocks).strip())
        about = {When.SAYS_TURN_LIMIT: pair.run.outcome.code == "turn_limit", When.NO_ANSWER: has_no_answer}
        return Place(pair.number, at).during(about)
    # It is the delegate's own failure that is missing if the delegate, or a target that it named, speaks on.
    inner = {turns[-1].agent, *(call.handoff or call.delegate for call in last.calls)} if last else set()
    is_in_delegate = turns and turns[-1].depth and code not in ("turn_limit", "cancelled")
    if last and extra and extra[0].request and is_broken_stream(pair, last):
        # A parent that gets the start of the text was given an answer, so the delegate never noticed the break.
        results = [tolerances.unwrapped(each) for _, each in extra[0].request.each(ToolResult)]
        is_in_delegate = is_in_delegate and not (results and "".join(last.blocks).startswith(results[-1]))
    since_invalid = list(dropwhile(lambda turn: turn.effect != "invalid", turns))
    names = {call.tool for turn in since_invalid if turn.reply for call in turn.reply.calls}
    is_carried = len(names) > 1 or any(turn.effect != "invalid" for turn in since_invalid)
    return Place(pair.number, at).during({
        When[code.upper()]: True,
        When.BROKEN_STREAM: code == "model_failed" and is_broken_stream(pair, last),
        When.COUNT_CARRIED: code == "corrections_exhausted" and is_carried,
        When.IN_DELEGATE: is_in_delegate or bool(turns and turns[-1].effect == "delegate"),
        When.PARENT_WENT_ON: is_in_delegate and not (extra and set(extra[0].speakers) <= inner),
    })  # fmt: skip
