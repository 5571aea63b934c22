"""List a state's moves in order, for a user's code.

Compiled, the list is a slice of the ledger's memory, since to allocate costs more than a node.
"""

from search.game_types import State, UsersMove
from search.games.contract import Rules
from search.jit.functions import compilable, compiled_as, kept_out_of_line
from search.jit.structs import as_array
from search.plugins.algorithms.aiding import SearchContext
from search.plugins.algorithms.ledger import MOVES_ROOM, Ledger
from search.plugins.compilable_copies import unchecked_in_built_in_games
from search.plugins.jit.extending import CompiledValue
from search.techniques.move_ordering import STATIC, arrange, copy_in_order
from search.values import MAX_BRANCHING

_MAX_PRIORITY = 2.0**20


@compilable
def _promise(rules: Rules, state: State, move: int) -> float:
    """Rank a move as `static` ordering does: urgent ones first, and then by priority."""
    priority = min(max(1.0 * rules.priority(state, move), -_MAX_PRIORITY), _MAX_PRIORITY)
    return float(priority + 4 * _MAX_PRIORITY * rules.is_urgent(state, move))


@compilable
def _room(ledger: Ledger) -> int:
    if ledger.moves_kept > MOVES_ROOM - MAX_BRANCHING:
        raise MemoryError("too many lists of moves are in use")
    return int(ledger.moves_kept)


def _kept_slice(rules: Rules, ledger: Ledger, count: int) -> CompiledValue:
    first, ledger.moves_kept = ledger.moves_kept, ledger.moves_kept + count
    for place in range(first, first + count):
        ledger.moves[place] = rules.users_move(ledger.moves[place])
    return as_array(ledger.moves, MOVES_ROOM)[first : first + count]


@compiled_as(_kept_slice)
def _listed(rules: Rules, ledger: Ledger, count: int) -> list[UsersMove]:
    """Return the moves that were just written in the ledger's room, as the user has them."""
    return list(map(rules.users_move, ledger.moves[ledger.moves_kept : ledger.moves_kept + count]))


def _sorted_by_insertion(
    rules: Rules, state: State, ledger: Ledger, is_static: bool
) -> list[UsersMove]:
    first, count = _room(ledger), 0
    for move in rules.moves(state):
        promise, place = _promise(rules, state, move) if is_static else 0.0, count
        while place > 0 and ledger.promises[place - 1] < promise:
            ledger.promises[place] = ledger.promises[place - 1]
            ledger.moves[first + place] = ledger.moves[first + place - 1]
            place -= 1
        ledger.promises[place], ledger.moves[first + place] = promise, move
        count += 1
    return _listed(rules, ledger, count)


@compiled_as(_sorted_by_insertion)
def best_first(
    rules: Rules, state: State, ledger: Ledger | None, is_static: bool
) -> list[UsersMove]:
    """Return the moves in the game's `static` order, or else in their natural one."""
    if not is_static:
        return list(rules.users_moves(state))
    moves = sorted(rules.moves(state), key=lambda move: -_promise(rules, state, move))
    return list(map(rules.users_move, moves))


@compilable
def as_the_agent_would(game: SearchContext, state: State, is_static: bool) -> list[UsersMove]:
    """At the root, ties are broken by a shuffle, which any other order would undo."""
    ledger, rules = game.ledger, game.rules
    if not (ledger.is_shuffled and ledger.ply == 0 and rules.key(state) == ledger.root_key):
        return best_first(rules, state, ledger, is_static or ledger.is_static)
    first, count = _room(ledger), ledger.root_count
    for rank in range(count):
        ledger.moves[first + rank] = game.meter.root_moves[rank]
    return _listed(rules, ledger, count)


@compilable
def by_the_aids(game: SearchContext, state: State, more_flags: int) -> list[UsersMove]:
    """Order the moves of the node being searched as the agent would. Other states have no aids."""
    kept_out_of_line()
    ledger, space, ply = game.ledger, game.aids.hooks.space, game.ledger.ply
    node, usual = ledger.nodes[ply], space.ordering
    if not node.is_open or node.key != game.rules.key(state):
        return best_first(game.rules, state, ledger, (usual | more_flags) & STATIC != 0)
    _write_in_order(game.rules, game, state, usual | more_flags)
    return _listed(game.rules, ledger, space.frames[ply].count)


def _arrange_and_write(rules: Rules, game: SearchContext, state: State, flags: int) -> None:
    ledger, space, ply = game.ledger, game.aids.hooks.space, game.ledger.ply
    node, usual = ledger.nodes[ply], space.ordering
    if node.arranged != flags:
        node.arranged = space.ordering = flags
        arrange(rules, game.evaluator, space, game.meter, state, ply, rules.moves(state))
        space.ordering = usual
    copy_in_order(space, space.frames[ply], ledger.moves, _room(ledger))


_write_in_order = unchecked_in_built_in_games(_arrange_and_write)
