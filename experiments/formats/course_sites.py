"""Find a student's name in a download from Canvas, Moodle or Gradescope."""

import functools
import re
from collections.abc import Callable
from pathlib import Path, PurePath

import yaml

from experiments.formats.text_files import read_text

METADATA = "submission_metadata.yml"
_MOODLE = re.compile(r"(.+?)_[0-9]+_assignsubmission_file")
_CANVAS = re.compile(r"([^_]+)_(?:LATE_|late_)?[0-9]{3,}_[0-9]{3,}_.")
_GRADESCOPE = re.compile(r"submission_[0-9]+")


def author_of(file: str, find_folder: Callable[[str], Path]) -> str | None:
    """Return the name that a site has put in a file's path, or beside it, if it has."""
    for path in reversed([PurePath(file), *PurePath(file).parents]):
        if found := _MOODLE.match(path.name) or _CANVAS.match(path.name):
            return found[1]
        if _GRADESCOPE.fullmatch(path.name):
            metadata = find_folder(f"{path.parent}/") / METADATA
            if metadata.is_file():
                return _submitters(metadata, metadata.stat().st_mtime_ns).get(path.name)
    return None


@functools.lru_cache(maxsize=8)
def _submitters(metadata: Path, _version: int) -> dict[str, str]:
    """Every value is read as text, since Ruby wrote the file, with tags of its own."""
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        submissions = yaml.load(read_text(metadata), loader).items()
        return {
            folder: "-".join(person[":name"] for person in facts[":submitters"])
            for folder, facts in submissions
        }
    except (yaml.YAMLError, LookupError, TypeError, AttributeError):
        return {}  # the folders' names then serve
