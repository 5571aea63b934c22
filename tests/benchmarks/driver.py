"""How much of a sweep's work is the driver's, which no number of cores can share."""

import contextlib
import subprocess
import sys
import tempfile
import time

import psutil
from measuring import Row, require

ISOLATION = "matches game=isolation"
#: Each is a grid of eight seeds, with the trials in each cell of its long run.
SWEEPS = {
    "Isolation, depth 3 against 2": (f"{ISOLATION} agent.depth=3 opponent.depth=2 pairs=", 50_000),
    "Isolation, depth 8 against 6": (f"{ISOLATION} agent.depth=8 opponent.depth=6 pairs=", 8000),
    "`uniform`, b = 4, depth 6": (
        "searches game=uniform game.branching=4 agent.depth=6 repeats=",
        50_000,
    ),
    "Depth 3 against 2, every opening new": (
        f"{ISOLATION} agent.depth=3 opponent.depth=2 opening_plies=8 pairs=",
        30_000,
    ),
}
FEW, TARGET = 100, 0.02

_SWEEP = """
import sys, time
from experiments import run
run(sys.argv[1], sys.argv[2:], report=False)
print(time.process_time())
"""


def shares():
    """Start-up is set aside by taking a short run's times from a long one's."""
    for name, (sweep, trials) in SWEEPS.items():
        with tempfile.TemporaryDirectory() as folder:
            cpu_seconds(f"{sweep}1", f"{folder}/compiles")
            short = cpu_seconds(f"{sweep}{FEW}", f"{folder}/short")
            long = cpu_seconds(f"{sweep}{trials}", f"{folder}/long")
            yield share_row(name, short, long, 8 * (trials - FEW))
            if name == next(iter(SWEEPS)):
                resumed = cpu_seconds(f"{sweep}{2 * trials}", f"{folder}/long")
                yield share_row("The same, resumed at half way", short, resumed, 8 * trials)


def share_row(name, short, long, trials):
    driver, everyone = (more - less for more, less in zip(long, short, strict=True))
    measured = f"{1e6 * driver / trials:.1f} of {1e6 * everyone / trials:,.0f} µs a trial"
    share = driver / everyone
    return Row(f"The driver's share: {name}", measured, f"{share:.1%}", "2%", share <= TARGET)


def cpu_seconds(sweep, folder):
    """Return the CPU time of the driver, and of the driver and its workers. Ray's own is not in."""
    words = [*sweep.split(), "seed=range(0,8)", "ray.workers=2", f"out={folder}"]
    workers = {}
    with psutil.Popen(
        [sys.executable, "-c", _SWEEP, *words], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                for child in process.children(recursive=True):
                    if child.name().startswith("ray::"):
                        workers[child.pid] = sum(child.cpu_times()[:2])
            time.sleep(0.2)
        require(process.returncode == 0, f"{sweep} ended with {process.returncode}")
        driver = float(process.stdout.read())
    return driver, driver + sum(workers.values())
