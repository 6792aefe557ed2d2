"""The `swarm-tck` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import io
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from swarm_tck.errors import KitError


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="swarm-tck", description="To judge a subject, run `pytest -p swarm_tck`.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    inspect = commands.add_parser("inspect", help="show cassettes as conversations, with broken rules and leaks")
    inspect.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a vcrpy cassette, or a folder of them")
    inspect.add_argument("--json", action="store_true", help="print one JSON object for each interaction")
    inspect.set_defaults(command=_inspect)

    record = commands.add_parser("record", help="record cassettes from a real server, through a subject")
    record.add_argument("subject", help="a registered name, or module:attribute")
    record.add_argument("--upstream", required=True, metavar="URL", help="the base URL, as the official SDK takes it")
    record.add_argument("--model", required=True)
    record.add_argument("--to", required=True, type=Path, metavar="FOLDER")
    record.add_argument("--key-env", metavar="NAME", help="the environment variable that holds the API key")
    record.add_argument("--body", type=_json_object, default={}, metavar="JSON", help="fields for every request")
    record.add_argument(
        "--call-body", type=_json_object, default={}, metavar="JSON", help="fields for a request that should get a call"
    )
    record.set_defaults(command=_record)

    rerecord = commands.add_parser("rerecord", help="record the kit's own scripted cassettes again")
    rerecord.add_argument("dialects", nargs="*", metavar="DIALECT", help="by default, all")
    rerecord.add_argument("--to", type=Path, metavar="FOLDER", help="by default, where the kit reads them")
    rerecord.set_defaults(command=_rerecord)

    arguments = parser.parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(arguments.command(arguments) or 0)
    except KitError as error:
        return _complain(error)
    except BrokenPipeError:  # as under `| head`; the flush at exit must not fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130


def _complain(error: KitError) -> int:
    print(f"swarm-tck: {error}", file=sys.stderr)
    return 2


def _json_object(text: str) -> dict[str, object]:
    try:
        return {**json.loads(text)}
    except (ValueError, TypeError):
        raise argparse.ArgumentTypeError(f"{text!r} is not a JSON object") from None


def _inspect(arguments: argparse.Namespace) -> int:
    from swarm_tck.cassettes import inspection
    from swarm_tck.documents import files_in

    status = 0
    for path in list(files_in(arguments.paths)):
        try:
            print("\n".join(map(json.dumps, inspection.as_data(path)) if arguments.json else inspection.as_text(path)))
        except KitError as error:
            status = _complain(error)
    return status


def _record(arguments: argparse.Namespace) -> int:
    from swarm_tck.cassettes import live
    from swarm_tck.registry import load_subject
    from swarm_tck.subjects import RuntimeSubject

    subject = load_subject(arguments.subject, Path.cwd())
    if not isinstance(subject, RuntimeSubject):
        raise KitError(f"{arguments.subject} is a {subject.kind} subject: record through a gateway or a runtime")
    key = os.environ.get(arguments.key_env, "").strip() if arguments.key_env else ""
    if arguments.key_env and not key:
        raise KitError("the variable that --key-env names is not set. Give its name there, not the key itself")
    upstream = live.Upstream(arguments.upstream, arguments.model, key, arguments.body, arguments.call_body)
    status = 0
    for path, problem in live.record(subject, upstream, arguments.to):
        print(f"{path}: not written: {problem}" if problem else f"{path}: recorded", flush=True)
        status = 1 if problem else status
    return status


def _rerecord(arguments: argparse.Namespace) -> None:
    from swarm_tck.cassettes import bundled, scripted
    from swarm_tck.dialects import NAMES, dialect_named
    from swarm_tck.registry import load_subject
    from swarm_tck.subjects import RuntimeSubject

    for name in arguments.dialects or NAMES:
        subject = load_subject(dialect_named(name).name, Path.cwd())
        assert isinstance(subject, RuntimeSubject)
        print(f"{name}: {len(list(scripted.record(subject, arguments.to or bundled.ROOT)))} cassettes")
