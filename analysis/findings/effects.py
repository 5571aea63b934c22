"""An axis's effect is how a measure changes from one of its values to another, all else equal."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.findings.finding import MEASURE_NAMES, Finding, change_text
from analysis.runs.axes import linked_to
from analysis.runs.factors import is_scale, short_label, steps_of
from analysis.stats.cell_means import Weights
from analysis.stats.intervals import Interval, exponential
from analysis.stats.levelling import levelling_off
from analysis.tables.measures import Measured
from analysis.tables.slopes import adjusted_terms
from analysis.tables.summaries import with_interval
from analysis.wording import key_of, listed

MOST_LEVELS = 40
_MOST_SPOKEN = 4
_METHOD = (
    "Each value is compared with the first, in the cells that are alike in every other axis, and "
    "those are averaged. A ratio is a geometric mean, of paired positions where the game is the "
    "same. The intervals allow for the openings and positions that cells share."
)


class Effect(NamedTuple):
    measured: Measured
    change: Interval
    elo: Interval | None
    cells: int

    @property
    def text(self) -> str:
        return change_text(self.measured, self.change, self.elo)

    @property
    def size(self) -> float:
        estimate = self.change.estimate
        return abs(math.log(estimate) if self.measured.is_cost else estimate)

    @property
    def columns(self) -> dict[str, float]:
        kind = "ratio" if self.measured.is_cost else "change"
        columns = with_interval(f"{self.measured.measure}_{kind}", self.change)
        return columns | (with_interval("elo_change", self.elo) if self.elo else {})


def levels_of(measured: Measured, axis: str) -> list[Any]:
    """Return an axis's values, with the one that the others are compared with first."""
    column = measured.cells[axis]
    traits = measured.traits
    plainest = [
        "none",
        *traits.full_width,
        *traits.random_movers,
        *traits.evaluators(is_blind=True),
    ]
    levels = sorted(column.dropna().unique(), key=lambda level: (level not in plainest, level))
    if len(levels) > MOST_LEVELS:
        levels = [levels[round(place)] for place in np.linspace(0, len(levels) - 1, MOST_LEVELS)]
    return [*levels, None] if column.isna().any() else levels


def cells_at(measured: Measured, axis: str, level: Any) -> pd.Series:
    column = measured.cells[axis]
    return column.isna() if level is None else column.isin([level]).astype(bool)


def effect_between(measured: Measured, first: Weights, second: Weights) -> Effect:
    elo = None
    if measured.measure == "score":
        elo = measured.raw.sum_of_elos([first, second], [-1, 1])
    return Effect(measured, measured.change(second - first), elo, int(np.count_nonzero(first)))


def axis_effects(measures: Sequence[Measured], skipped: Sequence[str] = ()) -> Finding | None:
    """The first of the measures is the study's main one."""
    main, headlines, rows = measures[0], [], []
    sentences: list[str] = []
    axes = main.axes()
    for axis in (axis for axis in axes if axis not in skipped):
        others = [other for other in axes if other != axis]
        first, *later = levels_of(main, axis)
        effects = {
            level: found
            for level in later
            if (found := list(_effects(measures, axis, (first, level), others)))
        }
        if not effects:
            continue
        told = _sentences(main, axis, others, first, effects)
        sentences += told.values()
        headlines.append(max((effects[level][0].size, text) for level, text in told.items()))
        rows += [
            {"axis": key_of(axis), "value": short_label(level), "against": short_label(first)}
            | {"cells": found[0].cells}
            | {name: value for effect in found for name, value in effect.columns.items()}
            for level, found in effects.items()
        ]
    if not rows:
        return None
    return Finding(
        "effects",
        "What each axis does",
        sentences,
        pd.DataFrame(rows),
        _METHOD,
        headlines=[text for _, text in sorted(headlines, reverse=True)],
    )


def _effects(
    measures: Sequence[Measured], axis: str, levels: tuple[Any, Any], others: list[str]
) -> Iterator[Effect]:
    for measured in measures:
        if weights := measured.matched([cells_at(measured, axis, at) for at in levels], others):
            yield effect_between(measured, *weights)


def _sentences(
    main: Measured, axis: str, others: list[str], first: Any, effects: dict[Any, list[Effect]]
) -> dict[Any, str]:
    """Tell each step from the first value; or of many, the last and any peak or trough."""
    levels, is_quantity = list(effects), is_scale(main.cells[axis].dropna())
    if len(levels) > _MOST_SPOKEN:
        by_size = sorted(levels, key=lambda level: effects[level][0].change.estimate)
        told = {by_size[0], by_size[-1]}
        told = told - {levels[0]} | {levels[-1]} if is_quantity else told
        levels = [level for level in levels if level in told]
    following = linked_to(main.cells, axis, others)
    deepens = (
        main.cells["agent_deepening"].astype(bool).groupby(main.cells[axis], dropna=False).any()
    )
    if "agent_deepening" not in (axis, *others) and deepens.nunique() > 1:  # as a limit turns it on
        following.append("agent_deepening")
    linked, in_all = listed(map(key_of, following)), int(cells_at(main, axis, first).sum())
    name = f"{key_of(axis)} (and {linked} with it)" if linked else key_of(axis)
    sentences = {
        level: f"{name} from {short_label(first)} to {short_label(level)}: "
        + ", and ".join(effect.text for effect in effects[level])
        + (
            f", in {cells} of its {in_all} cells."
            if (cells := effects[level][0].cells) < in_all
            else "."
        )
        for level in levels
    }
    sentences[levels[-1]] += _levelling(main, axis, others) if is_quantity else ""
    return sentences


def _levelling(main: Measured, axis: str, others: list[str]) -> str:
    levels = [level for level in levels_of(main, axis) if level is not None]
    if not (groups := main.matched([cells_at(main, axis, level) for level in levels], others)):
        return ""
    weights = np.array(groups)
    found = levelling_off(
        steps_of(axis, levels)[0], lambda own: main.scaled.weighted_sum(own @ weights)
    )
    name = MEASURE_NAMES.get(main.measure, main.measure)
    return (
        f" The change in {name} levels off from {short_label(levels[found.place])}."
        if found
        else ""
    )


def sampled_effects(measures: Sequence[Measured]) -> Finding | None:
    """Give the slopes of one linear fit, for cells that were drawn at random."""
    sentences: dict[str, list[str]] = {}
    rows: dict[str, dict[str, Any]] = {}
    for measured in measures:
        for term in adjusted_terms(measured):
            change = f"{short_label(term.value)} in place of {short_label(term.against)}"
            change = f"each {term.step}" if term.step else change
            slope = term.slope(measured)
            effect = Effect(
                measured,
                exponential(slope) if measured.is_cost else slope,
                None,
                len(measured.cells),
            )
            name = f"{key_of(term.factor)}: {change}"
            sentences.setdefault(name, []).append(effect.text)
            rows.setdefault(name, {"axis": key_of(term.factor), "change": change})
            rows[name] |= effect.columns
    if not rows:
        return None
    return Finding(
        "effects",
        "What each axis does",
        [f"{name} gives {' and '.join(texts)}." for name, texts in sentences.items()],
        pd.DataFrame(rows.values()),
        "The cells were drawn at random, so these are the slopes of one linear fit to them all. A "
        "slope near none may hide a peak, which the figure would show.",
    )
