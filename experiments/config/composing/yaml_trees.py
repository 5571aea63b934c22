"""Parse YAML into trees of text that keep their lines, within limits of size."""

from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from typing import TypeAlias

import yaml

from analysis.row_types import Scalar
from experiments.formats.text_files import Text
from search import InputError

#: One value of a key. A tuple is an interval to draw from, or nested numbers as in `game.leaves`.
Level: TypeAlias = Scalar | tuple["Level", ...]
#: What a file, an override or a Python program gives for a key. A file's scalars are all `Text`.
ConfigValue: TypeAlias = Level | list["ConfigValue"] | dict[str, "ConfigValue"]
ConfigTree: TypeAlias = dict[str, ConfigValue]

MAX_YAML_ITEMS = 500_000  # with aliases expanded
MAX_YAML_NESTING = 100

_YAML_HINTS = {
    "\t": "indent with spaces, not tabs",
    "\N{NO-BREAK SPACE}": "replace the no-break spaces with plain ones",
    "```": "drop the Markdown fence",
    "${": "inside {...} or [...], put a reference in quotes",
    "???": "inside {...} or [...], put ??? in quotes",
}


def check_items(data: object, source: str) -> None:
    """Refuse data that, written as YAML, would be too large to read again."""
    pending, items = [data], 0
    while pending:
        item, items = pending.pop(), items + 1
        if isinstance(item, dict | list):
            pending += [*item, *item.values()] if isinstance(item, dict) else item
    if items > MAX_YAML_ITEMS:
        raise InputError(f"{source} has more than {MAX_YAML_ITEMS:,} items")


def parse_yaml(text: str, source: str | None, folders: tuple[Path, ...] = ()) -> ConfigValue:
    """Parse YAML into dicts, lists, None and `Text`, whose origin is empty if it has no `source`.

    It reads events, so that limits apply at once.
    """
    try:
        events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        reader = _EventReader(events, source, folders)
        documents = [
            reader.item(next(events), 0)
            for event in events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        nearby = "".join(text.split("\n")[max(line - 2, 0) : line])
        hint = "".join(f"; {advice}" for sign, advice in _YAML_HINTS.items() if sign in nearby)
        raise InputError(f"bad YAML: {error.problem}{hint}", origin=f"{source}:{line}: ") from None
    except yaml.YAMLError as error:
        raise InputError(f"{source}: bad YAML: {str(error).splitlines()[0]}") from None
    documents = [document for document in documents if document is not None]
    if len(documents) > 1:
        raise InputError(f"{source}: there are {len(documents)} YAML documents; keep one")
    return documents[0] if documents else None


class _EventReader:
    def __init__(
        self, events: Iterator[yaml.Event], source: str | None, folders: tuple[Path, ...]
    ) -> None:
        self._events, self._source, self._folders = events, source, folders
        self._anchors: dict[str, tuple[ConfigValue, int]] = {}  # each with its number of items
        self._items = 0

    def item(self, event: yaml.Event, nesting: int) -> ConfigValue:
        assert event.start_mark
        origin = f"{self._source}:{event.start_mark.line + 1}: " if self._source else ""
        if nesting > MAX_YAML_NESTING:
            raise InputError(f"nested more than {MAX_YAML_NESTING} deep", origin=origin)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise InputError(f"*{event.anchor} has no &{event.anchor} before it", origin=origin)
            value, size = self._anchors[event.anchor]
            self._count(size, origin)
            return value
        assert isinstance(event, yaml.ScalarEvent | yaml.CollectionStartEvent)
        if event.tag:
            raise InputError(f"YAML tags are not used here; drop {event.tag}", origin=origin)
        items_before = self._items
        self._count(1, origin)
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, origin)
        else:
            items = []
            while not isinstance(inner := next(self._events), yaml.CollectionEndEvent):
                items.append(self.item(inner, nesting + 1))
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            value = self._mapping(items, origin) if is_mapping else items
        if event.anchor:
            self._anchors[event.anchor] = value, self._items - items_before
        return value

    def _count(self, items: int, origin: str) -> None:
        self._items += items
        if self._items > MAX_YAML_ITEMS:
            raise InputError(
                f"more than {MAX_YAML_ITEMS:,} items, with aliases expanded", origin=origin
            )

    def _scalar(self, event: yaml.ScalarEvent, origin: str) -> Text | None:
        if not event.style and event.value in ("", "~", "null", "Null", "NULL"):
            return None
        if not event.style and event.value.lower() in (".inf", "+.inf", "-.inf"):
            return Text.at(origin, event.value.lower().replace(".", ""), self._folders)
        return Text.at(origin, event.value, self._folders)

    @staticmethod
    def _mapping(keys_and_values: list[ConfigValue], origin: str) -> ConfigTree:
        mapping: ConfigTree = {}
        for key, value in zip(keys_and_values[::2], keys_and_values[1::2], strict=True):
            if not isinstance(key, Text):
                raise InputError("a key must be a name", origin=origin)
            if value is None and key.rstrip(")").replace(".", "").isdigit():
                raise InputError(
                    f"inside {{...}} a comma ends a value, which leaves {key} alone; "
                    'write [2, 3, 4] or "range(1,9)"',
                    origin=key.origin,
                )
            if key in mapping:
                raise InputError(f"{key} is given twice; keep one", origin=key.origin)
            mapping[key] = value
        merged = mapping.pop("<<", [])
        for inherited in merged if isinstance(merged, list) else [merged]:
            if not isinstance(inherited, dict):
                raise InputError("<< must name a mapping", origin=origin)
            mapping = {**inherited, **mapping}
        return mapping


def flattened(mapping: ConfigTree, sections: Container[str]) -> Iterator[tuple[str, ConfigValue]]:
    """Yield the items, with `guard: {nodes: 9}` as `guard.nodes` if `guard` is among `sections`."""
    for key, value in mapping.items():
        if key in sections and isinstance(value, dict):
            for inner, item in value.items():
                yield Text.in_place_of(inner, f"{key}.{inner}"), item
        else:
            yield key, value


def key_as_typed(mapping: Iterable[str], name: str) -> str:
    """Return the mapping's key that equals `name`, since that one knows its file and line."""
    return next((key for key in mapping if key == name), name)


def dotted(mapping: ConfigTree, but: Container[str] = ()) -> Iterator[tuple[str, ConfigValue]]:
    """Yield the items as overrides would give them, at any depth, `but` for those keys."""
    for key, value in mapping.items():
        if isinstance(value, dict) and value and key not in but:
            for inner, item in dotted(value):
                yield Text.in_place_of(inner, f"{key}.{inner}"), item
        else:
            yield key, value
