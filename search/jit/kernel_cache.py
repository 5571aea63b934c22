"""Compiled kernels are kept on disk. A file that is damaged or cannot be written costs a compile.

Numba's own cache notices edits only in the kernel's own file, trusts whatever it reads, and lets
errors of reading and writing through. It also lets every worker compile the same thing at once.
"""

import contextlib
import copy
import fcntl
import hashlib
import itertools
import os
import pickle
import re
import secrets
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import BinaryIO

import llvmlite
import numba
import numpy as np
from llvmlite import binding
from numba.core import bytecode, caching, compiler, serialize, sigutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import nrt

from search.jit.border import Context, Signature

#: Past this size, the files that have gone unused for longest are deleted.
MAX_CACHE_BYTES = 512 * 2**20
_BLOCK_BYTES = 4096  # which even an empty file costs
#: The folder may be one of the user's, so no file of any other name is ever deleted.
_OUR_PATH = re.compile(r"[0-9a-f]{16}/[0-9a-f]{32}\.(kernel|answer|used|lock)")
#: These change the machine code.
_SETTINGS_OF_NUMBA = (
    *("BOUNDSCHECK", "OPT", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "SLP_VECTORIZE"),
    *("CPU_NAME", "CPU_FEATURES", "ENABLE_AVX", "DISABLE_INTEL_SVML"),
)
_CHECKSUM_BYTES = hashlib.sha256().digest_size
#: RuntimeError: the user has no home folder.
_DISK_ERRORS = (OSError, RuntimeError)
#: A process that holds a lock for longer than this is taken to have been suspended.
_LONGEST_WAIT_SECONDS = 180.0
_SECONDS_BETWEEN_TRIES = 0.02


@cache
def source_hash() -> str:
    """Return a hash of all the source in `search`."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256()
    for path in sorted(package.rglob("*.py")):
        digest.update(path.relative_to(package).as_posix().encode())
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


class CacheFile:
    """It holds a checksum and some content, under a hash of `key`, the source and the machine."""

    def __init__(self, key: object, suffix: str) -> None:
        build = (
            key,
            sys.version,
            numba.__version__,
            np.__version__,
            llvmlite.__version__,
            [getattr(numba.config, name) for name in _SETTINGS_OF_NUMBA],
            binding.get_host_cpu_name(),
            binding.get_host_cpu_features().flatten(),
        )
        self._name = hashlib.sha256(repr(build).encode()).hexdigest()[:32] + suffix

    @property
    def _path(self) -> Path:
        return _cache_root() / source_hash() / self._name

    def read(self) -> bytes | None:
        try:
            stored = self._path.read_bytes()
        except _DISK_ERRORS:
            return None
        with contextlib.suppress(*_DISK_ERRORS):
            os.utime(self._path)  # which marks it as in use
        content = stored[_CHECKSUM_BYTES:]
        return content if hashlib.sha256(content).digest() == stored[:_CHECKSUM_BYTES] else None

    def write(self, content: bytes) -> None:
        with contextlib.suppress(*_DISK_ERRORS):
            path = self._path
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                draft = Path(scratch, path.name)
                draft.write_bytes(hashlib.sha256(content).digest() + content)
                draft.replace(path)
            _trim(_cache_root())

    @contextlib.contextmanager
    def made_once(self) -> Iterator[None]:
        """Wait for any process that is making this file, or else have the others wait for this one.

        The system frees the lock of a process that dies. One that has waited does not keep the
        lock, so what cannot be saved is made by all the rest at once, and not by each in turn.
        """
        # The watchdog knows that time under Numba's lock is no hang.
        with global_compiler_lock, contextlib.ExitStack() as held:
            if self.read() is None:
                with contextlib.suppress(*_DISK_ERRORS):
                    self._path.parent.mkdir(parents=True, exist_ok=True)
                    lock = held.enter_context(self._path.with_suffix(".lock").open("ab"))
                    if not _try_to_lock(lock):
                        _wait_for(lock)
                        held.close()
            yield


def _trim(root: Path) -> None:
    files = []
    for path in root.glob("*/*"):
        if _OUR_PATH.fullmatch(path.relative_to(root).as_posix()):
            with contextlib.suppress(FileNotFoundError):  # another process may be trimming too
                files.append((path.stat(), path))
    kept = 0
    for facts, path in sorted(files, key=lambda file: file[0].st_mtime_ns, reverse=True):
        kept += max(facts.st_size, _BLOCK_BYTES)
        if kept > MAX_CACHE_BYTES:
            with contextlib.suppress(OSError):
                path.unlink()
                path.parent.rmdir()  # if that was its last file


def _try_to_lock(file: BinaryIO) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _wait_for(lock: BinaryIO) -> None:
    deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
    while not _try_to_lock(lock) and time.monotonic() < deadline:
        time.sleep(_SECONDS_BETWEEN_TRIES)


def remembered(key: object, ask: Callable[[], bool]) -> bool:
    """Return an answer that takes compiling to find, from the disk if it was found before."""
    file = CacheFile(key, ".answer")
    with file.made_once():
        if (content := file.read()) is None:
            file.write(content := bytes([ask()]))
    return bool(content[0])


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """Numba's view of one kernel's file.

    The file names no class or module of a plug-in's, since those exist in one process alone.
    """

    def __init__(self, file: CacheFile, *, is_built_in: bool) -> None:
        self._file, self._is_built_in = file, is_built_in

    def load_overload(
        self, signature: Signature, context: Context
    ) -> compiler.CompileResult | None:
        if (content := self._file.read()) is None:
            return None
        if self._is_built_in:  # it links to none of Numba's library, which is slow to import
            nrt.rtsys.initialize(context)
        else:
            context.refresh()
        code, function, environment, others, initialisers = pickle.loads(content)
        function.argtypes = tuple(sigutils.normalize_signature(signature)[0])
        return compiler.CompileResult._rebuild(
            context,
            libdata=code,
            fndesc=function,
            env=environment,
            signature=function.restype(*function.argtypes),
            objectmode=False,
            lifted=(),
            typeann="",
            reload_init=initialisers,
            referenced_envs=others,
        )

    def save_overload(self, signature: Signature, compiled: compiler.CompileResult) -> None:
        if compiled.library.has_dynamic_globals:  # addresses that hold in this process alone
            return
        function = copy.copy(compiled.fndesc)
        function.argtypes = function.typemap = function.calltypes = None
        others = [
            environment
            for environment in compiled._find_referenced_environments()
            if environment.globals["__name__"].startswith(("search.", "numba."))
        ]
        code = compiled.library.serialize_using_object_code()
        parts = (code, function, compiled.environment, others, compiled.reload_init)
        self._file.write(serialize.dumps(parts))


def _number_functions_apart() -> None:
    """Give this process's compiled functions names that no other process gives to any.

    Numba tells functions of one name apart by a count that starts at 1 in each process. So code
    from the disk could be linked to another plug-in's function of the same name and number.
    """
    bytecode.FunctionIdentity._unique_ids = itertools.count(secrets.randbits(62))


_number_functions_apart()
os.register_at_fork(after_in_child=_number_functions_apart)


def _cache_root() -> Path:
    if chosen := os.environ.get("PLYLAB_CACHE"):
        return Path(chosen).absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "plylab"
