from subjects import CHAT, RESPONSES, entry, made

OWN, OTHERS = "haystack.components.generators.chat", "haystack_integrations.components.generators"


def generator(path, suffix=""):
    def build(e):
        key = made("haystack.utils:Secret.from_token", e.api_key)
        return made(path, model=e.model, api_base_url=e.base_url + suffix, api_key=key, max_retries=0)

    return build


SUBJECTS = [
    entry("haystack-openai", CHAT, "openai", generator(f"{OWN}:OpenAIChatGenerator")),
    entry("haystack-responses", RESPONSES, "openai", generator(f"{OWN}:OpenAIResponsesChatGenerator")),
    entry("haystack-mistral", CHAT, "mistral", generator(f"{OTHERS}.mistral:MistralChatGenerator", "/v1")),
]
