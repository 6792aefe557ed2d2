"""Makes each of LangChain's chat models, and the replies that suit it."""

import replies
from langchain_anthropic import ChatAnthropic
from langchain_aws import ChatBedrockConverse
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langchain_deepseek import ChatDeepSeek
from langchain_google_genai import ChatGoogleGenerativeAI
from langchain_groq import ChatGroq
from langchain_mistralai import ChatMistralAI
from langchain_ollama import ChatOllama
from langchain_openai import AzureChatOpenAI, ChatOpenAI

KEYED = {"api_key": replies.KEY}
AWS = {"region_name": "us-east-1", "aws_access_key_id": "id", "aws_secret_access_key": "secret"}
MODELS = {
    "openai": (ChatOpenAI, "gpt-4.1-mini", KEYED),
    "responses": (ChatOpenAI, "gpt-5-mini", KEYED | {"use_responses_api": True}),
    "azure": (AzureChatOpenAI, "gpt-4.1-mini", KEYED | {"api_version": "2024-10-21"}),
    "anthropic": (ChatAnthropic, "claude-sonnet-4-6", KEYED),
    "google": (ChatGoogleGenerativeAI, "gemini-3-flash-preview", KEYED),
    "aws": (ChatBedrockConverse, "us.anthropic.claude-sonnet-4-5-20250929-v1:0", AWS),
    "groq": (ChatGroq, "openai/gpt-oss-120b", KEYED),
    "mistral": (ChatMistralAI, "voxtral-small-latest", KEYED),
    "deepseek": (ChatDeepSeek, "deepseek-v4-flash", KEYED),
    "ollama": (ChatOllama, "qwen3:8b", {}),
}
CHAT_COMPLETIONS = ["openai", "azure", "groq", "mistral", "deepseek"]
ANSWERS = {
    **dict.fromkeys(CHAT_COMPLETIONS, replies.chat(content="Hi")),
    "responses": replies.response(replies.output_text("Hi")),
    "anthropic": replies.message({"type": "text", "text": "Hi"}),
    "google": replies.candidate({"text": "Hi"}),
    "aws": replies.converse({"text": "Hi"}),
    "ollama": replies.ollama(content="Hi"),
}


def chat_model(name, provider, **settings):
    kind, model, usual = MODELS[name]
    address = {"azure": "azure_endpoint", "deepseek": "api_base"}.get(name, "base_url")
    return kind(model=model, **{address: provider.url}, **usual, **settings)


def sent(name, provider, messages="Hello", *, bound=None, stop=None, **settings):
    """Make one call, and give the body of its request."""
    provider.answer(ANSWERS[name])
    model = chat_model(name, provider, **settings)
    (model.bind_tools(**bound) if bound else model).invoke(messages, stop=stop)
    return provider.requests[-1]


def tool(**properties):
    parameters = {"type": "object", "properties": properties}
    return {"type": "function", "function": {"name": "lookup", "description": "Look it up.", "parameters": parameters}}


def history(text="", result="Done", call_id="call00001", status="success"):
    turn = AIMessage(text, tool_calls=[{"name": "lookup", "args": {}, "id": call_id}])
    return [HumanMessage("Hello"), turn, ToolMessage(result, tool_call_id=call_id, status=status)]


def after(reply):
    """The conversation once the reply's call has run."""
    return [HumanMessage("Hello"), reply, ToolMessage("Done", tool_call_id=reply.tool_calls[0]["id"])]


def stream_of(name, events):
    if name == "aws":
        return replies.event_stream(events), replies.EVENT_STREAM
    return (replies.ndjson(events), replies.NDJSON) if name == "ollama" else (replies.sse(events), replies.SSE)


def joined(model):
    first, *others = model.stream("Hello")
    return sum(others, first)
