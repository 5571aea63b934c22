"""Seeded randomness that is the same on every machine, compiled or not."""

import hashlib

import numpy as np

from search.jit.functions import compilable, compiled_as
from search.jit.lowbias32 import lowbias32

SEED_BITS = 52  # so that a float holds a seed exactly
_64_BITS, _32_BITS = 2**64 - 1, 2**32 - 1


def derive_seed(*parts: object) -> int:
    """Return a seed from ints and strings."""
    digest = hashlib.blake2b(repr(parts).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "big") >> (64 - SEED_BITS)


def _scramble_compiled(key: int) -> np.int64:
    x = np.uint64(key) + np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((x ^ (x >> np.uint64(31))) >> np.uint64(2))


@compiled_as(_scramble_compiled)
def scramble(key: int) -> int:
    """Return 62 random bits from a key (SplitMix64).

    The two spare bits leave room to add a move.
    """
    x = (key + 0x9E3779B97F4A7C15) & _64_BITS
    x = ((x ^ (x >> 30)) * 0xBF58476D1CE4E5B9) & _64_BITS
    x = ((x ^ (x >> 27)) * 0x94D049BB133111EB) & _64_BITS
    return (x ^ (x >> 31)) >> 2


def shuffled(moves: list[int], key: int) -> list[int]:
    """Return the moves in a random order that depends on the key alone."""
    return sorted(moves, key=lambda move: scramble(key + move))


@compilable
def combined(first: int, second: int) -> int:
    """Return a hash of two numbers. The constant keeps swapped or equal ones from cancelling."""
    return scramble(first) ^ scramble(second ^ 0x2545F4914F6CDD1D)


@compilable
def random_below(limit: int, bits: int) -> int:
    """Turn the 62 bits of a `scramble` into a number from 0 to below `limit`."""
    return ((bits >> 31) * limit) >> 31


@compiled_as(lambda key: lowbias32(key))
def draw(key: int) -> int:
    """Draw a signed 32-bit number from a key (Wellons's lowbias32), cheaply enough for leaves."""
    x = key & _32_BITS
    x = ((x ^ (x >> 16)) * 0x7FEB352D) & _32_BITS
    x = ((x ^ (x >> 15)) * 0x846CA68B) & _32_BITS
    x ^= x >> 16
    return x - 2**32 if x >= 2**31 else x
