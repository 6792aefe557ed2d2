"""Mutation testing, with the conformance suite as the only test. See docs/mutation.md."""

import json
import sys
import tomllib
from argparse import ArgumentParser, Namespace
from collections import Counter
from time import monotonic

from mutants import HERE, Mutant, generate
from search import Search
from trials import Trials

KINDS = ("equivalent", "free", "unseen")
# Each package that is mutated, with the gateway that the suite runs on meanwhile.
PACKAGES = {
    "swarm_runtime": "swarm_adapters.openai_chat",
    "openai_chat": "swarm_adapters.openai_chat",
    "anthropic_messages": "swarm_adapters.anthropic_messages",
}


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--package", action="append", choices=PACKAGES, help="mutate only this; repeatable")
    parser.add_argument("--survivors", action="store_true", help="keep the last run's kills, and try only the rest")
    parser.add_argument("--alone", action="store_true", help="give each survivor a run of its own (slow)")
    options = parser.parse_args()
    unexplained = [_mutate(package, options) for package in options.package or PACKAGES]
    return 1 if any(unexplained) else 0


def _mutate(package: str, options: Namespace) -> int:
    """Give the number of survivors that have no label."""
    since, last_run = monotonic(), HERE / f"last-run-{package}.json"
    labels, mutants = _labels(package), generate(package)
    last = json.loads(last_run.read_text()) if last_run.exists() else {}
    search = Search(Trials(PACKAGES[package]))
    print(f"The unmutated code survives. {package} has {len(mutants)} mutants.", flush=True)
    try:
        for mutant in mutants if options.survivors else ():
            if killer := last.get(mutant.name):
                search.note_kill(mutant, killer)
        for mutant in search.alive(mutants):
            if (killer := last.get(mutant.name)) or mutant.key not in labels:
                search.guess(mutant, killer)
        print(f"{len(search.alive(mutants))} are left after {monotonic() - since:.0f} s of guesses.", flush=True)
        # The explained ones are kept together, since a run in which none is killed is cheap.
        for is_explained in (False, True):
            search.exhaust([each for each in mutants if (each.key in labels) == is_explained], alone=options.alone)
    finally:
        last_run.write_text(json.dumps({mutant.name: killer for mutant, killer in search.killers.items()}, indent=0))
    survivors = search.alive(mutants)
    for key in sorted(labels.keys() - {mutant.key for mutant in survivors}):
        print("explained, but no survivor:", *key)
    unexplained = [mutant for mutant in survivors if mutant.key not in labels]
    for mutant in unexplained:
        print("unexplained:", mutant.name)
    _print_counts(search, survivors, labels)
    print(f"{monotonic() - since:.0f} s", flush=True)
    return len(unexplained)


def _labels(package: str) -> dict[tuple[str, str, str], str]:
    explained = tomllib.loads((HERE / "survivors" / f"{package}.toml").read_text())
    return {
        (entry["file"], entry["function"], change): kind
        for kind in KINDS
        for entry in explained.get(kind, ())
        for change in entry["changes"]
    }


def _print_counts(search: Search, survivors: list[Mutant], labels: dict[tuple[str, str, str], str]) -> None:
    killed, kinds = len(search.killers), Counter(labels.get(each.key, "unexplained") for each in survivors)
    counts = ", ".join(f"{kinds[kind]} {kind}" for kind in (*KINDS, "unexplained"))
    print(f"{killed} killed, {counts}; {len(search.unloadable)} can't be imported, and are left out")
    score = killed / (killed + kinds["unseen"] + kinds["unexplained"])
    print(f"score {score:.1%}, raw score {killed / (killed + kinds.total()):.1%}")


if __name__ == "__main__":
    sys.exit(main())
