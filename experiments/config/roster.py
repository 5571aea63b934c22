"""The named agents of a tournament, and who meets whom."""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import Any

from experiments.config import values
from experiments.config.files import located, origin_of
from experiments.config.keys import AGENT_KEYS, Grid
from search import Agent, InputError
from search.validation import one_of

#: For each entry, the name and settings of each agent that it stands for.
Entrants = dict[str, dict[str, dict[str, Any]]]

#: From a key and a preset or mapping to that agent's grid.
ReadAgent = Callable[[str, Any], Grid]

MAX_AGENTS = 64
_NAME = re.compile(r"\w[\w-]{0,39}")
_UNSET = vars(Agent(ties="random"))


class Roster:
    """`agents` has each entry's own keys. An entry with an axis enters once for each value."""

    def __init__(self) -> None:
        self.agents: dict[str, Grid] = {}
        self.gauntlet: list[str] = []
        self.baseline: str | None = None

    def assign(self, section: str, setting: str, typed: Any, read: ReadAgent) -> None:
        name, _, inner = setting.partition(".")
        if section == "gauntlet":
            self.gauntlet = [
                it for item in values.axis(section, typed) if (it := values.text(section, item))
            ]
        elif section == "baseline":
            self.baseline = values.text(section, typed)
        elif inner:
            self._enter(name, self.agents.get(name, {}) | read(f"agents.{name}", {inner: typed}))
        elif name and typed is None:
            del self.agents[one_of("agents", name, self.agents or [""], "agent")]
        elif name:
            self._enter(name, read(f"agents.{name}", _only(f"agents.{name}", typed)))
        elif isinstance(entries := _only(section, typed), dict):
            self.agents = {}
            for name, item in entries.items():
                with located(origin_of(name)):
                    self._enter(name, read(f"agents.{name}", _only(f"agents.{name}", item)))
        else:
            raise InputError("agents gives each agent a name, as in {deep: {depth: 6}}")

    def _enter(self, name: str, own: Grid) -> None:
        if not _NAME.fullmatch(name):
            raise InputError(f"agents: the name {name!r} must be letters, digits, _ and -")
        self.agents[str(name)] = own

    def entrants(self, shared: list[Grid]) -> Entrants:
        if len(shared) > 1:
            raise InputError("agent holds what a tournament's agents share, so it cannot be a list")
        self._check_all_inherited(shared[0])
        grids = {
            name: own if _is_random(own) else shared[0] | own for name, own in self.agents.items()
        }
        entrants = {
            name: dict(itertools.islice(_named_points(name, grid), MAX_AGENTS + 1))
            for name, grid in grids.items()
        }
        if not 2 <= sum(map(len, entrants.values())) <= MAX_AGENTS:
            raise InputError(
                f"agents must name from 2 to {MAX_AGENTS} agents, as in "
                "agents: {shallow: {depth: 2}, deep: {depth: 6}}"
            )
        for name in self.gauntlet:
            one_of("gauntlet", name, entrants, "agent")
        if self.baseline is not None:
            one_of("baseline", self.baseline, entrants, "agent")
        return entrants

    def pairings(self, entrants: Entrants) -> list[tuple[str, str]]:
        """The later entry of two is the agent, so adding an entry changes no other match."""
        names = [name for entry in entrants.values() for name in entry]
        runners = [name for entry in dict.fromkeys(self.gauntlet) for name in entrants[entry]]
        if not runners:
            return [(later, earlier) for earlier, later in itertools.combinations(names, 2)]
        if len(runners) == len(names):
            raise InputError("gauntlet names every agent, which leaves no opponent; drop it")
        return list(itertools.product(runners, (name for name in names if name not in runners)))

    def _check_all_inherited(self, shared: Grid) -> None:
        heirs = [own for own in self.agents.values() if not _is_random(own)]
        for key, items in shared.items():
            is_set = items not in ([None], [_UNSET.get(key)])
            if is_set and heirs and all(key in own for own in heirs):
                raise InputError(
                    f"agent.{key} would change nothing, since each of the tournament's agents has "
                    f"its own; to enter a new one, write agents.mine.{key}={items[0]}"
                )

    def check_params(self, shared: Grid, has: Callable[[str, str], bool]) -> None:
        """`has(entry, parameter)`: does one of the entry's evaluators take it?"""
        owners = [(f"agents.{name}", own, [name]) for name, own in self.agents.items()]
        for prefix, grid, entries in [*owners, ("agent", shared, list(self.agents))]:
            for key in (key for key in grid if key.startswith("params.")):
                if not any(has(entry, key.removeprefix("params.")) for entry in entries):
                    raise InputError(
                        f"{prefix}.{key} is not a parameter of its evaluator; see `plylab list`"
                    )


def _only(key: str, typed: Any) -> Any:
    item, *more = values.axis(key, typed)
    if more:
        raise InputError(f"{key} is one preset or one mapping; give each agent a name of its own")
    return item


def _is_random(own: Grid) -> bool:
    return own.get("algorithm") == ["random"]


def _named_points(name: str, grid: Grid) -> Iterator[tuple[str, dict[str, Any]]]:
    keys = [*(key for key in AGENT_KEYS if key in grid), *sorted(set(grid) - set(AGENT_KEYS))]
    axes = {key: list(dict.fromkeys(grid[key])) for key in keys}
    for levels in itertools.product(*axes.values()):
        point = dict(zip(keys, levels, strict=True))
        words = [_word(key, it) for key, it in point.items() if len(axes[key]) > 1]
        yield " ".join([name, *words]), point


def _word(key: str, value: Any) -> str:
    if isinstance(value, str):
        return str(value)
    return f"{key.removeprefix('params.')}={'null' if value is None else str(value).lower()}"
