"""Reports and loading: a large league, a long match, and a million searches.

Times are of the CPU, and each command has a process of its own, so that its peak memory is known.
"""

import os
import subprocess
import sys
import tempfile
from typing import NamedTuple

from measuring import PLYLAB, Row, require

#: On the machine where this target was set, the first release took eight times as long.
LEAGUE_SECONDS, LEAGUE_MB = 10.75, 600
MICROSECONDS_A_GAME = 35
LOADING_MB = 1000

_PANDAS_ALONE = """
import sys, pandas
frames = [pandas.read_parquet(f"{sys.argv[1]}/{frame}") for frame in sys.argv[2:]]
"""
_LOADING = """
import sys
from analysis import load_run
load_run(sys.argv[1], columns=sys.argv[2:] or None)
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure():
    yield from league()
    yield from long_match()
    yield from loading()


def runs_with_reports():
    """The peak is that of the largest process, which is the driver."""
    grid = ["matches", "game=isolation", "agent.depth=1,2,3,4", "opponent.depth=1,2"]
    for work, words, target in [
        ("600,000 games", [*grid, "pairs=37500"], 600),
        ("6 million games", [*grid, "pairs=375000"], 1000),
        ("`all`", ["all"], 1000),
    ]:
        with tempfile.TemporaryDirectory() as folder:
            peak = cost(PLYLAB, "run", *words, f"out={folder}").megabytes
        result = f"{peak:,.0f} MB"
        yield Row(
            f"A run of {work}, with its report", "peak", result, f"{target:,} MB", peak < target
        )


def league(agents=64):
    """A league of four shows how much of the time is start-up and the fixed cost of figures."""
    costs = []
    for size in (agents, 4):
        entries = {"searcher": {"nodes": [20 + 8 * place for place in range(size)]}}
        study = {"kind": "tournament", "game": "isolation_5x5", "agents": entries, "pairs": 1}
        with tempfile.TemporaryDirectory() as folder:
            store({"studies": {"league": study}}, "", folder)
            costs.append(least_cost(PLYLAB, "report", folder))
    (seconds, megabytes), small = costs
    work = f"The report of a league of {agents}"
    beside = f"{small.seconds:.1f} s for a league of 4"
    yield Row(work, beside, f"{seconds:.1f} s", f"{LEAGUE_SECONDS} s", seconds < LEAGUE_SECONDS)
    beside = f"{small.megabytes:.0f} MB for a league of 4"
    yield Row("Its memory", beside, f"{megabytes:.0f} MB", f"{LEAGUE_MB} MB", megabytes < LEAGUE_MB)


def long_match(pairs=50_000):
    match = "game=isolation agent.depth=3 opponent.depth=2"
    with tempfile.TemporaryDirectory() as long, tempfile.TemporaryDirectory() as short:
        store("matches", f"{match} pairs={pairs}", long)
        store("matches", f"{match} pairs=10", short)
        yield report_a_game(long, short, 2 * (pairs - 10))


def report_a_game(long, short, further_games):
    """The same command on a short match has the same start-up and figures, so it is subtracted."""

    def microseconds(command):
        more, fewer = (least_cost(*command(folder)).seconds for folder in (long, short))
        return 1e6 * (more - fewer) / further_games

    ours = microseconds(lambda folder: (PLYLAB, "report", folder))
    theirs = microseconds(
        lambda folder: (sys.executable, "-c", _PANDAS_ALONE, folder, "games", "moves")
    )
    return Row(
        "The report of a long match, a game",
        f"pandas takes {theirs:.0f} µs to read its rows",
        f"{ours:.0f} µs",
        f"{MICROSECONDS_A_GAME} µs",
        ours < MICROSECONDS_A_GAME,
    )


def loading(trials=1_000_000):
    grid = "game=uniform game.branching=2,3 agent.depth=range(1,6)"
    with tempfile.TemporaryDirectory() as folder:
        store("searches", f"{grid} repeats={trials // 10}", folder)
        yield from memory_to_load(folder, trials)


def memory_to_load(folder, trials):
    theirs = cost(sys.executable, "-c", _PANDAS_ALONE, folder, "searches", "iterations")
    for work, columns in [
        (f"`load_run` of {trials:,} searches", []),
        ("The same, two columns", ["agent_depth", "searches.nodes"]),
    ]:
        seconds, megabytes = cost(sys.executable, "-c", _LOADING, folder, *columns)
        beside = f"{seconds:.1f} s; pandas alone {theirs.seconds:.1f} s, {theirs.megabytes:,.0f} MB"
        yield Row(
            work, beside, f"{megabytes:,.0f} MB", f"{LOADING_MB:,} MB", megabytes < LOADING_MB
        )


def store(experiment, overrides, folder):
    """Run it in another process, since a child starts with its parent's peak memory as its own."""
    words = [*overrides.split(), "ray.workers=0", f"out={folder}"]
    script = f"from experiments import run; run({experiment!r}, {words!r}, report=False)"
    cost(sys.executable, "-c", script)


def least_cost(*command):
    return min(cost(*command) for _ in range(3))


def cost(*command):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, used = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    require(not process.returncode, f"{command} ended with {process.returncode}")
    peak_bytes = used.ru_maxrss if sys.platform == "darwin" else used.ru_maxrss * 1024
    return Cost(used.ru_utime + used.ru_stime, peak_bytes / 2**20)
