"""Follow a user's algorithm through the tree by what it asks of its `game`, and count its nodes.

A node is a position that the code plays from, scores, or hands to a recursive function. A child
that is only made is none, so code may make all the children first. States are known by their keys.
"""

import ctypes
from typing import Any

from search.jit.functions import compilable, compiled_as, kept_out_of_line
from search.jit.structs import Struct
from search.runtime.meter import count_cutoff, forget_cutoffs, visit
from search.techniques.transposition_table import NO_MOVE
from search.values import MAX_BRANCHING, MAX_DEPTH

#: These stand for the move that led to a state. NO_MOVE: the code made the state by itself.
PASS, ITSELF = NO_MOVE - 1, NO_MOVE - 2
MOST_ARRAYS = 64
MOVES_ROOM = MAX_BRANCHING * (MAX_DEPTH + 1)
_REMEMBERED = 1024  # children of one node: more than any has
_NO_CALL = (
    "in a game with extra turns, each position must be searched by its own call of a recursive "
    "function, whose window is two arguments"
)


class PathStep(ctypes.Structure):
    """One node on the path from the root."""

    _fields_ = (
        ("key", ctypes.c_int64),
        ("depth", ctypes.c_double),  # left to search; one less than its parent's, if no call says
        ("has_window", ctypes.c_bool),  # that plylab can see, and so tell a cut-off
        ("children", ctypes.c_int64),  # that have been counted
        ("marks", ctypes.c_int64),  # of the functions that have been called to search it
        ("made", ctypes.c_int64),
        ("unused", ctypes.c_int64),  # made since a child was last searched or counted
        ("last_key", ctypes.c_int64),  # of the child made last
        ("last_move", ctypes.c_int64),
        ("scored", ctypes.c_int64),
        ("uncounted", ctypes.c_int64),  # of those scored, which may yet prove to be for ordering
        # The rest of the numbers are for the aids.
        ("is_aided", ctypes.c_bool),
        ("arranged", ctypes.c_int64),  # the ordering under which its moves have been ranked
        ("alpha", ctypes.c_double),  # as raised by its children so far
        ("beta", ctypes.c_double),
        ("move", ctypes.c_int64),  # the last one searched, which may yet be searched again
        ("value", ctypes.c_double),  # of that
        ("best_scored", ctypes.c_int64),  # the best move among the uncounted
        ("best_score", ctypes.c_double),
        ("keys", ctypes.c_int64 * _REMEMBERED),  # of the children made
        ("moves", ctypes.c_int32 * _REMEMBERED),
        ("scored_moves", ctypes.c_int32 * _REMEMBERED),
    )


class Path(Struct):
    _fields_ = (
        ("top", ctypes.c_int64),  # the ply of the last step
        ("floor", ctypes.c_int64),  # the ply of the innermost call. Steps past it have no call
        ("repeats", ctypes.c_int64),  # the calls under way that are on their caller's own state
        ("is_shuffled", ctypes.c_bool),  # so the root takes its moves from the meter
        ("has_extra_turns", ctypes.c_bool),
        ("arrays", ctypes.c_int64 * MOST_ARRAYS),  # the addresses of compiled code's memory
        ("moves_kept", ctypes.c_int64),  # for the calls that have not yet returned
        ("steps", PathStep * (MAX_DEPTH + 1)),
        ("moves", ctypes.c_int64 * MOVES_ROOM),
        ("promises", ctypes.c_double * MAX_BRANCHING),
    )


@compilable
def begin_step(path: Path, ply: int, key: int, depth: float, has_window: bool) -> None:
    step = path.steps[ply]
    step.key, step.depth, step.has_window, step.is_aided = key, depth, has_window, False
    step.children = step.marks = step.made = step.unused = step.scored = step.uncounted = 0
    step.last_key = ~key
    path.top = ply


@compilable
def locate(path: Path, key: int, expects_child: bool) -> tuple[int, int]:
    """Return the ply of the step that made this state, and the move; or its own, and ITSELF.

    In a game whose state leaves out the side to move, a child can be the same as its parent.
    """
    step = path.steps[path.top]
    if expects_child and step.unused and step.last_key == key:
        return path.top, step.last_move
    if step.key == key:
        return path.top, ITSELF
    return _look_back(path, key)


@compilable
def _look_back(path: Path, key: int) -> tuple[int, int]:
    kept_out_of_line()
    for ply in range(path.top, -1, -1):
        step = path.steps[ply]
        if step.key == key:
            return ply, ITSELF
        for made in range(step.made - 1, max(step.made - _REMEMBERED, 0) - 1, -1):
            if step.keys[made % _REMEMBERED] == key:
                return ply, step.moves[made % _REMEMBERED]
    return path.floor, NO_MOVE


@compilable
def go_to_caller(game: Any, key: int) -> tuple[int, int]:
    """A call is on this state. Go back to the step that made it, and return as `locate` does.

    The move is ITSELF only if the innermost call is on that state too.
    """
    path = game.path
    if path.top > path.floor:
        _leave_steps_with_no_call(game, key)
    ply, move = locate(path, key, True)
    if ply < path.top:  # an ancestor's state, or its child
        return path.top, NO_MOVE
    return ply, move


@compilable
def _leave_steps_with_no_call(game: Any, key: int) -> None:
    kept_out_of_line()
    ply, move = locate(game.path, key, True)
    go_back_to(game, max(ply - (move == ITSELF), game.path.floor))


@compilable
def note_play(game: Any, state: Any, move: int, child: Any) -> None:
    path, key = game.path, game.rules.key(state)
    if key != path.steps[path.top].key:
        _go_to(game, state, key)
    step = path.steps[path.top]
    step.last_key, step.last_move = game.rules.key(child), move
    slot = step.made & (_REMEMBERED - 1)
    step.keys[slot], step.moves[slot] = step.last_key, move
    step.made += 1
    note_work(game, step)


@compilable
def note_work(game: Any, step: PathStep) -> None:
    """Code that goes on working at one node is counted after all, so that a limit ends it."""
    step.unused += 1
    if step.unused > 2 * _REMEMBERED:
        _count_leaves(game, game.path.top, 1)


@compilable
def _go_to(game: Any, state: Any, key: int) -> None:
    """The code plays from a state that no call has announced. Make that the last step."""
    kept_out_of_line()
    path = game.path
    ply, move = locate(path, key, False)
    if ply < path.floor:
        ply, move = path.floor, NO_MOVE
    go_back_to(game, ply)
    if move != ITSELF:
        refuse_extra_turn(game, state)
        add_child(game, state, ply, move)
        ply, depth = min(ply + 1, MAX_DEPTH), path.steps[ply].depth - 1
        visit(game.meter, ply)
        begin_step(path, ply, key, depth, False)


@compilable
def refuse_extra_turn(game: Any, state: Any) -> None:
    if game.path.has_extra_turns and game.rules.moved_again(state):
        raise ValueError(_NO_CALL)


@compilable
def note_score(game: Any, state: Any, ply: int, move: int, value: float) -> None:
    """The code has scored a child of this step, and `value` is the move's worth."""
    kept_out_of_line()
    go_back_to(game, ply)
    step = game.path.steps[ply]
    if _was_scored(step, move):
        return
    step.scored_moves[step.scored % _REMEMBERED] = move
    step.scored += 1
    if not step.uncounted or value > step.best_score:
        step.best_scored, step.best_score = move, value
    step.uncounted += 1
    _keep_leaf(game.path, ply, state, -value)


@compilable
def _was_scored(step: PathStep, move: int) -> bool:
    found = False
    for index in range(min(step.scored, _REMEMBERED)):
        found |= step.scored_moves[index] == move
    return found


@compilable
def add_child(game: Any, state: Any, ply: int, move: int) -> None:
    """The code goes on to search a child of this step, which is the last."""
    step = game.path.steps[ply]
    if step.uncounted:
        _settle_scores(game, ply, move)
    _count_child(game.meter, step)
    step.unused = 0
    game.aids.go_down(game, state, ply, move)


@compilable
def begin_again(game: Any, ply: int) -> int:
    """A function is called a second time on the last step's state. Return the children so far."""
    kept_out_of_line()
    step = game.path.steps[ply]
    if step.uncounted:
        _settle_scores(game, ply, ITSELF)
    _count_child(game.meter, step)
    visit(game.meter, ply)
    children = step.children
    step.children = step.scored = 0
    return int(children)


@compilable
def end_again(game: Any, state: Any, ply: int, children: int, reaches_beta: bool) -> None:
    kept_out_of_line()
    go_back_to(game, ply)
    step = game.path.steps[ply]
    if step.uncounted:
        _settle_scores(game, ply, ITSELF)
    if not step.children:
        game.meter.guesses += not game.rules.is_over(state)
    elif reaches_beta:
        count_cutoff(game.meter, step.children - 1)
    step.children, step.scored = children, 0


@compilable
def _count_child(meter: Any, step: PathStep) -> None:
    if not step.children:
        meter.expanded += 1
        if not step.has_window:
            forget_cutoffs(meter)
    step.children += 1


@compilable
def _settle_scores(game: Any, ply: int, searched_move: int) -> None:
    """Children that were scored are leaves, unless one is then searched: that is move ordering."""
    kept_out_of_line()
    step = game.path.steps[ply]
    scores, step.uncounted = step.uncounted, 0
    if _was_scored(step, searched_move):
        game.meter.ordering_scores += scores
    else:
        _count_leaves(game, ply, scores)
        game.aids.note_leaf(game, ply, step.best_scored, step.best_score)


@compilable
def _count_leaves(game: Any, ply: int, count: int) -> None:
    kept_out_of_line()
    for index in range(count):
        _count_child(game.meter, game.path.steps[ply])
        _visit_leaf(game, min(ply + 1, MAX_DEPTH), index - count)


@compilable
def end_step(game: Any, ply: int) -> None:
    step = game.path.steps[ply]
    if step.uncounted:
        _settle_scores(game, ply, ITSELF)
    elif step.made and not step.children and step.depth > 0:  # it has scored them in its own way
        game.meter.guesses += 1
        _count_leaves(game, ply, step.made)
    game.path.top = ply - 1


@compilable
def go_back_to(game: Any, ply: int) -> None:
    if game.path.top > ply:
        _end_steps_past(game, ply)


@compilable
def _end_steps_past(game: Any, ply: int) -> None:
    kept_out_of_line()
    for own in range(game.path.top, ply, -1):
        end_step(game, own)
        game.meter.guesses += not game.path.steps[own].children


@compiled_as(lambda path, ply, state, value: None)
def _keep_leaf(path: Any, ply: int, state: Any, value: float) -> None:
    """A search that is being drawn has a `watcher`, which must be shown these leaves too."""
    if watcher := getattr(path, "watcher", None):
        watcher.keep_leaf(ply + 1, state, value)


@compiled_as(lambda game, ply, index: visit(game.meter, ply))
def _visit_leaf(game: Any, ply: int, index: int) -> None:
    """`index` counts back from the last leaf kept at this ply."""
    if watcher := getattr(game.path, "watcher", None):
        watcher.visit_leaf(game, ply, index)
    else:
        visit(game.meter, ply)
