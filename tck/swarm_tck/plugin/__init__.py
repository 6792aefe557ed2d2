"""The pytest plugin's options. The kit itself is imported only once a run needs it."""

import gc
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

import pytest

_LEFT_OUT = pytest.StashKey[str]()


def pytest_addoption(parser: pytest.Parser) -> None:
    # No option has a default that is true, so any that is given shows that the kit is wanted.
    option = parser.getgroup("swarm", "swarm-tck conformance kit").addoption
    for name, metavar, about in [
        ("--swarm-adapter", "NAME", "A subject to judge: a registered name, or module:attribute."),
        ("--swarm-case", "ID", "Run this case alone."),
        ("--swarm-cassettes", "PATH", "Also make cases from this vcrpy cassette, or folder of them."),
        ("--swarm-scenarios", "PATH", "Also run this scenario file, or folder of them."),
        ("--swarm-report", "FILE", "Write a report: .json, .html, .md or .svg."),
    ]:
        option(name, action="append", default=[], metavar=metavar, help=f"{about} Repeatable.")
    option("--swarm-only", action="store_true", help="Collect the kit's cases and none of the repository's own tests.")
    option("--swarm-search", metavar="N|30s|5m", help="Generate so many scenarios, or for so long, from a fresh seed.")
    option("--swarm-seed", type=int, metavar="N", help="The seed for generated scenarios.")
    option("--swarm-known-failures", metavar="FILE", help="A TOML file of failures that don't fail the gate.")
    option("--swarm-write-known-failures", action="store_true", help="Create or update that file from this run.")
    option("--swarm-gate", choices=["all", "safety"], help="Which requirements decide the exit code. Default: all.")
    option("--swarm-timeout", type=float, metavar="SECONDS", help="The time for one way of one case. Default: 10.")
    parser.addini("swarm_adapters", "Subjects to judge when --swarm-adapter is not given.", type="args")
    parser.addini("swarm_known_failures", "The known-failures file, from the root directory.")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    _import_without_rewriting(early_config)
    # Earlier reports go before a conftest can end the run, or they would pass for this run's.
    options = early_config.known_args_namespace
    if options.swarm_report and not (options.collectonly or options.help or options.version):
        from swarm_tck.reporting.render import formats

        with _as_usage_error():
            for path in options.swarm_report:
                formats.clear(early_config.invocation_params.dir / path)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "swarm: a case of the swarm-tck conformance kit")
    config.addinivalue_line("markers", "swarm_safety: a case that covers a requirement of the safety set")


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    is_asked_for = any(
        name.startswith("swarm_") and value is not None and value is not False and value != []
        for name, value in vars(config.option).items()
    )
    if not is_asked_for and (path := _narrower_path(config)):
        config.stash[_LEFT_OUT] = path
        return
    with _as_usage_error(), _importing(config):
        from swarm_tck.plugin.session import KitSession

        config.pluginmanager.register(KitSession(config, is_asked_for=is_asked_for), "swarm-tck-session")


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    if path := config.stash.get(_LEFT_OUT, ""):
        terminalreporter.line(
            f"swarm-tck was left out, because the command names {path}. "
            "Name the root directory, or give any --swarm- option, to run it."
        )


def _narrower_path(config: pytest.Config) -> str:
    """Give a path that narrows the run to a part of the repository. One from the configuration never does."""
    if config.args_source is not pytest.Config.ArgsSource.ARGS:
        return ""
    typed = [path for path in config.args if path in map(str, config.invocation_params.args)]
    root, here = config.rootpath.resolve(), config.invocation_params.dir
    if not typed or any(root.is_relative_to((here / path).resolve()) for path in typed):
        return ""
    return typed[0]


class _PlainImports:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, path, target) if name.startswith("swarm_tck.") else None


def _import_without_rewriting(config: pytest.Config) -> None:
    """pytest would compile each module of a plugin anew to rewrite its asserts. That is slow on a first run."""
    sys.meta_path.insert(0, finder := _PlainImports())
    config.add_cleanup(lambda: sys.meta_path.remove(finder))


@contextmanager
def _as_usage_error() -> Iterator[None]:
    from swarm_tck._util.errors import KitError
    from swarm_tck._util.text import printable

    try:
        yield
    except KitError as error:
        raise pytest.UsageError(f"swarm-tck: {printable(str(error))}") from None


@contextmanager
def _importing(config: pytest.Config) -> Iterator[None]:
    """An SDK makes a great many objects that never die. Keep the garbage collector off them until the run ends."""
    if not gc.isenabled() or gc.get_freeze_count():
        yield  # The host has set the collector as it wants it.
        return
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
        config.add_cleanup(gc.unfreeze)
