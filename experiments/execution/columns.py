"""Turn trials' rows into Arrow columns, beside the factors of their cells."""

import functools
import itertools
from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from analysis.runs.encoding import DICTIONARY
from analysis.runs.format import FRAMES, TROUBLES, own_columns
from analysis.runs.shards import schema_of
from experiments.execution.move_rows import Names, PackedMoves, move_columns
from experiments.planning.trial_plan import Trial

Row = dict[str, Any]
Detail = list[Row] | PackedMoves


class Finished(NamedTuple):
    """A trial's rows, without the factors, which its cell has."""

    main: list[Row]
    detail: Detail
    seconds: float

    @property
    def has_failed(self) -> bool:
        return "error" in self.main[0]

    @property
    def is_ordinary(self) -> bool:
        return not any((row.get("ending") or row["stop"]) in TROUBLES for row in self.main)

    @property
    def rows(self) -> int:
        detail = self.detail
        return len(self.main) + (detail.rows if isinstance(detail, PackedMoves) else len(detail))


Result = tuple[Trial, Finished]


class Columns(NamedTuple):
    schema: pa.Schema
    own: Container[str]  # those that a row has, as against its trial or its cell


def tables_of(
    kind: str, manifest: Mapping[str, Any], results: Sequence[Result]
) -> tuple[pa.Table, pa.Table]:
    """Return the main and the detail rows of these trials."""

    def columns_of(frame: str) -> Columns:
        own = own_columns(frame, manifest["counters"]).keys() - {"study"}
        # Text that repeats is written three times as fast from a dictionary.
        plain = own if frame == FRAMES[kind].main else ()
        fields = (
            field
            if field.type != pa.string() or field.name in plain
            else field.with_type(DICTIONARY)
            for field in schema_of(frame, manifest)
        )
        return Columns(pa.schema(fields), own)

    main, detail = map(columns_of, FRAMES[kind])
    main_rows = [(trial, finished.main) for trial, finished in results]
    return _table_of_rows(main, main_rows), _detail_table(detail, results)


def _detail_table(columns: Columns, results: Sequence[Result]) -> pa.Table:
    packed = [(trial, own.detail) for trial, own in results if isinstance(own.detail, PackedMoves)]
    plain = [(trial, own.detail) for trial, own in results if isinstance(own.detail, list)]
    tables = [_table_of_rows(columns, plain)] if plain else []
    by_game = itertools.groupby(packed, lambda result: result[0].cell.game)
    tables += [_table_of_records(columns, list(same)) for _, same in by_game]
    return pa.concat_tables(tables)


def _table_of_rows(columns: Columns, results: Sequence[tuple[Trial, list[Row]]]) -> pa.Table:
    rows = [row for _, own in results for row in own]
    given = set().union(*rows)

    def own_column(name: str) -> Any:
        return [row.get(name) for row in rows] if name in given else None

    counts = np.array([len(own) for _, own in results], np.int64)
    return _table(columns, [trial for trial, _ in results], counts, own_column)


def _table_of_records(columns: Columns, results: Sequence[tuple[Trial, PackedMoves]]) -> pa.Table:
    """The results are all of one game, whose names its moves get."""
    trials = [trial for trial, _ in results]
    pairs = [(trial.number, packed) for trial, packed in results]
    moves = move_columns(pairs, trials[0].cell.game.build())
    counts = np.array([packed.rows for _, packed in results], np.int64)
    return _table(columns, trials, counts, moves.get)


def _table(
    columns: Columns, trials: Sequence[Trial], counts: Any, own_column: Callable[[str], Any]
) -> pa.Table:
    """`counts` has each trial's number of rows. `own_column` gives None for one of gaps alone."""
    cells = {trial.cell.identity: trial.cell for trial in trials}
    place = {identity: index for index, identity in enumerate(cells)}
    factors = [cell.factors | {"study": cell.study} for cell in cells.values()]
    trial_of_row = np.repeat(np.arange(len(trials), dtype=np.int32), counts)
    cell_of_row = np.repeat(np.array([place[trial.cell.identity] for trial in trials]), counts)
    size = len(trial_of_row)

    def constant(value: Any, kind: pa.DataType) -> pa.Array:
        return _repeated(value, kind, 1 << size.bit_length())[:size]

    def column(name: str, kind: pa.DataType) -> pa.Array:
        if name == "trial":
            return pa.array([trial.id for trial in trials], kind).take(trial_of_row)
        if name in columns.own:
            if (values := own_column(name)) is None:
                return constant(None, kind)
            if isinstance(values, np.ndarray) and values.dtype == float:
                return pa.array(values, kind, mask=np.isnan(values))
            if isinstance(values, Names):
                return pa.array(values.words, kind).take(values.indexes)
            return pa.array(values, kind)
        levels = [cell.get(name) for cell in factors]
        if kind == DICTIONARY:  # a plug-in's setting may be a word here and a number there
            levels = [None if level is None else str(level) for level in levels]
        if len(set(levels)) == 1:
            return constant(levels[0], kind)
        return pa.array(levels, kind).take(cell_of_row)

    schema = columns.schema
    return pa.table([column(field.name, field.type) for field in schema], schema=schema)


@functools.lru_cache(maxsize=64)
def _repeated(value: Any, kind: pa.DataType, size: int) -> pa.Array:
    """Most columns are one value throughout, and the same for each group of rows."""
    if value is None:
        return pa.nulls(size, kind)
    if kind == DICTIONARY:
        return pa.DictionaryArray.from_arrays(_repeated(0, pa.int32(), size), [value], safe=False)
    return pa.repeat(pa.scalar(value, kind), size)
