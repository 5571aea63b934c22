"""Judge a user's hypothesis, which becomes a claim like any of plylab's own."""

import dataclasses

import pandas as pd

from analysis.claims.forms.assessments import Assessment, with_published
from analysis.claims.forms.bounds import judge_bounds
from analysis.claims.forms.equals import judge_equality
from analysis.claims.forms.grows import judge_growth
from analysis.claims.forms.moves_with import judge_direction
from analysis.claims.verdicts import HOLDS, INCONCLUSIVE, Claim, Part
from analysis.hypotheses.checks import Cell, Subject, check_hypothesis, selects
from analysis.hypotheses.reading import Hypothesis, HypothesisError, selector_text
from analysis.runs.compact import only
from analysis.runs.factors import factors_of, first_of_each, group_numbers, plain_rows
from analysis.runs.loading import Run
from analysis.tables.measures import Measured, measured
from analysis.tables.summaries import left_out, with_given_positions
from analysis.wording import plural


def stored_subject(run: Run, study: str) -> Subject:
    """Describe a study by the cells that have rows."""
    return _subject(run, study)[0]


def _subject(run: Run, study: str) -> tuple[Subject, pd.Series]:
    """Also return the number of each row's cell."""
    plan = run.studies[study]
    rows = run.rows_of(plan)
    if plan.trial_kind == "search" and len(rows):
        rows = with_given_positions(rows)
    numbers = group_numbers(rows, factors_of(rows))
    cells = plain_rows(first_of_each(rows[factors_of(rows)], numbers))
    return Subject(plan.trial_kind, cells, run.manifest["counters"], plan.is_adaptive), numbers


def judge(run: Run, hypothesis: Hypothesis, stated_before_rows: bool) -> Claim:
    subject, numbers = _subject(run, hypothesis.study)
    chosen = [number for number, cell in enumerate(subject.cells) if _is_wanted(hypothesis, cell)]
    rows = only(run.rows_of(run.studies[hypothesis.study]), numbers.isin(chosen))
    assessment = _assessment(run, hypothesis, subject, rows)
    charts = [with_published(chart, hypothesis.published) for chart in assessment.charts[:1]]
    reason = "too few of its cells have completed trials, and differ in nothing else"
    first, *others = assessment.parts or [Part(hypothesis.study, INCONCLUSIVE, reason, 0)]
    first = dataclasses.replace(
        first, measurement="; ".join([first.measurement, *assessment.linked])
    )
    return Claim(
        id=hypothesis.name,
        statement=hypothesis.statement or assessment.statement,
        prediction=assessment.prediction,
        rule=assessment.rule,
        parts=[first, *others],
        table=assessment.table,
        charts=[*charts, *assessment.charts[1:]],
        left_out_counts=left_out(rows),
        findings=[*assessment.findings, *_where(hypothesis), *_published(hypothesis)],
        stated_before_rows=stated_before_rows,
    )


def _is_wanted(hypothesis: Hypothesis, cell: Cell) -> bool:
    sides = [hypothesis.of, hypothesis.to, *filter(None, [hypothesis.saving_on])]
    is_compared = any(selects(side, cell) for side in sides)
    return is_compared and selects(hypothesis.where, cell)


def _assessment(
    run: Run, hypothesis: Hypothesis, subject: Subject, rows: pd.DataFrame
) -> Assessment:
    reason = "no trial completed, or the guard stopped a search in every cell"
    try:
        if subject.cells:
            check_hypothesis(hypothesis, subject)
        measure = "score" if hypothesis.measure == "elo" else hypothesis.measure
        also = hypothesis.formula.columns if hypothesis.formula else []
        values = measured(run, rows, measure, also)
        if values and (assessment := _of_its_form(hypothesis, values, run)):
            return _doubting_lost_cells(hypothesis, assessment, values)
    except HypothesisError as error:  # as in a run that is unfinished, or changed by an override
        reason = error.fault
    part = Part(hypothesis.study, INCONCLUSIVE, reason, 0)
    statement = f"A hypothesis on {hypothesis.measure} in {hypothesis.study}."
    return Assessment(statement, "", "It could not be judged.", [part], pd.DataFrame(), [])


def _of_its_form(hypothesis: Hypothesis, values: Measured, run: Run) -> Assessment | None:
    if hypothesis.form == "equals":
        return judge_equality(hypothesis, values)
    if hypothesis.form == "grows_with":
        return judge_growth(hypothesis, values)
    if not hypothesis.axis:
        return judge_bounds(hypothesis, values)
    if values.cells[hypothesis.axis].isna().all():
        return None
    return judge_direction(hypothesis, values, run.studies[hypothesis.study].is_sampled)


def _doubting_lost_cells(hypothesis: Hypothesis, found: Assessment, values: Measured) -> Assessment:
    """A cell that void trials left with no value might refute what holds, or turn a slope round."""
    is_identity = hypothesis.form == "equals" and not hypothesis.tolerance
    if not (values.lost_cells and found.parts) or is_identity:
        return found
    first, *others = found.parts
    if first.verdict != HOLDS and hypothesis.form not in ("rises_with", "falls_with"):
        return found
    doubt = (
        f"but void trials left {plural(values.lost_cells, 'cell')} with no value, which could "
        "overturn it; leave such cells out by `where`"
    )
    first = Part(first.scope, INCONCLUSIVE, f"{first.measurement}; {doubt}", first.samples)
    return found._replace(parts=[first, *others])


def _where(hypothesis: Hypothesis) -> list[str]:
    return (
        [f"It is about the cells with {selector_text(hypothesis.where)}."]
        if hypothesis.where
        else []
    )


def _published(hypothesis: Hypothesis) -> list[str]:
    if not (published := hypothesis.published):
        return []
    figures = (
        f"{value:g} at {level}" if level else f"{value:g}"
        for level, value in published.values.items()
    )
    return [f"Published, by {published.source}: {', '.join(figures)}."]
