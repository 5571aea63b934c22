"""A reproduction must notice any change to a row, but for its timings."""

import dataclasses
from pathlib import Path

import pandas as pd
import pytest

from analysis import load_run
from analysis.runs.differences import differences

CHANGES = {
    "a count": lambda rows: rows.assign(nodes=rows["nodes"] + (rows.index == 0)),
    "a gap": lambda rows: rows.assign(value=rows["value"].mask(rows.index == 0)),
    "a lost row": lambda rows: rows[1:],
    "a doubled row": lambda rows: pd.concat([rows, rows[:1]], ignore_index=True),
}


@pytest.fixture(scope="module")
def stored():
    return load_run(Path(__file__).parents[2] / "data/run-format-1")


@pytest.mark.parametrize("changed", CHANGES.values(), ids=CHANGES)
def test_only_the_trial_that_changed_differs(stored, changed):
    again = dataclasses.replace(stored, searches=changed(stored.searches).assign(seconds=9.0))
    trials = stored.searches["trial"]
    differing, places = differences(stored, again, set(trials))
    assert (differing, len(places)) == ({trials[0]}, 1)
