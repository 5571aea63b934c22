"""A notation says how a game's moves and positions are written."""

import abc
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import Any, ClassVar, Protocol

from search.validation import InputError, Key


class Notation(Protocol):
    @property
    def separator(self) -> str: ...

    @property
    def example(self) -> str: ...

    def names(self, state: Any, moves: Sequence[int]) -> list[str]:
        """Return the names of moves played one after another from `state`."""

    def split(self, position: str) -> list[str]:
        """Return the names of the moves in a position, legal or not."""


class BoardNotation(abc.ABC):
    """A position in these games may also be a board, with or without `moves ...` after it."""

    separator = " "
    example = ""
    #: A transcript may leave out this move, where it is the only one.
    unwritten_pass: int | None = None

    @abc.abstractmethod
    def name(self, move: int) -> str: ...

    @abc.abstractmethod
    def is_board(self, text: str) -> bool:
        """Say whether the text starts as a board does, even an impossible one."""

    @abc.abstractmethod
    def read_board(self, text: str) -> Any:
        """Return the state. Raise ValueError, with the reason, if there can be no such board."""

    @abc.abstractmethod
    def write_board(self, state: Any) -> str: ...

    def names(self, state: Any, moves: Sequence[int]) -> list[str]:
        return list(map(self.name, moves))

    def split(self, position: str) -> list[str]:
        """Move numbers, such as `1.` and `3...`, are dropped."""
        return re.sub(r"(?<![\w/-])[0-9]+\s*[.…]+", " ", position).split()

    def meant_by(self, state: Any, name: str, legal: Sequence[int]) -> list[int]:
        """Return the legal moves that this name could stand for."""
        return [move for move in legal if self.name(move) == name.lower()]

    def board_and_moves(self, text: str) -> tuple[str, str]:
        text = re.sub(r"^\s*(position\s+)?(fen\s+)?", "", text)  # as engines are sent them
        before, *after = re.split(r"(?:^|\s)moves(?:\s|$)", text, maxsplit=1)
        if before.strip() == "startpos":
            return "", "".join(after)
        return (before.strip(), "".join(after)) if after or self.is_board(before) else ("", text)


@dataclass(frozen=True)
class CellNames:
    """A move is a column letter and a row number.

    Cell 0 is a1, at bottom left, and cell 1 is b1.
    """

    cols: int
    separator: ClassVar[str] = ""
    example: ClassVar[str] = "b2a1c3"

    def names(self, state: Any, moves: Sequence[int]) -> list[str]:
        return [f"{ascii_lowercase[move % self.cols]}{move // self.cols + 1}" for move in moves]

    def split(self, position: str) -> list[str]:
        if not re.fullmatch(r"\s*(?:[a-zA-Z][0-9]+\s*)*", position):
            raise InputError(
                Key("position"), f" {position!r} must be a row of cells, such as 'b2a1c3'"
            )
        return re.findall(r"[a-z][0-9]+", position.lower())


@dataclass(frozen=True)
class ChildNumbers:
    """A position is the path from the root of a tree. Move 0 is child 1."""

    separator: ClassVar[str] = "/"
    example: ClassVar[str] = "1/3/2"

    def names(self, state: Any, moves: Sequence[int]) -> list[str]:
        return [str(move + 1) for move in moves]

    def split(self, position: str) -> list[str]:
        if not re.fullmatch(r"\s*(?:[0-9]+\s*(?:/\s*[0-9]+\s*)*)?", position):
            raise InputError(
                Key("position"), f" {position!r} must be child numbers, such as '1/3/2'"
            )
        return re.findall(r"[0-9]+", position)


@dataclass(frozen=True)
class ColumnNumbers:
    """A move is named by its column, from 1.

    Its number counts cells upwards from the bottom left.
    """

    cells_a_column: int
    separator: str  # none, while a column is one digit
    example: ClassVar[str] = "4453"

    def names(self, state: Any, moves: Sequence[int]) -> list[str]:
        return [str(move // self.cells_a_column + 1) for move in moves]

    def split(self, position: str) -> list[str]:
        if not re.fullmatch(r"[0-9/\s]*", position):
            example = self.separator.join(self.example)
            raise InputError(
                Key("position"), f" {position!r} must be column numbers, such as {example!r}"
            )
        return re.findall(r"[0-9]+" if self.separator else r"[0-9]", position)


@dataclass(frozen=True)
class OwnNames:
    """The game gives each move a name of its own."""

    names: Callable[[Any, Sequence[int]], list[str]]
    separator: ClassVar[str] = "/"
    example: ClassVar[str] = "move/move/move"

    def split(self, position: str) -> list[str]:
        return re.findall(r"[^/\s]+", position)


class MoveNames(dict[int, str]):
    """It keeps each move's name. That depends on the state only under `OwnNames`."""

    def __init__(self, notation: Notation) -> None:
        self._notation = notation

    def __missing__(self, move: int) -> str:
        (self[move],) = self._notation.names(None, [move])
        return self[move]


def as_word(name: object) -> str:
    """Return a move's name without what would part moves, values or columns: (0, 2) becomes 0_2."""
    return "_".join(re.findall(r"""[^\s/,;()\[\]{}'"]+""", str(name).replace("/", "|"))) or "_"
