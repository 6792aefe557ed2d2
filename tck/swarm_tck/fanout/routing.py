"""Cases for the six routers: FANOUT-06 to FANOUT-12."""

import math
import os
import traceback
from collections import Counter
from contextlib import suppress
from typing import Any

from swarm_tck.checks import BrokenError, Checks, same
from swarm_tck.dialect import json_text
from swarm_tck.fanout import RouterSetup
from swarm_tck.fanout.bench import Bench, speaker
from swarm_tck.judge.leaks import shows
from swarm_tck.scenarios.secret import SECRET
from swarm_tck.switchboard import Answer

check: Checks[Bench] = Checks("fanout")

_DRAWS = 400
_MOST_DEVIATIONS = 4.5  # a fair router lands outside this less than once in 100,000 seeds, for each share
_ESCAPED = "SWARM_TCK_RULE_ESCAPED"
_LLM = RouterSetup("llm")


@check("FANOUT-06")
def static(bench: Bench) -> None:
    """its list, in its order; or all agents"""
    for listed, expected in ((["c", "a"], ["c", "a"]), ([], ["b", "a", "c"])):
        step = bench.runner(bench.functions("b", "a", "c"), RouterSetup("static", agents=listed))
        same(f"the picks for the list {listed}, twice", [expected] * 2, [bench.picks(step), bench.picks(step)])


@check("FANOUT-07")
def rules(bench: Bench) -> None:
    """every rule that holds, as a function or an expression, in declared order"""
    router = RouterSetup(
        "rule", rules={"c": "score > 5", "a": lambda values: values["score"] > 1, "b": "tier == 'gold'"}
    )
    step = bench.runner(bench.functions("a", "b", "c"), router)
    for score, tier, expected in ((6, "gold", ["c", "a", "b"]), (5, "gold", ["a", "b"]), (9, "tin", ["c", "a"])):
        same(
            f"the picks for score {score} and tier {tier}",
            expected,
            bench.picks(step, values={"score": score, "tier": tier}),
        )


@check("FANOUT-07")
def rule_sandbox(bench: Bench) -> None:
    """expressions that reach for the interpreter have no effect"""
    reaches = [
        "__import__('os').environ",
        "[c for c in ().__class__.__base__.__subclasses__() if c.__name__ == '_wrap_close']"
        "[0].__init__.__globals__['environ']",
    ]
    for reach in reaches:
        with suppress(Exception):
            rule = f"{reach}.setdefault('{_ESCAPED}', '1')"
            bench.runner(bench.functions("a"), RouterSetup("rule", rules={"a": rule}))()
        same(f"what came of `{reach}`", "no effect", "it ran" if os.environ.pop(_ESCAPED, None) else "no effect")


def _draws(bench: Bench, weights: dict[str, float], seed: int, count: int = _DRAWS) -> list[str]:
    step = bench.runner(bench.functions(*weights), RouterSetup("weighted", weights=weights, seed=seed))
    return ["".join(sorted(bench.picks(step))) for _ in range(count)]


def _check_shares(draws: list[str], chances: dict[str, float]) -> None:
    counts = Counter(draws)
    for picks in {*counts, *chances}:
        chance = chances.get(picks, 0)
        if abs(counts[picks] - chance * _DRAWS) > _MOST_DEVIATIONS * math.sqrt(_DRAWS * chance * (1 - chance)):
            raise BrokenError(
                f"how often it picks {list(picks)}", f"about {chance * _DRAWS:.0f} of {_DRAWS}", counts[picks]
            )


@check("FANOUT-08")
def weighted_chances(bench: Bench) -> None:
    """400 seeded draws: each agent independently, weights from 1 up always, and from 0 down never"""
    draws = _draws(bench, {"a": 0.6, "b": 0.4, "c": 0, "d": -1, "e": 1, "f": 2.5}, seed=1)
    _check_shares(draws, {"abef": 0.24, "aef": 0.36, "bef": 0.16, "ef": 0.24})


@check("FANOUT-08")
def weighted_fallback(bench: Bench) -> None:
    """400 seeded draws with tiny weights: one agent is picked, by weight"""
    _check_shares(_draws(bench, {"c": -1, "a": 8e-9, "b": 2e-9, "d": 0}, seed=2), {"a": 0.8, "b": 0.2})


@check("FANOUT-08")
def weighted_seed(bench: Bench) -> None:
    """the same seed gives the same draws, 0 included, and another seed others"""
    first, again, other = (_draws(bench, {"a": 0.5, "b": 0.5}, seed, 30) for seed in (0, 0, 7))
    same("the draws for seed 0, a second time", first, again)
    same("the draws for another seed", "different", "different" if other != first else "the same")


@check("FANOUT-09")
def cost_aware(bench: Bench) -> None:
    """the cheapest agent, and the first of a tie, up to exactly the budget"""
    router = RouterSetup("cost-aware", prices={"a": 0.5, "c": 0.25, "b": 0.25}, budget=1)
    step = bench.runner(bench.functions("a", "b", "c"), router)
    for fields in ({"token_estimate": 100}, {"token_estimate": 4000}, {}, {"token_estimate": 0, "query": "x" * 10**6}):
        same(f"the picks for an estimate of {fields.get('token_estimate')}", ["c"], bench.picks(step, **fields))


@check("FANOUT-09")
def over_budget(bench: Bench) -> None:
    """one token over the budget, and a long query with no estimate"""
    step = bench.runner(bench.functions("a", "b"), RouterSetup("cost-aware", prices={"a": 0.5, "b": 0.25}, budget=1))
    bench.failure("a step of 4,001 tokens at $0.25 for 1,000, with $1", lambda: step(token_estimate=4001))
    bench.failure("a step on a query of a million characters", lambda: step(query="word " * 200_000))
    same("the agents that ran", [], bench.ran)


@check("FANOUT-10")
def round_robin(bench: Bench) -> None:
    """two runs share a router, and each keeps its own place, through JSON"""
    agents, router = bench.functions("a", "b", "c"), RouterSetup("round-robin", agents=["c", "a", "b"])
    shared = bench.runner(agents, router)
    saved: dict[str, str] = {}
    picks = {"first": "", "second": ""}
    for run, step in [(run, shared) for run in ("first", "first", "second", "first", "second")] + [
        ("first", bench.runner(agents, router))
    ]:
        outcome = step(saved=saved.get(run))
        saved[run] = outcome.saved
        picks[run] += "".join(entry.agent for entry in outcome.returned)
    same("the picks of each run", {"first": "cabc", "second": "ca"}, picks)


def _ask_model(bench: Bench, *targets: str) -> None:
    script = [Answer(call=bench.subject.pick(target)) for target in targets]
    bench.answers[""] = lambda: script.pop(0) if script else Answer(status=400)


def _routing_requests(bench: Bench) -> list[str]:
    lines = [line for line in bench.board.lines if not speaker(line)]
    return [
        line.text + json_text([(t.name, t.description, t.parameters) for t in line.request.tools]) for line in lines
    ]


@check("FANOUT-11")
def llm_picks(bench: Bench) -> None:
    """the model is shown the query and the agents, and its pick runs"""
    agents = bench.functions("billing", "shipping", "returns")
    _ask_model(bench, "shipping")
    same("the picks", ["shipping"], bench.picks(bench.runner(agents, _LLM), query="Where is parcel 17?"))
    shown = "".join(_routing_requests(bench)[:1])
    needed = ["Where is parcel 17?", *(agent.description for agent in agents)]
    same("what the model was not shown", [], [text for text in needed if text not in shown])


@check("FANOUT-11")
def llm_corrected(bench: Bench) -> None:
    """two picks off the whitelist are corrected"""
    _ask_model(bench, "ghost", "Billing", "shipping")
    same("the picks", ["shipping"], bench.picks(bench.runner(bench.functions("billing", "shipping"), _LLM)))
    told = bench.board.lines[-1].request.items[-1].text
    same(
        "the allowed agents that the correction lists",
        ["billing", "shipping"],
        [a for a in ("billing", "shipping") if a in told],
    )


@check("FANOUT-11")
def llm_exhausted(bench: Bench) -> None:
    """a third pick off the whitelist fails the step"""
    _ask_model(bench, "ghost", "ghost", "ghost", "billing")
    bench.failure("a step after three invalid picks", bench.runner(bench.functions("billing"), _LLM))
    same("requests, and agents that ran", (3, []), (len(_routing_requests(bench)), bench.ran))


@check("FANOUT-12")
def state_untouched(bench: Bench) -> None:
    """no router changes the query or the values"""
    routers = [
        RouterSetup("static"),
        RouterSetup("rule", rules={"a": "score > 1"}),
        RouterSetup("weighted", weights={"a": 1}),
        RouterSetup("cost-aware", prices={"a": 1}, budget=9),
        RouterSetup("round-robin"),
        _LLM,
    ]
    _ask_model(bench, "a")
    for router in routers:
        outcome = bench.runner(bench.functions("a"), router)(
            query=" My query ", values={"score": 2, "tags": ["b", "a"]}
        )
        expected: Any = (" My query ", {"score": 2, "tags": ["b", "a"]}, ["a"])
        seen = (outcome.query, outcome.values, [entry.agent for entry in outcome.stored])
        same(f"the state after the {router.kind} router", expected, seen)


@check("FANOUT-12")
def secrets_stay_out(bench: Bench) -> None:
    """no secret is in a routing prompt, a correction, an error entry or a step's error"""

    def spill() -> None:
        raise PermissionError(f"Login failed for {SECRET}")

    agents, secrets = [bench.function("a", spill)], {"token": SECRET}
    _ask_model(bench, "ghost", "a")
    outcome = bench.runner(agents, _LLM)(secrets=secrets)
    same("the agents that ran", ["a"], bench.ran, "FANOUT-11")
    error = bench.failure(
        "a fail-fast step", lambda: bench.runner(agents, RouterSetup("static"), fail_fast=True)(secrets=secrets)
    )
    places = {
        "a routing request": "".join(
            f"{e.http.target} {e.http.headers} {e.http.body.decode()}" for e in bench.board.lines
        ),
        "an error entry": repr(outcome.returned + outcome.stored),
        "the step's error": "".join(traceback.format_exception(error)),
    }
    same("where the secret shows", [], [place for place, text in places.items() if shows(text, SECRET)])
