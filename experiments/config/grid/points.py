"""List a grid's points, or a sample of them, with zipped keys moving together."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from experiments.config.composing.sweep_grammar import AxisInterval
from experiments.config.composing.yaml_trees import ConfigValue, Level, parse_yaml
from search import InputError
from search.hashing import SEED_BITS, derive_seed
from search.validation import Key

#: The values of each key. A game or a side is a list of grids, and stands for all their points.
Grid = dict[str, Sequence[Level]]
#: One value of each key.
Point = dict[str, Level]
#: The keys of each group take their first values together, then their second, and so on.
Zips = Sequence[Sequence[str]]
#: An axis lists the values that one key takes, or that one zipped group does.
Axis = list[Point]
Item = TypeVar("Item")


class Alternative(NamedTuple):
    """A grid has this under `game`, `agent` or `opponent`, to say which of that list it is from."""

    place: int
    among: int


def read_zips(typed: ConfigValue) -> list[list[str]]:
    """Read `[a, b]`, or `[[a, b], [c, d]]` for two groups."""
    if isinstance(typed, str) and typed != "null":
        text = typed.strip(" '\"")
        typed = parse_yaml(text if text.startswith("[") else f"[{text}]", "zip")
    if typed in (None, "null", []):
        return []
    is_nested = isinstance(typed, list) and all(isinstance(group, list) for group in typed)
    zips = []
    for group in typed if isinstance(typed, list) and is_nested else [typed]:
        if not (isinstance(group, list) and group[1:] and all(isinstance(k, str) for k in group)):
            raise InputError("zip lists two keys or more, as in zip=[game.branching,agent.depth]")
        zips.append(["game" if key == "game.name" else str(key) for key in group])
    keys = list(itertools.chain(*zips))
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"zip has {twice[0]} twice; put all that moves with it in one list")
    return zips


def axes_of(grid: Grid, zips: Zips) -> list[Axis]:
    """Return the grid's axes, in the order of its keys."""
    groups = {key: [other for other in group if other in grid] for group in zips for key in group}
    distinct = dict.fromkeys(tuple(groups.get(key, [key])) for key in grid)
    return [_together({key: grid[key] for key in group}) for group in distinct]


def _together(grid: Grid) -> Axis:
    """Zip the keys. One that has a single value keeps it throughout."""
    chosen = [items[0] for items in grid.values() if isinstance(items[0], Alternative)]
    lengths = {
        key: items[0].among if isinstance(items[0], Alternative) else len(items)
        for key, items in grid.items()
    }
    if len(set(lengths.values()) - {1}) > 1:
        counts = ", ".join(f"{key} has {length:,}" for key, length in lengths.items())
        raise InputError(Key("zip"), f" needs as many values of each key, but {counts}")
    if len(grid) > 1 and any(
        isinstance(item, AxisInterval) for items in grid.values() for item in items
    ):
        raise InputError(Key("zip"), " takes lists of values, and not an interval")
    places = {choice.place for choice in chosen if choice.among > 1}
    if len(places) > 1:  # as the first agent with the second opponent
        return []
    return [
        {key: items[place if len(items) > 1 else 0] for key, items in grid.items()}
        for place in places or range(max(lengths.values()))
    ]


def count_points(axes: Iterable[Axis]) -> int:
    """Count the points of a grid, without making them."""
    return math.prod(map(len, axes))


def all_points(axes: Sequence[Axis]) -> Iterator[Point]:
    """Yield each combination of the axes' values. The last axis varies fastest."""
    for key, value in (item for axis in axes for part in axis for item in part.items()):
        if isinstance(value, AxisInterval):
            raise InputError(
                Key(key), f"={value} has no list of values; add sample=30 to draw cells from it"
            )
    fixed = {key: value for axis in axes for part in axis[:1] for key, value in part.items()}
    for parts in itertools.product(*(axis for axis in axes if len(axis) != 1)):
        point = fixed.copy()
        for part in parts:
            point.update(part)
        yield point


def drawn_points(grids: Sequence[Sequence[Axis]], seed: int) -> Iterator[Point]:
    """Draw points until none is left, if ever. They may repeat.

    Each key is drawn by its own name, so the order of keys changes nothing, and a longer sample
    starts with the shorter one.
    """
    ends = list(itertools.accumulate(map(count_points, grids)))
    parts = (part for axes in grids for axis in axes for part in axis)
    is_endless = any(isinstance(value, AxisInterval) for part in parts for value in part.values())
    seen: set[tuple[int, ...]] = set()
    for draw in itertools.count():
        if not is_endless and len(seen) == ends[-1]:
            return
        chance = _share(seed, draw, "grid") * ends[-1]
        axes = grids[which := next(index for index, end in enumerate(ends) if chance < end)]
        places = [
            int(_share(seed, draw, min(axis[0])) * len(axis)) if len(axis) > 1 else 0
            for axis in axes
        ]
        if is_endless or (which, *places) not in seen:
            seen.add((which, *places))
            yield {
                key: value.at(_share(seed, draw, key, "within"))
                if isinstance(value, AxisInterval)
                else value
                for axis, place in zip(axes, places, strict=True)
                for key, value in axis[place].items()
            }


def _share(*parts: object) -> float:
    return math.ldexp(derive_seed("sample", *parts), -SEED_BITS)


def section_of(keys: Mapping[str, Item], section: str) -> dict[str, Item]:
    """Return a point's or a grid's keys under `game`, `agent` or the like, by their own names."""
    prefix = f"{section}."
    return {key[len(prefix) :]: value for key, value in keys.items() if key.startswith(prefix)}


def in_section(keys: Mapping[str, Item], section: str) -> dict[str, Item]:
    """Return the keys by their full names, which is the reverse of `section_of`."""
    return {f"{section}.{key}": value for key, value in keys.items()}


def alternatives(section: str, grids: Sequence[Grid]) -> list[Grid]:
    """Return the grids of a list of games or agents, with each key under its full name."""
    return [
        {section: [Alternative(place, len(grids))], **in_section(grid, section)}
        for place, grid in enumerate(grids)
    ]
