"""An axis's effect is how a measure changes from one of its values to another, all else equal."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.facts import fact
from analysis.findings.changes import Change, change_between, columns_of
from analysis.findings.finding import Finding
from analysis.row_types import Record, Row, Scalar
from analysis.runs.axes import entangled, varying
from analysis.runs.factors import (
    BOARD_FACTORS,
    factors_of,
    is_scale,
    overrides_of,
    plain_rows,
    short_label,
    steps_of,
)
from analysis.stats.cell_means import Weights
from analysis.stats.levelling import levelling_off
from analysis.tables.measures import Measured
from analysis.tables.slopes import Term, adjusted_terms
from analysis.traits import Traits
from analysis.wording import SIDES, key_of

MOST_LEVELS = 40
_MOST_SPOKEN = 4


class Effect(NamedTuple):
    """One axis goes from its `first` value to this `level`."""

    axis: str
    first: Scalar
    level: Scalar
    changes: list[Change]  # in each measure, the main one first
    cells: int  # that could be compared
    all_cells: int
    #: The other factors that change in this step, with their two values if they have just those.
    linked: dict[str, tuple[Scalar, Scalar] | None]
    is_idle: bool = False  # the axis changes no result in any cell
    levels_off_at: Scalar = None


def _rank(level: Scalar, traits: Traits) -> tuple[object, ...]:
    """Put the plainest value first, and a user's own code after what is built in."""
    blind = traits.evaluators(is_blind=True)
    plainest = ["none", *traits.full_width, *traits.random_movers, *blind]
    is_plugin = ":" in str(level)
    return (2,) if level is None else (int(level not in plainest), is_plugin, level)


def _levels(measured: Measured, axis: str) -> list[Scalar]:
    """Return an axis's values, with the one that the others are compared with first."""
    column = measured.cells[axis]
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = list(column.cat.remove_unused_categories().cat.categories)
    else:
        levels = sorted(column.dropna().unique(), key=lambda level: _rank(level, measured.traits))
    if len(levels) > MOST_LEVELS:
        levels = [levels[round(place)] for place in np.linspace(0, len(levels) - 1, MOST_LEVELS)]
    return [*levels, None] if column.isna().any() else levels


def _cells_at(measured: Measured, axis: str, level: Scalar) -> pd.Series:
    column = measured.cells[axis]
    return column.isna() if level is None else column.isin([level]).astype(bool)


def _with_whole_agents(measured: Measured) -> Measured:
    """Replace the axes of an agent or a game that form no grid by one, named `agent` or `game`."""
    cells = measured.cells
    for section in (*SIDES, "game"):
        names = [name for name in factors_of(measured.design, section) if name not in BOARD_FACTORS]
        if not (axes := entangled(design := measured.design[names], section)):
            continue
        keys = list(dict.fromkeys([*axes, *varying(design[axes].join(_following(design, axes)))]))
        wholes = plain_rows(cells[keys])
        names = [_whole_name(whole, section) for whole in wholes]
        ranks = [[_rank(value, measured.traits) for value in whole.values()] for whole in wholes]
        order = dict.fromkeys(name for _, name in sorted(zip(ranks, names, strict=True)))
        cells = cells.drop(columns=keys).assign(**{section: pd.Categorical(names, list(order))})
    return measured if cells is measured.cells else measured.with_cells(cells)


def _whole_name(whole: Row, section: str) -> str:
    given = [name for name, value in whole.items() if value is not None]
    return f"({overrides_of(whole, given or whole).replace(f'{section}.', '')})"


def _following(design: pd.DataFrame, axes: list[str]) -> pd.DataFrame:
    """Return the other factors that have one value for each combination of these axes."""
    others = design.drop(columns=axes)
    values = others.groupby([design[axis] for axis in axes], dropna=False).nunique(dropna=False)
    return others.loc[:, (values == 1).all()]


def axis_effects(measures: Sequence[Measured]) -> Finding | None:
    """The first measure is the study's main one."""
    measures = list(map(_with_whole_agents, measures))
    main, told, rows = measures[0], [], []
    axes = main.axes([section for section in SIDES if section in main.cells])
    counts = [each for each in measures if "seconds" not in each.measure] or measures
    idle = set(axes).intersection(*(each.idle_axes(axes) for each in counts))
    for axis in axes:
        others = [other for other in axes if other != axis]
        first, *later = _levels(main, axis)
        if not (effects := list(_effects(measures, axis, first, later, others))):
            continue
        if axis in idle and not any(effect.changes[0].size.has_voids for effect in effects):
            told.append(effects[-1]._replace(is_idle=True))
        else:
            told += _told(effects, is_quantity := is_scale(main.cells[axis].dropna()))
            if is_quantity:
                told[-1] = told[-1]._replace(levels_off_at=_levelling(main, axis, others))
        rows += [_row(effect) for effect in effects]
    facts = [fact("effect", effect=effect) for effect in told]
    return Finding("effects", facts, pd.DataFrame(rows)) if rows else None


def _row(effect: Effect) -> Record:
    return {
        "axis": key_of(effect.axis),
        "value": short_label(effect.level),
        "against": short_label(effect.first),
        "cells": effect.cells,
        **columns_of(effect.changes),
        **_along_with(effect.linked),
    }


def _along_with(linked: Collection[str]) -> dict[str, str]:
    return {"along_with": " ".join(map(key_of, linked))} if linked else {}


def _effects(
    measures: Sequence[Measured], axis: str, first: Scalar, later: list[Scalar], others: list[str]
) -> Iterator[Effect]:
    for level in later:
        matched = [
            (each, each.matched([_cells_at(each, axis, at) for at in (first, level)], others))
            for each in measures
        ]
        if not (weights := matched[0][1]):
            continue
        changes = [
            change_between(each, sides[0], sides[1], others) for each, sides in matched if sides
        ]
        linked = measures[0].grid.linked_to(axis, others, np.any(weights, axis=0))
        steps = {name: _step(measures[0].cells[name], weights) for name in linked}
        cells = int(np.count_nonzero(weights[0])), int(_cells_at(measures[0], axis, first).sum())
        yield Effect(axis, first, level, changes, *cells, steps)


def _step(factor: pd.Series, sides: list[Weights]) -> tuple[Scalar, Scalar] | None:
    was, now = (factor[side > 0].unique() for side in sides)
    return (was[0], now[0]) if len(was) == len(now) == 1 else None


def _told(effects: list[Effect], is_quantity: bool) -> list[Effect]:
    """Choose each step from the first value; or of many, the last and any peak or trough."""
    if len(effects) <= _MOST_SPOKEN:
        return effects
    sizes = [effect.changes[0].size.estimate for effect in effects]
    places = {int(np.argmin(sizes)), int(np.argmax(sizes))}
    places = places - {0} | {len(effects) - 1} if is_quantity else places
    return [effects[place] for place in sorted(places)]


def _levelling(main: Measured, axis: str, others: list[str]) -> Scalar:
    levels = [level for level in _levels(main, axis) if level is not None]
    if not (groups := main.matched([_cells_at(main, axis, level) for level in levels], others)):
        return None
    weights = np.array(groups)
    found = levelling_off(
        steps_of(axis, levels)[0], lambda by_level: main.scaled.weighted_sum(by_level @ weights)
    )
    return levels[found.place] if found else None


def sampled_effects(measures: Sequence[Measured]) -> Finding | None:
    """Give the slopes of one linear fit, for cells that were drawn at random."""
    found: dict[tuple[str, Scalar], tuple[Term, list[Change]]] = {}
    for measured in measures:
        for term in adjusted_terms(measured):
            slope = term.slope(measured)
            _, changes = found.setdefault((term.factor, term.value), (term, []))
            changes.append(Change(measured, slope.map(np.exp) if measured.is_cost else slope))
    table = pd.DataFrame(
        {"axis": key_of(term.factor), "change": _change_in(term), **columns_of(changes)}
        | _along_with(term.linked)
        for term, changes in found.values()
    )
    facts = [
        fact("slope", term=term, change=_change_in(term), changes=changes)
        for term, changes in found.values()
    ]
    return Finding("effects", facts, table) if found else None


def _change_in(term: Term) -> str:
    if term.step:
        return f"each {term.step}"
    return f"{short_label(term.value)} in place of {short_label(term.against)}"
