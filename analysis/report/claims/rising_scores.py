"""The rule and the figures that `depth_wins` and `time_wins` share."""

import functools
from collections.abc import Iterator

import pandas as pd

from analysis.claims.rising_scores import LEAST_DEEPER
from analysis.claims.rules import NO_EFFECT
from analysis.figures.charts import Chart, points_of
from analysis.runs.factors import title

RULE = (
    "Each series gives a least-squares slope of the score against a fixed opponent. Holds "
    "if the 95% interval of the slope is above zero in every series. Fails if in one "
    f"it is below zero, or within ±{NO_EFFECT} over its whole range. A series whose "
    "limit never ends a search is left out, and so is one in which another limit lets the "
    f"mean depth rise by less than {LEAST_DEEPER} plies. Where the opponent's limit moves with "
    "the agent's, the side with the higher limit must score over a half, on average."
)


def charts(
    claim_id: str, factor: str, _: pd.DataFrame, fixed: pd.DataFrame, ladders: pd.DataFrame
) -> Iterator[Chart]:
    """Draw the matches against a `fixed` opponent, and the `ladders`, along the limit `factor`."""
    chart = functools.partial(Chart, x_title=title(factor), log_x=factor != "agent_depth")
    if len(fixed):
        yield chart(
            claim_id,
            "The score against a fixed opponent, with its 95% interval. The dotted line is an even "
            "match.",
            _points(fixed, factor, "score"),
            y_title="score",
            references=(0.5,),
            y_range=(-0.03, 1.03),
        )
    if len(fixed) and factor != "agent_depth":
        caption = "The mean depth completed, over the moves that no proof cut short."
        points = _points(fixed, factor, "depth_reached")
        yield chart(f"{claim_id}.depth", caption, points, y_title="depth (plies)")
    if len(ladders):
        caption = "The Elo of each limit over its own opponent, with its 95% interval."
        points = _points(ladders, factor, "elo")
        yield chart(f"{claim_id}.ladder", caption, points, y_title="Elo", references=(0,))


def _points(table: pd.DataFrame, x: str, y: str) -> pd.DataFrame:
    """Give each game a panel, which its boards of all sizes share."""
    games, names = table["game"].str.split().str[0], table["series"]
    if table["game"].nunique() > 1:
        names = (table["game"] + ", " + names).str.removesuffix(", ")
    return points_of(table, x, y).assign(series=names, panel=games if games.nunique() > 1 else "")
