"""An axis's effect is how a measure changes from one of its values to another, all else equal."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from analysis.findings.changes import Change, change_between, columns_of, sentence
from analysis.findings.effect_steps import Step, remarks_on, steps_chart, steps_table
from analysis.findings.finding import MEASURE_NAMES, Finding
from analysis.runs.axes import entangled, linked_to, varying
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
from analysis.tables.slopes import adjusted_terms
from analysis.traits import Traits
from analysis.wording import SIDES, key_of, listed

MOST_LEVELS = 40
_MOST_SPOKEN = 4
_METHOD = (
    "Each value is compared with the lowest or plainest, in the cells that are alike in every "
    "other axis, and those are averaged. A ratio is a geometric mean, of paired positions where "
    "the game is the same. The intervals allow for the openings and positions that cells share."
)


class Effect(NamedTuple):
    level: Any
    changes: list[Change]  # in each measure, the main one first
    cells: int
    linked: dict[str, str]  # the other factors that change in this step, and how


def _rank(level: Any, traits: Traits) -> tuple[Any, ...]:
    """Put the plainest value first, and a user's own code after what is built in."""
    plainest = [
        "none",
        *traits.full_width,
        *traits.random_movers,
        *traits.evaluators(is_blind=True),
    ]
    is_own = ":" in str(level)
    return (2,) if level is None else (int(level not in plainest), is_own, level)


def _levels(measured: Measured, axis: str) -> list[Any]:
    """Return an axis's values, with the one that the others are compared with first."""
    column = measured.cells[axis]
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = list(column.cat.remove_unused_categories().cat.categories)
    else:
        levels = sorted(column.dropna().unique(), key=lambda level: _rank(level, measured.traits))
    if len(levels) > MOST_LEVELS:
        levels = [levels[round(place)] for place in np.linspace(0, len(levels) - 1, MOST_LEVELS)]
    return [*levels, None] if column.isna().any() else levels


def _cells_at(measured: Measured, axis: str, level: Any) -> pd.Series:
    column = measured.cells[axis]
    return column.isna() if level is None else column.isin([level]).astype(bool)


def _with_whole_agents(measured: Measured) -> Measured:
    """Replace the axes of an agent or a game that form no grid by one, named `agent` or `game`."""
    cells = measured.cells
    for section in (*SIDES, "game"):
        design = measured.design[factors_of(measured.design, section)]
        design = design.drop(columns=BOARD_FACTORS, errors="ignore")
        if not (axes := entangled(design, section)):
            continue
        keys = list(dict.fromkeys([*axes, *varying(design[axes].join(_following(design, axes)))]))
        wholes = plain_rows(cells[keys])
        names = [_whole_name(whole, section) for whole in wholes]
        ranks = [[_rank(value, measured.traits) for value in whole.values()] for whole in wholes]
        order = dict.fromkeys(name for _, name in sorted(zip(ranks, names, strict=True)))
        cells = cells.drop(columns=keys).assign(**{section: pd.Categorical(names, list(order))})
    return measured.with_cells(cells)


def _whole_name(whole: dict[str, Any], section: str) -> str:
    given = [name for name, value in whole.items() if value is not None]
    return f"({overrides_of(whole, given or whole).replace(f'{section}.', '')})"


def _following(design: pd.DataFrame, axes: list[str]) -> pd.DataFrame:
    """Return the other factors that have one value for each combination of these axes."""
    others = design.drop(columns=axes)
    is_one = (
        others.groupby([design[axis] for axis in axes], dropna=False).nunique(dropna=False) == 1
    )
    return others.loc[:, is_one.all()]


def axis_effects(measures: Sequence[Measured], skipped: Sequence[str] = ()) -> Finding | None:
    """The first measure is the study's main one. The `skipped` axes are told elsewhere."""
    measures = list(map(_with_whole_agents, measures))
    main, headlines, rows = measures[0], [], []
    sentences: list[str] = []
    steps: list[Step] = []
    axes = main.axes([section for section in SIDES if section in main.cells])
    for axis in (axis for axis in axes if axis not in skipped):
        others = [other for other in axes if other != axis]
        first, *later = _levels(main, axis)
        if not (effects := list(_effects(measures, axis, first, later, others))):
            continue
        told = _told(effects, is_quantity := is_scale(main.cells[axis].dropna()))
        texts = [_sentence(main, axis, first, effect) for effect in told]
        texts[-1] += (levelling := _levelling(main, axis, others) if is_quantity else "")
        steps += [_as_step(main, axis, first, effect) for effect in told]
        steps[-1] = steps[-1]._replace(remark=levelling.strip())
        sentences += texts
        headlines.append(
            max(zip((effect.changes[0].strength for effect in told), texts, strict=True))
        )
        rows += [
            {
                "axis": key_of(axis),
                "value": short_label(effect.level),
                "against": short_label(first),
            }
            | {"cells": effect.cells, **columns_of(effect.changes)}
            | ({"along_with": " ".join(map(key_of, effect.linked))} if effect.linked else {})
            for effect in effects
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
        brief=steps_table(steps),
        remarks=list(remarks_on(steps)),
        chart=steps_chart(steps),
    )


def _as_step(main: Measured, axis: str, first: Any, effect: Effect) -> Step:
    in_all = int(_cells_at(main, axis, first).sum())
    scope = f"in {effect.cells} of its {in_all} cells" if effect.cells < in_all else ""
    linked = [key_of(name) + how for name, how in effect.linked.items()]
    change = f"{short_label(first)} → {short_label(effect.level)}"
    return Step(key_of(axis), change, effect.changes, linked, scope)


def _effects(
    measures: Sequence[Measured],
    axis: str,
    first: Any,
    later: list[Any],
    others: list[str],
) -> Iterator[Effect]:
    for level in later:
        matched = [
            (own, own.matched([_cells_at(own, axis, at) for at in (first, level)], others))
            for own in measures
        ]
        if not (weights := matched[0][1]):
            continue
        changes = [
            change_between(own, sides[0], sides[1], others) for own, sides in matched if sides
        ]
        linked = linked_to(measures[0].cells[np.any(weights, axis=0)], axis, others)
        steps = {name: _step(measures[0].cells[name], weights) for name in linked}
        yield Effect(level, changes, int(np.count_nonzero(weights[0])), steps)


def _step(factor: pd.Series, sides: list[Weights]) -> str:
    """Write ` from 1 to 2`, if the factor has one value on each side."""
    was, now = (factor[side > 0].unique() for side in sides)
    return (
        f" from {short_label(was[0])} to {short_label(now[0])}" if len(was) == len(now) == 1 else ""
    )


def _told(effects: list[Effect], is_quantity: bool) -> list[Effect]:
    """Choose each step from the first value; or of many, the last and any peak or trough."""
    if len(effects) <= _MOST_SPOKEN:
        return effects
    sizes = [effect.changes[0].size.estimate for effect in effects]
    places = {int(np.argmin(sizes)), int(np.argmax(sizes))}
    places = places - {0} | {len(effects) - 1} if is_quantity else places
    return [effects[place] for place in sorted(places)]


def _sentence(main: Measured, axis: str, first: Any, effect: Effect) -> str:
    step = f"from {short_label(first)} to {short_label(effect.level)}"
    in_all = int(_cells_at(main, axis, first).sum())
    scope = f", in {effect.cells} of its {in_all} cells" if effect.cells < in_all else ""
    linked = _with_it(key_of(name) + how for name, how in effect.linked.items())
    return sentence(f"{key_of(axis)} {step}{linked}", effect.changes, scope)


def _with_it(changes: Iterable[str]) -> str:
    return f", and with it {text}" if (text := listed(changes, most=20)) else ""


def _levelling(main: Measured, axis: str, others: list[str]) -> str:
    levels = [level for level in _levels(main, axis) if level is not None]
    if not (groups := main.matched([_cells_at(main, axis, level) for level in levels], others)):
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
            effect = Change(measured, slope.map(np.exp) if measured.is_cost else slope)
            name = f"{key_of(term.factor)}{_with_it(map(key_of, term.linked))}: {change}"
            sentences.setdefault(name, []).append(effect.text)
            rows.setdefault(name, {"axis": key_of(term.factor), "change": change})
            rows[name] |= effect.columns
            if term.linked:
                rows[name]["along_with"] = " ".join(map(key_of, term.linked))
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
