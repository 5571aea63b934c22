"""The transposition table keeps bounds on the values of positions searched before.

It never changes a value. An entry that rests on the evaluator is reused only at the same depth,
and a win's distance is stored from the position, not from the root. A new entry always replaces
the one in its slot.
"""

import contextlib
import ctypes
import mmap

from search.game_types import Move
from search.hashing import random_below, scramble
from search.jit.functions import compilable
from search.jit.structs import fill
from search.values import Value

NO_MOVE = -1
#: After a search that stored no more entries than this, their slots are freed one by one.
_LOGGED_STORES = 256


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
        ("capacity", ctypes.c_int64),  # the largest size for which there is memory
        ("in_use", ctypes.POINTER(ctypes.c_uint8)),  # a bit for each entry
        ("stores", ctypes.c_int64),  # since it was emptied
        ("stored_at", ctypes.c_int64 * _LOGGED_STORES),
    )


def reserve(table: TranspositionTable, megabytes: float) -> int:
    """Give the table memory enough for this size, and return that as a number of entries.

    Its memory never shrinks, so every size that was reserved before can still be used.
    """
    size = max(int(megabytes * 2**20) // ctypes.sizeof(Entry), 1) if megabytes else 0
    if size > table.capacity:
        # The old memory stays until the new is had, so that a refusal leaves the table whole.
        pages = mmap.mmap(-1, size * ctypes.sizeof(Entry), flags=mmap.MAP_PRIVATE)
        if hasattr(mmap, "MADV_HUGEPAGE"):
            with contextlib.suppress(OSError):
                pages.madvise(mmap.MADV_HUGEPAGE)
        table.in_use = (ctypes.c_uint8 * (size // 8 + 1))()
        table.entries, table.capacity = (Entry * size).from_buffer(pages), size
        ctypes.memset(table.entries, 0, len(pages))  # take the page faults off the clock
    return size


@compilable
def start_empty(table: TranspositionTable, size: int) -> None:
    """Empty the table. Clearing its entries would take milliseconds, so only their in-use bits go.

    Those also fit the processor's cache, so a miss never waits for main memory.
    """
    if table.stores > _LOGGED_STORES:
        fill(table.in_use, 0, table.size // 8 + 1)
    else:
        for index in range(table.stores):
            table.in_use[table.stored_at[index] >> 3] = 0
    table.size, table.stores = size, 0


@compilable
def slot(table: TranspositionTable, key: int) -> int:
    return random_below(table.size, scramble(key))


@compilable
def holds(table: TranspositionTable, place: int, key: int) -> bool:
    is_in_use = table.in_use[place >> 3] >> (place & 7) & 1 != 0
    return bool(is_in_use and table.entries[place].key == key)


@compilable
def answers_for(entry: Entry, depth: int) -> bool:
    """Say whether the entry serves for this depth. A proof that fits fewer plies fits more."""
    return bool(entry.depth == depth or (entry.depth < depth and not entry.guessed))


@compilable
def store(
    table: TranspositionTable,
    place: int,
    key: int,
    depth: int,
    lower: Value,
    upper: Value,
    move: Move,
    guessed: bool,
) -> None:
    """Write an entry at `place`, which is the slot of its key."""
    entry = table.entries[place]
    if holds(table, place, key):
        if move == NO_MOVE:
            move = entry.move
        if entry.depth == depth:  # bounds on the same value
            lower, upper = max(lower, entry.lower), min(upper, entry.upper)
            guessed |= entry.guessed
    table.stored_at[table.stores % _LOGGED_STORES] = place
    table.stores += 1
    table.in_use[place >> 3] |= 1 << (place & 7)
    entry.key, entry.lower, entry.upper = key, lower, upper
    entry.move, entry.depth, entry.guessed = move, depth, guessed
