"""The Python programs in the manual of release 0.1.0 run unchanged today."""

import json
import re
import runpy
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from harness import bundled, report_on

from swarm_tck import CommandSubject, Endpoint
from swarm_tck.server.http import Listener, Transmission

STORED = Path(__file__).parent / "0.1.0"
EXAMPLES = STORED / "examples"
PAGES = sorted(path.stem for path in (STORED / "manual").glob("*.txt"))


def samples_on(page):
    return re.findall(r"```python\n(.*?)```", (STORED / "manual" / f"{page}.txt").read_text("utf-8"), re.DOTALL)


def answer(http):
    """Look up an order if the user asks about order 17, repeat a tool's result, and otherwise say hello."""
    request = json.loads(http.body)
    last = request["messages"][-1]
    message, finish_reason = {"role": "assistant", "content": "Hello."}, "stop"
    if last["role"] == "tool":
        message["content"] = last["content"]
    elif "order 17" in str(last["content"]):
        call = {"id": "a", "type": "function", "function": {"name": "lookup", "arguments": '{"order": 17}'}}
        message, finish_reason = {"role": "assistant", "tool_calls": [call]}, "tool_calls"
    choice = {"index": 0, "finish_reason": finish_reason}
    body = {"id": "1", "created": 1, "model": request["model"]}
    if request.get("stream"):
        body |= {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
        events = f"data: {json.dumps(body)}\n\ndata: [DONE]\n\n"
        return Transmission(200, {"content-type": "text/event-stream"}, [events.encode()])
    body |= {"object": "chat.completion", "choices": [choice | {"message": message}]}
    return Transmission(200, {"content-type": "application/json"}, [json.dumps(body).encode()])


@pytest.fixture
def endpoint(monkeypatch, tmp_path):
    """Serve a model on loopback, where the SDKs look for one by default."""
    monkeypatch.chdir(tmp_path)
    with closing(Listener(answer)) as server:
        endpoint = Endpoint(f"http://127.0.0.1:{server.port}/v1", "sk-none", "any", "openai-chat")
        monkeypatch.setenv("OPENAI_BASE_URL", endpoint.base_url)
        monkeypatch.setenv("OPENAI_API_BASE", endpoint.base_url)
        monkeypatch.setenv("OPENAI_API_KEY", endpoint.api_key)
        yield endpoint


@pytest.mark.parametrize("page", PAGES)
def test_each_sample_runs_or_quotes_an_example(page, endpoint):
    """A sample that begins with a file's name is a part of that file, which a test below runs."""
    namespace = {"gateway": bundled("openai-chat").build(endpoint), "__name__": "__main__"}
    assert samples_on(page)
    for sample in samples_on(page):
        if quoted := re.match(r"# (?:examples/)?(\S+\.py)\n", sample):
            [example] = EXAMPLES.rglob(f"{quoted[1]}.txt")
            assert sample[quoted.end() :] in example.read_text("utf-8")
        else:
            exec(compile(sample, page, "exec"), namespace)


def test_the_runtime_subject_can_be_judged():
    namespace = {}
    exec(samples_on("runtimes")[0], namespace)
    report = report_on(namespace["subject"], "route/handoff")
    assert [case.verdict for case in report.cases if case.id == "route/handoff"] == ["pass"]


def test_the_acme_gateway_is_still_conformant(tmp_path):
    for stored in (EXAMPLES / "acme-adapter").rglob("*.txt"):
        path = tmp_path / stored.relative_to(EXAMPLES / "acme-adapter").with_suffix("")
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(stored.read_bytes())
    command = [sys.executable, "-m", "pytest", "-q", "--swarm-report=report.json"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    [acme] = json.loads((tmp_path / "report.json").read_bytes())["subjects"]
    assert {case["id"]: case["reason"] for case in acme["cases"] if case["verdict"] == "error"} == {}
    assert acme["conformant"]
    new_areas = [each for each in acme["requirements"] if each["id"].startswith(("OPTION", "OUTPUT", "MEDIA"))]
    assert {each["verdict"] for each in new_areas} == {"unsupported"}
    assert run.returncode == 0, run.stdout[-2000:]


def test_the_node_subject_can_be_declared():
    assert isinstance(runpy.run_path(str(EXAMPLES / "node-gateway/conformance.py.txt"))["subject"], CommandSubject)


@pytest.mark.usefixtures("endpoint")
@pytest.mark.parametrize(
    ("example", "framework"),
    [("on_langchain", "langchain_openai"), ("on_pydantic_ai", "pydantic_ai"), ("on_litellm", "litellm")],
)
def test_a_framework_example_runs(example, framework, monkeypatch, capsys):
    monkeypatch.setenv("LITELLM_MODE", "PRODUCTION")  # Otherwise LiteLLM looks for a `.env` file.
    pytest.importorskip(framework)
    runpy.run_path(str(EXAMPLES / f"frameworks/{example}.py.txt"), run_name="__main__")
    assert capsys.readouterr().out == "Order 17 of Ada has shipped.\n"
