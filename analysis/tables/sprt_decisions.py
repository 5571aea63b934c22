"""Say what a study's sequential tests decided, and how they got there."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.figures.charts import Chart
from analysis.runs.factors import axes_of, factors_of, groups, labels, with_game_labels
from analysis.runs.loading import Run
from analysis.runs.manifest import StudyPlan
from analysis.stats.matches import sequential_test
from analysis.stats.sprt import NOT_STRONGER, STRONGER, UNDECIDED, Sprt, bounds
from analysis.tables.summaries import cell_table
from analysis.wording import left_out_note, plural

_POINTS_A_LINE = 60


class Decision(NamedTuple):
    match: str
    settings: Sprt
    outcome: str  # as the study's table stores it
    ratios: list[float]
    elo: float
    normalised_elo: float
    cut_short: int
    failed: int
    voids_could_overturn: bool

    @property
    def word(self) -> str:
        """Say what was shown. "Stronger" is true only of a test whose lower bound is zero."""
        elo0, elo1 = self.settings.elo0, self.settings.elo1
        word = self.outcome
        if self.outcome != UNDECIDED and elo0:
            word = f"above {elo0:+g} Elo" if self.outcome == STRONGER else f"below {elo1:+g} Elo"
        return f"{word}, but void pairs could overturn it" if self.voids_could_overturn else word

    @property
    def sentence(self) -> str:
        elo0, elo1 = f"{self.settings.elo0:+g}", f"{self.settings.elo1:+g}"
        meaning = {
            STRONGER: f"Elo {elo1} is accepted against {elo0}",
            NOT_STRONGER: f"Elo {elo0} is accepted against {elo1}",
        }.get(self.outcome, f"Neither Elo {elo0} nor {elo1} is accepted")
        low, high = bounds(self.settings)
        ratio = f"LLR {self.ratios[-1] if self.ratios else 0:+.2f}"
        text = f"{meaning} after {plural(len(self.ratios), 'pair')}"
        text += f" ({ratio}, bounds {low:+.2f} and {high:+.2f})."
        if math.isfinite(self.elo) and math.isfinite(self.normalised_elo):
            text += f" They scored {self.elo:+.0f} Elo, or {self.normalised_elo:+.0f} normalised."
        return text + left_out_note(self.cut_short, self.failed)


def decisions(run: Run, study: StudyPlan) -> list[Decision]:
    """Return the decision of each match of the study, if it has a sequential test."""
    if not (settings := study.sprt) or (pairs := run.rows_of(study)).empty:
        return []
    pairs = with_game_labels(pairs)
    matches = list(groups(pairs, factors_of(pairs)))
    cells = pd.DataFrame([cell for cell, _ in matches])
    leading = cells.filter(["game", "agent_name", "opponent_name"])
    names = labels(cells, axes_of(cells, [*leading, *cells]) or ["game"])
    return [_decision(name, own, settings) for name, (_, own) in zip(names, matches, strict=True)]


def _decision(name: str, pairs: pd.DataFrame, settings: Sprt) -> Decision:
    test, cell = sequential_test(pairs, settings), cell_table(pairs, []).iloc[0]
    return Decision(
        name,
        settings,
        test.decision,
        test.ratios,
        cell["elo"],
        cell["nelo"],
        cell["cut_short"],
        cell["failed"],
        test.voids_could_overturn,
    )


def ratio_chart(study: str, decided: list[Decision]) -> Chart:
    def line(decision: Decision) -> pd.DataFrame:
        ratios = np.array([0, *decision.ratios])
        shown = np.unique(np.linspace(0, len(ratios) - 1, _POINTS_A_LINE).round().astype(int))
        return pd.DataFrame({"x": shown, "y": ratios[shown], "series": decision.match})

    return Chart(
        f"{study}.sprt",
        "The log-likelihood ratio as the pairs came in. A test ends at either dotted line."
        + left_out_note(
            sum(test.cut_short for test in decided), sum(test.failed for test in decided)
        ),
        pd.concat(map(line, decided)),
        x_title="pairs",
        y_title="log-likelihood ratio",
        references=bounds(decided[0].settings),
    )
