"""What a report shows of each kind of study."""

import dataclasses
from collections.abc import Callable, Mapping

import pandas as pd

from analysis.figures.charts import Chart
from analysis.figures.study_charts import study_charts
from analysis.findings import grid_finders, search_finders
from analysis.findings.finding import Finding
from analysis.findings.predictions import with_predictions
from analysis.findings.tuning import TuningResults
from analysis.replays.game_records import GameRecord
from analysis.replays.stored_games import Illustrate, sample_games
from analysis.report.faults import Faults
from analysis.report.findings.passages import Passage
from analysis.report.findings.sprt import decision_text, ratio_chart
from analysis.report.findings.tuning_charts import tuning_charts
from analysis.report.set_up import methods_of, set_up_of
from analysis.runs.format import TUNED
from analysis.runs.loading import RunOnDisk
from analysis.runs.manifest import StudyPlan
from analysis.tables.move_sums import moves_of
from analysis.tables.sprt_decisions import decisions
from analysis.tables.summaries import study_table
from analysis.tables.tournaments import Event, events
from analysis.wording import left_out_note


@dataclasses.dataclass(frozen=True)
class StudyResults:
    plan: StudyPlan
    table: pd.DataFrame  # a row for each cell
    charts: list[Chart] = dataclasses.field(default_factory=list)
    heading: str = "Study"
    findings: list[Passage] = dataclasses.field(default_factory=list)
    events: list[Event] = dataclasses.field(default_factory=list)
    decisions: list[str] = dataclasses.field(default_factory=list)
    samples: list[GameRecord] = dataclasses.field(default_factory=list)
    set_up: str = ""  # what was run, in a sentence
    short_set_up: str = ""  # without the axes that its effects name
    methods: str = ""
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


def _grid(run: RunOnDisk, results: StudyResults, faults: Faults) -> StudyResults:
    plan, table = results.plan, results.table
    with faults.making(f"the figures of {plan.name}"):
        cells = with_predictions(table, run.traits)
        results.charts.extend(
            study_charts(plan.name, plan.trial_kind, cells, run.traits, plan.layout)
        )
    # A sequential test stops on a streak, so its scores are not fit to compare.
    if not plan.is_adaptive:
        _find(results, grid_finders(run, plan, table), faults)
    return results


def _tournament(run: RunOnDisk, results: StudyResults, faults: Faults) -> StudyResults:
    plan = results.plan
    _find(results, search_finders(run, plan), faults)
    with faults.making(f"the standings of {plan.name}"):
        results.events.extend(events(run.rows_of(plan), moves_of(run), plan.baseline))
    is_gauntlet = any(event.hosts for event in results.events)
    return dataclasses.replace(results, heading="Gauntlet" if is_gauntlet else "Tournament")


def _tuning(run: RunOnDisk, results: StudyResults, faults: Faults) -> StudyResults:
    tuning = TuningResults(run, results.plan, results.table)
    _find(results, {"answer": tuning.finding}, faults)
    with faults.making(f"the figures of {results.plan.name}"):
        results.charts.extend(tuning_charts(tuning))
    preset = f"{TUNED}/{results.plan.name}.yaml" if tuning.is_finished else None
    return dataclasses.replace(results, heading="Tuning", preset=preset)


def _find(
    results: StudyResults, finders: Mapping[str, Callable[[], Finding | None]], faults: Faults
) -> None:
    for name, find in finders.items():
        with faults.making(f"the {name} of {results.plan.name}"):
            if finding := find():
                results.findings.append(Passage(finding))


def results_of(
    run: RunOnDisk, plan: StudyPlan, illustrate: Illustrate, faults: Faults
) -> StudyResults:
    results = StudyResults(plan, table := study_table(run, plan.name))
    if table.empty:
        return results
    if plan.trial_kind == "match" and not plan.tuning:
        with faults.making(f"the sequential tests of {plan.name}"):
            if decided := decisions(run, plan):
                results.decisions.extend(map(decision_text, decided))
                results.charts.append(ratio_chart(plan.name, decided))
        with faults.making(f"the sample games of {plan.name}"):
            games = sample_games(run, plan, illustrate)
            results.samples.extend(game for game in games if game.illustration.pictures)
    results = STUDY_KINDS[plan.kind](run, results, faults)
    with faults.making(f"the description of {plan.name}"):
        axes = [effect.axis for found in results.findings for effect in found.effects]
        return dataclasses.replace(
            results,
            set_up=set_up_of(run, plan, table),
            short_set_up=set_up_of(run, plan, table, axes),
            methods=methods_of(run, plan, table),
        )
    return results


STUDY_KINDS: dict[str, Callable[[RunOnDisk, StudyResults, Faults], StudyResults]] = {
    "search": _grid,
    "match": _grid,
    "tournament": _tournament,
    "tune": _tuning,
}
