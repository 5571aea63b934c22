"""Judge a user's hypothesis, by the forms that the built-in claims use too."""

import dataclasses

import pandas as pd

from analysis.claims.forms.bounds import judge_bounds
from analysis.claims.forms.equals import judge_equality
from analysis.claims.forms.grows import judge_growth
from analysis.claims.forms.moves_with import judge_direction
from analysis.claims.outcomes import Check, Outcome
from analysis.claims.rules import HOLDS, INCONCLUSIVE
from analysis.facts import fact
from analysis.hypotheses.checks import Cell, Subject, check_hypothesis, selects
from analysis.hypotheses.reading import Hypothesis, HypothesisError
from analysis.runs.compact import only
from analysis.runs.factors import factors_of, first_of_each, group_numbers, plain_rows
from analysis.runs.loading import Run
from analysis.tables.measures import Measured, measured
from analysis.tables.summaries import left_out, with_given_positions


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


def judge(run: Run, hypothesis: Hypothesis, stated_before_rows: bool) -> Outcome:
    """Test a hypothesis on its study. One that the rows cannot test is inconclusive."""
    subject, numbers = _subject(run, hypothesis.study)
    chosen = [number for number, cell in enumerate(subject.cells) if _is_wanted(hypothesis, cell)]
    rows = only(run.rows_of(run.studies[hypothesis.study]), numbers.isin(chosen))
    return dataclasses.replace(
        _outcome(run, hypothesis, subject, rows),
        id=hypothesis.name,
        left_out_counts=left_out(rows),
        studies=[hypothesis.study],
        hypothesis=hypothesis,
        stated_before_rows=stated_before_rows,
    )


def _is_wanted(hypothesis: Hypothesis, cell: Cell) -> bool:
    sides = [hypothesis.of, hypothesis.to, *filter(None, [hypothesis.saving_on])]
    is_compared = any(selects(side, cell) for side in sides)
    return is_compared and selects(hypothesis.where, cell)


def _outcome(run: Run, hypothesis: Hypothesis, subject: Subject, rows: pd.DataFrame) -> Outcome:
    reason = fact("no_value")
    try:
        if subject.cells:
            check_hypothesis(hypothesis, subject)
        measure = "score" if hypothesis.measure == "elo" else hypothesis.measure
        also = hypothesis.formula.columns if hypothesis.formula else []
        if values := measured(run, rows, measure, also):
            if (outcome := _of_its_form(hypothesis, values, run)) and outcome.checks:
                return _doubting_lost_cells(hypothesis, outcome, values)
            reason = fact("too_few_cells")
    except HypothesisError as error:  # as in a run that is unfinished, or changed by an override
        reason = fact("does_not_fit", fault=error.fault)
    unjudged = Check(hypothesis.study, INCONCLUSIVE, 0, [reason])
    return Outcome([unjudged], pd.DataFrame())


def _of_its_form(hypothesis: Hypothesis, values: Measured, run: Run) -> Outcome | None:
    if hypothesis.form == "equals":
        return judge_equality(hypothesis, values)
    if hypothesis.form == "grows_with":
        return judge_growth(hypothesis, values)
    if not hypothesis.axis:
        return judge_bounds(hypothesis, values)
    if values.cells[hypothesis.axis].isna().all():
        return None
    return judge_direction(hypothesis, values, run.studies[hypothesis.study].is_sampled)


def _doubting_lost_cells(hypothesis: Hypothesis, found: Outcome, values: Measured) -> Outcome:
    """A cell that void trials left with no value might refute what holds, or turn a slope round."""
    is_identity = hypothesis.form == "equals" and not hypothesis.tolerance
    first, *others = found.checks
    could_turn = first.verdict == HOLDS or hypothesis.form in ("rises_with", "falls_with")
    if is_identity or not (values.lost_cells and could_turn):
        return found
    first = first.adding(fact("lost_cells", cells=values.lost_cells))
    checks = [dataclasses.replace(first, verdict=INCONCLUSIVE), *others]
    return dataclasses.replace(found, checks=checks)
