"""A guess at the kernels that a cell needs, and at how long they take to compile."""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from experiments.planning.cell import Cell, GameSpec
from experiments.planning.cost_estimates import example_game
from search import Agent
from search.agents.agent import make_player
from search.agents.compiled_games import CompiledGames
from search.algorithms.deepener import compile_deepening
from search.catalog import algorithm_of, is_aided
from search.jit.kernel_cache import CacheFile
from search.jit.signatures import argument_types
from search.players.game_results import Adjudication
from search.plugins.sources import Plugin

_SECONDS, _SECONDS_IN_CHESS, _SECONDS_FOR_A_LOOP = 3.0, 8.0, 1.5


class Need(NamedTuple):
    """Cells that have equal needs share their machine code."""

    name: str
    seconds: float

    @property
    def _mark(self) -> CacheFile:
        return CacheFile(self.name, ".used")

    def is_on_disk(self) -> bool:
        """Say whether a run has met it before. The workers' own kernels say nothing so quickly."""
        return self._mark.read() is not None

    def note_as_compiled(self) -> None:
        self._mark.write(b"")


def needs_of(cell: Cell) -> set[Need]:
    """Return the kernels that a cell's trials run."""
    if example_game(cell.game).why_interpreted:
        return set()
    needs = {
        kernel_need(cell.game, agent) for agent in cell.sides.values() if algorithm_of(agent).kernel
    }
    if cell.judge:
        needs.add(kernel_need(cell.game, Agent(algorithm="solve")))
    return needs


def loops_of(cell: Cell) -> dict[Need, Callable[[], object]]:
    """Return what compiles the loops around a cell's kernels. They need none of those kernels."""
    loops: dict[Need, Callable[[], object]] = {}
    if needs_of(cell) and any(algorithm_of(agent).deepens for agent in cell.sides.values()):
        loops[Need("deepening", _SECONDS_FOR_A_LOOP)] = compile_deepening
        if cell.opponent and not (cell.judge or isinstance(cell.game.name, Plugin)):
            need = Need(f"the referee of {_game_type(cell.game)}", _SECONDS_FOR_A_LOOP)
            loops[need] = partial(_compile_referee, cell.game)
    return loops


def _compile_referee(spec: GameSpec) -> None:
    game = example_game(spec)
    CompiledGames(game, [make_player(Agent(algorithm="random"), game)] * 2, Adjudication())


@cache
def kernel_need(spec: GameSpec, agent: Agent) -> Need:
    code = [
        name.bundle.digest + name if isinstance(name, Plugin) else name
        for name in (agent.algorithm, agent.evaluator, agent.policy)
    ]
    kinds = [type(value).__name__ for value in (*agent.params.values(), *agent.options.values())]
    name = repr([_game_type(spec), code, is_aided(agent), kinds])
    return Need(name, _SECONDS_IN_CHESS if spec.name == "chess" else _SECONDS)


@cache
def _game_type(spec: GameSpec) -> str:
    if isinstance(spec.name, Plugin):
        return spec.name.bundle.digest + spec.name
    game = example_game(spec)
    return str(argument_types((game.rules, game.start)))
