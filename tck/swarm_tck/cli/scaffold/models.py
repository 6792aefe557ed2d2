"""Works out a subject for a library's model class: it writes likely ones, and tries each against the mock provider."""

import inspect
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import product
from pkgutil import resolve_name
from typing import Any, get_args, get_type_hints

from jinja2 import Template

from swarm_tck._util.errors import KitError
from swarm_tck.dialects import NAMES
from swarm_tck.harness.conversation import ConversationHarness
from swarm_tck.profiles import OWN_VENDORS, profiles_on
from swarm_tck.subjects.bridges import bridge_for

_MODEL_NAMES = ("model", "model_name", "model_id")
_URL_NAMES = ("base_url", "api_base", "api_base_url", "endpoint_url", "endpoint", "server_url", "host", "url")
_PATHS = ("", "/v1", "/openai/v1", "/v1beta")
_OTHER_NAMES = {"google": "gemini", "bedrock": "aws", "anthropic": "claude"}
_TRIAL_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Guess:
    dialect: str
    provider: str
    model: str | None
    arguments: dict[str, str]
    """Each keyword of the constructor, with the Python expression for its value."""
    use_environment: bool


def subject_for(path: str, dialect: str | None, template: Template) -> tuple[str, str]:
    """Give the source of a subject that reaches the mock provider, and a line that says what was found."""
    try:
        factory = resolve_name(path)
    except Exception as error:
        raise KitError(f"importing {path} raised {type(error).__name__}: {error}") from None
    if not (bridge := bridge_for(factory)):
        raise KitError(f"no bridge is known for {path}. If it is a gateway of your own, use --gateway")
    module, _, name = path.partition(":")
    failures = []
    for guess in _guesses(factory, path.lower(), dialect):
        source = template.render(module=module, name=name, guess=guess, is_function=inspect.isroutine(factory))
        if not (failure := _failure_of(source)):
            return (
                source,
                f"found {guess.dialect} on {guess.provider}, through the bridge for {bridge.name.partition('.')[0]}",
            )
        failures.append(f"{source}\n{failure}")
    raise KitError(f"no subject for {path} could be worked out, so write one. This was the first try:\n\n{failures[0]}")


def _guesses(factory: Any, path: str, dialect: str | None) -> Iterator[Guess]:
    keywords = _keywords(factory)
    model_name = next((name for name in _MODEL_NAMES if name in keywords), "model")
    # A class may refuse a model that it doesn't know, so its own default is the second choice.
    default = getattr(inspect.signature(factory).parameters.get(model_name), "default", None)
    models = [None, default] if isinstance(default, str) else [None]
    # Haystack takes a key only as an object of its own, which by default reads the environment.
    takes_key = "api_key" in keywords and "haystack" not in keywords["api_key"]
    for each_dialect, provider in _likely_profiles(path, dialect):
        names = ("azure_endpoint", *_URL_NAMES) if provider == "azure" else _URL_NAMES
        url = next((name for name in names if name in keywords), None)
        arguments = {}
        if not inspect.isroutine(factory):  # The kit gives a function the model's name with each call.
            arguments[model_name] = "endpoint.model"
        if takes_key and each_dialect != "bedrock-converse":
            arguments["api_key"] = "endpoint.api_key"
        if "Required[int]" in keywords.get("max_tokens", "").replace("NotRequired", ""):
            arguments["max_tokens"] = "4096"
        has_key = "api_key" in arguments or provider == "ollama"  # A local server asks for none.
        for model, suffix in product(models, _PATHS if url else _PATHS[:1]):
            address = {url: f'endpoint.base_url + "{suffix}"' if suffix else "endpoint.base_url"} if url else {}
            yield Guess(each_dialect, provider, model, arguments | address, not (url and has_key))


def _likely_profiles(path: str, dialect: str | None) -> list[tuple[str, str]]:
    """The providers that a class is named after come first. `openai` is in the names of many others' classes."""
    dialects = [dialect] if dialect else ["openai-chat", *sorted(set(NAMES) - {"openai-chat"})]
    profiles = [(each, profile.name) for each in dialects for profile in profiles_on(each)]
    named = [(each, name) for each, name in profiles if name in path or _OTHER_NAMES.get(name, name) in path]

    def rank(pair: tuple[str, str]) -> tuple[bool, ...]:
        its_dialect, provider = pair
        is_other_api = ("responses" in its_dialect) != ("responses" in path)
        return provider == "openai", is_other_api, OWN_VENDORS[its_dialect] != provider

    return sorted(named, key=rank) + [(each, "compatible") for each in dialects]


def _keywords(factory: Any) -> dict[str, str]:
    """Give each keyword that a class or a function takes, with the text of its type."""
    function = factory if inspect.isroutine(factory) else factory.__init__
    found = {name: str(each.annotation) for name, each in inspect.signature(function).parameters.items()}
    for name, field in getattr(factory, "model_fields", {}).items():
        if factory.model_config.get("populate_by_name") or not field.alias:
            found.setdefault(name, str(field.annotation))
        found.setdefault(field.alias or name, str(field.annotation))
    with suppress(NameError, TypeError):  # An annotation may name a class that only a type checker imports.
        for hint in get_type_hints(function).values():
            if "Unpack[" in str(hint):
                options = get_type_hints(get_args(hint)[0], include_extras=True)
                found |= {name: str(each) for name, each in options.items()}
    return found


def _failure_of(source: str) -> str:
    """The network is guarded, so a wrong guess can't reach a real provider."""
    namespace: dict[str, Any] = {}
    exec(source, namespace)
    with closing(ConversationHarness(namespace["subject"], _TRIAL_SECONDS)) as harness, harness.surrounding():
        try:
            harness.start()
        except KitError as error:
            return str(error)
    return ""
