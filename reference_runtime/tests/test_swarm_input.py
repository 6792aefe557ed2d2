import threading

import pytest
from fakes import Model, call, failure, run, solo

from swarm_runtime import Agent, Context, FunctionTool, InvalidInputError, Limits, Swarm
from swarm_runtime.limits import cut_to_fit

A = Agent("a", model=Model())


class AsyncSink:
    async def __call__(self, event): ...


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Swarm([A, A], entry="a"), "two agents have the id 'a'"),
        (lambda: Swarm([A], entry="b"), "entry agent 'b'"),
        (lambda: Swarm([A], entry="a", handoffs={"a": ["b"]}), "handoff target 'b'"),
        (lambda: Swarm([A], entry="a", delegates={"b": ["a"]}), "delegate source 'b'"),
        (lambda: Swarm([A], entry="a", handoffs={"a": "a"}), "must be a list"),
        (lambda: Swarm([Agent(" ", model=Model())], entry=" "), "not blank"),
        (lambda: solo("gpt"), "not a gateway"),
        (lambda: solo(Model(), instructions=None), "must be text"),
        (lambda: solo(Model(), FunctionTool(lambda: 1, name="handoff")), "reserved"),
        (lambda: solo(Model(), *[FunctionTool(lambda: 1, name="x")] * 2), "two tools named 'x'"),
        (lambda: Context({"k": 1}, secrets={"k": "v"}), "two visibilities"),
        (lambda: Context(secrets={"k": 1}), "must be a str"),
        (lambda: Limits(turns=0), "turns"),
        (lambda: Limits(corrections=True), "corrections"),
        (lambda: Limits(delegate_bytes=11), "delegate_bytes"),
        (lambda: Limits(model_timeout=float("nan")), "model_timeout"),
        (lambda: run(solo(Model()), context={}), "must be a Context"),
        (lambda: run(solo(Model()), limits={"turns": 1}), "must be a Limits"),
        (lambda: run(solo(Model()), history=None), "list of messages"),
        (lambda: run(solo(Model()), events=[]), "must be callable"),
        (lambda: run(solo(Model()), events=AsyncSink()), "must not be async"),
    ],
)
def test_bad_input_is_refused(build, message):
    with pytest.raises(InvalidInputError, match=message):
        build()


@pytest.mark.parametrize(
    "options", [{"prompt": " "}, {"prompt": None}, {"agent": "b"}, {"context": Context({"lock": threading.Lock()})}]
)
def test_a_bad_start_sends_nothing(options):
    model = Model()
    assert (failure(solo(model), **options).code, model.requests) == ("invalid_input", [])


def test_agents_and_edges_may_be_iterators():
    agents = [Agent("a", model=Model(call("handoff", target="b"))), Agent("b", model=Model())]
    assert run(Swarm(iter(agents), entry="a", handoffs={"a": iter(["b"])})).current_agent == "b"


def test_a_run_writes_to_its_own_context():
    context, model = Context({"cart": []}, internal={"tier": "{cart}"}), Model()
    swarm = solo(model, instructions="{cart} {tier} {other}", on_enter=lambda own: own.public["cart"].append(1))
    assert run(swarm, context=context).context.public == {"cart": [1]}
    assert context.public == {"cart": []}
    assert model.requests[0].instructions == "[1] {cart} {other}"


def test_a_run_has_its_own_limits():
    model = Model(call("x"), call("x"))
    assert (failure(solo(model), limits=Limits(turns=1)).code, len(model.requests)) == ("turn_limit", 1)


def test_a_cut_keeps_characters_whole():
    assert cut_to_fit("é" * 8, 16) == "é" * 8
    assert cut_to_fit("é" * 8, 15) == "é\n[truncated]"
