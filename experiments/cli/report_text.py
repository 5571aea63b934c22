"""Print a report's verdicts and findings, in lines short enough to read."""

import math
import re
import shlex
import shutil
import textwrap
from typing import Any

from rich.console import Console
from rich.text import Text

from analysis.claims.verdicts import INCONCLUSIVE, Claim
from analysis.findings.finding import Finding
from analysis.report.comparison import Comparison
from analysis.report.study_kinds import StudyResults
from analysis.report.table_text import TableText, as_text
from analysis.report.writing import Report
from analysis.runs.format import FAULTS
from analysis.tables.summaries import interval_columns
from analysis.tables.tournaments import FAULT_COLUMNS, Event
from analysis.wording import printable
from experiments.cli.printing import print_table

_VERDICT_STYLES = {"holds": "green", "fails": "red", "inconclusive": "yellow"}
_WIDEST = 88
#: Beside its effects, a grid shows each cell if it has so few; or with one axis, so many.
_FEW_CELLS, _CELLS_OF_A_LADDER, _MOST_ROWS = 6, 12, 24
_MOST_STANDINGS = 64


def print_report(report: Report) -> None:
    """Say what was run, then the answer, and then the verdicts. The report has the rest."""
    is_one_study = len(report.studies) == 1
    _say(report.set_up, indent="")
    for name, study in report.own_studies.items():
        if not is_one_study:
            print()
            _say(f"{name}: {study.set_up}", indent="")
        _print_study(study)
        if study.preset:
            override = shlex.quote(f"agent={report.path.parent / study.preset}")
            print(printable(f"  To use the winner: {override}"))
    if report.warnings:
        print()
    for warning in report.warnings:
        _say(warning, indent="")
    if claims := report.shown_claims:
        print()
    for claim in claims:
        _print_claim(claim)
    if any(re.search(r"\bb = ", claim.evidence) for claim in claims):
        print("(b is the number of moves in each position, and d the depth.)")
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
    when = ", stated after rows existed" if claim.stated_before_rows is False else ""
    text = f'{claim.id}  {claim.verdict_text}{when}: "{claim.statement}" {claim.evidence}'
    if claim.verdict == INCONCLUSIVE and claim.gist and (why := claim.why_inconclusive):
        text += f" {why[0].upper()}{why[1:]}."
    lines, start = Text(_lines(text, "")), len(claim.id) + 2
    lines.stylize(_VERDICT_STYLES[claim.verdict], start, start + len(claim.verdict))
    Console().print(lines, soft_wrap=True)
    first, *others = claim.parts
    for part in others:
        differs = part.scope == "on average" and part.verdict != first.verdict
        if differs or not first.samples:  # the first then says too little
            _say(f"{part.verdict}, {part.scope}: {part.measurement}")


def _print_study(study: StudyResults) -> None:
    for event in study.events:
        _print_event(event, is_named=len(study.events) > 1)
    for test in study.decisions:
        print()
        _say(f"SPRT, {test.match}: {test.word}. {test.sentence}")
    findings = {finding.name: finding for finding in study.findings}
    if effects := findings.get("effects"):
        is_ladder = effects.table["axis"].nunique() == 1 and "growth" not in findings
        cells = findings.get("grid")
        if cells and len(cells.table) > (_CELLS_OF_A_LADDER if is_ladder else _FEW_CELLS):
            del findings["grid"]
        if not study.plan.is_sampled:  # whose answer that is
            findings.pop("best", None)
    elif "growth" in findings and len(study.table) > _CELLS_OF_A_LADDER:
        findings.pop("grid", None)
    has_table = True
    for finding in findings.values():
        has_table = _print_finding(finding, finding.name != "limits", has_table) or (
            has_table and not finding.sentences
        )
    if study.findings and study.left_out:
        _say(study.left_out)


def _print_finding(finding: Finding, with_table: bool, follows_a_table: bool = False) -> bool:
    """Say whether it ended with a table."""
    table, sentences = finding.brief, finding.remarks
    if table is None:
        is_shown = with_table and finding.needs_table and len(finding.table) <= _MOST_ROWS
        table, sentences = finding.table if is_shown else None, finding.sentences
    if table is not None:
        print()
        _print_aligned(as_text(table))
    if sentences and (table is not None or follows_a_table):
        print()
    for sentence in sentences:
        _say(sentence)
    return table is not None and not sentences


def _print_aligned(text: TableText) -> None:
    """Set numbers flush right. A first column that is too wide takes a line of its own."""
    heads = [re.sub("^(agent|game) ", "", head).replace("elo", "Elo") for head in text.heads]
    rows = [heads, *([printable(cell).replace("−", "-") for cell in row] for row in text.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lead = 0  # so many columns go on a line above
    while 2 + sum(widths[lead:]) + 2 * len(widths[lead + 1 :]) > _WIDEST and lead < 2:
        if text.numeric[lead] or lead + 1 == len(widths):
            break
        lead += 1
    for row in rows:
        cells = [
            cell.rjust(width) if is_number and "(" not in head else cell.ljust(width)
            for cell, width, is_number, head in zip(row, widths, text.numeric, heads, strict=True)
        ]
        if any(row[:lead]):
            _say(" ".join(filter(None, row[:lead])))
        print(("  " + "    " * bool(lead) + "  ".join(cells[lead:])).rstrip())


def _print_event(event: Event, is_named: bool) -> None:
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
            match["name"]: _one_sided(match) or f"{match['verdict']}, {elo}"
            for match, (elo,) in zip(direct.to_dict("records"), elos, strict=True)
        }
        heads.append(f"its match with {event.baseline}")
        rows = [(*row, said.get(row[0], "")) for row in rows]
    print()
    if is_named:
        _say(f"On {event.name}:", indent="")
    _print_aligned(TableText(heads, [*text.numeric, False][: len(heads)], rows, text.total))
    _say(f"Elo is counted from {event.baseline or 'the mean of all'}.")
    if event.standings[["elo_low", "elo_high"]].abs().eq(math.inf).any(axis=None):
        _say("∞ means that the games set no bound, as when one side won them all.")
    if text.total > len(rows):
        print(f"These are the first {len(rows)} of {text.total:,}. The run's tables have them all.")


def _one_sided(match: dict[str, Any]) -> str:
    """Say so if one side won every game, and yet they are too few for a verdict."""
    wins, losses = match["wins"], match["losses"]
    if match["verdict"] in ("stronger", "weaker") or match["draws"] or bool(wins) == bool(losses):
        return ""
    return f"{'won' if wins else 'lost'} all {wins + losses:,}, too few to judge"
