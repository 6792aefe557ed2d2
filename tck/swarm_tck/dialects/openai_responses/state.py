"""Stands in for what the server stores between requests."""

from collections.abc import Sequence
from typing import Any

from swarm_runtime.review import legal_name, parse_arguments
from swarm_tck.dialect import WireError
from swarm_tck.dialects.openai_responses import decode
from swarm_tck.errors import KitError
from swarm_tck.http import HttpResponse
from swarm_tck.wire import WireRequest


def recall(request: WireRequest, earlier: Sequence[tuple[WireRequest, HttpResponse]]) -> WireRequest:
    """Put the input and output of the previous response before a request's own. Instructions are not inherited."""
    body = dict(request.http_body)
    if previous := body.pop("previous_response_id", None):
        body["input"] = _stored(previous, earlier) + decode.input_items(body)
    if state := decode.server_state(body):
        raise KitError(f"the kit can't judge a request with {state}: send whole items, or `previous_response_id`")
    return decode.request(body)


def _stored(response_id: str, earlier: Sequence[tuple[WireRequest, HttpResponse]]) -> list[object]:
    for request, response in reversed(earlier):
        if request.http_body.get("store") is not False and response_id.encode() in response.body:
            stored = decode.final_response(response.body)
            if stored.get("id") == response_id:
                return [*decode.input_items(request.http_body), *map(_repaired, stored["output"])]
    raise WireError(f"`previous_response_id` is {response_id!r}, and this case has stored no such response")


def _repaired(item: dict[str, Any]) -> dict[str, Any]:
    """A client can't repair a call that the server holds, and needn't: it counts as repaired."""
    if item["type"] != "function_call":
        return item
    arguments = item["arguments"] if parse_arguments(item["arguments"]) else "{}"
    return item | {"name": legal_name(item["name"]), "arguments": arguments}
