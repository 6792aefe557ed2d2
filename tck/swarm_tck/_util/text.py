"""Makes anyone's text, and errors about it, fit to show on one line."""

import re

from pydantic import ValidationError

LONGEST_TEXT = 400


def short(text: str, most: int = LONGEST_TEXT) -> str:
    """Shorten the text, and escape whatever would move a terminal's cursor or hide itself."""
    text = text if len(text) <= most else f"{text[:most]}... ({len(text)} characters)"
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def same_start(first: str, second: str) -> int:
    """Count the characters that two texts begin with alike."""
    differences = (at for at, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))


def visible(line: str) -> str:
    """Name each character that can't be seen, in a way that can't be taken for one of JSON's escapes."""
    return line if line.isprintable() else "".join(c if c.isprintable() else f"<U+{ord(c):04X}>" for c in line)


def printable(text: str) -> str:
    """Make text of any length safe to print. GitHub Actions would obey a line that starts with `::` or holds `##[`."""
    escaped = "\n".join(short(line, len(line)) for line in text.expandtabs().split("\n"))
    return re.sub(r"(?m)^( *):(?=:)", r"\1: ", escaped).replace("##[", "## [")


def first_problem(error: ValidationError) -> str:
    """Name the field at fault, as in `runs[0].replies[1].text`, and what is wrong with it."""
    # A value that fits no branch of a union gets an error for each. The deepest says most.
    problems = error.errors()
    problem = max(
        (each for each in problems if each["loc"][:3] == problems[0]["loc"][:3]),
        key=lambda each: len(_steps(each["loc"])),
    )
    path = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in _steps(problem["loc"]))
    message = (
        "no such field" if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument") else problem["msg"]
    )
    shown = f" (it is {problem['input']!r:.60})" if problem["type"].endswith(("_type", "_parsing", "-value")) else ""
    return short(f"{path.removeprefix('.') or 'the file'}: {message.removeprefix('Value error, ')}{shown}")


def _steps(location: tuple[int | str, ...]) -> list[int | str]:
    """Leave out the steps that name a branch of a union, and no field."""
    return [step for step in location if step not in ("str", "list", "dict") and "[" not in str(step)]
