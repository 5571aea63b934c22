"""Trying good moves first makes pruning cheaper."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from analysis.claims.requirements import TECHNIQUES, requiring
from analysis.claims.selections import on_shared_boards, settings
from analysis.claims.verdicts import (
    INCONCLUSIVE,
    NO_SAVING,
    Claim,
    Part,
    all_of,
    below,
    identity,
    needing_samples,
    overall,
    spoken,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.loading import Run
from analysis.stats.samples import mean_of, start_numbers
from analysis.tables.measures import gathered
from analysis.tables.summaries import completed, interval_of, left_out, with_interval
from analysis.traits import Traits
from analysis.wording import ALGORITHM_TITLES, plural

_RUNG = ["agent_algorithm", "agent_table_mb", "agent_ordering"]

Rung = tuple[str, float, str]


def check(run: Run) -> Claim | None:
    rows = run.searches
    if rows.empty or rows["agent_ordering"].nunique() < 2:
        return None
    rows = requiring(
        run, rows[rows["agent_depth"].notna()], run.traits.depth_first, ["depth", *TECHNIQUES]
    )
    rows = rows.astype({"agent_algorithm": "str", "agent_ordering": "str"})
    is_minimax = rows["agent_algorithm"].isin(run.traits.full_width)
    ladders = [
        ladder
        for name, same in settings(run, rows[~is_minimax], [*_RUNG, "agent_depth"])
        if len(ladder := pd.DataFrame(_ladder(name, same, run.traits)))
        and ladder["by_order_alone"].any()
    ]
    if not ladders:
        return None
    table = pd.concat(ladders, ignore_index=True).drop(columns=["by_order_alone", "is_idle"])
    tests = sum(int(ladder["by_order_alone"].sum()) for ladder in ladders)
    parts = overall("every game", [_part(ladder, tests) for ladder in ladders])
    return Claim(
        id="move_ordering",
        statement="Trying the likeliest moves first makes pruning cheaper.",
        prediction="nodes with ordering < nodes without",
        rule=(
            "Every rung searches the same positions, to the greatest depth run. A ratio is the "
            "geometric mean of a rung's nodes over plain alpha-beta's. Holds if its 95% interval "
            "is below 1 for every rung that adds ordering alone; fails if for one it is above 1, "
            f"or within {NO_SAVING:.0%} of it. A rung that cannot act is named and left out, and "
            "any with a table or another algorithm is only shown. Minimax prunes nothing, so its "
            "counts must be equal in any order."
        ),
        parts=parts
        + _minimax_part(
            run,
            requiring(
                run,
                completed(rows),
                run.traits.full_width,
                ["depth", "deepening", "ordering", "quiescence"],
            ),
        ),
        table=table,
        charts=_charts(table),
        left_out_counts=left_out(rows),
    )


def _aids(rung: Rung) -> set[str]:
    _, table_mb, ordering = rung
    return set(ordering.split("+")) - {"none"} | ({"table"} if table_mb else set())


def _labels(plain: Rung, rungs: list[Rung]) -> list[str]:
    """Name each rung by what it adds to the one before, or in full where that would be unclear."""
    added, whole = [], []
    for before, rung in zip([plain, *rungs], rungs, strict=False):
        algorithm = [ALGORITHM_TITLES[rung[0]]] if rung[0] in ALGORITHM_TITLES else []
        table = [f"{rung[1]:g} MB"] if rung[1] else []
        whole.append(" ".join([*algorithm, rung[2], *table]))
        new = [f"+{name}" for name in sorted(_aids(rung) - _aids(before))]
        follows = _aids(before) <= _aids(rung) and (new or algorithm)
        added.append(" ".join([*algorithm, *new]) if follows else whole[-1])
    return added if len(set(added)) == len(added) else whole


def _ladder(name: str, rows: pd.DataFrame, traits: Traits) -> Iterator[dict[str, Any]]:
    rows = rows[rows["agent_depth"] == rows["agent_depth"].max()]
    if not (nodes := gathered(on_shared_boards(rows, _RUNG), "nodes", _RUNG, traits)):
        return
    cell_of = {tuple(rung): cell for cell, *rung in nodes.cells.itertuples()}
    unordered = ((algorithm, 0.0, "none") for algorithm in traits.plain_pruning)
    if not (plain := next((rung for rung in unordered if rung in cell_of), None)):
        return
    rungs = sorted(
        cell_of,
        key=lambda rung: (traits.depth_first.index(rung[0]), bool(rung[1]), len(_aids(rung))),
    )
    for before, rung, label in zip([plain, *rungs], rungs, _labels(plain, rungs), strict=False):
        own = nodes.rows_in(cell := cell_of[rung])
        at_once = own["first_move_cutoffs"].astype(float) / own["cutoffs"].astype(float)
        ratio, to_last = (nodes.change(nodes.between(cell_of[to], cell)) for to in (plain, before))
        yield {
            "scope": name,
            "d": int(rows["agent_depth"].iat[0]),
            "rung": label,
            **dict(zip(_RUNG, rung, strict=True)),
            "positions": nodes.raw.samples[cell],
            "nodes": nodes.raw.means[cell],
            **with_interval("ratio", ratio),
            **with_interval("to_last_rung", to_last),
            **with_interval("first_move_cutoffs", mean_of(own, at_once, are_shares=True)),
            "by_order_alone": rung[:2] == plain[:2]
            and bool(_aids(rung) - {*traits.words_of_chance("ordering")}),
            "is_idle": (ratio.estimate == 1 and (ratio.low == ratio.high or len(own) == 1))
            or not _can_foresee(rung, rows["game"].iat[0], traits),
        }


def _can_foresee(rung: Rung, game: str, traits: Traits) -> bool:
    """Say whether the ordering has anything to go on. On a tree a move's number says nothing."""
    if game not in traits.regular_trees:
        return True
    return game != "uniform" and bool(_aids(rung) & {"evaluator", "previous", "full"})


def _part(ladder: pd.DataFrame, tests: int) -> Part:
    scope, positions = ladder["scope"].iat[0], int(ladder["positions"].iat[0])
    ordered = ladder[ladder["by_order_alone"]]
    idle = ", ".join(ordered.loc[ordered["is_idle"], "agent_ordering"])
    acting = [interval_of(rung, "ratio") for _, rung in ordered[~ordered["is_idle"]].iterrows()]
    if not acting:
        return Part(scope, INCONCLUSIVE, f"no ordering could act here: {idle}", positions)
    best = min(interval_of(rung, "ratio") for _, rung in ladder.iterrows())
    measurement = (
        f"the weakest ordering leaves {spoken(max(acting), '.3f')} of the nodes, and the best "
        f"combination {spoken(best, '.3f')}, over {plural(positions, 'position')} at depth "
        f"{ladder['d'].iat[0]}"
    )
    if idle:
        measurement += f"; left out, as unable to act here: {idle}"
    verdict = all_of(below(ratio, 1, NO_SAVING, tests) for ratio in acting)
    return needing_samples(Part(scope, verdict, measurement, positions))


def _minimax_part(run: Run, rows: pd.DataFrame) -> list[Part]:
    equal: list[bool] = []
    for _, same in settings(run, rows, _RUNG):
        by_board = same.groupby(start_numbers(same))
        equal += list((by_board["nodes"].nunique() == 1)[by_board["agent_ordering"].nunique() > 1])
    what = "positions take the same nodes in any order"
    return [identity("minimax saves nothing", equal, what)] if equal else []


def _charts(table: pd.DataFrame) -> list[Chart]:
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
