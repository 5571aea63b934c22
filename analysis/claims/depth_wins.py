"""Deeper search wins more."""

import numpy as np

from analysis.claims.trends import Dose, rising_score
from analysis.claims.verdicts import Claim
from analysis.loading import Run


def check(run: Run) -> Claim | None:
    dose = Dose("agent_depth", np.asarray, "ply")
    return rising_score(run, dose, "depth_wins", "Deeper search wins more.")
