"""The sooner the best move is tried, the more alpha-beta prunes. This module orders the moves."""

from collections.abc import Iterable
from typing import Any

from search.games.contract import Evaluator, Game, Rules
from search.hashing import scramble
from search.jit.functions import compilable, compilable_apart
from search.jit.structs import fill, prefetch
from search.runtime.meter import Meter
from search.runtime.utility import utility
from search.techniques.transposition_table import NO_MOVE, slot
from search.techniques.workspace import HISTORY_SLOTS, Workspace
from search.validation import InputError, Key, one_of

#: Where two disagree, the one listed first decides.
ORDERINGS = ("previous", "table", "killers", "evaluator", "history", "static", "shuffled")
PREVIOUS, TABLE, KILLERS, EVALUATOR, HISTORY, STATIC, SHUFFLED = (1 << bit for bit in range(7))

_TIER = 1e16  # above any value
_URGENT_TIER = 2.5  # after the table's move, and before the killers
_MAX_PRIORITY = 2.0**20
#: Until then, the entries in use are still in the processor's cache, and need no fetching.
_PROBES_IN_CACHE = 2**17
_KILLERS_BYTES = Workspace.killers.size
_HISTORY_SLOT_BYTES = Workspace.history.size // HISTORY_SLOTS


def canonical(key: str, ordering: object) -> str:
    """Check an ordering, and write it in one way: `history+killers` becomes `killers+history`."""
    if not isinstance(ordering, str):
        raise InputError(Key(key), f"={ordering!r} must be names joined by +")
    valid = ("none", "full", *ORDERINGS)
    chosen = {one_of(key, name.strip(), valid, "ordering") for name in ordering.split("+")}
    return "+".join(name for name in valid[1:] if name in chosen) or "none"


def flags_of(ordering: str, full: Iterable[str], game: Game) -> int:
    """Return an ordering as bits. `full` is what that name stands for under the algorithm."""
    names = ordering.split("+")
    if "full" in names:
        names += full
        if not game.ranks_moves:
            names.append("history")
    return sum(1 << bit for bit, name in enumerate(ORDERINGS) if name in names)


@compilable
def forget(space: Workspace, history_slots: int) -> None:
    """Clear what ordering learnt, since one search must not help the next."""
    space.previous_length = 0
    if space.ordering & KILLERS:
        fill(space.killers, NO_MOVE, _KILLERS_BYTES)
    if space.ordering & HISTORY:
        fill(space.history, 0, history_slots * _HISTORY_SLOT_BYTES)


@compilable
def learn_from_cutoff(space: Workspace, ply: int, depth: int, move: int) -> None:
    """Remember a move that refuted one position, since it is likely to refute its neighbours."""
    killers = space.killers[ply]
    if space.ordering & KILLERS and killers[0] != move:
        killers[0], killers[1] = move, killers[0]
    if space.ordering & HISTORY:
        space.history[move % HISTORY_SLOTS][space.frames[ply].side] += max(depth, 1) ** 2


@compilable
def arrange(
    game: Rules,
    evaluator: Evaluator,
    space: Workspace,
    meter: Meter,
    state: Any,
    ply: int,
    moves: Iterable[int],
) -> None:
    """List this node's moves among the candidates, most promising first. Ties keep their order."""
    frame, candidates = space.frames[ply], space.candidates
    flags = space.ordering if ply else space.root_ordering
    first = end = best = frame.first
    for move in moves:
        move = move if ply else meter.root_moves[end - first]
        major, minor = _TIER * _tier(space, flags, ply, move), 0.0
        is_urgent = flags & STATIC != 0 and game.is_urgent(state, move)
        if is_urgent:
            major = max(major, _TIER * _URGENT_TIER)
        if (
            game.moves_are_cheap()
            and space.table.size
            and meter.compiled
            and meter.table_probes > _PROBES_IN_CACHE
        ):
            prefetch(space.table.entries[slot(space.table, game.key(game.play(state, move)))])
        if flags & EVALUATOR:
            major += _shallow_value(game, evaluator, meter, game.play(state, move), ply + 1)
        if flags & HISTORY and not is_urgent:
            minor += 2 * _MAX_PRIORITY * space.history[move % HISTORY_SLOTS][frame.side]
        if flags & STATIC:
            minor += min(max(game.priority(state, move), -_MAX_PRIORITY), _MAX_PRIORITY)
        if flags & SHUFFLED:
            space.chance += 1
            minor += (scramble(space.chance) >> 32) / 2**30

        if game.moves_are_cheap():
            _insert(candidates, first, end, move, major, minor)
        else:
            _put(candidates[end], move, major, minor)
            best = end if _yields_to(candidates[best], major, minor) else best
        end += 1
    frame.count = frame.in_order = end - first
    if not game.moves_are_cheap() and frame.count > 1:
        # Of so many moves the first is mostly the only one tried, so the rest can wait.
        move = candidates[best].move
        for place in range(best, first, -1):
            ahead = candidates[place - 1]
            _put(candidates[place], ahead.move, ahead.major, ahead.minor)
        candidates[first].move, frame.in_order = move, 1


@compilable_apart
def sort_rest(space: Workspace, ply: int) -> None:
    frame, candidates = space.frames[ply], space.candidates
    for place in range(frame.first + 2, frame.first + frame.count):
        own = candidates[place]
        _insert(candidates, frame.first + 1, place, own.move, own.major, own.minor)


@compilable
def _insert(candidates: Any, first: int, end: int, move: int, major: float, minor: float) -> None:
    place = end
    while place > first and _yields_to(candidates[place - 1], major, minor):
        ahead = candidates[place - 1]
        _put(candidates[place], ahead.move, ahead.major, ahead.minor)
        place -= 1
    _put(candidates[place], move, major, minor)


@compilable
def _tier(space: Workspace, flags: int, ply: int, move: int) -> int:
    frame = space.frames[ply]
    if flags & PREVIOUS and frame.on_previous_line and move == space.previous_line[ply]:
        return 4
    if flags & TABLE and move == frame.table_move:
        return 3
    if flags & KILLERS:
        return 2 if move == space.killers[ply][0] else int(move == space.killers[ply][1])
    return 0


@compilable
def _shallow_value(game: Rules, evaluator: Evaluator, meter: Meter, child: Any, ply: int) -> float:
    meter.ordering_scores += 1
    value = (
        utility(game, meter, child, ply) if game.is_over(child) else evaluator.score(game, child)
    )
    return value if game.moved_again(child) else -value


@compilable
def _yields_to(candidate: Any, major: float, minor: float) -> bool:
    return bool(
        (candidate.major < major) | ((candidate.major == major) & (candidate.minor < minor))
    )


@compilable
def _put(candidate: Any, move: int, major: float, minor: float) -> None:
    candidate.move, candidate.major, candidate.minor = move, major, minor
