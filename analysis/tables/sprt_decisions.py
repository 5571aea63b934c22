"""Find what a study's sequential tests decided, and how they got there."""

from typing import NamedTuple

import pandas as pd

from analysis.runs.factors import axes_of, factors_of, groups, labels, with_game_labels
from analysis.runs.loading import Run
from analysis.runs.manifest import StudyPlan
from analysis.stats.intervals import Interval
from analysis.stats.matches import sequential_test
from analysis.stats.sprt import Sprt
from analysis.tables.summaries import cell_table, interval_of


class Decision(NamedTuple):
    """What the sequential test of one match decided, with the ratio after each pair."""

    match: str
    settings: Sprt
    outcome: str  # as the study's table stores it
    ratios: list[float]
    elo: Interval
    normalised_elo: float
    cut_short: int
    failed: int
    voids_could_overturn: bool


def decisions(run: Run, study: StudyPlan) -> list[Decision]:
    """Return the decision of each match of the study, if it has a sequential test."""
    if not (settings := study.sprt) or (pairs := run.rows_of(study)).empty:
        return []
    pairs = with_game_labels(pairs)
    matches = list(groups(pairs, factors_of(pairs)))
    cells = pd.DataFrame([cell for cell, _ in matches])
    leading = cells.filter(["game", "agent_name", "opponent_name"])
    names = labels(cells, axes_of(cells, [*leading, *cells]) or ["game"])
    return [
        _decision(name, match, settings) for name, (_, match) in zip(names, matches, strict=True)
    ]


def _decision(name: str, pairs: pd.DataFrame, settings: Sprt) -> Decision:
    test, cell = sequential_test(pairs, settings), cell_table(pairs, []).iloc[0]
    return Decision(
        name,
        settings,
        test.decision,
        test.ratios,
        interval_of(cell, "elo"),
        cell["nelo"],
        cell["cut_short"],
        cell["failed"],
        test.voids_could_overturn,
    )
