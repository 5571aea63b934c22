"""The theory's claims, one a module. Each finds its rows by their factors, in any study."""

from analysis.claims import (
    deepening_cost,
    depth_wins,
    exponential_growth,
    pruning_bounds,
    pruning_exact,
    time_wins,
    tree_size,
)
from analysis.claims.verdicts import Claim
from analysis.loading import Run

_MODULES = (
    tree_size,
    exponential_growth,
    deepening_cost,
    pruning_exact,
    pruning_bounds,
    depth_wins,
    time_wins,
)


def check_claims(run: Run) -> list[Claim]:
    """The claims on which the run has something to say."""
    return [claim for module in _MODULES if (claim := module.check(run))]
