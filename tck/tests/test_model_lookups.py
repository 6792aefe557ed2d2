"""The official clients can look the kit's model up, as some libraries do when they are built."""

from contextlib import closing

import anthropic
import ollama
import openai
import pytest
from google import genai
from harness import bundled

from swarm_tck.harness.conversation import ConversationHarness


@pytest.fixture
def endpoint(dialect):
    with closing(ConversationHarness(bundled(dialect), timeout=5)) as harness:
        yield harness.endpoint


@pytest.mark.parametrize(
    ("dialect", "sdk", "kind"),
    [("openai-chat", openai, openai.OpenAI), ("anthropic-messages", anthropic, anthropic.Anthropic)],
)
def test_the_models_api_has_the_one_model(endpoint, sdk, kind):
    client = kind(base_url=endpoint.base_url, api_key=endpoint.api_key)
    [listed] = client.models.list()
    assert type(listed).model_validate(listed.to_dict()).id == endpoint.model
    assert client.models.retrieve(endpoint.model).id == endpoint.model
    with pytest.raises(sdk.NotFoundError):
        client.models.retrieve("another-model")


@pytest.mark.parametrize("dialect", ["gemini"])
def test_gemini_gives_the_limits_of_its_model(endpoint):
    client = genai.Client(api_key=endpoint.api_key, http_options={"base_url": endpoint.base_url})
    assert [each.name for each in client.models.list()] == [f"models/{endpoint.model}"]
    assert client.models.get(model=endpoint.model).output_token_limit > 0


@pytest.mark.parametrize("dialect", ["ollama-chat"])
def test_ollama_lists_and_shows_its_model(endpoint):
    client = ollama.Client(endpoint.base_url)
    assert [each.model for each in client.list().models] == [endpoint.model]
    assert "tools" in client.show(endpoint.model).capabilities
