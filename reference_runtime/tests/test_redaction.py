import json
import traceback
from base64 import b64encode, urlsafe_b64encode
from urllib.parse import quote, quote_plus

import pytest
from fakes import Model, call, failure, run, solo

from swarm_runtime import Agent, Context, Redactor, Swarm, events

SECRET = "hunter2's é/+?\nsecond-line"
LABEL = "[secret:key]"
CONTEXT = Context(secrets={"key": SECRET})


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        (SECRET, LABEL),
        (json.dumps(SECRET), f'"{LABEL}"'),
        (repr('"' + SECRET), f"'\"{LABEL}'"),
        (quote(SECRET), LABEL),
        (quote_plus(SECRET), LABEL),
        (quote(SECRET, safe="!*'()"), LABEL),
        (b64encode(SECRET.encode()).decode(), LABEL),
        (urlsafe_b64encode(SECRET.encode()).decode(), LABEL),
        (LABEL, LABEL),
    ],
)
def test_each_spelling_is_hidden(text, hidden):
    assert Redactor(CONTEXT.secrets).text(f"<{text}>") == f"<{hidden}>"


@pytest.mark.parametrize("user", ["a:", "ab:", "abc:"])
def test_a_secret_inside_base64_is_hidden(user):
    assert LABEL in Redactor(CONTEXT.secrets).text(b64encode(f"{user}{SECRET}".encode()).decode())


@pytest.mark.parametrize("piece", [1, 2, 7, 30])
def test_a_secret_split_across_pieces_is_hidden(piece):
    stream = solo(Model(f"A {SECRET}{SECRET} hunt", piece=piece)).stream("Hi", context=CONTEXT)
    shown = "".join(event.text for event in stream if isinstance(event, events.TextDelta))
    assert shown == stream.result().answer == f"A {LABEL}{LABEL} hunt"


@pytest.mark.parametrize("shape", ["plain", "cause", "group"])
def test_a_traceback_is_hidden(shape):
    def leak():
        error = ValueError(SECRET)
        if shape == "cause":
            raise KeyError from error
        raise ExceptionGroup("tasks", [error]) if shape == "group" else error

    printed = "".join(traceback.format_exception(failure(solo(Model(call("leak")), leak), context=CONTEXT)))
    assert f"ValueError: {LABEL}" in printed
    assert "hunter2" not in printed


def test_a_secret_set_in_mid_run_is_hidden_even_once_deleted():
    def login(context: Context):
        context.secrets["key"] = SECRET
        return SECRET

    def logout(context: Context):
        return context.secrets.pop("key")

    history = run(solo(Model(call("login"), call("logout")), login, logout)).history
    assert [history[2].content, history[4].content] == [LABEL, LABEL]


def test_a_secret_set_before_the_first_read_is_hidden():
    context = Context()
    stream = solo(Model()).stream(SECRET, context=context)
    context.secrets["key"] = SECRET
    assert stream.result().history[0].text == LABEL


def test_a_delegate_gets_no_secret_in_a_nested_value():
    seen = []
    agents = [
        Agent("a", model=Model(call("delegate", target="b", task="Go"))),
        Agent("b", model=Model(), on_enter=seen.append),
    ]
    context = Context({"db": {"url": f"x:{SECRET}"}, "pair": (1, 2), "text": SECRET}, secrets=CONTEXT.secrets)
    run(Swarm(agents, entry="a", delegates={"a": ["b"]}), context=context)
    assert (seen[0].public, seen[0].secrets) == ({"db": {"url": f"x:{LABEL}"}, "pair": (1, 2), "text": LABEL}, {})


def test_a_context_prints_no_secret():
    context = Context({"url": SECRET})
    context.secrets = {"key": SECRET}
    assert repr(context) == f"Context({{'url': '{LABEL}'}}, internal={{}}, secrets=Secrets(['key']))"
