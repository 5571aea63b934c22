"""BLAKE2b (RFC 7693) with an 8-byte digest, since compiled code cannot call hashlib."""

import ctypes
from typing import TypeAlias

import numpy as np
from numba import types
from numba.core import cgutils

from search.jit.border import Builder, Llvm
from search.jit.functions import compilable, compilable_apart, instructions
from search.jit.lookup_tables import LookupTable
from search.jit.structs import fill, items_from

Word: TypeAlias = np.uint64
Text: TypeAlias = ctypes.Array[ctypes.c_uint8]

BLOCK_BYTES = 128
_IV = np.array(
    [
        *(0x6A09E667F3BCC908, 0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B, 0xA54FF53A5F1D36F1),
        *(0x510E527FADE682D1, 0x9B05688C2B3E6C1F, 0x1F83D9ABFB41BD6B, 0x5BE0CD19137E2179),
    ],
    np.uint64,
)
_START, _FIRST_STATE = tuple(_IV), (_IV[0] ^ np.uint64(0x01010008), *_IV[1:])
#: Each round takes the words of a block in this order.
_ORDERS = [
    *("0123456789abcdef", "ea489fd61c02b753", "b8c052fdae367194", "7931dcbe265a40f8"),
    *("905724afe1bc683d", "2c6a0b834d75fe19", "c51fed4a0763928b", "db7ec13950f4862a"),
    *("6fe9b308c2d714a5", "a2847615fb9e3cd0"),
]
_OFFSETS = LookupTable(8 * int(word, 16) for word in "".join(_ORDERS + _ORDERS[:2]))


@instructions(lambda text, offset: types.uint64(text, types.int64))
def _word_at(builder: Builder, text: Llvm, offset: Llvm) -> Llvm:
    address = builder.bitcast(builder.gep(text, [offset]), offset.type.as_pointer())
    return builder.load(address, align=1)


@instructions(lambda word: word(word))
def _big_endian(builder: Builder, word: Llvm) -> Llvm:
    return builder.bswap(word)


@instructions(lambda *_: types.UniTuple(types.uint64, 4)(*[types.uint64] * 6))
def _mix(builder: Builder, a: Llvm, b: Llvm, c: Llvm, d: Llvm, x: Llvm, y: Llvm) -> Llvm:
    """Do the RFC's function G, which as Python would take longer to compile than a kernel does."""

    def rotated(word: Llvm, bits: int) -> Llvm:
        low, high = builder.lshr(word, word.type(bits)), builder.shl(word, word.type(64 - bits))
        return builder.or_(low, high)

    for word, first, second in [(x, 32, 24), (y, 16, 63)]:
        a = builder.add(builder.add(a, word), b)
        d = rotated(builder.xor(d, a), first)
        c = builder.add(c, d)
        b = rotated(builder.xor(b, c), second)
    return cgutils.pack_array(builder, [a, b, c, d])


@compilable
def _mixed(a: Word, b: Word, c: Word, d: Word, block: Text, step: int) -> tuple[Word, ...]:
    x, y = _word_at(block, _OFFSETS[step]), _word_at(block, _OFFSETS[step + 1])
    return _mix(a, b, c, d, x, y)  # type: ignore[no-any-return]


@compilable
def _compressed(
    h: tuple[Word, ...], block: Text, bytes_so_far: int, is_last: bool
) -> tuple[Word, ...]:
    v0, v1, v2, v3, v4, v5, v6, v7 = h
    v8, v9, va, vb, vc, vd, ve, vf = _START
    vc ^= np.uint64(bytes_so_far)
    ve = ~ve if is_last else ve
    for step in range(0, 12 * 16, 16):
        v0, v4, v8, vc = _mixed(v0, v4, v8, vc, block, step)
        v1, v5, v9, vd = _mixed(v1, v5, v9, vd, block, step + 2)
        v2, v6, va, ve = _mixed(v2, v6, va, ve, block, step + 4)
        v3, v7, vb, vf = _mixed(v3, v7, vb, vf, block, step + 6)
        v0, v5, va, vf = _mixed(v0, v5, va, vf, block, step + 8)
        v1, v6, vb, vc = _mixed(v1, v6, vb, vc, block, step + 10)
        v2, v7, v8, vd = _mixed(v2, v7, v8, vd, block, step + 12)
        v3, v4, v9, ve = _mixed(v3, v4, v9, ve, block, step + 14)
    low = h[0] ^ v0 ^ v8, h[1] ^ v1 ^ v9, h[2] ^ v2 ^ va, h[3] ^ v3 ^ vb
    return low + (h[4] ^ v4 ^ vc, h[5] ^ v5 ^ vd, h[6] ^ v6 ^ ve, h[7] ^ v7 ^ vf)  # noqa: RUF005


@compilable_apart
def leading_bits(text: Text, length: int, bits: int) -> int:
    """Return the start of a text's digest. It must not be empty, and needs a block to spare."""
    fill(items_from(text, length), 0, BLOCK_BYTES)
    state = _FIRST_STATE
    for start in range(0, length, BLOCK_BYTES):
        end = min(start + BLOCK_BYTES, length)
        state = _compressed(state, items_from(text, start), end, end == length)
    return np.int64(_big_endian(state[0]) >> np.uint64(64 - bits))  # type: ignore[return-value]
