"""Turn what was typed into the values of a key. Several values make an axis."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import TypeGuard

from analysis.row_types import Json
from experiments.config.composing.references import Reference, as_reference, has_reference, spans
from experiments.config.composing.sweep_grammar import MAX_AXIS, AxisInterval, Spaced, sweep
from experiments.config.composing.yaml_trees import ConfigValue, Level, parse_yaml
from search import InputError
from search.validation import Domain

_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_INTEGER = re.compile(r"[+-]?[0-9]{1,30}(_[0-9]+)*")
_FLOAT = re.compile(r"[+-]?(([0-9][0-9_]*\.?[0-9]*|\.[0-9]+)(e[+-]?[0-9]+)?|inf|nan)", re.I)
_GRAMMAR = re.compile(r"""[,(\[{'"]""")
_PLAYER = re.compile(
    r"""\s*(?:(?P<quote>['"])(?P<quoted>.*?)(?P=quote)
    |(?P<plain>(?:uci|gtp):.*?(?=\s*(?:,\s*['"]?(?:uci:|gtp:|null\b|[^\s,]+\.py:\w)|$))
    |null|.+?\.py:\w+|.+))\s*(?:,|$)""",
    re.VERBOSE | re.DOTALL,
)


def axis(key: str, typed: ConfigValue, options: Sequence[str] | None = None) -> list[ConfigValue]:
    """Return the items of a list, of `2,3,4` or of `range(1,9)`; or else the one item given.

    A `glob` chooses among the `options`.
    """
    if isinstance(typed, list):
        items = [item for part in typed for item in axis(key, part, options)]
    elif has_reference(typed):
        items = _with_references(key, typed)
    elif isinstance(typed, str) and _GRAMMAR.search(typed):
        items = sweep(key, typed, options)
    else:
        items = [typed.strip() if isinstance(typed, str) else typed]
    if not items:
        raise InputError(f"{key}={typed} has no values; a range runs upwards, as in range(1,9)")
    if len(items) > MAX_AXIS:
        raise InputError(f"{key} has more than {MAX_AXIS:,} values")
    return items


def single(key: str, typed: ConfigValue, rule: str = "takes one value") -> ConfigValue:
    """Return the one item of a key that cannot be an axis."""
    item, *more = axis(key, typed)
    if more:
        raise InputError(f"{key} {rule}")
    return item


def of_type(key: str, typed: ConfigValue, domain: Domain) -> Level:
    """Return the one value of a key, not yet checked."""
    return text(key, typed) if domain.type == "text" else scalar(key, single(key, typed))


def _with_references(key: str, typed: str) -> list[ConfigValue]:
    """Hide each reference from Hydra's grammar, which would cut one at its commas."""
    masked, hidden = str(typed), {}
    for number, (start, end) in enumerate(reversed(list(spans(typed)))):
        hidden[mask := f"_reference{number}_"] = typed[start:end]
        masked = masked[:start] + mask + masked[end:]
    if re.search(r"\b(range|interval|logspace)\([^)]*_reference", masked):
        raise InputError(
            f"{key}={typed}: a reference has one value in each cell, so it cannot bound a range"
        )

    def restored(item: ConfigValue) -> ConfigValue:
        if not isinstance(item, str):
            return item
        text = re.sub(r"_reference[0-9]+_", lambda mask: hidden.get(mask[0], mask[0]), item)
        return as_reference(text, typed)

    return list(map(restored, axis(key, masked)))


def scalar(key: str, item: ConfigValue) -> Level:
    """Return None, a bool, a number or a word; or a reference or interval that will give one."""
    if isinstance(item, dict | list):
        raise InputError(f"{key} takes plain values, not {item}")
    if not isinstance(item, str) or isinstance(item, Reference):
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


def text(key: str, item: ConfigValue) -> str | None:
    """Return a name or position, which stays text even if it looks like a number."""
    if isinstance(item, dict | list | AxisInterval):
        raise InputError(f"{key} takes text, not {item}")
    return None if item in (None, "null") else as_reference(str(item), item)


def nested_numbers(key: str, typed: ConfigValue) -> Level:
    """Read a key such as `game.leaves`, which is a list by nature and never an axis."""

    def convert(item: ConfigValue) -> Level:
        return tuple(map(convert, item)) if isinstance(item, list) else scalar(key, item)

    return convert(parse_yaml(typed, key) if isinstance(typed, str) else typed)


def calls(key: str, typed: ConfigValue) -> list[str]:
    """Split OpenSpiel's specs, as in `chess,go(board_size=5,komi=1)`, outside brackets only."""
    if isinstance(typed, list):
        return [call for item in typed for call in calls(key, item)]
    parts = re.findall(r"(?:[^,(]|\(.*?\)+|\()+", text(key, typed) or "") or [""]
    return [as_reference(part.strip(" '\"[]"), typed) for part in parts]


def players(key: str, typed: ConfigValue) -> list[str | None]:
    """Split a list of players only between them, since a command or a path may have any sign."""
    if isinstance(typed, list):
        return [player for item in typed for player in players(key, item)]
    listed = (text(key, typed) or "null").strip()
    if listed.startswith("[") and listed.endswith("]"):
        listed = listed[1:-1]
    specs = [found["quoted"] or found["plain"] for found in _PLAYER.finditer(listed)] or [None]
    return [None if spec in (None, "null") else as_reference(str(spec), typed) for spec in specs]


def scalars(key: str, typed: ConfigValue, *, whole: bool = False) -> list[Level]:
    """Return an axis of plain values. If the key takes `whole` numbers, so do its intervals."""

    def fitted(item: Level) -> Level:
        if isinstance(item, Spaced):
            return round(item) if whole else float(item)
        if isinstance(item, AxisInterval) and whole:
            low, high = math.ceil(item.low), math.floor(item.high)
            if high <= low:
                raise InputError(f"{key} takes whole numbers, and {item} has fewer than two")
            return AxisInterval(low, high, item.is_log, is_whole=True)
        return item

    return [fitted(scalar(key, item)) for item in axis(key, typed)]


def is_plain(value: object) -> TypeGuard[Level]:
    """Say whether a config can hold this value."""
    if type(value) is tuple:
        return all(map(is_plain, value))
    return value is None or type(value) in (bool, int, float, str)


def over_defaults(given: Mapping[str, Level], defaults: Mapping[str, object]) -> dict[str, Level]:
    """Lay the given values over the defaults. One that is not plain data is left to its plug-in."""
    plain = {key: value for key, value in defaults.items() if is_plain(value)}
    return plain | {
        key: _like_default(value, defaults.get(key, value)) for key, value in given.items()
    }


def _like_default(value: Level, default: object) -> Level:
    """Return 2 or 2.0, whichever the default is like, so that one cell has one identity."""
    if isinstance(default, str) and type(value) in (int, float):
        return str(value)
    if isinstance(default, float) and type(value) is int:
        return float(value)
    if isinstance(value, float) and value.is_integer() and not isinstance(default, float):
        return int(value)
    return value


def as_written(items: Sequence[Json]) -> Json:
    """Return an axis as plain data for YAML: its one value, or else a list."""
    return _plain(items[0] if len(items) == 1 else items)


def _plain(item: Json) -> Json:
    if isinstance(item, str | AxisInterval):  # a plug-in too, by its name
        return str(item)
    return [_plain(part) for part in item] if isinstance(item, list | tuple) else item
