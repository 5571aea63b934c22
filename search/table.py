"""The transposition table: bounds on the values of positions searched before.

It never changes a value. An entry that rests on the evaluator is reused only at the same depth,
and a win's distance is stored from the position, not from the root. A new entry always replaces
the one in its slot.
"""

import contextlib
import ctypes
import mmap
import secrets
import threading

from search.hashing import scramble
from search.jit.functions import compilable
from search.values import INFINITY, MAX_SCORE

NO_MOVE = -1


class Entry(ctypes.Structure):
    _fields_ = (
        ("lock", ctypes.c_int64),  # the position's key, stamped with the search's generation
        ("lower", ctypes.c_double),
        ("upper", ctypes.c_double),
        ("move", ctypes.c_int32),
        ("depth", ctypes.c_int16),
        ("guessed", ctypes.c_bool),  # do the bounds rest on the evaluator?
    )


class TranspositionTable(ctypes.Structure):
    _fields_ = (
        ("entries", ctypes.POINTER(Entry)),
        ("size", ctypes.c_int64),  # 0: there is no table
        ("generation", ctypes.c_int64),
    )


_memory = threading.local()


def reserve(megabytes: float) -> int:
    """Make this thread's memory large enough for a table, and return its number of entries."""
    size = max(int(megabytes * 2**20) // ctypes.sizeof(Entry), 1) if megabytes else 0
    if size > getattr(_memory, "size", 0):
        _memory.size, _memory.entries = 0, None  # free the old before taking the new
        pages = mmap.mmap(-1, size * ctypes.sizeof(Entry), flags=mmap.MAP_PRIVATE)
        if hasattr(mmap, "MADV_HUGEPAGE"):
            with contextlib.suppress(OSError):
                pages.madvise(mmap.MADV_HUGEPAGE)
        _memory.size, _memory.entries = size, (Entry * size).from_buffer(pages)
        ctypes.memset(_memory.entries, 0, len(pages))  # take the page faults off the clock
    return size


def start_empty(table: TranspositionTable, size: int) -> None:
    """Clearing takes milliseconds, so the memory is reused and a new stamp hides what it held."""
    table.size = size
    if size:
        table.entries = _memory.entries
        # Random, so that it has no pattern in common with any key. No result depends on it.
        table.generation = secrets.randbits(63)


@compilable
def slot(table: TranspositionTable, key: int) -> Entry:
    return table.entries[((scramble(key) >> 31) * table.size) >> 31]  # type: ignore[no-any-return]


@compilable
def holds(table: TranspositionTable, entry: Entry, key: int) -> bool:
    return bool(entry.lock == key ^ table.generation)


@compilable
def answers_for(entry: Entry, depth: int) -> bool:
    """A proof that fits in fewer plies fits in more."""
    return bool(entry.depth == depth or (entry.depth < depth and not entry.guessed))


@compilable
def further(value: float, plies: int) -> float:
    """The value of a win or loss that lies so many plies further off. A score stays as it is."""
    if abs(value) <= MAX_SCORE or abs(value) >= INFINITY:
        return value
    return value - plies if value > 0 else value + plies


@compilable
def store(
    table: TranspositionTable,
    key: int,
    depth: int,
    lower: float,
    upper: float,
    move: int,
    guessed: bool,
) -> None:
    entry = slot(table, key)
    if holds(table, entry, key):
        if move == NO_MOVE:
            move = entry.move
        if entry.depth == depth:  # bounds on the same value
            lower, upper = max(lower, entry.lower), min(upper, entry.upper)
            guessed |= entry.guessed
    entry.lock, entry.lower, entry.upper = key ^ table.generation, lower, upper
    entry.move, entry.depth, entry.guessed = move, depth, guessed
