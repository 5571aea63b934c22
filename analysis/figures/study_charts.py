"""A study's figures, laid out from the axes of its grid or as the user chose."""

import itertools
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from analysis.figures.charts import MAX_SERIES, Chart, points_of
from analysis.figures.many_axes import simplified
from analysis.runs.axes import LIMITS, linked_to, preferring, ranges_along, study_axes
from analysis.runs.factors import (
    factors_of,
    group_numbers,
    has_budget,
    is_scale,
    labels,
    reached_depth_limit,
    short_label,
    title,
    value_label,
    with_game_labels,
)
from analysis.runs.format import Layout
from analysis.runs.twins import without_twins
from analysis.traits import Traits
from analysis.wording import left_out_note, listed

_AUTOMATIC = Layout()
MAX_GRID_PANELS = 36
_BEST_ACROSS = [*LIMITS, "opponent_depth", "opponent_time_ms", "opponent_nodes", "game_branching"]
_BEST_AS_SERIES = [
    "run",
    "agent_player",
    "agent_algorithm",
    "agent_evaluator",
    "agent_ordering",
    "game_branching",
    "game_order",
]
_SHARE = (-0.03, 1.03)


class _Measure(NamedTuple):
    """How a study's figure shows a column of its table."""

    subject: str  # of the caption
    y_title: str = ""  # if the column's name will not do
    log_y: bool = False
    references: tuple[float, ...] = ()
    y_range: tuple[float, float] | None = None


_MEASURES = {
    "score": _Measure("The agent's score against the opponent", references=(0.5,), y_range=_SHARE),
    "elo": _Measure("The agent's Elo over that cell's own opponent", "Elo", references=(0,)),
    "nelo": _Measure("The agent's normalised Elo", "normalised Elo", references=(0,)),
    **{
        f"{prefix}{cost}_per_move": _Measure(
            f"The {side}'s mean {cost} for a move", f"{side}'s {cost} a move", log_y=cost != "depth"
        )
        for side, prefix in (("agent", ""), ("opponent", "opponent_"))
        for cost in ("nodes", "depth", "seconds")
    },
    "nodes": _Measure("Mean nodes a search", log_y=True),
    "leaves": _Measure("Mean leaves a search", log_y=True),
    "seconds": _Measure("Mean seconds a search", log_y=True),
    "depth": _Measure("Mean depth completed", "depth (plies)"),
    "solved": _Measure(
        "The share of the suite's positions in which a best move was found",
        "share solved",
        y_range=_SHARE,
    ),
    "mistake_rate": _Measure(
        "The share of the agent's moves that worsen the solved outcome", "mistakes"
    ),
}


def study_charts(
    study: str,
    kind: str,
    table: pd.DataFrame,
    traits: Traits,
    layout: Layout = _AUTOMATIC,
    one_panel: bool = False,
) -> list[Chart]:
    """`table` has a row for each cell, and may have a theory in columns like `predicted_nodes`."""
    if table.empty:
        return []
    table = without_twins(table, traits)
    chosen = [name for name in layout.columns.values() if name != "game" and name in table]
    table = with_game_labels(table).assign(**table[chosen])
    # What a stranger's manifest names, or a key that is unset in every cell, may not be there.
    absent = [place for place, name in layout.columns.items() if name not in table]
    layout = layout._replace(**dict.fromkeys(absent))
    measures = [layout.y] if layout.y else _default_measures(kind, table, layout)
    charts = [
        _measure_chart(study, table, measure, layout, one_panel, traits) for measure in measures
    ]
    if "nodes_per_move" in table and len(table) > 1 and not (layout.y or one_panel):
        charts += _strength_by_cost(study, table, layout)
    legend = layout.legend or ("best" if one_panel else "right")
    first, *others = (replace(chart, legend=legend) for chart in charts)
    x_title, y_title = layout.xlabel or first.x_title, layout.ylabel or first.y_title
    return [replace(first, title=layout.title or "", x_title=x_title, y_title=y_title), *others]


def _strength_by_cost(study: str, table: pd.DataFrame, layout: Layout) -> list[Chart]:
    """Draw what each axis buys. An engine may tell no nodes, and then its cost is time."""
    cost = "nodes" if (table["nodes_per_move"].dropna() > 1).any() else "seconds"
    if (table := table[table[f"{cost}_per_move"] > 0]).empty:
        return []
    caption = f"The agent's Elo, with its 95% interval, against its mean {cost} for a move."
    name = f"{study}.strength_by_cost"
    chart = grid_chart(name, caption, table, "elo", layout, cost=f"{cost}_per_move")
    x_title = f"{cost} a move, with each point's {chart.x_title}"
    return [replace(chart, x_title=x_title, log_x=True, y_title="Elo", references=(0,))]


def _default_measures(kind: str, table: pd.DataFrame, layout: Layout) -> list[str]:
    judged = ["mistake_rate"] if "mistake_rate" in table else []
    if kind == "match":
        across = layout.x or _across(table, layout)
        linked = linked_to(table, across, study_axes(table)) if is_scale(table[across]) else []
        is_ladder = any(name.startswith("opponent") for name in linked)
        return ["score", "elo", *judged] if is_ladder else ["score", *judged]
    measures = ["solved"] if "solved" in table else []
    is_limited, has_depth = has_budget(table), table["depth"].notna()
    if not is_limited.all() or table["agent_depth"].notna().any() or not has_depth.any():
        measures.append("nodes")
    if (is_limited & ~reached_depth_limit(table) & has_depth).any():
        measures.append("depth")
    return measures + judged


def _measure_chart(
    study: str, table: pd.DataFrame, measure: str, layout: Layout, one_panel: bool, traits: Traits
) -> Chart:
    style = _MEASURES.get(measure, _Measure(f"Each cell's {title(measure)}"))
    caption = style.subject + (", with its 95% interval." if f"{measure}_low" in table else ".")
    note = left_out_note(table["cut_short"].sum(), table["failed"].sum())
    if style.log_y and (is_cut := table["cut_short"] > 0).any():
        # The mean of the searches that got past the guard would flatter their cell.
        table = table.assign(**{measure: table[measure].mask(is_cut)})
        if measure == "nodes":
            table["cut_at"] = table["guard_nodes"].where(is_cut)
            caption += " A triangle marks a cell in which the guard stopped a search at that count."
    predicted, theory = f"predicted_{measure}", "theory"
    if predicted in table and table[predicted].notna().any():
        caption += " The theory is dashed."
        theory = _formulas(table.dropna(subset=predicted), measure, traits)
    if f"{measure}_void_low" in table:
        note += " A bar allows for whatever those would have given."
    name = f"{study}.{'mistakes' if measure == 'mistake_rate' else measure}"
    chart = grid_chart(name, caption, table, measure, layout, predicted, one_panel, style.log_y)
    chart = replace(chart, references=style.references, y_range=style.y_range, theory=theory)
    return replace(chart, y_title=style.y_title or chart.y_title).noting(note)


def _formulas(cells: pd.DataFrame, measure: str, traits: Traits) -> str:
    """Give the legend of the theory's lines through these cells."""
    is_full_width = cells["agent_algorithm"].isin(traits.full_width)
    formulas = []
    if is_full_width.any():
        formulas.append("1 + b + … + b^d" if measure == "nodes" else "b^d")
        if cells["agent_deepening"][is_full_width].any():
            formulas[-1] += " for each pass"
    if not is_full_width.all():
        formulas.append("with pruning, from about 2b^(d/2) to b^d leaves, by the order of moves")
    return f"theory: {'; '.join(formulas)}"


def _ranked(table: pd.DataFrame, layout: Layout) -> list[str]:
    """Return the axes to which the user gave no place, the best for series first."""
    placed = [name for name in (layout.x, layout.hue, layout.col, layout.row) if name]
    axes = preferring(_BEST_AS_SERIES, [a for a in study_axes(table, placed) if a not in placed])
    return sorted(axes, key=lambda axis: axis in ("game", "seed"))


def _across(table: pd.DataFrame, layout: Layout) -> str:
    others = _ranked(table, layout)
    if "y" in table:  # an axis that does nothing would draw flat lines
        ranges = ranges_along(table, study_axes(table, layout.columns.values()), table["y"])
        others = [axis for axis in others if axis not in ranges or ranges[axis].any()] or others
    in_order = [axis for axis in study_axes(table, layout.columns.values()) if axis in others]
    scales = [axis for axis in preferring(_BEST_ACROSS, in_order) if is_scale(table[axis])]
    scales.sort(key=lambda axis: table[axis].nunique() <= MAX_SERIES)  # too many to be series
    return next(iter([*scales, *(axis for axis in others if axis != "run"), *others]), "game")


def grid_chart(
    name: str,
    caption: str,
    table: pd.DataFrame,
    measure: str,
    layout: Layout,
    predicted: str = "",
    one_panel: bool = False,
    log_y: bool = False,
    cost: str = "",
) -> Chart:
    """Run one axis across, make series of the one that matters most, and panels of the rest.

    Where the user chose the panels, the axes that are left all become series. With a `cost`, that
    column runs across, and each point is marked with its value of the first axis.
    """
    marks = points_of(table, measure, measure).filter(["y", "low", "high"])
    marks = marks.assign(predicted=table.get(predicted), cut_at=table.get("cut_at"))
    marks = marks.reindex(columns=["y", "low", "high", "predicted", "cut_at"]).astype(float)
    table = table[[*factors_of(table), *filter(None, [cost])]].join(marks)
    across = layout.x or _across(table, layout)
    rest, note = _ranked(table, layout._replace(x=across)), ""
    if not (layout.row or layout.col or one_panel):
        placed = [across, *filter(None, [layout.hue])]
        table, rest, note = simplified(table, rest, placed, log_y, cost)
    if note:
        caption += f" {note[0].upper()}{note[1:]}; the table has every cell."
    series, panels = [*filter(None, [layout.hue]), *rest], [*filter(None, (layout.row, layout.col))]
    if not (panels or one_panel):
        # The axis with the most values runs along a row of panels.
        panels = sorted(series[1:], key=lambda axis: table[axis].nunique(dropna=False))
        series = series[:1]
    is_quantity, is_scattered = is_scale(table[across]), False
    linked = linked_to(table, across, [*series, *panels])
    for other in linked if is_quantity else []:
        values = table.sort_values(across)[other]
        if is_scale(values) and (values.is_monotonic_increasing or values.is_monotonic_decreasing):
            ends = " to ".join(values.iloc[[0, -1]].map(short_label))
            caption += f" From left to right, {title(other)} goes from {ends}."
        else:
            caption, is_scattered = f"{caption} The points also differ in {title(other)}.", True

    table = table.sort_values(list(dict.fromkeys([*panels, *series, across])), na_position="last")
    x = table[across] if is_quantity else _names(table, [across, *linked])
    if not is_quantity and x.groupby(group_numbers(table, [across])).nunique().max() > 1:
        x = _names(table, [across])  # the others follow the series or the panel too
        caption += f" The points also differ in {listed(map(title, linked))}."
    if series:
        followers = linked_to(table, series[0], [across, *series, *panels])
        series += [name for name in followers if name not in linked]
    points = table[list(marks)].assign(
        x=x, series=_names(table, series), panel=labels(table, panels)
    )
    points["low"] = points["low"].where(points["y"].notna())
    if cost:
        points = points.assign(x=table[cost], label=_names(table, [across]))
        caption += f" Each point is marked with its {title(across)}."
        is_scattered |= not is_quantity
    spans_decades = is_quantity and x.min() > 0 and x.max() >= 16 * x.min()
    chart = Chart(
        name,
        caption,
        points,
        x_title=title(across),
        y_title=title(measure),
        series_title=title(series[0]) if len(series) == 1 else "",
        log_x=bool(spans_decades) and not across.endswith("depth"),
        log_y=log_y,
        ordered_series=len(series) == 1 and is_scale(table[series[0]]),
        is_scattered=is_scattered,
        omitted=f"({note})" if note else "",
    )
    return _with_panels_placed(chart, table, layout)


def _names(table: pd.DataFrame, factors: list[str]) -> pd.Series:
    if len(factors) == 1:
        return table[factors[0]].astype(object).map(value_label)
    return pd.Series(labels(table, factors), table.index)


def _with_panels_placed(chart: Chart, table: pd.DataFrame, layout: Layout) -> Chart:
    """Place every panel by its row and column, even one that has no cell."""
    factors = [name for name in (layout.row, layout.col) if name]
    levels = [table[name].drop_duplicates().sort_values().astype(object) for name in factors]
    every = pd.DataFrame(itertools.product(*levels), columns=factors, dtype=object)
    if not factors or len(every) > MAX_GRID_PANELS:
        return chart
    columns = len(levels[-1]) if layout.col else 1
    if not layout.row:
        columns = min(columns, 4)
    return replace(chart, panel_order=tuple(labels(every, factors)), panel_columns=columns)
