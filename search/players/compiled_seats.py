"""The referee's seats in compiled code. Each move leaves a record, with no names."""

import ctypes
import math
from collections.abc import MutableSequence
from typing import NamedTuple

from search.algorithms.deepening_plan import Plan
from search.algorithms.mcts import SearchTree, mean_value
from search.algorithms.mcts_answers import ROOT, best_child, line_length, root_value
from search.game_types import Move, State
from search.games.contract import Rules
from search.hashing import scramble
from search.jit.function_pointers import call_at
from search.jit.functions import compilable, compilable_apart, compilable_methods
from search.jit.stored_calls import store_state
from search.jit.structs import Struct
from search.players.proofs import can_prove_outcome, final_stop, longest_line
from search.players.referee import MAX_TURNS, NO_MOVE
from search.players.seed_texts import SeedText, add_move, seed_now
from search.result import COUNTERS
from search.runtime.budget import DEPTH, GUARD
from search.runtime.meter import Meter, copy_counters, leaves_of, start_counting
from search.techniques.node_hooks import Aids
from search.techniques.workspace import Techniques
from search.values import MAX_BRANCHING


class MoveRecord(ctypes.Structure):
    """One turn of a game. A float that is missing is NaN, and a count is negative."""

    _fields_ = (
        *(
            (name, ctypes.c_int64)
            for name in ("ply", "seat", "legal_moves", "move", "depth", "nodes", "leaves")
        ),
        *((name, ctypes.c_double) for name in ("value", "seconds", "seconds_allowed")),
        *((name, ctypes.c_int64) for name in ("stop", "last_pass_nodes", "completed_nodes")),
        ("root_moves", ctypes.c_int64),  # how many `RootMove`s are this turn's, if it is MCTS's
        ("counters", ctypes.c_int64 * len(COUNTERS)),
    )


class RootMove(ctypes.Structure):
    """What MCTS made of one legal move. One that it never tried has NaN as its mean."""

    _fields_ = (("move", ctypes.c_int64), ("visits", ctypes.c_int64), ("mean", ctypes.c_double))


class ScoreSheet(Struct):
    """The record of the game being played."""

    _fields_ = (
        ("take_turn_at", ctypes.c_int64),  # the address of that function
        ("has_winner", ctypes.c_bool),
        ("is_users_game", ctypes.c_bool),  # whose moves must be checked
        ("greatest_move", ctypes.c_int64),  # that was legal at any turn of it
        ("root_moves", ctypes.POINTER(RootMove)),  # of each turn, one after another
        ("root_move_count", ctypes.c_int64),
        ("turns", ctypes.c_int64),  # that the players have taken, each with its record
        ("plies", ctypes.c_int64),  # these and the rolls, each in `moves`
        ("moves", ctypes.c_int64 * MAX_TURNS),
        ("records", MoveRecord * MAX_TURNS),
        ("seed_texts", SeedText * 2),  # by seat
        ("places", ctypes.c_int64 * MAX_BRANCHING),  # of the moves being shuffled
    )


class SeatOptions(Struct):
    """What a seat does at its turn."""

    _fields_ = (
        ("searches", ctypes.c_bool),  # or else it plays the first of its shuffled moves
        ("shuffles", ctypes.c_bool),
        ("deepens", ctypes.c_bool),
        ("grows_tree", ctypes.c_bool),
        ("seconds_allowed", ctypes.c_double),
    )


class CompiledSeat(NamedTuple):
    """All that one side's searches work with."""

    options: SeatOptions
    plan: Plan
    meter: Meter
    techniques: Techniques
    tree: SearchTree


@compilable_methods
class CompiledSeats(NamedTuple):
    """The referee's `Seats`, in compiled code."""

    seats: tuple[CompiledSeat, CompiledSeat]
    aids: Aids
    sheet: ScoreSheet

    def choose(self, rules: Rules, state: State, mover: int) -> Move:
        seat, count = self.seats[mover], 0
        for move in rules.moves(state):
            seat.meter.root_moves[count] = move
            count += 1
        store_state(seat.plan.call, state)
        return int(call_at(self.sheet.take_turn_at, 0, (seat, self.aids, self.sheet, mover, count)))

    def note_roll(self, outcome: Move) -> None:
        _write_move(self.sheet, outcome)


def take_turn(
    seat: CompiledSeat, aids: Aids, sheet: ScoreSheet, mover: int, legal_moves: int
) -> Move:
    """Do what `Searcher.choose` and `RandomMover.choose` do. It is compiled once for all games."""
    options, plan, meter, techniques, _ = seat
    record, text = sheet.records[sheet.turns], sheet.seed_texts[mover]
    if sheet.is_users_game:
        _check_moves(meter.root_moves, legal_moves, sheet)
    for index in range(legal_moves * options.grows_tree):  # while they are in their own order
        sheet.root_moves[sheet.root_move_count + index].move = meter.root_moves[index]
    key = seed_now(text) if options.shuffles or plan.is_aided else 0
    if options.shuffles:
        _shuffle(meter.root_moves, legal_moves, key, sheet.places)
    start_counting(meter)
    record.ply, record.seat, record.legal_moves = text.moves, mover, legal_moves
    record.move, record.value = meter.root_moves[0], math.nan
    record.depth, record.nodes, record.seconds, record.stop = 0, 1, 0.0, DEPTH
    record.leaves, record.last_pass_nodes, record.completed_nodes = 0, -1, -1
    record.root_moves = -1
    if options.searches:
        if plan.is_aided:
            aids.start_search(techniques, scramble(key))
        call_at(plan.run_at, 0, (plan, meter, aids))
        _write_down(record, seat, sheet)
    record.seconds_allowed = options.seconds_allowed
    copy_counters(meter, record.counters)
    sheet.turns += 1
    if record.stop == GUARD:
        return NO_MOVE
    _write_move(sheet, record.move)
    return int(record.move)


@compilable_apart
def _write_move(sheet: ScoreSheet, move: Move) -> None:
    sheet.moves[sheet.plies] = move
    sheet.plies += 1
    for seat in range(2):
        add_move(sheet.seed_texts[seat], move)


@compilable
def _write_down(record: MoveRecord, seat: CompiledSeat, sheet: ScoreSheet) -> None:
    options, plan, meter, _, tree = seat
    record.depth, record.nodes, record.seconds = plan.depth, meter.nodes, plan.seconds
    record.leaves = leaves_of(meter)
    if options.grows_tree:
        record.leaves = meter.playouts
        _read_tree(record, tree, sheet)
    elif plan.depth:
        record.move, record.value = plan.line[0], plan.value
        earlier = plan.steps[plan.depth - 1].nodes if plan.depth > plan.first_depth else 0
        record.completed_nodes = plan.steps[plan.depth].nodes
        record.last_pass_nodes = record.completed_nodes - earlier
    if plan.exact and not options.deepens:
        record.depth = longest_line(meter, plan.value, plan.depth)
    can_prove = can_prove_outcome(meter, sheet.has_winner)
    record.stop = final_stop(plan.stop, record.value, plan.exact, can_prove)


@compilable
def _read_tree(record: MoveRecord, tree: SearchTree, sheet: ScoreSheet) -> None:
    root = tree.nodes[ROOT]
    record.depth, record.value = line_length(tree), root_value(tree)
    record.root_moves = root.child_count
    if root.child_count:
        record.move = tree.nodes[best_child(tree, ROOT)].move
    for _ in range(root.child_count):
        kept, place = sheet.root_moves[sheet.root_move_count], root.first_child
        while tree.nodes[place].move != kept.move:
            place += 1
        child = tree.nodes[place]
        kept.visits, kept.mean = child.visits, mean_value(child) if child.visits else math.nan
        sheet.root_move_count += 1


@compilable
def _check_moves(moves: MutableSequence[Move], count: int, sheet: ScoreSheet) -> None:
    for index in range(count):
        if moves[index] > sheet.greatest_move:
            sheet.greatest_move = moves[index]
            continue
        for earlier in range(index):
            if moves[earlier] == moves[index]:
                raise ValueError("two moves are the same")


@compilable_apart
def _shuffle(
    moves: MutableSequence[Move], count: int, key: int, places: MutableSequence[int]
) -> None:
    """Do what `shuffled` does, by insertion."""
    for index in range(count):
        move, at = moves[index], index
        place = scramble(key + move)
        while at > 0 and places[at - 1] > place:
            places[at], moves[at] = places[at - 1], moves[at - 1]
            at -= 1
        places[at], moves[at] = place, move
