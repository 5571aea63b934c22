"""A report writes its files through this, which then deletes those of the last that are stale."""

import json
from collections.abc import Iterable
from pathlib import Path

from analysis.runs.format import FEEDBACK, write_atomically

#: It lists a report's files, so that any of the user's own among them are left alone.
_LIST = ".report-files.json"
_PATTERNS = (
    *(f"figures/*.{ending}" for ending in ("png", "svg", "pdf")),
    *("tables/*.csv", "tables/*.tex", "*.methods.tex", f"{FEEDBACK}/*.html"),
)


class Outputs:
    def __init__(self, folder: Path, studies: Iterable[str]) -> None:
        self._folder, self._written = folder, set[str]()
        paths = (path for pattern in _PATTERNS for path in folder.glob(pattern))
        present = {path.relative_to(folder).as_posix() for path in paths}
        try:
            self._earlier = present.intersection(json.loads((folder / _LIST).read_bytes()))
        except (OSError, ValueError, TypeError):  # so they are known only by their names
            ours = {"claim", "run", *studies}
            self._earlier = {name for name in present if Path(name).name.split(".")[0] in ours}

    def write(self, name: str, content: bytes) -> None:
        self._written.add(name)
        write_atomically(self._folder / name, content)

    def finish(self) -> None:
        for name in self._earlier - self._written:
            (self._folder / name).unlink(missing_ok=True)
        write_atomically(self._folder / _LIST, json.dumps(sorted(self._written)).encode())
