"""A hypothesis must fit its study: it may name only measures, keys and values that are there."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from analysis.hypotheses.reading import SELECTORS, Hypothesis, HypothesisError, Selector
from analysis.row_types import Row
from analysis.vocabulary import MEASURES
from analysis.wording import did_you_mean, key_of, listed, setting_text

Cell = Row


class Subject(NamedTuple):
    """The study that a hypothesis is about."""

    trial_kind: str
    cells: Sequence[Cell]  # the factors of each
    counters: Collection[str]
    is_adaptive: bool  # as a sequential test or a tuning is


def selects(selector: Selector, cell: Cell) -> bool:
    """Say whether the cell has one of the selector's values for each of its factors."""
    return all(
        setting_text(cell.get(factor)) in map(setting_text, values)
        for factor, values in selector.items()
    )


def check_study(hypothesis: Hypothesis, studies: Collection[str]) -> None:
    """Raise HypothesisError unless the hypothesis names one of these studies."""
    if hypothesis.study not in studies:
        fault = f"there is no study {hypothesis.study}; {did_you_mean(hypothesis.study, studies)}"
        raise HypothesisError(hypothesis.name, "study", fault)


def check_hypothesis(hypothesis: Hypothesis, study: Subject) -> None:
    """Raise HypothesisError if the hypothesis does not fit its study."""
    for field, fault in _faults(hypothesis, study):
        raise HypothesisError(hypothesis.name, field, fault)


def _faults(hypothesis: Hypothesis, study: Subject) -> Iterator[tuple[str, str]]:
    """Yield each field at fault. Only the first counts, since the later checks rest on it."""
    if study.is_adaptive:
        fault = "an SPRT or a tuning follows its results, which biases its scores; use a match"
        yield "study", fault
    counters = study.counters if study.trial_kind == "search" else ()
    measures = [*MEASURES[study.trial_kind], *counters]
    if hypothesis.measure not in measures:
        hint = did_you_mean(hypothesis.measure, measures)
        yield "measure", f"{hypothesis.study} has no measure {hypothesis.measure}; {hint}"
    if hypothesis.measure == "mistake" and not any(cell["judge"] for cell in study.cells):
        yield "measure", f"mistakes need judge=true in {hypothesis.study}"
    if hypothesis.measure == "elo" and hypothesis.formula:
        yield "measure", f"{hypothesis.form} cannot take elo; use score"
    factors = list(dict.fromkeys(factor for cell in study.cells for factor in cell))
    cells = study.cells
    named = [hypothesis.axis, *hypothesis.of, *hypothesis.to, *hypothesis.saving_on]
    if "seed" in [*named, *(hypothesis.formula.columns if hypothesis.formula else ())]:
        yield hypothesis.form, "seeds are pooled, as replicates; only where can name one"
    for field in SELECTORS:
        selector = getattr(hypothesis, field)
        yield from ((field, fault) for fault in _selector_faults(selector, factors, cells))
        if field == "where":
            cells = [cell for cell in cells if selects(selector, cell)]
    if hypothesis.of and any(
        selects(hypothesis.of, cell) and selects(hypothesis.to, cell) for cell in cells
    ):
        yield "to", "some cells are in both of and to; name the key that tells them apart in each"
    if axis := hypothesis.axis:
        if axis not in factors:
            yield hypothesis.form, _unknown(axis, factors)
        levels = {cell.get(axis) for cell in cells} - {None}
        if len(levels) < 2 or any(isinstance(level, str) for level in levels):
            fault = f"{key_of(axis)} must have two numbers or more, and has {_values(cells, axis)}"
            yield hypothesis.form, fault
        if levels & {math.inf, -math.inf}:
            fault = f"no trend runs to an infinite {key_of(axis)}; leave it out by where"
            yield hypothesis.form, fault
    if hypothesis.formula:
        is_equality = hypothesis.form == "equals"
        known = [*factors, *(name for name in measures if is_equality and name != "elo")]
        field = "equals" if is_equality else "base"
        for column in hypothesis.formula.columns:
            if column not in known:
                yield field, f"there is no column {column}; {did_you_mean(column, known)}"
            if any(isinstance(cell.get(column), str) for cell in cells):
                yield field, f"{column} is text, not a number"


def _selector_faults(
    selector: Selector, factors: list[str], cells: Sequence[Cell]
) -> Iterator[str]:
    for factor, values in selector.items():
        if factor not in factors:
            yield _unknown(factor, factors)
        present = {setting_text(cell.get(factor)) for cell in cells}
        for value in map(setting_text, values):
            if value not in present:
                yield f"no cell has {key_of(factor)}={value}; they have {_values(cells, factor)}"
    if not any(selects(selector, cell) for cell in cells):
        yield "no cell has all of these values"


def _unknown(factor: str, factors: list[str]) -> str:
    key = key_of(factor)
    return f"the study has no key {key}; {did_you_mean(key, map(key_of, factors))}"


def _values(cells: Sequence[Cell], factor: str) -> str:
    return listed(dict.fromkeys(setting_text(cell.get(factor)) for cell in cells), most=8)
