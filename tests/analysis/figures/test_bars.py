"""A figure's bars span the intervals of its table."""

import math

import pandas as pd

from analysis.figures.charts import Chart, points_of
from analysis.figures.drawing import draw


def test_a_bar_spans_the_interval_that_allows_for_void_trials():
    table = pd.DataFrame(
        {
            "depth": [2, 1],
            "score": [0.6, 0.4],
            "score_low": [0.5, 0.3],
            "score_high": [0.7, 0.5],
            "score_void_low": [0.2, math.nan],
            "score_void_high": [0.9, math.nan],
        }
    )
    (axes,) = draw(Chart("a", "", points_of(table, "depth", "score"), "depth", "score")).axes
    bars, dots = axes.collections
    assert [bar.tolist() for bar in bars.get_segments()] == [
        [[1, 0.3], [1, 0.5]],
        [[2, 0.2], [2, 0.9]],
    ]
    assert dots.get_offsets().tolist() == [[1, 0.4], [2, 0.6]]
