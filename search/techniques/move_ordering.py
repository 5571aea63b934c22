"""The sooner the best move is tried, the more alpha-beta prunes. This module orders the moves.

Each move gets a standing, which is one integer, and the highest is tried first. From the top, its
bits are the move's tier, its priority, its place in natural order to break ties, and the move.
Under history ordering the move is kept apart, which makes room for its history below the tier.
Nothing is sorted: most nodes cut off early, so each move is picked only when its turn comes.
"""

from collections.abc import Iterable

from search.game_types import Move, State
from search.games.contract import Evaluator, Game, Rules
from search.hashing import scramble
from search.jit.functions import compilable, kept_out_of_line
from search.jit.structs import Numbers, count_above, fill, highest_below
from search.runtime.meter import Meter, count_ordering_score
from search.runtime.utility import utility
from search.techniques.transposition_table import NO_MOVE
from search.techniques.workspace import HISTORY_SLOTS, Frame, Workspace
from search.validation import InputError, Key, one_of
from search.values import Value

#: Where two disagree, the one listed first decides.
ORDERINGS = ("previous", "table", "killers", "evaluator", "history", "static", "shuffled")
PREVIOUS, TABLE, KILLERS, EVALUATOR, HISTORY, STATIC, SHUFFLED = (1 << bit for bit in range(7))

_SECOND_KILLER, _FIRST_KILLER, _URGENT, _TABLE_MOVE, _PREVIOUS_MOVE = 1, 2, 3, 4, 5
#: Where values are added to them, the tiers are worth these, which lie further apart than any.
_WORTH_OF_TIER = (0.0, 1e16, 2e16, 2.5e16, 3e16, 4e16)
_TIER_SHIFT, _PRIORITY_SHIFT, _PLACE_SHIFT = 60, 41, 31
_MOVE_BITS = 2**_PLACE_SHIFT - 1
_PLACE_AND_MOVE_BITS = 2**_PRIORITY_SHIFT - 1
_FIRST_PLACE = _PLACE_AND_MOVE_BITS - _MOVE_BITS
_PRIORITY_BITS = 2 ** (_TIER_SHIFT - _PRIORITY_SHIFT) - 1
_HISTORY_SHIFT = _TIER_SHIFT - _PLACE_SHIFT
_HISTORY_BITS = _MOVE_BITS
_PLACE_BITS = _FIRST_PLACE >> _PLACE_SHIFT  # they count down, so that the earlier move is higher
_ZERO_PRIORITY = _PRIORITY_BITS // 2
_MAX_PRIORITY = 2.0**20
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
    space.previous_line[0] = NO_MOVE
    if space.ordering & KILLERS:
        fill(space.killers, NO_MOVE, _KILLERS_BYTES)
    if space.ordering & HISTORY:
        fill(space.history, 0, history_slots * _HISTORY_SLOT_BYTES)


@compilable
def learn_from_cutoff(space: Workspace, ply: int, depth: int, move: Move) -> None:
    """Remember a move that refuted one position, since it is likely to refute its neighbours."""
    killers = space.killers[ply]
    if space.ordering & KILLERS:
        # The first steps down unless it is this move. An index says so with no branch.
        killers[int(killers[0] != move)] = killers[0]
        killers[0] = move
    if space.ordering & HISTORY:
        space.history[move % HISTORY_SLOTS][space.frames[ply].side] += max(depth, 1) ** 2


@compilable
def arrange(
    game: Rules,
    evaluator: Evaluator,
    space: Workspace,
    meter: Meter,
    state: State,
    ply: int,
    moves: Iterable[Move],
) -> None:
    """Give each of this node's moves its standing."""
    frame = space.frames[ply]
    flags = space.ordering if ply else space.root_ordering
    table_move = frame.table_move if flags & TABLE else NO_MOVE
    first_killer = space.killers[ply][0] if flags & KILLERS else NO_MOVE
    second_killer = space.killers[ply][1] if flags & KILLERS else NO_MOVE

    count, highest, runner_up, all_fits = 0, 0, 0, True
    for move in moves:
        move = move if ply else meter.root_moves[count]
        tier = _SECOND_KILLER if move == second_killer else 0
        tier = _FIRST_KILLER if move == first_killer else tier
        priority = _ZERO_PRIORITY
        if flags & STATIC:
            tier = _URGENT if game.is_urgent(state, move) else tier
            exact_priority = game.priority(state, move)
            priority = (_ZERO_PRIORITY + int(exact_priority)) & _PRIORITY_BITS
            all_fits &= priority - _ZERO_PRIORITY == exact_priority
        tier = _TABLE_MOVE if move == table_move else tier

        standing = (tier << _TIER_SHIFT) + (priority << _PRIORITY_SHIFT)
        standing += _FIRST_PLACE - (count << _PLACE_SHIFT) + move
        frame.standings[count] = standing
        highest, runner_up = max(highest, standing), max(runner_up, min(highest, standing))
        count += 1
    frame.count, frame.highest, frame.runner_up = count, highest, runner_up

    if space.ordering & (PREVIOUS | HISTORY):
        follow_path(game, space, state, ply)
        if space.ordering & HISTORY:
            all_fits &= _add_history(space, frame, flags)
    is_on_line = flags & PREVIOUS and frame.previous_move != NO_MOVE
    if is_on_line or flags & (EVALUATOR | SHUFFLED) or not all_fits:
        _rank_by_all(game, evaluator, space, meter, state, ply)


@compilable
def pick(space: Workspace, frame: Frame, rank: int) -> Move:
    """Return the move of this rank. Ranks must be asked for in turn, from 0."""
    if rank > 1:
        _find_next(frame)
    return _move_of(space, frame, frame.highest if rank == 0 else frame.runner_up)


@compilable
def copy_in_order(space: Workspace, frame: Frame, moves: Numbers, first: int) -> None:
    """Write all the moves into an array, from `first` on. It does not go with `pick`."""
    for place in range(frame.count):
        standing = frame.standings[place]
        rank = count_above(frame.standings, frame.count, standing)  # no two are equal
        moves[first + rank] = _move_of(space, frame, standing)


@compilable
def _move_of(space: Workspace, frame: Frame, standing: int) -> Move:
    if space.ordering & HISTORY:
        return int(frame.moves[~standing & _PLACE_BITS])
    return int(standing & _MOVE_BITS)


@compilable
def _add_history(space: Workspace, frame: Frame, flags: int) -> bool:
    """Trade each standing's move for that move's history, and say whether all had room."""
    kept_out_of_line()
    side, highest, runner_up, bits_used = frame.side, 0, 0, 0
    for place in range(frame.count):
        standing = frame.standings[place]
        tier, move = standing >> _TIER_SHIFT, standing & _MOVE_BITS
        counts = (flags & HISTORY != 0) & (tier != _URGENT)
        history = counts * space.history[move % HISTORY_SLOTS][side]
        bits_used |= history
        standing = (standing - (tier << _TIER_SHIFT)) >> _PLACE_SHIFT
        standing += (tier << _TIER_SHIFT) + ((history & _HISTORY_BITS) << _HISTORY_SHIFT)
        frame.moves[place], frame.standings[place] = move, standing
        highest, runner_up = max(highest, standing), max(runner_up, min(highest, standing))
    frame.highest, frame.runner_up = highest, runner_up
    return bool(bits_used <= _HISTORY_BITS)


@compilable
def _find_next(frame: Frame) -> None:
    kept_out_of_line()
    frame.runner_up = highest_below(frame.standings, frame.count, frame.runner_up)


@compilable
def follow_path(game: Rules, space: Workspace, state: State, ply: int) -> None:
    """Work out whose turn it is at this node, and whether it lies on the previous line."""
    frame = space.frames[ply]
    frame.side, frame.previous_move = 0, space.previous_line[ply]
    if ply > 0:
        parent = space.frames[ply - 1]
        frame.side = parent.side if game.moved_again(state) else 1 - parent.side
        if parent.move != parent.previous_move:
            frame.previous_move = NO_MOVE


@compilable
def _rank_by_all(
    game: Rules, evaluator: Evaluator, space: Workspace, meter: Meter, state: State, ply: int
) -> None:
    """Weigh what a standing has no room for, and make it the number of moves that its own beats."""
    kept_out_of_line()
    frame, majors, minors = space.frames[ply], space.majors, space.minors
    flags, count = space.ordering if ply else space.root_ordering, frame.count
    for place in range(count):
        standing = frame.standings[place]
        tier, move = standing >> _TIER_SHIFT, _move_of(space, frame, standing)
        if flags & PREVIOUS and move == frame.previous_move:
            tier = _PREVIOUS_MOVE
        major = _WORTH_OF_TIER[tier]
        if flags & EVALUATOR:
            major += _shallow_value(game, evaluator, meter, game.play(state, move), ply + 1)
        minor = 0.0
        if flags & STATIC:
            minor = min(max(game.priority(state, move), -_MAX_PRIORITY), _MAX_PRIORITY)
        if flags & HISTORY and tier != _URGENT:
            minor += 2 * _MAX_PRIORITY * space.history[move % HISTORY_SLOTS][frame.side]
        if flags & SHUFFLED:
            space.chance += 1
            minor += (scramble(space.chance) >> 32) / 2**30
        majors[place], minors[place] = major, minor

    highest = runner_up = 0
    bits_kept = _PLACE_BITS if space.ordering & HISTORY else _PLACE_AND_MOVE_BITS
    for place in range(count):
        major, minor, beaten = majors[place], minors[place], 0
        for other in range(count):
            beaten += (majors[other] < major) | ((majors[other] == major) & (minors[other] < minor))
        standing = (beaten << _PRIORITY_SHIFT) + (frame.standings[place] & bits_kept)
        frame.standings[place] = standing
        highest, runner_up = max(highest, standing), max(runner_up, min(highest, standing))
    frame.highest, frame.runner_up = highest, runner_up


@compilable
def _shallow_value(
    game: Rules, evaluator: Evaluator, meter: Meter, child: State, ply: int
) -> Value:
    count_ordering_score(meter)
    value = (
        utility(game, meter, child, ply) if game.is_over(child) else evaluator.score(game, child)
    )
    return value if game.moved_again(child) else -value
