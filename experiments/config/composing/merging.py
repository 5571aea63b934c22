"""Merge the files of a config by OmegaConf's rules, keeping the file and line of each key."""

from collections.abc import Sequence

from omegaconf import MISSING

from experiments.config.composing.defaults_lists import Layer
from experiments.config.composing.yaml_trees import ConfigTree, ConfigValue, check_items
from experiments.formats.text_files import Text, origin_of


def merged(layers: Sequence[Layer], notes: list[str]) -> ConfigTree:
    """Return the config. `notes` gains a line for each study that replaces another."""
    trees = list(map(_placed, layers))
    check_items(trees, "the composed config")
    _replace_restated_studies(layers, trees, notes)
    config: ConfigTree = {}
    for tree in trees:
        config = _overlaid(config, tree)
    if studies := _studies(config):  # `name: null` drops an inherited one
        stated = {name for tree in trees for name, study in _studies(tree).items() if study}
        config["studies"] = {
            name: study for name, study in studies.items() if study or name not in stated
        }
    return config


def _overlaid(earlier: ConfigTree, later: ConfigTree) -> ConfigTree:
    """Mappings are merged, `???` replaces no value, and any other later value wins."""
    tree = {key: value for key, value in earlier.items() if key in later or not _sets(later, key)}
    typed_keys = {}
    for key, value in later.items():
        if value == MISSING and (key in earlier or _sets(earlier, key)):
            continue
        if isinstance(value, dict) and isinstance(before := tree.get(key), dict):
            value = _overlaid(before, value)
        tree[key], typed_keys[key] = value, key
    return {typed_keys.get(key, key): value for key, value in tree.items()}


def _sets(tree: ConfigTree, key: str) -> bool:
    """Say whether a tree sets a key such as `agent.depth`, by nesting or by a preset."""
    value: ConfigValue = tree
    for part in key.split("."):
        if isinstance(value, dict):
            value = value.get(part, MISSING)
    return value != MISSING and not isinstance(value, dict)


def _placed(layer: Layer) -> ConfigTree:
    tree = {key: value for key, value in layer.file.content.items() if key != "defaults"}
    place = next(iter(tree), "")
    for key in reversed(layer.package.split(".") if layer.package else []):
        tree = {Text.in_place_of(place, key): tree}
    return tree


def _studies(tree: ConfigTree) -> ConfigTree:
    return studies if isinstance(studies := tree.get("studies"), dict) else {}


def _replace_restated_studies(
    layers: Sequence[Layer], trees: list[ConfigTree], notes: list[str]
) -> None:
    """Leave a study whose `kind` several files state to the last, or to the last of the user's."""
    stating: dict[str, dict[int, ConfigValue]] = {}  # each study's kind, by the place of the file
    for place, tree in enumerate(trees):
        for name, study in _studies(tree).items():
            if isinstance(study, dict) and "kind" in study:
                stating.setdefault(name, {})[place] = study["kind"]
    for name, kinds in stating.items():
        if len(kinds) == 1:
            continue
        winner = max(kinds, key=lambda place: (not layers[place].file.is_packaged, place))
        if any(layers[place].file != layers[winner].file for place in kinds):
            notes.append(
                f"note: {origin_of(kinds[winner])}the study {name} states its kind again, so it "
                "replaces the earlier one; without `kind` it would be merged into it"
            )
        for place, tree in enumerate(trees):
            if name in _studies(tree) and place != winner and (place < winner or place in kinds):
                tree["studies"] = _studies(tree) | {name: {}}
