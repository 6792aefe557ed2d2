"""What defines a job agent, and the limits on that."""

from collections.abc import Iterable, Iterator
from typing import Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from swarm_runtime.errors import InvalidInputError

SHORTEST_INTERVAL_MS = 100
LONGEST_INTERVAL_MS = 366 * 24 * 3600 * 1000
LONGEST_TEXT = 100_000
MOST_TARGETS = 16
DEEPEST_HANDOFF = 10
DEEPEST_SPAWN = 5
MOST_SPAWNS = 100

Location: TypeAlias = tuple[str | int, ...]


def path_of(location: Iterable[str | int]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in location).removeprefix(".")


class DefinitionError(InvalidInputError):
    def __init__(self, location: Location, problem: str) -> None:
        super().__init__(f"{path_of(location) or 'the definition'}: {problem}")
        self.location, self.problem = location, problem


class Definition(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel, serialize_by_alias=True, extra="forbid", strict=True, frozen=True
    )

    text: str = Field(max_length=LONGEST_TEXT, description="The agent's task.")
    interval_ms: int | None = Field(default=None, ge=SHORTEST_INTERVAL_MS, le=LONGEST_INTERVAL_MS)
    run_once: bool = Field(default=False, description="Run once, even if there is an interval.")
    target_only: bool = Field(
        default=False, description="Run only when handed to, with the results of the source's siblings too."
    )
    no_tools: bool | None = Field(default=None, description="By default false, or for a spawned agent its parent's.")
    smart_mode: str = "balanced"
    handoff_targets: list[str] = Field(default=[], max_length=MOST_TARGETS)
    max_handoff_depth: int = Field(default=3, ge=0, le=DEEPEST_HANDOFF)
    spawn_agents: list["Definition"] = Field(default=[], max_length=MOST_SPAWNS)

    @classmethod
    def parse(cls, data: object) -> Self:
        """Check all that can be checked without a queue."""
        try:
            definition = cls.model_validate(data)
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            raise DefinitionError(first["loc"][: DEEPEST_SPAWN * 2 + 3], first["msg"]) from None
        for count, (at, each) in enumerate(definition.tree()):
            if count > MOST_SPAWNS or len(at) > DEEPEST_SPAWN * 2:
                raise DefinitionError(at[:-1], f"at most {MOST_SPAWNS} agents in all, {DEEPEST_SPAWN} levels deep")
            if not each.text.strip():
                raise DefinitionError((*at, "text"), "must not be blank")
            has_own_runs = each.interval_ms is not None or each.run_once
            if not has_own_runs and not each.target_only:
                raise DefinitionError((*at, "intervalMs"), "give an interval, or set runOnce or targetOnly")
            if has_own_runs and each.target_only:
                raise DefinitionError((*at, "targetOnly"), "such an agent has no interval, and doesn't run once")
            if len(set(each.handoff_targets)) < len(each.handoff_targets):
                raise DefinitionError((*at, "handoffTargets"), "an id is given twice")
        return definition

    @property
    def repeats(self) -> bool:
        return self.interval_ms is not None and not self.run_once

    def tree(self, at: Location = ()) -> Iterator[tuple[Location, "Definition"]]:
        yield at, self
        for index, child in enumerate(self.spawn_agents):
            yield from child.tree((*at, "spawnAgents", index))
