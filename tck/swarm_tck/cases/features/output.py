"""Cases about structured output. The provider answers in text or by a call, whichever the request asks for."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from swarm_runtime import ModelOptions, Stop
from swarm_tck._util.json_values import json_text
from swarm_tck.cases.features.claims import claimed_at
from swarm_tck.cases.fixtures import DONE, SOLO
from swarm_tck.cases.shorthand import case, lookup, run
from swarm_tck.model.scenario import Agent, Reply, Scenario, Thought
from swarm_tck.profiles.base import Profile


def _object(optional: tuple[str, ...] = (), **properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": [name for name in properties if name not in optional],
    }


_TEXT, _COUNT = {"type": "string"}, {"type": "integer"}
_ORDER = _object(city=_TEXT | {"description": "Where the parcel is now."}, days=_COUNT)
_ANSWER = json_text({"city": "Z\u00fcrich", "days": 3})
_PLACE = {"$ref": "#/$defs/Place"}
_TREE = _object(name=_TEXT, children={"type": "array", "items": {"$ref": "#/$defs/Node"}})
_SHAPES: dict[str, tuple[str, dict[str, Any], dict[str, Any]]] = {
    "optional": ("an optional property", _object(("note",), city=_TEXT, note=_TEXT), {"city": "Oslo"}),
    "falsy": (
        "null, zero, false and empty values",
        _object(note={"anyOf": [_TEXT, {"type": "null"}]}, days=_COUNT, late={"type": "boolean"}, city=_TEXT),
        {"note": None, "days": 0, "late": False, "city": ""},
    ),
    "nested": (
        "a list of objects, and an enum",
        _object(stops={"type": "array", "items": _object(state=_TEXT | {"enum": ["sent", "held"]})}),
        {"stops": [{"state": "held"}]},
    ),
    "references": (
        "one definition that is used twice",
        _object(start=_PLACE, end=_PLACE) | {"$defs": {"Place": _object(city=_TEXT)}},
        {"start": {"city": "Oslo"}, "end": {"city": "Rome"}},
    ),
    "listed-references": (
        "a definition that only a list's items use",
        _object(stops={"type": "array", "items": _PLACE}) | {"$defs": {"Place": _object(city=_TEXT)}},
        {"stops": [{"city": "Oslo"}]},
    ),
    "optional-reference": (
        "a definition that only one alternative uses",
        _object(end={"anyOf": [_PLACE, {"type": "null"}]}) | {"$defs": {"Place": _object(city=_TEXT)}},
        {"end": {"city": "Rome"}},
    ),
    "bounds": (
        "bounds on a number, a text and a list",
        _object(
            days=_COUNT | {"minimum": 1, "maximum": 30},
            code=_TEXT | {"maxLength": 8},
            tags={"type": "array", "items": _TEXT, "maxItems": 3},
        ),
        {"days": 3, "code": "AB12", "tags": []},
    ),
    "keyword-names": (
        "properties with the names of keywords",
        _object(title=_TEXT, default=_TEXT, minimum=_COUNT, properties=_TEXT),
        {"title": "a", "default": "b", "minimum": 1, "properties": "c"},
    ),
    "map": (
        "a map with free keys",
        _object(stock={"type": "object", "additionalProperties": _COUNT}),
        {"stock": {"a": 1}},
    ),
    "recursive": (
        "a schema that holds itself",
        _object(root={"$ref": "#/$defs/Node"}) | {"$defs": {"Node": _TREE}},
        {"root": {"name": "a", "children": [{"name": "b", "children": []}]}},
    ),
}
_BARE = [Agent(id="router")]
_TYPED = ModelOptions(output_schema=_ORDER)


@cache
def scenarios(profile: Profile) -> list[Scenario]:
    return [claimed_at(profile, each) for each in (*_valid(), *_invalid())]


def _valid() -> Iterator[Scenario]:
    yield case("output/plain", "a schema of two properties", "OUTPUT-01 OUTPUT-02", _BARE, run(_ANSWER, options=_TYPED))
    for name, (about, schema, value) in _SHAPES.items():
        script = run(json_text(value), options=ModelOptions(output_schema=schema))
        yield case(f"output/{name}", f"a schema with {about}", "OUTPUT-01 OUTPUT-02", _BARE, script)
    thinking = Reply(text=_ANSWER, reasoning=[Thought(text="The depot has it.")])
    yield case(
        "output/after-reasoning", "reasoning comes before the answer", "OUTPUT-02", _BARE, run(thinking, options=_TYPED)
    )
    script = run(_ANSWER, options=_TYPED.updated(ModelOptions(reasoning="low")))
    yield case("output/with-effort", "a schema beside an effort of reasoning", "OUTPUT-01", _BARE, script)
    script = run(lookup(), _ANSWER, options=_TYPED, answer=_ANSWER, tools="lookup")
    yield case("output/beside-tools", "a real tool is called before the answer", "OUTPUT-01 OUTPUT-02", SOLO, script)
    script = run(lookup(), _ANSWER, options=_TYPED.updated(ModelOptions(tool_choice="required")))
    yield case("output/after-forced-call", "a call is forced before the answer", "OUTPUT-02", SOLO, script)
    script = run(_ANSWER, options=_TYPED.updated(ModelOptions(tool_choice="none")))
    yield case(
        "output/tools-forbidden", "a schema while no real tool may be called", "OUTPUT-01 OUTPUT-02", SOLO, script
    )
    yield case(
        "output/left-over",
        "a call with a schema, and one without",
        "OUTPUT-01",
        _BARE,
        run(_ANSWER, options=_TYPED),
        run(DONE),
    )


def _invalid() -> Iterator[Scenario]:
    for name, about, reply in [
        ("cut-off", "the token limit cuts the JSON", Reply(text=_ANSWER[:-1], stop=Stop.TOKEN_LIMIT)),
        (
            "cut-off-but-parses",
            "the token limit comes where the JSON is whole",
            Reply(text=_ANSWER, stop=Stop.TOKEN_LIMIT),
        ),
        ("unclosed", "the JSON lacks its last brace", Reply(text=_ANSWER[:-1])),
        ("wrong-type", "a number comes as text", Reply(text='{"city": "Oslo", "days": "3"}')),
        ("missing-property", "a required property is missing", Reply(text='{"city": "Oslo"}')),
        ("refused", "the model refuses", Reply(text="I can't help with that.", stop=Stop.REFUSAL)),
        (
            "filtered-but-parses",
            "a filter ends the reply where the JSON is whole",
            Reply(text=_ANSWER, stop=Stop.REFUSAL),
        ),
    ]:
        replies = [reply] if reply.stop is Stop.REFUSAL else [reply, Reply(text=_ANSWER)]
        yield case(f"output/{name}", about, "OUTPUT-03", _BARE, run(*replies, options=_TYPED))
