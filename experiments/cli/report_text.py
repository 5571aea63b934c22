"""Print a report's verdicts and findings, in lines short enough to read."""

import re
import shlex
import shutil
import textwrap

from rich.console import Console
from rich.text import Text

from analysis.claims.verdicts import Claim
from analysis.findings.finding import Finding
from analysis.report.comparison import Comparison
from analysis.report.study_kinds import StudyResults
from analysis.report.table_text import as_text
from analysis.report.writing import Report
from analysis.runs.format import FAULTS
from analysis.tables.summaries import interval_columns
from analysis.tables.tournaments import FAULT_COLUMNS, Event
from analysis.wording import printable
from experiments.cli.printing import print_table

_VERDICT_STYLES = {"holds": "green", "fails": "red", "inconclusive": "yellow"}
_WIDEST = 100
_MOST_ROWS, _MOST_NEAR_MISSES = 24, 2
_MOST_STANDINGS = 64


def print_report(report: Report) -> None:
    for warning in report.warnings:
        _say(warning, indent="")
    for claim in report.claims:
        _print_claim(claim)
    for name, study in report.own_studies.items():
        _print_study(name, study)
        if study.preset:
            override = shlex.quote(f"agent={report.path.parent / study.preset}")
            print(printable(f"  To use the winner: {override}"))
        for sentence in report.near_misses.get(name, [])[:_MOST_NEAR_MISSES]:
            _say(sentence)
    if report.lacks_a_claim:
        print("\nNo claim applies to these studies; `hypotheses` in a config states your own.")
    if report.evidence:
        print("\nThe report has the findings of the studies behind these claims.")
    print(f"\nReport: {report.path.absolute()}")


def print_comparison(comparison: Comparison) -> None:
    for warning in comparison.warnings:
        _say(warning, indent="")
    rows = [
        [claim_id, *(by_run[name].verdict if name in by_run else "-" for name in comparison.names)]
        for claim_id, by_run in comparison.claims.items()
    ]
    if rows:
        print_table(["claim", *comparison.names], rows)
    for sentence in comparison.notes:
        _say(sentence, indent="")
    for finding in comparison.differences.values():
        print("\n" + printable(f"{finding.title}:"))
        _print_finding(finding, with_table=True)
    for study, by_run in comparison.tunings.items():
        for name, sentences in by_run.items():
            print(printable(f"{study} in {name}:"))
            print("\n".join(f"  {printable(sentence)}" for sentence in sentences))
    print(f"\nReport: {comparison.path.absolute()}")


def _lines(text: str, indent: str) -> str:
    glue = "\N{NO-BREAK SPACE}"  # an interval stays on one line
    text = re.sub(r" \(95%: [^()]*\)", lambda found: found[0].replace(" ", glue), printable(text))
    return textwrap.fill(
        text,
        min(shutil.get_terminal_size((_WIDEST, 24)).columns, _WIDEST),
        initial_indent=indent,
        subsequent_indent=indent + "  ",
        break_long_words=False,
        break_on_hyphens=False,
    ).replace(glue, " ")


def _say(text: str, indent: str = "  ") -> None:
    print(_lines(text, indent))


def _print_claim(claim: Claim) -> None:
    when = {True: ", stated before the run", False: ", stated after rows existed", None: ""}
    head = Text(_lines(f"{claim.id}  {claim.verdict_text}{when[claim.stated_before_rows]}", ""))
    start = len(claim.id) + 2
    head.stylize(_VERDICT_STYLES[claim.verdict], start, start + len(claim.verdict))
    Console().print(head, soft_wrap=True)
    first, *others = claim.parts
    _say(f"{first.scope}: {first.measurement}" + (f".{claim.left_out}" if claim.left_out else ""))
    for part in others:
        if part.scope == "on average" or not first.samples:  # the first then says too little
            _say(f"{part.verdict}, {part.scope}: {part.measurement}")


def _print_study(name: str, study: StudyResults) -> None:
    for event in study.events:
        _print_event(name, event)
    if study.decisions:
        print()
        decided = [(test.match, test.word, test.sentence) for test in study.decisions]
        print_table([name, "SPRT", ""], decided)
    if study.findings:
        print(f"\n{name}:")
    for finding in study.findings:
        _print_finding(finding, with_table=not study.events)
    if study.findings and study.left_out:
        _say(study.left_out)


def _print_finding(finding: Finding, with_table: bool) -> None:
    for sentence in finding.sentences:
        _say(sentence)
    if with_table and finding.needs_table and len(finding.table) <= _MOST_ROWS:
        text = as_text(finding.table)
        heads = [re.sub("^(agent|game) ", "", head) for head in text.heads]
        print_table(heads, text.rows, indent=4)


def _print_event(study: str, event: Event) -> None:
    shown = ["name", "elo", "elo_low", "elo_high", "wins", "draws", "losses", "depth"]
    if event.left_out:
        shown[4:4] = [column for column in FAULT_COLUMNS if event.standings[column].any()]
    shown += [fault for fault in (*FAULTS, "late_moves") if fault in event.standings]
    text = as_text(event.standings[shown], _MOST_STANDINGS)
    heads, rows = list(text.heads), text.rows
    if event.baseline:
        direct = event.against_baseline()
        elos = as_text(direct[interval_columns(direct, "elo")], len(direct)).rows
        said = {
            name: f"{word}, {elo}"
            for name, word, (elo,) in zip(direct["name"], direct["verdict"], elos, strict=True)
        }
        heads.append(f"its match with {event.baseline}")
        rows = [(*row, said.get(row[0], "")) for row in rows]
    print("\n" + printable(f"{study}: {event.name}"))
    print_table(heads, rows)
    if text.total > len(rows):
        print(f"These are the first {len(rows)} of {text.total:,}. The run's tables have them all.")
