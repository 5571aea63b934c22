import contextlib
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import psutil
import pytest

from experiments.execution.ray_setup import configured_ray


class Driver:
    """The real `plylab` command, in a process group of its own."""

    def __init__(self, line, folder):
        self.log = Path(folder) / f"log-{time.monotonic_ns()}"
        self.results = self.log.with_suffix(".out")
        with self.log.open("w") as log, self.results.open("w") as results:
            self.process = subprocess.Popen(
                [Path(sys.executable).with_name("plylab"), *shlex.split(line)],
                cwd=folder,
                stdout=results,
                stderr=log,
                start_new_session=True,
            )

    def wait_until(self, condition):
        deadline = time.monotonic() + 180
        while not (found := condition()):
            assert self.process.poll() is None, self.log.read_text()
            assert time.monotonic() < deadline
            time.sleep(0.02)
        return found

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def finish(self):
        return self.process.wait(240), self.log.read_text()


@pytest.fixture
def start(tmp_path):
    drivers = []

    def launch(line):
        drivers.append(Driver(line, tmp_path))
        return drivers[-1]

    yield launch
    for driver in drivers:
        if driver.process.poll() is None:
            driver.process.kill()
            driver.process.wait()


@pytest.fixture(scope="session")
def survivors():
    def still_running(processes):
        def is_alive(process):
            with contextlib.suppress(psutil.NoSuchProcess):
                return process.status() != psutil.STATUS_ZOMBIE
            return False

        deadline = time.monotonic() + 20
        while (alive := list(filter(is_alive, processes))) and time.monotonic() < deadline:
            time.sleep(0.1)
        return alive

    return still_running


@pytest.fixture
def held_sweep(tmp_path):
    """A sweep that goes slowly until `release()`, so that a test can act in the middle of it."""
    (hold := tmp_path / "hold").touch()
    (tmp_path / "held.py").write_text(
        "import os, time\n\n"
        "def score(game, state):\n"
        f"    if os.path.exists({str(hold)!r}):\n"
        "        time.sleep(0.02)\n"
        "    return state.value\n"
    )
    overrides = (
        f"game=uniform agent.depth=1,2 agent.evaluator={tmp_path}/held.py:score repeats=1500"
    )
    return overrides, hold.unlink


@pytest.fixture(scope="session")
def contents():
    return lambda folder: {
        file: file.read_bytes() for file in Path(folder).rglob("*") if file.is_file()
    }


@pytest.fixture
def cluster(monkeypatch, request):
    """A Ray cluster on loopback, and a function that adds a node to it."""
    temp = tempfile.mkdtemp(dir="/tmp")
    monkeypatch.setenv("RAY_TMPDIR", temp)
    with configured_ray(loopback=True, private=True), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from ray.cluster_utils import Cluster

        nodes, common = Cluster(), {"resources": {"TPU": 0}, "object_store_memory": 100 * 2**20}
        try:
            nodes.add_node(num_cpus=getattr(request, "param", 1), include_dashboard=False, **common)
            yield nodes, lambda: nodes.add_node(num_cpus=1, **common)
        finally:
            nodes.shutdown()
            shutil.rmtree(temp, ignore_errors=True)
