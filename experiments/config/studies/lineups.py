"""A line-up says who plays in a study: `Sides` in most, and a `Roster` in a tournament."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from analysis.row_types import Json
from analysis.wording import SIDES
from experiments.config.composing import values
from experiments.config.composing.references import LookUp, Reference
from experiments.config.composing.yaml_trees import ConfigValue
from experiments.config.grid.agents import read_agent, set_in_agents, unused_keys
from experiments.config.grid.points import Grid, Point, Zips, alternatives, in_section, section_of
from experiments.config.grid.reading import Reading
from experiments.config.keys import AGENT_KEYS, NotApplicable
from experiments.planning.cell import Cell
from search import Agent, InputError
from search.settings import Settings
from search.validation import Key, nearest

#: It makes an agent from its section of the config, such as `opponent`, and a point of its grid.
MakeAgent = Callable[[str, Point], Agent]
#: After `opponent: ${agent}`, the opponent's grid has the other side's name under this key.
LIKE = "like"


class Pairing(NamedTuple):
    """The players of one cell."""

    agent: Agent
    opponent: Agent | None = None
    names: tuple[str, ...] = ()


class Sides:
    """Each side is a list of grids, and every agent meets every opponent."""

    def __init__(self, reading: Reading, sides: Sequence[str]) -> None:
        self._reading = reading
        self.grids: dict[str, list[Grid]] = {side: [{}] for side in sides}
        self.zips: Zips = ()

    def assign(self, key: str, typed: ConfigValue) -> None:
        side, _, name = key.partition(".")
        if name:
            set_in_agents(self._reading, self.grids[side], side, name, typed)
            return
        items = values.axis(side, typed, self._reading.presets("agent"))
        grids = [self._read(side, item) for item in items]
        if len(grids) > 1 and any(LIKE in grid for grid in grids):
            raise InputError(f"{side} can refer to the other side only as its one value")
        self.grids[side] = grids

    def _read(self, side: str, item: ConfigValue) -> Grid:
        if not isinstance(item, Reference):
            return read_agent(self._reading, side, item)
        if item.whole_name == side or item.whole_name not in self.grids:
            raise InputError(f"{side}={item} must name the other side of a match")
        return {LIKE: [item.whole_name]}

    def alternatives(self) -> list[list[Grid]]:
        """Return the lists of grids by which it multiplies the study's grid."""
        return [alternatives(side, grids) for side, grids in self.grids.items()]

    def count(self) -> int:
        """Count the pairings at one point of the study's grid, without making them."""
        return 1

    def pairings(self, point: Point, look_up: LookUp, make_agent: MakeAgent) -> list[Pairing]:
        agent, *others = (make_agent(side, section_of(point, side)) for side in self.grids)
        return [Pairing(agent, others[0] if others else None)]

    def inner_grids(self) -> list[Grid]:
        """Return the grids that it multiplies out by itself, with each key's full name."""
        return []

    def names(self) -> tuple[tuple[str, ...], str | None]:
        """Return the agents' names if they have any, and the baseline's."""
        return (), None

    def check_params(self, cells: Sequence[Cell], used_anywhere: Collection[str]) -> None:
        """Refuse a key that no agent has a use for. Some study takes those `used_anywhere`."""
        for side, grids in self.grids.items():
            used = [key.partition(".")[2] for key in used_anywhere if key.startswith(f"{side}.")]
            for key, fault in (found for grid in grids for found in unused_keys(grid, used)):
                alike = [name for name in used if name.partition(".")[0] == key.partition(".")[0]]
                way_out = (
                    f"did you mean {side}.{nearest(key, alike)}?" if alike else "see `plylab list`"
                )
                fault = fault.replace("evaluator", f"{side}.evaluator")
                raise NotApplicable(Key(f"{side}.{key}"), f" {fault}; {way_out}")

    def as_written(self, ties: str) -> dict[str, Json]:
        """Return its keys as plain data for YAML, with the defaults in place."""
        plain: dict[str, Json] = {}
        for side, grids in self.grids.items():
            if LIKE in grids[0]:
                keys = {key: values.as_written(items) for key, items in grids[0].items()}
                plain[side] = f"${{{keys.pop(LIKE)}}}"
                plain |= in_section(keys, side)
            else:
                plain[side] = values.as_written([_agent_as_written(grid, ties) for grid in grids])
        return plain


def with_likenesses(grid: Grid) -> Grid:
    """Give a side that is like the other a reference to each of the other's keys that it lacks."""
    if len(likes := [side for side in SIDES if f"{side}.{LIKE}" in grid]) > 1:
        raise InputError(Key("opponent"), " refers to itself: opponent → agent → opponent")
    for side in likes:
        (other,) = grid.pop(f"{side}.{LIKE}")
        for key in section_of(grid, str(other)):
            grid.setdefault(f"{side}.{key}", [Reference(f"${{{other}.{key}}}")])
    return grid


def _agent_as_written(grid: Grid, ties: str) -> Json:
    defaults = {key: [getattr(Settings, key)] for key in AGENT_KEYS} | {"ties": [ties]}
    axes = {**defaults, **dict(sorted(grid.items()))}
    return {key: values.as_written(items) for key, items in axes.items()}
