"""Measure a real game's branching, which is no one number, from minimax's counts."""

import pandas as pd

from analysis.claims.selections import ASYMPTOTIC_SIZE

DEPTHS_FOR_A_FIT = 3


def counts_by_depth(searches: pd.DataFrame, measure: str = "nodes") -> pd.DataFrame:
    """Return a row for each position, and a column for each depth at which the tree is large.

    If that leaves too few depths for a fit to be tested, the next shallower ones are added.
    """
    searches = searches[searches["agent_depth"].notna()].drop_duplicates(["sample", "agent_depth"])
    counts = searches.pivot(index="sample", columns="agent_depth", values=["nodes", "leaves"])
    counts = counts.astype(float)
    if counts.empty or (large := int((counts["nodes"].mean() >= ASYMPTOTIC_SIZE).sum())) < 2:
        return pd.DataFrame()
    return counts[measure].iloc[:, -max(large, DEPTHS_FOR_A_FIT) :].dropna()


def legal_moves(searches: pd.DataFrame) -> float:
    """Return the mean number of moves in the positions that the searches expanded.

    Every node but the root is one legal move. Where a growth is fitted, it is over the same steps.
    """
    nodes, leaves = (counts_by_depth(searches, measure) for measure in ("nodes", "leaves"))
    if not nodes.empty:
        return float(((nodes - 1) / (nodes - leaves)).iloc[:, 1:].mean(axis=None))
    deepest = deepest_searches(searches)
    return float((deepest["nodes"] - 1).sum() / (deepest["nodes"] - deepest["leaves"]).sum())


def deepest_searches(searches: pd.DataFrame) -> pd.DataFrame:
    limits = searches["agent_depth"].astype(float).fillna(float("inf"))
    return searches[limits == limits.max()].drop_duplicates("sample")
