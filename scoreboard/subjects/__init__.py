"""The scoreboard's subjects. The subjects of one module share an environment, which its `.txt` file pins."""

import os
from pkgutil import resolve_name

from swarm_tck import GatewaySubject

CHAT, RESPONSES, MESSAGES = "openai-chat", "openai-responses", "anthropic-messages"
GEMINI, CONVERSE, OLLAMA = "gemini", "bedrock-converse", "ollama-chat"

# No library may trace, count its users, or look anything up.
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    AWS_MAX_ATTEMPTS="1",
    HAYSTACK_TELEMETRY_ENABLED="False",
    LANGSMITH_TRACING="false",
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_MODE="PRODUCTION",
    OPENAI_AGENTS_DISABLE_TRACING="1",
    PYDANTIC_AI_NO_VERSION_CHECK="1",
)


def entry(name, dialect, provider, build, **more):
    return GatewaySubject(name=name, dialect=dialect, provider=provider, build=build, **more)


def made(path, /, *arguments, **keywords):
    """Import a class only when its subject runs, so that one subject can run with its own library alone."""
    return resolve_name(path)(*arguments, **keywords)


def usual(path, **more):
    """Most classes take these three names."""
    return lambda e: made(path, model=e.model, base_url=e.base_url, api_key=e.api_key, **more)


def bedrock_client(endpoint):
    return made("swarm_adapters.bedrock_converse.subject:client_for", endpoint)


def __getattr__(name):
    """`--swarm-adapter subjects:MODULE/NAME` names one subject of one module."""
    module, slash, wanted = name.partition("/")
    if not slash:
        raise AttributeError(name)
    return next(each for each in resolve_name(f"subjects.{module}:SUBJECTS") if each.name == wanted)
