"""A lone cell's result is a sentence, and a small grid's is its table."""

import pandas as pd

from analysis.claims.verdicts import spoken
from analysis.findings.finding import Finding
from analysis.runs.axes import varying
from analysis.runs.factors import has_budget, with_game_labels
from analysis.tables.summaries import interval_columns, interval_of
from analysis.wording import plural

SMALL_GRID = 24


def cell_results(table: pd.DataFrame) -> Finding | None:
    is_match = "score" in table
    if len(table) == 1:
        cell = table.iloc[0]
        if not (cell["pairs"] if is_match else pd.notna(cell["seconds"])):
            return None
        return Finding("result", "The result", [_match(cell) if is_match else _search(cell)])
    if len(table) > SMALL_GRID:
        return None
    table = with_game_labels(table)
    if is_match:
        measures = ["wins", "draws", "losses", "score", "elo"]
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
    return Finding("grid", "Every cell", [], shown, needs_table=True)


def _match(cell: pd.Series) -> str:
    score, elo = interval_of(cell, "score"), interval_of(cell, "elo")
    _, low, high, *_ = score.at_worst
    stronger = "agent" if low > 0.5 else "opponent" if high < 0.5 else ""
    return (
        f"The agent scores {spoken(score, '.3f')}, which is {spoken(elo, '+z.0f')} Elo: "
        f"{plural(cell['wins'], 'win')}, {plural(cell['draws'], 'draw')} and "
        f"{plural(cell['losses'], 'loss')} in {plural(cell['pairs'], 'pair')} of games. "
        + (f"The {stronger} is stronger." if stronger else "Neither side is clearly stronger.")
        + _shares(cell)
    )


def _search(cell: pd.Series) -> str:
    if pd.isna(cell["nodes"]):  # an engine need not tell them
        return f"A search takes {cell['seconds'] * 1e3:,.3f} ms." + _shares(cell)
    nodes = interval_of(cell, "nodes")
    depth = f" and reaches depth {cell['depth']:.3g}" if pd.notna(cell["depth"]) else ""
    count = spoken(nodes, ",.0f") if cell["boards"] > 1 else f"{nodes.estimate:,.0f}"
    return (
        f"A search visits {count} nodes{depth} in "
        f"{cell['seconds'] * 1e3:,.3f} ms, over {plural(int(cell['boards']), 'position')}."
        + _shares(cell)
    )


def _shares(cell: pd.Series) -> str:
    sentences = {"mistake_rate": " Of its moves, {} are mistakes.", "solved": " It solves {}."}
    text = "".join(
        sentence.format(spoken(interval_of(cell, name), ".1%"))
        for name, sentence in sentences.items()
        if pd.notna(cell.get(name))
    )
    if adjudicated := cell.get("adjudicated"):
        text += f" Adjudication ended {plural(adjudicated, 'game')}."
    return text
