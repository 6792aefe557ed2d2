"""Finds a killing case for each mutant that has one, in few runs of the suite."""

from collections import Counter, defaultdict

from mutants import Mutant
from trials import MutantImportError, Trials

_FIRST_GUESSES = 12


class Search:
    def __init__(self, trials: Trials) -> None:
        self.killers: dict[Mutant, str] = {}
        self.unloadable: set[Mutant] = set()
        self._tried_alone: set[Mutant] = set()
        self._trials = trials
        self._cases = sorted(trials.durations, key=trials.durations.__getitem__)
        self._kills: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self._all_kills: Counter[str] = Counter()

    def alive(self, mutants: list[Mutant]) -> list[Mutant]:
        return [mutant for mutant in mutants if mutant not in self.killers and mutant not in self.unloadable]

    def note_kill(self, mutant: Mutant, killer: str) -> None:
        self.killers[mutant] = killer
        self._kills[mutant.file, mutant.function][killer] += 1
        self._all_kills[killer] += 1

    def guess(self, mutant: Mutant, last_killer: str | None) -> None:
        """Try its last killer, the killers of its neighbours, and the cheapest cases that reach its line."""
        reaching, kills = self._trials.coverage[mutant.file, mutant.line], self._kills[mutant.file, mutant.function]
        cases = [case for case in self._cases if case in reaching]
        cases.sort(key=lambda case: (-kills[case], -self._all_kills[case]))
        self._sift([mutant], [case for case in self._cases if case == last_killer] + cases[:_FIRST_GUESSES])

    def exhaust(self, mutants: list[Mutant], *, alone: bool) -> None:
        """Try every case that reaches them. One that is killed may have masked another, so then go round again."""
        count = None
        while count != (count := len(self.alive(mutants))):
            self._go_round(mutants, alone=alone)

    def _go_round(self, mutants: list[Mutant], *, alone: bool) -> None:
        """They share runs, but each kill is made alone."""
        crowds: list[list[Mutant]] = []
        for mutant in self._to_try(mutants):
            crowd = next((crowd for crowd in crowds if not alone and not any(map(mutant.overlaps, crowd))), [])
            crowds += [] if crowd else [crowd]
            crowd.append(mutant)
        for number, crowd in enumerate(crowds, 1):
            print(f"group {number} of {len(crowds)}: {len(crowd)} mutants", flush=True)
            self._sift(crowd, [case for case in self._cases if any(self._reaches(case, each) for each in crowd)])

    def _to_try(self, mutants: list[Mutant]) -> list[Mutant]:
        return [mutant for mutant in self.alive(mutants) if mutant not in self._tried_alone]

    def _try_alone(self, mutant: Mutant) -> None:
        """It keeps a case from being judged. That is no kill, but in a shared run it would hide the others."""
        self._tried_alone.add(mutant)
        if killer := self._trials.first_failure(
            [mutant], [each for each in self._cases if self._reaches(each, mutant)]
        ):
            self.note_kill(mutant, killer)

    def _reaches(self, case: str, mutant: Mutant) -> bool:
        return not mutant.function or case in self._trials.coverage[mutant.file, mutant.function]

    def _sift(self, crowd: list[Mutant], cases: list[str]) -> None:
        try:
            killer = self._trials.first_failure(crowd, cases, or_unjudged=len(crowd) > 1)
        except MutantImportError:
            self.unloadable.update(crowd if len(crowd) == 1 else ())
            self._sift_halves(crowd, cases)
            return
        if killer and len(crowd) == 1:
            self.note_kill(crowd[0], killer)
        elif len(crowd) == len(cases) == 1 and self._trials.first_failure(crowd, cases, or_unjudged=True):
            self._try_alone(crowd[0])
        elif killer:
            self._sift_halves(crowd, [killer])
            rest, later = self._to_try(crowd), cases[cases.index(killer) + 1 :]
            if len(rest) == len(crowd):
                # They fail only together, and would go on to fail most of the later cases too.
                self._sift_halves(rest, later)
            elif rest:
                self._sift(rest, later)

    def _sift_halves(self, crowd: list[Mutant], cases: list[str]) -> None:
        if middle := len(crowd) // 2:
            self._sift(crowd[:middle], cases)
            self._sift(crowd[middle:], cases)
