"""Start a private Ray on loopback that leaves nothing behind, or join a cluster.

By default Ray listens on the LAN address, which it learns from a socket aimed at a public DNS
server, and it probes cloud metadata addresses. All that prevents this is in this module.
"""

import contextlib
import importlib
import logging
import os
import re
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING
from unittest import mock

from experiments.child_processes import WorkerError
from experiments.execution import ray_cleanup
from experiments.machines import NEWEST_TESTED
from experiments.progress import note
from experiments.signals import handling, putting_off_signals
from search import InputError

if TYPE_CHECKING:
    from ray._private.node import Node

_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # or it zips the working folder and builds a venv
}
_LOOPBACK = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}  # has this effect on Linux too
#: Other users of the machine can reach loopback.
_PRIVATE = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(32)}
#: For a machine that is busy with other work. A user's own values are kept.
_PATIENT = {
    "RAY_worker_niceness": "0",  # at its default of 15, workers starve
    "RAY_raylet_start_wait_time_s": "300",
    "RAY_agent_register_timeout_ms": "300000",
    "RAY_worker_register_timeout_seconds": "600",
    "RAY_health_check_failure_threshold": "60",
}
_ATTEMPTS_TO_START = 3
_MAX_TEMP_PATH = 39  # Ray's socket paths start with it, and must stay short
_OBJECT_STORE_BYTES = 200 * 2**20
_CONNECT_SECONDS = 5
_LOOPBACK_HOST = re.compile(r"localhost|127(\.[0-9]+){3}|::1")
_WAY_OUT = "install ray=={}.{}.*, or set ray.workers=0".format(*NEWEST_TESTED["ray"])


class RayError(WorkerError):
    """Ray cannot be started safely, or has failed."""


class NotStarted(RayError):
    """A private Ray failed to start, each time."""


@contextlib.contextmanager
def configured_ray(*, loopback: bool, private: bool) -> Iterator[ModuleType]:
    """Yield the `ray` module, with settings that are undone afterwards."""
    environment = _QUIET | (_LOOPBACK if loopback else {}) | (_PRIVATE if private else {})
    if private:
        environment |= {name: os.environ.get(name, value) for name, value in _PATIENT.items()}
    with contextlib.ExitStack() as undo:
        undo.enter_context(mock.patch.dict(os.environ, environment))
        import ray
        from ray._private import node, ray_constants

        patches: list[tuple[object, str, object]] = [
            # The API server makes the metadata probe, and no setting stops it.
            (node.Node, "start_api_server", lambda *args, **keywords: None),
            # Ray reads these two once, and may have been imported before.
            (ray_constants, "ENABLE_RAY_CLUSTER", not loopback),
            (ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        ]
        for owner, name, value in patches:
            if not hasattr(owner, name):
                raise RayError(f"Ray {ray.__version__} cannot be kept on loopback; {_WAY_OUT}")
            undo.enter_context(mock.patch.object(owner, name, value))
        if not ray.is_initialized():
            # It remembers the RAY_AUTH_MODE that it was imported under, and its last token.
            native = importlib.import_module("ray._raylet")
            native.Config.initialize("")
            native.AuthenticationTokenLoader.instance().reset_cache()
        yield ray


@contextlib.contextmanager
def local_ray(workers: int) -> Iterator[ModuleType]:
    """Yield the `ray` module, connected to a cluster of its own."""
    with configured_ray(loopback=True, private=True) as ray:
        if ray.is_initialized():
            raise RayError("this program has started Ray already; to use it, set ray.address=auto")
        for attempt in range(1, _ATTEMPTS_TO_START + 1):
            try:
                running = _started(ray, workers)
                break
            except Exception as error:  # on a busy machine its timeouts raise all sorts
                cause = (str(error).strip() or repr(error)).splitlines()[0]
                if attempt == _ATTEMPTS_TO_START:
                    raise NotStarted(f"Ray did not start ({cause})") from error
                note(f"note: Ray did not start ({cause}); trying again")
        with running:
            # A newer Ray may keep the names that were patched, and no longer heed them.
            if not all(
                _LOOPBACK_HOST.fullmatch(node["NodeManagerAddress"]) for node in ray.nodes()
            ):
                raise RayError(f"Ray {ray.__version__} left loopback, and was stopped; {_WAY_OUT}")
            yield ray


def _started(ray: ModuleType, workers: int) -> contextlib.ExitStack:
    with contextlib.ExitStack() as stack:
        temp = stack.enter_context(_short_temp_folder())
        options = {
            "address": "local",
            "num_cpus": workers,
            "num_gpus": 0,
            "resources": {"TPU": 0},  # counting them would ask a metadata server
            "include_dashboard": False,
            "object_store_memory": _OBJECT_STORE_BYTES,
            "_temp_dir": str(temp),
        }
        with putting_off_signals() as let_through, _noticing_a_dead_raylet(ray, let_through):
            stack.enter_context(_connected(ray, temp, options))
        return stack.pop_all()


def _noticing_a_dead_raylet(
    ray: ModuleType, let_signals_through: Callable[[], None]
) -> contextlib.AbstractContextManager[object]:
    """On a busy machine the raylet can die as it starts. Ray would wait minutes for it."""
    node_class, wait = ray._private.node.Node, getattr(ray._private.services, "wait_for_node", None)
    start = getattr(node_class, "start_ray_processes", None)
    if not (start and wait):  # a newer Ray, which is then only slow to fail
        return contextlib.nullcontext()

    def start_and_wait(node: "Node") -> None:
        start(node)
        for _ in range(int(os.environ["RAY_raylet_start_wait_time_s"])):  # noqa: SIM112
            with contextlib.suppress(TimeoutError):
                wait(node.gcs_address, node.plasma_store_socket_name, timeout=1)
                return
            let_signals_through()
            if "raylet" in dict(node.dead_processes()):  # type: ignore[no-untyped-call]
                raise RayError("its raylet died")
        raise RayError("its raylet does not answer")

    return mock.patch.object(node_class, "start_ray_processes", start_and_wait)


@contextlib.contextmanager
def joined_ray(address: str) -> Iterator[ModuleType]:
    """Yield the `ray` module, connected to the user's cluster."""
    target = os.environ.get("RAY_ADDRESS", address) if address == "auto" else address
    place = re.fullmatch(r"(?:ray://)?\[?(.+?)\]?:([0-9]{1,5})", target)
    if not place and address != "auto":
        raise InputError(f"ray.address={address} must be HOST:PORT or auto; drop it to run locally")
    loopback = bool(place and _LOOPBACK_HOST.fullmatch(place[1]))
    with configured_ray(loopback=loopback, private=False) as ray, _short_temp_folder() as temp:
        if ray.is_initialized():
            yield ray
            return
        with contextlib.ExitStack() as stack:
            try:
                if place:  # Ray itself would go on trying for many minutes
                    socket.create_connection((place[1], int(place[2])), _CONNECT_SECONDS).close()
                stack.enter_context(_connected(ray, temp, {"address": address}))
            except (
                OSError,
                OverflowError,
                RuntimeError,
                ValueError,
                ray.exceptions.RayError,
            ) as error:
                raise InputError(f"ray.address={address}: cannot join it: {error}") from None
            yield ray


@contextlib.contextmanager
def _connected(ray: ModuleType, temp: Path, options: dict[str, object]) -> Iterator[None]:
    # Workers import from the driver's folder first, where a user may have a search.py.
    (empty := temp / ray_cleanup.WORKING_FOLDER).mkdir()
    try:
        with contextlib.chdir(empty), _keeping_our_sigterm(ray), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ray.init(log_to_driver=False, logging_level=logging.ERROR, **options)
        yield
    finally:
        with handling(signal.SIGINT, signal.SIG_IGN), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # it leaves files for the collector to close
            ray.shutdown()


@contextlib.contextmanager
def _keeping_our_sigterm(ray: ModuleType) -> Iterator[None]:
    """Ray's two handlers end the driver at once, and its unwritten rows with it."""
    utils, constants = ray._private.utils, ray._private.ray_constants
    with (
        handling(signal.SIGTERM),  # in case a newer Ray has other names
        mock.patch.object(utils, "set_sigterm_handler", create=True),
        mock.patch.object(constants, "RAY_DISABLE_FAILURE_SIGNAL_HANDLER", True, create=True),
    ):
        yield


@contextlib.contextmanager
def _short_temp_folder() -> Iterator[Path]:
    room = _MAX_TEMP_PATH - len("/plylab-12345678")
    parent = tempfile.gettempdir() if len(os.fsencode(tempfile.gettempdir())) <= room else "/tmp"
    folder = Path(tempfile.mkdtemp(prefix="plylab-", dir=parent))
    script = [
        sys.executable,
        "-P",
        ray_cleanup.__file__,
        str(folder),
    ]  # -P: its own folder is not a path
    with subprocess.Popen(script, stdin=subprocess.PIPE, start_new_session=True):
        yield folder
