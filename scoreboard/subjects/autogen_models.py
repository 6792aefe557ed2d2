from subjects import CHAT, MESSAGES, entry, usual

INFO = {"vision": True, "function_calling": True, "json_output": True, "structured_output": True, "family": "unknown"}
OPENAI = "autogen_ext.models.openai:OpenAIChatCompletionClient"
ANTHROPIC = "autogen_ext.models.anthropic:AnthropicChatCompletionClient"

SUBJECTS = [
    entry("autogen-openai", CHAT, "openai", usual(OPENAI, max_retries=0)),
    entry("autogen-anthropic", MESSAGES, "anthropic", usual(ANTHROPIC, max_retries=0, model_info=INFO)),
]
