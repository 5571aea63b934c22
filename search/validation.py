"""Checks on what users type. Each error is one line that names the setting and a way out."""

import difflib
import numbers
from collections.abc import Iterable
from typing import Any


class InputError(ValueError):
    """A setting, name or position that cannot be used."""


class PluginError(InputError):
    """A user's game or evaluator raised, or returned something unusable."""

    def at(self, position: str) -> "PluginError":
        return PluginError(f"{self}, at position {position!r}")


def nearest(word: object, valid: Iterable[str]) -> str:
    """The valid word that is most like `word`."""
    return max(valid, key=lambda v: difflib.SequenceMatcher(None, str(word).lower(), v).ratio())


def one_of(key: str, value: object, valid: Iterable[str], what: str = "value") -> str:
    names = list(valid)
    if isinstance(value, str) and value in names:
        return value
    raise InputError(
        f"{key}: unknown {what} {value!r}; did you mean {nearest(value, names)!r}? "
        f"Choose from {', '.join(names)}"
    )


def whole_number(key: str, value: Any, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value % 1 != 0:
        raise InputError(f"{key}={value!r} must be a whole number from {low:,} to {high:,}")
    number(key, value, low, high)
    return int(value)  # type: ignore[call-overload, no-any-return, unused-ignore]


def number(key: str, value: Any, low: float, high: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value != value:
        raise InputError(f"{key}={value!r} must be a number from {low:,} to {high:,}")
    given: Any = value
    if not low <= given <= high:
        closest = low if given < low else high
        raise InputError(
            f"{key}={value} must be from {low:,} to {high:,}; the nearest valid value is {closest}"
        )
    return float(given)
