"""Turn a pattern such as `submissions/*.py:Class` into a tournament's entries, one a file."""

import os
import re
from collections.abc import Container
from pathlib import PurePath
from typing import Any

from experiments.config.composing import values
from experiments.config.grid.reading import Reading
from search import InputError
from search.validation import Key

_LONGEST_NAME = 36  # which leaves room for a number
_KEY = Key("agents")
_FUNCTION_IN_ONE_FILE = re.compile(r"[^*?\[]+\.py:[a-z_]\w*")  # an evaluator, in the wrong place


def is_pattern(typed: Any) -> bool:
    if isinstance(typed, list):
        return bool(typed) and all(map(is_pattern, typed))
    if not isinstance(typed, str) or _FUNCTION_IN_ONE_FILE.fullmatch(typed.strip()):
        return False
    return bool(re.search(r"\.py(:\w*)?['\"\]]*$", typed.strip()))


def entries_of(reading: Reading, typed: Any, taken: Container[str], most: int) -> dict[str, str]:
    """Return each file's player, under a name that is not `taken`."""
    players: dict[str, str] = {}
    for spec in values.players(_KEY, typed):
        pattern, _, cls = spec.rpartition(":")
        if not (pattern and cls):
            raise InputError(_KEY, f"={spec} must name the class, as in submissions/*.py:Class")
        for file in reading.files_matching(_KEY, pattern):
            if "${" in file:
                raise InputError(
                    _KEY, f": the name of {file} would be read as a reference; rename it"
                )
            if PurePath(file).name != "__init__.py":
                players[file] = f"{file}:{cls}"
    if len(players) > most:
        raise InputError(_KEY, f": {len(players):,} files match, and the limit is {most} agents")
    entries: dict[str, str] = {}
    for words, player in zip(_telling_parts(list(players)), players.values(), strict=True):
        name = first = re.sub(r"[^\w-]+", "_", words).lstrip("-")[:_LONGEST_NAME] or "entry"
        number = 1
        while name in entries or name in taken:
            name = f"{first}_{(number := number + 1)}"
        entries[name] = player
    return entries


def _telling_parts(files: list[str]) -> list[str]:
    """Name each file by its stem; or where stems repeat, by the folders that tell them apart."""
    stems = [PurePath(file).stem for file in files]
    if len(set(stems)) == len(stems):
        return stems
    paths = [PurePath(file).with_suffix("").parts for file in files]
    start = len(os.path.commonprefix(paths))  # noqa: RUF071
    end = len(os.path.commonprefix([parts[::-1] for parts in paths]))  # noqa: RUF071
    return ["_".join(parts[start : len(parts) - end] or parts[-1:]) for parts in paths]
