"""The workspace is the memory of the techniques that a search may use. Each thread reuses one."""

import ctypes
import threading

from search.jit.structs import Struct
from search.techniques.transposition_table import TranspositionTable
from search.values import MAX_BRANCHING, MAX_DEPTH

HISTORY_SLOTS = 8192  # more than chess has moves; larger move numbers share slots


class Frame(ctypes.Structure):
    """One node on the path from the root."""

    _fields_ = (
        ("key", ctypes.c_int64),
        ("slot", ctypes.c_int64),  # in the table
        ("alpha", ctypes.c_double),  # on entry
        ("guesses", ctypes.c_int64),  # the meter's count on entry
        ("move", ctypes.c_int64),  # the one being searched
        ("best_move", ctypes.c_int64),
        ("table_move", ctypes.c_int64),
        ("previous_move", ctypes.c_int64),  # of the previous line, if the path has kept to that
        ("side", ctypes.c_int64),  # 0 for the root's
        ("count", ctypes.c_int64),  # of its moves
        ("highest", ctypes.c_int64),  # of their standings
        ("runner_up", ctypes.c_int64),  # the second highest, and later the last one picked
        ("standings", ctypes.c_int64 * MAX_BRANCHING),  # the move with the highest is tried first
        ("moves", ctypes.c_int32 * MAX_BRANCHING),  # in natural order, under history ordering
    )


class Techniques(Struct):
    """One player's choices, which each of its searches copies into the workspace."""

    _fields_ = (
        ("ordering", ctypes.c_int64),  # flags
        ("root_ordering", ctypes.c_int64),
        ("quiescence", ctypes.c_int64),
        ("table_size", ctypes.c_int64),  # in entries, for which the workspace's table has memory
        ("history_slots", ctypes.c_int64),  # so many are used by the game's moves
    )


class Workspace(Struct):
    """What ordering and the table have learnt in the running search."""

    _fields_ = (
        ("ordering", ctypes.c_int64),  # flags
        ("root_ordering", ctypes.c_int64),
        ("quiescence", ctypes.c_int64),
        ("chance", ctypes.c_int64),  # a counter to hash
        ("ply", ctypes.c_int64),  # of the node being worked on
        ("table", TranspositionTable),
        ("previous_line", ctypes.c_int64 * (MAX_DEPTH + 1)),  # it ends in NO_MOVE
        ("killers", ctypes.c_int64 * 2 * (MAX_DEPTH + 1)),
        ("history", ctypes.c_int64 * 2 * HISTORY_SLOTS),  # by move, and then by side
        ("frames", Frame * (MAX_DEPTH + 1)),
        # One node's moves are compared by these when their standings cannot say enough.
        ("majors", ctypes.c_double * MAX_BRANCHING),
        ("minors", ctypes.c_double * MAX_BRANCHING),
    )


_threads = threading.local()


def own_workspace() -> Workspace:
    """Return this thread's workspace."""
    if not hasattr(_threads, "workspace"):
        _threads.workspace = Workspace()
    return _threads.workspace  # type: ignore[no-any-return]
