"""Merge the files of a config with OmegaConf.

It sees a number in place of each value, which keeps its file and line, and is never resolved.
"""

from collections.abc import Sequence
from typing import Any

from omegaconf import MISSING, OmegaConf

from experiments.config.composing.defaults_lists import Layer
from experiments.config.composing.yaml_trees import check_items
from experiments.formats.text_files import Text, origin_of

_OWN_KEY = "\0"  # under which a mapping keeps the number of its own key


def merged(layers: Sequence[Layer], notes: list[str]) -> dict[str, Any]:
    """Return the config. `notes` gains a line for each study that replaces another."""
    trees = list(map(_placed, layers))
    if len(trees) == 1:
        return trees[0]
    check_items(trees, "the composed config")
    _replace_restated_studies(layers, trees, notes)
    numbered = _Numbering()
    nodes = [OmegaConf.create(numbered.tree(tree, ())) for tree in trees]
    config = numbered.restored(OmegaConf.to_container(OmegaConf.merge({}, *nodes)), ())
    if isinstance(studies := config.get("studies"), dict):  # `name: null` drops an inherited one
        stated = {name for tree in trees for name, study in _studies(tree).items() if study}
        config["studies"] = {
            name: study for name, study in studies.items() if study or name not in stated
        }
    return config


def _placed(layer: Layer) -> dict[str, Any]:
    tree = {key: value for key, value in layer.file.content.items() if key != "defaults"}
    place = next(iter(tree), "")
    for key in reversed(layer.package.split(".") if layer.package else []):
        tree = {Text.in_place_of(place, key): tree}
    return tree


def _studies(tree: dict[str, Any]) -> dict[str, Any]:
    return studies if isinstance(studies := tree.get("studies"), dict) else {}


def _replace_restated_studies(
    layers: Sequence[Layer], trees: list[dict[str, Any]], notes: list[str]
) -> None:
    """Leave a study whose `kind` several files state to the last, or to the last of the user's."""
    stating: dict[str, list[int]] = {}
    for place, tree in enumerate(trees):
        for name, study in _studies(tree).items():
            if isinstance(study, dict) and "kind" in study:
                stating.setdefault(name, []).append(place)
    for name, places in stating.items():
        winner = max(places, key=lambda place: (not layers[place].file.is_packaged, place))
        if len(places) == 1:
            continue
        kind = _studies(trees[winner])[name]["kind"]
        if any(layers[place].file != layers[winner].file for place in places):
            notes.append(
                f"note: {origin_of(kind)}the study {name} states its kind again, so it replaces "
                "the earlier one; without `kind` it would be merged into it"
            )
        for place, tree in enumerate(trees):
            if name in _studies(tree) and place != winner and (place < winner or place in places):
                tree["studies"] = tree["studies"] | {name: {}}


class _Numbering:
    def __init__(self) -> None:
        self._items: list[tuple[str, Any]] = []
        self._missing: dict[tuple[str, ...], tuple[str, Any]] = {}

    def tree(self, mapping: dict[str, Any], path: tuple[str, ...]) -> dict[str, Any]:
        node: dict[str, Any] = {}
        for key, value in mapping.items():
            node[str(key)] = number = len(self._items)
            self._items.append((key, value))
            if isinstance(value, dict):
                node[key] = self.tree(value, (*path, key)) | {_OWN_KEY: number}
            elif value == MISSING:  # which replaces no value
                node[key], self._missing[(*path, key)] = MISSING, (key, value)
        return node

    def restored(self, node: Any, path: tuple[str, ...]) -> dict[str, Any]:
        mapping = {}
        for name, item in node.items():
            if isinstance(item, dict):
                mapping[self._items[item[_OWN_KEY]][0]] = self.restored(item, (*path, name))
            elif name != _OWN_KEY and not _is_set_later(node, name):
                key, value = self._missing[(*path, name)] if item == MISSING else self._items[item]
                mapping[key] = value
        return mapping


def _is_set_later(node: dict[str, Any], name: str) -> bool:
    """Say whether a key such as `agent.depth` has since been set as `agent: {depth: ...}`."""
    nested: Any = node
    for part in name.split("."):
        nested = nested.get(part) if isinstance(nested, dict) else nested
    return isinstance(nested, int) and (node[name] == MISSING or nested > node[name])
