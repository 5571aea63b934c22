"""Compiled kernels are kept on disk. A file that is damaged or cannot be written costs a compile.

Numba's own cache notices edits only in the kernel's own file, trusts whatever it reads, and lets
errors of reading and writing through.
"""

import contextlib
import hashlib
import os
import pickle
import sys
import tempfile
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding
from numba.core import caching, compiler, serialize

_CHECKSUM_BYTES = hashlib.sha256().digest_size
#: RuntimeError: the user has no home folder.
_DISK_ERRORS = (OSError, RuntimeError)


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """Each kernel is one file: a checksum, and then what Numba needs to load it."""

    def __init__(self, source_hash: str, kernel: object) -> None:
        self._source_hash, self._kernel = source_hash, kernel

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            stored = self._path(signature).read_bytes()
        except _DISK_ERRORS:
            return None
        content = stored[_CHECKSUM_BYTES:]
        if hashlib.sha256(content).digest() != stored[:_CHECKSUM_BYTES]:
            return None
        context.refresh()
        return compiler.CompileResult._rebuild(context, *pickle.loads(content))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold in this process alone
            return
        content = serialize.dumps(compiled._reduce())
        with contextlib.suppress(*_DISK_ERRORS):
            path = self._path(signature)
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                draft = Path(scratch, path.name)
                draft.write_bytes(hashlib.sha256(content).digest() + content)
                draft.replace(path)

    def _path(self, signature: Any) -> Path:
        build = (
            self._kernel,
            str(signature),
            sys.version,
            numba.__version__,
            numba.config.BOUNDSCHECK,
            numba.config.CPU_NAME or binding.get_host_cpu_name(),
            binding.get_host_cpu_features().flatten(),
        )
        name = hashlib.sha256(repr(build).encode()).hexdigest()[:16]
        return _cache_root() / self._source_hash / f"{name}.kernel"


def _cache_root() -> Path:
    if chosen := os.environ.get("PLYLAB_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "plylab"
