"""Compile a recursive algorithm for one game and evaluator, and keep it on disk."""

from collections.abc import Callable
from functools import cache
from types import FunctionType

import numba

from search.jit.border import Body, Signature
from search.jit.function_pointers import compiled_for
from search.jit.functions import Function, compilable, rarely_called
from search.jit.kernel_cache import CacheFile, KernelCache
from search.jit.signatures import tuple_classes


@cache
def compile_kernel(
    algorithm: Body,
    signature: Signature,
    *,
    cached: bool = True,
    fingerprint: str | None = None,
    allocates: bool = False,
    unrolled: int = 0,
    wraps: tuple[Callable[[Body], Body], ...] = (),
) -> Body:
    """Return machine code for `algorithm`. It trusts its caller to pass arguments of these types.

    Reference counting is slow, so it is on only for a game that `allocates` lists of moves.
    The last `unrolled` plies become nested loops, with no calls. Or else its calls of itself go
    through the `wraps`, the innermost first. A `fingerprint` stands for the signature on disk,
    where the names of its types do not say all that the code depends on.
    """
    jit = numba.njit(nogil=True, _nrt=allocates, no_cfunc_wrapper=True)
    inline, names = numba.njit(inline="always"), dict(algorithm.__globals__)
    call = kernel = jit(FunctionType(algorithm.__code__, names))
    for wrap in wraps:
        call = inline(wrap(call))
    if unrolled and not wraps:
        call = inline(_calls_or_loops(kernel, algorithm, unrolled))
    _route_calls(algorithm, names, call, inline)
    if not cached:
        return compiled_for(kernel, signature)
    # A fingerprint covers the classes of a plug-in, whose modules differ from process to process.
    classes = () if fingerprint else tuple_classes(getattr(signature, "args", signature))
    parts = [f"{part.__module__}.{part.__qualname__}" for part in (algorithm, *wraps, *classes)]
    file = CacheFile((parts, allocates, unrolled, fingerprint or str(signature)), ".kernel")
    kernel._cache = KernelCache(file, is_built_in=fingerprint is None)
    with file.made_once():
        return compiled_for(kernel, signature)


def _calls_or_loops(kernel: Body, algorithm: Body, plies: int) -> Body:
    """Return what a kernel calls for a child: itself, or else a copy that knows its depth."""
    loops = _inlined(algorithm, plies)

    # A child is never the root. `max` tells the compiler so.
    def plain(
        game: object,
        evaluator: object,
        aids: object,
        meter: object,
        state: object,
        ply: int,
        depth: int,
    ) -> object:
        if depth == plies:
            return loops(game, evaluator, aids, meter, state, max(ply, 1), plies)
        return kernel(game, evaluator, aids, meter, state, ply, depth)

    def windowed(
        game: object,
        evaluator: object,
        aids: object,
        meter: object,
        state: object,
        ply: int,
        depth: int,
        alpha: float,
        beta: float,
    ) -> object:
        if depth == plies:
            return loops(game, evaluator, aids, meter, state, max(ply, 1), plies, alpha, beta)
        return kernel(game, evaluator, aids, meter, state, ply, depth, alpha, beta)

    return plain if algorithm.__code__.co_argcount == plain.__code__.co_argcount else windowed


@cache
def _inlined(algorithm: Body, depth: int) -> Body:
    """Copy the algorithm for this depth alone. Its call to itself goes to the next copy."""
    if depth < 0:  # a search with no aids never goes past depth 0
        return compilable(lambda *arguments: 0)
    names = algorithm.__globals__ | {algorithm.__name__: _inlined(algorithm, depth - 1)}
    copy = FunctionType(algorithm.__code__, names)
    if depth > 0:
        return compilable(copy)
    leaf = compilable(copy)

    @compilable
    def out_of_line(*arguments: object) -> object:
        """Score a leaf out of line. Leaves are scored in bulk, except just before a node limit."""
        rarely_called()
        return leaf(*arguments)

    return out_of_line


def recursing_through(algorithm: Body, wrap: Callable[[Body], Body]) -> Body:
    """Return `wrap(algorithm)`, with the algorithm's calls to itself going through the wrapper."""
    names = dict(algorithm.__globals__)
    call = wrap(FunctionType(algorithm.__code__, names))
    _route_calls(algorithm, names, call, lambda copy: copy)
    return call


def extending(base: Body) -> Callable[[Function], Function]:
    """Let a kernel leave a node to `base`, whose calls of itself then come back to the kernel."""

    def declare(algorithm: Function) -> Function:
        vars(algorithm)["base"] = base
        return algorithm

    return declare


def _route_calls(
    algorithm: Body, names: dict[str, object], call: Body, inline: Callable[[Body], Body]
) -> None:
    """Send to `call` the recursion of a copy that has these global names, and that of its base."""
    names[algorithm.__name__] = call
    if base := getattr(algorithm, "base", None):
        _route_calls(base, base_names := dict(base.__globals__), call, inline)
        names[base.__name__] = inline(FunctionType(base.__code__, base_names))
