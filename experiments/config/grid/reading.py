"""Remember where each of a study's keys came from, and find the files that they name."""

import contextlib
import dataclasses
import glob
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from analysis.runs.format import run_around
from experiments.config.composing.defaults_lists import Layer
from experiments.config.composing.folders import SUFFIXES, ConfigFolders
from experiments.config.composing.jobs import preset
from experiments.config.composing.yaml_trees import ConfigTree
from experiments.config.grid.plugins import PluginReader
from experiments.config.grid.scope import ReferenceScope
from experiments.formats.archives import through_zips
from experiments.formats.text_files import located, origin_of
from search import InputError
from search.plugins.bundles import is_clutter
from search.plugins.sources import Plugin
from search.validation import Key, user_path


@dataclasses.dataclass
class Surroundings:
    """What the studies of one config may draw on."""

    folders: ConfigFolders = dataclasses.field(default_factory=ConfigFolders)
    scope: ReferenceScope = dataclasses.field(default_factory=lambda: ReferenceScope({}))
    #: Where a run keeps its copy of each plug-in's file.
    saved_plugins: Mapping[str, Path] = dataclasses.field(default_factory=dict)
    plugins: PluginReader = dataclasses.field(default_factory=PluginReader)
    #: The run's folder, if the config names one. Entries that it has already keep their names.
    out: Path | None = None
    presets_read: list[Layer] = dataclasses.field(default_factory=list)


def fixed_part(pattern: str) -> str:
    """Return the folders with which a pattern starts, up to the first that has a wildcard."""
    return "".join(re.findall(r"^[^*?[]*/", pattern))


def _lies_in_clutter(root: Path, name: str) -> bool:
    return any(is_clutter(root / folder) for folder in Path(name).parents[:-1])


class Reading:
    """One study, as it is being read."""

    def __init__(self, surroundings: Surroundings, origin: str = "") -> None:
        self.surroundings, self._origin = surroundings, origin
        self._typed_keys: dict[str, str] = {}
        self._folders: tuple[Path, ...] = ()  # of the key being set
        self._key_folders: dict[str, tuple[Path, ...]] = {}

    @contextlib.contextmanager
    def assigning(self, key: str, typed_key: str) -> Iterator[None]:
        """Note the file and line on which `key` is set, for its paths and its errors."""
        outer, self._typed_keys[key] = self._folders, typed_key
        self._folders = self._key_folders[key] = getattr(typed_key, "folders", outer)
        try:
            with located(origin_of(typed_key)):
                yield
        finally:
            self._folders = outer

    @contextlib.contextmanager
    def blaming_keys(self) -> Iterator[None]:
        """Give an error the line that set its key, or else the study's."""
        try:
            yield
        except InputError as error:
            typed_key = self._typed_keys.get(error.key or "")
            origin = self._origin if typed_key is None else origin_of(typed_key)
            raise error.placed_at(origin) from None

    def _folders_of(self, key: str) -> tuple[Path, ...]:
        return self._folders or self._key_folders.get(key) or (Path(),)

    def path(self, key: str, name: str, is_folder: bool = False) -> Path:
        """Return the file that a key names: beside the config that set the key, if one did."""
        paths = [
            through_zips(folder / user_path(name), is_folder) for folder in self._folders_of(key)
        ]
        return next(filter(os.path.exists, paths), paths[0])

    def plugin(self, key: str, spec: str, *, is_player: bool = False) -> Plugin:
        file, named_in = spec.rpartition(":")[0], self._folders or self._key_folders.get(key, ())
        path = self.surroundings.saved_plugins.get(file) or self.path(key, file)
        is_from_a_run = any(run_around(folder / "*") for folder in named_in[:1])
        return self.surroundings.plugins.read(
            key,
            spec,
            path,
            is_player=is_player,
            is_from_a_run=is_from_a_run or file in self.surroundings.saved_plugins,
        )

    def files_matching(self, key: str, pattern: str) -> list[str]:
        """Return the files that fit a pattern, named from where `path` looks for them."""
        base = fixed_part(pattern := str(user_path(pattern)) if pattern[:1] == "~" else pattern)
        for folder in self._folders_of(key):
            root = through_zips(folder / base, is_folder=True)
            names = glob.glob(pattern[len(base) :], root_dir=root, recursive=True)  # noqa: PTH207
            if "**" in pattern:  # which would find the files of a student's virtual environment
                names = [name for name in names if not _lies_in_clutter(root, name)]
            if files := sorted(base + name for name in names if (root / name).is_file()):
                return files
        raise InputError(Key(key), f": no file matches {pattern}")

    def presets(self, group: str) -> list[str]:
        return self.surroundings.folders.options(group)

    def is_preset(self, group: str, name: str) -> bool:
        """Say whether a name, or a YAML file's path, stands for keys of this group."""
        return name.endswith(SUFFIXES) or bool(self.surroundings.folders.find(group, name))

    def preset(self, group: str, name: str, section: str) -> ConfigTree:
        """Return a preset's keys, which are to stand under `section`."""
        choice = self.path(section, name) if name.endswith(SUFFIXES) else name
        keys, layers = preset(self.surroundings.folders, group, choice)
        self.surroundings.presets_read += [layer._replace(package=section) for layer in layers]
        prepared = self.surroundings.scope.prepared(section, keys or {})
        if not isinstance(prepared, dict):
            raise InputError(f"the {group} {name} must give keys and values")
        return prepared
