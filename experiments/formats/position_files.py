"""Tell the format of a file of positions, and read it: whole, or any of its entries."""

import mmap
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from experiments.formats.entries import LINES, Entries, games_of_pgn
from experiments.formats.epd import read_epd
from experiments.formats.pgn import read_pgn
from experiments.formats.records import ListedPosition
from experiments.formats.sgf import as_declared, read_sgf, sgf_games
from experiments.formats.table_columns import PositionColumn
from experiments.formats.tables import TableLines
from experiments.formats.text_files import MAX_FILE_BYTES, Text, located, origin_of, read_text
from search import InputError
from search.games.contract import Game
from search.games.notation import BoardNotation
from search.validation import user_path

#: A file with more, or one past the limit for any text, is read by its entries and never whole.
MAX_POSITIONS = 100_000
MAX_BOOK_BYTES = 2**30
_HEAD_BYTES = 2**18
_GAMES_OF = {"PGN": ("chess", "othello"), "SGF": ("go",)}
_UNREAD = {
    **dict.fromkeys([".zip", ".gz", ".bz2", ".xz", ".zst", ".7z"], "is compressed; unpack it"),
    ".bin": "is a binary book, such as Polyglot's; use the PGN or EPD that it was made from",
    ".wtb": "is in WTHOR's binary format; use its games as PGN",
    ".ggf": "is GGF, which is not read; write its games as PGN, or as one line of moves each",
}


class PositionFile:
    """A file of positions, whose format is known, but none of which has been parsed."""

    def __init__(self, path: Path) -> None:
        self.path, self._suffix, whole = path, path.suffix.lower(), user_path(path)
        self.bytes = whole.stat().st_size if whole.is_file() else 0
        if self.bytes > MAX_BOOK_BYTES:
            raise self._past_limit(f"is larger than {MAX_BOOK_BYTES >> 30} GB")
        try:
            self._data = self._content(whole)
        except InputError:
            if self._suffix in _UNREAD and self.bytes:
                raise InputError(f"{path} {_UNREAD[self._suffix]}") from None
            raise
        self._head = self._data[:_HEAD_BYTES].decode("utf-8-sig", "replace").replace("\r\n", "\n")
        if len(self._data) > _HEAD_BYTES:
            self._head = self._head.rpartition("\n")[0] or self._head
        lines = (line.strip() for line in TableLines.of(self._head, path).lines)
        self._first_line = next((line for line in lines if line and line[0] not in "#%"), "")
        if re.match(r"\(;\s*GM\[[A-Za-z]", self._first_line):
            raise InputError(f"{path} {_UNREAD['.ggf']}")

    def _content(self, path: Path) -> bytes | mmap.mmap:
        if self.bytes <= MAX_FILE_BYTES:
            # Their moves are ASCII, whatever the encoding of their players' names.
            has_games = self._suffix in (".pgn", ".sgf")
            text = read_text(path, "replace" if has_games else "strict")
            return (as_declared(text, path) if self._suffix == ".sgf" else text).encode()
        try:
            with path.open("rb") as file:
                data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            raise InputError(f"cannot read {path}: {error.strerror}") from None
        if b"\0" in data[:_HEAD_BYTES] or b"\n" not in data[:_HEAD_BYTES]:
            size = f"over {MAX_FILE_BYTES >> 20} MB"
            raise InputError(f"{path} has {size}, and so must be lines of UTF-8; save it so")
        return data

    def _past_limit(self, how: str) -> InputError:
        return InputError(
            f"{self.path} {how}, which is the limit; use a part of it, such as `head` gives"
        )

    @cached_property
    def format(self) -> str:
        if self._suffix == ".pgn" or re.match(r'\[\w+ +"', self._first_line):
            return "PGN"
        return "SGF" if self._suffix == ".sgf" or self._first_line.startswith("(;") else "lines"

    @cached_property
    def entries(self) -> Entries:
        return Entries(self._data, games_of_pgn(self._head) if self.format == "PGN" else LINES)

    @cached_property
    def count(self) -> int:
        """Count its lines or games, without parsing them. A heading counts too."""
        if self.format != "SGF":
            return len(self.entries)
        if self.bytes > MAX_FILE_BYTES:
            raise self._past_limit(f"is SGF of over {MAX_FILE_BYTES >> 20} MB")
        if (games := sum(1 for _ in sgf_games(self.text, str(self.path)))) > MAX_POSITIONS:
            raise self._past_limit(f"has over {MAX_POSITIONS:,} games of SGF")
        return games

    @property
    def is_large(self) -> bool:
        return self.count > MAX_POSITIONS or self.bytes > MAX_FILE_BYTES

    @property
    def text(self) -> str:
        return self._data[:].decode()

    def reader(self, game: Game, column: str | None = None) -> "FileReader":
        path, name = self.path, str(self.path)
        if game.name not in (games := _GAMES_OF.get(self.format, [game.name])):
            wanted = " or ".join(games)
            raise InputError(f"{self.format} files are read for game={wanted}, not {game.name}")
        if self.format == "PGN":
            return FileReader(self, lambda text, line: read_pgn(text, name, game, line))
        if self.format == "SGF":
            return FileReader(self, lambda text, _: read_sgf(text, name, game))
        if self._has_boards(game):
            return FileReader(
                self, lambda text, line: _boards(TableLines.of(text, path, line), game)
            )
        found = PositionColumn(
            TableLines.of(self._head if self.is_large else self.text, path), game, column
        )

        def rows(text: str, line: int) -> Iterator[ListedPosition]:
            part = TableLines.of(text, path, line) if self.is_large else None
            return (start_at(position, game) for position in found.positions(part))

        return FileReader(self, rows, found.layout)

    def _has_boards(self, game: Game) -> bool:
        """Say whether the lines start with boards, and are no table's."""
        line, notation = self._first_line, game.notation
        if not (line and isinstance(notation, BoardNotation)) or self._suffix in (".csv", ".tsv"):
            return False
        if self._suffix in (".epd", ".fen", ".obf"):
            return True
        return notation.is_board(line) and not re.search("[,\t]", re.split('[;"]', line)[0])


class FileReader:
    """A file, as one game reads it. `layout` says where in a table the positions were found."""

    def __init__(
        self,
        file: PositionFile,
        parse: Callable[[str, int], Iterable[ListedPosition]],
        layout: str = "",
    ) -> None:
        self.file, self._parse, self.layout = file, parse, layout

    def read(
        self,
        check: Callable[[ListedPosition], ListedPosition] = lambda start: start,
        places: Iterable[int] = (),
    ) -> Iterator[ListedPosition]:
        """Yield its checked positions in order, or those of a large file at these places."""
        if not self.file.is_large:
            yield from map(check, self._parse(self.file.text, 1))
            return
        entries = self.file.entries
        for place in places or range(len(entries)):
            try:
                yield from map(check, self._parse(entries.text(place), 1))
            except InputError:  # only now is it worth finding the line
                with located(f"{self.file.path}:{(line := entries.line(place))}: "):
                    list(map(check, self._parse(entries.text(place), line)))
                raise


def start_at(text: Text, game: Game) -> ListedPosition:
    """Read one position, which for a game with boards may have EPD's fields after it."""
    if isinstance(game.notation, BoardNotation):
        return read_epd(text, game)
    with located(origin_of(text)):
        return ListedPosition(origin_of(text), game.position(str(text)))


def _boards(text: TableLines, game: Game) -> Iterator[ListedPosition]:
    for number, line in enumerate(map(str.strip, text.lines), text.first_line):
        if line.strip(";") and line[0] not in "#%":
            yield read_epd(Text.at(f"{text.path}:{number}: ", line), game)
