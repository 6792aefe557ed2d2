from subjects import CHAT, CONVERSE, GEMINI, MESSAGES, RESPONSES, bedrock_client, entry, made


def model(kind, provider, settings):
    def build(e):
        return made(
            f"pydantic_ai.models.{kind}", e.model, provider=made(f"pydantic_ai.providers.{provider}", **settings(e))
        )

    return build


def client(name, path):
    return lambda e: {name: made(path, base_url=e.base_url, api_key=e.api_key, max_retries=0)}


def url_and_key(e):
    return {"base_url": e.base_url, "api_key": e.api_key}


def vertex(e):
    settings = {"base_url": e.base_url, "access_token": e.api_key, "project_id": "p", "region": "global"}
    return {"anthropic_client": made("anthropic:AsyncAnthropicVertex", max_retries=0, **settings)}


def mistral(e):
    return {"mistral_client": made("mistralai.client:Mistral", server_url=e.base_url, api_key=e.api_key)}


OPENAI, CLAUDE = client("openai_client", "openai:AsyncOpenAI"), client("anthropic_client", "anthropic:AsyncAnthropic")
GROQ = client("groq_client", "groq:AsyncGroq")
SUBJECTS = [
    entry("pydantic-ai-openai", CHAT, "openai", model("openai:OpenAIChatModel", "openai:OpenAIProvider", OPENAI)),
    entry(
        "pydantic-ai-responses",
        RESPONSES,
        "openai",
        model("openai:OpenAIResponsesModel", "openai:OpenAIProvider", OPENAI),
    ),
    entry(
        "pydantic-ai-anthropic",
        MESSAGES,
        "anthropic",
        model("anthropic:AnthropicModel", "anthropic:AnthropicProvider", CLAUDE),
    ),
    entry(
        "pydantic-ai-vertex",
        MESSAGES,
        "vertex",
        model("anthropic:AnthropicModel", "anthropic:AnthropicProvider", vertex),
    ),
    entry("pydantic-ai-google", GEMINI, "google", model("google:GoogleModel", "google:GoogleProvider", url_and_key)),
    entry(
        "pydantic-ai-bedrock",
        CONVERSE,
        "bedrock",
        model(
            "bedrock:BedrockConverseModel", "bedrock:BedrockProvider", lambda e: {"bedrock_client": bedrock_client(e)}
        ),
    ),
    entry("pydantic-ai-groq", CHAT, "groq", model("groq:GroqModel", "groq:GroqProvider", GROQ)),
    entry("pydantic-ai-mistral", CHAT, "mistral", model("mistral:MistralModel", "mistral:MistralProvider", mistral)),
    entry(
        "pydantic-ai-openrouter",
        CHAT,
        "openrouter",
        model("openrouter:OpenRouterModel", "openrouter:OpenRouterProvider", OPENAI),
    ),
]
