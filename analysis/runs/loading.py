"""A run folder as DataFrames. Nothing in the folder is ever executed."""

import dataclasses
import warnings
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.runs.factors import factors_of, groups, only
from analysis.stats.matches import sequential_test
from analysis.runs.format import COLUMNS, COUNTERS, TABLES, DamagedShard, Sprt, read_manifest
from analysis.stats.sprt import UNDECIDED
from analysis.runs.shards import read_shard, schema_of, shard_names

#: After the factors. Rows arrive in any order, and this one is the same for any worker count.
_ROW_ORDER = {
    "searches": {"repeat": True, "position": True},
    "iterations": {"repeat": True, "position": True, "depth": True},
    "games": {"pair": True, "moved_first": False},
    "moves": {"pair": True, "moved_first": False, "ply": True},
}
_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}

#: All that a report reads of the two detail tables, and what it never reads of the main ones.
_DETAIL_FOR_REPORTS = {
    "iterations": ["study", "trial", "depth", "nodes", "seconds", "move"],
    "moves": [
        *("study", "trial", "moved_first", "ply", "side", "move", "value", "depth", "nodes"),
        *("seconds", "seconds_allowed", "stop", "mistake", "compiled", "why_interpreted"),
    ],
}
_NOT_FOR_REPORTS = {
    "pv",
    "move",
    "host",
    "outcome",
    "plies_to_end",
    "move_value",
    "true_value",
    "true_plies_to_end",
}
_REPETITIVE = (
    *("study", "stop", "error", "why_interpreted", "side"),
    *("move", "true_outcome", "seconds_allowed"),
)


@dataclasses.dataclass(frozen=True, eq=False)
class Run:
    """The four frames of a run, as `run.searches` or `run["searches"]`, and its manifest."""

    searches: pd.DataFrame
    iterations: pd.DataFrame
    games: pd.DataFrame
    moves: pd.DataFrame
    manifest: dict[str, Any]
    damaged: list[str]  # the shards that could not be read

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in COLUMNS:
            raise KeyError(f"{name!r} is not a frame; choose from {', '.join(COLUMNS)}")
        return getattr(self, name)

    @property
    def trials_planned(self) -> int:
        studies = self.manifest["studies"].items()
        return sum(study["trials"] - self.trials_spared(name) for name, study in studies)

    def trials_spared(self, name: str) -> int:
        """The pairs that a study did not need, because its sequential tests were decided."""
        study = self.manifest["studies"][name]
        if "sprt" not in study or self.games.empty:
            return 0
        games = self.games[self.games["study"] == name]
        return sum(
            study["samples"] - match["trial"].nunique()
            for _, match in groups(games, factors_of(games))
            if sequential_test(match, Sprt(**study["sprt"])).decision != UNDECIDED
        )

    def of_studies(self, names: Collection[str]) -> "Run":
        """The run with the rows of these studies alone."""
        frames = {it: only(self[it], self[it]["study"].isin(names)) for it in COLUMNS}
        return dataclasses.replace(self, **frames)

    @property
    def trials_done(self) -> int:
        return len(self.searches) + len(self.games) // 2

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(self[name]):,} {name}" for name in COLUMNS)
        share = f"{self.trials_done:,} of {self.trials_planned:,} trials"
        return f"<Run {self.manifest['name']}, {share}: {sizes}>"


def load_run(folder: str | Path) -> Run:
    """The rows of the run in `folder`. Warns if it is unfinished or damaged."""
    run = read_run(Path(folder).expanduser())
    if gaps := incompleteness(run):
        warnings.warn(f"{folder}: {' '.join(gaps)}", stacklevel=2)
    return run


def incompleteness(run: Run) -> list[str]:
    gaps = [f"Damaged, and left out: {name}." for name in run.damaged]
    if run.trials_done < run.trials_planned:
        share = f"{run.trials_done:,} of its {run.trials_planned:,} trials"
        gaps.append(f"Unfinished: the run holds {share}. The same command goes on with it.")
    return gaps


def read_run(folder: Path, *, for_report: bool = False) -> Run:
    """`for_report` takes far less memory: fewer columns, and what repeats is stored once."""
    manifest = read_manifest(folder)
    frames, damaged = {}, []
    for kind, tables in TABLES.items():
        schemas = [_schema(table, manifest, for_report) for table in tables]
        factors = [
            name for name in manifest["factors"][kind] if name != "position" or kind == "match"
        ]
        compact = {*_REPETITIVE, *factors, *COUNTERS}
        compact = compact if for_report else set()
        shards = [[_compacted(schema.empty_table(), compact) for schema in schemas]]
        for name in shard_names(folder, kind):
            try:
                parts = [
                    read_shard(folder / it / name, s) for it, s in zip(tables, schemas, strict=True)
                ]
                shards.append([_compacted(part, compact) for part in parts])
            except DamagedShard as error:
                damaged.append(str(error.path.relative_to(folder)))
        _drop_copies(shards)
        for table in tables:
            ascending = dict.fromkeys(["study", *factors], True) | _ROW_ORDER[table]
            rows = pa.concat_tables([shard.pop(0) for shard in shards])
            columns = dict(zip(rows.column_names, rows.columns, strict=True))
            del rows  # so that each column is freed as it is converted
            frames[table] = _frame(columns, ascending, for_report)
    return Run(**frames, manifest=manifest, damaged=damaged)


def _schema(table: str, manifest: Mapping[str, Any], for_report: bool) -> pa.Schema:
    schema = schema_of(table, manifest)
    if not for_report:
        return schema
    wanted = _DETAIL_FOR_REPORTS.get(table) or set(schema.names) - _NOT_FOR_REPORTS
    return pa.schema([field for field in schema if field.name in wanted])


def _compacted(rows: pa.Table, names: set[str]) -> pa.Table:
    """These repetitive columns as dictionaries if they are text, and as runs if they are not."""
    for index, field in enumerate(rows.schema):
        if field.name in names:
            encode = pc.dictionary_encode if field.type == pa.string() else pc.run_end_encode
            rows = rows.set_column(index, field.name, encode(rows.column(index).combine_chunks()))
    return rows


def _drop_copies(shards: list[list[pa.Table]]) -> None:
    """A shard that someone has copied must not count twice."""
    ids = [pc.unique(main["trial"]) for main, _ in shards]
    if pc.count_distinct(pa.chunked_array(ids)).as_py() < sum(map(len, ids)):
        seen: set[str] = set()
        for shard, own in zip(shards, ids, strict=True):
            fresh = pa.array(set(own.to_pylist()) - seen, pa.string())
            shard[:] = [_decoded(rows).filter(pc.is_in(rows["trial"], fresh)) for rows in shard]
            seen.update(own.to_pylist())


def _decoded(rows: pa.Table) -> pa.Table:
    return pa.table([_without_runs(column) for column in rows.columns], rows.column_names)


def _without_runs(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.run_end_decode(column) if pa.types.is_run_end_encoded(column.type) else column


def _frame(columns: dict[str, Any], ascending: dict[str, bool], compact: bool) -> pd.DataFrame:
    series, varying = {}, []
    for name in list(columns):
        column = columns.pop(name)
        series[name] = _series(_without_runs(column), compact)
        if pa.types.is_run_end_encoded(column.type) and series[name].nunique(dropna=False) == 1:
            series[name] = _constant(series[name])
        else:
            varying.append(name)
        pa.default_memory_pool().release_unused()  # or Arrow keeps what pandas then needs again
    keys = [it for it in ascending if it in varying and series[it].nunique(dropna=False) > 1]
    if keys:
        ranked = pd.DataFrame({name: series[name] for name in keys}, copy=False)
        order = ranked.sort_values(
            keys, ascending=[ascending[it] for it in keys], kind="stable"
        ).index
        del ranked
        for name in varying:
            series[name] = series[name].take(order).reset_index(drop=True)
            pa.default_memory_pool().release_unused()
    return pd.DataFrame(series, copy=False)


def _series(column: pa.ChunkedArray, compact: bool) -> pd.Series:
    """Integers and booleans stay so: with gaps they take pandas's nullable types, not floats."""
    if compact and pa.types.is_list(column.type):
        return column.to_pandas(types_mapper=pd.ArrowDtype)
    series = column.to_pandas(types_mapper=_NULLABLE.get if column.null_count else None)
    if pa.types.is_dictionary(column.type):  # in the order of text, not of arrival
        return series.cat.reorder_categories(sorted(series.cat.categories))
    return series


def _constant(series: pd.Series) -> pd.Series:
    """The same column, with its one value stored once."""
    if series.dtype == "Int64":  # so it is all gaps
        gaps = np.broadcast_to(True, len(series))
        return pd.Series(pd.arrays.IntegerArray(np.broadcast_to(0, len(series)), gaps), copy=False)
    return pd.Series(np.broadcast_to(series.iloc[:1].to_numpy(copy=True), len(series)), copy=False)
