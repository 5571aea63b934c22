"""This module says what a study's sequential tests decided, and how they got there."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.figures.charts import Chart
from analysis.runs.factors import axes_of, factors_of, groups, labels, with_game_labels
from analysis.runs.loading import Run
from analysis.runs.manifest import StudyPlan
from analysis.stats.matches import sequential_test
from analysis.stats.sprt import NOT_STRONGER, STRONGER, Sprt, bounds

_POINTS_A_LINE = 60


class Decision(NamedTuple):
    match: str
    settings: Sprt
    word: str
    ratios: list[float]

    @property
    def sentence(self) -> str:
        elo0, elo1 = f"{self.settings.elo0:+g}", f"{self.settings.elo1:+g}"
        meaning = {
            STRONGER: f"Elo {elo1} is accepted against {elo0}",
            NOT_STRONGER: f"Elo {elo0} is accepted against {elo1}",
        }.get(self.word, f"neither Elo {elo0} nor {elo1} is accepted")
        low, high = bounds(self.settings)
        ratio = (
            f"LLR {self.ratios[-1] if self.ratios else 0:+.2f}, bounds {low:+.2f} and {high:+.2f}"
        )
        return f"{meaning} after {len(self.ratios):,} pairs ({ratio})"


def decisions(run: Run, study: StudyPlan) -> list[Decision]:
    """Return the decision of each match of the study, if it has a sequential test."""
    if not (settings := study.sprt) or (games := run.rows_of(study)).empty:
        return []
    games = with_game_labels(games)
    matches = list(groups(games, factors_of(games)))
    cells = pd.DataFrame([cell for cell, _ in matches])
    leading = cells.filter(["game", "agent_name", "opponent_name"])
    names = labels(cells, axes_of(cells, [*leading, *cells]) or ["game"])
    tests = (sequential_test(own, settings) for _, own in matches)
    return [
        Decision(name, settings, test.decision, test.ratios)
        for name, test in zip(names, tests, strict=True)
    ]


def ratio_chart(study: str, decided: list[Decision]) -> Chart:
    def line(decision: Decision) -> pd.DataFrame:
        ratios = np.array([0, *decision.ratios])
        shown = np.unique(np.linspace(0, len(ratios) - 1, _POINTS_A_LINE).round().astype(int))
        return pd.DataFrame({"x": shown, "y": ratios[shown], "series": decision.match})

    return Chart(
        f"{study}.sprt",
        "The log-likelihood ratio as the pairs came in. A test ends at either dotted line.",
        pd.concat(map(line, decided)),
        x_title="pairs",
        y_title="log-likelihood ratio",
        references=bounds(decided[0].settings),
    )
