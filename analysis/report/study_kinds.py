"""What a report shows of each kind of study."""

import dataclasses
from collections.abc import Callable

import pandas as pd

from analysis.figures.charts import Chart
from analysis.figures.study_charts import study_charts
from analysis.findings import grid_findings
from analysis.findings.finding import Finding
from analysis.findings.limits import binding_limits
from analysis.findings.own_algorithms import differences_from_minimax
from analysis.findings.predictions import with_predictions
from analysis.findings.tuning import TuningResults
from analysis.replays.game_records import GameRecord
from analysis.replays.stored_games import Illustrate, sample_games
from analysis.report.set_up import methods_of, set_up_of
from analysis.runs.format import TUNED
from analysis.runs.loading import RunOnDisk
from analysis.runs.manifest import StudyPlan
from analysis.tables.move_sums import moves_of
from analysis.tables.sprt_decisions import Decision, decisions, ratio_chart
from analysis.tables.summaries import study_table
from analysis.tables.tournaments import Event, events
from analysis.wording import left_out_note


@dataclasses.dataclass(frozen=True)
class StudyResults:
    plan: StudyPlan
    table: pd.DataFrame  # a row for each cell
    charts: list[Chart]
    heading: str = "Study"
    #: True if the study answers a question of its own, whether or not a claim applies.
    has_own_answer: bool = False
    findings: list[Finding] = dataclasses.field(default_factory=list)
    events: list[Event] = dataclasses.field(default_factory=list)
    decisions: list[Decision] = dataclasses.field(default_factory=list)
    samples: list[GameRecord] = dataclasses.field(default_factory=list)
    set_up: str = ""  # what was run, in a sentence
    methods: str = ""
    preset: str | None = None  # the path, in the run folder, of an agent that the study found

    @property
    def left_out(self) -> str:
        """Count the trials that its findings had to leave out."""
        if self.table.empty or self.events:
            return ""
        cut_short = self.table["cut_short"].sum()
        note = left_out_note(cut_short, self.table["failed"].sum()).strip()
        if cut_short and "nodes" in self.table:
            note += " The cost of a cell in which the guard stopped any is compared with no other."
        return note


def _searches(run: RunOnDisk, plan: StudyPlan, illustrate: Illustrate) -> StudyResults:
    table = study_table(run, plan.name)
    charts = study_charts(
        plan.name, plan.trial_kind, with_predictions(table, run.traits), run.traits, plan.layout
    )
    return StudyResults(plan, table, charts, findings=grid_findings(run, plan, table))


def _matches(run: RunOnDisk, plan: StudyPlan, illustrate: Illustrate) -> StudyResults:
    results = _games(run, plan, illustrate)
    scores = study_charts(plan.name, plan.trial_kind, results.table, run.traits, plan.layout)
    # A sequential test stops on a streak, so its scores are not fit to compare.
    findings = results.findings if plan.is_adaptive else grid_findings(run, plan, results.table)
    return dataclasses.replace(results, charts=[*results.charts, *scores], findings=findings)


def _tournament(run: RunOnDisk, plan: StudyPlan, illustrate: Illustrate) -> StudyResults:
    results = _games(run, plan, illustrate)
    findings = (
        []
        if results.table.empty
        else [differences_from_minimax(run, plan), binding_limits(run, plan)]
    )
    return dataclasses.replace(
        results,
        findings=list(filter(None, findings)),
        heading="Tournament",
        has_own_answer=True,
        events=list(events(run.rows_of(plan), moves_of(run), plan.baseline)),
    )


def _tuning(run: RunOnDisk, plan: StudyPlan, illustrate: Illustrate) -> StudyResults:
    table = study_table(run, plan.name)
    results = StudyResults(plan, table, [], heading="Tuning", has_own_answer=True)
    if table.empty:
        return results
    tuning = TuningResults(run, plan, table)
    preset = f"{TUNED}/{plan.name}.yaml" if tuning.is_finished else None
    return dataclasses.replace(
        results, charts=list(tuning.charts()), findings=[tuning.finding()], preset=preset
    )


def _games(run: RunOnDisk, plan: StudyPlan, illustrate: Illustrate) -> StudyResults:
    """Gather what any study of pairs of games shows."""
    decided = decisions(run, plan)
    return StudyResults(
        plan,
        study_table(run, plan.name),
        charts=[ratio_chart(plan.name, decided)] if decided else [],
        has_own_answer=plan.is_adaptive,
        decisions=decided,
        samples=[own for own in sample_games(run, plan, illustrate) if own.illustration.pictures],
    )


def results_of(run: RunOnDisk, plan: StudyPlan, illustrate: Illustrate) -> StudyResults:
    results = STUDY_KINDS[plan.kind](run, plan, illustrate)
    return dataclasses.replace(
        results,
        set_up=set_up_of(run, plan, results.table),
        methods=methods_of(run, plan, results.table),
    )


STUDY_KINDS: dict[str, Callable[[RunOnDisk, StudyPlan, Illustrate], StudyResults]] = {
    "search": _searches,
    "match": _matches,
    "tournament": _tournament,
    "tune": _tuning,
}
