"""Checks a delegate's answer as its parent got it. It uses none of the runtime's code, and allows any marker."""

from os.path import commonprefix

_SAMPLE = 16
_MARKER_OPENERS = " \n.…[(<"


def cut_fault(answer: str, seen: str, limit: int) -> tuple[str, str] | None:
    """Give the requirement that is broken, and what was expected."""
    size, seen_size = len(answer.encode()), len(seen.encode(errors="replace"))
    if size <= limit:
        related = answer.strip()[:_SAMPLE] in seen or answer.strip()[-_SAMPLE:] in seen
        return None if seen == answer else ("DELEG-03" if related else "DELEG-02", "")
    kept = commonprefix([answer, seen])
    marker = seen[len(kept) :]
    if not seen:
        return "DELEG-02", "the start of the answer, and a marker"
    if kept == answer:
        return "DELEG-04", f"a cut, since the answer has {size} bytes and the limit is {limit}"
    if not kept:
        return "DELEG-04", "the start of the answer, and then a marker"
    if not marker.strip():
        return "DELEG-05", "a marker after the cut"
    if marker.startswith(("\ufffd", "\\x")) or "\ud800" <= marker[0] <= "\udfff":
        return "DELEG-05", "a cut between two characters"
    half = len(marker) // 2
    if (len(answer) - len(kept) > _SAMPLE and answer[-_SAMPLE:] in marker) or marker[:half] == marker[half:] != ".":
        return "DELEG-04", "the start of the answer, and one marker"
    # The marker's first characters may happen to match the answer's next ones.
    following = max(len(answer[at].encode()) for at in (len(kept), len(kept.rstrip(_MARKER_OPENERS))))
    if not limit - following < seen_size <= limit:
        return "DELEG-04", f"the longest prefix that fits {limit} bytes with its marker; this has {seen_size}"
    return None
