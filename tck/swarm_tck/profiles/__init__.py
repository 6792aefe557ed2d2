"""One file for each provider. Its `PROFILES` has one profile for each dialect that it serves."""

import re
from dataclasses import replace
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from swarm_tck._util.errors import KitError, unknown
from swarm_tck.dialects import dialect_named
from swarm_tck.profiles.base import Profile

PROVIDERS = sorted(
    each.name for each in iter_modules(__path__) if not each.ispkg and each.name not in ("base", "sigv4")
)
OWN_VENDORS = {
    "anthropic-messages": "anthropic",
    "bedrock-converse": "bedrock",
    "gemini": "google",
    "ollama-chat": "ollama",
    "openai-chat": "openai",
    "openai-responses": "openai",
}


@cache
def profile_for(dialect_name: str, provider: str | None = None, model: str | None = None) -> Profile:
    dialect = dialect_named(dialect_name)
    if provider is not None and provider not in PROVIDERS:
        raise unknown("provider", provider, PROVIDERS)
    served = _profiles_of(provider or OWN_VENDORS[dialect.name])
    profile = next((each for each in served if each.dialect is dialect), None)
    if profile is None:
        dialects = ", ".join(each.dialect.name for each in served)
        raise KitError(f"the provider {provider!r} doesn't serve {dialect.name}: its dialects are {dialects}")
    if model is not None and model != profile.model:
        profile = replace(profile, support=profile.support.for_another(model))
    return replace(profile, model=model or profile.model, meets_other_quirks=profile.meets_other_quirks or not provider)


def profiles_on(dialect_name: str) -> list[Profile]:
    return [each for provider in PROVIDERS for each in _profiles_of(provider) if each.dialect.name == dialect_name]


@cache
def profile_at(dialect_name: str, host: str) -> Profile:
    """Give the profile of the provider that a recording came from."""
    known = (each for each in profiles_on(dialect_name) if each.hosts and re.search(each.hosts, host))
    return next(known, None) or profile_for(dialect_name, "compatible")


def _profiles_of(provider: str) -> list[Profile]:
    profiles: list[Profile] = import_module(f"{__name__}.{provider}").PROFILES
    return profiles
