"""Trying good moves first makes pruning cheaper."""

from collections.abc import Iterator

import pandas as pd

from analysis.claims.outcomes import Check, Outcome, identity, overall, studies_in
from analysis.claims.requirements import TECHNIQUES, requiring
from analysis.claims.rules import HOLDS, INCONCLUSIVE, NO_SAVING, all_of, below
from analysis.claims.selections import named_groups, on_shared_boards
from analysis.facts import Fact, fact
from analysis.runs.loading import Run
from analysis.stats.samples import mean_of, start_numbers
from analysis.tables.measures import gathered
from analysis.tables.summaries import completed, interval_of, left_out, with_interval
from analysis.traits import Traits
from analysis.wording import ALGORITHM_TITLES

_RUNG = ["agent_algorithm", "agent_table_mb", "agent_ordering"]

Rung = tuple[str, float, str]


def check(run: Run) -> Outcome | None:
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
        for name, same in named_groups(run, rows[~is_minimax], [*_RUNG, "agent_depth"])
        if len(ladder := pd.DataFrame(_ladder(name, same, run.traits)))
        and ladder["by_order_alone"].any()
    ]
    if not ladders:
        return None
    table = pd.concat(ladders, ignore_index=True).drop(columns=["by_order_alone", "is_idle"])
    tests = sum(int(ladder["by_order_alone"].sum()) for ladder in ladders)
    each = [_check(ladder, tests) for ladder in ladders]
    checks = overall("series", each) + _minimax_check(run, completed(rows))
    studies = studies_in(rows[rows["agent_ordering"] != "none"])
    return Outcome(checks, table, left_out(rows), studies, _gist(ladders, each))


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


def _ladder(name: str, rows: pd.DataFrame, traits: Traits) -> Iterator[dict[str, object]]:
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
        searches = nodes.rows_in(cell := cell_of[rung])
        at_once = searches["first_move_cutoffs"].astype(float) / searches["cutoffs"].astype(float)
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
            **with_interval("first_move_cutoffs", mean_of(searches, at_once, are_shares=True)),
            "by_order_alone": rung[:2] == plain[:2]
            and bool(_aids(rung) - {*traits.words_of_chance("ordering")}),
            "is_idle": (ratio.estimate == 1 and (ratio.low == ratio.high or len(searches) == 1))
            or not _can_foresee(rung, rows["game"].iloc[0], traits),
        }


def _can_foresee(rung: Rung, game: str, traits: Traits) -> bool:
    """Say whether the ordering has anything to go on. On a tree a move's number says nothing."""
    if game not in traits.regular_trees:
        return True
    has_a_guide = game not in traits.trees(has_random_scores=True)
    return has_a_guide and bool(_aids(rung) & {"evaluator", "previous", "full"})


def _check(ladder: pd.DataFrame, tests: int) -> Check:
    scope, positions = ladder["scope"].iat[0], int(ladder["positions"].iat[0])
    ordered = ladder[ladder["by_order_alone"]]
    idle = list(ordered.loc[ordered["is_idle"], "agent_ordering"])
    facts = [fact("idle_orderings", idle=idle)] if idle else []
    rungs = ordered[~ordered["is_idle"]].iterrows()
    if not (acting := [interval_of(rung, "ratio", positions) for _, rung in rungs]):
        return Check(scope, INCONCLUSIVE, positions, facts)
    best = min(interval_of(rung, "ratio") for _, rung in ladder.iterrows())
    where = {"positions": positions, "depth": ladder["d"].iat[0]}
    found = fact("ordered_nodes", weakest=max(acting), best=best, **where)
    verdict = all_of(below(ratio, 1, NO_SAVING, tests) for ratio in acting)
    return Check(scope, verdict, positions, [found, *facts])


def _gist(ladders: list[pd.DataFrame], checks: list[Check]) -> list[Fact]:
    acting = (ladder["ratio"][ladder["by_order_alone"] & ~ladder["is_idle"]] for ladder in ladders)
    if not (weakest := [ratios.max() for ratios in acting if len(ratios)]):
        return []
    clear = sum(check.verdict == HOLDS for check in checks)
    return [fact("orderings", ratios=weakest, clear=clear, series=len(checks))]


def _minimax_check(run: Run, rows: pd.DataFrame) -> list[Check]:
    free = ["depth", "deepening", "ordering", "quiescence"]
    rows = requiring(run, rows, run.traits.full_width, free)
    equal: list[bool] = []
    for _, same in named_groups(run, rows, _RUNG):
        by_board = same.groupby(start_numbers(same))
        equal += list((by_board["nodes"].nunique() == 1)[by_board["agent_ordering"].nunique() > 1])
    return [identity("minimax saves nothing", equal, "same_in_any_order")] if equal else []
