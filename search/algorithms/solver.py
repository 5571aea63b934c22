"""The solver finds the exact outcome, its distance and a best move, by bisection."""

import dataclasses

from search.algorithms.bound_kernel import BoundKernel
from search.algorithms.driver import Answer, Root
from search.game_types import Move, State
from search.games.contract import UNKNOWN_LENGTH, Evaluator, Game, Rules
from search.runtime.meter import Meter, count_cutoff, visit
from search.runtime.utility import utility
from search.settings import Settings
from search.techniques.node_hooks import UNKNOWN, Aids
from search.validation import InputError
from search.values import DRAW, INFINITY, LOSS, MAX_DEPTH, WIN, Value

_TOO_LONG = f"agent.algorithm=solve needs a game that always ends within {MAX_DEPTH} plies"

# fmt: off


def prove(game: Rules, evaluator: Evaluator, aids: Aids, meter: Meter,
          state: State, ply: int, depth: int, alpha: Value, beta: Value) -> Value:
    """Search by alpha-beta to the end of the game, in a null window, helped by the game's hooks.

    The mover cannot win at once, unless the game has no `safe_moves`. `depth` never changes.
    """
    visit(meter, ply)
    if aids.is_leaf(game, meter, state, ply, depth):
        return utility(game, meter, state, ply)
    if ply == MAX_DEPTH:
        raise InputError(_TOO_LONG)
    moves = game.safe_moves(state)
    if len(moves) == 0:
        return int(LOSS + (ply + 2) * meter.ply_penalty)

    # No line can beat the soonest win. So a question about a quick win has a shallow answer.
    to_win, to_lose = game.soonest_results(state)
    left = game.plies_left(state)
    most: int = WIN - (ply + to_win) * meter.ply_penalty if to_win <= left else DRAW
    least: int = LOSS + (ply + to_lose) * meter.ply_penalty if to_lose <= left else DRAW
    if most <= alpha:
        return most
    if least >= beta and ply > 0:
        return least
    known = aids.recall(game, meter, state, ply, depth, alpha, beta)
    if known != UNKNOWN:
        return known
    meter.expanded += 1
    aids.look_ahead(game, meter, state, moves)

    best: Value = -INFINITY
    for rank in aids.order(game, evaluator, meter, state, ply, moves):
        move = aids.move_at(meter, ply, rank, rank)
        child = game.play(state, move)
        best = max(best, -prove(game, evaluator, aids, meter, child, ply + 1, depth, -beta, -alpha))
        if best >= beta:
            aids.note_cutoff(game, state, ply, depth, move)
            count_cutoff(meter, rank)
            break
    aids.remember(meter, ply, depth, best, beta)
    return best

# fmt: on


def settings_for_solving(agent: Settings, game: Game) -> Settings:
    """Drop what a search to the end has no use for, so that it compiles no kernel of its own."""
    # Scores and averages have no wins to close in on, and plain alpha-beta is their solver.
    algorithm = agent.algorithm if game.has_winner and not game.has_chance else "alphabeta"
    agent = dataclasses.replace(agent, algorithm=algorithm, depth=None, quiescence=0)
    if "evaluator" in str(agent.ordering):
        return agent
    return dataclasses.replace(agent, evaluator="zero", params={})


def solve(kernel: BoundKernel, agent: Settings, root: Root, found: Answer) -> None:
    """Drive `prove` from the root."""
    value, move = _bisect(kernel, root.state, root.moves)
    found.line, found.value, found.depth, found.exact = [move], value + 0.0, UNKNOWN_LENGTH, True


def _bisect(kernel: BoundKernel, state: State, moves: list[Move]) -> tuple[Value, Move]:
    """Return the value of an unfinished game, and the move that gets it."""
    game, meter = kernel.game.rules, kernel.meter
    visit(meter, 0)
    meter.expanded += 1
    for move in moves:
        visit(meter, 1)
        if kernel.game.is_won_by_move(game.play(state, move)):
            return WIN - meter.ply_penalty, move
    safe = set(game.safe_moves(state))
    if not safe:
        return LOSS + 2 * meter.ply_penalty, moves[0]
    moves = [move for move in moves if move in safe]
    kernel.set_root_moves(moves)

    # The possible values, worst first, stand on the rungs -top to top, with the draw on rung 0.
    # In a game of unknown length, the rungs next to the draw stand for all that is too far off.
    bounded = game.plies_left(state) <= MAX_DEPTH
    top = min(game.plies_left(state), MAX_DEPTH + 1) if meter.ply_penalty else 1

    def value_at(rung: int) -> int:
        distance: int = (top + 1 - abs(rung)) * meter.ply_penalty
        return 0 if rung == 0 else WIN - distance if rung > 0 else LOSS + distance

    def rung_of(value: Value) -> int:
        height = max(top + 1 - round(WIN - abs(value)), not bounded) if meter.ply_penalty else 1
        return height * ((value > 0) - (value < 0))

    low, high, best_move = -top, top, moves[0]
    while low < high:
        rung = _next_question(low, high)
        alpha = value_at(rung + 1) - 1 if rung < 0 else value_at(rung)
        value = kernel.search(state, 1, alpha, alpha + 1)
        if value > alpha:
            low, best_move = max(rung_of(value), rung + 1), kernel.root_best_move
        else:
            high = min(rung_of(value), rung)
    if abs(low) == 1 and meter.ply_penalty and not bounded:
        raise InputError(_TOO_LONG)
    return value_at(low), best_move


def _next_question(low: int, high: int) -> int:
    """Choose a rung to test. Quick results are cheap to rule out, so lean to the ends (Pons)."""
    middle = (low + high) // 2
    return min(middle, int(low / 2)) if middle <= 0 else max(middle, int(high / 2))
