"""Replaces secrets, however they are encoded, with their names."""

import html
import json
import pickle
import re
import traceback
from base64 import b64encode
from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache
from itertools import product
from typing import Any
from urllib.parse import quote, quote_plus

from swarm_runtime.errors import RedactedError

_SHORTEST_UNIQUE = 8  # shorter text turns up inside ordinary words and numbers by chance
_SHORTEST_LINE = 16  # a shorter line of a key file, such as a brace, says nothing by itself
_GROUP_MARGIN = re.compile(r"^ +\| ", re.MULTILINE)
_URL_SAFE = str.maketrans("+/", "-_")
_PERCENT_ESCAPE = re.compile(r"%[0-9A-F]{2}")
_UNICODE_ESCAPE = re.compile(r"(?<=\\u)[0-9a-f]{4}")

# Thai, Chinese and the other scripts from U+0E00 up may put no space around a word, so their letters don't extend one.
_LETTER_OR_DIGIT = r"[^\W_\u0e00-\U0010ffff]"
_WORD_END = f"(?!{_LETTER_OR_DIGIT})"
# An escape such as `\n` or `%20` ends in a letter or a digit, and yet a new word starts after it.
_ESCAPES = (r"\\[bfnrt]", r"\\x[0-9a-fA-F]{2}", r"\\u[0-9a-fA-F]{4}", r"%[0-9a-fA-F]{2}", r"%25[0-9a-fA-F]{2}")
_WORD_START = "(?:" + "|".join([f"(?<!{_LETTER_OR_DIGIT})", *[f"(?<={escape})" for escape in _ESCAPES]]) + ")"
_LONGEST_ESCAPE = 6
_NO_MATCH = "(?!)"


@lru_cache(maxsize=1024)
def _spellings(secret: str) -> Mapping[str, str]:
    """Give each way in which the secret may be written, with the regular expression that finds it."""
    # A secret that was read from a file often comes with a final newline, which a tool then strips.
    stripped = secret.removeprefix("\ufeff").strip()
    if not stripped:
        return {}
    lines = stripped.splitlines()
    escaped = {line.strip() for line in lines if len(line.strip()) >= _SHORTEST_LINE}
    encoded: set[str] = set()
    for form in {secret, stripped, "\n".join(lines), "\r\n".join(lines), "".join(lines), " ".join(lines)}:
        written = _in_code(form) | _in_urls(form) | _in_markup(form)
        escaped |= written | {json.dumps(text)[1:-1] for text in written}
        encoded |= _in_base64_or_hex(form)
    pattern_for = _as_whole_word if len(stripped) < _SHORTEST_UNIQUE else re.escape
    return {text: pattern_for(text) for text in escaped} | {text: re.escape(text) for text in encoded}


def _bytes_of(secret: str) -> bytes:
    return secret.encode(errors="surrogatepass")


def _in_code(secret: str) -> set[str]:
    """The secret as it is, and as Python and JSON write it."""
    # `repr` escapes ' only beside a ".
    found = {secret, repr(secret)[1:-1], repr(f'"{secret}')[2:-1], repr(_bytes_of(secret))[2:-1]}
    for ascii_only in (True, False):
        text = json.dumps(secret, ensure_ascii=ascii_only)[1:-1]
        found |= {text, text.replace("/", "\\/")}
        # Go, Gson and .NET each escape some characters that are special in HTML, and .NET does so in upper case.
        for special in ("<>&", "<>&'", "<>&'=", "<>&'+`"):
            safe = text.translate({ord(character): f"\\u{ord(character):04x}" for character in special})
            found |= {safe, _UNICODE_ESCAPE.sub(lambda digits: digits[0].upper(), safe)}
    return found


def _in_urls(secret: str) -> set[str]:
    raw = _bytes_of(secret)
    # JavaScript's URL encoding spares five more characters than Python's.
    found = {quote(raw), quote(raw, safe=""), quote_plus(raw), quote(raw, safe="!*'()")}
    lower_case = {_PERCENT_ESCAPE.sub(lambda escape: escape[0].lower(), text) for text in found}
    twice = {quote(text, safe="") for text in found}
    return found | lower_case | twice


def _in_markup(secret: str) -> set[str]:
    """HTML and XML libraries agree on `&` and `<`, and differ on the other characters."""
    text = html.escape(secret, quote=False)
    found = {text.replace("&gt;", ">"), html.escape(html.escape(secret))}
    doubles, singles = ('"', "&quot;", "&#34;", "&#x22;"), ("'", "&#x27;", "&#39;", "&#039;", "&apos;")
    for double, single in product(doubles, singles):
        found.add(text.replace('"', double).replace("'", single))
    for character, escape in (("/", "&#x2F;"), ("=", "&#x3D;"), ("+", "&#43;"), ("+", "&#x2B;")):
        found |= {each.replace(character, escape) for each in found}
    found |= {each.encode("ascii", "xmlcharrefreplace").decode() for each in found}
    for by_number in ("&#{};", "&#x{:x};", "&#x{:X};"):
        for special in (r"""[&<>"']""", r"[^A-Za-z0-9]"):
            escapes = {ord(character): by_number.format(ord(character)) for character in re.findall(special, secret)}
            found.add(secret.translate(escapes))
    return found


def _in_base64_or_hex(secret: str) -> set[str]:
    raw = _bytes_of(secret)
    found = {b64encode(raw).decode()}
    # Inside a longer base64 text a secret starts at one of three offsets, and its edges mix with its neighbours.
    for offset, first in enumerate((0, 2, 3)):
        found.add(b64encode(bytes(offset) + raw).decode()[first : (offset + len(raw)) * 4 // 3])
    found |= {text.translate(_URL_SAFE) for text in found}
    if len(raw) >= _SHORTEST_UNIQUE:  # the hex of a short secret may be an ordinary number
        found |= {raw.hex(), raw.hex().upper()}
    return {text for text in found if len(text) >= _SHORTEST_UNIQUE}


def _as_whole_word(text: str) -> str:
    pattern = re.escape(text)
    if re.match(_LETTER_OR_DIGIT, text[0]):
        pattern = _WORD_START + pattern
    if re.match(_LETTER_OR_DIGIT, text[-1]):
        pattern += _WORD_END
    return pattern


def _as_pickled(value: object) -> str:
    """The text in an object's pickle, which includes attributes that its `repr` leaves out."""
    try:
        return pickle.dumps(value).decode(errors="replace")
    except Exception:  # what can't be pickled can't leak that way
        return ""


class Redactor:
    """Remembers each secret that it is shown, so a replaced or deleted one stays hidden."""

    __slots__ = ("_known", "_labels", "_longest", "_patterns", "_sorted")

    def __init__(self, secrets: Mapping[str, object] | None = None) -> None:
        self._known: set[str] = set()
        self._labels: dict[str, str] = {}
        self._patterns: dict[str, str] = {}
        self._sorted: list[str] = []  # the spellings in order, once a stream has needed them
        self._longest = 0
        self.learn(secrets or {})

    def __bool__(self) -> bool:
        return bool(self._labels)

    def copy(self) -> "Redactor":
        """Give a redactor that knows the same secrets, and learns new ones apart from this one."""
        copied = Redactor()
        copied._known, copied._labels, copied._patterns = set(self._known), dict(self._labels), dict(self._patterns)
        return copied

    def learn(self, secrets: Mapping[str, object]) -> bool:
        """Remember the secrets, and say whether any of them is new."""
        any_new = False
        for key, value in secrets.items():
            if value and (secret := str(value)) not in self._known:
                any_new = True
                self._known.add(secret)
                label, spellings = f"[secret:{key}]", _spellings(secret)
                self._labels |= dict.fromkeys(spellings, label)
                self._patterns |= spellings
                if secret not in label:
                    self._labels[label], self._patterns[label] = label, re.escape(label)
                self._sorted = []
        return any_new

    def text(self, text: str) -> str:
        for spelling in self._labels:
            if spelling in text:
                return self._search(text).sub(lambda found: self._labels[found[0]], text)
        return text

    def value(self, value: Any) -> Any:
        """Copy JSON-like data with each secret replaced. Another object that holds one becomes text."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, Mapping):
            return {self.value(key): self.value(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(item) for item in value]
        return self.text(repr(value)) if self._is_in(value) else value

    def is_in_bytes(self, data: bytes) -> bool:
        """Short spellings are not sought, since any large file holds them by chance."""
        return any(_bytes_of(each) in data for each in self._labels if len(each) >= _SHORTEST_UNIQUE)

    def entries(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Copy a dict with each secret replaced. A value that holds none is kept as it is, with its type."""
        return {self.value(key): self.value(item) if self._is_in(item) else item for key, item in values.items()}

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

    def settled(self, text: str, before: str = "", *, last: bool = False) -> tuple[str, str]:
        """Split streamed text into what is safe to show, redacted, and a tail that may begin a secret.

        `before` is the raw text that came ahead of it, which tells whether a word starts here.
        The `last` text of a stream has no tail.
        """
        if not self._labels:
            return text, ""
        before = before[-_LONGEST_ESCAPE:]
        text, position = before + text, len(before)
        cut = len(text) if last else self._start_of_tail(text, position)
        shown = ""
        for found in self._search(text).finditer(text, position):
            if found.end() > cut:
                cut = min(cut, found.start())
                break
            shown += text[position : found.start()] + self._labels[found[0]]
            position = found.end()
        return shown + text[position:cut], text[cut:]

    def _start_of_tail(self, text: str, first: int) -> int:
        # A whole spelling at the very end waits too, since the next piece may make it part of a longer word.
        if not self._sorted:
            self._sorted = sorted(self._labels)
            self._longest = max(map(len, self._sorted))
        for at in range(max(first, len(text) - self._longest), len(text)):
            tail = text[at:]
            # If any spelling starts with the tail, then the first one that sorts at or after the tail does.
            index = bisect_left(self._sorted, tail)
            if index < len(self._sorted) and self._sorted[index].startswith(tail):
                return at
        return len(text)

    def _is_in(self, value: object) -> bool:
        if not self._labels:
            return False
        shown = repr(value)
        if value is not None and not isinstance(value, int | float):
            shown += " " + _as_pickled(value)
        return self.text(shown) != shown

    def _search(self, text: str) -> re.Pattern[str]:
        """A pattern for the spellings that are in this text. One for them all would be slow to compile."""
        present = sorted([spelling for spelling in self._labels if spelling in text], key=len, reverse=True)
        return re.compile("|".join([self._patterns[spelling] for spelling in present]) or _NO_MATCH)
