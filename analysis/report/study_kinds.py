"""What a report shows of each kind of study."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping

import pandas as pd

from analysis.figures.charts import Chart
from analysis.figures.study_charts import study_charts
from analysis.findings import grid_finders, search_finders
from analysis.findings.finding import Finding
from analysis.findings.predictions import with_predictions
from analysis.findings.tuning import TuningResults
from analysis.report.faults import Faults
from analysis.report.findings.passages import Passage
from analysis.report.findings.sprt import decision_text, ratio_chart
from analysis.report.findings.tuning_charts import tuning_charts
from analysis.report.set_up import set_up_of
from analysis.runs.format import TUNED
from analysis.runs.loading import RunOnDisk
from analysis.runs.manifest import StudyPlan
from analysis.tables.move_sums import moves_of
from analysis.tables.sprt_decisions import decisions
from analysis.tables.tournaments import Event, events
from analysis.wording import left_out_note


@dataclasses.dataclass
class StudyResults:
    """All that a report says of one study. It has only its table until `add_findings`."""

    plan: StudyPlan
    table: pd.DataFrame  # a row for each cell
    #: Each makes some of its charts, which can wait until the answer has been given.
    charters: list[Callable[[], Iterable[Chart]]] = dataclasses.field(default_factory=list)
    heading: str = "Study"
    findings: list[Passage] = dataclasses.field(default_factory=list)
    events: list[Event] = dataclasses.field(default_factory=list)
    decisions: list[str] = dataclasses.field(default_factory=list)
    set_up: str = ""  # what was run, in a sentence
    short_set_up: str = ""  # without the axes that its effects name
    preset: str | None = None  # the path, in the run folder, of an agent that the study found

    @property
    def has_own_answer(self) -> bool:
        """Say whether the study answers a question of its own, whether or not a claim applies."""
        return self.plan.is_adaptive or self.plan.kind in ("tournament", "tune")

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


def _grid(run: RunOnDisk, results: StudyResults, faults: Faults) -> None:
    plan, table = results.plan, results.table

    def charts() -> list[Chart]:
        cells = with_predictions(table, run.traits)
        return study_charts(plan.name, plan.trial_kind, cells, run.traits, plan.layout)

    results.charters.append(charts)
    # A sequential test stops on a streak, so its scores are not fit to compare.
    if not plan.is_adaptive:
        _find(results, grid_finders(run, plan, table), faults)


def _tournament(run: RunOnDisk, results: StudyResults, faults: Faults) -> None:
    plan = results.plan
    _find(results, search_finders(run, plan), faults)
    with faults.making(f"the standings of {plan.name}"):
        results.events.extend(events(run.rows_of(plan), moves_of(run), plan.baseline))
    results.heading = "Gauntlet" if any(event.hosts for event in results.events) else "Tournament"


def _tuning(run: RunOnDisk, results: StudyResults, faults: Faults) -> None:
    tuning = TuningResults(run, results.plan, results.table)
    _find(results, {"answer": tuning.finding}, faults)
    results.charters.append(lambda: tuning_charts(tuning))
    results.preset = f"{TUNED}/{results.plan.name}.yaml" if tuning.is_finished else None
    results.heading = "Tuning"


def _find(
    results: StudyResults, finders: Mapping[str, Callable[[], Finding | None]], faults: Faults
) -> None:
    for name, find in finders.items():
        with faults.making(f"the {name} of {results.plan.name}"):
            if finding := find():
                results.findings.append(Passage(finding))


def add_findings(run: RunOnDisk, results: StudyResults, faults: Faults) -> None:
    """Add all that its kind of study shows, to results that have only their table."""
    plan, table = results.plan, results.table
    if table.empty:
        return
    if plan.trial_kind == "match" and not plan.tuning:
        with faults.making(f"the sequential tests of {plan.name}"):
            if decided := decisions(run, plan):
                results.decisions.extend(map(decision_text, decided))
                results.charters.append(lambda: [ratio_chart(plan.name, decided)])
    STUDY_KINDS[plan.kind](run, results, faults)
    with faults.making(f"the description of {plan.name}"):
        axes = [effect.axis for found in results.findings for effect in found.effects]
        results.set_up = set_up_of(run, plan, table)
        results.short_set_up = set_up_of(run, plan, table, axes)


#: What each kind of study adds to its results.
STUDY_KINDS = {"search": _grid, "match": _grid, "tournament": _tournament, "tune": _tuning}
