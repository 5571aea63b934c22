"""A series is a set of matches that differ in one thing and share their openings."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.stats.intervals import Interval
from analysis.stats.matches import contrast
from analysis.tables.search_costs import total
from analysis.tables.summaries import score_and_elo

#: A difference in score too small to matter: about 3.5 Elo.
NO_EFFECT = 0.005


class Series(NamedTuple):
    """`scores` has a column for each level, and a row for each opening that they all have."""

    scores: pd.DataFrame
    distinct: int  # rows that replay no other
    cells: dict[Any, pd.DataFrame]  # each level's pairs

    @classmethod
    def of(cls, pairs: pd.DataFrame, level: str) -> "Series | None":
        pairs = pairs.drop_duplicates(["trial_seed", level])
        wide = pairs.pivot(index="trial_seed", columns=level, values=["score", "sample"]).dropna()
        if wide.empty or wide["score"].shape[1] < 2:
            return None
        scores = wide["score"].astype(float).sort_index(axis=1)
        cells = {value: pairs[pairs[level] == value] for value in scores.columns}
        return cls(scores, len(wide["sample"].drop_duplicates()), cells)

    def score_at(self, places: Sequence[float], target: float) -> Interval | None:
        """Interpolate the score between the first two neighbouring cells around `target`."""
        for index in range(len(places) - 1):
            before, after = places[index : index + 2]
            if (
                min(before, after) <= target <= max(before, after)
                and 0 < abs(after - before) < math.inf
            ):
                weights = np.zeros(len(places))
                share = (target - before) / (after - before)
                weights[index : index + 2] = 1 - share, share
                return contrast(self.scores, weights, self.distinct)
        return None


def strength(pairs: pd.DataFrame) -> dict[str, Any]:
    """Return a match's columns in a table."""
    return {"pairs": len(pairs), **score_and_elo(pairs)}


def both_sides(effort: pd.DataFrame, pairs: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    return total(effort, pairs["trial"], "agent"), total(effort, pairs["trial"], "opponent")
