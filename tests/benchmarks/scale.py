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
    """Seconds, and that one process's peak megabytes: overall, and for as long as Ray was up."""
    began, peak, peak_with_ray = time.perf_counter(), 0, 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with contextlib.suppress(OSError, IndexError, psutil.Error):  # it has just ended
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = int(status.split("VmHWM:")[1].split()[0]) / 1024
            if any(child.name() == "raylet" for child in process.children()):
                peak_with_ray = peak
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{command} ended with {process.returncode}")
    return time.perf_counter() - began, peak, peak_with_ray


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
            for name, (seconds, peak, sweeping) in figures.items():
                during = f", {sweeping:.0f} MB while sweeping" * bool(sweeping)
                print(f"{trials:>9,} trials, {name:8} {seconds:6.1f} s {peak:6.0f} MB{during}")
    (small, _, _), (large, megabytes, _) = runs
    print(f"ten times the trials take {large / small:.1f} times as long")
    if megabytes > MEMORY_TARGET_MB or large / small > TIME_RATIO_TARGET:
        sys.exit("a target is missed")


if __name__ == "__main__":
    main()
