"""Whole commands, from the shell's prompt to the report."""

import contextlib
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
from measuring import PLYLAB, Row, compared, in_turns, require

TINY = ["game=uniform", "agent.depth=2"]
#: Its searches take from microseconds to half a second.
UNEVEN = ["game=isolation", "agent.depth=4,10,16,21", "opening_plies=2"]
UNEVEN_REPEATS, ROUNDS = 640, 3


def run(command, watch=None):
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile("w+") as log:
        with subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as process:
            while watch and process.poll() is None:
                watch(process)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(2)
        log.seek(0)
        require(process.returncode == 0, log.read()[-2000:])


def sweep(overrides, repeats, workers, watch=None):
    run(
        [PLYLAB, "run", "searches", *overrides, f"repeats={repeats}", f"ray.workers={workers}"],
        watch,
    )
    return repeats


def against_launcher():
    def launcher():
        script = Path(__file__).with_name("hydra_launcher.py").absolute()
        run([sys.executable, script, "-m", "hydra/launcher=ray", "+seed=range(0,200)"])
        return 200

    sweep(TINY, 1, workers=0)  # both find the kernel compiled
    medians = in_turns(lambda: sweep(TINY, 20_000, workers=2), launcher, ROUNDS)
    yield compared("20,000 tiny trials; hydra-ray-launcher's 200", "trials/s", medians, 300)


def on_two_workers():
    peaks = []

    def watch(driver):
        with contextlib.suppress(psutil.NoSuchProcess):
            family = psutil.Process(driver.pid).children(recursive=True)
            peaks.extend(
                process.memory_info().rss / 2**20
                for process in family
                if process.name().startswith("ray::")
            )

    def on(workers):
        sweep(UNEVEN, UNEVEN_REPEATS, workers, watch)
        return 1

    sweep(UNEVEN, 1, workers=0)
    two, one, ratio = in_turns(lambda: on(2), lambda: on(1), ROUNDS)
    measured = f"{1 / two:.0f} against {1 / one:.0f} s"
    yield Row("An uneven sweep on 2 workers; on 1", measured, f"{ratio:.2f}x", "1.8x", ratio >= 1.8)
    yield Row(
        "A worker's memory",
        "its peak in those sweeps",
        f"{max(peaks):.0f} MB",
        "400 MB",
        max(peaks) < 400,
    )
