"""Fan-out subjects that are the reference with one thing wrong."""

import asyncio
import random
from dataclasses import replace
from types import SimpleNamespace

from broken import register
from swarm_adapters.conformance.reference_fanout.subject import Runner, subject
from swarm_runtime import ModelReply, Stop, fanout


def defect(requirement, kind=None):
    """The function gives a changed runner; or, with `kind`, a changed `route` for that kind of router."""

    def add(change):
        def assemble(gateway, setup):
            runner = Runner(gateway, setup)
            if kind is None:
                return change(runner, setup, gateway)
            if setup.router.kind == kind:
                runner.router = SimpleNamespace(route=change(runner.router.route, setup.router))
            return runner

        register(change.__name__, requirement, lambda _: replace(subject, assemble=assemble), ["openai-chat"])

    return add


def changing_outcomes(runner, change):
    return SimpleNamespace(step=lambda step: change(runner.step(step), step))


@defect("FANOUT-01", "static")
def skips_an_unknown_id(route, setup):
    return lambda routing: [agent for agent in route(routing) if agent in routing.agents]


@defect("FANOUT-02")
def sorts_its_outputs(runner, setup, gateway):
    return changing_outcomes(runner, lambda done, _: replace(done, stored=sorted(done.stored, key=lambda e: e.agent)))


@defect("FANOUT-02")
def drops_empty_outputs(runner, setup, gateway):
    return changing_outcomes(runner, lambda done, _: replace(done, returned=[e for e in done.returned if e.output]))


@defect("FANOUT-03")
def awaits_each_agent_in_turn(runner, setup, gateway):
    return Runner(gateway, replace(setup, limit=1))


@defect("FANOUT-03")
def lets_one_more_than_the_limit_run(runner, setup, gateway):
    return Runner(gateway, replace(setup, limit=setup.limit + 1))


@defect("FANOUT-04")
def gives_an_error_as_an_output(runner, setup, gateway):
    def flatten(done, _):
        return replace(done, returned=[replace(e, output=e.error or e.output, error=None) for e in done.returned])

    return changing_outcomes(runner, flatten)


@defect("FANOUT-04")
def fails_fast_only_after_all_have_finished(runner, setup, gateway):
    patient = Runner(gateway, replace(setup, fail_fast=False))

    async def astep(step):
        done = await patient.astep(step)
        assert not (setup.fail_fast and any(entry.error for entry in done.returned))
        return done

    return SimpleNamespace(astep=astep)


@defect("FANOUT-05")
def loses_finished_outputs_at_the_timeout(runner, setup, gateway):
    endless = Runner(gateway, replace(setup, timeout=None))
    return SimpleNamespace(astep=lambda step: asyncio.wait_for(endless.astep(step), setup.timeout))


@defect("FANOUT-05")
def ignores_the_timeout_without_a_loop(runner, setup, gateway):
    return SimpleNamespace(step=Runner(gateway, replace(setup, timeout=None)).step, astep=runner.astep)


@defect("FANOUT-06", "static")
def picks_nobody_without_a_list(route, setup):
    return lambda routing: setup.agents


@defect("FANOUT-07", "rule")
def stops_at_the_first_rule(route, setup):
    return lambda routing: route(routing)[:1]


def _evals_with_no_builtins(gateway, setup):
    rules = {
        agent: rule if callable(rule) else lambda values, rule=rule: eval(rule, {"__builtins__": {}}, dict(values))
        for agent, rule in setup.router.rules.items()
    }
    return Runner(gateway, replace(setup, router=replace(setup.router, rules=rules)))


register(
    "evals_with_no_builtins", "FANOUT-07", lambda _: replace(subject, assemble=_evals_with_no_builtins), ["openai-chat"]
)


@defect("FANOUT-08", "weighted")
def draws_once_for_all_agents(route, setup):
    dice = random.Random(setup.seed)

    def pick(routing):
        roll = dice.random()
        return [agent for agent, weight in setup.weights.items() if roll < weight] or route(routing)

    return pick


@defect("FANOUT-08", "weighted")
def falls_back_evenly(route, setup):
    dice, weights = random.Random(setup.seed), {a: w for a, w in setup.weights.items() if w > 0}
    return lambda routing: [a for a, w in weights.items() if dice.random() < w] or [dice.choice(list(weights))]


@defect("FANOUT-08", "weighted")
def takes_seed_zero_for_none(route, setup):
    return fanout.WeightedRouter(setup.weights, seed=setup.seed or None).route


@defect("FANOUT-09", "cost-aware")
def falls_back_to_the_cheapest(route, setup):
    return lambda routing: [min(setup.prices, key=setup.prices.get)]


@defect("FANOUT-09", "cost-aware")
def breaks_a_tie_by_name(route, setup):
    return fanout.CostAwareRouter(sorted(setup.prices.items()), budget=setup.budget).route


@defect("FANOUT-10", "round-robin")
def keeps_its_cursor_on_the_router(route, setup):
    own = fanout.RunState("")
    return lambda routing: route(replace(routing, state=own))


@defect("FANOUT-11", "llm")
def falls_back_to_the_first_agent(route, setup):
    def pick(routing):
        try:
            return route(routing)
        except Exception:
            return list(routing.agents)[:1]

    return pick


@defect("FANOUT-12", "cost-aware")
def notes_its_estimate_in_the_state(route, setup):
    return lambda routing: routing.state.context.public.update(estimate=5) or route(routing)


@defect("FANOUT-12", "llm")
def shows_the_model_the_whole_state(route, setup):
    return lambda routing: route(
        replace(routing, state=fanout.RunState(f"{routing.state.query} {dict(routing.state.context.secrets)}"))
    )


def taking_for_whole(gateway, stop, *, only_streamed=False):
    """A gateway with which the scheduler can't see that a reply ended in that way."""

    def disguise(piece):
        if isinstance(piece, ModelReply) and piece.stop == stop:
            return replace(piece, stop=Stop.ANSWER)
        return piece

    def complete(request):
        reply = gateway.complete(request)
        return reply if only_streamed else disguise(reply)

    async def acomplete(request):
        reply = await gateway.acomplete(request)
        return reply if only_streamed else disguise(reply)

    def stream(request):
        return (disguise(piece) for piece in gateway.stream(request))

    return SimpleNamespace(complete=complete, acomplete=acomplete, stream=stream)


@defect("FANOUT-13")
def gives_a_cut_off_answer_as_an_output(runner, setup, gateway):
    return Runner(taking_for_whole(gateway, Stop.TOKEN_LIMIT), setup)


@defect("FANOUT-13")
def gives_a_refusal_as_an_output(runner, setup, gateway):
    return Runner(taking_for_whole(gateway, Stop.REFUSAL), setup)


@defect("FANOUT-13")
def gives_a_cut_off_answer_as_an_output_under_a_timeout(runner, setup, gateway):
    return Runner(taking_for_whole(gateway, Stop.TOKEN_LIMIT, only_streamed=True), setup)


@defect("FANOUT-14", "weighted-choice")
def chooses_evenly(route, setup):
    return fanout.WeightedChoiceRouter({agent: min(weight, 1) for agent, weight in setup.weights.items()}, seed=1).route


@defect("FANOUT-15", "llm")
def runs_only_the_first_pick(route, setup):
    return lambda routing: route(routing)[:1]


@defect("FANOUT-16", "rule")
def takes_a_remainder_for_a_quotient(route, setup):
    texts = {agent: rule.replace("%", "//") for agent, rule in setup.rules.items() if isinstance(rule, str)}
    return fanout.RuleRouter(texts).route if texts.keys() == setup.rules.keys() else route
