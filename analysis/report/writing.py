"""This module writes a run's tables, figures, verdicts and page, from its stored rows alone."""

import dataclasses
import json
import shlex
from pathlib import Path

import pandas as pd

from analysis.claims import check_claims, studies_for
from analysis.claims.verdicts import Claim
from analysis.replays.stored_games import Illustrate
from analysis.report.data_warnings import data_warnings
from analysis.report.pages import render_page
from analysis.report.sections import Section, save_section
from analysis.report.study_kinds import STUDY_KINDS, StudyResults
from analysis.report.viewer import viewer_data
from analysis.runs.format import CLAIMS, CONFIG, REPORT, check_no_links, write_atomically
from analysis.runs.loading import Run, open_run
from analysis.tables.search_costs import overshoot
from analysis.tables.summaries import coverage, failures
from analysis.tables.tournaments import Event, event_charts

_IN_JSON = ("id", "verdict", "statement", "prediction", "rule", "cut_short", "failed", "findings")


@dataclasses.dataclass(frozen=True)
class Report:
    path: Path
    claims: list[Claim]
    studies: dict[str, StudyResults]
    coverage: pd.DataFrame
    warnings: list[str]

    @property
    def has_an_answer(self) -> bool:
        return bool(self.claims) or any(study.has_own_answer for study in self.studies.values())

    def is_behind_a_claim(self, study: StudyResults) -> bool:
        """Say whether the study is there for a claim, which then draws the figures."""
        named = study.plan.named_claims or ()
        return not study.has_own_answer and any(claim.id in named for claim in self.claims)


def write_report(folder: Path, illustrate: Illustrate) -> Report:
    """Write the report into the run folder. `illustrate` draws its sample games."""
    run = open_run(folder)
    check_no_links(folder)
    claims, covered = check_claims(run), coverage(run)
    studies = {
        name: STUDY_KINDS[plan.kind](run, plan, illustrate) for name, plan in run.studies.items()
    }
    tables = {name: study.table for name, study in studies.items()}
    report = Report(folder / REPORT, claims, studies, covered, data_warnings(run, covered, tables))
    commands = {claim.id: _command(run, claim) for claim in claims}
    verdicts = [
        {name: getattr(claim, name) for name in _IN_JSON}
        | {"command": commands[claim.id], "parts": list(map(dataclasses.asdict, claim.parts))}
        for claim in claims
    ]
    write_atomically(folder / CLAIMS, json.dumps(verdicts, indent=2, allow_nan=False).encode())
    behind_claims = [name for name, study in studies.items() if report.is_behind_a_claim(study)]
    late = overshoot(run)
    html = render_page(
        "report.html",
        [run.manifest],
        run=run,
        report=report,
        commands=commands,
        claim_sections={claim.id: _claim_section(folder, claim) for claim in claims},
        behind_claims=behind_claims,
        study_sections={
            name: save_section(
                folder, name, study.table, [] if name in behind_claims else study.charts
            )
            for name, study in studies.items()
        },
        event_sections={
            name: [
                _event_section(folder, f"{name}.{number}", event)
                for number, event in enumerate(study.events, 1)
            ]
            for name, study in studies.items()
        },
        overshoot=save_section(folder, "run.overshoot", late, []) if len(late) else None,
        samples={name: list(map(viewer_data, study.samples)) for name, study in studies.items()},
        errors=failures(run),
        config=_config_text(folder / CONFIG),
    )
    write_atomically(report.path, html.encode())
    return report


def _config_text(path: Path) -> str:
    """Read the config. A link is not followed: it could leak a reader's file into the page."""
    return path.read_text("utf-8", "replace") if path.is_file() and not path.is_symlink() else ""


def _command(run: Run, claim: Claim) -> str:
    """Return one that runs the claim's studies again. If it names the config, it runs in RUN."""
    studies = studies_for(run, claim.id)
    some = [f"studies={','.join(studies)}"] if len(studies) < len(run.studies) else []
    from_config = shlex.join(["plylab", "run", CONFIG, *some, "out=again"])
    return str(run.manifest.get("commands", {}).get(claim.id, from_config))


def _claim_section(folder: Path, claim: Claim) -> Section:
    return save_section(folder, f"claim.{claim.id}", claim.table, claim.charts, claim.more_tables)


def _event_section(folder: Path, stem: str, event: Event) -> Section:
    more = {"cross_table": event.cross_table.reset_index()}
    if event.baseline:
        more = {"against_baseline": event.against_baseline(), **more}
    return save_section(folder, stem, event.standings, event_charts(stem, event), more)
