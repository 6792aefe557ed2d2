"""Finds credentials that were recorded by mistake."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, unquote

from swarm_tck.cassettes.files import Interaction

_HOLDERS = re.compile(
    r"key|.*(auth(orization)?|(api|subscription)[-_]?key|(access|security|auth|refresh|session)[-_]?token|client_secret)"
)
_FIELD = re.compile(r'"(\w{1,40})": ?"([^"]*)"|(?:^|&)(\w{1,40})=([^&\s]*)')
_TOKEN = re.compile(r"(?=[\w+/=.-]*\d)(?=[\w+/=.-]*[A-Za-z])[\w+/=.-]{20,}")
# Bounded on both sides, since signatures and encrypted reasoning hold such runs by chance.
_KNOWN_KEY = re.compile(
    r"(?<![\w+/-])(?:sk-(?=[\w-]*\d)[\w-]{20,200}|gsk_\w{40,60}|hf_[A-Za-z]{30,40}|AIza[\w-]{35}|A[KS]IA[A-Z0-9]{16})(?![\w+-])"
)
_PLACEHOLDER = re.compile(r"redact|filter|dummy|fake|mock|test[-_]|example|placeholder|scrub|xxxx", re.IGNORECASE)


def leaks(interaction: Interaction) -> dict[str, str]:
    """Each credential, and where it is."""
    found: dict[str, str] = {}
    for where, name, text in _places(interaction):
        holds = _HOLDERS.fullmatch(name) and not text.startswith("AWS4-")  # a signature is no credential
        tokens = _KNOWN_KEY.findall(text) or (_TOKEN.findall(text) if holds else [])
        for token in tokens[:1] if name else tokens:
            if not _PLACEHOLDER.search(token):
                found.setdefault(token, where)
    return found


def _places(interaction: Interaction) -> Iterator[tuple[str, str, str]]:
    yield "the URL's password", "key", interaction.url_password
    for name, value in parse_qsl(interaction.request.target.partition("?")[2]):
        yield f"the URL's `{name}`", name.lower(), value
    for side, message in (("request", interaction.request), ("response", interaction.response)):
        yield from ((f"the {side}'s header {name}", name, value) for name, value in message.headers.items())
        body = message.body.decode(errors="replace").replace("\\n", " ")
        yield f"the {side}'s body", "", body
        for match in _FIELD.finditer(body):
            if (name := (match[1] or match[3]).lower()) != "key":  # in a body, that is any map's key
                yield f"the {side}'s `{name}`", name, match[2] or unquote(match[4] or "")
