"""Cases about media: in the prompt, in a tool's result, and in turns that are past."""

from collections.abc import Iterator
from functools import cache

from swarm_runtime import AssistantMessage, Media, Message, ModelOptions, Text, UserMessage
from swarm_tck.cases.features import samples
from swarm_tck.cases.features.claims import claimed_at
from swarm_tck.cases.fixtures import DESK, DONE, SOLO
from swarm_tck.cases.shorthand import calls, case, handoff, lookup, run
from swarm_tck.model.scenario import Scenario
from swarm_tck.profiles.base import Profile

_FIRST, _SECOND, _THIRD = samples.png(1), samples.png(2), samples.png(3)
_FILES = {
    "png": _FIRST,
    "jpeg": samples.jpeg(),
    "bitmap": samples.bitmap(),
    "pdf": samples.pdf("Invoice"),
    "csv": samples.csv(),
    "docx": samples.docx(),
    "wav": samples.wav(),
    "mp3": samples.mp3(),
    "video": samples.mp4(),
    "image-url": samples.linked("image/png", "parcel.png"),
    "pdf-url": samples.linked("application/pdf", "invoice.pdf"),
    "audio-url": samples.linked("audio/mpeg", "message.mp3"),
}


@cache
def scenarios(profile: Profile) -> list[Scenario]:
    return [claimed_at(profile, each) for each in (*_in_prompts(), *_in_results(), *_in_earlier_turns())]


def _in_prompts() -> Iterator[Scenario]:
    for name, media in _FILES.items():
        yield case(f"media/{name}", f"a prompt with {media}", "MEDIA-01", SOLO, run(DONE, attachments=[media]))
    layouts: dict[str, tuple[str, list[Media | str]]] = {
        "between-texts": (
            "three images between texts",
            [_FIRST, "Is it like this one?", _SECOND, _THIRD, "Which is mine?"],
        ),
        "same-twice": ("one image twice", [_FIRST, "And once more:", _FIRST]),
        "two-documents": ("two documents", [samples.pdf("Order"), "And its invoice:", samples.pdf("Invoice")]),
        "document-twice": ("one document twice", [_FILES["pdf"], "And once more:", _FILES["pdf"]]),
        "mixed-types": ("a PNG and a JPEG", [_FIRST, samples.jpeg()]),
        "large": ("an image of 260 kB", [samples.png(4, side=510)]),
    }
    for name, (about, parts) in layouts.items():
        yield case(f"media/{name}", f"a prompt with {about}", "MEDIA-01", SOLO, run(DONE, attachments=parts))
    yield case(
        "media/image-alone", "an image with no text", "MEDIA-01", SOLO, run(DONE, prompt=None, attachments=[_FIRST])
    )
    script = run(DONE, prompt=None, attachments=[_FIRST, "What is this?"])
    yield case("media/image-first", "an image before its text", "MEDIA-01", SOLO, script)
    for name in ("png", "pdf", "csv"):
        script = run(DONE, attachments=[_FILES[name]], options=ModelOptions(cache=True))
        yield case(
            f"media/{name}-cached", f"a prompt that ends with {_FILES[name]} is cached", "MEDIA-01", SOLO, script
        )


def _in_results() -> Iterator[Scenario]:
    for name in ("png", "bitmap", "pdf", "wav", "image-url"):
        script = run(lookup(attachments=[_FILES[name]]), DONE)
        yield case(f"media/result-{name}", f"a tool returns {_FILES[name]}", "MEDIA-02", SOLO, script)
    script = run(lookup(returns="", attachments=[_FIRST]), DONE)
    yield case("media/result-alone", "a tool returns an image and no text", "MEDIA-02", SOLO, script)
    script = run(lookup(attachments=[_FIRST, "That was the front, and this is the back.", _SECOND]), DONE)
    yield case("media/result-between-texts", "a tool returns two images between texts", "MEDIA-02", SOLO, script)
    batch = calls(
        lookup("the first", attachments=[_FIRST]), lookup("the second"), lookup("the third", attachments=[_THIRD])
    )
    yield case(
        "media/result-in-batch", "the first and last of three results have images", "MEDIA-02", SOLO, run(batch, DONE)
    )


def _in_earlier_turns() -> Iterator[Scenario]:
    history: list[Message] = [UserMessage.of(["Here is my parcel.", _FIRST]), AssistantMessage((Text("I see it."),))]
    history += [UserMessage("It came today."), AssistantMessage((Text("That was quick."),))]
    yield case("media/two-turns-old", "an image that is two turns old", "MEDIA-04", SOLO, run(DONE, history=history))
    script = run(DONE, history=history, attachments=[_SECOND])
    yield case("media/old-and-new", "an old image and a new one", "MEDIA-04", SOLO, script)
    yield case(
        "media/with-handoff",
        "an image goes with a handoff",
        "MEDIA-04",
        DESK,
        run(handoff("billing"), DONE, attachments=[_FIRST]),
    )
    runs = run(DONE, attachments=[samples.pdf("Order")]), run(DONE, attachments=[samples.pdf("Invoice")], resume=True)
    yield case(
        "media/saved-document", "a saved history has a document, and the next prompt another", "MEDIA-04", SOLO, *runs
    )
    runs = run(lookup(attachments=[_FIRST]), lookup("another"), DONE), run(DONE, resume=True)
    yield case("media/saved-result", "a saved history has an image in an early result", "MEDIA-04", SOLO, *runs)
