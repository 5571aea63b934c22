"""The scripts in docs/slurm.md run, with stand-ins for SLURM's commands."""

import contextlib
import ipaddress
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from analysis import load_run

ROOT = Path(__file__).parents[3]
SCRIPTS = re.findall(r"```bash\n(.*?)```", (ROOT / "docs/slurm.md").read_text(), re.DOTALL)


def is_free(port):
    with socket.socket() as probe, contextlib.suppress(OSError):
        probe.bind(("127.0.0.1", port))
        return True
    return False


def job_environment(job_id, nodes):
    path = [ROOT / "tests/data/slurm", Path(sys.executable).parent, os.environ["PATH"]]
    return os.environ | {
        "PATH": os.pathsep.join(map(str, path)),
        "SLURM_JOB_ID": str(job_id),
        "SLURM_JOB_NUM_NODES": str(nodes),
        "SLURM_CPUS_PER_TASK": "1",
        "SLURMD_NODENAME": "first",
    }


def addresses_of(process):
    with contextlib.suppress(psutil.Error):
        for connection in (getattr(process, "net_connections", None) or process.connections)():
            for end in filter(None, (connection.laddr, connection.raddr)):
                address = ipaddress.ip_address(end.ip)
                if not address.is_unspecified or connection.status == psutil.CONN_LISTEN:
                    yield getattr(address, "ipv4_mapped", None) or address


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "nodes"), list(zip(SCRIPTS, [1, 3], strict=True)), ids=["one", "several"]
)
def test_a_job_runs_its_sweep_on_every_node_and_leaves_nothing_running(
    script, nodes, tmp_path, held_sweep, survivors
):
    overrides, release = held_sweep
    job_id = next(number for number in range(4000, 5000) if is_free(20_000 + number))
    (tmp_path / "job.sh").write_text(script)
    environment = job_environment(job_id, nodes)
    words = ["bash", "job.sh", "searches", *overrides.split(), "out=run"]
    log, family, addresses = tmp_path / "log", set(), set()
    with (
        log.open("w") as output,
        subprocess.Popen(words, cwd=tmp_path, env=environment, stdout=output, stderr=output) as job,
    ):
        deadline, is_held = time.monotonic() + 240, True
        while job.poll() is None:
            if time.monotonic() > deadline:
                job.terminate()
            with contextlib.suppress(psutil.Error):
                family.update(now := psutil.Process(job.pid).children(recursive=True))
                addresses.update(address for process in now for address in addresses_of(process))
                if is_held and [process.name() for process in now].count("ray::work") >= nodes:
                    release()
                    is_held = False
            time.sleep(0.1)
    shutil.rmtree(f"/tmp/ray-{job_id}", ignore_errors=True)
    assert (job.returncode, is_held) == (0, False), log.read_text()
    assert len(load_run(tmp_path / "run").searches) == 3000
    assert {address.is_loopback for address in addresses} == {True}
    assert not survivors(family)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("trouble", "message"),
    [
        ({"TEST_ADDRESSES": "::1 127.0.1.1"}, "no address but"),
        ({"TEST_NODES_FAIL": "1"}, "could not join"),
    ],
    ids=["loopback", "node"],
)
def test_a_job_stops_if_its_nodes_cannot_join(trouble, message, tmp_path, held_sweep):
    job_id = next(number for number in range(5000, 6000) if is_free(20_000 + number))
    words = ["bash", "-c", SCRIPTS[1], "job", "searches", *held_sweep[0].split()]
    done = subprocess.run(
        words,
        cwd=tmp_path,
        env=job_environment(job_id, 2) | trouble,
        capture_output=True,
        text=True,
        timeout=240,
    )
    shutil.rmtree(f"/tmp/ray-{job_id}", ignore_errors=True)
    assert (done.returncode, message in done.stderr) == (1, True), done.stderr
