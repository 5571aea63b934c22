"""A sequential test's decision in words, and the figure of how it got there."""

import math

import numpy as np
import pandas as pd

from analysis.figures.charts import Chart
from analysis.stats.intervals import spoken
from analysis.stats.sprt import NOT_STRONGER, STRONGER, UNDECIDED, bounds
from analysis.tables.sprt_decisions import Decision
from analysis.wording import left_out_note, plural

_POINTS_A_LINE = 60


def _word(test: Decision) -> str:
    """Say what was shown. "Stronger" is true only of a test whose lower bound is zero."""
    elo0, elo1 = test.settings.elo0, test.settings.elo1
    word = test.outcome
    if test.outcome != UNDECIDED and elo0:
        word = f"above {elo0:+g} Elo" if test.outcome == STRONGER else f"below {elo1:+g} Elo"
    return f"{word}, but void pairs could overturn it" if test.voids_could_overturn else word


def decision_text(test: Decision) -> str:
    """Say what one match's test decided, and after how many pairs."""
    elo0, elo1 = f"{test.settings.elo0:+g}", f"{test.settings.elo1:+g}"
    meaning = {
        STRONGER: f"Elo {elo1} is accepted against {elo0}",
        NOT_STRONGER: f"Elo {elo0} is accepted against {elo1}",
    }.get(test.outcome, f"Neither Elo {elo0} nor {elo1} is accepted")
    low, high = bounds(test.settings)
    ratio = f"LLR {test.ratios[-1] if test.ratios else 0:+.2f}"
    text = f"{test.match}: {_word(test)}. {meaning} after {plural(len(test.ratios), 'pair')}"
    text += f" ({ratio}, bounds {low:+.2f} and {high:+.2f})."
    if math.isfinite(test.elo.estimate) and math.isfinite(test.normalised_elo):
        text += (
            f" They scored {spoken(test.elo, '+.0f')} Elo, or {test.normalised_elo:+.0f} "
            "normalised."
        )
    return text + left_out_note(test.cut_short, test.failed)


def ratio_chart(study: str, decided: list[Decision]) -> Chart:
    """Draw each test's log-likelihood ratio, pair by pair."""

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
