"""Makes anyone's text safe to show on one line."""

LONGEST_TEXT = 400


def short(text: str, most: int = LONGEST_TEXT) -> str:
    """Shorten the text, and escape whatever would move a terminal's cursor or hide itself."""
    text = text if len(text) <= most else f"{text[:most]}... ({len(text)} characters)"
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
