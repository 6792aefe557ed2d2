"""Sorts a gateway's own options into the body and the HTTP call, and helps to put a call's options on top."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from swarm_runtime import InvalidInputError, ModelOptions, ModelRequest

_SET_ELSEWHERE = {
    **dict.fromkeys(("messages", "input", "model", "stream"), "the gateway writes that field itself"),
    **dict.fromkeys(("api_key", "base_url", "http_client", "max_retries"), "set it on the client"),
    **dict.fromkeys(("default_headers", "headers"), "use extra_headers"),
    "default_query": "use extra_query",
    "betas": "only Anthropic has betas. Send a header with extra_headers",
    "timeout": "set Limits(model_timeout=...) on the swarm",
}


def split_options(
    options: Mapping[str, Any], sdk_arguments: Iterable[str] = ()
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Give the body's fields, `extra_body` among them, and the arguments for the SDK. Refuse what is neither."""
    fields = dict(options)
    arguments = {}
    for name in ("extra_headers", "extra_query", *sdk_arguments):
        if (value := fields.pop(name, None)) is not None:
            arguments[name] = value
    extra_body = fields.pop("extra_body", None) or {}
    for name in ("extra_body", "extra_headers", "extra_query"):
        if not isinstance(options.get(name) or {}, Mapping):
            raise InvalidInputError(f"{name} must be a mapping, not a {type(options[name]).__name__}")
    refused = [name for name in fields if name in _SET_ELSEWHERE]
    refused += [name for name in extra_body if name in ("messages", "input", "model", "stream")]
    if refused:
        raise InvalidInputError(f"{refused[0]!r} can't be an option: {_SET_ELSEWHERE[refused[0]]}")
    return fields | dict(extra_body), arguments


def usable_options(options: Mapping[str, Any], *, has_tools: bool) -> dict[str, Any]:
    """OpenAI's APIs refuse the options that are about tools in a request that has none."""
    return {
        name: value
        for name, value in options.items()
        if has_tools or name not in ("tool_choice", "parallel_tool_calls")
    }


def renamed_options(options: ModelOptions, names: Mapping[str, str]) -> dict[str, Any]:
    """Give those of a call's options that are in `names`, under the provider's names."""
    given = options.given() if options else {}
    return {names[name]: list(value) if name == "stop" else value for name, value in given.items() if name in names}


def refuse(is_asked: object, who: str, what: str) -> None:
    """An option that would be refused or ignored is an error before any request."""
    if is_asked:
        raise InvalidInputError(f"{who} can't take {what}")


def without_unusable(request: ModelRequest) -> ModelRequest:
    """A model that must call a tool can't answer, and some providers refuse a schema beside a forced call."""
    options = request.options
    if options.forces_a_call:
        names = [spec.name for spec in request.tools]
        refuse(
            not names or options.named_tool not in (None, *names), "a model", "a forced call to a tool that it lacks"
        )
        return replace(request, options=replace(options, output_schema=None))
    return request
