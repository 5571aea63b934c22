"""Join several runs into one, whose rows have the further factor `run`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.runs.format import RunFolderError


def run_names(folders: Sequence[Path]) -> list[str]:
    """Name each run by its folder, or by the whole path if two folders have one name."""
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise RunFolderError("a run is named twice; name each once")
    names = [folder.resolve().name for folder in folders]
    return names if len(set(names)) == len(names) else [str(folder) for folder in folders]


def joined_rows(frames: Mapping[str, pd.DataFrame], defaults: Mapping[str, Any]) -> pd.DataFrame:
    """Stack the runs' frames. A setting that is newer than a run was at its default there."""
    frames = {name: rows for name, rows in frames.items() if len(rows)} or frames
    columns = list(dict.fromkeys(column for rows in frames.values() for column in rows))
    parts = []
    for name, rows in frames.items():
        absent = {key: defaults[key] for key in columns if key not in rows and key in defaults}
        # pandas would take a column of gaps for one of another type.
        known = rows.assign(**absent).dropna(axis=1, how="all") if len(rows) else rows
        whole = dict.fromkeys(known.select_dtypes("int64"), "Int64")
        whole |= dict.fromkeys(known.select_dtypes("bool"), "boolean")
        parts.append(known.astype(whole).assign(run=name))
    rows = pd.concat(parts, ignore_index=True)
    for column in (name for name in columns if name not in rows):
        kind = next(own[column].dtype for own in frames.values() if column in own)
        rows[column] = pd.Series(index=rows.index, dtype=kind)
    full = [name for name in rows.select_dtypes(["Int64", "boolean"]) if not rows[name].hasnans]
    return rows.astype({name: rows[name].dtype.numpy_dtype for name in full})[["run", *columns]]


def joined_manifest(manifests: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """Return the first run's manifest, with what the others add. `runs` has each one's own."""
    joined = {**next(iter(manifests.values())), "name": " and ".join(manifests), "runs": manifests}
    studies: dict[str, Any] = {}
    for name, study in (item for own in manifests.values() for item in own["studies"].items()):
        before = studies.get(name, {**study, "trials": 0})
        if before["study_kind"] != study["study_kind"] or before.get("sprt") != study.get("sprt"):
            raise ValueError(
                f"the runs have different kinds of study under the name {name}; load them apart"
            )
        studies[name] = before | {"trials": before["trials"] + study["trials"]}
    every = list(manifests.values())
    for key in ("settings", "hypotheses"):
        joined[key] = _union([own.get(key, {}) for own in every])
    for key in ("factors", "traits"):
        joined[key] = {part: _union([own[key][part] for own in every]) for part in joined[key]}
    joined["counters"] = list(dict.fromkeys(name for own in every for name in own["counters"]))
    return joined | {"studies": studies}


def _union(tables: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    return {name: entry for table in tables for name, entry in table.items()}
