"""Starts LiteLLM's proxy and Portkey's gateway on loopback, in front of one provider."""

import json
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from replies import KEY

GPT, CLAUDE = "gpt-4.1-mini", "claude-sonnet-4-6"


@contextmanager
def serving(*command):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([*command, f"--port={port}"]) as process:
        try:
            deadline = time.monotonic() + 180
            while True:
                assert process.poll() is None, "the proxy has exited"
                assert time.monotonic() < deadline, "the proxy doesn't listen"
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


def poster(url, headers, **usual):
    """Give a function that posts a request and returns the reply, or the events of a stream."""

    def post(*, only_first_line=False, **fields):
        body = {"messages": [{"role": "user", "content": "Hello"}], **usual, **fields}
        request = Request(url, json.dumps(body).encode(), {"content-type": "application/json", **headers})
        with build_opener(ProxyHandler({})).open(request, timeout=120) as reply:
            data = reply.readline() if only_first_line else reply.read()
        if not fields.get("stream"):
            return json.loads(data)
        return [json.loads(line[6:]) for line in data.splitlines() if line.startswith(b"data: {")]

    return post


@contextmanager
def litellm(upstream, folder):
    """Yield a poster of Messages requests for GPT, and one of Chat Completions requests for Claude."""
    key, reach = f"sk-{secrets.token_hex(32)}", {"api_key": KEY, "api_base": upstream, "max_retries": 0}
    config = {
        "general_settings": {"master_key": key},
        "model_list": [
            {"model_name": GPT, "litellm_params": {"model": f"openai/{GPT}", **reach}},
            {"model_name": CLAUDE, "litellm_params": {"model": f"anthropic/{CLAUDE}", **reach}},
        ],
        "router_settings": {"num_retries": 0, "disable_cooldowns": True},
        "litellm_settings": {"telemetry": False, "use_chat_completions_url_for_anthropic_messages": True},
    }
    (file := folder / "config.yaml").write_text(json.dumps(config))
    with serving(Path(sys.prefix, "bin/litellm"), "--config", file, "--host", "127.0.0.1") as url:
        headers = {"authorization": f"Bearer {key}"}
        yield (
            poster(f"{url}/messages", headers, model=GPT, max_tokens=100),
            poster(f"{url}/chat/completions", headers, model=CLAUDE),
        )


@contextmanager
def portkey(upstream):
    """Yield a poster of Chat Completions requests for Claude."""
    on_loopback = Path(__file__).parents[1] / "subjects/on_loopback.mjs"
    server = Path(sys.prefix, "node_modules/@portkey-ai/gateway/build/start-server.js")
    route = {"x-portkey-provider": "anthropic", "x-portkey-custom-host": f"{upstream}/v1"}
    with serving("node", "--import", on_loopback, server, "--headless") as url:
        yield poster(f"{url}/chat/completions", {"authorization": f"Bearer {KEY}", **route}, model=CLAUDE)
