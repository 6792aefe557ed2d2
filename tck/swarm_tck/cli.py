"""The `swarm-tck` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

from swarm_tck.errors import KitError


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="swarm-tck", description="To judge a subject, run `pytest -p swarm_tck`.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    rerecord = commands.add_parser("rerecord", help="record the kit's own scripted cassettes again")
    rerecord.add_argument("dialects", nargs="*", metavar="DIALECT", help="by default, all")
    rerecord.add_argument("--to", type=Path, metavar="FOLDER", help="by default, where the kit reads them")
    rerecord.set_defaults(command=_rerecord)

    arguments = parser.parse_args(argv)
    try:
        return int(arguments.command(arguments) or 0)
    except KitError as error:
        print(f"swarm-tck: {error}", file=sys.stderr)
        return 2


def _rerecord(arguments: argparse.Namespace) -> None:
    from swarm_tck.cassettes import bundled, scripted
    from swarm_tck.dialects import NAMES, dialect_named
    from swarm_tck.registry import load_subject
    from swarm_tck.subjects import RuntimeSubject

    for name in arguments.dialects or NAMES:
        subject = load_subject(dialect_named(name).name, Path.cwd())
        assert isinstance(subject, RuntimeSubject)
        print(f"{name}: {len(list(scripted.record(subject, arguments.to or bundled.ROOT)))} cassettes")
