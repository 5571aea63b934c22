"""Tell the format of a file of positions, and read it."""

import re
from typing import TypeVar

from experiments.formats.epd import read_epd
from experiments.formats.pgn import read_pgn
from experiments.formats.records import Start
from experiments.formats.sgf import read_sgf
from experiments.formats.table_columns import positions_in
from experiments.formats.tables import MAX_LINES, PositionFile
from experiments.formats.text_files import Text, located, origin_of
from search import InputError
from search.games.boards.chess.notation import ChessNotation
from search.games.boards.go import GoNotation
from search.games.contract import Game
from search.games.notation import BoardNotation

Notation = TypeVar("Notation")


def starts_in(file: PositionFile, game: Game, column: str | None = None) -> tuple[list[Start], str]:
    """Return the file's positions and, for a table, a few words on where they were found."""
    if (starts := _in_own_format(file, game)) is not None:
        return starts, ""
    texts, layout = positions_in(file, game, column)
    return [start_at(text, game) for text in texts], layout


def start_at(text: Text, game: Game) -> Start:
    if isinstance(game.notation, BoardNotation):
        return read_epd(text, game)
    with located(origin_of(text)):
        return Start(origin_of(text), game.position(str(text)))


def _in_own_format(file: PositionFile, game: Game) -> list[Start] | None:
    """Return None if the file is a plain list or table, and in no format of the game's own."""
    notation, suffix = game.notation, file.path.suffix.lower()
    lines = [line.strip() for line in file.lines if line.strip() and line.lstrip()[0] not in "#%"]
    text = "\n".join(file.lines)
    if suffix == ".pgn" or (lines and re.match(r'\[\w+ +"', lines[0])):
        starts = read_pgn(text, str(file.path), game, _notation_of(game, "PGN", ChessNotation))
    elif suffix == ".sgf" or (lines and lines[0].startswith("(;")):
        starts = read_sgf(text, str(file.path), game, _notation_of(game, "SGF", GoNotation))
    elif _has_records(lines, suffix, notation):
        numbered = (
            Text.at(f"{file.path}:{n}: ", line.strip()) for n, line in enumerate(file.lines, 1)
        )
        starts = (
            read_epd(line, game) for line in numbered if line.strip(";") and line[0] not in "#%"
        )
    else:
        return None
    found: list[Start] = []
    for start in starts:
        if len(found) == MAX_LINES:
            raise InputError(f"{file.path} has over {MAX_LINES:,} positions, which is the limit")
        found.append(start)
    return found


def _notation_of(game: Game, file_format: str, kind: type[Notation]) -> Notation:
    if not isinstance(game.notation, kind):
        wanted = "chess" if kind is ChessNotation else "go"
        raise InputError(f"{file_format} files are read for game={wanted}, not {game.name}")
    return game.notation


def _has_records(lines: list[str], suffix: str, notation: object) -> bool:
    """Say whether the lines start with boards, and are no table's."""
    if not (lines and isinstance(notation, BoardNotation)) or suffix in (".csv", ".tsv"):
        return False
    if suffix in (".epd", ".fen", ".obf"):
        return True
    return notation.is_board(lines[0]) and not re.search("[,\t]", re.split('[;"]', lines[0])[0])
