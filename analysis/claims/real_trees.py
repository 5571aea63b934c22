"""Measure a real game's branching, which is no one number, from minimax's counts."""

import math
from typing import NamedTuple

import pandas as pd

from analysis.claims.selections import ASYMPTOTIC_SIZE
from analysis.runs.loading import Run
from analysis.tables.measures import Measured, gathered
from analysis.tables.slopes import Growth, fit_growth


class RealTree(NamedTuple):
    """Minimax's searches of one game that is no synthetic tree."""

    nodes: Measured  # at each depth
    growth: Growth | None  # if the tree is large at two depths

    @classmethod
    def of(cls, run: Run, searches: pd.DataFrame) -> "RealTree | None":
        if not (nodes := gathered(searches, "nodes", ["agent_depth"], run.traits)):
            return None
        depths = nodes.cells["agent_depth"].dropna().astype(float)
        is_large = (nodes.raw.means[depths.index] >= ASYMPTOTIC_SIZE).sum() > 1
        return cls(nodes, fit_growth(nodes, depths) if is_large else None)

    @property
    def counts(self) -> pd.DataFrame:
        """Return the mean `nodes` at each depth, and how many of them were `expanded`."""
        rows = self.nodes.rows
        means = rows[["nodes", "leaves"]].astype(float).groupby(rows["cell"]).mean()
        depths = self.nodes.cells["agent_depth"].astype(float).fillna(math.inf)
        return means.assign(expanded=means["nodes"] - means["leaves"], depth=depths)

    @property
    def legal_moves(self) -> float:
        """Return the mean number of moves in the positions that the searches expanded.

        Every node but the root is one legal move. Where a growth is fitted, it is over its steps.
        """
        cells = self.growth.levels.index[1:] if self.growth else self.nodes.cells.index[-1:]
        counts = self.counts.loc[cells]
        return float(((counts["nodes"] - 1) / counts["expanded"]).mean())
