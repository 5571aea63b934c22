"""A set of cells is held as the bits of an int. Combine sets with `&`, `|`, `^` and `& ~`."""

import itertools

from search.hashing import combined
from search.jit import bitboards as machine
from search.jit.functions import compilable, compiled_as


@compiled_as(lambda bits: machine.as_cells(bits))
def cells(bits: int) -> list[int]:
    """Return the cells in the set, lowest first."""
    if bits.bit_count() > 16:  # reading every digit is then the quicker way
        is_member = f"{bits:b}"[::-1].encode().replace(b"0", b"\0")
        return list(itertools.compress(itertools.count(), is_member))
    found = []
    while bits:
        found.append((bits & -bits).bit_length() - 1)
        bits &= bits - 1
    return found


@compiled_as(lambda bits: len(machine.as_cells(bits)))
def count(bits: int) -> int:
    """Return how many cells the set has."""
    return bits.bit_count()


@compiled_as(lambda bits: machine.lowest_bit(bits))
def lowest(bits: int) -> int:
    """Return the lowest cell of a set that is not empty."""
    return (bits & -bits).bit_length() - 1


@compiled_as(lambda bits: machine.highest_bit(bits))
def highest(bits: int) -> int:
    """Return the highest cell of a set that is not empty."""
    return bits.bit_length() - 1


@compiled_as(lambda bits, number: machine.with_low_bits(bits, number))
def with_low_bits(bits: int, number: int) -> int:
    """Return the set with the cells added that are the bits of a 64-bit number."""
    return bits | number


@compiled_as(lambda bits, cell: machine.flip(bits, cell))
def toggle(bits: int, cell: int) -> int:
    """Return the set with `cell` added if it was absent, removed if it was present."""
    return bits ^ (1 << cell)


@compiled_as(lambda bits, distance: machine.shift_left(bits, distance))
def raised(bits: int, distance: int) -> int:
    """Shift left. Compiled, it drops what leaves the board, so use it only under an `&`."""
    return bits << distance


@compiled_as(lambda bits, distance: machine.shift_right(bits, distance))
def lowered(bits: int, distance: int) -> int:
    """Shift right."""
    return bits >> distance


@compiled_as(lambda bits, step, length: machine.run_starts(bits, step, length))
def run_starts(bits: int, step: int, length: int) -> int:
    """Return the lowest cell of each run of `length` cells of the set, `step` apart (under 64)."""
    for _ in range(length - 1):
        bits &= bits >> step
    return bits


@compiled_as(lambda bits: machine.is_one_word(bits))
def is_one_word(bits: int) -> bool:
    """Say whether the set fits 64 bits. Compiled, it asks that of the board, so it costs nothing.

    Use it only to choose between two ways to the same answer.
    """
    return not bits >> 64


@compiled_as(lambda bits, other: machine.add(bits, other))
def carried(bits: int, other: int) -> int:
    """Add two sets as numbers. The sum must stay on the board."""
    return bits + other


@compiled_as(lambda bits: machine.low_word(bits))
def low_word(bits: int) -> int:
    """Return the lowest 64 cells, as a signed number."""
    return (bits + 2**63) % 2**64 - 2**63


@compiled_as(lambda bits: machine.next_words(bits))
def next_words(bits: int) -> int:
    """Return all but the lowest 64 cells, moved down into their place."""
    return bits >> 64


@compilable
def folded(bits: int) -> int:
    """Return the set as a signed 64-bit number: itself if it fits, else a hash."""
    word, rest = low_word(bits), next_words(bits)
    while rest:
        word, rest = combined(word, low_word(rest)), next_words(rest)
    return word
