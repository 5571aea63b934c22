"""The figures of the claims on cost."""

from typing import Any

import pandas as pd

from analysis.claims import theory
from analysis.claims.cost import deepening_cost
from analysis.claims.outcomes import Outcome
from analysis.figures.charts import Chart, points_of


def _tree_size(table: pd.DataFrame, stopped: pd.DataFrame) -> Chart:
    points = pd.concat(
        [
            table.rename(columns={"d": "x", "nodes": "y"}).astype(float),
            stopped.set_axis(["b", "x", "cut_at"], axis=1).drop_duplicates().astype(float),
        ]
    ).sort_values(["b", "x"])
    return Chart(
        "tree_size",
        "Nodes visited by minimax, on a logarithmic scale, where b^d is a straight line. The "
        "dashed lines are the theory's, S(d) = 1 + b + … + b^d.",
        points.assign(series=[f"{b:g}" for b in points["b"]]),
        theory="theory: 1 + b + … + b^d",
        x_title="depth d (plies)",
        y_title="nodes",
        series_title="branching b",
        log_y=True,
        ordered_series=True,
    )


def _exponential_growth(table: pd.DataFrame) -> Chart:
    return Chart(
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


def _real_games(games: pd.DataFrame) -> Chart:
    prunes, size = games["prunes"], games["size"]
    return Chart(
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


def _last_level(trees: pd.DataFrame, boards: pd.DataFrame) -> list[Chart]:
    style: dict[str, Any] = {
        "y_title": "share of nodes on the last level",
        "references": (0.5,),
        "y_range": (0, 1.03),
    }
    return [
        Chart(
            "last_level",
            "The share of nodes on the last level of a uniform tree. The dashed line is "
            "(b − 1)/b, and the dotted one a half.",
            points_of(trees, "b", "share"),
            theory="theory: (b − 1)/b",
            x_title="branching factor b",
            log_x=True,
            **style,
        ),
        Chart(
            "last_level.games" if len(trees) else "last_level",
            "The share of nodes on the last level of a real game, with its 95% interval. The "
            "dotted line is a half.",
            points_of(boards.drop(columns="predicted"), "scope", "share"),
            x_title="game",
            **style,
        ),
    ]


def _deepening_cost(table: pd.DataFrame) -> Chart:
    common = table.assign(x=table["d"], predicted=table["limit"], series=table["b"].astype(str))
    in_time = {"time_ratio": "y", "time_ratio_low": "low", "time_ratio_high": "high"}
    points = pd.concat(
        [
            common.assign(y=table["node_ratio"], panel="in nodes"),
            common.rename(columns=in_time).assign(panel="in time")[
                table["time_ratio"].notna().to_numpy()
                & [
                    theory.tree_size(b, d) >= deepening_cost.MIN_TIMED_NODES
                    for b, d in table[["b", "d"]].to_numpy()
                ]
            ],
        ]
    )
    return Chart(
        "deepening_cost",
        "The cost of all passes over that of the last, and its limit b/(b − 1). Any bars are "
        "95% intervals.",
        points,
        theory="theory: b/(b − 1)",
        x_title="last depth d (plies)",
        y_title="all passes / last pass",
        series_title="branching b",
        ordered_series=True,
    )


def _depth_from_time(table: pd.DataFrame) -> Chart:
    table = table.assign(series=table["algorithm"], panel=[f"b = {b}" for b in table["b"]])
    textbook = table.drop_duplicates(["b", "time_ms"])
    textbook = textbook[["panel"]].assign(
        x=textbook["time_ms"], predicted=textbook["textbook_bound"], series="bound at 10⁹ nodes/s"
    )
    return Chart(
        "depth_from_time",
        "The mean depth completed, with its 95% interval. Minimax's dashed line is the depth "
        "predicted from its measured rate.",
        pd.concat([points_of(table, "time_ms", "depth"), textbook]),
        theory="theory: the deepest d whose passes fit in rate × T nodes",
        x_title="time limit T (ms)",
        y_title="depth (plies)",
        series_title="algorithm",
        log_x=True,
        y_range=(-1, table[["depth", "textbook_bound"]].max(axis=None) + 2),
    )


def _pruning_exact(table: pd.DataFrame) -> Chart:
    equal = {"y": table["equal"] / table["searches"], "predicted": 1.0, "series": "equal values"}
    nodes = {"y": table["share_of_nodes"], "series": "nodes visited, of minimax's"}
    return Chart(
        "pruning_exact",
        "The share of paired searches with equal values, and the share of minimax's nodes that "
        "the pruning searches needed for them.",
        pd.concat(pd.DataFrame({"x": table["game"], **series}) for series in (equal, nodes)),
        x_title="game",
        y_title="share",
        y_range=(-0.03, 1.05),
    )


def _pruning_bounds(table: pd.DataFrame) -> Chart:
    return Chart(
        "pruning_bounds",
        "Mean leaves scored by alpha-beta, with 95% intervals. The dashed lines are the theory's "
        "for each order of moves.",
        points_of(table, "d", "leaves").assign(
            series=table["order"], panel=[f"b = {b}" for b in table["b"]]
        ),
        theory="theory: b^d at worst; at best about 2b^(d/2)",
        x_title="depth d (plies)",
        y_title="leaves",
        series_title="move order",
        log_y=True,
    )


def _move_ordering(table: pd.DataFrame) -> list[Chart]:
    table = table.assign(series=table["scope"] + ", depth " + table["d"].astype(str))
    return [
        Chart(
            "move_ordering",
            "Nodes as a share of plain alpha-beta's on the same positions, with 95% intervals. A "
            "rung marked + keeps all that the one before it has.",
            points_of(table, "rung", "ratio"),
            x_title="rung",
            y_title="nodes / plain alpha-beta's",
            log_y=True,
            references=(1,),
        ),
        Chart(
            "move_ordering.cutoffs",
            "The share of cut-offs that the first move made, with its 95% interval. In a perfect "
            "order, on the dotted line, all would.",
            points_of(table, "rung", "first_move_cutoffs"),
            x_title="rung",
            y_title="cut-offs on the first move",
            references=(1,),
        ),
    ]


def _deepening_with_pruning(table: pd.DataFrame) -> Chart:
    return Chart(
        "deepening_with_pruning",
        "Nodes with deepening over nodes without, with 95% intervals. Below the dotted line "
        "deepening is the cheaper.",
        points_of(table, "d", "ratio").assign(panel=table["game"]),
        x_title="last depth d (plies)",
        y_title="deepening / one search",
        references=(1,),
    )


def cost_charts(outcome: Outcome) -> list[Chart]:
    table, plotted = outcome.table, outcome.plotted
    if outcome.id == "tree_size":
        return [_tree_size(table, plotted.get("cut_short", pd.DataFrame(columns=range(3))))]
    if table.empty:
        return []
    if outcome.id == "exponential_growth":
        return [_exponential_growth(table), *map(_real_games, plotted.values())]
    if outcome.id == "last_level":
        return _last_level(**plotted)
    if outcome.id == "move_ordering":
        return _move_ordering(table)
    return [_ONE_CHART[outcome.id](table)]


_ONE_CHART = {
    "deepening_cost": _deepening_cost,
    "depth_from_time": _depth_from_time,
    "pruning_exact": _pruning_exact,
    "pruning_bounds": _pruning_bounds,
    "deepening_with_pruning": _deepening_with_pruning,
}
