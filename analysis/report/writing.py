"""A run's tables, figures, verdicts and page, from its stored rows alone."""

import dataclasses
import json
import shlex
from pathlib import Path

import pandas as pd

from analysis.claims import check_claims, studies_for
from analysis.claims.verdicts import Claim
from analysis.figures.study_charts import study_charts
from analysis.replays.stored_games import sample_games
from analysis.report import table_text as page
from analysis.report.data_warnings import caveats
from analysis.report.sections import Section, save_section
from analysis.report.viewer import viewer_data
from analysis.runs.format import CLAIMS, CONFIG, REPORT, check_no_links, write_atomically
from analysis.runs.loading import Run, read_run
from analysis.tables.search_costs import overshoot
from analysis.tables.sprt_decisions import Decision, decisions, ratio_chart
from analysis.tables.summaries import coverage, failures, study_table
from analysis.tables.tournaments import Event, event_charts, events

_IN_JSON = ("id", "verdict", "statement", "prediction", "rule", "cut_short", "findings")


@dataclasses.dataclass(frozen=True)
class Report:
    path: Path
    claims: list[Claim]
    tournaments: dict[str, list[Event]]
    decisions: dict[str, list[Decision]]
    coverage: pd.DataFrame
    warnings: list[str]


def write_report(folder: Path) -> Report:
    run = read_run(folder, for_report=True)
    check_no_links(folder)
    plans = run.manifest["studies"]
    claims, covered = check_claims(run), coverage(run)
    tables = {name: study_table(run, name) for name in plans}
    report = Report(
        folder / REPORT,
        claims,
        {name: _events(run, name) for name, plan in plans.items() if "agents" in plan},
        {name: decisions(run, name) for name, plan in plans.items() if "sprt" in plan},
        covered,
        caveats(run, covered, tables),
    )
    commands = {claim.id: _command(run, claim) for claim in claims}
    verdicts = [
        {name: getattr(claim, name) for name in _IN_JSON}
        | {"command": commands[claim.id], "parts": [dataclasses.asdict(it) for it in claim.parts]}
        for claim in claims
    ]
    write_atomically(folder / CLAIMS, json.dumps(verdicts, indent=2, allow_nan=False).encode())
    config = folder / CONFIG
    html = page.render(
        "report.html",
        run=run,
        report=report,
        commands=commands,
        sections={
            it.id: save_section(folder, f"claim.{it.id}", it.table, it.charts, it.more_tables)
            for it in claims
        },
        behind_claims=[name for name in plans if _is_behind_a_claim(run, report, name)],
        studies={name: _study_section(folder, run, report, name, tables[name]) for name in plans},
        events={
            name: [
                _event_section(folder, f"{name}.{number}", it) for number, it in enumerate(own, 1)
            ]
            for name, own in report.tournaments.items()
        },
        overshoot=save_section(folder, "run.overshoot", late, [])
        if len(late := overshoot(run))
        else None,
        samples={
            name: [viewer_data(record) for record in sample_games(run, name)]
            for name, plan in plans.items()
            if plan["kind"] == "match"
        },
        errors=failures(run),
        # A link could bring any file of the reader's into a page that they then pass on.
        config=config.read_text("utf-8", "replace")
        if config.is_file() and not config.is_symlink()
        else "",
    )
    write_atomically(report.path, html.encode())
    return report


def _events(run: Run, study: str) -> list[Event]:
    own = run.of_studies([study])
    return list(events(own.games, own.moves, run.manifest["studies"][study].get("baseline")))


def _command(run: Run, claim: Claim) -> str:
    """It runs the claim's studies again. One that names the config is typed in the folder."""
    studies = studies_for(run, claim.id)
    some = [f"studies={','.join(studies)}"] * (len(studies) < len(run.manifest["studies"]))
    from_config = shlex.join(["plylab", "run", CONFIG, *some, "out=again"])
    return str(run.manifest.get("commands", {}).get(claim.id, from_config))


def _is_behind_a_claim(run: Run, report: Report, study: str) -> bool:
    plan = run.manifest["studies"][study]
    is_plain = not {"agents", "sprt"} & set(plan)
    return is_plain and any(claim.id in plan.get("claims", ()) for claim in report.claims)


def _study_section(
    folder: Path, run: Run, report: Report, name: str, table: pd.DataFrame
) -> Section:
    """A claim or a tournament draws its own figures."""
    plan = run.manifest["studies"][name]
    is_drawn = "agents" in plan or _is_behind_a_claim(run, report, name)
    charts = [] if is_drawn else study_charts(name, plan["kind"], table)
    if report.decisions.get(name):
        charts.insert(0, ratio_chart(name, report.decisions[name]))
    return save_section(folder, name, table, charts)


def _event_section(folder: Path, stem: str, event: Event) -> Section:
    more = {"cross_table": event.cross_table.reset_index()}
    if event.baseline:
        more = {"against_baseline": event.against_baseline(), **more}
    return save_section(folder, stem, event.standings, event_charts(stem, event), more)
