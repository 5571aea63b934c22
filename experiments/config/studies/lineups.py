"""A line-up says who plays in a study. The usual one is a grid for each side."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, Protocol

from analysis.wording import SIDES
from experiments.config.composing import values
from experiments.config.composing.references import Reference
from experiments.config.grid.agents import read_agent, set_in_agents, unused_keys
from experiments.config.grid.points import Grid, Point, Zips, alternatives, section_of
from experiments.config.grid.reading import Reading
from experiments.config.keys import AGENT_KEYS, NotApplicable
from experiments.planning.cell import Cell
from search import Agent, InputError
from search.settings import OPEN_SECTIONS
from search.validation import Key, nearest

#: It makes an agent from its section of the config, such as `opponent`, and a point of its grid.
MakeAgent = Callable[[str, dict[str, Any]], Agent]
#: It gives the value, in one cell, of a key that a reference names.
LookUp = Callable[[str], Any]
#: After `opponent: ${agent}`, the opponent's grid has the other side's name under this key.
LIKE = "like"
#: A run's config has an agent's keys up to this one, and any later one only if it is set. So
#: older configs keep their folders' names.
_LAST_ALWAYS_STORED = AGENT_KEYS.index("exploration")


class Pairing(NamedTuple):
    """The players of one cell."""

    agent: Agent
    opponent: Agent | None = None
    names: tuple[str, ...] = ()


class Lineup(Protocol):
    zips: Zips  # the study's, some of which may be about its inner grids

    def assign(self, key: str, typed: Any) -> None:
        """Set a key about players."""

    def alternatives(self) -> list[list[Grid]]:
        """Return the lists of grids by which it multiplies the study's grid."""

    def count(self) -> int:
        """Count the pairings at one point of the study's grid, without making them."""

    def pairings(self, point: Point, look_up: LookUp, make_agent: MakeAgent) -> list[Pairing]: ...

    def inner_grids(self) -> list[Grid]:
        """Return the grids that it multiplies out by itself, with each key's full name."""

    def names(self) -> tuple[tuple[str, ...], str | None]:
        """Return the agents' names if they have any, and the baseline's."""

    def check_params(self, cells: Sequence[Cell], used_anywhere: Collection[str]) -> None:
        """Refuse a key that no agent has a use for. Some study takes those `used_anywhere`."""

    def as_written(self, ties: str) -> dict[str, Any]:
        """Return its keys as plain data for YAML, with the defaults in place."""


class Sides:
    """Each side is a list of grids, and every agent meets every opponent."""

    def __init__(self, reading: Reading, sides: Sequence[str]) -> None:
        self._reading = reading
        self.grids: dict[str, list[Grid]] = {side: [{}] for side in sides}
        self.zips: Zips = ()

    def assign(self, key: str, typed: Any) -> None:
        side, _, setting = key.partition(".")
        if setting:
            set_in_agents(self._reading, self.grids[side], side, setting, typed)
            return
        items = values.axis(side, typed, self._reading.presets("agent"))
        grids = [self._read(side, item) for item in items]
        if len(grids) > 1 and any(LIKE in grid for grid in grids):
            raise InputError(f"{side} can refer to the other side only as its one value")
        self.grids[side] = grids

    def _read(self, side: str, item: Any) -> Grid:
        if not isinstance(item, Reference):
            return read_agent(self._reading, side, item)
        if item.whole_name == side or item.whole_name not in self.grids:
            raise InputError(f"{side}={item} must name the other side of a match")
        return {LIKE: [item.whole_name]}

    def alternatives(self) -> list[list[Grid]]:
        return [alternatives(side, grids) for side, grids in self.grids.items()]

    def count(self) -> int:
        return 1

    def pairings(self, point: Point, look_up: LookUp, make_agent: MakeAgent) -> list[Pairing]:
        agent, *others = (make_agent(side, section_of(point, side)) for side in self.grids)
        return [Pairing(agent, others[0] if others else None)]

    def inner_grids(self) -> list[Grid]:
        return []

    def names(self) -> tuple[tuple[str, ...], str | None]:
        return (), None

    def check_params(self, cells: Sequence[Cell], used_anywhere: Collection[str]) -> None:
        for side, grids in self.grids.items():
            used = [key.partition(".")[2] for key in used_anywhere if key.startswith(f"{side}.")]
            for key, fault in (found for grid in grids for found in unused_keys(grid, used)):
                alike = [name for name in used if name.partition(".")[0] == key.partition(".")[0]]
                way_out = (
                    f"did you mean {side}.{nearest(key, alike)}?" if alike else "see `plylab list`"
                )
                fault = fault.replace("evaluator", f"{side}.evaluator")
                raise NotApplicable(Key(f"{side}.{key}"), f" {fault}; {way_out}")

    def as_written(self, ties: str) -> dict[str, Any]:
        default = Agent(ties=ties)
        plain: dict[str, Any] = {}
        for side, grids in self.grids.items():
            if LIKE not in grids[0]:
                plain[side] = values.as_written([_agent_as_written(g, default) for g in grids])
                continue
            own = {f"{side}.{key}": values.as_written(items) for key, items in grids[0].items()}
            plain |= {side: f"${{{own.pop(f'{side}.{LIKE}')}}}"} | own
        return plain


def with_likenesses(grid: Grid) -> Grid:
    """Give a side that is like the other a reference to each of the other's keys that it lacks."""
    if len(likes := [side for side in SIDES if f"{side}.{LIKE}" in grid]) > 1:
        raise InputError(Key("opponent"), " refers to itself: opponent → agent → opponent")
    for side in likes:
        (other,) = grid.pop(f"{side}.{LIKE}")
        for key in section_of(grid, other):
            grid.setdefault(f"{side}.{key}", [Reference(f"${{{other}.{key}}}")])
    return grid


def _agent_as_written(grid: Grid, default: Agent) -> dict[str, Any]:
    keys = [
        key for place, key in enumerate(AGENT_KEYS) if key in grid or place <= _LAST_ALWAYS_STORED
    ]
    plain = {key: values.as_written(grid.get(key, [getattr(default, key)])) for key in keys}
    if "player" in grid and "clock" not in grid:  # each agent has the clock of its kind
        plain["clock"] = None
    for section in OPEN_SECTIONS:
        if own := section_of(dict(sorted(grid.items())), section):
            plain[section] = {key: values.as_written(items) for key, items in own.items()}
    return plain
