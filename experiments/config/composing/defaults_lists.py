"""Have Hydra work out which files a config is made of, and in what order.

It is handed files that plylab has read, so they keep their lines, limits and encodings.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from hydra.errors import HydraException, MissingConfigException
from omegaconf.errors import OmegaConfBaseException

from experiments.config.composing import values
from experiments.config.composing.folders import (
    PRESET_GROUPS,
    ConfigFile,
    ConfigFolders,
    read_config,
)
from experiments.config.composing.hydra_keys import check_hydra_group
from experiments.config.composing.private_names import BareRepository, ConfigResult, group_override
from experiments.config.composing.references import Reference, has_reference
from experiments.config.composing.yaml_trees import ConfigValue, key_as_typed
from experiments.formats.text_files import located, origin_of
from search import InputError
from search.catalog import GAMES
from search.validation import one_of

MAX_FILES = 1000
_ROOT, _PRIMARY, _GIVEN = "_root_", "_primary_", "_given_"
_ENTRY = re.compile(r"((?:(?:override|optional) +)*)(/?)([^@]*)(@.*)?")

#: A group's choice is an option's name, a file or value given in its place, or None to drop it.
Choice = str | ConfigFile | None


class Layer(NamedTuple):
    """One file's part in a config."""

    file: ConfigFile
    package: str  # the key under which its content goes; empty for the top


class Layers(NamedTuple):
    in_order: list[Layer]  # a later one wins
    groups: set[str]  # those that a defaults list names


def layers_of(
    folders: ConfigFolders, primary: ConfigFile | None, choices: Mapping[str, Choice]
) -> Layers:
    """Follow the defaults lists. A chosen group that none of them names comes last."""
    repository = _FolderRepository(folders, primary, choices)
    while True:  # until it has met every defaults list that bears on the root's
        known = repository.groups_met()
        try:
            found = repository.defaults_list()
        except InputError:
            if repository.groups_met() == known:
                raise
        if repository.groups_met() == known:
            break
    layers = [Layer(repository.files[path], package) for path, package in found if path != _ROOT]
    return Layers(layers, {group for group, _ in known})


class _FolderRepository(BareRepository):
    def __init__(
        self, folders: ConfigFolders, primary: ConfigFile | None, choices: Mapping[str, Choice]
    ) -> None:
        super().__init__()
        self._folders, self._choices = folders, choices
        self.files = {
            f"{group.partition('@')[0]}/{_GIVEN}": choice
            for group, choice in choices.items()
            if isinstance(choice, ConfigFile)
        } | ({_PRIMARY: primary} if primary else {})
        self._groups_met: set[tuple[str, bool]] = set()  # each with whether it was an override
        self._entry_origins: dict[str, str] = {}  # by the last word of each entry
        self._root: list[ConfigValue] = []
        self._last_list, self._loads = "", 0

    def groups_met(self) -> set[tuple[str, bool]]:
        return set(self._groups_met)

    def defaults_list(self) -> list[tuple[str, str]]:
        declared = {group for group, is_override in self._groups_met if not is_override}
        named = {group for group, _ in self._groups_met}
        # Hydra overrides only a group that is in a list already, so the root supplies those.
        self._root = [{group: None} for group in sorted(named - declared)]
        self._root += [_PRIMARY, "_self_"] if _PRIMARY in self.files else ["_self_"]
        overrides = [
            group_override(
                group, _GIVEN if isinstance(choice, ConfigFile) else choice, group in named
            )
            for group, choice in self._choices.items()
            if choice is not None or group in named
        ]
        self._loads = 0
        try:
            return self.follow(_ROOT, overrides)
        except InputError:
            raise
        except MissingConfigException as error:
            raise self._not_found(error.missing_cfg_file or "") from None
        except RecursionError:
            raise InputError("the defaults lists go in a circle", origin=self._last_list) from None
        except (HydraException, OmegaConfBaseException, ValueError, AssertionError) as error:
            words = " ".join(str(error).replace(f"In '{_PRIMARY}': ", "").split())
            raise InputError(f"defaults: {words}", origin=self._last_list) from None

    def _not_found(self, config_path: str) -> InputError:
        group, _, name = config_path.rpartition("/")
        origin = self._entry_origins.get(name, "")
        if options := self._folders.options(group):
            with located(origin):
                one_of(group or "defaults", name, options, "config")
        return InputError(f"there is no file {config_path}.yaml", origin=origin)

    def group_exists(self, config_path: str) -> bool:
        return True  # only groups are passed as overrides

    def config_exists(self, config_path: str) -> bool:
        return config_path == _ROOT or self._file(config_path) is not None

    def get_group_options(self, group_name: str, results_filter: object = None) -> list[str]:
        return self._folders.options(group_name)

    def load_config(self, config_path: str) -> ConfigResult | None:
        self._loads += 1
        if self._loads > 2 * MAX_FILES:  # Hydra asks for each twice
            fault = f"the defaults lists name more than {MAX_FILES:,} files, or go in a circle"
            raise InputError(fault, origin=self._last_list)
        entries, package = self._root, None
        if config_path != _ROOT:
            if (file := self._file(config_path)) is None:
                return None
            entries, package = self._entries(config_path, file), _package(config_path, file)
        return self.result(config_path, entries, package)

    def _file(self, config_path: str) -> ConfigFile | None:
        if config_path not in self.files:
            group, _, name = config_path.rpartition("/")
            if path := self._folders.find(group, re.sub(r"\.ya?ml$", "", name)):
                is_outside = not group and path.parent.name != "experiment"
                self.files[config_path] = read_config(
                    path, "" if is_outside else group or "experiment"
                )
            elif group == "game" and name in GAMES:
                self.files[config_path] = ConfigFile(None, None, {"name": name})
        return self.files.get(config_path)

    def _entries(self, config_path: str, file: ConfigFile) -> list[ConfigValue]:
        key = key_as_typed(file.content, "defaults")
        if not (listed := file.content.get(key)):
            return []
        self._last_list = origin_of(key) or self._last_list
        with located(origin_of(key)):
            if isinstance(listed, dict):
                raise InputError("defaults must be a list, with a - before each entry")
            listed = listed if isinstance(listed, list) else values.axis(key, listed)
            entries = (self._entry(config_path, file, entry) for entry in listed)
            return [entry for entry in entries if entry is not None]

    def _entry(self, config_path: str, file: ConfigFile, entry: ConfigValue) -> ConfigValue:
        """Return an entry of a defaults list as plain data, or None if it is about Hydra itself."""
        home = config_path.rpartition("/")[0]
        if isinstance(entry, str):
            name = self._word(entry)
            if file.path and name == file.path.stem and not file.is_packaged:
                return self._namesake(home, file)
            return name
        if not isinstance(entry, dict) or len(entry) != 1:
            raise InputError("each entry of defaults is a name, or a group and its option")
        ((key, option),) = entry.items()
        if not (parts := _ENTRY.fullmatch(self._word(key))):
            raise InputError(f"{key!r} is no name of a group")
        words, root, group, package = parts.groups("")
        if group.startswith("hydra/"):
            with located(origin_of(key)):
                check_hydra_group(group, option)
            return None
        if (group, package) == ("agent", "@opponent"):
            group, package = "opponent", ""
        if home == "experiment" and group in PRESET_GROUPS:
            root = "/"  # Hydra would look for experiment/agent, which nobody means
        if (root or not home) and not (package and "override" in words):
            self._groups_met.add((f"{group}{package}", "override" in words))
        if isinstance(option, list):
            option = [self._word(name) for name in option]
        elif isinstance(option, str):
            option = self._word(option)
        return {f"{words}{root}{group}{package}": option}

    def _word(self, word: ConfigValue) -> str:
        if not isinstance(word, str):
            raise InputError("an option in defaults is a name")
        if has_reference(word):  # Hydra resolves these itself, and would call any resolver
            Reference.checked(word, word)
            if ":" in word:
                raise InputError(f"{word}: defaults take no resolver", origin=origin_of(word))
        self._entry_origins[re.split("[/ ]", word.partition("@")[0])[-1]] = origin_of(word)
        return str(word)

    def _namesake(self, group: str, file: ConfigFile) -> str:
        """A file that lists its own name builds on plylab's config of that name."""
        assert file.path
        name = f"{file.path.stem}_packaged_"
        if not (packaged := ConfigFolders().find(group, file.path.stem)):
            raise InputError(f"{file.path.name} lists itself in defaults")
        self.files[f"{group}/{name}".lstrip("/")] = read_config(packaged)
        return name


def _package(config_path: str, file: ConfigFile) -> str | None:
    group = config_path.partition("/")[0]
    if group == "opponent" and file.package == "_global_":
        raise InputError(f"{file.path} is for the top of a config, so it cannot be the opponent")
    if file.package == "_group_" or (group == "opponent" and file.package == "agent"):
        return None
    return file.package or ("_global_" if group == "experiment" else None)
