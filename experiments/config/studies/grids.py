"""Lay a study's keys side by side, each under its full name, as grids."""

import itertools
import math
from collections.abc import Iterable, Sequence

from analysis.wording import SIDES
from experiments.config.composing import values
from experiments.config.composing.references import Reference
from experiments.config.composing.yaml_trees import Level, key_as_typed
from experiments.config.grid.games import game_name
from experiments.config.grid.points import Axis, Grid, Point, alternatives, axes_of, count_points
from experiments.config.keys import AGENT_KEYS, MAX_CELLS, game_defaults, is_plylab_key
from experiments.config.studies.builder import StudyBuilder
from experiments.config.studies.lineups import with_likenesses
from experiments.formats.text_files import located, origin_of
from search import InputError
from search.settings import SETTINGS, Settings
from search.validation import Key, nearest


def grids_of(builder: StudyBuilder) -> list[Grid]:
    """Return a grid for each way to take one of the study's games, and one of each side."""
    lists = [alternatives("game", builder.games), *builder.lineup.alternatives()]
    check_cell_count(math.prod(map(len, lists)))
    rest = {builder.start: builder.starts, **builder.axes}
    rest[builder.sample_key] = builder.samples
    grids = []
    for parts in itertools.product(*lists):
        grid = with_likenesses({key: items for part in parts for key, items in part.items()})
        grids.append(grid | rest | variables_for(builder, [grid, rest]))
    _check_zips(builder, grids)
    return grids


def check_cell_count(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"a grid of {count:,} cells is over the limit of {MAX_CELLS:,}")


def variables_for(builder: StudyBuilder, grids: Iterable[Grid]) -> Grid:
    """Return the user's own keys that these grids, or the line-up's, come to by references."""
    inner = builder.lineup.inner_grids()
    pending = [name for grid in (*grids, *inner) for name in _names_in(grid.values())]
    found: Grid = {}
    for name in pending:  # grows as it is read
        if name in builder.variables and name not in found:
            with located(origin_of(key_as_typed(builder.variables, name))):
                found[name] = values.scalars(name, builder.variables[name])
            pending += _names_in([found[name]])
    for name in (name for name, items in found.items() if len(items) > 1):
        if any(name in _names_in(grid.values()) for grid in inner):
            raise InputError(
                f"{name} has several values, which would give one name to several agents; "
                "give the values to the agent itself",
                origin=origin_of(key_as_typed(builder.variables, name)),
            )
    return found


def _names_in(axes: Iterable[Sequence[Level]]) -> list[str]:
    references = (item for items in axes for item in items if isinstance(item, Reference))
    return [name for reference in references for name in reference.names]


def _check_zips(builder: StudyBuilder, grids: list[Grid]) -> None:
    outer = {key for grid in grids for key in grid}
    inner = {key for grid in builder.lineup.inner_grids() for key in grid}
    for group in builder.lineup.zips:
        for key in (key for key in group if key not in outer | inner):
            hint = f"did you mean {nearest(key, outer | inner)}?"
            way_out = "give it some, or " + hint if is_plylab_key(key) else hint
            raise InputError(Key("zip"), f": {key} has no values in this study; {way_out}")
        entries = {key.split(".")[1] for key in group if key.startswith("agents.")}
        if inner.intersection(group) and (outer.intersection(group) or len(entries) > 1):
            raise InputError(Key("zip"), " can tie an agent of a tournament only to its own keys")
    key = builder.sample_key
    if len(builder.samples) > 1 and not any(key in group for group in builder.lineup.zips):
        raise InputError(
            Key(key),
            " is the size of each cell's sample, and takes one value, or follows an axis by zip "
            "or a reference; for independent samples, give seed several",
        )


def axes_by_grid(builder: StudyBuilder, grids: Iterable[Grid]) -> list[list[Axis]]:
    """Return the axes of each grid that has any point."""
    every = (axes_of(grid, builder.lineup.zips) for grid in grids)
    return [axes for axes in every if count_points(axes)]


def default_in(point: Point, name: str) -> Level:
    """Return the value of a key that a reference names and the config does not set."""
    section, _, inner = name.partition(".")
    defaults: dict[str, object] = {}
    if section == "game":
        defaults = game_defaults(game_name(point["game.name"]))
    elif section in SIDES and section in point:
        # What the algorithm or the study decides has no one default.
        defaults = {key: getattr(Settings, key) for key in AGENT_KEYS if key != "ties"}
    if (default := defaults.get(inner)) is not None and values.is_plain(default):
        return default
    known = [key for key in point if "." in key or key not in ("game", *SIDES)]
    if inner in defaults or (section in SIDES and inner in SETTINGS):
        raise InputError(f"${{{name}}} has no value, since {name} is not set")
    raise InputError(
        f"${{{name}}} names no key with one value; did you mean {nearest(name, known)}?"
    )
