"""Each kind of study has one entry here, which says what a report shows of it."""

import dataclasses
from collections.abc import Callable

import pandas as pd

from analysis.figures.charts import Chart
from analysis.figures.study_charts import study_charts
from analysis.replays.game_records import GameRecord
from analysis.replays.stored_games import Illustrate, sample_games
from analysis.runs.loading import RunOnDisk
from analysis.runs.manifest import StudyPlan
from analysis.tables.search_costs import EFFORT_COLUMNS
from analysis.tables.sprt_decisions import Decision, decisions, ratio_chart
from analysis.tables.summaries import study_table
from analysis.tables.tournaments import Event, events


@dataclasses.dataclass(frozen=True)
class StudyResults:
    plan: StudyPlan
    table: pd.DataFrame  # a row for each cell
    charts: list[Chart]
    heading: str = "Study"
    #: True if the study answers a question of its own, whether or not a claim applies.
    has_own_answer: bool = False
    events: list[Event] = dataclasses.field(default_factory=list)
    decisions: list[Decision] = dataclasses.field(default_factory=list)
    samples: list[GameRecord] = dataclasses.field(default_factory=list)


def _searches(run: RunOnDisk, plan: StudyPlan, illustrate: Illustrate) -> StudyResults:
    table = study_table(run, plan.name)
    return StudyResults(plan, table, study_charts(plan.name, plan.trial_kind, table))


def _matches(run: RunOnDisk, plan: StudyPlan, illustrate: Illustrate) -> StudyResults:
    results = _games(run, plan, illustrate)
    scores = study_charts(plan.name, plan.trial_kind, results.table)
    return dataclasses.replace(results, charts=[*results.charts, *scores])


def _tournament(run: RunOnDisk, plan: StudyPlan, illustrate: Illustrate) -> StudyResults:
    moves = run.of_studies([plan.name]).columns("moves", *EFFORT_COLUMNS)
    return dataclasses.replace(
        _games(run, plan, illustrate),
        heading="Tournament",
        has_own_answer=True,
        events=list(events(run.rows_of(plan), moves, plan.baseline)),
    )


def _games(run: RunOnDisk, plan: StudyPlan, illustrate: Illustrate) -> StudyResults:
    """Gather what any study of pairs of games shows."""
    decided = decisions(run, plan)
    return StudyResults(
        plan,
        study_table(run, plan.name),
        charts=[ratio_chart(plan.name, decided)] if decided else [],
        has_own_answer=plan.sprt is not None,
        decisions=decided,
        samples=list(sample_games(run, plan, illustrate)),
    )


STUDY_KINDS: dict[str, Callable[[RunOnDisk, StudyPlan, Illustrate], StudyResults]] = {
    "search": _searches,
    "match": _matches,
    "tournament": _tournament,
}
