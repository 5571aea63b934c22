"""A user's own algorithm need not find minimax's value. This says how often it does not."""

from collections.abc import Iterator

import pandas as pd

from analysis.facts import fact
from analysis.findings.finding import Finding
from analysis.row_types import Record
from analysis.runs.compact import only
from analysis.runs.factors import axes_of, factors_of, groups, overrides_of, with_sides_swapped
from analysis.runs.loading import Run
from analysis.runs.manifest import StudyPlan
from analysis.stats.samples import mean_of, start_numbers
from analysis.tables.summaries import with_interval
from analysis.wording import SIDES

_MOST_TOTALS = 4
#: In a game with dice a value is an average, whose last digits depend on the order of its sum.
_ROUNDING = 1e-12


def differences_from_minimax(run: Run, study: StudyPlan) -> Finding | None:
    rows = run.rows_of(study)
    sides = [
        side for side in SIDES if f"{side}_algorithm" in rows and _is_own(run, rows, side).any()
    ]
    if not sides:
        return None
    searches = pd.concat(_searches(run, rows, side) for side in sides).dropna(subset="value")
    if searches.empty:
        return None
    who = ["agent_algorithm", *searches.filter(like="agent_options_")]
    axes = axes_of(searches, [*who, *factors_of(searches, "game", "agent")])
    table = pd.DataFrame(_by_cell(searches, list(dict.fromkeys(["agent_algorithm", *axes]))))
    totals = list(_by_cell(searches, ["agent_algorithm"]))[:_MOST_TOTALS]
    needs_table = len(table) > len(totals) and bool(table["differing"].any())
    return Finding(
        "against_minimax",
        [fact("values_checked", total=total) for total in totals],
        table,
        needs_table,
    )


def _is_own(run: Run, rows: pd.DataFrame, side: str) -> pd.Series:
    return ~rows[f"{side}_algorithm"].isin(run.traits.algorithms())


def _searches(run: Run, rows: pd.DataFrame, side: str) -> pd.DataFrame:
    """Return one side's searches that were due a check, with its factors as the agent's."""
    rows = only(rows, _is_own(run, rows, side))
    searches = rows[[*factors_of(rows, "game", side), "has_dice"]].astype(object)
    searches = searches if side == "agent" else with_sides_swapped(searches)
    # Each board is one sample, in a match too.
    searches = searches.assign(
        trial=rows["trial"], start_key=start_numbers(rows), tree_seed=0, stop="depth"
    )
    values = ["value", "minimax_value"]
    if "pair" not in rows:
        return searches.join(rows[values])
    pieces = run.pieces("moves", pd.Index(rows["trial"]), "moved_first", "side", *values)
    firsts = [
        moves[moves["side"] == side].drop_duplicates(["trial", "moved_first"])[["trial", *values]]
        for moves in pieces
    ]
    return searches.merge(pd.concat(firsts)) if firsts else searches.assign(value=None)


def _by_cell(searches: pd.DataFrame, factors: list[str]) -> Iterator[Record]:
    for cell, rows in groups(searches.reset_index(drop=True), factors):
        checked = rows.dropna(subset="minimax_value")
        values, truths = (checked[name].astype(float) for name in ("value", "minimax_value"))
        rounding = (_ROUNDING * (1 + truths.abs())).where(checked["has_dice"].notna(), 0)
        differs = (values - truths).abs() > rounding
        yield {
            "algorithm": overrides_of(cell, factors).removeprefix("agent.algorithm="),
            "checked": len(checked),
            "differing": int(differs.sum()),
            **with_interval("share", mean_of(checked, differs, are_shares=True)),
            "unchecked": len(rows) - len(checked),
        }
