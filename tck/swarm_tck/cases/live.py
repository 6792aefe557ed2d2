"""Scenarios that a real model can follow. A reply here is not served: it is the call that the prompt asks for."""

from swarm_runtime import ModelOptions
from swarm_tck.model.scenario import Agent, Call, Reply, Run, Scenario, Tool, Values

_CONTEXT = Values(secrets={"token": "hunter-live-5c1e9a70b2d4"})
_WEATHER = Tool(
    name="get_weather",
    description="Get the weather in a city.",
    parameters={"type": "object", "properties": {"city": {"type": "string", "enum": ["Paris"]}}, "required": ["city"]},
)
_PLACE = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "country": {"type": "string"}},
    "required": ["city", "country"],
}


def _scenario(name: str, prompt: str, call: Call | None, *agents: Agent) -> Scenario:
    run = Run(prompt=prompt, context=_CONTEXT, replies=[Reply(calls=[call])] if call else [])
    return Scenario(id=name, agents=list(agents), runs=[run])


SCENARIOS = [
    _scenario("answer", "What is the capital of France?", None, Agent(id="guide", instructions="Answer briefly.")),
    _scenario(
        "typed-output",
        "What is the capital of France?",
        None,
        Agent(id="guide", instructions="Answer in JSON.", options=ModelOptions(output_schema=_PLACE, max_tokens=100)),
    ),
    _scenario(
        "tool-call",
        "What is the weather in Paris?",
        Call(tool="get_weather", arguments={"city": "Paris"}, returns="It is sunny in Paris, at 21 degrees."),
        Agent(id="guide", instructions="Use the tool once, then answer briefly.", tools=[_WEATHER]),
    ),
    _scenario(
        "handoff",
        "My invoice is wrong.",
        Call(handoff="billing"),
        Agent(id="router", instructions="Hand questions about invoices to billing.", handoffs=["billing"]),
        Agent(id="billing", description="Answers questions about invoices.", instructions="Answer briefly."),
    ),
]
