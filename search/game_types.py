"""The types of what a game is made of. A value's type is in `values.py`, with its scale."""

from typing import NewType, TypeAlias, TypeVar

#: All that a game's future depends on. It never changes, and only its own rules look inside it.
State = NewType("State", object)
#: One game's own type of state, as its rules see it.
GameState = TypeVar("GameState")
#: A move, or an outcome of a roll, as the rules number it.
Move: TypeAlias = int
#: A move as a user's code sees it: a column of Connect Four, or whatever their own game lists.
UsersMove: TypeAlias = object
