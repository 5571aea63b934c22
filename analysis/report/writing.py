"""Write a run's tables, figures, verdicts and page, from its stored rows alone."""

import dataclasses
import json
import shlex
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import pyarrow as pa

from analysis.claims import checks_of, studies_for
from analysis.claims.advice import missing
from analysis.figures.charts import Chart
from analysis.replays.stored_games import Illustrate, sample_games
from analysis.report import opening
from analysis.report.claims.claim import Claim
from analysis.report.claims.texts import SHARED_CLAUSES
from analysis.report.data_warnings import data_warnings
from analysis.report.faults import Faults
from analysis.report.feedback import write_feedback
from analysis.report.findings.effects import effects_chart
from analysis.report.forfeits import forfeits
from analysis.report.outputs import Outputs
from analysis.report.pages import render_page, swept
from analysis.report.phrasing import clauses
from analysis.report.sections import Exports, Section, SectionWriter
from analysis.report.set_up import methods_of
from analysis.report.study_kinds import StudyResults, add_findings
from analysis.report.viewer import viewer_data
from analysis.runs.format import CLAIMS, CONFIG, REPORT, Layout, check_no_links, write_atomically
from analysis.runs.loading import Run, RunOnDisk
from analysis.tables.search_costs import overshoot
from analysis.tables.summaries import coverage, failures, study_table
from analysis.tables.tournaments import Event, event_charts
from analysis.wording import listed, plural

_IN_JSON = (
    *("id", "verdict", "verdict_text", "statement", "prediction", "rule"),
    *("cut_short", "failed", "findings", "stated_before_rows"),
)
#: In a run of more studies, those that feed a claim are left to it.
_FEW_STUDIES = 3


@dataclasses.dataclass(frozen=True)
class Report:
    """What a run found, for the terminal and for the page."""

    path: Path
    claims: list[Claim]  # the user's hypotheses first
    studies: dict[str, StudyResults]
    #: These studies are there for a claim or a hypothesis, which gives their answer.
    evidence: list[str]
    coverage: pd.DataFrame
    warnings: list[str]
    advice: str  # what to add, if the sweep nearly supports a claim

    @property
    def own_studies(self) -> dict[str, StudyResults]:
        return {name: study for name, study in self.studies.items() if name not in self.evidence}

    @property
    def shown_claims(self) -> list[Claim]:
        """List the theory's claims, and then the user's hypotheses.

        A claim whose own case was not run is left out, unless a study asked for it.
        """
        asked = {name for study in self.studies.values() for name in study.plan.named_claims or ()}
        shown = [claim for claim in self.claims if claim.outcome.has_run or claim.id in asked]
        return sorted(shown, key=lambda claim: bool(claim.outcome.hypothesis))

    @property
    def set_up(self) -> str:
        """Say what was run, in a sentence."""
        first, *others = self.studies.values()
        if not others:
            return first.set_up
        done = {"search": 0, "match": 0}
        for study, trials in zip(self.studies.values(), self.coverage["done"], strict=True):
            done[study.plan.trial_kind] += int(trials)
        counts = [(done["search"], "search"), (2 * done["match"], "game")]
        size = listed(plural(*count) for count in counts if count[0])
        return f"{len(self.studies)} studies ran {size}."


def write_report(
    folder: Path,
    illustrate: Illustrate,
    exports: Exports,
    helpers: Executor | None = None,
    on_answer: Callable[[Report], None] = lambda report: None,
) -> Report:
    """Write the report into the run folder. `illustrate` draws its sample games.

    `on_answer` is told as soon as the verdicts and the findings of its own studies are known.
    """
    run = RunOnDisk(folder)
    check_no_links(folder)
    outputs = Outputs(folder, run.studies)
    faults, claims, of_claims = Faults(), [], {}
    with SectionWriter(outputs, exports, faults, helpers) as writer:
        for claim in judged_claims(run, faults):
            charts = []
            with faults.making(f"the figures of {claim.id}"):
                charts = claim.charts  # which are drawn while the studies are summed up
            claims.append(claim)
            of_claims[claim.id] = writer.save(
                f"claim.{claim.id}", claim.table, charts, claim.more_tables, caption=claim.statement
            )
        pa.default_memory_pool().release_unused()  # or the claims' memory would stay with us
        report = _answered(folder, run, claims, faults)
        report.warnings.extend(faults.warnings)
        faults.warnings.clear()
        on_answer(report)
        saved = {
            name: _saved_study(writer, run, report, name, illustrate, faults)
            for name in report.studies
        }
        late = writer.table("run.overshoot", rows) if len(rows := overshoot(run)) else None
        if len(forfeited := forfeits(run)):
            writer.table("run.forfeits", forfeited)
        with faults.making("the pages of feedback"):
            write_feedback(outputs, folder, run, report.studies.values(), illustrate)
    report.warnings.extend(faults.warnings)
    commands = {claim.id: _command(run, claim) for claim in report.claims}
    verdicts = [
        {name: getattr(claim, name) for name in _IN_JSON}
        | {"command": commands[claim.id], "parts": claim.parts_in_words}
        for claim in report.claims
    ]
    write_atomically(folder / CLAIMS, json.dumps(verdicts, indent=2, allow_nan=False).encode())
    is_only_study = len(report.studies) == len(report.own_studies) == 1
    of_studies = [
        part for name in report.own_studies for part in (*saved[name].events, saved[name].section)
    ]
    html = render_page(
        "report.html",
        [run],
        run=run,
        report=report,
        commands=commands,
        lead_of=opening.lead_of,
        trust=_trust(run),
        anchor=opening.claim_anchor,
        sentences=opening.opening_sentences(report.shown_claims, report.own_studies, is_only_study),
        leading_figures=opening.opening_figures(report.shown_claims, of_claims, of_studies),
        claim_sections=of_claims,
        saved_studies=saved,
        overshoot=late,
        errors=failures(run),
        config=_config_text(folder / CONFIG),
    )
    write_atomically(report.path, html.encode())
    outputs.finish()
    return report


def judged_claims(run: Run, faults: Faults) -> Iterator[Claim]:
    for claim_id, judge in checks_of(run).items():
        claim = None
        with faults.making(f"the verdict on {claim_id}"):
            claim = Claim(outcome) if (outcome := judge()) else None
        if claim:
            yield claim


def _answered(folder: Path, run: RunOnDisk, claims: list[Claim], faults: Faults) -> Report:
    """Leave for later the findings that no verdict and no line of the answer needs."""
    covered = coverage(run)
    studies = {
        name: StudyResults(plan, study_table(run, name)) for name, plan in run.studies.items()
    }
    evidence = [name for name, study in studies.items() if _is_evidence(run, study, claims)]
    for name, study in studies.items():
        if not _can_wait(name, evidence, run):
            add_findings(run, study, faults)
    tables = {name: study.table for name, study in studies.items()}
    warnings = data_warnings(run, covered, tables, faults)
    judged = {claim.id for claim in claims if claim.outcome.has_run}
    lacking = (
        missing(study.table, judged, run.traits)
        for study in studies.values()
        if study.plan.named_claims is None and not study.has_own_answer
    )
    advice = clauses(list(filter(None, lacking))[:1], SHARED_CLAUSES)
    return Report(folder / REPORT, claims, studies, evidence, covered, warnings, advice)


def _can_wait(study: str, evidence: list[str], run: Run) -> bool:
    return study in evidence and len(run.studies) > 1


def _is_evidence(run: Run, study: StudyResults, claims: list[Claim]) -> bool:
    def is_fed(claim: Claim) -> bool:
        outcome = claim.outcome
        is_used = study.plan.name in outcome.studies and outcome.has_run
        return is_used and not outcome.hypothesis and len(run.studies) > _FEW_STUDIES

    named = study.plan.named_claims or ()
    return not study.has_own_answer and any(claim.id in named or is_fed(claim) for claim in claims)


class _SavedStudy(NamedTuple):
    section: Section
    events: list[Section]
    methods: str
    samples: list[dict[str, object]]  # a few of a match's games, for the page's viewer


def _saved_study(
    writer: SectionWriter,
    run: RunOnDisk,
    report: Report,
    name: str,
    illustrate: Illustrate,
    faults: Faults,
) -> _SavedStudy:
    study, plan = report.studies[name], run.studies[name]
    if _can_wait(name, report.evidence, run):
        add_findings(run, study, faults)
    # A claim draws the figures of the studies that name it, unless the user laid one out.
    is_drawn = not (name in report.evidence and plan.named_claims) or plan.layout != Layout()
    charts: list[Chart] = []
    for charter in study.charters if is_drawn else ():
        with faults.making(f"the figures of {name}"):
            charts += charter()
    if charts:
        charts += [effects_chart(name, found.effects) for found in study.findings if found.effects]
    tables = {finding.name: finding.table for finding in study.findings if len(finding.table)}
    shown = swept(run.manifest["counters"], study.table)
    section = writer.save(name, study.table, charts, tables, shown, study.set_up)
    numbered = enumerate(study.events, 1)
    events = [_event_section(writer, f"{name}.{number}", event) for number, event in numbered]

    methods, samples = "", []
    with faults.making(f"the methods of {name}"):
        methods = methods_of(run, plan, study.table)
    writer.paragraph(f"{name}.methods", methods)
    if plan.trial_kind == "match" and len(study.table) and not plan.tuning:
        with faults.making(f"the sample games of {name}"):
            games = sample_games(run, plan, illustrate)
            samples = [viewer_data(game) for game in games if game.illustration.pictures]
    return _SavedStudy(section, events, methods, samples)


def _event_section(writer: SectionWriter, stem: str, event: Event) -> Section:
    more = {"cross_table": event.cross_table.reset_index()}
    if event.baseline:
        more = {"against_baseline": event.against_baseline(), **more}
    caption = f"A {'gauntlet' if event.hosts else 'tournament'} on {event.name}."
    return writer.save(stem, event.standings, event_charts(stem, event), more, caption=caption)


def _config_text(path: Path) -> str:
    """Read the config. A link is not followed: it could leak a reader's file into the page."""
    return path.read_text("utf-8", "replace") if path.is_file() and not path.is_symlink() else ""


def _trust(run: Run) -> str:
    return " --trust" * bool(run.manifest["plugins"] or run.manifest.get("engines"))


def _command(run: Run, claim: Claim) -> str:
    """Return one that runs the claim's studies again. If it names the config, it runs in RUN."""
    studies = studies_for(run, claim.id)
    some = [f"studies={','.join(studies)}"] if len(studies) < len(run.studies) else []
    from_config = shlex.join(["plylab", "run", CONFIG, *some, "out=again"]) + _trust(run)
    return str(run.manifest.get("commands", {}).get(claim.id, from_config))
