"""A private Ray that stays on loopback and leaves nothing behind.

By default Ray listens on the LAN address, which it learns from a socket aimed at a public DNS
server, and it probes cloud metadata addresses. All that prevents this is in this module.
"""

import contextlib
import logging
import os
import secrets
import shutil
import signal
import tempfile
import threading
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

_ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # keeps it on loopback, on Linux too
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",  # other users of the machine can reach loopback
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # or it zips the working folder and builds a venv
}
_MAX_TEMP_PATH = 39  # Ray's socket paths start with it, and must stay short
_OBJECT_STORE_BYTES = 200 * 2**20


class RayError(RuntimeError):
    """Ray cannot be started safely, or has failed."""


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with contextlib.suppress(OSError, ValueError):  # a container's share; "max" if it has none
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        cores = min(cores or 1, int(quota) // int(period))
    return max(cores or 1, 1)


@contextlib.contextmanager
def loopback_only() -> Iterator[Any]:
    """The `ray` module, set so that any cluster started within stays on this machine."""
    with mock.patch.dict(os.environ, _ENVIRONMENT):
        import ray
        from ray._private import node, ray_constants

        if ray.is_initialized():
            raise RayError(
                "this program has already started Ray; call ray.shutdown(), or set ray.workers=0"
            )
        if not (
            hasattr(node.Node, "start_api_server") and hasattr(ray_constants, "ENABLE_RAY_CLUSTER")
        ):
            raise RayError(
                f"Ray {ray.__version__} cannot be kept on loopback; "
                "install the version that plylab asks for, or set ray.workers=0"
            )
        with (
            # The API server makes the metadata probe, and no setting stops it.
            mock.patch.object(node.Node, "start_api_server", return_value=None),
            # These were read from the environment if the caller imported Ray before we did.
            mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
            mock.patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        ):
            yield ray


@contextlib.contextmanager
def local_ray(workers: int) -> Iterator[Any]:
    """The `ray` module, connected to a cluster of its own."""
    with loopback_only() as ray, _short_temp_folder() as temp:
        # Workers import from the driver's folder first, where a user may have a search.py.
        (empty := temp / "empty").mkdir()
        try:
            with contextlib.chdir(empty), _keeping_sigterm(), warnings.catch_warnings():
                warnings.simplefilter("ignore")
                ray.init(
                    address="local",
                    num_cpus=workers,
                    num_gpus=0,
                    resources={"TPU": 0},  # counting them would ask a metadata server
                    include_dashboard=False,
                    object_store_memory=_OBJECT_STORE_BYTES,
                    log_to_driver=False,
                    logging_level=logging.ERROR,
                    _temp_dir=str(temp),
                )
            yield ray
        finally:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # it leaves files for the collector to close
                ray.shutdown()


@contextlib.contextmanager
def _short_temp_folder() -> Iterator[Path]:
    room = _MAX_TEMP_PATH - len("/plylab-12345678")
    parent = tempfile.gettempdir() if len(os.fsencode(tempfile.gettempdir())) <= room else "/tmp"
    folder = Path(tempfile.mkdtemp(prefix="plylab-", dir=parent))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextlib.contextmanager
def _keeping_sigterm() -> Iterator[None]:
    """Ray installs a handler that aborts the driver, and with it the rows not yet written."""
    handler = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)
