"""The weighted choice, several picks by a model, and the keys of a mapping in a rule."""

import asyncio

import pytest
from fakes import Model, call

from swarm_runtime import Context, InvalidInputError, ModelReply, Stop
from swarm_runtime.fanout import LLMRouter, Routing, RuleRouter, RunState, StepError, WeightedRouter

AGENTS = dict.fromkeys("abc", "")


def routing(**values):
    return Routing("run", RunState("Hi", Context(values)), AGENTS)


def test_shares_are_refused_as_chances_and_the_error_names_the_right_router():
    with pytest.raises(
        InvalidInputError, match=r"can't be 90\. To pick exactly one agent by weight, use WeightedChoice"
    ):
        WeightedRouter({"a": 90, "b": 10})


@pytest.mark.parametrize("only", ["complete", "stream", "acomplete"])
def test_several_agents_are_picked_with_one_request(only):
    model = Model(call("pick", agents=["c", "a", "c"]), only=only)
    assert asyncio.run(LLMRouter(model, most=3).aroute(routing())) == ["c", "a"]
    assert len(model.requests) == 1


def test_several_calls_cannot_pass_the_limit():
    parts = call("pick", agents=["a", "b"]).parts + call("pick", agents=["c"]).parts
    with pytest.raises(StepError, match="picked 3 agents"):
        LLMRouter(Model(ModelReply(parts, Stop.TOOL_CALLS)), most=2).route(routing())


def test_a_key_can_be_followed_by_a_method():
    rules = {"a": "user.plan.lower().startswith(user.prefix)", "b": "user.get('age', 1) % 2 == 0"}
    assert RuleRouter(rules).route(routing(user={"plan": "GOLD", "prefix": "go"})) == ["a"]


@pytest.mark.parametrize("rule", ["'%999999999d' % 1", "query.format", "user.missing", "user.plan.upper"])
def test_a_rule_reaches_no_attribute_and_formats_no_text(rule):
    with pytest.raises(StepError, match="the rule of 'a' failed"):
        RuleRouter({"a": rule}).route(routing(user={"plan": "gold"}))
