"""Compile a recursive algorithm for one game and evaluator, and keep it on disk."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, cast

import numba
from llvmlite import binding


@cache
def source_hash() -> str:
    """A hash of all the source in `search`."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256()
    for path in sorted(package.rglob("*.py")):
        digest.update(path.relative_to(package).as_posix().encode())
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


@cache
def compile_kernel(
    algorithm: Callable[..., Any],
    signature: Any,
    *,
    cached: bool = True,
    allocates: bool = False,
    unrolled: bool = False,
) -> Callable[..., Any]:
    """Machine code for `algorithm`. It trusts its caller to pass arguments of these types.

    Reference counting is slow, so it is on only for a game that `allocates` lists of moves.
    An `unrolled` kernel has a copy of itself inlined, which halves its calls.
    """
    kernel = recursing_through(algorithm, numba.njit(nogil=True, _nrt=allocates))
    if unrolled:
        names = kernel.py_func.__globals__
        copy = FunctionType(algorithm.__code__, dict(names))
        names[algorithm.__name__] = numba.njit(inline="always")(copy)
    if cached and (folder := _cache_folder(algorithm, signature)):
        usual_folder, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            kernel.enable_caching()
        finally:
            numba.config.CACHE_DIR = usual_folder
    return cast(Callable[..., Any], kernel.compile(signature))


def recursing_through(algorithm: Callable[..., Any], wrap: Callable[[Any], Any]) -> Any:
    """`wrap(algorithm)`, such that the algorithm's calls to itself go through the wrapper too."""
    names = dict(algorithm.__globals__)
    names[algorithm.__name__] = wrap(FunctionType(algorithm.__code__, names))
    return names[algorithm.__name__]


def _cache_folder(algorithm: Callable[..., Any], signature: Any) -> Path | None:
    """A folder for this kernel alone, or None if there is nowhere to write.

    Numba notices edits only in the kernel's own file, hence the source hash. Two processes that
    cache different signatures in one folder can swap their files, hence the signature.
    """
    build = (
        algorithm.__name__,
        str(signature),
        numba.__version__,
        numba.config.BOUNDSCHECK,
        binding.get_host_cpu_name(),
        binding.get_host_cpu_features().flatten(),
    )
    try:
        folder = (
            _cache_root() / source_hash() / hashlib.sha256(repr(build).encode()).hexdigest()[:16]
        )
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except (OSError, RuntimeError):  # RuntimeError: the user has no home folder
        return None
    return folder


def _cache_root() -> Path:
    if chosen := os.environ.get("PLYLAB_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "plylab"
