"""Draws options and media, among those that the gateway declares and its provider is known to take."""

from random import Random
from typing import Any

from swarm_runtime import Media, ModelOptions
from swarm_tck.cases.features import samples
from swarm_tck.cases.generation.values import object_schema, pick, rarely
from swarm_tck.profiles.base import Profile

_VALUES: dict[str, list[Any]] = {
    "max_tokens": [17, 4321, 99],
    "temperature": [0, 0.05, 0.95],
    "stop": [["<end>"], ["\nQ:", "\u7d42", '"]]'], []],
    "seed": [0, 2**31 - 1],
    "tool_choice": ["auto"],
    "parallel_tool_calls": [True],
    "cache": [True, False],
}
_FILES = [samples.png(5), samples.png(6), samples.jpeg(), samples.pdf("Note"), samples.wav()]


def options(
    random: Random, profile: Profile, features: frozenset[str], *, may_have_schema: bool = False
) -> ModelOptions:
    usable = features & set(profile.support.takes)
    if not usable or not rarely(random, 3):
        return ModelOptions()
    given = {name: pick(random, values) for name, values in _VALUES.items() if name in usable and rarely(random, 3)}
    if may_have_schema and "output_schema" in usable and rarely(random, 2):
        given["output_schema"] = object_schema(random, depth=1)
    return ModelOptions(**given)


def attachments(random: Random, profile: Profile, features: frozenset[str]) -> list[Media | str]:
    files = [each for each in _FILES if each.category in features and each.media_type in profile.support.media_types]
    if not files or not rarely(random, 6):
        return []
    parts: list[Media | str] = [pick(random, files)]
    for number in range(pick(random, [0, 1, 2])):
        parts += [f"Here is file {number}.", pick(random, files)]
    return parts
