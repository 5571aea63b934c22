"""The format of a run folder, declared once for the writer and the reader.

Every released format must open in every later release. So add columns, never change one, and
raise FORMAT with a tested migration for anything more.
"""

import itertools
import os
from collections.abc import Container, Iterable
from pathlib import Path
from typing import NamedTuple

FORMAT = 1

CONFIG = "config.yaml"
MANIFEST = "manifest.json"
CLAIMS = "claims.json"
REPORT = "report.html"
HYPOTHESES = "hypotheses.yaml"
PICTURES = "pictures.json"
PLUGINS = "plugins"
DAMAGED = "damaged"
TUNED = "tuned"
FEEDBACK = "feedback"
#: Failed trials have shards of their own, so that they can be dropped and tried again.
FAILED_SUFFIX = "-failed.parquet"
#: Under this key, the footer of a shard's main file may have the CRC-32 of its detail file.
DETAIL_CHECKSUM = b"plylab.detail_crc32"

#: The columns that a reproduction need not match.
UNREPEATABLE = (
    *("seconds", "seconds_allowed", "seconds_waited"),
    *("host", "compiled", "why_interpreted", "fault_detail", "fault_trace", "clock_marks"),
)
#: Rows from an earlier release may have a gap in these columns.
ADDED_LATER = (
    *("start_key", "fault_side", "legal_moves", "last_pass_nodes", "completed_nodes"),
    *("leaves", "visits", "mean_values", "minimax_value"),
)
#: A side forfeits a game in one of these ways.
FAULTS = ("load", "crash", "illegal", "timeout")
#: A user must be told of a trial that has one of these as its `stop` or its `ending`.
TROUBLES = ("guard", "error", "forfeit")
#: The factors that are neither a game's nor a side's, in the order of their columns. They stand
#: here, so that rows can be summarised without their manifest.
STUDY_FACTORS = (
    *("position", "positions", "shuffle_positions"),
    *("adjudicate_plies", "adjudicate_lead", "opening_balance", "on_fault"),
    *("stage", "candidate", "opening_plies", "seed", "judge", "guard_nodes", "finals_after"),
)

_TRIAL = {"study": "text", "trial": "text"}
_ORIGIN = {
    "trial_seed": "int",
    "tree_seed": "int",
    "start_key": "int",  # it is equal for positions or openings that reach the same board
    "has_dice": "bool",  # true in a game of chance, and else empty
    "error": "text",
    "host": "text",
}
_HOW_SEARCHED = {
    "seconds_allowed": "float",
    "seconds_waited": "float",
    "compiled": "bool",
    "why_interpreted": "text",
    "true_value": "float",
    "true_outcome": "text",
    "true_plies_to_end": "int",
    "move_value": "float",
    "mistake": "bool",
    "minimax_value": "float",
    "visits": "text",  # this and the next are JSON, by each root move's name
    "mean_values": "text",
    "clock_marks": "text",  # JSON, from which a whole search's clock is replayed
}

#: These are each frame's own columns and their types. The manifest lists the rest: the factors,
#: and the counters, which come after `stop`.
COLUMNS: dict[str, dict[str, str]] = {
    "searches": {
        **_TRIAL,
        "position": "text",
        "repeat": "int",
        "move": "text",
        "value": "float",
        "outcome": "text",
        "plies_to_end": "int",
        "depth": "int",
        "nodes": "int",
        "leaves": "int",
        "nodes_by_ply": "ints",
        "pv": "texts",
        "seconds": "float",
        "stop": "text",
        **_HOW_SEARCHED,
        "solved": "bool",
        **_ORIGIN,
    },
    "iterations": {
        **_TRIAL,
        "position": "text",
        "repeat": "int",
        "depth": "int",
        "nodes": "int",
        "move": "text",
        "value": "float",
        "seconds": "float",
        "completed": "bool",
    },
    "games": {
        **_TRIAL,
        "pair": "int",
        "opening": "text",
        "moved_first": "bool",
        "score": "float",
        "plies": "int",
        "moves": "text",
        "ending": "text",
        "adjudication": "text",
        "fault_side": "text",
        "fault": "text",
        "fault_detail": "text",
        "fault_trace": "text",
        **_ORIGIN,
    },
    "moves": {
        **_TRIAL,
        "pair": "int",
        "moved_first": "bool",
        "ply": "int",
        "side": "text",
        "legal_moves": "int",
        "move": "text",
        "value": "float",
        "depth": "int",
        "nodes": "int",
        "leaves": "int",
        "seconds": "float",
        "stop": "text",
        **_HOW_SEARCHED,
        "last_pass_nodes": "int",  # of the deepest pass that was completed
        "completed_nodes": "int",  # of all the passes that were
    },
}

_FOLDERS = ("figures", "tables", DAMAGED, PLUGINS, TUNED, FEEDBACK, *COLUMNS)


class Layout(NamedTuple):
    """The columns and labels that a user chose for a figure. plylab chooses those that are None."""

    x: str | None = None
    y: str | None = None
    hue: str | None = None
    col: str | None = None
    row: str | None = None
    title: str | None = None
    xlabel: str | None = None
    ylabel: str | None = None
    legend: str | None = None

    @property
    def columns(self) -> dict[str, str]:
        """Return the column that was chosen for each place, if one was."""
        return {
            place: column
            for place, column in self._asdict().items()
            if column and place not in LABELS
        }


#: These parts of a layout name no column.
LABELS = ("title", "xlabel", "ylabel", "legend")
LEGEND_PLACES = (
    *("right", "below", "none"),
    *("best", "upper left", "upper right", "lower left", "lower right"),
)


class Frames(NamedTuple):
    """A kind of trial has two frames. A shard is a file of one name in the folder of each."""

    main: str  # the shard exists once this file does
    detail: str


FRAMES = {"search": Frames("searches", "iterations"), "match": Frames("games", "moves")}
#: This is the kind of trial that each kind of study runs.
TRIAL_KINDS = {"search": "search", "match": "match", "tournament": "match", "tune": "match"}


def own_columns(frame: str, counters: Iterable[str]) -> dict[str, str]:
    """Return the type of each column of a frame that is not a factor."""
    columns = {}
    for name, type_name in COLUMNS[frame].items():
        columns[name] = type_name
        if name == "stop":
            columns |= dict.fromkeys(counters, "int")
    return columns


def trial_kind_of(columns: Container[object]) -> str:
    """Tell the rows of matches from those of single searches, by their columns."""
    return "match" if "pair" in columns else "search"


class RunFolderError(ValueError):
    """A folder cannot be read or written as a run."""


class DamagedShard(RunFolderError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is missing or damaged")
        self.path = path


def run_around(path: Path) -> Path | None:
    """Return the run folder in which a path lies, if any."""
    for folder in Path(os.path.realpath(path)).parents:
        if all(map(os.path.isfile, (folder / MANIFEST, folder / CONFIG))):
            return folder
    return None


def check_output_path(path: Path) -> None:
    """Refuse to write where a run keeps its own files. Any other name there is the user's."""
    if run := run_around(path):
        first = path.resolve().relative_to(run).parts[0].lower()
        if first in (CONFIG, MANIFEST, CLAIMS, REPORT, HYPOTHESES, PICTURES, *_FOLDERS):
            raise RunFolderError(
                f"{path} is among the run's own files; choose a path outside {run}"
            )


def check_no_links(folder: Path) -> None:
    """Refuse a link among the folders that we write to, since it could lead anywhere."""
    among_plugins = filter(Path.is_dir, (folder / PLUGINS).rglob("*"))
    for path in itertools.chain((folder / name for name in _FOLDERS), among_plugins):
        if path.is_symlink():
            raise RunFolderError(f"{path} is a link, and plylab writes only inside the folder")


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file so that after any crash it has its old content, or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
