"""A roster holds the named agents of a tournament, and says who meets whom."""

import itertools
import re
from collections.abc import Collection, Iterator, Sequence

from analysis.row_types import Json
from analysis.wording import as_name
from experiments.config.composing import values
from experiments.config.composing.references import LookUp, Reference, resolved
from experiments.config.composing.sweep_grammar import AxisInterval
from experiments.config.composing.yaml_trees import ConfigValue, Level
from experiments.config.grid.agents import read_agent, unused_keys
from experiments.config.grid.points import (
    Grid,
    Point,
    Zips,
    all_points,
    alternatives,
    axes_of,
    in_section,
    section_of,
)
from experiments.config.grid.reading import Reading
from experiments.config.keys import AGENT_KEYS
from experiments.config.studies.lineups import MakeAgent, Pairing, Sides
from experiments.config.studies.submissions import entries_of, is_pattern
from experiments.formats.text_files import located, origin_of
from experiments.planning.cell import Cell, keys_used_by
from search import Agent, InputError
from search.validation import Key, one_of

#: For each entry, this has the name and keys of each agent that it stands for.
Entrants = dict[str, dict[str, Point]]

#: So many may all meet each other. Against a gauntlet of a few, there may be far more.
MAX_AGENTS, MAX_IN_A_GAUNTLET, _MOST_RUNNERS = 64, 1000, 16
_NAME = re.compile(r"\w.{0,209}")
_ONE_AGENT = "is one preset or one mapping; give each agent a name of its own"
_UNSET = vars(Agent(ties="random"))


class Roster:
    """A tournament's line-up. An entry with an axis enters once for each value."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._shared = Sides(reading, ["agent"])  # what every entry starts from
        self.agents: dict[str, Grid] = {}  # each entry's own keys
        self.gauntlet: list[str] = []
        self.baseline: str | None = None
        self.zips: Zips = ()

    def assign(self, key: str, typed: ConfigValue) -> None:
        section, _, rest = key.partition(".")
        name, _, inner = rest.partition(".")
        if section == "agent":
            self._shared.assign(key, typed)
        elif section == "gauntlet":
            names = (values.text(section, item) for item in values.axis(section, typed))
            self.gauntlet = [name for name in names if name]
        elif section == "baseline":
            self.baseline = values.text(section, typed)
        elif inner:
            self._enter(name, self.agents.get(name, {}) | self._read(name, {inner: typed}))
        elif name and typed is None:
            del self.agents[one_of("agents", name, self.agents or [""], "agent")]
        elif name:
            self._enter_any(name, typed)
        elif is_pattern(typed):
            self.agents = {}
            self._enter_any("", typed)
            self.baseline = self.baseline if self.baseline in self.agents else None
        elif isinstance(entries := values.single(section, typed, _ONE_AGENT), dict):
            self.agents = {}
            for name, item in entries.items():
                with located(origin_of(name)):
                    self._enter_any(name, item)
        else:
            raise InputError(
                "agents gives each agent a name, as in {deep: {depth: 6}}; "
                "or is a pattern of files, as in submissions/*.py:Class"
            )

    def alternatives(self) -> list[list[Grid]]:
        return []

    def count(self) -> int:
        return len(self._meetings(self._entrants()))

    def pairings(self, point: Point, look_up: LookUp, make_agent: MakeAgent) -> list[Pairing]:
        entrants = self._entrants()
        written = {key: items for grid in self.inner_grids() for key, items in grid.items()}
        agents = {
            name: make_agent(f"agents.{entry}", self._resolved(entry, keys, written, look_up))
            for entry, points in entrants.items()
            for name, keys in points.items()
        }
        return [
            Pairing(agents[one], agents[other], (one, other))
            for one, other in self._meetings(entrants)
        ]

    def inner_grids(self) -> list[Grid]:
        entries = (alternatives(f"agents.{name}", [grid]) for name, grid in self.agents.items())
        return [*self._shared.alternatives()[0], *itertools.chain(*entries)]

    def _resolved(self, entry: str, keys: Point, written: Grid, look_up: LookUp) -> Point:
        """Resolve an entrant's references. `agent.KEY` is the shared value, or else its own."""
        section = f"agents.{entry}"

        def otherwise(name: str) -> Level:
            key = name.removeprefix("agent.")
            is_shadowed = name in written and key in self.agents[entry]
            if name != key and key in keys and not is_shadowed:
                return Reference(f"${{{section}.{key}}}")
            if name not in written:
                return look_up(name)
            if len(written[name]) > 1 or name.count(".") < 1 + name.startswith("agents."):
                raise InputError(f"${{{name}}} has several values, so {section} cannot refer to it")
            return written[name][0]

        return section_of(resolved(in_section(keys, section), otherwise), section)

    def names(self) -> tuple[tuple[str, ...], str | None]:
        entrants = self._entrants()
        baseline = next(iter(entrants[self.baseline])) if self.baseline else None
        return tuple(name for entry in entrants.values() for name in entry), baseline

    def check_params(self, cells: Sequence[Cell], used_anywhere: Collection[str]) -> None:
        entrants = self._entrants()
        used = {
            name: keys_used_by(agent)
            for cell in cells
            for name, agent in zip(cell.names, cell.sides.values(), strict=True)
        }
        owners = [(f"agents.{entry}", grid, [entry]) for entry, grid in self.agents.items()]
        owners.append(("agent", self._shared.grids["agent"][0], list(self.agents)))
        for section, grid, entries in owners:
            names = (name for entry in entries for name in entrants[entry])
            for key, fault in unused_keys(grid, {key for name in names for key in used[name]}):
                fault = fault.replace("any evaluator chosen", "its evaluator")
                raise InputError(Key(f"{section}.{key}"), f" {fault}; see `plylab list`")

    def as_written(self, ties: str) -> dict[str, Json]:
        return {
            **self._shared.as_written(ties),
            "agents": {
                name: {key: values.as_written(items) for key, items in grid.items()}
                for name, grid in self.agents.items()
            },
            "gauntlet": self.gauntlet or None,
            "baseline": self.baseline,
        }

    def _read(self, name: str, item: ConfigValue) -> Grid:
        return read_agent(self._reading, f"agents.{name}", item)

    def _enter_any(self, name: str, typed: ConfigValue) -> None:
        """Enter one agent under this name; or for a pattern, one for each file, under its own."""
        if not is_pattern(typed):
            self._enter(name, self._read(name, values.single(f"agents.{name}", typed, _ONE_AGENT)))
            return
        entries = entries_of(self._reading, typed, self.agents, MAX_IN_A_GAUNTLET)
        for entry, player in entries.items():
            self._enter(entry, self._read(entry, {"player": player}))

    def _enter(self, name: str, grid: Grid) -> None:
        if not _NAME.fullmatch(name) or as_name(name) != name:
            raise InputError(f"agents: the name {name!r} must be letters, digits, _ and -")
        self.agents[str(name)] = grid

    def _entrants(self) -> Entrants:
        if len(shared := self._shared.grids["agent"]) > 1:
            raise InputError(
                Key("agent"), " holds what a tournament's agents share, so it cannot be a list"
            )
        self._check_all_inherited(shared[0])
        grids = {
            name: grid if _is_random(grid) else shared[0] | grid
            for name, grid in self.agents.items()
        }
        entrants = {
            name: dict(itertools.islice(_named_points(name, grid, self.zips), MAX_AGENTS + 1))
            for name, grid in grids.items()
        }
        for name in self.gauntlet:
            one_of("gauntlet", name, entrants, "agent")
        count, runners = sum(map(len, entrants.values())), len(self._runners(entrants))
        is_gauntlet = 0 < runners <= _MOST_RUNNERS and count - runners <= MAX_IN_A_GAUNTLET
        is_whole = all(len(points) <= MAX_AGENTS for points in entrants.values())
        if not (2 <= count <= MAX_AGENTS or (count > MAX_AGENTS and is_gauntlet and is_whole)):
            raise InputError(
                Key("agents"),
                f" must name from 2 to {MAX_AGENTS} agents, as in "
                "agents: {shallow: {depth: 2}, deep: {depth: 6}}; or up to "
                f"{MAX_IN_A_GAUNTLET:,}, beside a gauntlet of at most {_MOST_RUNNERS}",
            )
        if self.baseline is not None:
            one_of("baseline", self.baseline, entrants, "agent")
        return entrants

    def _runners(self, entrants: Entrants) -> list[str]:
        return [name for entry in dict.fromkeys(self.gauntlet) for name in entrants[entry]]

    def _meetings(self, entrants: Entrants) -> list[tuple[str, str]]:
        """List who meets whom.

        The later entry is the agent, so a new entry changes no other match.
        """
        names = [name for entry in entrants.values() for name in entry]
        if not (runners := self._runners(entrants)):
            return [(later, earlier) for earlier, later in itertools.combinations(names, 2)]
        if len(runners) == len(names):
            raise InputError(
                Key("gauntlet"), " names every agent, which leaves no opponent; drop it"
            )
        return list(itertools.product(runners, (name for name in names if name not in runners)))

    def _check_all_inherited(self, shared: Grid) -> None:
        heirs = [grid for grid in self.agents.values() if not _is_random(grid)]
        for key, items in shared.items():
            is_set = items not in ([None], [_UNSET.get(key)])
            is_set &= not self._reading.surroundings.scope.is_referenced(f"agent.{key}")
            if is_set and heirs and all(key in grid for grid in heirs):
                raise InputError(
                    Key(f"agent.{key}"),
                    f" would change nothing, since each of the tournament's agents has "
                    f"its own; to enter a new one, write agents.mine.{key}={items[0]}",
                )


def _is_random(grid: Grid) -> bool:
    return grid.get("algorithm") == ["random"]


def _named_points(name: str, grid: Grid, zips: Zips) -> Iterator[tuple[str, Point]]:
    keys = [*(key for key in AGENT_KEYS if key in grid), *sorted(set(grid) - set(AGENT_KEYS))]
    local_zips = [
        [re.sub(rf"^(agent|agents\.{name})\.", "", key) for key in group] for group in zips
    ]
    if intervals := [
        key for key in keys if any(isinstance(item, AxisInterval) for item in grid[key])
    ]:
        raise InputError(
            Key(f"agents.{name}.{intervals[0]}"), " needs a list of values in a tournament"
        )
    varying = [key for key in keys if len(set(grid[key])) > 1]
    zipped = set(itertools.chain(*local_zips))
    axes: Grid = {
        key: grid[key] if key in zipped else list(dict.fromkeys(grid[key])) for key in keys
    }
    for point in all_points(axes_of(axes, local_zips)):
        yield " ".join([name, *(_word(key, point[key]) for key in varying)]), point


def _word(key: str, value: Level) -> str:
    if isinstance(value, str) and not key.startswith("options."):
        return str(value)
    return f"{key.rpartition('.')[2]}={'null' if value is None else str(value).lower()}"
