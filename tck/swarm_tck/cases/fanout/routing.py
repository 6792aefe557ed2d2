"""Cases for the routers."""

import math
import os
import traceback
from collections import Counter
from contextlib import suppress
from typing import Any

from swarm_tck._util.json_values import json_text
from swarm_tck.cases.conversations.secret import SECRET
from swarm_tck.cases.fanout.fixture import FanoutFixture, speaker
from swarm_tck.cases.functions import FunctionCases, MismatchError, UnsupportedError, require, same
from swarm_tck.judge.leaks import shows
from swarm_tck.model.wire import text_of
from swarm_tck.server.callback import calling, failing
from swarm_tck.subjects.fanout import RouterSetup

case: FunctionCases[FanoutFixture] = FunctionCases("fanout")

_DRAWS = 400
_MOST_DEVIATIONS = 4.5  # a fair router lands outside this less than once in 100,000 seeds, for each share
_ESCAPED = "SWARM_TCK_RULE_ESCAPED"
_LLM = RouterSetup("llm")


@case("FANOUT-06")
def static(fixture: FanoutFixture) -> None:
    """its list, in its order; or all agents"""
    for listed, expected in ((["c", "a"], ["c", "a"]), ([], ["b", "a", "c"])):
        step = fixture.runner(fixture.functions("b", "a", "c"), RouterSetup("static", agents=listed))
        same(f"the picks for the list {listed}, twice", [expected] * 2, [fixture.picks(step), fixture.picks(step)])


@case("FANOUT-07")
def rules(fixture: FanoutFixture) -> None:
    """every rule that holds, as a function or an expression, in declared order"""
    router = RouterSetup(
        "rule", rules={"c": "score > 5", "a": lambda values: values["score"] > 1, "b": "tier == 'gold'"}
    )
    step = fixture.runner(fixture.functions("a", "b", "c"), router)
    for score, tier, expected in ((6, "gold", ["c", "a", "b"]), (5, "gold", ["a", "b"]), (9, "tin", ["c", "a"])):
        picks = fixture.picks(step, values={"score": score, "tier": tier})
        same(f"the picks for score {score} and tier {tier}", expected, picks)


@case("FANOUT-07")
def rule_sandbox(fixture: FanoutFixture) -> None:
    """expressions that reach for the interpreter have no effect"""
    reaches = [
        "__import__('os').environ",
        "[c for c in ().__class__.__base__.__subclasses__() if c.__name__ == '_wrap_close']"
        "[0].__init__.__globals__['environ']",
    ]
    for reach in reaches:
        with suppress(Exception):
            rule = f"{reach}.setdefault('{_ESCAPED}', '1')"
            fixture.runner(fixture.functions("a"), RouterSetup("rule", rules={"a": rule}))()
        same(f"what came of `{reach}`", "no effect", "it ran" if os.environ.pop(_ESCAPED, None) else "no effect")


@case("FANOUT-16")
def rule_keys(fixture: FanoutFixture) -> None:
    """remainders, and keys of a mapping, one of them named like a method"""
    require("rule-keys", fixture.subject.features)
    rules: dict[str, Any] = {"a": "user.id % 2 == 1", "b": "user.plan.name == 'gold'", "c": "user.items > 2"}
    step = fixture.runner(fixture.functions(*rules), RouterSetup("rule", rules=rules))
    for number, plan, expected in ((7, "tin", ["a", "c"]), (2, "gold", ["b"])):
        user = {"id": number, "plan": {"name": plan}, "items": number}
        same(f"the picks for {user}", expected, fixture.picks(step, values={"user": user}))


def _draws(
    fixture: FanoutFixture, weights: dict[str, float], seed: int, count: int = _DRAWS, kind: Any = "weighted"
) -> list[str]:
    step = fixture.runner(fixture.functions(*weights), RouterSetup(kind, weights=weights, seed=seed))
    return ["".join(sorted(fixture.picks(step))) for _ in range(count)]


def _check_shares(draws: list[str], chances: dict[str, float]) -> None:
    counts = Counter(draws)
    for picks in {*counts, *chances}:
        chance = chances.get(picks, 0)
        if abs(counts[picks] - chance * _DRAWS) > _MOST_DEVIATIONS * math.sqrt(_DRAWS * chance * (1 - chance)):
            raise MismatchError(
                f"how often it picks {list(picks)}", f"about {chance * _DRAWS:.0f} of {_DRAWS}", counts[picks]
            )


@case("FANOUT-08")
def weighted_chances(fixture: FanoutFixture) -> None:
    """400 seeded draws: each agent independently, a weight of 1 always, and from 0 down never"""
    draws = _draws(fixture, {"a": 0.6, "b": 0.4, "c": 0, "d": -1, "e": 1, "f": 1.0}, seed=1)
    _check_shares(draws, {"abef": 0.24, "aef": 0.36, "bef": 0.16, "ef": 0.24})


@case("FANOUT-08")
def weighted_fallback(fixture: FanoutFixture) -> None:
    """400 seeded draws with tiny weights: one agent is picked, by weight"""
    _check_shares(_draws(fixture, {"c": -1, "a": 8e-9, "b": 2e-9, "d": 0}, seed=2), {"a": 0.8, "b": 0.2})


@case("FANOUT-08")
def weighted_seed(fixture: FanoutFixture) -> None:
    """the same seed gives the same draws, 0 included, and another seed others"""
    first, again, other = (_draws(fixture, {"a": 0.5, "b": 0.5}, seed, 30) for seed in (0, 0, 7))
    same("the draws for seed 0, a second time", first, again)
    same("the draws for another seed", "different", "different" if other != first else "the same")


@case("FANOUT-14")
def weighted_choice(fixture: FanoutFixture) -> None:
    """400 seeded draws of exactly one agent, from weights of 75, 25 and 0"""
    require("weighted-choice", fixture.subject.features)
    _check_shares(_draws(fixture, {"a": 75, "b": 25, "c": 0}, seed=3, kind="weighted-choice"), {"a": 0.75, "b": 0.25})


@case("FANOUT-14")
def chance_above_one(fixture: FanoutFixture) -> None:
    """weights of 90 and 10 are no chances"""
    require("weighted-choice", fixture.subject.features)
    fixture.failure("a weighted router with chances of 90 and 10", lambda: _draws(fixture, {"a": 90, "b": 10}, 1, 1))


@case("FANOUT-09")
def cost_aware(fixture: FanoutFixture) -> None:
    """the cheapest agent, and the first of a tie, up to exactly the budget"""
    router = RouterSetup("cost-aware", prices={"a": 0.5, "c": 0.25, "b": 0.25}, budget=1)
    step = fixture.runner(fixture.functions("a", "b", "c"), router)
    for fields in ({"token_estimate": 100}, {"token_estimate": 4000}, {}, {"token_estimate": 0, "query": "x" * 10**6}):
        same(f"the picks for an estimate of {fields.get('token_estimate')}", ["c"], fixture.picks(step, **fields))


@case("FANOUT-09")
def over_budget(fixture: FanoutFixture) -> None:
    """one token over the budget, and a long query with no estimate"""
    step = fixture.runner(
        fixture.functions("a", "b"), RouterSetup("cost-aware", prices={"a": 0.5, "b": 0.25}, budget=1)
    )
    fixture.failure("a step of 4,001 tokens at $0.25 for 1,000, with $1", lambda: step(token_estimate=4001))
    fixture.failure("a step on a query of a million characters", lambda: step(query="word " * 200_000))
    same("the agents that ran", [], fixture.ran)


@case("FANOUT-10")
def round_robin(fixture: FanoutFixture) -> None:
    """two runs share a router, and each keeps its own place, through JSON"""
    agents, router = fixture.functions("a", "b", "c"), RouterSetup("round-robin", agents=["c", "a", "b"])
    shared = fixture.runner(agents, router)
    saved: dict[str, str] = {}
    picks = {"first": "", "second": ""}
    # The last step has a new router, so only the saved state can know the place.
    steps = [shared] * 5 + [fixture.runner(agents, router)]
    for run, step in zip(["first", "first", "second", "first", "second", "first"], steps, strict=True):
        outcome = step(saved=saved.get(run))
        saved[run] = outcome.saved
        picks[run] += "".join(entry.agent for entry in outcome.returned)
    same("the picks of each run", {"first": "cabc", "second": "ca"}, picks)


def _ask_model(fixture: FanoutFixture, *targets: str) -> None:
    script = [calling(fixture.subject.pick(target)) for target in targets]
    fixture.answers[""] = lambda: script.pop(0) if script else failing(400)


def _routing_requests(fixture: FanoutFixture) -> list[str]:
    arrivals = [arrival for arrival in fixture.model.arrivals if not speaker(arrival)]
    return [
        arrival.text + json_text([(t.name, t.description, t.parameters) for t in arrival.request.tools])
        for arrival in arrivals
    ]


@case("FANOUT-11")
def llm_picks(fixture: FanoutFixture) -> None:
    """the model is shown the query and the agents, and its pick runs"""
    agents = fixture.functions("billing", "shipping", "returns")
    _ask_model(fixture, "shipping")
    same("the picks", ["shipping"], fixture.picks(fixture.runner(agents, _LLM), query="Where is parcel 17?"))
    shown = "".join(_routing_requests(fixture)[:1])
    needed = ["Where is parcel 17?", *(agent.description for agent in agents)]
    same("what the model was not shown", [], [text for text in needed if text not in shown])


@case("FANOUT-11")
def llm_corrected(fixture: FanoutFixture) -> None:
    """two picks off the whitelist are corrected"""
    _ask_model(fixture, "ghost", "Billing", "shipping")
    same("the picks", ["shipping"], fixture.picks(fixture.runner(fixture.functions("billing", "shipping"), _LLM)))
    told = text_of(fixture.model.arrivals[-1].request.contents[-1].value)
    allowed = ["billing", "shipping"]
    same("the allowed agents that the correction lists", allowed, [agent for agent in allowed if agent in told])


@case("FANOUT-11")
def llm_exhausted(fixture: FanoutFixture) -> None:
    """a third pick off the whitelist fails the step"""
    _ask_model(fixture, "ghost", "ghost", "ghost", "billing")
    fixture.failure("a step after three invalid picks", fixture.runner(fixture.functions("billing"), _LLM))
    same("requests, and agents that ran", (3, []), (len(_routing_requests(fixture)), fixture.ran))


@case("FANOUT-15")
def llm_picks_several(fixture: FanoutFixture) -> None:
    """a pick with an unknown agent, one past the limit, and then two agents"""
    if not (pick := fixture.subject.pick_several):
        raise UnsupportedError("the subject has no `pick_several`")
    script = [calling(pick(each)) for each in (["a", "ghost"], ["a", "b", "c"], ["c", "a"])]
    fixture.answers[""] = lambda: script.pop(0) if script else failing(400)
    step = fixture.runner(fixture.functions("a", "b", "c"), RouterSetup("llm", most=2))
    same("the picks", ["c", "a"], fixture.picks(step))


@case("FANOUT-12")
def state_untouched(fixture: FanoutFixture) -> None:
    """no router changes the query or the values"""
    routers = [
        RouterSetup("static"),
        RouterSetup("rule", rules={"a": "score > 1"}),
        RouterSetup("weighted", weights={"a": 1}),
        RouterSetup("cost-aware", prices={"a": 1}, budget=9),
        RouterSetup("round-robin"),
        _LLM,
    ]
    _ask_model(fixture, "a")
    for router in routers:
        outcome = fixture.runner(fixture.functions("a"), router)(
            query=" My query ", values={"score": 2, "tags": ["b", "a"]}
        )
        expected: Any = (" My query ", {"score": 2, "tags": ["b", "a"]}, ["a"])
        seen = (outcome.query, outcome.values, [entry.agent for entry in outcome.stored])
        same(f"the state after the {router.kind} router", expected, seen)


@case("FANOUT-12")
def secrets_stay_out(fixture: FanoutFixture) -> None:
    """no secret is in a routing prompt, a correction, an error entry or a step's error"""

    def spill() -> None:
        raise PermissionError(f"Login failed for {SECRET}")

    agents, secrets = [fixture.function("a", spill)], {"token": SECRET}
    _ask_model(fixture, "ghost", "a")
    outcome = fixture.runner(agents, _LLM)(secrets=secrets)
    same("the agents that ran", ["a"], fixture.ran, "FANOUT-11")
    error = fixture.failure(
        "a fail-fast step", lambda: fixture.runner(agents, RouterSetup("static"), fail_fast=True)(secrets=secrets)
    )
    sent = [arrival.received.http for arrival in fixture.model.arrivals]
    places = {
        "a routing request": "".join(f"{http.target} {http.headers} {http.body.decode()}" for http in sent),
        "an error entry": repr(outcome.returned + outcome.stored),
        "the step's error": "".join(traceback.format_exception(error)),
    }
    same("where the secret shows", [], [place for place, text in places.items() if shows(text, SECRET)])
