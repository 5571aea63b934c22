"""A cell is one value of every factor."""

import dataclasses
import json
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple, TypedDict, cast

from analysis.row_types import Row, Scalar
from analysis.wording import SIDES
from search import Agent, make_game
from search.agents.player_kinds import is_engine, kind_of
from search.catalog import defaults_of, game_builder
from search.games.contract import Game
from search.players.game_results import Adjudication
from search.plugins.sources import Plugin
from search.plugins.tallies import PREFIX, tallies_of
from search.result import COUNTERS
from search.settings import OPEN_SECTIONS, PLUGIN_SETTINGS, is_timed


@dataclasses.dataclass(frozen=True)
class GameSpec:
    """A game by name, to be built wherever it is needed."""

    name: str
    settings: tuple[tuple[str, object], ...]

    @cached_property
    def is_seeded(self) -> bool:
        return "seed" in defaults_of(game_builder(self.name))

    def build(self, seed: int = 0) -> Game:
        if self.is_seeded:
            return make_game(self.name, **dict(self.settings), seed=seed)
        return _fixed_game(self.name, **dict(self.settings))


_fixed_game = lru_cache(maxsize=64, typed=True)(make_game)
#: Among the keys that an agent uses, this stands for all the settings of plylab's own search.
SEARCHES = "searches"
#: A factor with this value is left out of a cell's identity.
_DEFAULTS = {f"{side}_{name}": value for side in SIDES for name, value in vars(Agent()).items()}


def agent_factors(side: str, agent: Agent) -> dict[str, Scalar]:
    """Return an agent's settings and parameters as columns."""
    fields = dict(vars(agent))
    for section in OPEN_SECTIONS:
        fields |= {f"{section}_{name}": value for name, value in fields.pop(section).items()}
    if agent.player:
        fields["algorithm"] = "engine" if is_engine(agent.player) else "class"
    return {f"{side}_{key}": value for key, value in fields.items()}


def keys_used_by(agent: Agent) -> list[str]:
    """List its parameters and options, and `SEARCHES` unless it is a player."""
    keys = [f"{section}.{name}" for section in OPEN_SECTIONS for name in getattr(agent, section)]
    keys += [name for name in ("evaluator", "playouts") if getattr(agent, name)]
    return keys + [SEARCHES] * (not agent.player)


def engine_setup(agent: Agent) -> tuple[str, str]:
    return str(agent.player), repr(agent.options)


class Stage(NamedTuple):
    """The part of a tuning that a cell belongs to. Its fields are factors."""

    stage: str
    candidate: int
    finals_after: int | None = None  # so many candidates, in the playoff and the validation


class _KnownConditions(TypedDict, total=False):
    seed: int
    guard_nodes: int | None
    position: str | None
    positions: str | None
    opening_plies: int | None
    opening_balance: float | None
    adjudicate_plies: int | None
    adjudicate_lead: float | None


@dataclasses.dataclass(frozen=True)
class Cell:
    """One combination of a study's axes: a game, its sides, and the conditions of their trials."""

    study: str
    game: GameSpec
    agent: Agent
    opponent: Agent | None  # None in a study of searches
    #: The values of the study's other axes, by column. One of `position`, `positions` and
    #: `opening_plies` says where trials start.
    conditions: Row = dataclasses.field(hash=False)
    names: tuple[str, ...] = ()  # of the agent and the opponent, in a tournament
    stage: Stage | None = None  # in a tuning

    @property
    def _known(self) -> _KnownConditions:
        return cast(_KnownConditions, self.conditions)  # the config has checked them

    @property
    def seed(self) -> int:
        return int(self._known["seed"])

    @property
    def guard(self) -> int | None:
        return self._known.get("guard_nodes")

    @property
    def judge(self) -> bool:
        return bool(self.conditions["judge"])

    @property
    def position(self) -> str | None:
        return self._known.get("position")

    @property
    def positions(self) -> str | None:
        return self._known.get("positions")

    @property
    def opening_plies(self) -> int:
        return self._known.get("opening_plies") or 0

    @property
    def opening_balance(self) -> float | None:
        return self._known.get("opening_balance")

    @property
    def is_shuffled(self) -> bool:
        """Say whether it takes its file's openings in a seeded order."""
        return bool(self.conditions.get("shuffle_positions"))

    @cached_property
    def adjudication(self) -> Adjudication:
        return Adjudication(self._known.get("adjudicate_plies"), self._known.get("adjudicate_lead"))

    @property
    def trial_kind(self) -> str:
        return "search" if self.opponent is None else "match"

    @property
    def sides(self) -> dict[str, Agent]:
        return {"agent": self.agent} | ({"opponent": self.opponent} if self.opponent else {})

    @cached_property
    def plugins(self) -> list[Plugin]:
        names = (getattr(agent, key) for agent in self.sides.values() for key in PLUGIN_SETTINGS)
        return [name for name in (self.game.name, *names) if isinstance(name, Plugin)]

    @property
    def faults_forfeit(self) -> bool:
        if on_fault := self.conditions.get("on_fault"):
            return on_fault == "forfeit"
        return any(agent.player for agent in self.sides.values())

    @property
    def engines(self) -> list[tuple[str, str]]:
        """List the command and the options of each of its engines."""
        return [engine_setup(agent) for agent in self.sides.values() if is_engine(agent.player)]

    @property
    def may_repeat(self) -> bool:
        """Say whether its limits let a trial come out the same again, as a search's clock does."""
        return not any(
            is_timed(agent) or kind_of(agent.player) == "gtp"
            for agent in self.sides.values()
            if agent.player
        )

    @property
    def parameter_keys(self) -> list[str]:
        return [
            f"{side}.{key}" for side, agent in self.sides.items() for key in keys_used_by(agent)
        ]

    @property
    def factors(self) -> dict[str, Scalar]:
        """Return the cell as columns, each named after its key."""
        factors: dict[str, Scalar] = {"game": self.game.name}
        for key, value in self.game.settings:
            factors[f"game_{key}"] = (
                json.dumps(value) if isinstance(value, tuple) else cast(Scalar, value)
            )
        factors |= {
            f"{side}_name": name for side, name in zip(self.sides, self.names, strict=False)
        }
        for side, agent in self.sides.items():
            factors |= agent_factors(side, agent)
        stage = self.stage._asdict() if self.stage else {}
        factors |= {name: level for name, level in stage.items() if level is not None}
        return factors | dict(self.conditions)

    @cached_property
    def workload_key(self) -> str:
        """Return text that is equal for the cells that are timed together."""
        return self.study if self.stage else self.identity

    @cached_property
    def identity(self) -> str:
        """Return text that is equal for equal cells.

        It omits defaults, so that new keys change no id.
        """
        factors = {
            name: value
            for name, value in self.factors.items()
            if value is not None
            and value != _DEFAULTS.get(name)
            and not (value is False and name in self.conditions)
        }
        return json.dumps([self.study, factors], sort_keys=True)


def counters_of(cells: Iterable[Cell]) -> list[str]:
    """List plylab's own counters, and then those that the cells' algorithms and players keep."""
    agents = {agent for cell in cells if cell.plugins for agent in cell.sides.values()}
    names = {
        PREFIX + name
        for agent in agents
        if isinstance(plugin := agent.player or agent.algorithm, Plugin)
        for name in tallies_of(plugin, not agent.player)
    }
    return [*COUNTERS, *sorted(names)]
