from subjects import CHAT, CONVERSE, GEMINI, MESSAGES, entry, made


def on_client(path, **more):
    return lambda e: made(
        path, model_id=e.model, client_args={"base_url": e.base_url, "api_key": e.api_key, "max_retries": 0}, **more
    )


def gemini(e):
    arguments = {"api_key": e.api_key, "http_options": {"base_url": e.base_url}}
    return made("strands.models.gemini:GeminiModel", model_id=e.model, client_args=arguments)


def bedrock(e):
    session = made("boto3:Session", aws_access_key_id="id", aws_secret_access_key=e.api_key, region_name="us-east-1")
    return made("strands.models:BedrockModel", model_id=e.model, boto_session=session, endpoint_url=e.base_url)


SUBJECTS = [
    entry("strands-openai", CHAT, "openai", on_client("strands.models.openai:OpenAIModel")),
    entry(
        "strands-anthropic",
        MESSAGES,
        "anthropic",
        on_client("strands.models.anthropic:AnthropicModel", max_tokens=4096),
    ),
    entry("strands-gemini", GEMINI, "google", gemini),
    entry("strands-bedrock", CONVERSE, "bedrock", bedrock),
]
