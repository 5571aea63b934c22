"""More time wins more."""

import numpy as np

from analysis.claims.trends import Dose, rising_score
from analysis.claims.verdicts import Claim
from analysis.loading import Run


def check(run: Run) -> Claim | None:
    dose = Dose("agent_time_ms", np.log2, "doubling")
    return rising_score(run, dose, "time_wins", "More time wins more.")
