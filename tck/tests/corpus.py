"""Real provider traffic, read in place from the folder that SWARM_TCK_CORPUS names."""

import json
import os
from base64 import b64decode
from pathlib import Path

import pytest

from swarm_tck.model.http import HttpRequest, HttpResponse
from swarm_tck.profiles import profile_at

FOLDER = Path(os.environ.get("SWARM_TCK_CORPUS", "no corpus"))
needs_corpus = pytest.mark.skipif(not FOLDER.is_dir(), reason="set SWARM_TCK_CORPUS to a folder of recordings")


def exchanges(dialect, folder="exchanges"):
    """Yield each exchange as (source, request, response, whether it was streamed)."""
    if not (path := FOLDER / folder / f"{dialect}.jsonl").exists():
        return
    with path.open(encoding="utf-8") as lines:
        for each in map(json.loads, lines):
            request = HttpRequest(each["method"], each["path"], json.dumps(each["request"]).encode(), host=each["host"])
            body = b64decode(each["response_b64"]) if "response_b64" in each else each["response"].encode()
            response = HttpResponse(each["status"], body, {"content-type": each["content_type"] or "application/json"})
            yield each["source"], request, response, each["stream"]


def refusals_with_no_rule(profile):
    """Give the body of each HTTP 400 of this provider whose request breaks none of the profile's rules."""
    dialect = profile.dialect
    return [
        response.body.decode()
        for _, request, response, _ in exchanges(dialect.name)
        if response.status == 400
        and profile_at(dialect.name, request.host).name == profile.name
        and not profile.broken_rules(dialect.read_request(request))
    ]
