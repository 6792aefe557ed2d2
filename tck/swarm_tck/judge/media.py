"""Compares the media in a request with those of its call, and gives both conversations without them.

A conversation is cut into stretches: what lies between two turns of the model. In each, the media of the results come
first, in their results or moved behind them, and then the user's own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from hashlib import sha256
from itertools import zip_longest

from swarm_runtime import Media, Message, Reasoning, Text, ToolCall, ToolResult, UserMessage
from swarm_runtime.messages import InputPart
from swarm_tck.judge import tolerances
from swarm_tck.judge.checks import Check, Place
from swarm_tck.judge.kinds import Kind, When
from swarm_tck.judge.situations import RunPair
from swarm_tck.model.wire import Content, Located, WireResult, flattened, media_in, text_of


@dataclass(slots=True)
class _Stretch:
    before: list[Located[Content]] = field(default_factory=list)
    """The model's turn that it follows."""
    results: list[Located[ToolResult]] = field(default_factory=list)
    said: list[Located[Content]] = field(default_factory=list)


def without_media(messages: Sequence[Message]) -> Iterator[Message]:
    """The texts between a user's media stay apart, since a client may have to put whitespace between them."""
    for each in messages:
        if each.role == "user" and each.parts:
            yield from (UserMessage(part.text) for part in each.parts if part.kind == "text")
        else:
            yield each if each.role == "assistant" or not each.parts else replace(each, parts=())


def compare(
    pair: RunPair, place: Place, messages: Sequence[Message], contents: list[Located[Content]]
) -> tuple[list[Check], list[Located[Content]]]:
    """Also give the request's contents without media, and without the labels that tie moved media to their results."""
    wanted, contents = _stretches(flattened(messages)), _with_quoted_files(messages, contents)
    seen = _stretches(
        _without_fillers(
            contents,
            {text.text.strip() for m in messages if m.role == "assistant" for text in m.parts if text.kind == "text"},
        )
    )
    checks: list[Check] = []
    for number, (told, sent) in enumerate(zip_longest(wanted, seen, fillvalue=_Stretch()), 1):
        here = place.during({When.EARLIER_TURN: number < len(wanted)})
        sent.results = _with_texts_inside(told, _joined(told, sent))
        if len(sent.results) <= len(told.results):  # Results that outnumber their calls are a fault of pairing.
            checks += _results(pair, here.during({When.IN_RESULT: True}), told, sent)
        checks += _same_media(here, _parts(told.said), sent.said, is_placed=pair.profile.dialect.places_media)
    rest: list[Located[Content]] = []
    for each in seen:
        rest += [*each.before, *(Located(where, replace(result, parts=())) for where, result in each.results)]
        rest += [said for said in each.said if not media_in(said.value)]
    return checks, rest


def _with_quoted_files(messages: Sequence[Message], contents: list[Located[Content]]) -> list[Located[Content]]:
    """A text file means the same when it is quoted whole in a part of its own."""
    files = [
        media for each in messages if each.role == "user" for media in each.media if _is_text(media) and media.data
    ]
    own_texts = [part.text for each in messages if each.role == "user" for part in each.parts if part.kind == "text"]
    found = []
    for where, value in contents:
        if isinstance(value, UserMessage) and not any(text in value.text for text in own_texts):
            quoted = [media for media in files if (media.data or b"") in value.text.encode(errors="replace")]
            value = UserMessage.of(quoted) if len(quoted) == 1 else value
        found.append(Located[Content](where, value))
    return found


def _is_text(media: Media) -> bool:
    return media.media_type.startswith("text/")


def _without_fillers(contents: list[Located[Content]], model_texts: set[str]) -> list[Located[Content]]:
    """Some providers take no media beside results, so a few words of the assistant's may come between."""
    fillers = [
        middle
        for first, middle, last in zip(contents, contents[1:], contents[2:], strict=False)
        if isinstance(first.value, ToolResult) and isinstance(last.value, UserMessage)
        if isinstance(middle.value, Text) and middle.value.text.strip() not in model_texts
    ]
    return [each for each in contents if not any(each is filler for filler in fillers)]


def _stretches(contents: list[Located[Content]]) -> list[_Stretch]:
    found = [_Stretch()]
    for where, value in contents:
        if isinstance(value, Text | Reasoning | ToolCall):
            if found[-1].results or found[-1].said:
                found.append(_Stretch())
            found[-1].before.append(Located(where, value))
        elif isinstance(value, ToolResult):
            found[-1].results.append(Located(where, value))
        else:
            found[-1].said.append(Located(where, value))
    for each in found:  # Results may come in any order.
        ids = [value.id for _, value in each.before if isinstance(value, ToolCall)]
        if all(ids) and {result.call_id for _, result in each.results} == set(ids):
            each.results.sort(key=lambda result: ids.index(result.value.call_id))
    return found


def _joined(told: _Stretch, sent: _Stretch) -> list[Located[ToolResult]]:
    """Where results have no ids, the parts of the only result of a turn may each have a message of their own."""
    has_one_result = len(told.results) == 1 and told.results[0].value.media
    if not has_one_result or len(sent.results) < 2 or any(result.call_id for _, result in sent.results):
        return sent.results
    parts = [part for _, result in sent.results for part in result.parts or [Text(result.content)]]
    where, first = sent.results[0]
    return [Located(where, replace(first, content="", parts=tuple(parts)))]


def _with_texts_inside(told: _Stretch, results: list[Located[ToolResult]]) -> list[Located[ToolResult]]:
    """A text of a result means the same when it is attached to that result as a text file."""
    texts = {part.text.encode(): part for _, each in told.results for part in each.parts if part.kind == "text"}
    found = []
    for where, result in results:
        parts = [texts.get(p.data or b"", p) if p.kind == "media" and _is_text(p) else p for p in result.parts]
        found.append(Located(where, replace(result, parts=tuple(parts))))
    return found


def _results(pair: RunPair, place: Place, told: _Stretch, sent: _Stretch) -> Iterator[Check]:
    """Compare, and put each result of `sent` into the form that it would have had with no media."""
    moved = [
        media
        for (_, wanted), (_, seen) in zip(told.results, sent.results, strict=False)
        for media in _split(wanted, seen)[1]
    ]
    behind = _take_moved(told, sent, len(moved))
    labels = "".join(text_of(value) for _, value in behind)
    for at, ((_, wanted), (where, seen)) in enumerate(zip(told.results, sent.results, strict=False)):
        if seen.media:
            is_whole = len(seen.media) >= len(wanted.media)
            is_placed = (
                is_whole and pair.profile.dialect.places_media and not (isinstance(seen, WireResult) and seen.is_json)
            )
            expected = wanted.parts if is_whole else _split(wanted, seen)[0]
            inside = [Located[Content](where, UserMessage.of([part])) for part in seen.parts]
            yield from _same_media(place, expected, inside, is_placed=is_placed)
        told_anywhere = tolerances.unwrapped(seen) + labels
        texts = [part.text.strip() for part in wanted.parts if part.kind == "text"]
        if wanted.parts and all(tolerances.spelling_in(told_anywhere, text) in told_anywhere for text in texts):
            sent.results[at] = Located(where, replace(seen, content=wanted.content, parts=()))
    if moved:
        yield from _same_media(place, moved, behind, is_placed=False)


def _split(wanted: ToolResult, seen: ToolResult) -> tuple[list[Media], list[Media]]:
    """Give the media that should be in the result, and those that should be behind it. Each type may go its own way."""
    types = {media.media_type for media in seen.media}
    inside = [media for media in wanted.media if media.media_type in types]
    if len(inside) == len(seen.media):
        return inside, [media for media in wanted.media if media.media_type not in types]
    return wanted.media[: len(seen.media)], wanted.media[len(seen.media) :]


def _take_moved(told: _Stretch, sent: _Stretch, count: int) -> list[Located[Content]]:
    """Take from the user's contents those that carry this many media of results, with their labels."""
    if not count:
        return []
    own = [value for _, value in told.said]
    is_media = [at for at, (_, value) in enumerate(sent.said) if media_in(value)]
    end = is_media[:count][-1] + 1 if is_media else 0
    while end < len(sent.said) and not media_in(sent.said[end].value):
        if own and (media_in(own[0]) or text_of(own[0]).strip() in text_of(sent.said[end].value)):
            break
        end += 1
    taken, sent.said = sent.said[:end], sent.said[end:]
    return taken


def _parts(contents: Sequence[Located[Content]]) -> list[InputPart]:
    parts: list[InputPart] = []
    for _, value in contents:
        parts += media_in(value)
        if not media_in(value):
            parts.append(Text(text_of(value)))
    return parts


def _same_media(
    place: Place, wanted: Sequence[InputPart], seen: list[Located[Content]], *, is_placed: bool
) -> Iterator[Check]:
    places = [where for where, value in seen if media_in(value)]
    text = "".join(text_of(value) for _, value in seen)
    for told, sent, at in zip_longest(_placed(wanted), _placed(_parts(seen)), places):
        where = f"at {at}" if at else "in the conversation"
        if not sent:
            is_text = (told[0].url or told[0].base64[:40]) in text
            yield place.failed(
                Kind.MEDIA,
                where,
                _shown(told[0]),
                "it as text" if is_text else "none",
                detail="as text" if is_text else "missing",
            )
        elif not told:
            yield place.failed(Kind.MEDIA, where, "no more media", _shown(sent[0]), detail="added")
        elif difference := _difference(told[0], sent[0]):
            yield place.failed(Kind.MEDIA, where, _shown(told[0]), _shown(sent[0]), detail=difference)
        elif is_placed and told[1] != sent[1]:
            expected, found = (f"after {each[1][-60:]!r}" if each[1] else "before any text" for each in (told, sent))
            yield place.failed(
                Kind.MEDIA, f"{where}, the place of {told[0].media_type}", expected, found, detail="moved"
            )
        else:
            yield place.passed(Kind.MEDIA)


def _placed(parts: Sequence[InputPart]) -> Iterator[tuple[Media, str]]:
    """Give each file with the text before it, less the whitespace that a client may add or drop."""
    before = ""
    for part in parts:
        if part.kind == "media":
            yield part, before
        else:
            before += "".join(part.text.split())


def _difference(wanted: Media, seen: Media) -> str:
    if (wanted.data, wanted.url) != (seen.data, seen.url):
        return "other bytes" if wanted.data else "another URL"
    is_document = wanted.category == "document" and seen.media_type == "application/*"
    if _is_text(wanted) and seen.media_type == "text/plain":
        return ""
    return "" if is_document or fnmatch(wanted.media_type, seen.media_type) else "another type"


def _shown(media: Media) -> str:
    if media.data is None:
        return f"{media.media_type} at {media.url}"
    return f"{media.media_type} of {len(media.data)} bytes, with SHA-256 {sha256(media.data).hexdigest()[:8]}"
