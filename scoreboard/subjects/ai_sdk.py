import shutil
import sys
from pathlib import Path

from subjects import CHAT, GEMINI, MESSAGES, RESPONSES
from swarm_adapters.bridges.ai_sdk import command
from swarm_tck import CommandSubject

# The npm packages are installed in this environment's own folder, and the module must lie beside them.
MODULE = Path(sys.prefix) / "ai_sdk.mjs"


def entry(name, dialect, provider, *arguments):
    shutil.copy(Path(__file__).with_suffix(".mjs"), MODULE)
    return CommandSubject(name=name, dialect=dialect, provider=provider, command=command(MODULE, *arguments))


SUBJECTS = [
    entry("ai-sdk-openai", CHAT, "openai", "@ai-sdk/openai", "createOpenAI", "chat"),
    entry("ai-sdk-responses", RESPONSES, "openai", "@ai-sdk/openai", "createOpenAI", "responses"),
    entry("ai-sdk-anthropic", MESSAGES, "anthropic", "@ai-sdk/anthropic", "createAnthropic", "languageModel", "/v1"),
    entry("ai-sdk-google", GEMINI, "google", "@ai-sdk/google", "createGoogleGenerativeAI", "languageModel", "/v1beta"),
    entry("ai-sdk-mistral", CHAT, "mistral", "@ai-sdk/mistral", "createMistral", "languageModel", "/v1"),
]
