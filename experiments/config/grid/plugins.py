"""Read the plug-ins that a config names: where they lie, for a run, or from a run's copy."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, TypeVar

from analysis.runs.early_releases import DATA_INDEX
from analysis.runs.format import PLUGINS, run_around
from analysis.runs.manifest import read_manifest
from search import InputError
from search.plugins.bundles import Bundle, File, files_under, read_saved, read_submission
from search.plugins.folders import Folder
from search.plugins.scratch import Gathering
from search.plugins.sources import Plugin, file_in, in_place, read_source
from search.validation import Key, user_path

Value = TypeVar("Value")


class WouldRunCode(BaseException):
    """The config names a plug-in, and none may be run. That is no error of the plug-in's."""


class _Sealed(Folder):
    def __enter__(self) -> None:
        raise WouldRunCode


class ListedFile(NamedTuple):
    """A file that the key `files` matches."""

    path: Path
    is_absolute: bool
    key: str
    pattern: str


@dataclasses.dataclass
class PluginReader:
    """It reads each file of code once, and refuses a run's code that is not trusted."""

    trust: bool = False  # in the code of a run folder
    #: Until it has been tried, a run's plug-in is a `Gathering`; and then its bundle replaces that.
    is_for_a_run: bool = False
    may_run_code: bool = True
    #: The functions and classes that were passed from Python, by the name that each was given.
    passed: Mapping[str, Plugin] = dataclasses.field(default_factory=dict)
    #: By its file, how many levels above that a submission's folder is; 0 if it has none.
    submissions: dict[str, int] = dataclasses.field(default_factory=dict)
    listed: list[ListedFile] = dataclasses.field(default_factory=list)
    codes: dict[str, Folder | Bundle] = dataclasses.field(default_factory=dict)  # by file
    _paths: dict[str, Path] = dataclasses.field(default_factory=dict)
    _records: dict[Path, Mapping[str, Mapping[str, object]]] = dataclasses.field(
        default_factory=dict
    )

    def read(
        self, key: str, spec: str, path: Path, *, is_player: bool, is_from_a_run: bool
    ) -> Plugin:
        """`is_from_a_run` says that a file in a run folder named it."""
        file, passed = file_in(key, spec), self.passed.get(spec)
        as_typed, path = path, passed.folder.path if passed else Path(os.path.abspath(path))  # noqa: PTH100
        if not self.may_run_code:
            return Plugin.of(str(spec), self.codes.setdefault(file, _Sealed(path, b"")))
        if self._paths.setdefault(file, path) != path:
            raise InputError(f"{file} names two different files; give one by a longer path")
        if file not in self.codes:
            run = None if passed else run_around(path)
            if (run or is_from_a_run) and not self.trust:
                raise InputError(
                    Key(key),
                    f"={spec} is code from the run's author; read it in the run's plugins folder, "
                    "and add --trust to run it",
                )
            if run and path.resolve().is_relative_to(run / PLUGINS):
                self.codes[file] = self._saved(key, file, run, path.resolve())
            else:
                source = passed.code.source if passed else read_source(key, as_typed, is_player)
                self.codes[file] = self._users_code(file, path, source)
            if isinstance(code := self.codes[file], Gathering):  # before it is first loaded
                for listed in self.listed:
                    code.take(listed.path, listed.is_absolute)
        return Plugin.of(str(spec), self.codes[file])

    def bundled(self, value: Value) -> Value | Plugin:
        """Return a plug-in with the code that its file has by now, and anything else as it is."""
        return Plugin.of(str(value), self.codes[value.file]) if isinstance(value, Plugin) else value

    def _users_code(self, file: str, path: Path, source: bytes) -> Folder | Bundle:
        if not self.is_for_a_run:
            return in_place(path, source)
        if file not in self.submissions:
            return Gathering(path, source, [Path.cwd()])
        if not (levels := self.submissions[file]):
            return Gathering(path, source, [], is_submission=True)
        try:
            return read_submission(path.parents[levels - 1], path)
        except InputError as error:  # which must cost nobody else their games
            text = f"from search.validation import PluginError\nraise PluginError({str(error)!r})\n"
            return Bundle(path.name, {path.name: File.of(text.encode())}, is_submission=True)

    def _saved(self, key: str, file: str, run: Path, path: Path) -> Folder | Bundle:
        if run not in self._records:
            self._records[run] = read_manifest(run)["plugin_files"]
        copy = run / PLUGINS / path.relative_to(run / PLUGINS).parts[0]
        if (record := self._records[run].get(copy.name)) and copy / str(record["entry"]) == path:
            return read_saved(copy, record)
        # An earlier release may have left some of its files where they lay.
        others = [user_path(file).parent.absolute(), Path.cwd()]
        gathering = Gathering(path, read_source(key, path, is_player=True), others)
        for name in (name for name, _ in files_under(path.parent) if name != DATA_INDEX):
            gathering.add(name)
        return gathering
