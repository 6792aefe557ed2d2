"""Judges released adapters, proxies and runtimes, and checks that each MUST finding has been triaged."""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import page
import triage
from environments import HERE, Environment

from swarm_tck.model.report import Report
from swarm_tck.reporting import merging
from swarm_tck.reporting.render import formats

WITHOUT_A_BRIDGE = ("proxies", "runtimes")


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", help="subjects, or modules of them; by default all, and the page is written"
    )
    parser.add_argument("--work", type=Path, default=HERE.parent / ".tox/scoreboard-work", help="for all that is made")
    parser.add_argument("--bridges", action="store_true", help="only the first subject of each bridge")
    parser.add_argument("--older", action="store_true", help="the same, on the releases that `older/` pins")
    parser.add_argument("--cases", default="", metavar="EXPRESSION", help="for pytest's -k")
    parser.add_argument("--reuse", action="store_true", help="judge only the subjects that have no report yet")
    parser.add_argument("--confirm", action="store_true", help="run the tests that show the findings without the kit")
    return parser.parse_args()


def chosen_in(environment, arguments):
    environment.install()
    names = environment.subjects()
    if arguments.bridges or arguments.older:
        names = names[:1]
    if arguments.names and environment.module not in arguments.names:
        names = [name for name in names if name in arguments.names]
    return [(environment, name) for name in names]


def judge(environment, name, folder, arguments):
    report = folder / f"{name}.json"
    if not (arguments.reuse and report.exists()):
        command = ["-m", "pytest", "-c", os.devnull, "--rootdir", folder, "-p", "swarm_tck", "-p", "no:cacheprovider"]
        command += [
            "-q",
            "--swarm-only",
            f"--swarm-adapter=subjects:{environment.module}/{name}",
            "-k",
            arguments.cases,
        ]
        output = environment.python(*command, f"--swarm-report={report}", check=False)
        report.with_suffix(".log").write_text(output, encoding="utf-8")
    if not report.exists():
        raise SystemExit(f"{name} gave no report: see {report.with_suffix('.log')}")
    [subject] = merging.load(report).subjects
    print(f"{name}: {subject.score} MUST, {len(subject.findings)} findings", flush=True)
    return subject


def confirm(environment):
    tests = sorted(HERE.glob(f"confirmations/test_{environment.module}*.py"))
    command = ["-m", "pytest", "-q", "-c", os.devnull, "-p", "no:cacheprovider", *tests]
    print(environment.module, environment.python(*command).splitlines()[-1])


def errors_in(subject):
    reasons = {case.reason for case in subject.cases if case.verdict == "error"}
    yield from (f"{subject.name} has an error: {reason}" for reason in reasons)
    # Each of these libraries can make an ordinary call, so a bridge that can't is broken.
    if not any(case.id == "tool/one-call" and "TOOL-01" in case.exercised for case in subject.cases):
        yield f"{subject.name} got no call through in tool/one-call"


def main():
    arguments = parse_arguments()
    kind = "older" if arguments.older else "subjects"
    work = arguments.work.resolve() / kind
    environments = [Environment(pins, work / pins.stem) for pins in sorted((HERE / kind).glob("*.txt"))]
    if arguments.bridges:
        environments = [each for each in environments if each.module not in WITHOUT_A_BRIDGE]
    if arguments.names and set(arguments.names) <= {each.module for each in environments}:
        environments = [each for each in environments if each.module in arguments.names]
    (reports := work / "reports").mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        chosen = [pair for pairs in pool.map(lambda each: chosen_in(each, arguments), environments) for pair in pairs]
        if arguments.confirm:
            list(pool.map(confirm, {environment for environment, _ in chosen}))
            return
        subjects = list(pool.map(lambda pair: judge(*pair, reports, arguments), chosen))
    problems = [problem for subject in subjects for problem in errors_in(subject)]
    formats.write(Report(subjects=subjects), work / "matrix.html")
    print(f"The matrix is {work / 'matrix.html'}")
    if not arguments.older:
        causes = triage.load()
        problems += triage.problems(causes, subjects, are_whole=not arguments.cases)
        if not (arguments.names or arguments.bridges or arguments.cases or problems):
            page.write(subjects, causes, {name: environment for environment, name in chosen})
    sys.exit("\n".join(problems or ([] if subjects else ["no subject has such a name"])) or 0)


if __name__ == "__main__":
    main()
