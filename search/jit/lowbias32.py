"""Wellons's lowbias32 hash, as LLVM instructions."""

from typing import Any

from llvmlite import ir
from numba import types

from search.jit.functions import intrinsic


@intrinsic
def lowbias32(_: Any, key: Any) -> Any:
    """Hash in 32-bit words, which Numba would widen, so that twice as many fit a vector."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        x = builder.trunc(args[0], word := ir.IntType(32))
        for shift, factor in [(16, 0x7FEB352D), (15, 0x846CA68B), (16, 1)]:
            x = builder.mul(builder.xor(x, builder.lshr(x, word(shift))), word(factor))
        return builder.sext(x, args[0].type)

    return types.int64(types.int64), generate
