"""Cases about a call's options. Each has one trigger, and values that no default would match by chance."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from swarm_runtime import ModelOptions
from swarm_tck.cases.features.claims import claimed_at
from swarm_tck.cases.fixtures import DONE, LOOKUP, REFUND, SOLO
from swarm_tck.cases.shorthand import case, handoff, lookup, run, tool_turn
from swarm_tck.model.scenario import Agent, Call, Scenario
from swarm_tck.profiles.base import Profile

_VALUES: dict[str, tuple[str, dict[str, Any]]] = {
    "max-tokens": ("a limit of tokens", {"max_tokens": 777}),
    "few-tokens": ("a limit of 12 tokens", {"max_tokens": 12}),
    "temperature": ("a temperature", {"temperature": 0.35}),
    "temperature-zero": ("a temperature of zero", {"temperature": 0}),
    "temperature-high": ("a temperature above 1", {"temperature": 1.5}),
    "temperature-too-high": ("a temperature above 2", {"temperature": 2.5}),
    "top-p": ("top_p", {"top_p": 0.85}),
    "top-p-zero": ("top_p of zero", {"top_p": 0}),
    "temperature-and-top-p": ("both temperature and top_p", {"temperature": 0.45, "top_p": 0.65}),
    "one-stop": ("one stop string", {"stop": "END OF TEXT"}),
    "several-stops": ("stop strings with odd edges", {"stop": ["\nUser:", " ### ", "a,b", "\u7d42"]}),
    "five-stops": ("five stop strings", {"stop": [f"STOP{n}" for n in range(5)]}),
    "six-stops": ("six stop strings", {"stop": [f"HALT{n}" for n in range(6)]}),
    "blank-stop": ("a stop string of whitespace", {"stop": ["\n\n\n"]}),
    "no-stops": ("an empty list of stop strings", {"stop": []}),
    "seed": ("a seed", {"seed": 1234567}),
    "seed-zero": ("a seed of zero", {"seed": 0}),
    "together": ("a limit, a temperature and a stop string", {"max_tokens": 555, "temperature": 0.15, "stop": "FIN"}),
    "effort-low": ("a low effort of reasoning", {"reasoning": "low"}),
    "effort-high": ("a high effort of reasoning", {"reasoning": "high"}),
    "no-reasoning": ("reasoning turned off", {"reasoning": "none"}),
    "budget": ("a budget for reasoning", {"reasoning": 3333}),
    "small-budget": ("a budget of 200 tokens for reasoning", {"reasoning": 200}),
    "budget-and-temperature": ("a budget for reasoning beside a temperature", {"reasoning": 2222, "temperature": 0.25}),
}
_CHOICES: dict[str, tuple[str, dict[str, Any]]] = {
    "auto": ("the model may call a tool", {"tool_choice": "auto"}),
    "none": ("the model may call no tool", {"tool_choice": "none"}),
    "required": ("the model must call a tool", {"tool_choice": "required"}),
    "named": ("the model must call the second tool", {"tool_choice": "ping"}),
    "serial": ("parallel calls are forbidden", {"parallel_tool_calls": False}),
    "parallel": ("parallel calls are allowed", {"parallel_tool_calls": True}),
    "required-serial": ("one call is forced", {"tool_choice": "required", "parallel_tool_calls": False}),
    "named-serial": ("one call to one tool is forced", {"tool_choice": "ping", "parallel_tool_calls": False}),
    "none-serial": ("no call, and no parallel ones", {"tool_choice": "none", "parallel_tool_calls": False}),
    "forced-with-budget": ("a call is forced while the model reasons", {"tool_choice": "required", "reasoning": 2048}),
}
_LEFT_OVER: dict[str, Any] = {
    "max_tokens": 888,
    "temperature": 0.55,
    "top_p": 0.75,
    "stop": "OVER",
    "seed": 7654321,
    "tool_choice": "none",
    "parallel_tool_calls": False,
    "reasoning": "medium",
}


@cache
def scenarios(profile: Profile) -> list[Scenario]:
    return [claimed_at(profile, each) for each in (*_single_calls(), *_conversations(), *_cache_marks(profile))]


def _single_calls() -> Iterator[Scenario]:
    for name, (about, given) in _VALUES.items():
        yield case(f"option/{name}", about, "OPTION-01", SOLO, run(DONE, options=ModelOptions(**given)))
    for name, (about, given) in _CHOICES.items():
        options = ModelOptions(**given)
        # A library may check that the model kept to a forced choice, so the reply does.
        forced = [Call(tool=options.named_tool or "ping")] if options.forces_a_call else []
        yield case(f"option/choice-{name}", about, "OPTION-03", SOLO, run(*forced, DONE, options=options))
    no_calls = run(DONE, options=ModelOptions(tool_choice="none"), history=tool_turn(["call_1"]), prompt=None)
    yield case(
        "option/choice-none-after-calls",
        "no tool may be called, in a history that has calls",
        "OPTION-03",
        SOLO,
        no_calls,
    )
    for name, options in [
        ("choice", ModelOptions(tool_choice="auto")),
        ("serial", ModelOptions(parallel_tool_calls=False)),
    ]:
        about = "an option about tools, for an agent that has none"
        yield case(f"option/{name}-without-tools", about, "WIRE-02", [Agent(id="router")], run(DONE, options=options))
    for name, value in _LEFT_OVER.items():
        runs = run(DONE, options=ModelOptions(**{name: value})), run(DONE)
        yield case(
            f"option/left-over-{name.replace('_', '-')}",
            f"a call with {name}, and one without",
            "OPTION-02",
            SOLO,
            *runs,
        )


def _conversations() -> Iterator[Scenario]:
    forced = run(lookup(), DONE, options=ModelOptions(tool_choice="lookup"), answer=DONE)
    yield case("option/forced-then-free", "a forced call, and then the answer", "OPTION-03", SOLO, forced)
    agents = [
        Agent(id="router", tools=[LOOKUP], handoffs=["billing"], options=ModelOptions(max_tokens=444)),
        Agent(id="billing", tools=[REFUND], options=ModelOptions(max_tokens=666)),
    ]
    about = "two agents with limits of their own share a gateway"
    yield case("option/each-agents-own", about, "OPTION-01", agents, run(lookup(), handoff("billing"), DONE))


def _cache_marks(profile: Profile) -> Iterator[Scenario]:
    claim = "OPTION-05" if profile.support.needs_cache_marks else "WIRE-02"
    for name, wants in [("cache", True), ("no-cache", False)]:
        yield case(f"option/{name}", f"cache={wants}", claim, SOLO, run(DONE, options=ModelOptions(cache=wants)))
    calls = [lookup(f"order {number}") for number in range(5)]
    about = "cache marks in a conversation of six turns"
    yield case("option/cache-in-a-loop", about, claim, SOLO, run(*calls, DONE, options=ModelOptions(cache=True)))
