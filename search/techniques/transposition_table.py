"""The transposition table keeps bounds on the values of positions searched before.

It never changes a value. An entry that rests on the evaluator is reused only at the same depth,
and a win's distance is stored from the position, not from the root. A new entry always replaces
the one in its slot.
"""

import contextlib
import ctypes
import mmap
import threading

from search.hashing import scramble
from search.jit.functions import compilable

NO_MOVE = -1


class Entry(ctypes.Structure):
    _fields_ = (
        ("key", ctypes.c_int64),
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
        ("in_use", ctypes.POINTER(ctypes.c_uint8)),  # a bit for each entry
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
        _memory.in_use = (ctypes.c_uint8 * (size // 8 + 1))()
    return size


def start_empty(table: TranspositionTable, size: int) -> None:
    """Empty the table. Clearing its entries would take milliseconds, so only their in-use bits go.

    Those also fit the processor's cache, so a miss never waits for main memory.
    """
    table.size = size
    if size:
        table.entries, table.in_use = _memory.entries, _memory.in_use
        ctypes.memset(_memory.in_use, 0, size // 8 + 1)


@compilable
def slot(table: TranspositionTable, key: int) -> int:
    return int(((scramble(key) >> 31) * table.size) >> 31)


@compilable
def is_in_use(table: TranspositionTable, place: int) -> bool:
    return bool(table.in_use[place >> 3] >> (place & 7) & 1)


@compilable
def holds(table: TranspositionTable, place: int, key: int) -> bool:
    return bool(is_in_use(table, place) and table.entries[place].key == key)


@compilable
def answers_for(entry: Entry, depth: int) -> bool:
    """Say whether the entry serves for this depth.

    A proof that fits in fewer plies fits in more.
    """
    return bool(entry.depth == depth or (entry.depth < depth and not entry.guessed))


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
    place = slot(table, key)
    entry = table.entries[place]
    if holds(table, place, key):
        if move == NO_MOVE:
            move = entry.move
        if entry.depth == depth:  # bounds on the same value
            lower, upper = max(lower, entry.lower), min(upper, entry.upper)
            guessed |= entry.guessed
    table.in_use[place >> 3] |= 1 << (place & 7)
    entry.key, entry.lower, entry.upper = key, lower, upper
    entry.move, entry.depth, entry.guessed = move, depth, guessed
