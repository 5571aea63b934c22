"""A rough guess at what a cell's trial costs, for use until one has been timed."""

import contextlib
import itertools
import math
import operator
from functools import lru_cache
from typing import NamedTuple

from experiments.planning.cell import Cell, GameSpec
from experiments.planning.study import Study
from search import Agent
from search.catalog import algorithm_of
from search.games.contract import Game, Position
from search.games.random_games import random_line
from search.settings import has_budget
from search.validation import PluginError

NODES_PER_SECOND, INTERPRETED_NODES_PER_SECOND = 1e8, 1e5
SECONDS_PER_SEARCH, SECONDS_PER_TURN, SECONDS_PER_TRIAL = 4e-5, 2e-6, 1e-4
_SECONDS_A_PLAYERS_MOVE = 0.005
_SAMPLE_GAMES = 24
_NODES_OF_A_WHOLE_SEARCH = 10**5
#: Alpha-beta visits about b^(3d/4) nodes when moves come in random order.
_PRUNING_EXPONENT = {"best": 0.5, "random": 0.77, "worst": 1.0}


class Estimate(NamedTuple):
    seconds: float
    hits_guard: bool


def estimate(study: Study, cell: Cell) -> Estimate:
    """Guess the seconds that one of the cell's trials takes, and whether the guard stops it."""
    start = cell.position or ""
    if cell.positions is not None:
        start = study.starts_of(cell).positions[0] or ""
    game = example_game(cell.game)
    played = game.plies_in(start) if start else cell.opening_plies
    branching = _branching_by_ply(cell.game)[played // (1 + game.has_chance) :]
    # Over a pair of games, each side takes every turn.
    turns = range(1 if cell.trial_kind == "search" else len(branching))
    rate = NODES_PER_SECOND if game.rules.moves_are_cheap() else NODES_PER_SECOND / 10
    rate = INTERPRETED_NODES_PER_SECOND if game.why_interpreted else rate
    seconds, hits_guard = SECONDS_PER_TRIAL, False
    overhead = SECONDS_PER_SEARCH if cell.opponent is None or cell.judge else SECONDS_PER_TURN
    for agent, turn in itertools.product(cell.sides.values(), turns):
        nodes = _nodes(agent, cell.game, branching[turn:])
        if cell.guard and not has_budget(agent) and nodes > cell.guard:
            hits_guard = True
        allowances = [agent.time_ms, (agent.game_time_ms or 0) * 2 / max(len(branching), 2)]
        limits = [agent.nodes, *(ms / 1e3 * rate for ms in allowances if ms)]
        limit = min(filter(None, limits), default=cell.guard or math.inf)
        seconds += overhead + min(nodes, limit) / rate
        if agent.player:  # of which nothing is known but its limits
            spans = [*(ms / 1e3 for ms in allowances if ms), (agent.nodes or math.inf) / 1e6]
            seconds += min(spans) if min(spans) < math.inf else _SECONDS_A_PLAYERS_MOVE
        if hits_guard:  # a game ends there
            return Estimate(seconds * len(cell.sides), True)
    return Estimate(seconds, False)


def _nodes(agent: Agent, game: GameSpec, branching: tuple[float, ...]) -> float:
    algorithm = algorithm_of(agent)
    if algorithm.kernel is None:
        return 1
    if algorithm.needs_limit:
        return (agent.playouts or math.inf) * (len(branching) + 1.0)
    if algorithm.bind and not algorithm.deepens:  # a whole search, which may end by itself
        return math.inf if has_budget(agent) else _NODES_OF_A_WHOLE_SEARCH
    order = "best" if agent.ordering != "none" else dict(game.settings).get("order", "random")
    exponent = _PRUNING_EXPONENT.get(str(order), 0.77) if algorithm.prunes else 1.0
    level = total = 1.0
    for moves in branching[: None if algorithm.needs_end else agent.depth]:
        level = min(level * moves**exponent, 1e30)
        total += level
    return total


@lru_cache(maxsize=1024)
def example_game(spec: GameSpec) -> Game:
    """Return the game, or one of its seeded trees, to be asked what they are all like."""
    return spec.build()


@lru_cache(maxsize=1024)
def _branching_by_ply(spec: GameSpec) -> tuple[float, ...]:
    """Estimate from random games how much each level outgrows the last (Knuth's method)."""
    game = example_game(spec)
    samples: list[list[int]] = []  # for each game, its estimate of the size of each level
    with contextlib.suppress(PluginError):  # its trials will report it
        most = _SAMPLE_GAMES if game.rules.moves_are_cheap() else 3
        while len(samples) < most and not (len(samples) == 2 and samples[0] == samples[1]):
            moves = _choices_by_move(game, random_line(game, len(samples))[:-1])
            sizes = itertools.accumulate(moves, operator.mul, initial=1)  # exact, however large
            samples.append(list(sizes))
    levels = [sum(sizes) for sizes in itertools.zip_longest(*samples, fillvalue=0)]
    return tuple(below / above for above, below in itertools.pairwise(levels))


def _choices_by_move(game: Game, line: list[Position]) -> list[int]:
    """A roll uses up no depth, so its outcomes multiply the choices of the move after it."""
    choices, outcomes = list[int](), 1
    for position in line:
        count = len(game.legal_moves(position))
        if game.rules.is_chance(position.state):
            outcomes *= count if choices else 1  # those before the first move are never searched
        else:
            choices.append(count * outcomes)
            outcomes = 1
    return choices
