"""Checks that refuse bad input, with one line that names the key and a way out."""

import difflib
import functools
import numbers
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple, Self, TypeGuard


class Key(str):
    """A config key that is part of an error's message."""


class InputError(ValueError):
    """A key, name or position cannot be used.

    The message is the `parts` joined, after the `origin`, which is `file:line: ` where that is
    known. The keys in it are `Key`s, so a caller can place or rename them without reading the text.
    """

    def __init__(self, *parts: str, origin: str = "") -> None:
        super().__init__(origin + "".join(map(str, parts)))
        self.parts, self.origin = parts, origin

    @property
    def key(self) -> str | None:
        """Return the key at fault, which is the first that the message names."""
        return next((str(part) for part in self.parts if isinstance(part, Key)), None)

    def placed_at(self, origin: str) -> Self:
        """Return the error with this file and line, unless it has its own."""
        return type(self)(*self.parts, origin=self.origin or origin)

    def in_section(self, old: str, new: str) -> Self:
        """Return the error with each key `old.X` renamed `new.X`."""
        parts = (
            Key(new + part.removeprefix(old))
            if isinstance(part, Key) and part.startswith(f"{old}.")
            else part
            for part in self.parts
        )
        return type(self)(*parts, origin=self.origin)


class PluginError(InputError):
    """A user's code raised, or returned something unusable. The first part is its label."""

    def at(self, position: str) -> "PluginError":
        return PluginError(*self.parts, f", at position {position!r}", origin=self.origin)


def user_path(text: str | Path) -> Path:
    """Return a path as the user typed it, with any `~` spelt out."""
    try:
        return Path(text).expanduser()
    except RuntimeError:
        way_out = f"did you mean ~/{str(text)[1:]}, or ./{text}?"
        raise InputError(
            f"{text} starts in the home of a user who does not exist; {way_out}"
        ) from None


def nearest(word: object, valid: Iterable[str]) -> str:
    """Return the valid word that is most like `word`."""
    return max(valid, key=lambda v: difflib.SequenceMatcher(None, str(word).lower(), v).ratio())


def one_of(key: str, value: object, valid: Iterable[str], what: str = "value") -> str:
    """Return the value if it is a valid word. `what` says what kind of thing the words name."""
    names = list(valid)
    if isinstance(value, str) and value in names:
        return value
    raise InputError(
        Key(key),
        f": unknown {what} {value!r}; did you mean {nearest(value, names)!r}? "
        f"Choose from {', '.join(names)}",
    )


def flag(key: str, value: object) -> bool:
    """Return the value if it is true or false."""
    if not isinstance(value, bool):
        raise InputError(Key(key), f"={value!r} must be true or false")
    return value


def whole_number(key: str, value: object, low: int, high: int) -> int:
    """Return the value as an int, if it is a whole number from `low` to `high`."""
    if type(value) is int and low <= value <= high:  # the tests below cost a small search 5%
        return value
    if not _is_number(value) or value % 1 != 0:
        raise InputError(Key(key), f"={value!r} must be a whole number from {low:,} to {high:,}")
    number(key, value, low, high)
    return int(value)


def number(key: str, value: object, low: float, high: float) -> float:
    """Return the value as a float, if it is a number from `low` to `high`."""
    if not _is_number(value):
        raise InputError(Key(key), f"={value!r} must be a number from {low:,} to {high:,}")
    if not low <= value <= high:
        closest = low if value < low else high
        raise InputError(
            Key(key),
            f"={value} must be from {low:,} to {high:,}; the nearest valid value is {closest}",
        )
    return float(value)


def _is_number(value: object) -> TypeGuard[float]:
    """Say no to true, false and NaN."""
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and value == value


class Domain(NamedTuple):
    """The values that a key takes. `check(key, value)` returns the value to keep."""

    type: str  # as a run's manifest names it
    check: Callable[[str, object], object]


def whole_numbers(low: int, high: int) -> Domain:
    """Return the domain of the whole numbers from `low` to `high`."""
    return Domain("int", functools.partial(whole_number, low=low, high=high))


def real_numbers(low: float, high: float) -> Domain:
    """Return the domain of the numbers from `low` to `high`."""
    return Domain("float", functools.partial(number, low=low, high=high))


def words(valid: Iterable[str]) -> Domain:
    """Return the domain of these words."""
    return Domain("text", lambda key, value: one_of(key, value, valid, key.removeprefix("agent.")))
