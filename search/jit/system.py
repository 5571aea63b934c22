"""Clocks and Ctrl-C, alike for compiled and interpreted code."""

import time

from llvmlite import ir
from numba import types
from numba.core import cgutils

from search.jit.border import Args, Builder, Context, Llvm, Lowering, Signature
from search.jit.functions import compiled_as, instructions, intrinsic

WALL_CLOCK = time.CLOCK_MONOTONIC
CPU_CLOCK = time.CLOCK_THREAD_CPUTIME_ID
CLOCKS = {"cpu": CPU_CLOCK, "wall": WALL_CLOCK}

_INT, _LONG = ir.IntType(32), ir.IntType(64)


@instructions(lambda clock: types.int64(types.int32))
def _now_ns(builder: Builder, clock: Llvm) -> Llvm:
    timespec = cgutils.alloca_once(builder, ir.ArrayType(_LONG, 2))
    clock_gettime = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(_INT, [_INT, timespec.type]), "clock_gettime"
    )
    builder.call(clock_gettime, [clock, timespec])
    seconds, nanoseconds = cgutils.unpack_tuple(builder, builder.load(timespec))
    return builder.add(builder.mul(seconds, _LONG(10**9)), nanoseconds)


@intrinsic
def _handle_signals(_: object) -> Lowering:
    def generate(context: Context, builder: Builder, _: Signature, args: Args) -> None:
        python = context.get_python_api(builder)
        check = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_INT, []), "PyErr_CheckSignals"
        )
        lock = python.gil_ensure()
        status = builder.call(check, [])
        python.gil_release(lock)
        with cgutils.if_unlikely(builder, builder.icmp_signed("!=", status, _INT(0))):
            context.call_conv.return_exc(builder)  # pass on what the handler raised

    return types.none(), generate


@compiled_as(lambda clock: _now_ns(clock))
def now_ns(clock: int) -> int:
    """Return the time on one of `CLOCKS`, in nanoseconds."""
    return time.clock_gettime_ns(clock)


@compiled_as(lambda: _handle_signals())
def handle_signals() -> None:
    """Let Python act on Ctrl-C. The interpreter does so by itself."""
