"""Wellons's lowbias32 hash, as LLVM instructions."""

from llvmlite import ir
from numba import types

from search.jit.border import Builder, Llvm
from search.jit.functions import instructions


@instructions(lambda key: types.int64(types.int64))
def lowbias32(builder: Builder, key: Llvm) -> Llvm:
    """Hash in 32-bit words, which Numba would widen, so that twice as many fit a vector."""
    x = builder.trunc(key, word := ir.IntType(32))
    for shift, factor in [(16, 0x7FEB352D), (15, 0x846CA68B), (16, 1)]:
        x = builder.mul(builder.xor(x, builder.lshr(x, word(shift))), word(factor))
    return builder.sext(x, key.type)
