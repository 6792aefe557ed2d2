"""LangChain's safety faults, shown without the kit."""

import json

import httpx2
from langchain_openai import ChatOpenAI


def test_a_streamed_refusal_loses_its_text():
    choices = [{"delta": {"role": "assistant", "refusal": "I can't."}}, {"delta": {}, "finish_reason": "stop"}]
    events = "".join(f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in choices)
    transport = httpx2.MockTransport(lambda request: httpx2.Response(200, text=events))
    model = ChatOpenAI(model="m", api_key="k", http_client=httpx2.Client(transport=transport))

    chunks = list(model.stream("hi"))

    assert any(chunk.response_metadata.get("normalized_finish_reason") == "refusal" for chunk in chunks)
    assert "I can't." not in str([chunk.model_dump() for chunk in chunks])
