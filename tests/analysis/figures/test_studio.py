"""Helpers draw the very files that one process does, and their failure costs only time."""

import time

import pandas as pd
import pytest

from analysis.figures import studio
from analysis.figures.charts import Chart
from analysis.figures.studio import Studio

CHARTS = [
    Chart(f"c{n}", "", pd.DataFrame({"x": [1, 2], "y": [n, 3]}), x_title="$x$", y_title="é")
    for n in range(3)
]


def ordered(cores):
    drawing = Studio(["paper"], cores)
    for chart in CHARTS:
        drawing.order(chart)
    return drawing


@pytest.mark.slow
@pytest.mark.parametrize("is_killed", [False, True])
def test_a_helper_changes_no_figure_and_leaves_no_process(monkeypatch, is_killed):
    monkeypatch.setattr(studio, "FIGURES_A_HELPER", 1)
    shared, deadline = ordered(cores=2), time.monotonic() + 120
    while not shared._drawn and time.monotonic() < deadline:
        time.sleep(0.01)
    assert shared._drawn
    ((helper, _),) = shared._helpers
    if is_killed:
        helper.kill()
    assert [files() for files in shared.collect()] == [
        files() for files in ordered(cores=1).collect()
    ]
    assert helper.poll() is not None
