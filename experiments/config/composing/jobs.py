"""Compose an experiment and its choices of groups into one config, or several.

Several presets of a game or an agent make an axis of one config. Several options of any other
group make a config each, as they would make jobs in Hydra.
"""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping
from pathlib import Path

from experiments.config.composing import values
from experiments.config.composing.defaults_lists import Choice, Layer, layers_of
from experiments.config.composing.folders import (
    PRESET_GROUPS,
    SUFFIXES,
    ConfigFile,
    ConfigFolders,
    group_of,
    read_config,
)
from experiments.config.composing.hydra_keys import is_hydra_key, remarks_on, sweeper_params
from experiments.config.composing.merging import merged
from experiments.config.composing.yaml_trees import ConfigTree, ConfigValue, dotted
from experiments.formats.text_files import located, origin_of
from search import InputError
from search.plugins.sources import looks_like_plugin
from search.validation import one_of, user_path

MAX_JOBS = 1000
#: Hydra would take these for the other side's preset, but they copy its keys in each cell.
_COPIES_OF_A_SIDE = ("${agent}", "${opponent}")


@dataclasses.dataclass(frozen=True)
class HydraJob:
    """One config, with one option chosen of each group that makes no axis."""

    top: ConfigTree  # the composed files
    overrides: ConfigTree  # those that chose no group
    layers: list[Layer]
    whole_keys: set[str]  # a preset fills each, so it replaces what the studies have
    label: tuple[str, ...]  # the options that tell it from the other jobs


def primary_config(source: str | Path, folders: ConfigFolders) -> tuple[ConfigFile, ConfigFolders]:
    """Return the experiment with this name or in this file, and the folders for its defaults."""
    if isinstance(source, str) and (path := folders.find("", source)):
        return read_config(path, group_of(path)), folders
    path = user_path(source)
    if not (path.suffix or path.is_file() or len(path.parts) > 1):
        names = [*folders.options("experiment"), *folders.users_files("")]
        names += [file.name for file in Path().glob("*.y*ml")]
        one_of("experiment", str(source), names, "experiment")
    return read_config(path, group_of(path)), folders.around(path)


def jobs_of(
    primary: ConfigFile | None, folders: ConfigFolders, overrides: ConfigTree
) -> list[HydraJob]:
    """Compose a config for each combination of the options that the overrides choose."""
    jobs = list(itertools.islice(_Composer(primary, folders).jobs(overrides, ()), MAX_JOBS + 1))
    if len(jobs) > MAX_JOBS:
        raise InputError(f"the groups chosen make more than {MAX_JOBS:,} configs")
    return jobs


class _Composer:
    def __init__(self, primary: ConfigFile | None, folders: ConfigFolders) -> None:
        self._primary, self._folders = primary, folders

    def jobs(self, overrides: ConfigTree, label: tuple[str, ...]) -> Iterator[HydraJob]:
        chosen = self._chosen(overrides)
        firsts = {group: items[0] for group, items in chosen.items()}
        top, layers = self._composed(firsts)
        axes: ConfigTree = {}
        for group, items in ((group, items) for group, items in chosen.items() if len(items) > 1):
            if group in PRESET_GROUPS:
                tops = [self._composed(firsts | {group: item})[0] for item in items]
                axes[group] = [other.pop(group, None) for other in tops]
                if all(other == tops[0] for other in tops):
                    continue
            for item in items:
                name = Path(item).stem if isinstance(item, str) else "none"
                yield from self.jobs(overrides | {group: [item]}, (*label, name))
            return
        hydras = {
            key: typed for key, typed in (*dotted(top), *overrides.items()) if is_hydra_key(key)
        }
        if not (params := sweeper_params(hydras)).keys() <= overrides.keys():
            yield from self.jobs(params | overrides, label)
            return
        self._folders.notes += remarks_on(hydras)
        yield HydraJob(
            {key: typed for key, typed in (top | axes).items() if not is_hydra_key(key)},
            {key: typed for key, typed in overrides.items() if key not in (*chosen, *hydras)},
            layers,
            {layer.package for layer in layers}.intersection(PRESET_GROUPS),
            label,
        )

    def _chosen(self, overrides: ConfigTree) -> dict[str, list[ConfigValue]]:
        """Return the options of each group that Hydra is to choose.

        A preset is an ordinary value, unless a defaults list has a place for it, or it has keys
        for the top of the config.
        """
        chosen = {}
        for key, typed in overrides.items():
            group = key.partition("@")[0]
            if self._folders.is_group(group) and typed not in _COPIES_OF_A_SIDE:
                with located(origin_of(key)):
                    chosen[key] = values.axis(key, typed, self._folders.options(group))
        if not chosen.keys() & set(PRESET_GROUPS):
            return chosen
        others = {
            group: None if group in PRESET_GROUPS else self._choice(group, items[0])
            for group, items in chosen.items()
        }
        listed = layers_of(self._folders, self._primary, others).groups
        return {
            group: items
            for group, items in chosen.items()
            if group not in PRESET_GROUPS or group in listed or self._is_global(group, items)
        }

    def _is_global(self, group: str, items: list[ConfigValue]) -> bool:
        files = self._folders.users_files(group) if group != "opponent" else {}
        names = (item for item in items if isinstance(item, str) and item in files)
        return any(read_config(files[name], group).package == "_global_" for name in names)

    def _choice(self, group: str, item: ConfigValue) -> Choice:
        group = group.partition("@")[0]
        if item in (None, "null"):
            return None
        if isinstance(item, dict):
            return ConfigFile(None, None, item)
        if group == "game" and looks_like_plugin(item):
            return ConfigFile(None, None, {"name": item})
        if str(item).endswith(SUFFIXES) and (path := user_path(str(item))).is_file():
            return read_config(path, group)
        return str(item)

    def _composed(self, items: ConfigTree) -> tuple[ConfigTree, list[Layer]]:
        choices = {group: self._choice(group, item) for group, item in items.items()}
        folders = self._folders
        for choice in choices.values():
            if isinstance(choice, ConfigFile) and choice.path:
                folders = folders.around(choice.path)
        layers = layers_of(folders, self._primary, choices).in_order
        layers = [self._without_borrowed_description(layer, choices) for layer in layers]
        return merged(layers, folders.notes), layers

    def _without_borrowed_description(self, layer: Layer, choices: Mapping[str, Choice]) -> Layer:
        """A packaged experiment's description is not true of another that builds on it."""
        file = layer.file
        is_chosen = file.path and file.path.stem == choices.get("experiment")
        if not file.is_packaged or file is self._primary or (is_chosen and not self._primary):
            return layer
        content = {key: value for key, value in file.content.items() if key != "description"}
        return layer._replace(file=file._replace(content=content))


def preset(
    folders: ConfigFolders, group: str, choice: str | Path
) -> tuple[ConfigValue, list[Layer]]:
    """Return the keys of a game or an agent, by its name or from its file."""
    if isinstance(choice, Path):
        layers = layers_of(folders.around(choice), None, {group: read_config(choice, group)})
    else:
        layers = layers_of(folders, None, {group: choice})
    top = merged(layers.in_order, folders.notes)
    if others := [key for key in top if key != group]:
        raise InputError(
            f"the {group} {choice} also sets {others[0]}, so choose it in a defaults list or on "
            "the command line",
            origin=origin_of(others[0]),
        )
    return top.get(group), layers.in_order
