"""What the faulty and the correct gateways with features share."""

import json
from hashlib import sha256

CHAT, RESPONSES, ANTHROPIC = "openai-chat", "openai-responses", "anthropic-messages"
GEMINI, BEDROCK, OLLAMA = "gemini", "bedrock-converse", "ollama-chat"
SONNET_ON_BEDROCK = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"


def documents_in(body):
    """Give each document of a Converse request, also those in results."""
    blocks = [block for turn in body["messages"] for block in turn["content"]]
    blocks += [inner for block in blocks for inner in block.get("toolResult", {}).get("content", ())]
    return [block["document"] for block in blocks if "document" in block]


def digest_of(document):
    return sha256(json.dumps(document["source"]).encode()).hexdigest()[:16]


def mark_for_caching(block):
    block["cache_control"] = {"type": "ephemeral"}


def mark_system_and_tools(body):
    if isinstance(body.get("system"), str):
        body["system"] = [{"type": "text", "text": body["system"]}]
    for name in ("system", "tools"):
        if body.get(name):
            mark_for_caching(body[name][-1])
