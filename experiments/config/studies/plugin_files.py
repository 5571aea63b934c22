"""The key `files` lists what plug-ins need beyond the files that they are seen to use."""

import glob
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from experiments.config.composing import values
from experiments.config.grid.plugins import ListedFile
from experiments.formats.text_files import located, origin_of
from search import InputError
from search.plugins.bundles import files_under
from search.plugins.scratch import Gathering
from search.validation import Key, user_path


def listed_files(run_keys: Mapping[str, Any]) -> Iterator[ListedFile]:
    for key in (key for key in run_keys if key == "files"):  # which knows its file and line
        for item in filter(None, values.axis(key, run_keys[key])):
            with located(origin_of(key)):
                pattern = user_path(values.text(key, item) or "")
                paths = list(_matching(pattern, getattr(key, "folders", ()) or (Path(),)))
                if not paths:
                    raise InputError(Key(key), f": no file matches {item}")
            yield from (ListedFile(path, pattern.is_absolute(), key, str(item)) for path in paths)


def check_taken(files: Iterable[ListedFile], gatherings: Collection[Gathering]) -> None:
    for path, is_absolute, key, item in files:
        if not any(own.take(path, is_absolute) for own in gatherings):
            with located(origin_of(key)):
                fault = f": no plug-in can take {item}; a submission sees only its own folder"
                raise InputError(Key(key), fault)


def _matching(pattern: Path, folders: Collection[Path]) -> Iterator[Path]:
    for folder in folders:
        matches = glob.glob(str(pattern), root_dir=folder, recursive=True)  # noqa: PTH207
        found = [folder / name for name in ([pattern] if (folder / pattern).exists() else matches)]
        for path in map(Path, map(os.path.abspath, found)):
            yield from [path] if path.is_file() else (own for _, own in files_under(path))
        if found:
            return
