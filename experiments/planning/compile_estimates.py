"""A guess at the kernels that a cell needs, and at how long they take to compile."""

from functools import cache
from typing import NamedTuple

from experiments.planning.cell import Cell, GameSpec
from experiments.planning.cost_estimates import example_game
from search import Agent
from search.catalog import algorithm_of, is_aided
from search.jit.kernel_cache import CacheFile
from search.jit.signatures import argument_types
from search.plugins.sources import Plugin

_SECONDS, _SECONDS_IN_CHESS, _SECONDS_FOR_A_GAME_LOOP = 3.0, 12.0, 1.0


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
    if example_game(cell.game).why_interpreted:
        return set()
    needs = {
        _kernel(cell.game, agent) for agent in cell.sides.values() if algorithm_of(agent).kernel
    }
    if cell.judge:
        needs.add(_kernel(cell.game, Agent(algorithm="solve")))
    if needs and cell.opponent:
        needs.add(Need(f"the loop of {_game_type(cell.game)}", _SECONDS_FOR_A_GAME_LOOP))
    return needs


@cache
def _kernel(spec: GameSpec, agent: Agent) -> Need:
    code = [
        own.bundle.digest + own if isinstance(own, Plugin) else own
        for own in (agent.algorithm, agent.evaluator, agent.policy)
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
