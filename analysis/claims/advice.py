"""Find the one thing that a sweep lacks, to test b^d and the cost of deepening."""

import pandas as pd

from analysis.facts import Fact, fact
from analysis.traits import Traits


def missing(cells: pd.DataFrame, judged: set[str], traits: Traits) -> Fact | None:
    """`cells` has a row for each of a study's. `judged` has the claims that have a verdict."""
    if cells.empty or not cells["agent_algorithm"].isin(traits.depth_first).any():
        return None
    on_trees = traits.on_regular_trees(cells)
    is_minimax = cells["agent_algorithm"].isin(traits.full_width)
    if (on_trees & is_minimax).any():
        if "exponential_growth" not in judged and cells["agent_depth"].nunique() == 1:
            return fact("add_a_depth")
        if "deepening_cost" not in judged and not cells["agent_deepening"].any():
            return fact("add_deepening")
    elif "tree_size" not in judged and cells["agent_depth"].nunique() > 1:
        if on_trees.any():
            return fact("add_minimax", algorithm=traits.full_width[0])
        if is_minimax.any():
            return fact("add_trees")
    return None
