"""A run's tables, figures, verdicts and page, from its stored rows alone."""

import dataclasses
import json
from pathlib import Path

import pandas as pd

from analysis import page
from analysis.caveats import caveats
from analysis.charts import Chart, readable, render
from analysis.claims import check_claims
from analysis.claims.verdicts import Claim
from analysis.loading import load_run
from analysis.run_format import CLAIMS, CONFIG, REPORT, write_atomically
from analysis.study_charts import study_charts
from analysis.summaries import coverage, study_table


@dataclasses.dataclass(frozen=True)
class Report:
    path: Path
    claims: list[Claim]
    coverage: pd.DataFrame
    warnings: list[str]


def write_report(folder: Path) -> Report:
    run = load_run(folder)
    claims, covered = check_claims(run), coverage(run)
    tables = {name: study_table(run, name) for name in run.manifest["studies"]}
    warnings = caveats(run, covered, tables)

    sections = {}
    for claim in claims:
        sections[claim.id] = _section(folder, f"claim.{claim.id}", claim.table, claim.charts)
    studies = {}
    for name, study in run.manifest["studies"].items():
        charts = study_charts(name, study["kind"], tables[name])
        studies[name] = _section(folder, name, tables[name], charts)

    verdicts = [
        {
            name: getattr(claim, name)
            for name in ("id", "verdict", "statement", "prediction", "rule")
        }
        | {"cut_short": claim.cut_short, "parts": [dataclasses.asdict(it) for it in claim.parts]}
        for claim in claims
    ]
    write_atomically(folder / CLAIMS, json.dumps(verdicts, indent=2, allow_nan=False).encode())
    config = (folder / CONFIG).read_text("utf-8", "replace") if (folder / CONFIG).is_file() else ""
    html = page.render(run, claims, sections, studies, covered, warnings, config)
    write_atomically(folder / REPORT, html.encode())
    return Report(folder / REPORT, claims, covered, warnings)


def _section(folder: Path, name: str, table: pd.DataFrame, charts: list[Chart]) -> page.Section:
    """Save a table and its figures."""
    csv = f"tables/{name}.csv"
    write_atomically(folder / csv, table.to_csv(index=False).encode())
    figures = []
    for chart in (readable(chart) for chart in charts if not chart.points.empty):
        files = render(chart)
        for suffix, content in files.items():
            write_atomically(folder / "figures" / f"{chart.name}.{suffix}", content)
        figures.append(page.Picture(f"figures/{chart.name}", chart.caption, files["svg"]))
    return page.Section(table, csv, figures)
