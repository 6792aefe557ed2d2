"""Makes requests with a bare SDK. As a program it makes those of a file, and imports nothing of the kit."""

import json
import sys
from contextlib import suppress
from pathlib import Path


def sender(dialect, base_url, api_key):
    """Give a function that passes a request's body to the SDK's usual method, and reads the whole reply."""
    makers = {"anthropic-messages": _anthropic, "ollama-chat": _ollama, "gemini": _gemini, "bedrock-converse": _bedrock}
    call = makers.get(dialect, _openai)(dialect, base_url, api_key)
    return lambda model, body, stream: list(call(model, body, stream)) if stream else call(model, body, stream)


def _openai(dialect, base_url, api_key):
    from openai import OpenAI

    client = OpenAI(base_url=base_url, api_key=api_key, max_retries=0)
    api = client.chat.completions if dialect == "openai-chat" else client.responses
    return lambda model, body, stream: api.create(**body | {"model": model})


def _anthropic(dialect, base_url, api_key):
    from anthropic import Anthropic

    client = Anthropic(base_url=base_url, api_key=api_key, max_retries=0)
    return lambda model, body, stream: client.messages.create(**body | {"model": model})


def _ollama(dialect, base_url, api_key):
    from ollama import Client

    client = Client(base_url)

    def call(model, body, stream):
        # The SDK's method has no arguments for these two fields.
        arguments = {key: value for key, value in body.items() if key not in ("truncate", "shift")}
        return client.chat(**arguments | {"model": model})

    return call


def _gemini(dialect, base_url, api_key):
    from google import genai

    client = genai.Client(vertexai=False, api_key=api_key, http_options={"base_url": base_url})

    def call(model, body, stream):
        config = {key: value for key, value in body.items() if key not in ("contents", "generationConfig")}
        config |= {**body.get("generationConfig", {}), "automatic_function_calling": {"disable": True}}
        method = client.models.generate_content_stream if stream else client.models.generate_content
        return method(model=model, contents=body["contents"], config=config)

    return call


def _bedrock(dialect, base_url, api_key):
    import boto3
    from botocore.config import Config

    keys = {"aws_access_key_id": "AKIDEXAMPLE", "aws_secret_access_key": api_key}
    config = Config(retries={"total_max_attempts": 1})
    client = boto3.client("bedrock-runtime", "us-east-1", endpoint_url=base_url, config=config, **keys)

    def call(model, body, stream):
        if stream:
            return client.converse_stream(modelId=model, **body)["stream"]
        return client.converse(modelId=model, **body)

    return call


if __name__ == "__main__":
    send = sender(sys.argv[1], sys.argv[2], "sk-benchmark")
    for number, (body, stream) in enumerate(json.loads(Path(sys.argv[3]).read_bytes())):
        with suppress(Exception):  # Many of the replies are errors on purpose.
            send(f"request-{number}-", body, stream)
