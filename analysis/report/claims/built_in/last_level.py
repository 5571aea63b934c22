"""The words and figures of the claim `last_level`."""

import functools
from collections.abc import Iterator

import pandas as pd

from analysis.claims.built_in.last_level import AS_HYPOTHESIS, TOLERANCE
from analysis.claims.selections import ASYMPTOTIC_SIZE
from analysis.figures.charts import Chart, points_of
from analysis.report.claims.texts import PLAIN_MINIMAX, ClaimText

TEXT = ClaimText(
    title="The last level",
    label="Most nodes are leaves",
    statement="Most of the nodes that minimax visits are on the last level.",
    prediction=("share on the last level → (b − 1)/b on uniform trees, and over ½ on real games"),
    rule=(
        f"On uniform trees of about {ASYMPTOTIC_SIZE:,} nodes or more, holds if at the "
        f"greatest depth of each b the share is within {TOLERANCE:.0%} of (b − "
        "1)/b, which is only a half at b = 2. That formula needs every line to go on, so a "
        "real game tests the word most: it holds if the share at the greatest depth is over "
        "a half, and fails if it is under."
    ),
    as_hypothesis=AS_HYPOTHESIS,
    study_needs=PLAIN_MINIMAX,
    clauses={
        "no_deep_tree": "no tree is deep enough for the limit; add a greater depth",
        "last_shares": "{shares:.1%} of them, at b = {b:g}",
        "last_share": "{share:.1%} of the nodes are at depth {depth}, over {positions:#position}",
    },
)


def charts(table: pd.DataFrame, trees: pd.DataFrame, boards: pd.DataFrame) -> Iterator[Chart]:
    chart = functools.partial(
        Chart, y_title="share of nodes on the last level", references=(0.5,), y_range=(0, 1.03)
    )
    yield chart(
        "last_level",
        "The share of nodes on the last level of a uniform tree. The dashed line is "
        "(b − 1)/b, and the dotted one a half.",
        points_of(trees, "b", "share"),
        theory="theory: (b − 1)/b",
        x_title="branching factor b",
        log_x=True,
    )
    yield chart(
        "last_level.games" if len(trees) else "last_level",
        "The share of nodes on the last level of a real game, with its 95% interval. The "
        "dotted line is a half.",
        points_of(boards.drop(columns="predicted"), "scope", "share"),
        x_title="game",
    )
