"""Options, typed output, media and detailed usage in a run."""

import json
import pickle
from dataclasses import replace

import pytest
from fakes import Model, call, failure, run, solo
from pydantic import BaseModel

from swarm_runtime import (
    FEATURES,
    Agent,
    Context,
    InvalidInputError,
    Media,
    ModelOptions,
    ModelReply,
    Stop,
    Swarm,
    Text,
    Usage,
    UserMessage,
    dump_history,
    events,
    load_history,
)

IMAGE = Media("image/png", b"\x89PNG\xfb\xef\xff")
SECRET = "tok-5f2a9c41"
WITH_SECRET = Context(secrets={"token": SECRET})


class Able(Model):
    features = FEATURES


class Order(BaseModel):
    city: str
    days: int = 1


def ping() -> str:
    """Check."""
    return "pong"


def test_a_runs_options_override_the_agents_and_zero_is_a_value():
    swarm = solo(model := Able(), options=ModelOptions(temperature=0.5, max_tokens=9, stop="x"))
    swarm.run("Hi", options=ModelOptions(temperature=0, stop=[]))
    swarm.run("Hi")
    assert [each.options.given() for each in model.requests] == [
        {"max_tokens": 9, "temperature": 0, "stop": ()},
        {"max_tokens": 9, "temperature": 0.5, "stop": ("x",)},
    ]


@pytest.mark.parametrize(
    "given",
    [
        {"max_tokens": 0},
        {"temperature": "0"},
        {"top_p": 2},
        {"stop": [""]},
        {"seed": True},
        {"reasoning": "lots"},
        {"cache": 1},
        {"tool_choice": {"type": "auto"}},
        {"output_schema": {"type": "array"}},
        {"output_schema": {"type": "object", "required": 1}},
    ],
)
def test_a_bad_option_is_refused_by_name(given):
    with pytest.raises(InvalidInputError, match=min(given)):
        ModelOptions(**given)


@pytest.mark.parametrize("choice", ["required", "ping"])
@pytest.mark.parametrize("for_run", [False, True])
def test_a_forced_choice_ends_with_the_first_valid_call(choice, for_run):
    options, model = {"options": ModelOptions(tool_choice=choice)}, Able(call("nothing"), call("ping"))
    run(solo(model, ping, **{} if for_run else options), **options if for_run else {})
    assert [each.options.tool_choice for each in model.requests] == [choice, choice, "auto"]


def test_a_choice_of_a_missing_tool_is_refused():
    with pytest.raises(InvalidInputError, match="tools on offer are: ping"):
        solo(Able(), ping, options=ModelOptions(tool_choice="pong"))
    assert "tools on offer are: none" in failure(solo(Able()), options=ModelOptions(tool_choice="required")).detail


def test_a_delegate_gets_the_runs_sampling_but_not_its_schema_or_forced_choice():
    model = Able(call("delegate", target="b", task="Look."), "Found.", "{}")
    swarm = Swarm([Agent("a", model=model), Agent("b", model=model)], entry="a", delegates={"a": ["b"]})
    options = ModelOptions(seed=0, tool_choice="required", output_schema={"type": "object"})
    assert swarm.run("Hi", options=options).output == {}
    assert model.requests[1].options == ModelOptions(seed=0)


def test_a_gateway_is_sent_only_what_it_declares():
    with pytest.raises(InvalidInputError, match=r"Model can't be sent this: .* 'output_schema'"):
        solo(Model(), output_type=Order)
    model = Model(call("photo"))

    def photo() -> Media:
        return IMAGE

    for arguments, cause in [({"options": ModelOptions(seed=0)}, "'seed'"), ({"prompt": ["Look", IMAGE]}, "'image'")]:
        error = failure(solo(model), **arguments)
        assert (error.code, cause in error.detail, model.requests) == ("invalid_input", True, [])
    assert "'media_in_results'" in failure(solo(model, photo)).detail
    assert len(model.requests) == 1


def test_a_misspelt_feature_is_refused():
    model = Model()
    model.features = {"temprature"}
    with pytest.raises(InvalidInputError, match="declares 'temprature'"):
        solo(model, options=ModelOptions(temperature=0))


@pytest.mark.parametrize("mode", ["run", "arun", "stream", "astream"])
@pytest.mark.parametrize(
    "first",
    ["Oslo", '{"days": 2}', '{"city": "Oslo", "days": "2"}', ModelReply((Text('{"city": "O"}'),), Stop.TOKEN_LIMIT)],
)
def test_typed_output_is_corrected_until_it_fits(first, mode):
    seen, model = [], Able(first, '{"city": "Oslo"}')
    result = run(solo(model, output_type=Order), mode, events=seen.append)
    assert (result.output, len(model.requests)) == (Order(city="Oslo"), 2)
    assert model.requests[0].options.output_schema == Order.model_json_schema()
    assert [each.text for each in seen if isinstance(each, events.TextDelta)] == (
        [result.answer] if "stream" in mode else []
    )


def test_output_that_never_fits_fails_and_a_refusal_has_none():
    assert failure(solo(Able(), output_type=Order)).code == "corrections_exhausted"
    result = run(solo(Able(ModelReply((Text('{"city": "Oslo"}'),), Stop.REFUSAL)), output_type=Order))
    assert (result.output, result.stop) == (None, Stop.REFUSAL)


def test_a_type_that_is_no_object_is_asked_for_under_a_key():
    assert run(solo(Able('{"value": [1, 2]}'), output_type=list[int])).output == [1, 2]


def test_a_secret_stays_out_of_output_however_json_spells_it():
    spelled = "".join(f"\\u{ord(each):04x}" for each in SECRET)
    result = run(solo(Able(f'{{"city": "{spelled}"}}'), output_type=Order), context=WITH_SECRET)
    assert result.output.city == json.loads(result.history[-1].text)["city"] == "[secret:token]"


def test_a_secret_that_an_exit_hook_sets_is_hidden_in_the_output():
    model = Able(json.dumps({"city": SECRET}))
    swarm = solo(model, output_type=Order, on_exit=lambda context: context.secrets.update(token=SECRET))
    assert run(swarm).output.city == "[secret:token]"


def test_a_secret_in_an_option_fails_the_run():
    assert failure(solo(Able()), context=WITH_SECRET, options=ModelOptions(stop=SECRET)).code == "secret_in_prompt"


@pytest.mark.parametrize(
    "prompt",
    [
        [Media("text/csv", f"key\n{SECRET}\n".encode())],
        [Media("application/pdf", b"%PDF\xff" + SECRET.encode())],
        [Media("image/png", url=f"https://example.com/a.png?key={SECRET}")],
        [SECRET[:5], IMAGE, SECRET[5:]],
    ],
)
def test_a_secret_stays_out_of_media(prompt):
    run(solo(model := Able()), prompt=prompt, context=WITH_SECRET)
    [message] = model.requests[0].messages
    sent = message.text + "".join(each.url or each.data.decode("latin-1") for each in message.media)
    assert SECRET not in sent
    assert "secret" in sent


@pytest.mark.parametrize(
    ("returned", "parts"),
    [
        (IMAGE, (IMAGE,)),
        (["Front:", IMAGE, {"n": 1}], (Text("Front:"), IMAGE, Text('{"n":1}'))),
        ({"photo": IMAGE}, (Text('{"photo":"[media 1]"}'), IMAGE)),
    ],
)
def test_a_tool_returns_media(returned, parts):
    def photo() -> object:
        return returned

    run(solo(model := Able(call("photo")), photo))
    assert model.requests[1].messages[-1].parts == parts


def test_media_survive_a_handoff_and_a_saved_history():
    model = Able(call("handoff", target="b"))
    swarm = Swarm([Agent("a", model=model), Agent("b", model=model)], entry="a", handoffs={"a": ["b"]})
    result = swarm.run(["Before", IMAGE, " after"])
    saved = dump_history(result.history)
    assert (json.loads(saved)["format"], IMAGE.base64 in saved) == (2, True)
    swarm.run("And?", history=load_history(saved))
    assert {each.messages[0] for each in model.requests} == {UserMessage.of(["Before", IMAGE, " after"])}
    assert model.requests[-1].messages[0].text == "Before after"
    assert pickle.loads(pickle.dumps(result)).history == result.history


def test_a_history_with_no_media_is_saved_as_format_1():
    assert dump_history([UserMessage("Hi")]) == '{"format":1,"messages":[{"text":"Hi","role":"user"}]}'


@pytest.mark.parametrize(
    "arguments",
    [
        ("png", b"x"),
        ("image/png",),
        ("image/png", b""),
        ("image/png", "https://a.example"),
        ("image/png", None, "a.png"),
    ],
)
def test_bad_media_are_refused(arguments):
    with pytest.raises(InvalidInputError):
        Media(*arguments)


def test_a_file_is_typed_by_its_name_and_never_printed(tmp_path):
    (tmp_path / "A.JPG").write_bytes(b"\xff\xd8")
    assert repr(Media.from_file(tmp_path / "A.JPG")) == "Media('image/jpeg', 2 bytes)"


def test_a_count_is_none_only_if_no_reply_had_it():
    first = replace(call("ping"), usage=Usage(10, 2, cache_read_tokens=0))
    last = ModelReply((Text("Done."),), usage=Usage(20, 5, cache_read_tokens=8, reasoning_tokens=3))
    assert run(solo(Able(first, last), ping)).usage == Usage(30, 7, 8, None, 3)
