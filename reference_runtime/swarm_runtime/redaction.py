"""Replaces secrets, however they are encoded, with their names."""

import json
import re
import traceback
from base64 import b64encode
from collections.abc import Mapping
from functools import lru_cache
from typing import Any
from urllib.parse import quote, quote_plus

from swarm_runtime.errors import RedactedError

_SHORTEST_BASE64_PIECE = 8  # shorter ones turn up in ordinary text by chance
_GROUP_MARGIN = re.compile(r"^ +\| ", re.MULTILINE)
_URL_SAFE = str.maketrans("+/", "-_")


@lru_cache(maxsize=1024)
def _spellings(secret: str) -> frozenset[str]:
    raw = secret.encode(errors="surrogatepass")
    escaped = {secret, repr(secret)[1:-1], repr(raw)[2:-1], quote(raw), quote(raw, safe=""), quote_plus(raw)}
    # `repr` escapes ' only beside a ", and JavaScript's URL encoding spares five more characters.
    escaped |= {repr(f'"{secret}')[2:-1], quote(raw, safe="!*'()")}
    escaped |= {json.dumps(secret, ensure_ascii=ascii_only)[1:-1] for ascii_only in (True, False)}
    escaped |= {json.dumps(text)[1:-1] for text in escaped} | {json.dumps(secret)[1:-1].replace("/", "\\/")}
    # Inside a longer base64 text a secret starts at one of three offsets, and its edges mix with its neighbours.
    pieces = {b64encode(bytes(pad) + raw).decode()[(0, 2, 3)[pad] : (pad + len(raw)) * 4 // 3] for pad in range(3)}
    pieces = {piece for piece in pieces | {b64encode(raw).decode()} if len(piece) >= _SHORTEST_BASE64_PIECE}
    return frozenset(escaped | pieces | {piece.translate(_URL_SAFE) for piece in pieces})


class Redactor:
    """Remembers each secret that it is shown, so a replaced or deleted one stays hidden."""

    __slots__ = ("_known", "_labels", "_pattern")

    def __init__(self, secrets: Mapping[str, object] | None = None) -> None:
        self._known: set[str] = set()
        self._labels: dict[str, str] = {}
        self._pattern: re.Pattern[str] | None = None
        self.learn(secrets or {})

    def __bool__(self) -> bool:
        return bool(self._labels)

    def learn(self, secrets: Mapping[str, object]) -> None:
        for key, value in secrets.items():
            if value and (secret := str(value)) not in self._known:
                self._known.add(secret)
                label = f"[secret:{key}]"
                self._labels |= dict.fromkeys(_spellings(secret), label)
                if secret not in label:
                    self._labels[label] = label
                self._pattern = None

    def text(self, text: str) -> str:
        for spelling in self._labels:
            if spelling in text:
                return self._search().sub(lambda found: self._labels[found[0]], text)
        return text

    def value(self, value: Any) -> Any:
        """Copy JSON-like data with each secret replaced. Another object that shows one becomes text."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, Mapping):
            return {self.value(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(item) for item in value]
        shown = repr(value) if self._labels else ""
        return value if (hidden := self.text(shown)) == shown else hidden

    def error(self, error: BaseException) -> BaseException:
        """Give the error itself, or a stand-in where printing it would show a secret."""
        if not self._labels:
            return error
        # An exception group's margin would break up a secret of several lines.
        printed = _GROUP_MARGIN.sub("", "".join(traceback.format_exception(error)))
        hidden = self.text(printed)
        if hidden == printed and self.text(repr(error)) == repr(error):
            return error
        return RedactedError(f"\n{hidden.rstrip()}")

    def settled(self, text: str) -> tuple[str, str]:
        """Split streamed text into what is safe to show, redacted, and a tail that may begin a secret."""
        if not self._labels:
            return text, ""
        first = max(0, len(text) - max(map(len, self._labels)) + 1)
        cut = next(
            (at for at in range(first, len(text)) if any(s.startswith(text[at:]) for s in self._labels)), len(text)
        )
        cut = next((found.start() for found in self._search().finditer(text) if found.start() < cut < found.end()), cut)
        return self.text(text[:cut]), text[cut:]

    def _search(self) -> re.Pattern[str]:
        if self._pattern is None:
            self._pattern = re.compile("|".join(map(re.escape, sorted(self._labels, key=len, reverse=True))))
        return self._pattern
