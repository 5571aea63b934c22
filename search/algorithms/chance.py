"""These searches average where dice are rolled, and leave a player's move to `negamax.py`.

A roll is a node and a ply, but uses up no depth, and a leaf is scored before its dice are rolled.
As in `negamax.py`, a child's value is negated: `extra_turns.py` undoes that if a side goes again.
"""

from search.algorithms.average_bounds import (
    is_outside,
    know_nothing,
    learn,
    nearest_bound,
    window_for,
)
from search.algorithms.leaf_scoring import leaf_value
from search.algorithms.negamax import alphabeta, minimax
from search.game_types import State
from search.games.contract import Evaluator, Rules
from search.games.dice import is_a_turn
from search.jit.functions import compilable
from search.jit.kernels import extending
from search.runtime.meter import Meter, end_line, visit
from search.techniques.node_hooks import UNKNOWN, AnyAids
from search.validation import InputError
from search.values import MAX_DEPTH, MAX_SCORE, UNBOUNDED, Value

#: The values of `agent.chance_pruning`, in the order of `meter.chance_pruning`.
NONE, STAR1, STAR2 = range(3)
_OPPONENTS_SALT = 0x5851F42D4C957F2D
_TOO_LONG = f"a line of play passed {MAX_DEPTH} plies, counting its rolls; set a lower agent.depth"


class LineTooLong(InputError):
    """A game with dice may go on for ever, and a search has room for only so many plies."""


# fmt: off


@extending(minimax)
def expectiminimax(game: Rules, evaluator: Evaluator, aids: AnyAids, meter: Meter,
                   state: State, ply: int, depth: int) -> Value:
    """Return the value of `state`. Where dice are rolled, that is the average over the outcomes."""
    _note_depth(game, meter, state, ply, depth)
    if not game.is_chance(state):
        return minimax(game, evaluator, aids, meter, state, ply, depth)
    known = _enter(game, evaluator, aids, meter, state, ply, depth, -UNBOUNDED, UNBOUNDED)
    if known != UNKNOWN:
        return known

    total, weight, probabilities = 0.0, 0.0, game.probabilities(state)
    for rank, outcome in enumerate(game.outcomes(state)):
        aids.note_move(ply, outcome)
        child = game.play(state, outcome)
        value = -expectiminimax(game, evaluator, aids, meter, child, ply + 1, depth)
        total, weight = total + probabilities[rank] * value, weight + probabilities[rank]
    # The weight is 1 but for rounding. To divide by it makes a certain win worth exactly a win.
    return _leave(game, aids, meter, state, ply, depth, total / weight, UNBOUNDED)


@extending(expectiminimax)
def expectimax(game: Rules, evaluator: Evaluator, aids: AnyAids, meter: Meter,
               state: State, ply: int, depth: int) -> Value:
    """Do as `expectiminimax` does, but take the root's opponent to move at random."""
    _note_depth(game, meter, state, ply, depth)
    if not _is_opponents(game, meter, state, ply) or game.is_chance(state):
        value = expectiminimax(game, evaluator, aids, meter, state, ply, depth)
        return min(max(1.0 * value, -1.0 * MAX_SCORE), 1.0 * MAX_SCORE)  # a win, as a score
    known = _enter(game, evaluator, aids, meter, state, ply, depth, -UNBOUNDED, UNBOUNDED)
    if known != UNKNOWN:
        return min(max(known, -1.0 * MAX_SCORE), 1.0 * MAX_SCORE)

    total, moves = 0.0, 0
    for move in game.moves(state):
        aids.note_move(ply, move)
        child = game.play(state, move)
        total -= expectimax(game, evaluator, aids, meter, child, ply + 1, depth - 1)
        moves += 1
    return _leave(game, aids, meter, state, ply, depth, total / moves, UNBOUNDED)


@extending(alphabeta)
def star(game: Rules, evaluator: Evaluator, aids: AnyAids, meter: Meter,
         state: State, ply: int, depth: int, alpha: Value, beta: Value) -> Value:
    """Search by alpha-beta. With no `chance_pruning`, each outcome is searched in the full window.

    Values have a range, so the outcomes seen so far bound the average. Star1 stops once those
    bounds leave the window. Star2 first probes one move after each outcome, to tighten them
    cheaply (Ballard, 1983).
    """
    _note_depth(game, meter, state, ply, depth)
    if meter.is_probe:  # the side to move gets at least the value of its first move
        meter.is_probe = False
        known = _enter(game, evaluator, aids, meter, state, ply, depth, alpha, beta)
        if known != UNKNOWN:
            return known
        for move in aids.order(game, evaluator, meter, state, ply, game.moves(state)):
            child = game.play(state, aids.move_at(meter, ply, 0, move))
            return -star(game, evaluator, aids, meter, child, ply + 1, depth - 1, -beta, -alpha)
    if not game.is_chance(state):
        return alphabeta(game, evaluator, aids, meter, state, ply, depth, alpha, beta)
    prunes = meter.chance_pruning != NONE
    if not prunes:
        alpha, beta = -UNBOUNDED, UNBOUNDED
    known = _enter(game, evaluator, aids, meter, state, ply, depth, alpha, beta)
    if known != UNKNOWN:
        return known

    outcomes, probabilities = game.outcomes(state), game.probabilities(state)
    bounds, (lowest, highest) = meter.averages_by_ply[ply], game.value_range(state)
    if prunes:
        know_nothing(bounds, len(outcomes), lowest, highest)

    if meter.chance_pruning == STAR2 and depth > 0:
        for rank, outcome in enumerate(outcomes):
            child, probability = game.play(state, outcome), probabilities[rank]
            # A probe bounds a value from the side of whoever moves there, and only from that.
            is_ours = game.moved_again(child)
            may_cut = beta < highest if is_ours else alpha > lowest
            if is_outside(bounds, alpha, beta) or not may_cut or not is_a_turn(game, child):
                continue
            floor, ceiling = window_for(bounds, rank, probability, alpha, beta)
            floor, ceiling = (-UNBOUNDED, ceiling) if is_ours else (floor, UNBOUNDED)
            aids.note_move(ply, outcome)
            meter.is_probe = True
            value = -star(game, evaluator, aids, meter, child, ply + 1, depth, -ceiling, -floor)
            low, high = (value, highest) if is_ours else (lowest, value)
            learn(bounds, rank, probability, low, high)

    total, weight = 0.0, 0.0
    for rank, outcome in enumerate(outcomes):
        probability, floor, ceiling = probabilities[rank], -UNBOUNDED, UNBOUNDED
        if prunes and is_outside(bounds, alpha, beta):
            break
        if prunes:
            floor, ceiling = window_for(bounds, rank, probability, alpha, beta)
        value = floor  # if a probe has settled it
        if floor < ceiling:
            aids.note_move(ply, outcome)
            child = game.play(state, outcome)
            value = -star(game, evaluator, aids, meter, child, ply + 1, depth, -ceiling, -floor)
        total, weight = total + probability * value, weight + probability
        if prunes:
            learn(bounds, rank, probability, value, value)
    if prunes and is_outside(bounds, alpha, beta):
        return _leave(game, aids, meter, state, ply, depth, nearest_bound(bounds, alpha), beta)
    return _leave(game, aids, meter, state, ply, depth, total / weight, beta)


@compilable
def _enter(game: Rules, evaluator: Evaluator, aids: AnyAids, meter: Meter,
           state: State, ply: int, depth: int, alpha: Value, beta: Value) -> Value:
    """Count a node. Return its value if it is a leaf, or if the table has it; or else UNKNOWN."""
    visit(meter, ply)
    if aids.is_leaf(game, meter, state, ply, depth):
        return 1.0 * leaf_value(game, evaluator, meter, state, ply)
    known = aids.recall(game, meter, state, ply, depth, alpha, beta)
    if known == UNKNOWN:
        meter.expanded += 1
        aids.note_path(game, state, ply)
    return 1.0 * known


@compilable
def _leave(game: Rules, aids: AnyAids, meter: Meter,
           state: State, ply: int, depth: int, average: Value, beta: Value) -> Value:
    lowest, highest = game.value_range(state)
    average = min(max(average, lowest), highest)  # from which rounding may have taken it
    end_line(meter, ply)  # nobody can say how play goes on
    aids.remember(meter, ply, depth, average, beta)
    return average

# fmt: on


@compilable
def _is_opponents(game: Rules, meter: Meter, state: State, ply: int) -> bool:
    """Say whether a node is the root's opponent's. One board has another value for each side."""
    is_opponents = ply > 0 and meter.is_opponents[ply - 1] == game.moved_again(state)
    meter.is_opponents[ply], meter.key_salt = is_opponents, is_opponents * _OPPONENTS_SALT
    return bool(is_opponents)


@compilable
def _note_depth(game: Rules, meter: Meter, state: State, ply: int, depth: int) -> None:
    """Plies count rolls too, so they cannot say how many moves ahead the search has looked."""
    if ply == 0:
        meter.least_depth, meter.is_probe = depth, False
    elif ply >= MAX_DEPTH:
        raise LineTooLong(_TOO_LONG)
    meter.least_depth = min(meter.least_depth, depth - is_a_turn(game, state))
