"""`swarm-tck init`, in repositories as people have them."""

import configparser
import shutil
import subprocess
import tomllib

import pytest
from harness import ROOT

from swarm_tck.cli import main

REPOSITORIES = {
    "empty": {},
    "pyproject": {"pyproject.toml": '[project]\nname = "acme"  # ours\nversion = "1"\n'},
    "ini-options": {
        "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-k answer"  # ours\n[tool.tox]\nenv_list = []\n'
    },
    "native-toml": {"pyproject.toml": '[tool.pytest]\naddopts = ["-k", "answer"]  # ours\n', "tox.toml": "# ours\n"},
    "windows-ini": {
        "pytest.ini": "[pytest]\r\n; ours\r\naddopts =\r\n    -k answer\r\n",
        "pyproject.toml": "\ufeff# ours\r\n",
    },
    "tox-ini": {
        "tox.ini": "[testenv]\ndeps = httpx\n\n[pytest]\n# ours\naddopts = -k answer",
        "pyproject.toml": "# ours\n",
    },
    "setup-cfg": {"setup.cfg": "[tool:pytest]\n# ours\nminversion = 8\n\n[tox:tox]\nenv_list = py\n"},
}


def contents(root):
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in root.rglob("*") if path.is_file()}


def is_within(old, new):
    rest = iter(new)
    return all(byte in rest for byte in old)


@pytest.mark.parametrize("files", REPOSITORIES.values(), ids=REPOSITORIES)
def test_what_it_writes_runs_and_loses_nothing(files, pytester):
    for name, text in files.items():
        (pytester.path / name).write_bytes(text.encode())
    assert main(["init", "--dialect=ollama-chat"]) == 0
    written = contents(pytester.path)
    assert [name for name, text in files.items() if not is_within(text.encode(), written[name])] == []
    assert (main(["init", "--dialect=gemini"]), contents(pytester.path)) == (0, written)
    if "\ufeff" in files.get("pyproject.toml", ""):
        (pytester.path / "pyproject.toml").unlink()  # pytest itself can't read that
    result = pytester.runpytest_subprocess("--swarm-case=route/answer")
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["stand-in (ollama-chat gateway*"])
    assert tox_environment(written)["deps"].count("swarm-tck[ollama]") == 1


def tox_environment(written):
    for name, path in (("tox.toml", []), ("pyproject.toml", ["tool", "tox"])):
        table = tomllib.loads(written.get(name, b"").decode("utf-8-sig"))
        for key in [*path, "env", "swarm"]:
            table = table.get(key, {})
        if table:
            assert "tox.ini" not in written
            return {"deps": " ".join(table["deps"])}
    parser = configparser.ConfigParser()
    parser.read_string(written.get("tox.ini", written.get("setup.cfg")).decode())
    return parser["testenv:swarm"]


def test_it_wires_up_a_named_gateway(pytester):
    shutil.copytree(ROOT / "examples/acme-adapter/acme", pytester.path / "acme")
    main(["init", "--gateway=acme.gateway:AcmeGateway"])
    pytester.runpytest_subprocess("-k", "TOOL-04").assert_outcomes(passed=2)


def test_a_file_that_cannot_be_read_leaves_the_repository_as_it_was(pytester, capsys):
    pytester.makepyprojecttoml("[project")
    assert (main(["init"]), list(contents(pytester.path))) == (2, ["pyproject.toml"])
    assert "pyproject.toml: not TOML" in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_workflows_pass_actionlint(pytester):
    main(["init"])
    workflows = [pytester.path / ".github/workflows/swarm-tck.yml", ROOT / ".github/workflows/ci.yml"]
    linted = subprocess.run(["actionlint", *workflows], capture_output=True, text=True, check=False)
    assert (linted.returncode, linted.stdout) == (0, "")
