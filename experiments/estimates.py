"""A rough guess at what a cell's trial costs, for use until one has been timed."""

import itertools
import math
import random
from functools import lru_cache
from typing import NamedTuple

from experiments.study import Cell, GameSpec, Study
from search import Agent
from search.searcher import has_budget
from search.values import MAX_DEPTH

NODES_PER_SECOND = 1e8
SECONDS_PER_SEARCH = 4e-5
SECONDS_PER_TRIAL = 2e-4
#: Alpha-beta visits about b^(3d/4) nodes when moves come in random order.
_PRUNING_EXPONENT = {"best": 0.5, "random": 0.77, "worst": 1.0}


class Estimate(NamedTuple):
    seconds: float
    hits_guard: bool


def estimate(study: Study, cell: Cell) -> Estimate:
    start = cell.position or ""
    if cell.positions is not None:
        start = study.position_lists[cell.game, cell.positions][0]
    branching = _branching_by_ply(cell.game, start)[cell.opening_plies or 0 :]
    turns = range(1 if cell.kind == "search" else len(branching))  # in a pair, each side has each
    seconds, hits_guard = SECONDS_PER_TRIAL, False
    for agent, turn in itertools.product(cell.sides.values(), turns):
        nodes = _nodes(agent, cell.game, branching[turn:])
        if cell.guard and not has_budget(agent) and nodes > cell.guard:
            hits_guard = True
        limits = [agent.nodes, agent.time_ms and agent.time_ms / 1e3 * NODES_PER_SECOND]
        limit = min(filter(None, limits), default=cell.guard or math.inf)
        seconds += SECONDS_PER_SEARCH + min(nodes, limit) / NODES_PER_SECOND
        if hits_guard:  # a game ends there
            return Estimate(seconds * len(cell.sides), True)
    return Estimate(seconds, False)


def _nodes(agent: Agent, game: GameSpec, branching: tuple[float, ...]) -> float:
    if agent.algorithm == "random":
        return 1
    order = dict(game.settings).get("order", "random")
    exponent = 1.0 if agent.algorithm == "minimax" else _PRUNING_EXPONENT.get(order, 0.77)
    level = total = 1.0
    for moves in branching[: agent.depth]:
        level = min(level * moves**exponent, 1e30)
        total += level
    return total


@lru_cache(maxsize=1024)
def _branching_by_ply(spec: GameSpec, start: str) -> tuple[float, ...]:
    """The number of legal moves at each ply of one random game (Knuth's estimator)."""
    game, chance = spec.build(), random.Random(0)
    position = game.position(start)
    counts: list[float] = []
    while len(counts) < MAX_DEPTH and (moves := game.legal_moves(position)):
        counts.append(float(len(moves)))
        position = game.after(position, chance.choice(moves))
    return tuple(counts)
