"""The root's calls of a user's algorithm, and its calls of itself if it has a known shape.

They run compiled and interpreted. `linked` gives a copy of one the names that stand in capitals
here, and the functions that it calls.
"""

from types import FunctionType

from search.game_types import State
from search.jit.border import Body
from search.jit.functions import compilable
from search.plugins.algorithms.views import GameView
from search.runtime.meter import (
    count_cutoff,
    end_line,
    forget_cutoffs,
    hand_over_counting,
    last_move,
    take_back_counting,
    visit,
)
from search.runtime.utility import utility
from search.techniques.node_hooks import UNKNOWN
from search.techniques.transposition_table import NO_MOVE
from search.values import INFINITY, MAX_DEPTH, Value, within_range

_MOST_NESTING = 3 * MAX_DEPTH
_TOO_DEEP = f"it searches more than {MAX_DEPTH} plies deep"
_ENDLESS = f"its calls are nested more than {_MOST_NESTING} deep"
_NO_MOVE = "it returned None as the root's move; return (value, move) with its best move"

# What the function that is called is like: see `Shape`.
HAS_DEPTH = HAS_WINDOW = True
SIGN = 1.0
# What the algorithm and the agent are like.
IS_FOLLOWED = IS_AIDED = HAS_QUIESCENCE = False


def unlinked(*arguments: object) -> float:
    raise NotImplementedError("`linked` replaces this")


#: The user's function; `node`, or a tracer around it; and the built-in search from depth 0.
function = in_node = quiescence = unlinked


def linked(caller: Body, **names: object) -> Body:
    return FunctionType(caller.__code__, caller.__globals__ | names)


def nested(game: GameView, *arguments: object) -> Value:
    """Make a recursive call that is no step down the tree. Compiled code has no limit on those."""
    ledger = game.ledger
    if ledger.nesting == _MOST_NESTING:
        raise RecursionError(_ENDLESS)
    ledger.nesting, moves_kept = ledger.nesting + 1, ledger.moves_kept
    result = function(game, *arguments)
    ledger.nesting, ledger.moves_kept = ledger.nesting - 1, moves_kept
    return result


def call(
    game: GameView, state: State, depth: int, alpha: float, beta: float, rest: object
) -> float:
    """Step down to a child, which `game.play` has counted already."""
    ledger = game.ledger
    parent, plays, searched = ledger.ply, ledger.plays, ledger.searched
    key, moves_kept = ledger.key, ledger.moves_kept
    if parent + 1 >= MAX_DEPTH:
        raise RecursionError(_TOO_DEEP)
    move = game.aids.go_down(game, state)
    if SIGN < 0:  # min_value has its caller's view
        alpha, beta = -beta, -alpha
    if HAS_QUIESCENCE and HAS_DEPTH:
        depth = game.aids.extended(game, state, parent + 1, max(depth, 0))
    if HAS_QUIESCENCE and HAS_DEPTH and depth <= 0:
        hand_over_counting(game.meter, parent + 1)
        value = quiescence(game, state, parent + 1, alpha, beta)
        take_back_counting(game.meter)
        ledger.has_our_wins = True
    else:
        value = in_node(game, state, parent + 1, depth, alpha, beta, rest)
    ledger.ply, ledger.plays, ledger.searched = parent, plays, min(searched + 1, plays)
    ledger.moves_kept, ledger.has_called = moves_kept, True
    if game.rules.moved_again(state):
        ledger.key = key
    game.aids.note_value(game, parent, move, -value)
    return SIGN * value


def node(
    game: GameView, state: State, ply: int, depth: int, alpha: float, beta: float, rest: object
) -> float:
    """Have the user's function search one node. Its values are as negamax has them."""
    ledger, turn = game.ledger, 1.0
    _begin(game, state, ply)
    if game.rules.moved_again(state):  # and the caller takes it that the turn has passed
        turn, alpha, beta = -1.0, -beta, -alpha
    if HAS_DEPTH:
        known = game.aids.recall(game, state, ply, depth, alpha, beta)
        if known != UNKNOWN:
            return float(turn * known)
    low, high = (alpha, beta) if SIGN > 0 else (-beta, -alpha)
    value = SIGN * function(game, state, depth, low, high, rest)
    if ledger.plays:
        _end(game, HAS_WINDOW and value >= beta and not game.rules.is_chance(state))
    elif not game.rules.is_over(state):
        game.meter.guesses += 1  # whether or not it asked the evaluator
    elif value != utility(game.rules, game.meter, state, ply) and alpha != value != beta:
        ledger.has_own_wins = True
    game.aids.remember(game, state, ply, value)
    return turn * value


def root(game: GameView, state: State, depth: int, alpha: float, beta: float) -> float:
    """Search the root as alpha-beta does, for a function that returns a value and no move."""
    meter, best, best_move = game.meter, 0.0, 0
    if not HAS_WINDOW:
        alpha, beta = -1.0 * INFINITY, 1.0 * INFINITY
    _begin_pass(game, state, depth, alpha, beta, IS_FOLLOWED)
    for rank, move in enumerate(game.unlisted_moves(state)):
        if game.ledger.is_shuffled and not IS_AIDED:
            move = game.rules.users_move(meter.root_moves[rank])
        child = game.play_listed(state, move)
        if not IS_FOLLOWED and game.rules.moved_again(child):
            value = function(game, child, depth - 1, alpha, beta)
        else:
            value = -function(game, child, depth - 1, -beta, -alpha)
        if rank == 0 or value > best:
            best, best_move = value, game.rules.number_of(state, move)
        if HAS_WINDOW:
            if value >= beta:
                count_cutoff(meter, rank)
                break
            alpha = max(alpha, value)
    return _end_pass(game, state, best, best_move)


def given_root(game: GameView, state: State, depth: int, alpha: float, beta: float) -> float:
    """Hand the root to a function that returns a value and a move."""
    if not HAS_WINDOW:
        alpha, beta = -1.0 * INFINITY, 1.0 * INFINITY
    _begin_pass(game, state, depth, alpha, beta, IS_FOLLOWED)
    value = function(game, state, depth, alpha, beta)
    if IS_FOLLOWED:
        _end(game, HAS_WINDOW and value >= beta)
    move = game.ledger.root_move
    if move == NO_MOVE:
        if alpha < value < beta:
            raise ValueError(_NO_MOVE)
        move = game.meter.root_moves[0]  # none is inside the window, which will be widened
    return _end_pass(game, state, value, move)


def whole_search(game: GameView, state: State, depth: int, alpha: float, beta: float) -> float:
    _begin_pass(game, state, depth, alpha, beta, False)
    return function(game, state, depth, alpha, beta)


@compilable
def _begin(game: GameView, state: State, ply: int) -> None:
    ledger = game.ledger
    ledger.ply, ledger.plays, ledger.searched, ledger.has_called = ply, 0, 0, False
    if game.rules.moved_again(state):
        ledger.key = game.rules.key(state) ^ ply


@compilable
def _end(game: GameView, is_cut_off: bool) -> None:
    ledger = game.ledger
    game.meter.guesses += ledger.searched < ledger.plays  # it has judged a child in its own way
    if is_cut_off:
        count_cutoff(game.meter, (ledger.searched if ledger.has_called else ledger.plays) - 1)


@compilable
def _begin_pass(
    game: GameView, state: State, depth: int, alpha: float, beta: float, is_followed: bool
) -> None:
    ledger, meter = game.ledger, game.meter
    if not is_followed:
        forget_cutoffs(meter)
    if meter.averages or not is_followed:
        meter.guesses += 1  # nothing shows that it saw every line to its end
    meter.counts_scores = True
    visit(meter, 0)
    end_line(meter, 0)
    ledger.nesting = ledger.moves_kept = 0
    ledger.root_key, ledger.root_count = game.rules.key(state), len(game.rules.moves(state))
    _begin(game, state, 0)
    game.aids.recall(game, state, 0, depth, alpha, beta)


@compilable
def _end_pass(game: GameView, state: State, value: float, move: int) -> float:
    """Only the aids find more of the best line than its first move."""
    value = within_range(value)
    game.aids.remember(game, state, 0, value)
    if not game.aids.has_line(game, move):
        last_move(game.meter, 0, move)
    return value
