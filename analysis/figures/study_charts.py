"""Any study gets its figures here, chosen from the axes of its grid."""

from typing import Any

import pandas as pd

from analysis.figures.charts import Chart
from analysis.runs.factors import (
    axes_of,
    factors_of,
    has_budget,
    labels,
    title,
    value_label,
    with_game_labels,
)
from analysis.runs.twins import without_twins
from analysis.wording import left_out_note

_LIMITS = ["agent_depth", "agent_time_ms", "agent_nodes", "agent_game_time_ms"]
#: The factors from which others tend to follow, such as a game's default evaluator.
_LEADING = [
    "run",
    "game",
    "agent_name",
    "opponent_name",
    "agent_algorithm",
    "agent_evaluator",
    "opponent_algorithm",
    *_LIMITS,
]
_BEST_ACROSS = [*_LIMITS, "opponent_depth", "opponent_time_ms", "opponent_nodes", "game_branching"]
_BEST_AS_SERIES = [
    "run",
    "agent_algorithm",
    "agent_evaluator",
    "agent_ordering",
    "game_branching",
    "game_order",
]


def study_axes(table: pd.DataFrame) -> list[str]:
    """Return the factors that tell the cells of a table with game labels apart."""
    return axes_of(table, _preferring(_LEADING, factors_of(table)))


def study_charts(study: str, kind: str, table: pd.DataFrame) -> list[Chart]:
    if table.empty:
        return []
    table = with_game_labels(without_twins(table))
    charts = []
    if "mistake_rate" in table:
        caption = (
            "The share of the agent's moves that worsen the solved outcome, with its 95% interval."
        )
        charts.append(
            _chart(f"{study}.mistakes", caption, table, "mistake_rate", y_title="mistakes")
        )
    return [*_main_charts(study, kind, table), *charts]


def _main_charts(study: str, kind: str, table: pd.DataFrame) -> list[Chart]:
    if kind == "match":
        caption = "The agent's score against the opponent, with its 95% interval."
        style = {"y_title": "score", "references": (0.5,), "y_range": (-0.03, 1.03)}
        charts = [_chart(f"{study}.score", caption, table, "score", **style)]
        if any(name.startswith("opponent") for name in _linked(table, _across(table))):
            caption = "The agent's Elo over that cell's own opponent, with its 95% interval."
            elo = _chart(f"{study}.elo", caption, table, "elo", y_title="Elo", references=(0,))
            charts.append(elo)
        return charts

    charts = []
    budgeted = has_budget(table)
    if not budgeted.all():
        # The mean of the searches that got past the guard would flatter their cell.
        cut = table["cut_short"] > 0
        counts = table.assign(cut_at=table["guard_nodes"].where(cut))
        counts.loc[cut, ["nodes", "nodes_low", "nodes_high"]] = float("nan")
        caption = "Mean nodes a search, with its 95% interval."
        if cut.any():
            caption += " A triangle marks a cell in which the guard stopped a search at that count."
        charts.append(
            _chart(f"{study}.nodes", caption, counts, "nodes", y_title="nodes", log_y=True)
        )
    if budgeted.any():
        caption = "Mean depth completed, with its 95% interval."
        charts.append(_chart(f"{study}.depth", caption, table, "depth", y_title="depth (plies)"))
    return charts


def _preferring(favourites: list[str], names: list[str]) -> list[str]:
    return list(dict.fromkeys([*(name for name in favourites if name in names), *names]))


def _is_scale(column: pd.Series) -> bool:
    is_number = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
    return is_number and column.name != "seed" and bool(column.notna().all())


def _ranked(table: pd.DataFrame) -> list[str]:
    """Return the axes, the best for series first."""
    axes = _preferring(_BEST_AS_SERIES, study_axes(table))
    return sorted(axes, key=lambda axis: axis in ("game", "seed"))


def _across(table: pd.DataFrame) -> str:
    scales = [
        axis for axis in _preferring(_BEST_ACROSS, study_axes(table)) if _is_scale(table[axis])
    ]
    others = _ranked(table)
    return next(iter([*scales, *(axis for axis in others if axis != "run"), *others]), "game")


def _linked(table: pd.DataFrame, axis: str) -> list[str]:
    """Return the numbers that are no axes of their own, since they move with this one."""
    if not _is_scale(table[axis]):
        return []
    axes, levels = study_axes(table), table[axis].nunique()
    return [
        name
        for name in factors_of(table)
        if name not in axes
        and _is_scale(table[name])
        and table[name].nunique() > 1
        and len(table[[axis, name]].drop_duplicates()) == levels
    ]


def _chart(name: str, caption: str, table: pd.DataFrame, measure: str, **style: Any) -> Chart:
    """Run one axis across, make series of a second, and panels of the rest. Nothing is pooled."""
    across = _across(table)
    is_scale = _is_scale(table[across])
    series, *panels = [axis for axis in _ranked(table) if axis != across] or [""]
    for other in _linked(table, across):
        ends = table.sort_values(across)[other].iloc[[0, -1]].map(value_label)
        caption += f" From left to right, {title(other)} goes from {' to '.join(ends)}."

    table = table.sort_values([*panels, *filter(None, [series]), across], na_position="last")
    x = table[across] if is_scale else table[across].astype(object).map(value_label)
    points = pd.DataFrame(
        {
            "x": x,
            "y": table[measure],
            "low": table[f"{measure}_low"].where(table[measure].notna()),
            "high": table[f"{measure}_high"],
            "cut_at": table.get("cut_at", float("nan")),
            "series": table[series].astype(object).map(value_label) if series else "",
            "panel": labels(table, panels),
        }
    )
    spans_decades = is_scale and x.min() > 0 and x.max() >= 16 * x.min()
    return Chart(
        name,
        caption + left_out_note(table["cut_short"].sum(), table["failed"].sum()),
        points,
        x_title=title(across),
        series_title=title(series),
        log_x=bool(spans_decades) and not across.endswith("depth"),
        ordered_series=bool(series) and _is_scale(table[series]),
        **style,
    )
