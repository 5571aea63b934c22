"""Join several runs into one, whose rows have the further factor `run`."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import pandas as pd

from analysis.row_types import Row
from analysis.runs.format import FRAMES, RunFolderError
from analysis.runs.manifest import Manifest, StudyEntry

Entry = TypeVar("Entry")


def run_names(folders: Sequence[Path]) -> list[str]:
    """Name each run by its folder, or by the whole path if two folders have one name."""
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise RunFolderError("a run is named twice; name each once")
    names = [folder.resolve().name for folder in folders]
    return names if len(set(names)) == len(names) else [str(folder) for folder in folders]


def joined_rows(frames: Mapping[str, pd.DataFrame], defaults: Row) -> pd.DataFrame:
    """Stack the runs' frames. A key that is newer than a run was at its default there."""
    frames = {name: rows for name, rows in frames.items() if len(rows)} or frames
    columns = list(dict.fromkeys(column for rows in frames.values() for column in rows.columns))
    parts = []
    for name, rows in frames.items():
        absent = {key: defaults[key] for key in columns if key not in rows and key in defaults}
        # pandas would take a column of gaps for one of another type.
        known = rows.assign(**absent).dropna(axis=1, how="all") if len(rows) else rows
        whole = dict.fromkeys(known.select_dtypes("int64"), "Int64")
        whole |= dict.fromkeys(known.select_dtypes("bool"), "boolean")
        parts.append(known.astype(whole).assign(run=name))
    rows = pd.concat(parts, ignore_index=True)
    for column in columns:
        if column not in rows:
            kind = next(frame[column].dtype for frame in frames.values() if column in frame)
            rows[column] = pd.Series(index=rows.index, dtype=kind)
        elif rows[column].dtype in ("Int64", "boolean") and not rows[column].hasnans:
            rows[column] = rows[column].astype("int64" if rows[column].dtype == "Int64" else "bool")
    return rows[["run", *columns]]


def joined_manifest(manifests: dict[str, Manifest]) -> Manifest:
    """Return the first run's manifest, with what the others add. `runs` has each one's own."""
    runs = list(manifests.values())
    studies: dict[str, StudyEntry] = {}
    for name, study in (item for run in runs for item in run["studies"].items()):
        before = studies.get(name, study | {"trials": 0})
        if before["study_kind"] != study["study_kind"] or before.get("sprt") != study.get("sprt"):
            raise ValueError(
                f"the runs have different kinds of study under the name {name}; load them apart"
            )
        studies[name] = before | {"trials": before["trials"] + study["trials"]}
    return runs[0] | {
        "name": " and ".join(manifests),
        "runs": manifests,
        "studies": studies,
        "settings": _union(run["settings"] for run in runs),
        "hypotheses": _union(run.get("hypotheses", {}) for run in runs),
        "factors": {kind: _union(run["factors"][kind] for run in runs) for kind in FRAMES},
        "traits": {part: _union(run["traits"][part] for run in runs) for part in runs[0]["traits"]},
        "counters": list(dict.fromkeys(name for run in runs for name in run["counters"])),
    }


def _union(tables: Iterable[Mapping[str, Entry]]) -> dict[str, Entry]:
    return {name: entry for table in tables for name, entry in table.items()}
