"""Mutation testing, with the conformance suite as the only test. See docs/mutation.md."""

import json
import sys
import tomllib
from argparse import ArgumentParser
from collections import Counter
from time import monotonic

from mutants import HERE, Mutant, generate
from search import Search
from trials import Trials

KINDS = ("equivalent", "free", "unseen")
LAST_RUN = HERE / "last-run.json"


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--survivors", action="store_true", help="keep the last run's kills, and try only the rest")
    parser.add_argument("--alone", action="store_true", help="give each survivor a run of its own (slow)")
    options, since = parser.parse_args(), monotonic()
    labels, mutants = _labels(), generate()
    last = json.loads(LAST_RUN.read_text()) if LAST_RUN.exists() else {}
    search = Search(Trials())
    print(f"The unmutated code survives. There are {len(mutants)} mutants.", flush=True)
    try:
        for mutant in mutants:
            if (killer := last.get(mutant.name)) and options.survivors:
                search.killers[mutant] = killer
            elif killer or mutant.key not in labels:
                search.guess(mutant, killer)
        print(f"{len(search.alive(mutants))} are left after {monotonic() - since:.0f} s of guesses.", flush=True)
        # The explained ones are kept together, since a run in which none is killed is cheap.
        for is_explained in (False, True):
            search.exhaust([each for each in mutants if (each.key in labels) == is_explained], alone=options.alone)
    finally:
        LAST_RUN.write_text(json.dumps({mutant.name: killer for mutant, killer in search.killers.items()}, indent=0))
    survivors = search.alive(mutants)
    for key in sorted(labels.keys() - {mutant.key for mutant in survivors}):
        print("explained, but no survivor:", *key)
    unexplained = [mutant for mutant in survivors if mutant.key not in labels]
    for mutant in unexplained:
        print("unexplained:", mutant.name)
    _print_counts(search, survivors, labels)
    print(f"{monotonic() - since:.0f} s")
    return 1 if unexplained else 0


def _labels() -> dict[tuple[str, str, str], str]:
    explained = tomllib.loads((HERE / "survivors.toml").read_text())
    return {
        (entry["file"], entry["function"], change): kind
        for kind in KINDS
        for entry in explained.get(kind, ())
        for change in entry["changes"]
    }


def _print_counts(search: Search, survivors: list[Mutant], labels: dict[tuple[str, str, str], str]) -> None:
    print(f"{len(search.unloadable)} mutants can't be imported, and are left out.")
    for package in ("swarm_runtime", "swarm_adapters", ""):
        killed = sum(mutant.file.startswith(package) for mutant in search.killers)
        kinds = Counter(labels.get(each.key, "unexplained") for each in survivors if each.file.startswith(package))
        counts = ", ".join(f"{kinds[kind]} {kind}" for kind in (*KINDS, "unexplained"))
        print(f"{package or 'all'}: {killed} killed, {counts}")
        score = killed / (killed + kinds["unseen"] + kinds["unexplained"])
        print(f"  score {score:.1%}, raw score {killed / (killed + kinds.total()):.1%}")


if __name__ == "__main__":
    sys.exit(main())
