import json
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from subjects import CHAT, MESSAGES
from swarm_tck import ProxySubject

HOME = Path(sys.prefix)
# Portkey has no setting for the address that it listens on.
ON_LOOPBACK = Path(__file__).with_name("on_loopback.mjs")


@contextmanager
def serving(command):
    """Run a command with a free port in place of `{port}`, and yield its address once it listens."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [str(each).replace("{port}", str(port)) for each in command]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def litellm(prefix, path):
    @contextmanager
    def start(upstream):
        model = {"model": f"{prefix}/{upstream.model}", "api_base": upstream.base_url, "api_key": upstream.api_key}
        key = f"sk-{secrets.token_hex(32)}"
        config = {
            "general_settings": {"master_key": key},
            "model_list": [{"model_name": upstream.model, "litellm_params": model | {"max_retries": 0}}],
            "router_settings": {"num_retries": 0, "disable_cooldowns": True},
            "litellm_settings": {"telemetry": False, "use_chat_completions_url_for_anthropic_messages": True},
        }
        with TemporaryDirectory() as folder:
            (file := Path(folder, "config.yaml")).write_text(json.dumps(config))
            command = [HOME / "bin/litellm", "--config", file, "--host", "127.0.0.1", "--port", "{port}"]
            with serving(command) as address:
                yield replace(upstream, base_url=address + path, api_key=key)

    return start


def portkey(provider, upstream_path):
    @contextmanager
    def start(upstream):
        server = HOME / "node_modules/@portkey-ai/gateway/build/start-server.js"
        headers = {"x-portkey-provider": provider, "x-portkey-custom-host": upstream.base_url + upstream_path}
        with serving(["node", "--import", ON_LOOPBACK, server, "--port={port}", "--headless"]) as address:
            yield replace(upstream, base_url=f"{address}/v1", headers=headers)

    return start


def entry(name, front, dialect, provider, start):
    return ProxySubject(name=name, front=front, dialect=dialect, provider=provider, start=start)


SUBJECTS = [
    entry("litellm-proxy-messages-to-chat", MESSAGES, CHAT, "compatible", litellm("openai", "")),
    entry("litellm-proxy-chat-to-messages", CHAT, MESSAGES, "anthropic", litellm("anthropic", "/v1")),
    entry("portkey-chat-to-messages", CHAT, MESSAGES, "anthropic", portkey("anthropic", "/v1")),
]
