"""Print a report's verdicts and findings, on one screen. The report has the rest."""

import contextlib
import math
import re
import shlex
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import pandas as pd
from rich.console import Console
from rich.text import Text

from analysis.claims.outcomes import AVERAGE
from analysis.claims.rules import FAILS
from analysis.findings.effects import Effect
from analysis.report.claims.claim import Claim
from analysis.report.comparison import Comparison
from analysis.report.findings.effects import cautions_on, effects_table, remarks_on, strongest
from analysis.report.opening import lead_of
from analysis.report.study_kinds import StudyResults
from analysis.report.table_text import TableText, as_text
from analysis.report.writing import Report
from analysis.runs.format import FAULTS
from analysis.tables.summaries import interval_columns
from analysis.tables.tournaments import FAULT_COLUMNS, Event
from analysis.vocabulary import MOVE_COSTS
from analysis.wording import listed, plural, printable
from experiments.cli.screen import aligned, print_table

_VERDICT_STYLES = {"holds": "green", "fails": "red", "inconclusive": "yellow"}
_WIDEST, _SCREEN_LINES = 100, 24
#: A claim's label has its own column up to this width. A longer one takes a line.
_WIDEST_LABEL = 32
_LONGEST_GIST = 130  # on a screen that is full
_MOST_ROWS, _MOST_STANDINGS = 24, 64
#: While the screen has room, these are given in full, in this order.
_BY_WORTH = ("verdicts", "growth", "limits", "effects", "set-up", "grid", "remarks", "table")


class _Block(NamedTuple):
    lines: Sequence[str]
    in_full: Sequence[str] = ()  # which take their place, if there is room
    worth: str = _BY_WORTH[-1]


class TerminalAnswer:
    """It prints all that it can before the figures are drawn, and the rest once they are."""

    def begin(self, report: Report) -> None:
        self._warnings_said = len(report.warnings)
        text = Text("\n".join(_answer_lines(report)).lstrip("\n"))
        for verdict, style in _VERDICT_STYLES.items():
            text.highlight_regex(rf"(?m)^  {verdict}(?=  )", style)
        with (console := Console()).capture() as styled:
            console.print(text, soft_wrap=True)
        with contextlib.suppress(BrokenPipeError):  # a reader who leaves must not cost the report
            print(styled.get() if text else "", end="", flush=True)

    def finish(self, report: Report) -> None:
        late = _warning_lines(report.warnings[self._warnings_said :])
        _print([*late, f"Report: {report.path.absolute()}"])


def _warning_lines(warnings: Iterable[str]) -> list[str]:
    return [line for warning in warnings for line in _wrapped(warning, "")]


def _answer_lines(report: Report) -> Iterator[str]:
    """Say what was run, then the verdicts, and then what each axis does."""
    blocks, studies = [], report.own_studies
    if len(report.studies) == 1:
        blocks.append(_set_up("", *report.studies.values()))
    elif len(studies) < len(report.studies):
        blocks.append(_Block(_wrapped(report.set_up, "")))
    short, full = (
        [*_verdict_lines(report.shown_claims, longest), *_wrapped(report.advice)]
        for longest in (_LONGEST_GIST, sys.maxsize)
    )
    if full:
        blocks.append(_Block(["", *short], ["", *full], "verdicts"))
    for name, study in studies.items():
        if len(report.studies) > 1:
            blocks += [_Block([""]), _set_up(f"{name}: ", study)]
        blocks += _study_blocks(study, is_spaced=len(report.studies) == 1)
        if study.preset:
            override = shlex.quote(f"agent={report.path.parent / study.preset}")
            blocks.append(_Block([printable(f"  To use the winner: {override}")]))
    return _fitted([*blocks, _Block(["", *_warning_lines(report.warnings)])])


def _fitted(blocks: list[_Block]) -> Iterator[str]:
    room = _SCREEN_LINES - 1 - sum(len(block.lines) for block in blocks)  # the last is the path
    for place in sorted(range(len(blocks)), key=lambda at: _BY_WORTH.index(blocks[at].worth)):
        lines, in_full, _ = blocks[place]
        if in_full and len(in_full) - len(lines) <= max(room, 0):
            blocks[place], room = _Block(in_full), room - len(in_full) + len(lines)
    return (line for block in blocks for line in block.lines)


def _set_up(name: str, study: StudyResults) -> _Block:
    return _Block(
        _wrapped(name + study.short_set_up, ""), _wrapped(name + study.set_up, ""), "set-up"
    )


def print_comparison(comparison: Comparison) -> None:
    for warning in comparison.warnings:
        _print(_wrapped(warning, ""))
    rows = [
        [claim_id, *(by_run[name].verdict if name in by_run else "-" for name in comparison.names)]
        for claim_id, by_run in comparison.claims.items()
    ]
    if rows:
        print_table([["claim", *comparison.names], *rows])
    for sentence in comparison.notes:
        _print(_wrapped(sentence, ""))
    for finding in comparison.differences.values():
        print("\n" + printable(f"{finding.title}:"))
        _print(_said(finding.sentences))
        if finding.needs_table and len(finding.table) <= _MOST_ROWS:
            _print(["", *_aligned(as_text(_main_columns(finding.table)))])
    for study, by_run in comparison.tunings.items():
        for name, sentences in by_run.items():
            print(printable(f"{study} in {name}:"))
            print("\n".join(f"  {printable(sentence)}" for sentence in sentences))
    print(f"\nReport: {comparison.path.absolute()}")


def _main_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Of a move's costs keep only the agent's nodes, and give a change in strength only once."""
    has_elo = "elo_change" in table and bool(table["elo_change"].notna().all())
    dropped = (*MOVE_COSTS[1:], *["score_change"] * has_elo)
    return table.drop(columns=[name for name in table if str(name).startswith(dropped)])


def _print(lines: Iterable[str]) -> None:
    print("\n".join(lines))


def _width() -> int:
    return min(shutil.get_terminal_size((_WIDEST, _SCREEN_LINES)).columns, _WIDEST)


def _wrapped(text: str, indent: str = "  ", hanging: str = "") -> list[str]:
    glue = "\N{NO-BREAK SPACE}"  # an interval stays on one line
    text = re.sub(r" \(95%: [^()]*\)", lambda found: found[0].replace(" ", glue), printable(text))
    lines = textwrap.wrap(
        text,
        _width(),
        initial_indent=indent,
        subsequent_indent=hanging or indent + "  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
    return [line.replace(glue, " ") for line in lines]


def _said(sentences: Iterable[str]) -> list[str]:
    return [line for sentence in sentences for line in _wrapped(sentence)]


def _verdict_lines(claims: Sequence[Claim], longest: int) -> Iterator[str]:
    verdicts = max((len(claim.verdict) for claim in claims), default=0) + 2
    short_labels = (claim.label for claim in claims if len(claim.label) <= _WIDEST_LABEL)
    labels = max(map(len, short_labels), default=0) + 2
    for claim in claims:
        start, text = f"  {claim.verdict:{verdicts}}", claim.gist
        if claim.verdict != FAILS:  # whose evidence is never cut
            text = textwrap.shorten(text, longest, placeholder=" ...")
        text += f"; it fails on {listed(claim.exceptions, most=3)}" * bool(claim.exceptions)
        text += "; stated after rows existed" * (claim.stated_before_rows is False)
        text += f".{claim.left_out}" * bool(claim.left_out)
        under = " " * (len(start) + 2)
        if len(claim.label) > _WIDEST_LABEL:
            yield from _wrapped(claim.label, start, under)
            yield from _wrapped(text, under, under)
        else:
            yield from _wrapped(text, start + printable(claim.label).ljust(labels), under)
        first, *others = claim.parts
        for part in others:
            differs = part.scope == AVERAGE and part.verdict != first.verdict
            if differs or not first.samples:  # the first then says too little
                yield from _wrapped(f"{part.verdict}, {part.scope}: {part.measurement}", under)


def _study_blocks(study: StudyResults, is_spaced: bool) -> Iterator[_Block]:
    gap = [""] * is_spaced
    for event in study.events:
        yield _Block(["", *_event_lines(event, is_named=len(study.events) > 1)])
    for decision in study.decisions:
        yield _Block(["", *_wrapped(f"SPRT, {decision}")])
    found = {finding.name: finding for finding in study.findings}
    has_effects = "effects" in found and bool(found["effects"].effects)
    for name in sorted(found, key=lambda name: name not in ("grid", "effects")):
        finding, sentences = found[name], _said(found[name].sentences)
        table = []
        if finding.needs_table and len(finding.table) <= _MOST_ROWS and name != "limits":
            table = [*gap, *_aligned(as_text(finding.table))]
        if effects := finding.effects:
            main_steps = strongest(effects)
            short, full = (
                [*gap, *_aligned(_narrow_enough(shown)), *_said(cautions_on(shown))]
                for shown in (main_steps, effects)
            )
            # A quantity's other steps lie between its ends, but a name that is left out is missed.
            names = (effect for effect in effects if isinstance(effect.level, str))
            if hidden := sum(not any(effect is step for step in main_steps) for effect in names):
                short.append(f"  The report has {plural(hidden, 'more value')}.")
            yield _Block(short, full, "effects")
            yield _Block([], _said(remarks_on(effects)), "remarks")
        elif name == "grid":
            yield _Block([] if "effects" in found else table, table, name)
        elif name in ("growth", "limits"):
            yield _Block([], sentences, name)
            yield _Block([], table)
        elif name != "best" or not has_effects:
            yield _Block([*table, *gap, *sentences])
    if study.findings:
        yield _Block(_wrapped(study.left_out))


def _narrow_enough(effects: Sequence[Effect]) -> TableText:
    wide = effects_table(effects, most_others=2)
    widths = [max(map(len, column)) + 2 for column in zip(wide.heads, *wide.rows, strict=True)]
    return wide if sum(widths) <= _WIDEST else effects_table(effects, most_others=1)


def _aligned(text: TableText) -> Iterator[str]:
    """Set numbers flush right. A first column that is too wide takes a line of its own."""
    heads = [re.sub("^(agent|game) ", "", head).replace("elo", "Elo") for head in text.heads]
    rows = [heads, *([entry.replace("−", "-") for entry in row] for row in text.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lead = 0  # so many columns go on a line above
    while 2 + sum(widths[lead:]) + 2 * len(widths[lead + 1 :]) > _WIDEST and lead < 2:
        if text.numeric[lead] or lead + 1 == len(widths):
            break
        lead += 1
    numbers = [
        place - lead for place, head in enumerate(heads) if text.numeric[place] and "(" not in head
    ]
    for row, line in zip(rows, aligned((row[lead:] for row in rows), numbers), strict=True):
        if any(row):
            yield from _wrapped(" ".join(filter(None, row[:lead])))
            yield ("  " + "    " * bool(lead) + line).rstrip()


def _event_lines(event: Event, is_named: bool) -> Iterator[str]:
    shown = ["name", "rank", *interval_columns(event.standings, "elo")]
    shown += [
        column for column in FAULT_COLUMNS if event.left_out and event.standings[column].any()
    ]
    shown += ["wins", "draws", "losses", "depth"]
    shown += [fault for fault in (*FAULTS, "late_moves") if fault in event.standings]
    text = as_text(event.standings[shown], _MOST_STANDINGS)
    heads, rows = list(text.heads), text.rows
    if event.baseline:
        direct = event.against_baseline()
        elos = as_text(direct[interval_columns(direct, "elo")], len(direct)).rows
        matches = direct[["name", "verdict", "wins", "draws", "losses"]].itertuples(index=False)
        said = {
            name: _one_sided(verdict, wins, draws, losses) or f"{verdict}, {elo}"
            for (name, verdict, wins, draws, losses), (elo,) in zip(matches, elos, strict=True)
        }
        heads.append(f"its match with {event.baseline}")
        rows = [(*row, said.get(row[0], "")) for row in rows]
    if is_named:
        yield from _wrapped(f"On {event.name}:", "")
    yield from _aligned(TableText(heads, [*text.numeric, False][: len(heads)], rows, text.total))
    yield from _said(
        [lead_of(event), f"Elo is counted from {event.baseline or 'the mean of all'}."]
    )
    if event.standings[["elo_low", "elo_high"]].abs().eq(math.inf).any(axis=None):
        yield "  ∞ means that the games set no bound, as when one side won them all."
    if text.total > len(rows):
        yield f"These are the first {len(rows)} of {text.total:,}. The run's tables have them all."


def _one_sided(verdict: str, wins: int, draws: int, losses: int) -> str:
    """Say so if one side won every game, and yet they are too few for a verdict."""
    if verdict in ("stronger", "weaker") or draws or bool(wins) == bool(losses):
        return ""
    return f"{'won' if wins else 'lost'} all {wins + losses:,}, too few to judge"
