"""Find what a study's sequential tests decided, and how they got there."""

from typing import NamedTuple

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
    if not (sprt := study.sprt) or (pairs := run.rows_of(study)).empty:
        return []
    pairs = with_game_labels(pairs)
    table, factors = cell_table(pairs, []), factors_of(pairs)
    leading = table.filter(["game", "agent_name", "opponent_name"]).columns
    names = labels(table, axes_of(table, [*leading, *factors]) or ["game"])
    tests = (sequential_test(match, sprt) for _, match in groups(pairs, factors))
    return [
        Decision(
            name,
            sprt,
            test.decision,
            test.ratios,
            interval_of(cell, "elo"),
            cell["nelo"],
            cell["cut_short"],
            cell["failed"],
            test.voids_could_overturn,
        )
        for name, test, (_, cell) in zip(names, tests, table.iterrows(), strict=True)
    ]
