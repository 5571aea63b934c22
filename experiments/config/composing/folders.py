"""Find a config group's files, in the user's folders and among plylab's own."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from experiments.config.composing.yaml_trees import ConfigTree, parse_yaml
from experiments.config.keys import is_plylab_key
from experiments.formats.text_files import read_text
from search import InputError
from search.catalog import GAMES
from search.validation import user_path

#: The folder of plylab's own experiments and presets.
CONF = Path(__file__).parents[3] / "conf"
#: Each of these groups fills the key of its name. `opponent` has the files of `agent`.
PRESET_GROUPS = ("game", "agent", "opponent")
SUFFIXES = (".yaml", ".yml")
_HEADER = re.compile(r"(?:[ \t]*(?:#.*|---)?\n)*?[ \t]*#[ \t]*@package[ \t]+(\S+)")


class ConfigFile(NamedTuple):
    """One of the files that a config is composed of."""

    path: Path | None  # None: it was given as a value, and not as a file
    package: str | None  # from its `# @package` header
    content: ConfigTree

    @property
    def is_packaged(self) -> bool:
        return self.path is not None and self.path.is_relative_to(CONF)


def read_config(path: Path, group: str = "") -> ConfigFile:
    """Read a file. A path in it starts from its folder; in a group, also from the folders above."""
    text = read_text(path)
    if path.is_relative_to(CONF):
        content = parse_yaml(text, None)
    else:
        above = [*path.parents][1 : group.count("/") + 2]
        content = parse_yaml(text, str(path), (path.parent, *([*above, Path()] if group else [])))
    if content is None and group:
        content = {}
    if not isinstance(content, dict):
        raise InputError("expected keys and values, such as `studies:`", origin=f"{path}:1: ")
    header = _HEADER.match(text)
    return ConfigFile(path, header and header[1], content)


def packaged(group: str) -> dict[str, Path]:
    """Return the presets or experiments that come with plylab."""
    return {path.stem: path for path in sorted((CONF / group).glob("*.yaml"))}


def group_of(path: Path) -> str:
    """Return the group in whose folder a file lies, if it does."""
    name = path.absolute().parent.name
    return name if name in ("experiment", "game", "agent") else ""


class ConfigFolders:
    """A name is sought in the `given` folders, then among plylab's own, then `beside` a file.

    So a stray file never changes what a packaged name means, and a note tells of either clash.
    """

    def __init__(self, given: Iterable[str | Path] = (), beside: Iterable[Path] = ()) -> None:
        self.given, self.beside = [user_path(folder) for folder in given], list(beside)
        for folder in self.given:
            if not folder.is_dir():
                raise InputError(f"--config-dir {folder}: there is no such folder")
        self.notes: list[str] = []

    def around(self, file: Path) -> "ConfigFolders":
        """Add the file's own folder, and the one above if the file lies in a group."""
        above = [file.absolute().parents[1]] if group_of(file) else []
        folders = ConfigFolders(self.given, [file.parent, *above, *self.beside])
        folders.notes = self.notes
        return folders

    def is_group(self, key: str) -> bool:
        if key in (*PRESET_GROUPS, "experiment"):
            return True
        return not is_plylab_key(key) and bool(
            re.fullmatch(r"[\w/-]+", key) and self.users_files(key)
        )

    def users_files(self, group: str) -> dict[str, Path]:
        """Return the user's files of a group, by name."""
        folders = [folder / _stored_as(group) for folder in (*self.given, *self.beside)]
        files = (path for folder in reversed(folders) for path in sorted(folder.glob("*.y*ml")))
        return {
            path.stem: path for path in files if path.suffix in SUFFIXES and path.stem[0] != "."
        }

    def groups(self) -> list[str]:
        names = {path.name for folder in self.given for path in folder.iterdir() if path.is_dir()}
        return sorted(name for name in names if self.is_group(name))

    def refer_to(self, key: str) -> bool:
        """Say whether a file of any group, chosen or not, has a reference to this key."""
        files = (path for folder in (*self.given, *self.beside) for path in folder.glob("*/*.y*ml"))
        return any(f"${{{key}}}" in path.read_text("utf-8", "replace") for path in files)

    def options(self, group: str) -> list[str]:
        return list(dict.fromkeys([*_built_in(group), *self.users_files(group)]))

    def find(self, group: str, name: str) -> Path | None:
        """Return the file with this name. A built-in game has none."""
        given, beside = (_first(folders, group, name) for folders in (self.given, self.beside))
        if name not in _built_in(group):
            return given or beside
        what = f"plylab's own {_stored_as(group) or 'experiment'} {name}"
        if given:
            self.notes.append(f"note: {given} takes the place of {what}")
        elif beside:
            self.notes.append(
                f"warning: {beside} is not used, since {what} has its name; rename it, "
                "or name its folder with --config-dir"
            )
        return given or _built_in(group)[name]


def _stored_as(group: str) -> str:
    return re.sub(r"^opponent\b", "agent", group)


def _built_in(group: str) -> dict[str, Path | None]:
    """Return plylab's own names. A file outside any group may name an experiment directly."""
    games = dict.fromkeys(GAMES) if group == "game" else {}
    return games | packaged(_stored_as(group) or "experiment")


def _first(folders: Iterable[Path], group: str, name: str) -> Path | None:
    paths = (
        folder / place / f"{name}{suffix}"
        for folder in folders
        for place in ([_stored_as(group)] if group else ["", "experiment"])
        for suffix in SUFFIXES
    )
    # Not Path.is_file, which raises on a name too long to be a file's.
    return next(filter(os.path.isfile, paths), None)
