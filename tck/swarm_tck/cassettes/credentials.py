"""Finds credentials that were recorded by mistake."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl

from swarm_tck.cassettes.files import Interaction

_HOLDERS = re.compile(
    r"authorization|(api[-_]?)?key|(x-(goog-)?)api-key|.*(access|security|auth)[-_]token|.*subscription-key"
)
_TOKEN = re.compile(r"(?=[\w+/=.-]*\d)(?=[\w+/=.-]*[A-Za-z])[\w+/=.-]{20,}")
# Bounded on both sides, since signatures and encrypted reasoning hold such runs by chance.
_KNOWN_KEY = re.compile(
    r"(?<![\w+/-])(?:sk-[\w-]{20,200}|gsk_\w{40,60}|hf_[A-Za-z]{30,40}|AIza[\w-]{35}|A[KS]IA[A-Z0-9]{16})(?![\w+-])"
)
_PLACEHOLDER = re.compile(r"redact|filter|dummy|fake|mock|test[-_]|example|placeholder|scrub|xxxx", re.IGNORECASE)


def leaks(interaction: Interaction) -> dict[str, str]:
    """Each credential, and where it is."""
    found: dict[str, str] = {}
    for where, name, text in _places(interaction):
        tokens = _KNOWN_KEY.findall(text) or (_TOKEN.findall(text) if _HOLDERS.fullmatch(name) else [])
        for token in tokens[:1] if name else tokens:
            if not _PLACEHOLDER.search(token):
                found.setdefault(token, where)
    return found


def _places(interaction: Interaction) -> Iterator[tuple[str, str, str]]:
    for name, value in parse_qsl(interaction.request.target.partition("?")[2]):
        yield f"the URL's `{name}`", name.lower(), value
    for side, message in (("request", interaction.request), ("response", interaction.response)):
        yield from ((f"the {side}'s header {name}", name, value) for name, value in message.headers.items())
        yield f"the {side}'s body", "", message.body.decode(errors="replace").replace("\\n", " ")
