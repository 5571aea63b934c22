"""Taking turns with a peer, and the rows of the result."""

import contextlib
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

PLYLAB = Path(sys.executable).with_name("plylab")


class Row(NamedTuple):
    work: str
    measured: str
    result: str
    target: str
    is_met: bool


def rate(work):
    """`work` returns how much it did."""
    began = time.perf_counter()
    return work() / (time.perf_counter() - began)


def in_turns(ours, theirs, rounds):
    """The median of our rates, of theirs, and of the ratio within each round."""
    rates = []
    for number in range(rounds):
        order = (ours, theirs) if number % 2 else (theirs, ours)  # neither always goes first
        measured = {work: rate(work) for work in order}
        rates.append((measured[ours], measured[theirs], measured[ours] / measured[theirs]))
    return [statistics.median(column) for column in zip(*rates, strict=True)]


def compared(work, unit, medians, target):
    ours, theirs, ratio = medians
    measured = f"{_amount(ours)} against {_amount(theirs)} {unit}"
    result = f"{ratio:.2f}x" if ratio < 100 else f"{ratio:,.0f}x"
    return Row(work, measured, result, f"{target:,}x", ratio >= target)


def _amount(value):
    return f"{value / 1e6:,.0f} M" if value >= 1e7 else f"{value:,.{0 if value >= 100 else 1}f}"


def require(condition, fault):
    if not condition:
        sys.exit(f"the comparison is void: {fault}")


@contextlib.contextmanager
def released(commit):
    """Yield a folder with a release's source. `python -c` imports it when it is run there."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit], cwd=Path(__file__).parents[2])
        subprocess.run(["tar", "x"], cwd=folder, input=archive, check=True)
        yield folder
