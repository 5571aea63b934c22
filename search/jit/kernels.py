"""Compile a recursive algorithm for one game and evaluator, and keep it on disk."""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any, cast

import numba

from search.jit.function_pointers import compiled_for
from search.jit.functions import Function, compilable, rarely_called
from search.jit.kernel_cache import CacheFile, KernelCache, refuse_if_only_from_disk
from search.jit.signatures import tuple_classes


@cache
def compile_kernel(
    algorithm: Callable[..., Any],
    signature: Any,
    *,
    cached: bool = True,
    fingerprint: str | None = None,
    allocates: bool = False,
    unrolled: int = 0,
    wraps: tuple[Callable[[Any], Any], ...] = (),
) -> Callable[..., Any]:
    """Return machine code for `algorithm`. It trusts its caller to pass arguments of these types.

    Reference counting is slow, so it is on only for a game that `allocates` lists of moves.
    The last `unrolled` plies become nested loops, with no calls. Or else its calls of itself go
    through the `wraps`, the innermost first. A `fingerprint` stands for the signature on disk,
    where the names of its types do not say all that the code depends on.
    """
    kernel = recursing_through(
        algorithm, numba.njit(nogil=True, _nrt=allocates, no_cfunc_wrapper=True)
    )
    if wraps:
        call = kernel
        for wrap in wraps:
            call = numba.njit(inline="always")(wrap(call))
        _route_calls(algorithm, kernel.py_func.__globals__, call, numba.njit(inline="always"))
    elif not unrolled:
        _route_calls(algorithm, kernel.py_func.__globals__, kernel, numba.njit(inline="always"))
    else:
        kernel.py_func.__globals__[algorithm.__name__] = _calls_or_loops(
            kernel, algorithm, unrolled, len(signature.args)
        )
    if not cached:
        refuse_if_only_from_disk()
        return cast(Callable[..., Any], compiled_for(kernel, signature))
    # A fingerprint covers the classes of a plug-in, whose modules differ from process to process.
    classes = () if fingerprint else tuple_classes(getattr(signature, "args", signature))
    names = [f"{part.__module__}.{part.__qualname__}" for part in (algorithm, *wraps, *classes)]
    file = CacheFile((names, allocates, unrolled, fingerprint or str(signature)), ".kernel")
    kernel._cache = KernelCache(file, is_built_in=fingerprint is None)
    with file.made_once():
        return cast(Callable[..., Any], compiled_for(kernel, signature))


def _calls_or_loops(kernel: Any, algorithm: Callable[..., Any], plies: int, arguments: int) -> Any:
    """Return what a kernel calls for a child: itself, or else a copy that knows its depth."""
    loops = _inlined(algorithm, plies)

    # A child is never the root. `max` tells the compiler so.
    def plain(
        game: Any, evaluator: Any, aids: Any, meter: Any, state: Any, ply: int, depth: int
    ) -> Any:
        if depth == plies:
            return loops(game, evaluator, aids, meter, state, max(ply, 1), plies)
        return kernel(game, evaluator, aids, meter, state, ply, depth)

    def windowed(
        game: Any,
        evaluator: Any,
        aids: Any,
        meter: Any,
        state: Any,
        ply: int,
        depth: int,
        alpha: Any,
        beta: Any,
    ) -> Any:
        if depth == plies:
            return loops(game, evaluator, aids, meter, state, max(ply, 1), plies, alpha, beta)
        return kernel(game, evaluator, aids, meter, state, ply, depth, alpha, beta)

    by_arguments = {call.__code__.co_argcount: call for call in (plain, windowed)}
    return numba.njit(inline="always")(by_arguments[arguments])


@cache
def _inlined(algorithm: Callable[..., Any], depth: int) -> Any:
    """Copy the algorithm for this depth alone. Its call to itself goes to the next copy."""
    if depth < 0:  # a search with no aids never goes past depth 0
        return compilable(lambda *arguments: 0)
    names = algorithm.__globals__ | {algorithm.__name__: _inlined(algorithm, depth - 1)}
    copy = FunctionType(algorithm.__code__, names)
    if depth > 0:
        return compilable(copy)
    leaf = compilable(copy)

    @compilable
    def out_of_line(*arguments: Any) -> Any:
        """Score a leaf out of line. Leaves are scored in bulk, except just before a node limit."""
        rarely_called()
        return leaf(*arguments)

    return out_of_line


def recursing_through(algorithm: Callable[..., Any], wrap: Callable[[Any], Any]) -> Any:
    """Return `wrap(algorithm)`, with the algorithm's calls to itself going through the wrapper."""
    names = dict(algorithm.__globals__)
    call = wrap(FunctionType(algorithm.__code__, names))
    _route_calls(algorithm, names, call, lambda copy: copy)
    return call


def extending(base: Callable[..., Any]) -> Callable[[Function], Function]:
    """Let a kernel leave a node to `base`, whose calls of itself then come back to the kernel."""

    def declare(algorithm: Function) -> Function:
        vars(algorithm)["base"] = base
        return algorithm

    return declare


def _route_calls(
    algorithm: Callable[..., Any], names: dict[str, Any], call: Any, inline: Callable[[Any], Any]
) -> None:
    """Send to `call` the recursion of a copy that has these global names, and that of its base."""
    names[algorithm.__name__] = call
    if base := getattr(algorithm, "base", None):
        _route_calls(base, base_names := dict(base.__globals__), call, inline)
        names[base.__name__] = inline(FunctionType(base.__code__, base_names))
