"""How moves and positions are written."""

import re
from dataclasses import dataclass
from string import ascii_lowercase
from typing import ClassVar, Protocol

from search.checks import InputError


class Notation(Protocol):
    separator: ClassVar[str]
    example: ClassVar[str]

    def name(self, move: int) -> str: ...

    def split(self, position: str) -> list[str]:
        """The names of the moves in a position, legal or not."""


@dataclass(frozen=True)
class CellNames:
    """A column letter and a row number. Cell 0 is a1, at bottom left, and cell 1 is b1."""

    cols: int
    separator: ClassVar[str] = ""
    example: ClassVar[str] = "b2a1c3"

    def name(self, move: int) -> str:
        row, col = divmod(move, self.cols)
        return f"{ascii_lowercase[col]}{row + 1}"

    def split(self, position: str) -> list[str]:
        if not re.fullmatch(r"\s*(?:[a-zA-Z][0-9]+\s*)*", position):
            raise InputError(f"position {position!r} must be a row of cells, such as 'b2a1c3'")
        return re.findall(r"[a-z][0-9]+", position.lower())


@dataclass(frozen=True)
class ChildNumbers:
    """The path from the root of a tree. Move 0 is child 1."""

    separator: ClassVar[str] = "/"
    example: ClassVar[str] = "1/3/2"

    def name(self, move: int) -> str:
        return str(move + 1)

    def split(self, position: str) -> list[str]:
        if not re.fullmatch(r"\s*(?:[0-9]+\s*(?:/\s*[0-9]+\s*)*)?", position):
            raise InputError(f"position {position!r} must be child numbers, such as '1/3/2'")
        return re.findall(r"[0-9]+", position)
