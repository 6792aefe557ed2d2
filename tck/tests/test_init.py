"""`swarm-tck init`, in repositories as people have them."""

import configparser
import re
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


def init(root, files):
    for name, text in files.items():
        (root / name).write_bytes(text.encode())
    assert main(["init", "--dialect=ollama-chat", "--requirement=swarm-tck"]) == 0
    written = contents(root)
    assert [name for name, text in files.items() if not is_within(text.encode(), written[name])] == []
    assert (main(["init"]), contents(root)) == (0, written)
    return {name: data.decode() for name, data in written.items()}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pytest.ini", "[pytest]\naddopts=tests"),
        ("pytest.ini", "[pytest]\n# swarm_tck comes later\ntestpaths = tests\n"),
        ("tox.ini", "[pytest]\naddopts:\n  # -p swarm_tck\n  -ra\n\n# ours\n  tests\n\n; ours\n[flake8]\n"),
        ("setup.cfg", "[tool:pytest]\nswarm_adapters = swarm_subject:subject\n"),
        ("pyproject.toml", '[tool.pytest.ini_options]\naddopts = """\n--ignore=swarm_tck\ntests\n"""\n'),
        ("pyproject.toml", '[tool.pytest]\naddopts = [\n  "tests",  # not swarm_tck\n]\n'),
        ("pyproject.toml", '[tool]\npytest.ini_options.addopts = "tests"\n'),
    ],
)
def test_a_plain_pytest_has_the_kit_beside_the_repositorys_tests(name, text, pytester):
    (pytester.mkdir("tests") / "test_ours.py").write_text("def test_ours(): pass")
    init(pytester.path, {name: text})
    collected = pytester.runpytest_subprocess("--collect-only", "-q").stdout.str()
    assert "test_ours" in collected
    assert "route/answer" in collected


BASE_INI = "[testenv]\n# ours\ndeps=httpx\npassenv = ACME\n"
BASE_TOML = 'deps = ["httpx"]  # ours\npass_env = ["ACME"]\n'
TOX_FILES = [
    ("tox.ini", BASE_INI),
    ("setup.cfg", f"[tox:tox]\n{BASE_INI}"),
    ("tox.toml", f"[env_run_base]\n{BASE_TOML}"),
    ("tox.toml", 'env_run_base.deps = ["httpx"]\nenv_run_base.pass_env = ["ACME"]\nenv.lint.deps = ["ruff"]\n'),
    ("tox.toml", f'env = {{ lint = {{ deps = ["ruff"] }} }}\n[env_run_base]\n{BASE_TOML}'),
    ("pyproject.toml", f"[tool.tox.env_run_base]\n{BASE_TOML}[tool.ruff]\n[tool.tox.env.lint]\ndeps = []\n"),
    ("pyproject.toml", f'[tool.tox]\nlegacy_tox_ini = """\n{BASE_INI}"""\n'),
    ("pyproject.toml", "[tool.tox]\nlegacy_tox_ini = '''\n  [testenv]\n  deps = httpx\n  pass_env = ACME\n'''\n"),
]


@pytest.mark.parametrize(("name", "text"), TOX_FILES)
def test_the_tox_environment_refers_to_what_all_environments_share(name, text, pytester):
    added = init(pytester.path, {name: text})[name]
    assert re.search(r'\{\[testenv\]deps\}|"env_run_base", "deps"', added)
    assert re.search(r'\{\[testenv\]pass_?env\}|"env_run_base", "pass_env"', added)


@pytest.mark.skipif(not shutil.which("tox"), reason="tox is not on PATH")
@pytest.mark.parametrize(("name", "text"), TOX_FILES)
def test_tox_reads_both_the_shared_settings_and_the_kits(name, text, pytester):
    init(pytester.path, {name: text})
    command = ["tox", "config", "-e", "swarm", "-k", "deps", "pass_env", "commands"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert {"httpx", "swarm-tck", "ACME", "GITHUB_ACTIONS", "--swarm-only"} <= set(shown)


def test_each_line_keeps_its_end_and_the_file_its_byte_order_mark(pytester):
    text = "\ufeff[pytest]\r\n# one\naddopts = -q\r\n"
    written = init(pytester.path, {"pytest.ini": text})["pytest.ini"]
    assert written == (
        "\ufeff[pytest]\r\nswarm_adapters = swarm_subject:subject\r\n# one\naddopts = -q\r\n    -p swarm_tck\r\n"
    )


def test_a_broken_ini_file_is_named(pytester, capsys):
    pytester.makeini("deps = httpx")
    assert (main(["init"]), list(contents(pytester.path))) == (2, ["tox.ini"])
    assert "tox.ini: not INI" in capsys.readouterr().err


def test_the_workflows_use_no_action_that_needs_node_20(pytester):
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "setup-node": 5, "upload-artifact": 6}
    workflows = init(pytester.path, {})[".github/workflows/swarm-tck.yml"]
    workflows += (ROOT / ".github/workflows/ci.yml").read_text()
    for action, version in re.findall(r"actions/([\w-]+)@v(\d+)", workflows):
        assert int(version) >= first_on_node_24[action]
