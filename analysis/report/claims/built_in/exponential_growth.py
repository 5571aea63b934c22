"""The words and figures of the claim `exponential_growth`."""

from collections.abc import Iterator

import pandas as pd

from analysis.claims.built_in.exponential_growth import (
    AS_HYPOTHESIS,
    DEPTHS_FOR_A_FIT,
    LEAST_GROWTH,
    MISFIT,
    TOLERANCE,
)
from analysis.figures.charts import Chart, points_of
from analysis.report.claims.texts import PLAIN_MINIMAX, ClaimText

TEXT = ClaimText(
    title="Exponential growth",
    label="Nodes grow as b^d",
    statement="Minimax's nodes grow exponentially with depth.",
    prediction="nodes ∝ b^d, where b is the branching factor",
    rule=(
        "The base is fitted to log nodes against depth, over the deeper half of the depths "
        "and at least four. A tree counts if its lower terms have died out by then. Holds if "
        f"every base is within {TOLERANCE:.0%} of b; fails if the 95% "
        "interval of one is wholly outside that. A real game has no one b, so there the "
        "question is whether growth is exponential. It holds if, over "
        f"{DEPTHS_FOR_A_FIT} depths or more and a "
        f"{LEAST_GROWTH}-fold rise, the nodes at every depth are within "
        f"{MISFIT:.0%} of the best straight line. It fails if the 95% "
        "interval at one depth is beyond that. The legal moves are the mean in the positions "
        "that were expanded."
    ),
    as_hypothesis=AS_HYPOTHESIS,
    study_needs=PLAIN_MINIMAX,
    clauses={
        "bases": "{bases:×.2f} a ply, at b = {b:g}",
        "shape_untested": "it takes {depths} depths and a {rise}-fold rise to test the shape",
        "misfit": "the nodes stray from an exponential by {misfit:.0%} at most",
        "legal_moves": "there are {legal_moves:.2f} legal moves, from {positions:#position}",
        "finished_games": (
            "growth is {gap:.1%} lower than that, since {finished:.1%} of the nodes above "
            "the last ply are finished games"
        ),
    },
)


def charts(table: pd.DataFrame, games: pd.DataFrame) -> Iterator[Chart]:
    yield Chart(
        "exponential_growth",
        "The fitted base, with its 95% interval. On the dashed line it equals b.",
        points_of(table, "b", "base").assign(series=table["scope"], predicted=table["b"]),
        x_title="branching factor b, or mean legal moves",
        y_title="fitted base",
        log_x=True,
        log_y=True,
        shared_theory=True,
        theory="theory: base = b",
    )
    if games.empty:
        return
    prunes, size = games["prunes"], games["size"]
    yield Chart(
        "exponential_growth.games",
        "Mean nodes in real games, against b^d for each game's mean legal moves. Minimax's dashed "
        "line is b^d, and alpha-beta's is 2 b^(d/2), which only a perfect order of moves reaches.",
        points_of(games, "size", "nodes").assign(
            panel=prunes.map({False: "minimax", True: "alpha-beta"}),
            series=games["game"],
            predicted=size.mask(prunes, 2 * size**0.5),
        ),
        "legal moves to the power of the depth",
        "nodes",
        log_x=True,
        log_y=True,
        shared_theory=True,
        theory="theory: b^d; with pruning, at best 2b^(d/2)",
    )
