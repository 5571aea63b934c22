"""The key `files` lists what plug-ins need beyond the files that they are seen to use."""

import glob
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from experiments.config.composing import values
from experiments.formats.text_files import located, origin_of
from search import InputError
from search.plugins.bundles import files_under
from search.plugins.scratch import Gathering
from search.validation import Key, user_path


def add_listed_files(key: str, typed: Any, gatherings: Collection[Gathering]) -> None:
    """Give each plug-in these files, under the names by which it could open them."""
    for item in filter(None, values.axis(key, typed)):
        with located(origin_of(key)):
            pattern = user_path(values.text(key, item) or "")
            paths = list(_matching(pattern, getattr(key, "folders", ()) or (Path(),)))
            if not paths:
                raise InputError(Key(key), f": no file matches {item}")
            for path in paths:
                takers = [own for own in gatherings if _give(own, path, pattern.is_absolute())]
                if not takers:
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


def _give(gathering: Gathering, path: Path, is_absolute: bool) -> bool:
    around = [folder for folder in gathering.origins if path.is_relative_to(folder)]
    if gathering.is_submission and not around:
        return False
    for folder in around or ([] if is_absolute else gathering.origins[-1:]):
        gathering.add(os.path.relpath(path, folder))
    if is_absolute:
        gathering.add(str(path))
    return True
