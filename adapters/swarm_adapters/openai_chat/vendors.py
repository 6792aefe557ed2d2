"""What a compatible vendor needs of a request, where that differs from OpenAI."""

import re
from dataclasses import dataclass, replace
from hashlib import blake2s
from math import inf
from typing import Any, Literal

from swarm_adapters.support import legal_id
from swarm_runtime import InvalidInputError

_LONGEST_ID = 40  # OpenAI takes 64 now, but its limit was 40 for long and may vary by model.


@dataclass(frozen=True, slots=True)
class Vendor:
    address: str = ""
    """A pattern for the base URLs by which it is known."""
    takes_back: tuple[str, ...] | None = None
    """The fields of reasoning that may go back to it. By default, any that a reply had."""
    needs_reasoning: bool = False
    """Each turn's reasoning goes back, and a tool turn with none has an empty `reasoning_content`."""
    has_short_ids: bool = False
    takes_stream_options: bool = True
    drops_references: bool = False
    token_field: str = "max_tokens"
    seed_field: str = "seed"
    most_stops: int | None = None
    highest_temperature: float = inf
    lacks: frozenset[str] = frozenset()
    """The features that it refuses or ignores."""
    takes_schema: Literal["always", "without tools", "never"] = "always"
    can_force: bool = True
    """It obeys a forced tool choice, also while the model reasons."""
    file_form: Literal["file", "file or URL", "document_url"] = "file"
    has_bare_audio: bool = False
    """Audio is a string, with no object around it."""
    nests_reasoning: bool = False
    """It takes an effort or a budget under `reasoning`, in place of `reasoning_effort`."""
    needs_cache_marks: bool = False
    checks_openai_models: bool = False

    def call_id(self, call_id: str) -> str:
        if not self.has_short_ids:
            return legal_id(call_id, _LONGEST_ID)
        if re.fullmatch(r"[a-zA-Z0-9]{9}", call_id):
            return call_id
        return blake2s(call_id.encode()).hexdigest()[:9]

    def accepted(self, fields: dict[str, Any]) -> dict[str, Any]:
        """A history may come from another vendor of this dialect, and the strict ones refuse its fields."""
        return {name: value for name, value in fields.items() if self.takes_back is None or name in self.takes_back}


ANY_VENDOR = Vendor()
_OPENAI = Vendor(token_field="max_completion_tokens", most_stops=4, checks_openai_models=True)
_IMAGES_ONLY = frozenset({"document", "audio"})
_VENDORS = {
    "compatible": ANY_VENDOR,
    "openai": replace(_OPENAI, address=r"//([\w-]+\.)?api\.openai\.com/"),
    "azure": replace(_OPENAI, address=r"\.azure\.(com|us|cn)/|/openai/deployments/"),
    "openrouter": Vendor(r"//openrouter\.ai/", file_form="file or URL", nests_reasoning=True, needs_cache_marks=True),
    "cerebras": Vendor(
        r"//api\.cerebras\.ai/", takes_back=("reasoning",), lacks=_IMAGES_ONLY, takes_schema="without tools"
    ),
    "deepseek": Vendor(
        r"//api\.deepseek\.com/",
        takes_back=("reasoning_content",),
        needs_reasoning=True,
        lacks=frozenset({"seed", "parallel_tool_calls", *_IMAGES_ONLY}),
        takes_schema="never",
        can_force=False,
    ),
    "google": Vendor(
        r"//generativelanguage\.googleapis\.com/", takes_back=("extra_content",), takes_schema="without tools"
    ),
    "groq": Vendor(
        r"//api\.groq\.com/",
        takes_back=("reasoning",),
        most_stops=4,
        highest_temperature=2,
        lacks=_IMAGES_ONLY,
        takes_schema="without tools",
    ),
    "mistral": Vendor(
        r"//(api|codestral)\.mistral\.ai/",
        takes_back=(),
        has_short_ids=True,
        takes_stream_options=False,
        seed_field="random_seed",
        file_form="document_url",
        has_bare_audio=True,
    ),
    "ollama": Vendor(
        r"//(ollama\.com|[^/]+:11434)/",
        drops_references=True,
        lacks=frozenset({"parallel_tool_calls", "media_url", *_IMAGES_ONLY}),
        takes_schema="without tools",
        can_force=False,
    ),
}


def vendor_named(name: str) -> Vendor:
    if name not in _VENDORS:
        raise InvalidInputError(f"{name!r} is not a known vendor. Use one of: {', '.join(sorted(_VENDORS))}")
    return _VENDORS[name]


def vendor_at(base_url: str) -> str:
    known = (name for name, vendor in _VENDORS.items() if vendor.address and re.search(vendor.address, f"{base_url}/"))
    return next(known, "compatible")
