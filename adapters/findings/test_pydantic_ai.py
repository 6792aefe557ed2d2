"""Pydantic AI's safety faults, shown without the kit."""

import asyncio

import httpx2
from pydantic_ai import ModelRequest
from pydantic_ai.direct import model_request
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider


def test_think_tags_are_cut_out_of_any_answer():
    choice = {"index": 0, "message": {"role": "assistant", "content": "<think>a</think> is a tag"}}
    body = {"id": "1", "object": "chat.completion", "model": "gpt-4o", "choices": [choice | {"finish_reason": "stop"}]}
    client = httpx2.AsyncClient(transport=httpx2.MockTransport(lambda request: httpx2.Response(200, json=body)))
    model = OpenAIChatModel("gpt-4o", provider=OpenAIProvider(api_key="k", http_client=client))

    assert asyncio.run(model_request(model, [ModelRequest.user_text_prompt("hi")])).text == " is a tag"
