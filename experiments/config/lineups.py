"""A line-up says who plays in a study. The usual one is a grid for each side."""

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, Protocol

from experiments.config import values
from experiments.config.agent_grids import read_agent, set_in_agents
from experiments.config.keys import AGENT_KEYS, SIDES, Grid, NotApplicable
from experiments.config.reading import Reading
from experiments.planning.study import Cell
from search import Agent
from search.validation import Key, nearest

#: It makes an agent from its section of the config, such as `opponent`, and a point of its grid.
MakeAgent = Callable[[str, dict[str, Any]], Agent]


class Seating(NamedTuple):
    """These are the players of one cell."""

    agent: Agent
    opponent: Agent | None = None
    names: tuple[str, ...] = ()


class Lineup(Protocol):
    def assign(self, key: str, typed: Any) -> None:
        """Set a key about players, or raise NotApplicable."""

    def count(self) -> int:
        """Count the seatings, without making them."""

    def seatings(self, make_agent: MakeAgent) -> list[Seating]: ...

    def names(self) -> tuple[tuple[str, ...], str | None]:
        """Return the agents' names if they have any, and the baseline's."""

    def check_params(self, cells: Sequence[Cell], used_anywhere: Collection[str]) -> None:
        """Refuse a parameter that no evaluator takes. Some study takes those `used_anywhere`."""

    def as_written(self, ties: str) -> dict[str, Any]:
        """Return its keys as plain data for YAML, with the defaults in place."""


class Sides:
    """Each side is a list of grids, and every agent meets every opponent."""

    def __init__(self, reading: Reading, sides: Sequence[str]) -> None:
        self._reading = reading
        self.grids: dict[str, list[Grid]] = {side: [{}] for side in sides}

    def assign(self, key: str, typed: Any) -> None:
        side, _, setting = key.partition(".")
        if side not in SIDES:
            raise NotApplicable(f"{side} is for studies of kind tournament; did you mean agent?")
        grids = self.grids.get(side, [{}])  # a misspelt key is an error in any kind of study
        if setting:
            set_in_agents(self._reading, grids, side, setting, typed)
        else:
            grids = [read_agent(self._reading, side, item) for item in values.axis(side, typed)]
        if side not in self.grids:
            raise NotApplicable(f"{side} is for studies of kind match; did you mean agent?")
        self.grids[side] = grids

    def count(self) -> int:
        return math.prod(map(values.count_points, self.grids.values()))

    def seatings(self, make_agent: MakeAgent) -> list[Seating]:
        sides = [
            [make_agent(side, point) for grid in grids for point in values.points(grid)]
            for side, grids in self.grids.items()
        ]
        opponents = sides[1] if len(sides) > 1 else [None]
        return [Seating(agent, opponent) for agent in sides[0] for opponent in opponents]

    def names(self) -> tuple[tuple[str, ...], str | None]:
        return (), None

    def check_params(self, cells: Sequence[Cell], used_anywhere: Collection[str]) -> None:
        for side, grids in self.grids.items():
            for key in (f"{side}.{name}" for grid in grids for name in grid if "params." in name):
                if key not in used_anywhere:
                    own = [name for name in used_anywhere if name.startswith(side)]
                    way_out = f"did you mean {nearest(key, own)}?" if own else "see `plylab list`"
                    fault = f" is not a parameter of any {side}.evaluator chosen; {way_out}"
                    raise NotApplicable(Key(key), fault)

    def as_written(self, ties: str) -> dict[str, Any]:
        default = Agent(ties=ties)
        return {
            side: values.as_written([_agent_as_written(grid, default) for grid in grids])
            for side, grids in self.grids.items()
        }


def _agent_as_written(grid: Grid, default: Agent) -> dict[str, Any]:
    plain = {key: values.as_written(grid.get(key, [getattr(default, key)])) for key in AGENT_KEYS}
    params = {
        key.removeprefix("params."): values.as_written(grid[key])
        for key in sorted(grid)
        if "." in key
    }
    return {**plain, "params": params} if params else plain
