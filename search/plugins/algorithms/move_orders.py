"""List a state's moves in order, for a user's code.

Compiled, the list is a slice of the path's memory, since to allocate costs more than a node.
"""

from typing import Any

from search.jit.functions import compilable, compiled_as, kept_out_of_line
from search.jit.structs import as_array
from search.plugins.algorithms.path import MOVES_ROOM, Path
from search.techniques.move_ordering import STATIC, arrange, copy_in_order
from search.values import MAX_BRANCHING

_MAX_PRIORITY = 2.0**20


@compilable
def _promise(rules: Any, state: Any, move: int) -> float:
    """Rank a move as `static` ordering does: urgent ones first, and then by priority."""
    priority = min(max(1.0 * rules.priority(state, move), -_MAX_PRIORITY), _MAX_PRIORITY)
    return float(priority + 4 * _MAX_PRIORITY * rules.is_urgent(state, move))


@compilable
def _room(path: Path) -> int:
    if path.moves_kept > MOVES_ROOM - MAX_BRANCHING:
        raise MemoryError("too many lists of moves are in use")
    return int(path.moves_kept)


def _kept_slice(path: Path, count: int) -> Any:
    path.moves_kept += count
    return as_array(path.moves, MOVES_ROOM)[path.moves_kept - count : path.moves_kept]


@compiled_as(_kept_slice)
def _listed(path: Path, count: int) -> Any:
    """Return the moves that were just written in the path's room."""
    return path.moves[path.moves_kept : path.moves_kept + count]


def _sorted_by_insertion(rules: Any, state: Any, path: Path, is_static: bool) -> Any:
    first, count = _room(path), 0
    for move in rules.moves(state):
        own, place = _promise(rules, state, move) if is_static else 0.0, count
        while place > 0 and path.promises[place - 1] < own:
            path.promises[place] = path.promises[place - 1]
            path.moves[first + place] = path.moves[first + place - 1]
            place -= 1
        path.promises[place], path.moves[first + place] = own, move
        count += 1
    return _listed(path, count)


@compiled_as(_sorted_by_insertion)
def best_first(rules: Any, state: Any, path: Any, is_static: bool) -> list[int]:
    """Return the moves in the game's `static` order, or else in their natural one."""
    if not is_static:
        return list(rules.moves(state))
    return sorted(rules.moves(state), key=lambda move: -_promise(rules, state, move))


@compilable
def by_the_aids(game: Any, state: Any, more_flags: int) -> Any:
    """Order the moves of the innermost call's node as the agent would. Others have no aids."""
    kept_out_of_line()
    path, space, ply = game.path, game.aids.hooks.space, game.path.floor
    step, usual = path.steps[ply], space.ordering
    if not step.is_aided or step.key != game.rules.key(state):
        return best_first(game.rules, state, path, (usual | more_flags) & STATIC != 0)
    if step.arranged != usual | more_flags:
        step.arranged = space.ordering = usual | more_flags
        arrange(game.rules, game.evaluator, space, game.meter, state, ply, game.rules.moves(state))
        space.ordering = usual
    copy_in_order(space, space.frames[ply], path.moves, _room(path))
    return _listed(path, space.frames[ply].count)
