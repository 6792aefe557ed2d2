"""mutmut's mutants of the files in setup.cfg, as edits to their text."""

from collections.abc import Iterable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from difflib import ndiff
from itertools import accumulate
from pathlib import Path

from libcst.metadata import MetadataWrapper, WhitespaceInclusivePositionProvider
from mutmut.configuration import config
from mutmut.mutation.file_mutation import create_mutations

HERE = Path(__file__).resolve().parent


@dataclass(frozen=True, slots=True)
class Mutant:
    file: str
    """From its package down, as in `swarm_runtime/machine.py`."""
    function: str
    change: str
    """The line as mutated. Where that says too little, the lines that go (`-`) and come (`+`)."""
    line: int
    start: int
    end: int
    text: str

    @property
    def key(self) -> tuple[str, str, str]:
        return self.file, self.function, self.change

    @property
    def name(self) -> str:
        """Unlike the key, it tells apart two like lines of one function."""
        return f"{self.file}:{self.line} {self.function}: {self.change}"

    def overlaps(self, other: "Mutant") -> bool:
        return self.file == other.file and self.start < other.end and other.start < self.end


def generate(package: str) -> list[Mutant]:
    with chdir(HERE):
        paths = [path for path in config().source_paths if package in path.parts]
        return [mutant for path in paths for mutant in _mutants_of(path)]


def applied(source: str, mutants: Iterable[Mutant]) -> str:
    for mutant in sorted(mutants, key=lambda mutant: -mutant.start):
        source = source[: mutant.start] + mutant.text + source[mutant.end :]
    return source


def _mutants_of(path: Path) -> Iterator[Mutant]:
    source = path.read_text()
    module, mutations, _, _ = create_mutations(str(path), source)
    places = MetadataWrapper(module, unsafe_skip_copy=True).resolve(WhitespaceInclusivePositionProvider)
    offsets = [0, 0, *accumulate(map(len, source.splitlines(keepends=True)))]
    for mutation in mutations:
        place, text = places[mutation.original_node], module.code_for_node(mutation.mutated_node)
        start, end = (offsets[edge.line] + edge.column for edge in (place.start, place.end))
        before, after = source[offsets[place.start.line] : start], source[end : offsets[place.end.line + 1]]
        function = getattr(getattr(mutation.contained_by_top_level_function, "name", None), "value", "")
        change = _change(before + source[start:end] + after, before + text + after)
        yield Mutant("/".join(path.parts[2:]), function, change, place.start.line, start, end, text)


def _change(old: str, new: str) -> str:
    old_lines, new_lines = ([line.strip() for line in text.splitlines()] for text in (old, new))
    if len(old_lines) == len(new_lines) == 1:
        return new_lines[0]
    return " ".join(line for line in ndiff(old_lines, new_lines) if line[0] in "+-")
