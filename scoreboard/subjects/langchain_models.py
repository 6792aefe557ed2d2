from pkgutil import resolve_name

from subjects import CHAT, CONVERSE, GEMINI, MESSAGES, OLLAMA, RESPONSES, bedrock_client, entry, made, usual

OPENAI = "langchain_openai:ChatOpenAI"


def as_at_vendor(name, **settings):
    """At their vendor's own address, newer releases check for a cut stream unasked. Another URL switches that off."""

    def build(e):
        has_check = "require_finish_signal" in resolve_name(name).model_fields
        check = {"require_finish_signal": True} if has_check else {}
        return usual(name, max_retries=0, **settings, **check)(e)

    return build


def azure(e):
    settings = {"azure_endpoint": e.base_url, "api_key": e.api_key, "api_version": "2024-10-21", "max_retries": 0}
    return made("langchain_openai:AzureChatOpenAI", model=e.model, azure_deployment=e.model, **settings)


def aws(e):
    client = bedrock_client(e)
    return made("langchain_aws:ChatBedrockConverse", model=e.model, client=client, bedrock_client=client)


def mistral(e):
    return made(
        "langchain_mistralai:ChatMistralAI",
        model=e.model,
        base_url=f"{e.base_url}/v1",
        api_key=e.api_key,
        max_retries=1,
    )


def ollama(e):
    headers = {"authorization": f"Bearer {e.api_key}"}
    return made("langchain_ollama:ChatOllama", model=e.model, base_url=e.base_url, client_kwargs={"headers": headers})


SUBJECTS = [
    entry("langchain-openai", CHAT, "openai", as_at_vendor(OPENAI, stream_usage=True)),
    entry("langchain-openai-responses", RESPONSES, "openai", as_at_vendor(OPENAI, use_responses_api=True)),
    entry("langchain-openai-azure", CHAT, "azure", azure),
    entry("langchain-anthropic", MESSAGES, "anthropic", as_at_vendor("langchain_anthropic:ChatAnthropic")),
    entry(
        "langchain-google-genai",
        GEMINI,
        "google",
        usual("langchain_google_genai:ChatGoogleGenerativeAI", max_retries=1),
    ),
    entry("langchain-aws", CONVERSE, "bedrock", aws),
    entry("langchain-groq", CHAT, "groq", usual("langchain_groq:ChatGroq", max_retries=0)),
    entry("langchain-mistralai", CHAT, "mistral", mistral),
    entry("langchain-deepseek", CHAT, "deepseek", usual("langchain_deepseek:ChatDeepSeek", max_retries=0)),
    entry("langchain-ollama", OLLAMA, "ollama", ollama),
]
