"""Write a run's tables, figures, verdicts and page, from its stored rows alone."""

import dataclasses
import json
import shlex
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from analysis.claims import check_claims, studies_for
from analysis.claims.feeding import claims_fed
from analysis.claims.verdicts import Claim
from analysis.replays.stored_games import Illustrate
from analysis.report import opening
from analysis.report.data_warnings import data_warnings
from analysis.report.feedback import write_feedback
from analysis.report.forfeits import forfeits
from analysis.report.outputs import Outputs
from analysis.report.pages import render_page, swept
from analysis.report.sections import Exports, Section, SectionWriter
from analysis.report.study_kinds import StudyResults, results_of
from analysis.report.viewer import viewer_data
from analysis.runs.format import CLAIMS, CONFIG, REPORT, Layout, check_no_links, write_atomically
from analysis.runs.loading import Run, RunOnDisk
from analysis.tables.search_costs import overshoot
from analysis.tables.summaries import coverage, failures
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
    path: Path
    claims: list[Claim]  # the user's hypotheses first
    studies: dict[str, StudyResults]
    #: These studies are there for a claim or a hypothesis, which gives their answer.
    evidence: list[str]
    coverage: pd.DataFrame
    warnings: list[str]

    @property
    def own_studies(self) -> dict[str, StudyResults]:
        return {name: study for name, study in self.studies.items() if name not in self.evidence}

    @property
    def shown_claims(self) -> list[Claim]:
        """Leave out a claim whose own setting was not run, unless a study asked for it."""
        asked = {name for own in self.studies.values() for name in own.plan.named_claims or ()}
        return [claim for claim in self.claims if claim.parts[0].has_run or claim.id in asked]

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


def write_report(folder: Path, illustrate: Illustrate, exports: Exports, cores: int) -> Report:
    """Write the report into the run folder. `illustrate` draws its sample games."""
    run = RunOnDisk(folder)
    check_no_links(folder)
    outputs = Outputs(folder, run.studies)
    with SectionWriter(outputs, exports, cores) as writer:
        claims = check_claims(run)
        of_claims = {  # whose figures are drawn while the studies are summed up
            claim.id: writer.save(
                f"claim.{claim.id}",
                claim.table,
                claim.charts,
                claim.more_tables,
                caption=claim.statement,
            )
            for claim in claims
        }
        pa.default_memory_pool().release_unused()  # or the claims' memory would stay with us
        report = _gathered(folder, run, claims, illustrate)
        sections = _saved_sections(writer, run, report, of_claims)
        write_feedback(outputs, folder, run, report.studies.values(), illustrate)
    commands = {claim.id: _command(run, claim) for claim in report.claims}
    verdicts = [
        {name: getattr(claim, name) for name in _IN_JSON}
        | {"command": commands[claim.id], "parts": list(map(dataclasses.asdict, claim.parts))}
        for claim in report.claims
    ]
    write_atomically(folder / CLAIMS, json.dumps(verdicts, indent=2, allow_nan=False).encode())
    html = render_page(
        "report.html",
        [run.manifest],
        run=run,
        report=report,
        commands=commands,
        heading=opening.heading,
        anchor=opening.claim_anchor,
        sentences=opening.opening_sentences(
            report.shown_claims,
            report.own_studies,
            len(report.studies) == len(report.own_studies) == 1,
        ),
        samples={name: list(map(viewer_data, own.samples)) for name, own in report.studies.items()},
        errors=failures(run),
        config=_config_text(folder / CONFIG),
        **sections,
    )
    write_atomically(report.path, html.encode())
    outputs.finish()
    return report


def _gathered(folder: Path, run: RunOnDisk, claims: list[Claim], illustrate: Illustrate) -> Report:
    covered = coverage(run)
    studies = {name: results_of(run, plan, illustrate) for name, plan in run.studies.items()}
    applied = {claim.id for claim in claims}
    evidence = [name for name, study in studies.items() if _is_evidence(run, study, applied)]
    warnings = data_warnings(run, covered, {name: study.table for name, study in studies.items()})
    return Report(folder / REPORT, claims, studies, evidence, covered, warnings)


def _is_evidence(run: Run, study: StudyResults, applied: set[str]) -> bool:
    fed = list(study.plan.named_claims or ())
    if len(run.studies) > _FEW_STUDIES:
        fed += claims_fed(run, study.plan, study.table)
    return not study.has_own_answer and not applied.isdisjoint(fed)


def _saved_sections(
    writer: SectionWriter, run: Run, report: Report, claims: dict[str, Section]
) -> dict[str, Any]:
    """Save the other tables and figures, and return them all for the page."""
    studies = {name: _study_section(writer, run, report, name) for name in report.studies}
    events = {
        name: [
            _event_section(writer, f"{name}.{number}", event)
            for number, event in enumerate(study.events, 1)
        ]
        for name, study in report.studies.items()
    }
    claims_shown = {claim.id: claims[claim.id] for claim in report.shown_claims}
    hypotheses = [claim.id for claim in report.claims if claim.stated_before_rows is not None]
    own = [section for name in report.own_studies for section in (*events[name], studies[name])]
    late = overshoot(run)
    if len(forfeited := forfeits(run)):
        writer.table("run.forfeits", forfeited)
    return {
        "claim_sections": claims,
        "study_sections": studies,
        "event_sections": events,
        "leading_figures": opening.opening_figures(claims_shown, hypotheses, own),
        "overshoot": writer.table("run.overshoot", late) if len(late) else None,
    }


def _study_section(writer: SectionWriter, run: Run, report: Report, name: str) -> Section:
    study = report.studies[name]
    # A claim draws the figures of the studies that name it, unless the user laid one out.
    is_drawn = not (name in report.evidence and study.plan.named_claims)
    charts = study.charts if is_drawn or study.plan.layout != Layout() else []
    if charts:
        effects = (finding.chart for finding in study.findings if finding.chart)
        charts = [*charts, *(chart.replaced(name=f"{name}.{chart.name}") for chart in effects)]
    tables = {finding.name: finding.table for finding in study.findings if len(finding.table)}
    shown = swept(run.manifest["counters"], study.table)
    writer.paragraph(f"{name}.methods", study.methods)
    return writer.save(name, study.table, charts, tables, shown, study.set_up)


def _event_section(writer: SectionWriter, stem: str, event: Event) -> Section:
    more = {"cross_table": event.cross_table.reset_index()}
    if event.baseline:
        more = {"against_baseline": event.against_baseline(), **more}
    return writer.save(
        stem,
        event.standings,
        event_charts(stem, event),
        more,
        caption=f"A tournament on {event.name}.",
    )


def _config_text(path: Path) -> str:
    """Read the config. A link is not followed: it could leak a reader's file into the page."""
    return path.read_text("utf-8", "replace") if path.is_file() and not path.is_symlink() else ""


def _command(run: Run, claim: Claim) -> str:
    """Return one that runs the claim's studies again. If it names the config, it runs in RUN."""
    studies = studies_for(run, claim.id)
    some = [f"studies={','.join(studies)}"] if len(studies) < len(run.studies) else []
    trust = ["--trust"] if run.manifest["plugins"] or run.manifest.get("engines") else []
    from_config = shlex.join(["plylab", "run", CONFIG, *some, "out=again", *trust])
    return str(run.manifest.get("commands", {}).get(claim.id, from_config))
