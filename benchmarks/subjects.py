"""Subjects whose whole runs are timed: two libraries with their default retries, and a gateway with many faults."""

from dataclasses import replace
from pkgutil import resolve_name

from swarm_runtime import Text, UserMessage
from swarm_tck import GatewaySubject


def _groq(endpoint):
    from langchain_groq import ChatGroq

    return ChatGroq(model=endpoint.model, base_url=endpoint.base_url, api_key=endpoint.api_key)


def _aws(endpoint):
    from langchain_aws import ChatBedrockConverse

    keys = {"aws_access_key_id": "AKIDEXAMPLE", "aws_secret_access_key": endpoint.api_key}
    return ChatBedrockConverse(model=endpoint.model, base_url=endpoint.base_url, region_name="us-east-1", **keys)


class _Faulty:
    """It cuts results short, and adds a mark to each prompt and each answer."""

    def __init__(self, endpoint):
        self._inner = resolve_name("swarm_adapters.openai_chat.subject:subject").build(endpoint)
        self.features = self._inner.features

    def complete(self, request):
        return _marked(self._inner.complete(_changed(request)))

    async def acomplete(self, request):
        return _marked(await self._inner.acomplete(_changed(request)))

    def stream(self, request):
        yield from map(_marked, self._inner.stream(_changed(request)))

    async def astream(self, request):
        async for piece in self._inner.astream(_changed(request)):
            yield _marked(piece)


def _changed(request):
    def change(message):
        if message.role == "tool" and not message.parts:
            return replace(message, content=message.content[:10])
        return UserMessage(f"{message.text}!") if message.role == "user" and not message.parts else message

    return replace(request, messages=tuple(map(change, request.messages)))


def _marked(piece):
    return piece if isinstance(piece, str) or piece.calls else replace(piece, parts=(Text(f"{piece.text}!"),))


groq = GatewaySubject(name="langchain-groq", dialect="openai-chat", provider="groq", build=_groq)
aws = GatewaySubject(name="langchain-aws", dialect="bedrock-converse", provider="bedrock", build=_aws)
faulty = GatewaySubject(name="faulty", dialect="openai-chat", build=_Faulty)
