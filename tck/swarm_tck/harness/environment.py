"""The environment variables by which providers' official SDKs find their server and their key."""

import os

from swarm_tck.subjects.base import Endpoint

# The names for the base URL, and those for the key. Any provider also gets NAME_BASE_URL and NAME_API_KEY.
_OF_DIALECTS = {
    "openai-chat": (["OPENAI_BASE_URL"], ["OPENAI_API_KEY"]),
    "openai-responses": (["OPENAI_BASE_URL"], ["OPENAI_API_KEY"]),
    "anthropic-messages": (["ANTHROPIC_BASE_URL"], ["ANTHROPIC_API_KEY"]),
    "gemini": (["GOOGLE_GEMINI_BASE_URL"], ["GOOGLE_API_KEY"]),
    "bedrock-converse": (["AWS_ENDPOINT_URL"], ["AWS_SECRET_ACCESS_KEY"]),
    "ollama-chat": (["OLLAMA_HOST"], ["OLLAMA_API_KEY"]),
}
_OF_AWS = {
    "AWS_ACCESS_KEY_ID": "swarm-tck",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_REGION": "us-east-1",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_EC2_METADATA_DISABLED": "true",
}


def variables_for(endpoint: Endpoint) -> dict[str, str]:
    urls, keys = _OF_DIALECTS[endpoint.dialect]
    others = _OF_AWS if endpoint.dialect == "bedrock-converse" else {}
    if endpoint.provider == "azure":
        urls, keys, others = ["AZURE_OPENAI_ENDPOINT"], ["AZURE_OPENAI_API_KEY"], {"OPENAI_API_VERSION": "2024-10-21"}
    name = endpoint.provider.upper()
    variables = dict.fromkeys([*urls, f"{name}_BASE_URL"], endpoint.base_url)
    return variables | dict.fromkeys([*keys, f"{name}_API_KEY"], endpoint.api_key) | others
