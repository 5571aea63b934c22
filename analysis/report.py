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
from analysis.loading import read_run
from analysis.run_format import CLAIMS, CONFIG, REPORT, check_no_links, write_atomically
from analysis.study_charts import study_charts
from analysis.summaries import coverage, failures, study_table


@dataclasses.dataclass(frozen=True)
class Report:
    path: Path
    claims: list[Claim]
    coverage: pd.DataFrame
    warnings: list[str]


def write_report(folder: Path) -> Report:
    run = read_run(folder, for_report=True)
    check_no_links(folder)
    claims, covered = check_claims(run), coverage(run)
    tables = {name: study_table(run, name) for name in run.manifest["studies"]}
    warnings = caveats(run, covered, tables)
    sections = {it.id: save_section(folder, f"claim.{it.id}", it.table, it.charts) for it in claims}
    studies = {
        name: save_section(folder, name, tables[name], study_charts(name, it["kind"], tables[name]))
        for name, it in run.manifest["studies"].items()
    }

    verdicts = [
        {
            name: getattr(claim, name)
            for name in ("id", "verdict", "statement", "prediction", "rule")
        }
        | {"cut_short": claim.cut_short, "parts": [dataclasses.asdict(it) for it in claim.parts]}
        for claim in claims
    ]
    write_atomically(folder / CLAIMS, json.dumps(verdicts, indent=2, allow_nan=False).encode())
    config = folder / CONFIG
    html = page.render(
        "report.html",
        run=run,
        claims=claims,
        sections=sections,
        studies=studies,
        coverage=covered,
        errors=failures(run),
        warnings=warnings,
        # A link could bring any file of the reader's into a page that they then pass on.
        config=config.read_text("utf-8", "replace")
        if config.is_file() and not config.is_symlink()
        else "",
    )
    write_atomically(folder / REPORT, html.encode())
    return Report(folder / REPORT, claims, covered, warnings)


def save_section(folder: Path, name: str, table: pd.DataFrame, charts: list[Chart]) -> page.Section:
    """Save a table and its figures."""
    csv = f"tables/{name}.csv"
    write_atomically(folder / csv, _as_csv(table).encode())
    figures = []
    for chart in (readable(chart) for chart in charts if not chart.points.empty):
        files = render(chart)
        for suffix, content in files.items():
            write_atomically(folder / "figures" / f"{chart.name}.{suffix}", content)
        figures.append(page.Picture(f"figures/{chart.name}", chart.caption, files["svg"]))
    return page.Section(table, csv, figures)


def _as_csv(table: pd.DataFrame) -> str:
    """A spreadsheet would run text that starts like a formula, unless an apostrophe precedes it."""

    def defused(value: object) -> object:
        return (
            f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value
        )

    texts = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    safe = table.assign(**{name: table[name].astype(object).map(defused) for name in texts})
    return str(safe.rename(columns=defused).to_csv(index=False))
