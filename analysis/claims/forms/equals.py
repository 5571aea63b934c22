"""The hypothesis that a measure equals a formula: in every trial, or else on average."""

import pandas as pd

from analysis.claims.equalities import with_prediction
from analysis.claims.forms.assessments import CAUTION, Assessment, between, cautious, combined
from analysis.claims.verdicts import HOLDS, INCONCLUSIVE, Part, identity, spoken
from analysis.figures.study_charts import grid_chart
from analysis.hypotheses.reading import Hypothesis
from analysis.runs.factors import overrides_of
from analysis.tables.measures import Measured
from analysis.tables.summaries import interval_of


def judge_equality(hypothesis: Hypothesis, measured: Measured) -> Assessment:
    formula, measure, tolerance = hypothesis.formula, measured.measure, hypothesis.tolerance
    assert formula
    rows = with_prediction(measured.rows, measure, formula.columns, formula.value)
    cells, axes = rows.groupby("cell"), measured.axes()
    table = (
        measured.cells[axes]
        .assign(trials=cells.size())
        .join(measured.cell_intervals(measure))
        .assign(predicted=cells["predicted"].mean())
    )
    if tolerance:
        parts = [_near(measured, cell, row, tolerance) for cell, row in table.iterrows()]
        table["verdict"] = [part.verdict for part in parts]
        parts = combined(parts, "cell")
        rule = (
            f"Holds if in every cell the 95% interval of the mean is within {tolerance:.3g} of the "
            "formula's value, as a share of it. Fails if in one it is wholly outside." + CAUTION
        )
    else:
        table["equal"] = cells["is_equal"].sum()
        parts = [_exactly(rows, measured)]
        rule = "Holds if every completed trial equals the formula. Fails if any does not."
    chart = grid_chart(
        f"claim.{hypothesis.name}",
        f"The mean of {measure}, with its 95% interval. The formula is dashed.",
        measured.cells.assign(**table.drop(columns=axes)),
        measure,
        predicted="predicted",
        log_y=measured.is_cost,
    )
    sign = f"is within {tolerance * 100:.3g}% of" if tolerance else "equals"
    statement = f"In {hypothesis.study}, {measure} {sign} {formula.text}."
    prediction = f"{measure} {'≈' if tolerance else '='} {formula.text}"
    return Assessment(statement, prediction, rule, parts, table, [chart])


def _exactly(rows: pd.DataFrame, measured: Measured) -> Part:
    defined = rows[rows["predicted"].notna()]
    part = identity("every trial", defined["is_equal"], "trials equal the formula")
    verdict, measurement = part.verdict, part.measurement if len(defined) else ""
    if len(unequal := defined[~defined["is_equal"]]):
        first = unequal.iloc[0]
        where = overrides_of(measured.cells.loc[first["cell"]], measured.axes())
        measurement += (
            f"; the first that does not has {first[measured.measure]:,.10g} for "
            f"{first['predicted']:,.10g}" + (f", at {where}" if where else "")
        )
    if undefined := len(rows) - len(defined):
        verdict = INCONCLUSIVE if verdict == HOLDS else verdict
        measurement += (
            f"; the formula has no value in {undefined:,} trials, as with an unset column, a "
            "division by zero or a huge number"
        )
    return Part(part.scope, verdict, measurement.removeprefix("; "), part.samples)


def _near(measured: Measured, cell: int, row: pd.Series, tolerance: float) -> Part:
    name = overrides_of(row, measured.axes()) or "the one cell"
    mean, weights = interval_of(row, measured.measure), measured.evenly([cell])
    samples = measured.samples_in(weights)
    if pd.isna(predicted := row["predicted"]):
        return Part(name, INCONCLUSIVE, "the formula has no value", samples)
    widened = cautious(mean, samples, len(measured.cells), measured.raw.is_exact(weights))
    slack = tolerance * abs(predicted)
    verdict = between(mean, widened, predicted - slack, predicted + slack)
    return Part(name, verdict, f"{spoken(mean, ',.5g')} against {predicted:,.5g}", samples)
