from subjects import CHAT, RESPONSES, entry, made


def model(name):
    def build(e):
        return made(
            f"agents:{name}", e.model, made("openai:AsyncOpenAI", base_url=e.base_url, api_key=e.api_key, max_retries=0)
        )

    return build


SUBJECTS = [
    entry("openai-agents-responses", RESPONSES, "openai", model("OpenAIResponsesModel")),
    entry("openai-agents-chat", CHAT, "openai", model("OpenAIChatCompletionsModel")),
    entry("openai-agents-chat-compatible", CHAT, "compatible", model("OpenAIChatCompletionsModel")),
]
