"""Turn a pattern such as `submissions/*.py:Class` into a tournament's entries, one a file."""

import glob
import itertools
import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from pathlib import Path, PurePath

import yaml

from analysis.runs.format import CONFIG
from analysis.wording import as_name
from experiments.config.composing import values
from experiments.config.composing.yaml_trees import ConfigValue
from experiments.config.grid.reading import Reading, fixed_part
from experiments.formats.course_sites import METADATA, author_of
from experiments.formats.text_files import read_text
from search import InputError
from search.validation import Key, user_path

_LONGEST_NAME_BYTES = 200  # so that it fits in a file's name
_FILES_SHOWN = 4
_KEY = Key("agents")
_FUNCTION_IN_ONE_FILE = re.compile(r"[^*?\[]+\.py:[a-z_]\w*")  # an evaluator, in the wrong place


def is_pattern(typed: ConfigValue) -> bool:
    if isinstance(typed, list):
        return bool(typed) and all(map(is_pattern, typed))
    if not isinstance(typed, str) or _FUNCTION_IN_ONE_FILE.fullmatch(typed.strip()):
        return False
    return bool(re.search(r"\.py(:\w*)?['\"\]]*$", typed.strip()))


def entries_of(
    reading: Reading, typed: ConfigValue, taken: Container[str], most: int, key: Key = _KEY
) -> dict[str, str]:
    """Return each file's player, under a name that is not `taken`."""
    players: dict[str, str] = {}
    patterns = []
    for spec in map(str, values.players(key, typed)):
        pattern, _, cls = spec.rpartition(":")
        if not (pattern and cls):
            raise InputError(key, f"={spec} must name the class, as in submissions/*.py:Class")
        patterns.append(pattern)
        matches = reading.files_matching(key, pattern)
        if glob.has_magic(pattern):
            reading.surroundings.plugins.submissions |= _folder_levels(pattern, matches)
        for file in matches:
            if "${" in file:
                raise InputError(
                    key, f": the name of {file} would be read as a reference; rename it"
                )
            if PurePath(file).name != "__init__.py":
                players[file] = f"{file}:{cls}"
    if len(players) > most:
        raise InputError(key, f": {len(players):,} files match, and the limit is {most} agents")
    files = list(players)
    authors = [
        author_of(file, lambda name: reading.path(key, name, is_folder=True)) for file in files
    ]
    notes = reading.surroundings.folders.notes
    notes += [*_misses(reading, key, patterns, files), *_doubles(files, authors)]
    known = _names_in_use(reading.surroundings.out)
    entries: dict[str, str] = {}
    used = set(known.values())
    for words, player in zip(_telling_words(files, authors), players.values(), strict=True):
        name = first = _name_from(words) or "entry"
        number = 1
        while name in used or name in taken:
            name = f"{first}_{(number := number + 1)}"
        used.add(name := known.get(player, name))
        entries[name] = player
    return entries


def _folder_levels(pattern: str, files: list[str]) -> dict[str, int]:
    """Say how far above each file the folder lies that the first wildcard matches; 0 for none."""
    parts = PurePath(user_path(pattern)).parts
    first = next(place for place, part in enumerate(parts) if glob.has_magic(part))
    if parts[first] != "**":
        return {file: len(PurePath(file).parts) - 1 - first for file in files}
    # That matches folders at any depth. A student's is the largest that has no other entry.
    entries = Counter(folder for file in files for folder in PurePath(file).parents)
    levels = {}
    for file in files:
        folders = PurePath(file).parents[: len(PurePath(file).parts) - 1 - first]
        if len(files) == 1:
            levels[file] = len(folders[:1])
        else:
            private = [folder for folder in folders if entries[folder] == 1]
            levels[file] = len(private or [one for one in folders[:1] if entries[one] < len(files)])
    return levels


def _names_in_use(out: Path | None) -> dict[str, str]:
    """Return the names in a run's folder, by player. A late submission must change none."""
    if not (out and (out / CONFIG).is_file()):
        return {}
    try:
        studies = yaml.safe_load(read_text(out / CONFIG))["studies"].values()
        entries = (entry for study in studies for entry in study.get("agents", {}).items())
        return {keys["player"]: str(name) for name, keys in entries if list(keys) == ["player"]}
    except (yaml.YAMLError, LookupError, TypeError, AttributeError):  # resuming will say so
        return {}


def _name_from(words: str) -> str:
    name = re.sub(r"^\W+", "", as_name(unicodedata.normalize("NFC", words)))
    return name.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore")


def _owners(files: list[str]) -> list[str]:
    """Return, for each file, the first part of its path that is not common to them all."""
    paths = [PurePath(file).with_suffix("").parts for file in files]
    start = len(os.path.commonprefix([parts[:-1] for parts in paths]))  # noqa: RUF071
    return [parts[start].removesuffix(".zip") for parts in paths]


def _doubles(files: list[str], authors: list[str | None]) -> list[str]:
    counts = Counter(author or owner for author, owner in zip(authors, _owners(files), strict=True))
    if 2 * len(counts) < len(files):  # then they are groups, and no authors
        return []
    return [
        f"warning: {count} files were entered from {owner}"
        for owner, count in counts.items()
        if count > 1
    ]


def _misses(reading: Reading, key: Key, patterns: list[str], files: list[str]) -> list[str]:
    """Warn of each folder or file, among the submissions, in which nothing was entered."""
    used = {path for file in files for path in (PurePath(file), *PurePath(file).parents)}
    lines = []
    for base in dict.fromkeys(map(fixed_part, filter(glob.has_magic, patterns))):
        shown = PurePath(user_path(base))
        folder = reading.path(key, base, is_folder=True)
        while len(inner := _visible(folder)) == 1 and inner[0].is_dir():  # one that wraps them all
            folder, shown = inner[0], shown / inner[0].name
        for path in (path for path in inner if shown / path.name not in used):
            inside = filter(Path.is_file, itertools.islice(path.rglob("[!.]*"), 99))
            held = [str(file.relative_to(path)) for file in inside]
            held = sorted(held, key=lambda name: (not name.endswith(".py"), name))[:_FILES_SHOWN]
            what = f", which has {', '.join(held) or 'no file'}" if path.is_dir() else ""
            # The working folder has much else, so there only what is like the entries counts.
            if base or (path.is_dir() and PurePath(files[0]).parent != shown):
                lines.append(f"warning: nothing was entered from {shown / path.name}{what}")
    return lines


def _visible(folder: Path) -> list[Path]:
    return sorted(
        path for path in folder.iterdir() if not path.name.startswith((".", "__", METADATA))
    )


def _telling_words(files: list[str], authors: list[str | None]) -> Iterator[str]:
    """Name a file after its author, if a site has given one, and tell one author's files apart."""
    by_author = defaultdict(list)
    for file, author in zip(files, authors, strict=True):
        by_author[author].append(tuple(re.split("[/_]", file.removesuffix(".py"))))
    endings = {author: iter(_differing_parts(paths)) for author, paths in by_author.items()}
    for author, words in zip(authors, _telling_parts(files), strict=True):
        if author and len(by_author[author]) > 1:
            yield f"{author}_{next(endings[author])}"
        else:
            yield author or words


def _telling_parts(files: list[str]) -> list[str]:
    """Name each file by its stem; or where stems repeat, by the folders that tell them apart."""
    stems = [PurePath(file).stem for file in files]
    if any(".zip/" in file.lower() for file in files):  # in which each student has a part
        owners = _owners(files)
        counts = Counter(owners)
        return [
            owner if counts[owner] == 1 else f"{owner}_{stem}"
            for owner, stem in zip(owners, stems, strict=True)
        ]
    if len(set(stems)) == len(stems):
        return stems
    return _differing_parts([PurePath(file).with_suffix("").parts for file in files])


def _differing_parts(paths: list[tuple[str, ...]]) -> list[str]:
    """Return each path without the parts with which they all start and end."""
    start = len(os.path.commonprefix(paths))  # noqa: RUF071
    end = len(os.path.commonprefix([parts[::-1] for parts in paths]))  # noqa: RUF071
    return ["_".join(parts[start : len(parts) - end] or parts[-1:]) for parts in paths]
