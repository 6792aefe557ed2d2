"""The `swarm-tck` command. Each subcommand imports what it needs, so that `--help` is instant."""

import argparse
import io
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from swarm_tck._util.errors import KitError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return int(arguments.command(arguments) or 0)
    except KitError as error:
        return _complain(error)
    except BrokenPipeError:  # as under `| head`; the flush at exit must not fail too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        return _complain(KitError(f"{error.filename}: {error.strerror}"))
    except KeyboardInterrupt:
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="swarm-tck", description="To judge a subject, run `pytest -p swarm_tck`.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    init = commands.add_parser("init", help="add a subject, the pytest setting, a tox environment and a workflow here")
    init.add_argument("--dialect", help="by default openai-chat, or what --model is found to speak")
    subject = init.add_mutually_exclusive_group()
    subject.add_argument("--model", metavar="MODULE:CLASS", help="a library's own model class, such as a LangChain one")
    subject.add_argument("--gateway", metavar="MODULE:CLASS", help="yours, made with (base_url, api_key, model)")
    init.add_argument(
        "--requirement", metavar="SPEC", help="how tox installs the kit; by default, as it is installed now"
    )
    init.set_defaults(command=_init)

    explain = commands.add_parser("explain", help="show a requirement, why it matters, and its cases")
    explain.add_argument("id", metavar="ID", help="a requirement such as TOOL-02, or a case")
    explain.set_defaults(command=_explain)

    commands.add_parser("list", help="show the registered subjects and the dialects").set_defaults(command=_list)

    report = commands.add_parser("report", help="merge JSON reports into a matrix, and gate on it")
    report.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a JSON report, or a folder of them")
    report.add_argument("--baseline", type=Path, metavar="FILE", help="fail only on what is worse than in this report")
    report.add_argument(
        "--expect", nargs="+", action="extend", default=[], metavar="NAME", help="fail without these subjects"
    )
    report.add_argument("--gate", choices=["all", "safety"], default="all")
    report.add_argument(
        "--to", type=Path, action="append", default=[], metavar="FILE", help=".json, .html, .md or .svg"
    )
    report.set_defaults(command=_report)

    repro = commands.add_parser("repro", help="write a bug report for one finding, with a server that shows it")
    repro.add_argument("report", type=Path, metavar="REPORT", help="a JSON report")
    repro.add_argument("finding", metavar="FINDING", help="a finding's id, or SUBJECT/ID")
    repro.add_argument("--to", required=True, type=Path, metavar="FOLDER", help="a new or empty folder")
    repro.set_defaults(command=_repro)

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

    return parser


def _complain(error: KitError) -> int:
    from swarm_tck._util.text import printable

    print(f"swarm-tck: {printable(str(error))}", file=sys.stderr)
    return 2


def _json_object(text: str) -> dict[str, object]:
    try:
        return {**json.loads(text)}
    except (ValueError, TypeError):
        raise argparse.ArgumentTypeError(f"{text!r} is not a JSON object") from None


def _init(arguments: argparse.Namespace) -> None:
    from swarm_tck.cli.scaffold import scaffold

    print(*scaffold(Path.cwd(), arguments.dialect, arguments.gateway, arguments.requirement, arguments.model), sep="\n")


def _explain(arguments: argparse.Namespace) -> None:
    from swarm_tck.cli.explain import explain

    print(*explain(arguments.id), sep="\n")


def _list(arguments: argparse.Namespace) -> None:
    from swarm_tck.cli.explain import listing

    print(*listing(), sep="\n")


def _report(arguments: argparse.Namespace) -> int:
    from swarm_tck._util.text import printable
    from swarm_tck.reporting import merging
    from swarm_tck.reporting.render import formats, text

    # An earlier merge, or the baseline, may lie in the folder of reports, and is not one of this run's.
    others = [path for path in (*arguments.to, arguments.baseline) if path]
    inputs = {path.resolve() for path in (*arguments.paths, arguments.baseline) if path}
    for path in arguments.to:
        if path.resolve() not in inputs:
            formats.clear(path)
    report = merging.merge(arguments.paths, others)
    baseline = merging.load(arguments.baseline) if arguments.baseline else None
    if baseline:
        merging.mark_changes(report, baseline)
    found = merging.problems(report, baseline, arguments.expect, arguments.gate)
    report.problems = list(dict.fromkeys([*report.problems, *found]))
    print(printable("\n".join(text.matrix(report))))
    for path in arguments.to:
        if report.problems and arguments.baseline and path.resolve() == arguments.baseline.resolve():
            print(f"{path} is the baseline and stays as it was, because the gate failed")
        else:
            formats.write(report, path)
    return bool(report.problems)


def _repro(arguments: argparse.Namespace) -> None:
    from swarm_tck.reporting import merging, repro

    print(*repro.write(merging.load(arguments.report), arguments.finding, arguments.to), sep="\n")


def _inspect(arguments: argparse.Namespace) -> int:
    from swarm_tck.cli.inspection import inspect

    return inspect(arguments.paths, as_json=arguments.json)


def _record(arguments: argparse.Namespace) -> int:
    from swarm_tck.cli.record import Upstream, record

    key = os.environ.get(arguments.key_env, "").strip() if arguments.key_env else ""
    if arguments.key_env and not key:
        raise KitError("the variable that --key-env names is not set. Give its name there, not the key itself")
    upstream = Upstream(arguments.upstream, arguments.model, key, arguments.body, arguments.call_body)
    return record(arguments.subject, upstream, arguments.to)


def _rerecord(arguments: argparse.Namespace) -> None:
    from swarm_tck.cli.rerecord import rerecord
    from swarm_tck.dialects import NAMES

    for name in arguments.dialects or NAMES:
        print(f"{name}: {len(rerecord(name, arguments.to))} cassettes")
