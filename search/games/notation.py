"""A notation says how a game's moves and positions are written."""

import abc
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from string import ascii_lowercase
from typing import ClassVar, Protocol

from search.game_types import Move, State
from search.validation import InputError, Key


class Notation(Protocol):
    """It names moves. A position is their names, joined by `separator`."""

    @property
    def separator(self) -> str: ...

    @property
    def example(self) -> str: ...

    def names(self, state: State, moves: Sequence[Move]) -> list[str]:
        """Return the names of moves played one after another from `state`."""

    def split(self, position: str) -> list[str]:
        """Return the names of the moves in a position, legal or not."""


class BoardNotation(abc.ABC):
    """A position in these games may also be a board, with or without `moves ...` after it."""

    separator = " "
    example = ""
    #: A transcript may leave out this move, where it is the only one.
    unwritten_pass: Move | None = None

    @abc.abstractmethod
    def name(self, move: Move) -> str: ...

    @abc.abstractmethod
    def is_board(self, text: str) -> bool:
        """Say whether the text starts as a board does, even an impossible one."""

    @abc.abstractmethod
    def read_board(self, text: str) -> State:
        """Return the state. Raise ValueError, with the reason, if there can be no such board."""

    @abc.abstractmethod
    def write_board(self, state: State) -> str: ...

    def names(self, state: State, moves: Sequence[Move]) -> list[str]:
        return list(map(self.name, moves))

    def split(self, position: str) -> list[str]:
        """Move numbers, such as `1.` and `3...`, are dropped."""
        return re.sub(r"(?<![\w/-])[0-9]+\s*[.…]+", " ", position).split()

    def meant_by(self, state: State, name: str, legal: Sequence[Move]) -> list[Move]:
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
    """A move is a column letter and a row number. Cell 0 is a1, at bottom left, and 1 is b1."""

    cols: int
    separator: ClassVar[str] = ""
    example: ClassVar[str] = "b2a1c3"

    def names(self, state: State, moves: Sequence[Move]) -> list[str]:
        return [f"{ascii_lowercase[move % self.cols]}{move // self.cols + 1}" for move in moves]

    def split(self, position: str) -> list[str]:
        _check_form(position, r"\s*(?:[a-zA-Z][0-9]+\s*)*", "a row of cells", self.example)
        return re.findall(r"[a-z][0-9]+", position.lower())


@dataclass(frozen=True)
class ChildNumbers:
    """A position is the path from the root of a tree. Move 0 is child 1."""

    separator: ClassVar[str] = "/"
    example: ClassVar[str] = "1/3/2"

    def names(self, state: State, moves: Sequence[Move]) -> list[str]:
        return [str(move + 1) for move in moves]

    def split(self, position: str) -> list[str]:
        _check_form(position, r"\s*(?:[0-9]+\s*(?:/\s*[0-9]+\s*)*)?", "child numbers", self.example)
        return re.findall(r"[0-9]+", position)


@dataclass(frozen=True)
class ColumnNumbers:
    """A move is named by its column, from 1. Its number counts cells up from the bottom left."""

    cells_a_column: int
    separator: str  # none, while a column is one digit
    example: ClassVar[str] = "4453"

    def names(self, state: State, moves: Sequence[Move]) -> list[str]:
        return [str(move // self.cells_a_column + 1) for move in moves]

    def split(self, position: str) -> list[str]:
        _check_form(position, r"[0-9/\s]*", "column numbers", self.separator.join(self.example))
        return re.findall(r"[0-9]+" if self.separator else r"[0-9]", position)


@dataclass(frozen=True)
class OwnNames:
    """The game gives each move a name of its own."""

    names: Callable[[State, Sequence[Move]], list[str]]
    separator: ClassVar[str] = "/"
    example: ClassVar[str] = "move/move/move"

    def split(self, position: str) -> list[str]:
        return re.findall(r"[^/\s]+", position)


class MoveNames(dict[Move, str]):
    """It keeps each move's name. That depends on the state only under `OwnNames`."""

    def __init__(self, notation: Notation, any_state: State) -> None:
        self._notation, self._state = notation, any_state

    def __missing__(self, move: Move) -> str:
        (self[move],) = self._notation.names(self._state, [move])
        return self[move]


def _check_form(position: str, pattern: str, form: str, example: str) -> None:
    if not re.fullmatch(pattern, position):
        raise InputError(Key("position"), f" {position!r} must be {form}, such as {example!r}")


def as_word(name: object) -> str:
    """Return a move's name without what would part moves, values or columns: (0, 2) becomes 0_2."""
    return "_".join(re.findall(r"""[^\s/,;()\[\]{}'"]+""", str(name).replace("/", "|"))) or "_"
