"""A study is a grid of cells, and a cell is one value of every factor."""

import dataclasses
import itertools
import json
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import Any

from analysis.runs.format import TRIAL_KINDS, Layout
from analysis.stats.sprt import Sprt
from experiments.planning.tuning import Stage, Tuning
from search import Agent, make_game
from search.catalog import defaults_of, game_builder
from search.games.contract import Game
from search.players.outside.kinds import is_engine, kind_of
from search.players.outside.uci import plays_by_chance
from search.players.referee import Adjudication
from search.plugins.sources import Plugin
from search.settings import OPEN_SECTIONS, is_timed


@dataclasses.dataclass(frozen=True)
class GameSpec:
    """This is a game by name, to be built wherever it is needed."""

    name: str
    settings: tuple[tuple[str, Any], ...]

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
_OFF = {"judge": False, "shuffle_positions": False} | {
    f"{side}_{name}": value
    for side in ("agent", "opponent")
    for name, value in vars(Agent()).items()
}


def agent_factors(side: str, agent: Agent) -> dict[str, Any]:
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
    return keys + ["evaluator"] * bool(agent.evaluator) + [SEARCHES] * (not agent.player)


@dataclasses.dataclass(frozen=True)
class Cell:
    study: str
    game: GameSpec
    agent: Agent
    opponent: Agent | None  # None in a study of searches
    seed: int
    guard: int | None
    judge: bool
    # Exactly one of these three says where trials start.
    position: str | None = None
    positions: str | None = None
    opening_plies: int | None = None
    shuffle_positions: bool = False  # a match takes its file's openings in a seeded order
    names: tuple[str, ...] = ()  # of the agent and the opponent, in a tournament
    opening_balance: float | None = None
    adjudication: Adjudication = dataclasses.field(default_factory=Adjudication)
    on_fault: str | None = None  # None: the default for its sides
    stage: Stage | None = None  # in a tuning

    @property
    def trial_kind(self) -> str:
        return "search" if self.opponent is None else "match"

    @property
    def sides(self) -> dict[str, Agent]:
        return {"agent": self.agent} | ({"opponent": self.opponent} if self.opponent else {})

    @cached_property
    def plugins(self) -> list[Plugin]:
        own = ((agent.evaluator, agent.algorithm, agent.player) for agent in self.sides.values())
        names = itertools.chain([self.game.name], *own)
        return [name for name in names if isinstance(name, Plugin)]

    @property
    def faults_forfeit(self) -> bool:
        if self.on_fault:
            return self.on_fault == "forfeit"
        return any(agent.player for agent in self.sides.values())

    @property
    def is_repeatable(self) -> bool:
        """Say whether its trials come out the same again. Only plylab's clock can be replayed."""
        return not any(
            is_timed(agent)
            or kind_of(agent.player) == "gtp"
            or (is_engine(agent.player) and plays_by_chance(agent))
            for agent in self.sides.values()
            if agent.player
        )

    @property
    def parameter_keys(self) -> list[str]:
        return [
            f"{side}.{key}" for side, agent in self.sides.items() for key in keys_used_by(agent)
        ]

    @property
    def factors(self) -> dict[str, Any]:
        """Return the cell as columns, each named after its key."""
        factors: dict[str, Any] = {"game": self.game.name}
        for key, value in self.game.settings:
            factors[f"game_{key}"] = json.dumps(value) if isinstance(value, tuple) else value
        factors |= {
            f"{side}_name": name for side, name in zip(self.sides, self.names, strict=False)
        }
        for side, agent in self.sides.items():
            factors |= agent_factors(side, agent)
        factors |= {"position": self.position, "positions": self.positions}
        if self.trial_kind == "match":
            factors["shuffle_positions"] = self.shuffle_positions
        optional = {f"adjudicate_{key}": own for key, own in self.adjudication._asdict().items()}
        optional |= {"opening_balance": self.opening_balance, "on_fault": self.on_fault}
        optional |= self.stage._asdict() if self.stage else {}
        factors |= {name: level for name, level in optional.items() if level is not None}
        return factors | {
            "opening_plies": self.opening_plies,
            "seed": self.seed,
            "judge": self.judge,
            "guard_nodes": self.guard,
        }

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
            if value is not None and value != _OFF.get(name)
        }
        return json.dumps([self.study, factors], sort_keys=True)


@dataclasses.dataclass(frozen=True)
class Study:
    name: str
    kind: str
    description: str
    samples: int  # repeats or pairs, in the cells that have most
    cells: tuple[Cell, ...]
    position_lists: Mapping[tuple[GameSpec, str], tuple[str, ...]]
    #: For each list that is a suite, the moves that solve each of its positions.
    best_moves: Mapping[tuple[GameSpec, str], Mapping[str, tuple[str, ...]]]
    fewer_samples: Mapping[str, int] = dataclasses.field(default_factory=dict)  # by identity
    sprt: Sprt | None = None
    claims: tuple[str, ...] | None = None  # None: every claim may use its rows
    agents: tuple[str, ...] = ()  # a tournament's
    baseline: str | None = None
    notes: tuple[str, ...] = ()  # on how its files of positions were read
    is_sampled: bool = False  # its cells were drawn at random
    layout: Layout = dataclasses.field(default_factory=Layout)  # of its figure
    #: With this, `cells` are only examples: one for each choice among its parameters.
    tuning: Tuning | None = None

    @cached_property
    def cells_played(self) -> tuple[Cell, ...]:
        return tuple(self.tuning.cells_so_far()) if self.tuning else self.cells

    @property
    def workload(self) -> list[tuple[Cell, int]]:
        """Return its cells, each with its number of trials. A tuning's first stands for all."""
        if self.tuning:
            return [(self.cells[0], self.trial_count)]
        return [(cell, self.trials_in(cell)) for cell in self.cells]

    @property
    def book_size(self) -> int | None:
        """Count the openings in its longest file of them, if it plays from one."""
        sizes = map(len, self.position_lists.values())
        return max(sizes, default=None) if self.trial_kind == "match" and not self.tuning else None

    @property
    def trial_kind(self) -> str:
        return TRIAL_KINDS[self.kind]

    @property
    def plot(self) -> dict[str, str]:
        """Return the parts of its figure that the user chose."""
        return {place: name for place, name in self.layout._asdict().items() if name}

    def samples_in(self, cell: Cell) -> int:
        if self.tuning and cell.stage:
            return len(self.tuning.starts[cell.stage.stage])
        return self.fewer_samples.get(cell.identity, self.samples)

    def trials_in(self, cell: Cell) -> int:
        if cell.trial_kind == "search" and cell.positions is not None:
            return self.samples_in(cell) * len(self.position_lists[cell.game, cell.positions])
        return self.samples_in(cell)

    @cached_property
    def trial_count(self) -> int:
        return self.tuning.trial_count if self.tuning else sum(map(self.trials_in, self.cells))
