"""What was typed becomes the values of a key here. Several values make an axis."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, product
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import QuotedString, RangeSweep
from hydra.errors import HydraException

from experiments.config.files import parse_yaml
from search import InputError

MAX_AXIS = 100_000

_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_INTEGER = re.compile(r"[+-]?[0-9]{1,30}(_[0-9]+)*")
_FLOAT = re.compile(r"[+-]?(([0-9][0-9_]*\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|inf|nan)", re.I)
_GRAMMAR = re.compile(r"""[,(\[{'"]""")


def axis(key: str, typed: Any) -> list[Any]:
    """Return the items of a list, of `2,3,4` or of `range(1,9)`; or else the one item given."""
    if isinstance(typed, list):
        items = [item for part in typed for item in axis(key, part)]
    elif isinstance(typed, str) and _GRAMMAR.search(typed):
        items = _sweep(key, typed)
    else:
        items = [typed.strip() if isinstance(typed, str) else typed]
    if not items:
        raise InputError(f"{key}={typed} has no values; a range runs upwards, as in range(1,9)")
    if len(items) > MAX_AXIS:
        raise InputError(f"{key} has more than {MAX_AXIS:,} values")
    return items


def _sweep(key: str, text: str) -> list[Any]:
    try:
        override = OverridesParser.create().parse_override(f"key={text.strip()}")
        value = override.value()
        if not override.is_sweep_override():
            return [_unquoted(item) for item in (value if isinstance(value, list) else [value])]
        if isinstance(value, RangeSweep) and value.step == 0:
            raise InputError(f"{key}={text} has a step of 0")
        items = [_unquoted(item) for item in islice(override.sweep_iterator(), MAX_AXIS + 1)]
    except (HydraException, RecursionError):
        if re.match(r"\s*(\w+\(|[\[{])", text):
            raise InputError(
                f"{key}={text} cannot be read; write 2,3,4 or range(1,9), quoted in a shell"
            ) from None
        return [part.strip() for part in text.split(",")]  # Hydra has no unquoted accents
    if isinstance(value, RangeSweep) and any(isinstance(item, float) for item in items):
        # Steps add up inexactly: range(0,0.9,0.3) would end in 0.8999..., not at 0.6.
        items = [float(f"{round(item, 14):.12g}") for item in items]
        return [item for item in items if item != value.stop]
    return items


def _unquoted(item: Any) -> Any:
    return item.text if isinstance(item, QuotedString) else item


def scalar(key: str, item: Any) -> Any:
    """Return None, a bool, a number or a word."""
    if isinstance(item, dict | list):
        raise InputError(f"{key} takes plain values, not {item}")
    if not isinstance(item, str):
        return item
    if item.lower() == "null":
        return None
    try:
        if _INTEGER.fullmatch(item):
            return int(item)
        if _FLOAT.fullmatch(item):
            return float(item)
    except ValueError:
        pass
    return _WORDS.get(item.lower(), str(item))


def text(key: str, item: Any) -> str | None:
    """Return a name or position, which stays text even if it looks like a number."""
    if isinstance(item, dict | list):
        raise InputError(f"{key} takes text, not {item}")
    return None if item in (None, "null") else str(item)


def nested_numbers(key: str, typed: Any) -> Any:
    """Read a setting such as `game.leaves`, which is a list by nature and never an axis."""

    def convert(item: Any) -> Any:
        return tuple(map(convert, item)) if isinstance(item, list) else scalar(key, item)

    return convert(parse_yaml(typed, key) if isinstance(typed, str) else typed)


def calls(key: str, typed: Any) -> list[Any]:
    """Split OpenSpiel's specs, as in `chess,go(board_size=5,komi=1)`, outside brackets only."""
    if isinstance(typed, list):
        return [call for item in typed for call in calls(key, item)]
    parts = re.findall(r"(?:[^,(]|\(.*?\)+|\()+", text(key, typed) or "") or [""]
    return [part.strip(" '\"[]") for part in parts]


def like_default(value: Any, default: Any) -> Any:
    """Return 2 or 2.0, whichever the default is like, so that one setting has one identity."""
    if isinstance(default, str) and type(value) in (int, float):
        return str(value)
    if isinstance(default, float) and type(value) is int:
        return float(value)
    if isinstance(value, float) and value.is_integer() and not isinstance(default, float):
        return int(value)
    return value


def is_plain(value: Any) -> bool:
    """Say whether a config can hold this value."""
    if type(value) is tuple:
        return all(map(is_plain, value))
    return value is None or type(value) in (bool, int, float, str)


def scalars(key: str, typed: Any) -> list[Any]:
    return [scalar(key, item) for item in axis(key, typed)]


def over_defaults(given: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Lay the given values over the defaults. One that is not plain data is left to its plug-in."""
    plain = {key: value for key, value in defaults.items() if is_plain(value)}
    return plain | {
        key: like_default(value, defaults.get(key, value)) for key, value in given.items()
    }


def points(grid: Mapping[str, list[Any]]) -> Iterator[dict[str, Any]]:
    """Yield each combination of the keys' values."""
    return (dict(zip(grid, point, strict=True)) for point in product(*grid.values()))


def count_points(grids: Iterable[Mapping[str, list[Any]]]) -> int:
    return sum(math.prod(map(len, grid.values())) for grid in grids)


def as_written(items: list[Any]) -> Any:
    """Return an axis as plain data for YAML: its one value, or else a list."""
    return _plain(items[0] if len(items) == 1 else items)


def _plain(item: Any) -> Any:
    if isinstance(item, list | tuple):
        return [_plain(part) for part in item]
    return str(item) if isinstance(item, str) else item  # a plug-in, by its name
