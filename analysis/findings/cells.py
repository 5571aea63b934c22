"""A lone cell's result is its row, and a small grid's is its table."""

import pandas as pd

from analysis.facts import fact
from analysis.findings.finding import Finding
from analysis.runs.axes import varying
from analysis.runs.factors import has_budget, with_game_labels
from analysis.tables.summaries import interval_columns

SMALL_GRID = 24


def cell_results(table: pd.DataFrame) -> Finding | None:
    is_match = "score" in table
    if len(table) == 1:
        cell = table.iloc[0]
        if not (cell["pairs"] if is_match else pd.notna(cell["seconds"])):
            return None
        return Finding("result", [fact("match" if is_match else "search", cell=cell)])
    if len(table) > SMALL_GRID:
        return None
    table = with_game_labels(table)
    if is_match:
        measures = ["wins", "draws", "losses", "score", "elo", "nodes_per_move"]
    else:
        measures = ["nodes", "ms", *(["depth"] if has_budget(table).any() else [])]
        table["ms"] = 1e3 * table["seconds"]
    axes, measures = varying(table), interval_columns(table, *measures, "mistake_rate", "solved")
    measures += [
        name
        for name in ("adjudicated", "forfeits", "forfeit_wins", "cut_short", "failed")
        if name in table and table[name].any()
    ]
    shown = table[[*axes, *measures]].sort_values(axes, kind="stable")
    return Finding("grid", [], shown, needs_table=True)
