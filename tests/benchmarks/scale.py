"""Time and memory of a sweep of a million small trials, beside one of a tenth the size.

python tests/benchmarks/scale.py
"""

import contextlib
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

PLYLAB = Path(sys.executable).with_name("plylab")
GRID = ["game=uniform", "game.branching=2,3", "agent.depth=range(1,6)"]
CELLS = 10
SIZES = (100_000, 1_000_000)
MEMORY_TARGET_MB, TIME_RATIO_TARGET = 1000, 12


def measured(*command):
    """Seconds, and the peak megabytes of that one process."""
    began, peak = time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(OSError, IndexError):  # it has just ended
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = int(status.split("VmHWM:")[1].split()[0]) / 1024
        time.sleep(0.05)
    if process.returncode:
        sys.exit(f"{command} ended with {process.returncode}")
    return time.perf_counter() - began, peak


def main():
    runs = []
    with tempfile.TemporaryDirectory() as scratch:
        measured(PLYLAB, "search", "game=uniform", "agent.depth=1")  # compiles
        for trials in SIZES:
            out = f"{scratch}/{trials}"
            load = (
                f"from analysis import load_run; assert len(load_run({out!r}).searches) == {trials}"
            )
            steps = {
                "run": (
                    PLYLAB,
                    "run",
                    "searches",
                    *GRID,
                    f"repeats={trials // CELLS}",
                    f"out={out}",
                ),
                "report": (PLYLAB, "report", out),
                "load_run": (sys.executable, "-c", load),
            }
            figures = {name: measured(*command) for name, command in steps.items()}
            runs.append(figures["run"])
            for name, (seconds, megabytes) in figures.items():
                print(
                    f"{trials:>9,} trials, {name:8} {seconds:6.1f} s {megabytes:6.0f} MB",
                    flush=True,
                )
    (small, _), (large, megabytes) = runs
    print(f"ten times the trials take {large / small:.1f} times as long")
    if megabytes > MEMORY_TARGET_MB or large / small > TIME_RATIO_TARGET:
        sys.exit("a target is missed")


if __name__ == "__main__":
    main()
