"""The pytest plugin's options. The kit itself is imported only once a run needs it."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    option = parser.getgroup("swarm", "swarm-tck conformance kit").addoption
    option(
        "--swarm-adapter",
        action="append",
        default=[],
        metavar="NAME",
        help="A subject to judge: a registered name, or module:attribute. Repeatable.",
    )
    option("--swarm-only", action="store_true", help="Collect the kit's cases and none of the repository's own tests.")
    option("--swarm-case", action="append", default=[], metavar="ID", help="Run this case alone. Repeatable.")
    option(
        "--swarm-cassettes",
        action="append",
        default=[],
        metavar="PATH",
        help="Also make cases from this vcrpy cassette, or folder of them. Repeatable.",
    )
    option(
        "--swarm-scenarios",
        action="append",
        default=[],
        metavar="PATH",
        help="Also run this scenario file, or folder of them. Repeatable.",
    )
    option(
        "--swarm-search", metavar="N|30s|5m", help="Generate this many scenarios, or for this long, from a fresh seed."
    )
    option("--swarm-seed", type=int, metavar="N", help="The seed for generated scenarios.")
    option("--swarm-known-failures", metavar="FILE", help="A TOML file of failures that don't fail the gate.")
    option("--swarm-write-known-failures", action="store_true", help="Create or update that file from this run.")
    option("--swarm-gate", choices=["all", "safety"], default="all", help="Which requirements decide the exit code.")
    option(
        "--swarm-report",
        action="append",
        default=[],
        metavar="FILE",
        help="Write a report: .json, .html, .md or .svg. Repeatable.",
    )
    option(
        "--swarm-timeout",
        type=float,
        default=10.0,
        metavar="SECONDS",
        help="How long a subject may take over one way of one case. Default: 10.",
    )
    parser.addini("swarm_adapters", "Subjects to judge when --swarm-adapter is not given.", type="args")
    parser.addini("swarm_known_failures", "The known-failures file, from the root directory.")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "swarm: a case of the swarm-tck conformance kit")
    config.addinivalue_line("markers", "swarm_safety: a case that covers a requirement of the safety set")


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    names_tests = config.args_source is pytest.Config.ArgsSource.ARGS
    if names_tests and not (config.option.swarm_only or config.option.swarm_case):
        if config.option.swarm_adapter or config.option.swarm_report:
            raise pytest.UsageError(
                f"swarm-tck: naming tests ({config.args[0]}) leaves the kit's cases out. "
                "Drop the names, or the --swarm options."
            )
        return
    from swarm_tck.errors import KitError

    try:
        with _importing():
            from swarm_tck.session import KitSession

            config.pluginmanager.register(KitSession(config), "swarm-tck-session")
    except KitError as error:
        raise pytest.UsageError(f"swarm-tck: {error}") from None


@contextmanager
def _importing() -> Iterator[None]:
    """An SDK makes a great many objects that never die. Keep the garbage collector from going over them again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()
