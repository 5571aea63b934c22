"""More time wins more."""

import numpy as np
import pandas as pd

from analysis.claims.trends import Trend, VariedLimit, rising_score
from analysis.claims.verdicts import Claim
from analysis.runs.loading import Run


def check(run: Run) -> Claim | None:
    varied = VariedLimit("time_ms", np.log2, "doubling", "time limit")
    return rising_score(run, varied, "time_wins", "More time wins more.", _depths)


def _depths(_: Trend, cells: pd.DataFrame) -> str:
    ends = cells[["depth_reached", "agent_time_ms"]].dropna().to_numpy(float)
    if len(ends) < 2:
        return ""
    (first, shortest), (last, longest) = ends[0], ends[-1]
    return (
        f"The mean depth goes from {first:.1f} at {shortest:g} ms to {last:.1f} at {longest:g} ms."
    )
