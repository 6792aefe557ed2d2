"""The runtime's CPU for each turn, beside four frameworks: an in-process model calls an async tool, then answers."""

import asyncio
import time
from itertools import count

from timing import faster, race, within

ids = count()


async def lookup(query: str) -> str:
    """Look a thing up."""
    return "found"


class Script:
    """Says whether the model should call the tool again."""

    def __init__(self, turns):
        self.turns, self.asked = turns, 0

    def calls(self):
        self.asked += 1
        return self.asked % self.turns != 0


def ours(script):
    from swarm_runtime import Agent, Limits, ModelReply, Swarm, Text, ToolCall

    class Model:
        async def acomplete(self, request):
            return ModelReply(
                (ToolCall(f"c{next(ids)}", "lookup", '{"query": "x"}') if script.calls() else Text("done"),)
            )

    swarm = Swarm(
        [Agent("a", model=Model(), instructions="Help.", tools=[lookup])], entry="a", limits=Limits(script.turns)
    )
    return lambda: swarm.aask("Hello")


def openai_agents(script):
    from agents import Agent, Model, ModelResponse, Runner, Usage, function_tool
    from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText

    class Fake(Model):
        stream_response = None

        async def get_response(self, *arguments, **named):
            if script.calls():
                item = ResponseFunctionToolCall(
                    type="function_call", call_id=f"c{next(ids)}", name="lookup", arguments='{"query": "x"}'
                )
            else:
                text = ResponseOutputText(type="output_text", text="done", annotations=[])
                item = ResponseOutputMessage(
                    id="m", type="message", role="assistant", status="completed", content=[text]
                )
            return ModelResponse([item], Usage(), None)

    agent = Agent("a", instructions="Help.", model=Fake(), tools=[function_tool(lookup)])

    async def run():
        return (await Runner.run(agent, "Hello", max_turns=script.turns)).final_output

    return run


def langgraph(script):
    from langchain.agents import create_agent
    from langchain_core.language_models import BaseChatModel
    from langchain_core.messages import AIMessage
    from langchain_core.outputs import ChatGeneration, ChatResult

    class Fake(BaseChatModel):
        @property
        def _llm_type(self):
            return "fake"

        def bind_tools(self, tools, **named):
            return self

        def _generate(self, *arguments, **named):
            calls = []
            if script.calls():
                calls.append({"id": f"c{next(ids)}", "name": "lookup", "args": {"query": "x"}})
            return ChatResult(
                generations=[ChatGeneration(message=AIMessage("" if calls else "done", tool_calls=calls))]
            )

        async def _agenerate(self, *arguments, **named):
            return self._generate()

    agent = create_agent(Fake(), [lookup], system_prompt="Help.")

    async def run():
        return (await agent.ainvoke({"messages": [("user", "Hello")]}))["messages"][-1].content

    return run


def pydantic_ai(script):
    from pydantic_ai import Agent, ModelResponse, RequestUsage, TextPart, ToolCallPart, UsageLimits
    from pydantic_ai.models.function import FunctionModel

    async def model(messages, info):
        part = ToolCallPart("lookup", '{"query": "x"}') if script.calls() else TextPart("done")
        return ModelResponse([part], usage=RequestUsage(input_tokens=1, output_tokens=1))

    agent = Agent(FunctionModel(model), instructions="Help.", tools=[lookup])

    async def run():
        return (await agent.run("Hello", usage_limits=UsageLimits(request_limit=script.turns))).output

    return run


def adk(script):
    from google.adk.agents import LlmAgent
    from google.adk.models import BaseLlm, LlmResponse
    from google.adk.runners import InMemoryRunner
    from google.genai import types

    class Fake(BaseLlm):
        async def generate_content_async(self, request, stream=False):
            part = (
                types.Part.from_function_call(name="lookup", args={"query": "x"})
                if script.calls()
                else types.Part(text="done")
            )
            usage = types.GenerateContentResponseUsageMetadata(prompt_token_count=1, candidates_token_count=1)
            yield LlmResponse(content=types.Content(role="model", parts=[part]), usage_metadata=usage)

    runner = InMemoryRunner(LlmAgent(name="a", model=Fake(model="fake"), instruction="Help.", tools=[lookup]))

    async def run():
        session = await runner.session_service.create_session(app_name=runner.app_name, user_id="u")
        prompt = types.Content(role="user", parts=[types.Part(text="Hello")])
        events = [event async for event in runner.run_async(user_id="u", session_id=session.id, new_message=prompt)]
        return events[-1].content.parts[0].text

    return run


def for_each_turn(turns, makers, loop):
    runs = max(1, 100 // turns)

    def batch(maker):
        run = maker(script := Script(turns))

        async def several():
            assert [await run() for _ in range(runs)] == ["done"] * runs
            assert script.asked % turns == 0

        return lambda: loop.run(several())

    seconds = race({maker.__name__: batch(maker) for maker in makers}, rounds=7, clock=time.process_time)
    return {name: taken / runs / turns for name, taken in seconds.items()}


def main():
    with asyncio.Runner() as loop:
        for turns in (4, 100):
            seconds = for_each_turn(turns, [ours, openai_agents, langgraph, pydantic_ai, adk], loop)
            mine = seconds.pop("ours")
            best = min(seconds, key=seconds.get)
            faster(f"CPU for each turn, of {turns}; the best of four frameworks", mine, best, seconds[best], 30)
        shorter, longer = (for_each_turn(turns, [ours], loop)["ours"] for turns in (100, 1000))
        within("CPU for each turn, of 1,000", longer, "itself at 100", shorter, 1.3)
