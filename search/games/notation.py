"""How moves and positions are written."""

import re
from dataclasses import dataclass
from itertools import takewhile
from string import ascii_lowercase
from typing import ClassVar, Protocol

from search.checks import InputError


class Notation(Protocol):
    separator: ClassVar[str]
    example: ClassVar[str]

    def name(self, move: int) -> str: ...

    def split(self, position: str) -> list[str]:
        """The names of the moves in a position, legal or not."""

    def first_column(self, line: str) -> str:
        """The position in a line of a file, without the columns after it."""


def _first_field(line: str) -> str:
    """The text before a tab, comma or semicolon, without a spreadsheet's quotes."""
    field, *later = re.split(r"[\t,;]", line.strip(), maxsplit=1)
    field = field.strip().strip("\"'")
    if later and not field:
        raise InputError(f"the first column of {line.strip()!r} has no position")
    return field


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

    def first_column(self, line: str) -> str:
        # Spaces may part moves or columns, so the position is the words that look like cells.
        field = _first_field(line)
        words = list(takewhile(re.compile(r"([a-zA-Z][0-9]+)+").fullmatch, field.split()))
        one_move_each = all(len(self.split(word)) == 1 for word in words)
        if len(words) > 1 and not one_move_each and field == line.strip():
            raise InputError(
                f"is {words[1]!r} in {field!r} more moves, or another column? "
                "Drop the space, or make it a comma"
            )
        return " ".join(words) or field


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

    def first_column(self, line: str) -> str:
        return "".join(re.sub(r"\s*/\s*", "/", _first_field(line)).split()[:1])
