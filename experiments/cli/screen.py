"""Print tables, boards and moves. They read the same piped, or with NO_COLOR."""

import shutil
import sys
import textwrap
from collections.abc import Container, Iterable, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from analysis.replays.boards import BLOCKED, EMPTY, MARKS, Illustration
from analysis.replays.game_records import DICE, GameRecord, Turn
from analysis.runs.format import check_output_path, write_atomically
from analysis.wording import printable
from experiments.progress import note
from search import InputError

_MARK_STYLES = {MARKS[0]: "bold cyan", MARKS[1]: "bold yellow", BLOCKED: "dim", EMPTY: "dim"}
_IN_ASCII = str.maketrans(
    {"├": "|", "└": "`", "│": "|", "─": "-", "≤": "<=", "≥": ">=", "∞": "inf", "×": "x"}
    | {"\N{GREEK SMALL LETTER ALPHA}": "alpha", "β": "beta"}
)


def aligned(rows: Iterable[Iterable[object]], flush_right: Container[int] = ()) -> list[str]:
    """Return a table's lines. A column with nothing in it takes no room."""
    texts = [[printable(str(entry)) for entry in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    columns = [
        (place, width, str.rjust if place in flush_right else str.ljust)
        for place, width in enumerate(widths)
        if width
    ]
    return [
        "  ".join(pad(row[place], width) for place, width, pad in columns).rstrip() for row in texts
    ]


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """A pipe gets one line for each row. A narrow terminal has the later columns wrapped."""
    lines, room = aligned(rows), shutil.get_terminal_size().columns
    if sys.stdout.isatty() and any(len(line) > room for line in lines):
        starts = aligned(row[:1] for row in rows)
        indent = max(map(len, starts)) + 2
        rests = ("; ".join(filter(None, map(str, row[1:]))) for row in rows)
        lines = [
            textwrap.fill(
                start.ljust(indent) + printable(rest), room, subsequent_indent=" " * indent
            )
            for start, rest in zip(starts, rests, strict=True)
        ]
    print("\n".join(lines))


def _style(mark: str) -> str:
    """A chess piece has the style of the first side if it is a capital."""
    return _MARK_STYLES.get(mark) or _MARK_STYLES[MARKS[mark.islower()]]


class Screen:
    """It keeps standard output as it is now, wherever a plug-in's prints are later sent."""

    def __init__(self) -> None:
        self._console = Console(file=sys.stdout, soft_wrap=True)

    def say(self, *pieces: str | tuple[str, str]) -> None:
        """Print one line, made of texts and of texts with their styles."""
        line = Text()
        for text, style in ((piece, "") if isinstance(piece, str) else piece for piece in pieces):
            is_unicode = self._console.encoding.startswith("utf")
            line.append(printable(text if is_unicode else text.translate(_IN_ASCII)), style)
        line.rstrip()
        self._console.print(line)

    def introduce(self, record: GameRecord) -> None:
        """Show the players, and the position after the opening."""
        opening = record.illustration.opening
        self.say((record.title, "bold"))
        for side, text in record.players.items():
            self.say(self._mark(record, side), f"{side}: {text}")
        if record.illustration.start:
            self.say(f"board: {record.illustration.start}")
        if opening:
            self.say(f"opening: {' '.join(opening)}")
        self.position(record.illustration, len(opening))

    def turn(self, record: GameRecord, turn: Turn, ply: int, why: bool = False) -> None:
        """Show the move that made this many plies, and the position after it."""
        facts = "".join(f"  {name} {text}" for name, text in turn.facts.items())
        self.say(
            f"{ply}. ",
            self._mark(record, turn.side),
            "the dice give " if turn.side == DICE else f"{turn.side} plays ",
            (turn.move, "bold"),
            facts,
        )
        if turn.mistake:
            self.say((f"?? A mistake: it {turn.mistake}.", "bold red"))
        if turn.why and (why or turn.mistake):
            self.say((f"Why? {turn.why}", "dim"))
        self.position(record.illustration, ply)

    def position(self, illustration: Illustration, ply: int) -> None:
        board, pictures = illustration.board, illustration.pictures
        picture = pictures[ply] if pictures else ""
        if isinstance(picture, str):
            for line in picture.splitlines():
                self.say("    ", line)
        elif board:
            for row, (name, marks) in enumerate(zip(board.row_names, picture.rows, strict=True)):
                cells = [
                    (f"[{mark}]" if (row, col) == picture.last else f" {mark} ", _style(mark))
                    for col, mark in enumerate(marks)
                ]
                self.say(f"{name:>4} ", *cells)
            self.say("     ", *(f"{name:^3}" for name in board.column_names))
        self.say()

    @staticmethod
    def _mark(record: GameRecord, side: str) -> tuple[str, str]:
        return (f"{mark} ", _style(mark)) if (mark := record.mark_of(side)) else ("", "")


def check_output(flag: str, path: Path | None, suffix: str = "") -> None:
    """Refuse a bad output path before any work is done, or a slip overwrites a config."""
    if path is None:
        return
    if path.suffix.lower() != (suffix := suffix or f".{flag}"):
        raise InputError(f"--{flag} {path} must end in {suffix}")
    check_output_path(path)
    if path.is_dir() or not path.parent.is_dir():
        fault = "is a folder" if path.is_dir() else f"is in no folder: make {path.parent} first"
        raise InputError(f"--{flag} {path} {fault}")


def save(path: Path, content: str | bytes) -> None:
    """Write a file whole or not at all, and say where it is."""
    write_atomically(path, content.encode() if isinstance(content, str) else content)
    note(f"Wrote {path.absolute()}")
