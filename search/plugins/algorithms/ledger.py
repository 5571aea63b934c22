"""What plylab keeps of a user's search as it goes, beside the counts of the meter."""

import ctypes

from search.jit.structs import Struct
from search.plugins.tallies import MOST_TALLIES
from search.techniques.transposition_table import NO_MOVE
from search.values import MAX_BRANCHING, MAX_DEPTH

#: This stands for a null move.
PASS = NO_MOVE - 1
#: And this for the move None, which a user's function may return from a leaf.
NO_USERS_MOVE = -(2**62)
MOST_ARRAYS = 64
MOVES_ROOM = MAX_BRANCHING * (MAX_DEPTH + 1)
CLOCK_STEPS = 32
REMEMBERED = 1024  # children of one node: more than any has


class AidedNode(ctypes.Structure):
    """One node on the path from the root, under the techniques."""

    _fields_ = (
        ("key", ctypes.c_int64),
        ("is_open", ctypes.c_bool),  # to them, as one with a whole depth left is
        ("depth", ctypes.c_int64),
        ("arranged", ctypes.c_int64),  # the ordering under which its moves have been ranked
        ("alpha", ctypes.c_double),  # as raised by its children so far
        ("beta", ctypes.c_double),
        ("move", ctypes.c_int64),  # the last one searched, which may yet be searched again
        ("value", ctypes.c_double),  # of that
        ("keys", ctypes.c_int64 * REMEMBERED),  # of the children made
        ("moves", ctypes.c_int32 * REMEMBERED),
    )


class Ledger(Struct):
    _fields_ = (
        # The node being searched. If plylab cannot follow the calls, that is always the root.
        ("ply", ctypes.c_int64),
        ("plays", ctypes.c_int64),
        ("searched", ctypes.c_int64),  # of those children, by a call or as a finished game
        ("has_called", ctypes.c_bool),  # on any of them
        ("key", ctypes.c_int64),  # with its ply, of the last on the path that has moved again
        ("moves_kept", ctypes.c_int64),  # in `moves`, for the calls that have not yet returned
        ("nesting", ctypes.c_int64),  # of the recursive calls that are no step down the tree
        ("returned_move", ctypes.c_int64),  # by the last call, as the user's code has it
        ("turns_values", ctypes.c_bool),  # round, where a side moves again
        # A win's value tells its distance only if plylab alone has given such values.
        ("has_our_wins", ctypes.c_bool),
        ("has_own_wins", ctypes.c_bool),
        ("is_shuffled", ctypes.c_bool),  # so the root takes its moves from the meter
        ("root_key", ctypes.c_int64),
        ("root_count", ctypes.c_int64),  # of its moves
        ("root_move", ctypes.c_int64),  # that the algorithm has returned, or else last reported
        ("is_static", ctypes.c_bool),  # its ordering
        ("seed", ctypes.c_int64),
        ("chance", ctypes.c_int64),  # a counter to hash
        # A whole search's best so far, and its looks at the limits.
        ("is_whole", ctypes.c_bool),
        ("reported_value", ctypes.c_double),  # NaN if it has none
        ("looks", ctypes.c_int64),
        ("idle_looks", ctypes.c_int64),  # since the last new node
        ("nodes_at_look", ctypes.c_int64),
        ("ms_allowed", ctypes.c_double),
        ("steps_gone", ctypes.c_int64),
        ("clock_marks", ctypes.c_int64 * CLOCK_STEPS),
        ("tallies", ctypes.c_int64 * MOST_TALLIES),
        ("arrays", ctypes.c_int64 * MOST_ARRAYS),  # the addresses of compiled code's memory
        ("nodes", AidedNode * (MAX_DEPTH + 1)),
        ("moves", ctypes.c_int64 * MOVES_ROOM),
        ("promises", ctypes.c_double * MAX_BRANCHING),
    )
