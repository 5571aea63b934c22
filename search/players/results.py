"""Turn what a player found into a `SearchResult`, with its moves named."""

import math
import operator

from search.algorithms.bound_kernel import BoundKernel
from search.algorithms.driver import Answer
from search.game_types import Move
from search.games.contract import Game, Position
from search.players.player import Choice
from search.players.proofs import (
    UNKNOWN_DISTANCE,
    can_prove_outcome,
    distance_to_end,
    final_stop,
    longest_line,
)
from search.result import COUNTERS, Iteration, SearchResult
from search.runtime.budget import GUARD, PROVEN, STOPS
from search.runtime.meter import leaves_of
from search.settings import Settings
from search.values import MAX_SCORE

_counters_of = operator.attrgetter(*COUNTERS)


def choice_after_search(
    kernel: BoundKernel,
    agent: Settings,
    root: Position,
    first_move: Move,
    found: Answer,
    seconds_allowed: float | None,
    seconds_waited: float | None,
) -> Choice:
    """A search that found no line plays `first_move`. One that the guard stopped plays nothing."""
    meter, game, by_ply = kernel.meter, kernel.game, []
    for nodes in meter.nodes_by_ply:
        if not nodes:
            break
        by_ply.append(nodes)
    stop, outcome, plies_to_end = _proof(found, agent, can_prove_outcome(meter, game.has_winner))
    depth, iterations = found.depth, iterations_of(found, game, root)
    if found.exact and not agent.deepening:
        depth = longest_line(meter, found.value or 0.0, depth)
        iterations = [step._replace(depth=depth) for step in iterations]
    counts = _counters_of(meter)
    if meter.cutoffs < 0:
        counts = tuple(None if count < 0 else count for count in counts)
    line = found.line or [first_move]
    names = game.names(root.state, line)
    result = SearchResult.of(
        zip(COUNTERS, counts, strict=True),
        move=names[0],
        value=found.value,
        outcome=outcome,
        plies_to_end=plies_to_end,
        depth=depth,
        nodes=meter.nodes,
        leaves=leaves_of(meter),
        nodes_by_ply=by_ply,
        pv=names if found.line else [],
        seconds=found.seconds,
        stop=STOPS[stop],
        iterations=iterations,
        compiled=not kernel.why_interpreted,
        why_interpreted=kernel.why_interpreted,
        seconds_allowed=seconds_allowed,
        seconds_waited=seconds_waited,
    )
    vars(result).update(kernel.told(), **found.told)
    return Choice(None if stop == GUARD else line[0], result)


def iterations_of(found: Answer, game: Game, root: Position) -> list[Iteration]:
    """Return a search's passes, with their moves named."""
    return [
        Iteration(
            depth,
            nodes,
            None if move is None else game.names(root.state, [move])[0],
            value,
            seconds,
            completed,
        )
        for depth, nodes, move, value, seconds, completed in found.iterations
    ]


def choice_without_search(
    game: Game, agent: Settings, root: Position, move: Move | None, why_interpreted: str | None
) -> Choice:
    """Report a move made without a search; or, with no `move`, the result of a finished game."""
    found = Answer(exact=move is None)
    if move is None:
        with game.blaming(root):
            found.value = 0.0 + game.rules.final_value(root.state)
    stop, outcome, plies_to_end = _proof(found, agent, game.has_winner)
    if move is None and game.has_chance and game.has_winner:  # where a win is worth 1
        stop, outcome = PROVEN, ("draw", "win", "loss")[game.result(root.state)]
    result = SearchResult(
        move=None if move is None else game.names(root.state, [move])[0],
        value=found.value,
        outcome=outcome,
        plies_to_end=plies_to_end,
        depth=0,
        nodes=1,
        leaves=int(move is None),
        nodes_by_ply=[1],
        pv=[],
        seconds=0.0,
        stop=STOPS[stop],
        iterations=[],
        compiled=not why_interpreted,
        why_interpreted=why_interpreted,
    )
    return Choice(move, result)


def _proof(found: Answer, agent: Settings, can_prove: bool) -> tuple[int, str | None, int | None]:
    """Return why the search stopped, the outcome that its value proves, and in how many plies."""
    value = math.nan if found.value is None else found.value
    if (stop := final_stop(found.stop, value, found.exact, can_prove)) != PROVEN:
        return stop, None, None
    outcome = "win" if value > MAX_SCORE else "loss" if value < -MAX_SCORE else "draw"
    distance = distance_to_end(value, found.exact, found.depth, agent.utility == "distance")
    return stop, outcome, None if distance == UNKNOWN_DISTANCE else distance
