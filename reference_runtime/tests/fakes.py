"""A scripted gateway, and short ways to run a swarm on it."""

import asyncio
import json

import pytest

from swarm_runtime import Agent, ModelReply, RunError, Stop, Swarm, Text, ToolCall

METHODS = ("complete", "acomplete", "stream", "astream")


def call(tool, /, **arguments):
    return ModelReply((ToolCall("", tool, json.dumps(arguments)),), Stop.TOOL_CALLS)


class Model:
    """Plays its script, then says "Done.". A step is text, a reply, an exception, or a function that gives one."""

    def __init__(self, *script, only=None, piece=3):
        self.script, self.piece = list(script), piece
        self.requests, self.open_streams = [], 0
        for name in METHODS:
            if only not in (None, name):
                setattr(self, name, None)

    def _reply(self, request):
        self.requests.append(request)
        step = self.script.pop(0) if self.script else "Done."
        step = step() if callable(step) else step
        if isinstance(step, BaseException):
            raise step
        return ModelReply((Text(step),)) if isinstance(step, str) else step

    def _pieces(self, request):
        self.open_streams += 1
        try:
            reply = self._reply(request)
            yield from (reply.text[at : at + self.piece] for at in range(0, len(reply.text), self.piece))
            yield reply
        finally:
            self.open_streams -= 1

    complete, stream = _reply, _pieces

    async def acomplete(self, request):
        return self._reply(request)

    async def astream(self, request):
        pieces = self._pieces(request)
        try:
            for piece in pieces:
                yield piece
        finally:
            pieces.close()


def solo(model, *tools, **options):
    return Swarm([Agent("a", model=model, tools=tools, **options)], entry="a")


def run(swarm, mode="run", prompt="Hi", **options):
    async def streamed():
        return await swarm.astream(prompt, **options).result()

    if mode.startswith("a"):
        return asyncio.run(streamed() if mode == "astream" else swarm.arun(prompt, **options))
    return swarm.stream(prompt, **options).result() if mode == "stream" else swarm.run(prompt, **options)


def failure(*arguments, **options):
    with pytest.raises(RunError) as caught:
        run(*arguments, **options)
    return caught.value


def names(events):
    return [type(event).__name__ for event in events]
