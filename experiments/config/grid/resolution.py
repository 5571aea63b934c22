"""Give each reference its value in one cell."""

from collections.abc import Callable, Mapping
from typing import Any

from experiments.config.composing.references import MAX_CHAIN, Reference
from search import InputError
from search.validation import Key


class Resolution:
    """Call it for the value of a cell's key. `otherwise` gives those of keys that it lacks."""

    def __init__(self, point: Mapping[str, Any], otherwise: Callable[[str], Any]) -> None:
        self._values, self._otherwise = dict(point), otherwise
        self._chain: list[str] = []

    def __call__(self, key: str) -> Any:
        value = self._values[key] if key in self._values else self._otherwise(key)
        if not isinstance(value, Reference):
            return value
        if key in self._chain:
            circle = " → ".join([*self._chain[self._chain.index(key) :], key])
            raise InputError(Key(key), f" refers to itself: {circle}", origin=value.origin)
        if len(self._chain) >= MAX_CHAIN:
            raise InputError(f"references are chained more than {MAX_CHAIN} deep")
        self._chain.append(key)
        self._values[key] = value.value(self)
        return self._values[self._chain.pop()]


def resolved(point: dict[str, Any], otherwise: Callable[[str], Any]) -> dict[str, Any]:
    if not any(isinstance(value, Reference) for value in point.values()):
        return point
    value_of = Resolution(point, otherwise)
    return {key: value_of(key) for key in point}
