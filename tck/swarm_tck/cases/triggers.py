"""Says in words what a shrunk scenario still has, beyond a plain question and answer."""

import json
import string
from collections import Counter
from collections.abc import Iterator

from swarm_runtime import Media
from swarm_tck._util.text import short
from swarm_tck.model.scenario import Call, Reply, Run, Scenario
from swarm_tck.profiles.base import Profile

_LONG_TEXT = 1000
_FEW = 3
_FAILURES = {
    "garbage": "a web page with HTTP 200",
    "hollow": "HTTP 200 with a body that is no reply",
    "error": "an error after HTTP 200",
    "cut": "a reply that stops early, without its last events",
    "cut-late": "a stream that stops just before its end",
    "drop": "a connection that breaks",
    "stall": "a provider that stays silent",
    "stall-late": "a stream that stalls",
}


def parts_of(scenario: Scenario, profile: Profile) -> list[str]:
    """The most telling comes first."""
    parts = [*_delivery(scenario, profile), *_texts(scenario)]
    parts += [part for reply in scenario.replies() for part in _reply(reply)]
    parts += [part for run in scenario.runs for part in _run(run)]
    parts += [part for call in scenario.calls() for part in _call(call)]
    parts += ["a hook"] * bool(scenario.hooks()) + ["a second run"] * (len(scenario.runs) > 1)
    return list(dict.fromkeys(parts))


def odd_characters(scenario: Scenario) -> list[str]:
    """Name the characters outside printable ASCII, if so few are left that they must matter."""
    odd = sorted({each for text in _said(scenario) if not _is_blank(text) for each in text if not " " <= each <= "~"})
    return [f"U+{ord(each):04X}" for each in odd] if len(odd) <= _FEW else []


def _is_blank(text: str) -> bool:
    return bool(text) and not text.strip(string.whitespace)


def _said(scenario: Scenario) -> Iterator[str]:
    yield from (block for reply in scenario.replies() for block in reply.blocks)
    yield from (text for call in scenario.calls() for text in (call.arguments_text, call.returns, call.task))
    yield from (run.prompt or "" for run in scenario.runs)
    yield from (agent.instructions or "" for agent in scenario.agents)


def _delivery(scenario: Scenario, profile: Profile) -> Iterator[str]:
    delivery, quirks = scenario.delivery, profile.dialect.quirks
    for name in sorted(delivery.spelling):
        yield f"the quirk `{name}` ({quirks[name].about})" if name in quirks else f"the quirk `{name}`"
    yield from ["a reply in small pieces"] * bool(delivery.split)
    yield from ["a reply with gzip"] * delivery.gzip
    yield from ["calls whose fragments alternate"] * delivery.interleave
    yield from ["runs at the same time"] * scenario.concurrent


def _texts(scenario: Scenario) -> Iterator[str]:
    if odd := odd_characters(scenario):
        yield f"a text with {' and '.join(odd)}"
    if (longest := max(map(len, _said(scenario)))) > _LONG_TEXT:
        yield f"a text of {longest:,} characters"
    if any(map(_is_blank, _said(scenario))):
        yield "a text that is only whitespace"
    elif any(text != text.strip(" ") for text in _said(scenario)):
        yield "a text with a space at its edge"


def _reply(reply: Reply) -> Iterator[str]:
    if reply.failure:
        yield _FAILURES.get(reply.failure.kind, f"HTTP {reply.failure.status}")
    if reply.stop:
        yield f"a reply that ends with {reply.stop}"
    if len(reply.calls) > 1:
        yield f"a batch of {len(reply.calls)} calls"
    yield from ["a tool that the provider runs"] * reply.provider_tool
    yield from ["reasoning"] * bool(reply.reasoning)
    yield from ["text beside a call"] * bool(reply.calls and reply.blocks)
    yield from ["text in several blocks"] * (len(reply.blocks) > 1)


def _run(run: Run) -> Iterator[str]:
    for name, value in run.options.given().items():
        yield "an output schema" if name == "output_schema" else f"{name}={value!r}"
    for name, count in Counter(_media(each) for each in run.attachments if isinstance(each, Media)).items():
        yield f"{name} in the prompt" if count == 1 else f"{name} {count} times in the prompt"
    yield from ["a cancel"] * run.cancel
    if any(message.role == "tool" for message in run.history):
        yield "an earlier conversation that has a call"
    elif run.history or run.resume:
        yield "an earlier conversation"


def _media(media: Media) -> str:
    return f"a URL of {media.media_type}" if media.url else media.media_type


def _call(call: Call) -> Iterator[str]:
    yield from (f"{_media(each)} in a result" for each in call.attachments if isinstance(each, Media))
    yield from ["a tool that raises"] * (call.raises is not None)
    yield from ["a result that is an error"] * call.is_error
    yield from ["an empty result"] * (not call.returns)
    if call.id is not None:
        yield f"a call with the id {short(json.dumps(call.id), 40)}"
    if call.tool is None:
        yield "a delegation" if call.handoff is None else "a handoff"
    else:
        yield f"the call {short(call.tool, 40)}({short(call.arguments_text, 60)})"
