"""The hypothesis that a measure equals a formula: in every trial, or else on average."""

import math
from fractions import Fraction

import pandas as pd

from analysis.claims.outcomes import Check, Outcome, identity, overall
from analysis.claims.rules import INCONCLUSIVE, all_of, distinct, near
from analysis.facts import fact
from analysis.hypotheses.reading import Hypothesis
from analysis.row_types import Scalar
from analysis.runs.factors import group_numbers, overrides_of, plain_rows
from analysis.tables.measures import Measured

#: A number that is not whole may differ by this share, which rounding explains.
_ROUNDING = 1e-9


def judge_equality(hypothesis: Hypothesis, measured: Measured) -> Outcome:
    rows, measure = with_prediction(measured.rows, hypothesis), measured.measure
    cells, axes = rows.groupby("cell"), measured.axes()
    table = (
        measured.cells[axes]
        .assign(trials=cells.size())
        .join(measured.cell_intervals(measure))
        .assign(predicted=cells["predicted"].mean())
    )
    if tolerance := hypothesis.tolerance:
        tests = distinct(map(measured.raw.mean, table.index))
        checks = [_near(measured, table, cell, tolerance, tests) for cell in table.index]
        table["verdict"] = [check.verdict for check in checks]
    else:
        table["equal"] = cells["is_equal"].sum()
        checks = [_exactly(rows, measured)]
    plotted = {"cells": measured.cells.assign(**table.drop(columns=axes))}
    return Outcome(overall("cell", checks), table, plotted=plotted)


def with_prediction(rows: pd.DataFrame, hypothesis: Hypothesis) -> pd.DataFrame:
    """Add the formula's value as `predicted`, and whether the measure `is_equal` to it."""
    formula, measure = hypothesis.formula, hypothesis.measure
    assert formula
    same = list(dict.fromkeys([*formula.columns, measure]))
    kinds = group_numbers(rows, same)
    firsts = kinds.drop_duplicates()
    predicted, is_equal = {}, {}
    for kind, row in zip(firsts, plain_rows(rows.loc[firsts.index, same]), strict=True):
        value = formula.value(row)
        predicted[kind] = math.nan if value is None else float(min(value, Fraction(1e308)))
        is_equal[kind] = value is not None and _is_equal(row[measure], value)
    return rows.assign(
        predicted=kinds.map(predicted).astype(float), is_equal=kinds.map(is_equal).astype(bool)
    )


def _is_equal(measured: Scalar, predicted: Fraction) -> bool:
    if isinstance(measured, int) and predicted.denominator == 1:
        return measured == predicted
    return measured is not None and math.isclose(float(measured), predicted, rel_tol=_ROUNDING)


def _exactly(rows: pd.DataFrame, measured: Measured) -> Check:
    defined = rows[rows["predicted"].notna()]
    check = identity("every trial", defined["is_equal"], "equal_trials")
    if len(unequal := defined[~defined["is_equal"]]):
        first = unequal.iloc[0]
        cell = _name(measured, first["cell"])
        values = {"value": first[measured.measure], "predicted": first["predicted"]}
        check = check.adding(fact("first_unequal", cell=cell, **values))
    if not (undefined := len(rows) - len(defined)):
        return check
    facts = [*(check.facts if len(defined) else []), fact("undefined", trials=undefined)]
    return Check(check.scope, all_of([check.verdict, INCONCLUSIVE]), check.samples, facts)


def _near(
    measured: Measured, table: pd.DataFrame, cell: int, tolerance: float, tests: int
) -> Check:
    row = table.iloc[cell]
    name = _name(measured, cell)
    mean = measured.shown(measured.raw.mean(cell), measured.measure)
    samples = int(measured.raw.samples[cell])
    if pd.isna(predicted := row["predicted"]):
        return Check(name, INCONCLUSIVE, samples, [fact("undefined", trials=row["trials"])])
    verdict = near(mean, predicted, tolerance, tests)
    return Check(name, verdict, samples, [fact("near", mean=mean, predicted=predicted)])


def _name(measured: Measured, cell: int) -> str:
    (factors,) = plain_rows(measured.cells.loc[[cell]])
    return overrides_of(factors, measured.axes()) or "the one cell"
