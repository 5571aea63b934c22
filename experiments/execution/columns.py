"""Turn trials' rows into Arrow tables, beside the factors of their cells."""

import functools
import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from analysis.runs.encoding import DICTIONARY
from analysis.runs.format import COLUMNS, FRAMES, TROUBLES
from analysis.runs.manifest import RowFormat
from analysis.runs.shards import schema_of
from experiments.execution.move_rows import Column, Fields, Turns, move_columns
from experiments.planning.trial_plan import Trial


class Finished(NamedTuple):
    """A trial's rows, without the factors, which its cell has."""

    trial: Trial
    main: list[Fields]  # of its search, or of its two games
    iterations: Sequence[Fields] = ()
    games: Sequence[Turns] = ()
    seconds: float = 0.0

    @property
    def has_failed(self) -> bool:
        return "error" in self.main[0]

    @property
    def is_ordinary(self) -> bool:
        return not any((row.get("ending") or row["stop"]) in TROUBLES for row in self.main)

    @property
    def detail_rows(self) -> int:
        return self.games[0].count + self.games[1].count if self.games else len(self.iterations)


def tables_of(
    kind: str, manifest: RowFormat, results: Sequence[Finished]
) -> tuple[pa.Table, pa.Table]:
    """Return the main and the detail rows of these trials. All of them have failed, or none."""
    frames, trials = FRAMES[kind], [result.trial for result in results]
    main_schema = _with_dictionaries(
        schema_of(frames.main, manifest), COLUMNS[frames.main].keys() - {"study"}
    )
    detail_schema = _with_dictionaries(schema_of(frames.detail, manifest), set())
    main = _table_of_rows(main_schema, trials, [result.main for result in results])
    if not results[0].games:
        return main, _table_of_rows(
            detail_schema, trials, [result.iterations for result in results]
        )
    by_game = itertools.groupby(results, lambda result: result.trial.cell.game)
    return main, pa.concat_tables(_table_of_moves(detail_schema, list(same)) for _, same in by_game)


def _with_dictionaries(schema: pa.Schema, plain: set[str]) -> pa.Schema:
    """Text that repeats is written three times as fast from a dictionary."""
    return pa.schema(
        field if field.type != pa.string() or field.name in plain else field.with_type(DICTIONARY)
        for field in schema
    )


def _table_of_rows(
    schema: pa.Schema, trials: Sequence[Trial], rows_by_trial: Sequence[Sequence[Fields]]
) -> pa.Table:
    rows = list(itertools.chain(*rows_by_trial))
    columns = {name: [row.get(name) for row in rows] for name in set().union(*rows)}
    return _table(schema, trials, list(map(len, rows_by_trial)), columns)


def _table_of_moves(schema: pa.Schema, results: Sequence[Finished]) -> pa.Table:
    trials = [result.trial for result in results]
    games = [turns for result in results for turns in result.games]
    columns = move_columns([trial.number for trial in trials], games)
    return _table(schema, trials, [result.detail_rows for result in results], columns)


def _table(
    schema: pa.Schema, trials: Sequence[Trial], counts: list[int], columns: Mapping[str, Column]
) -> pa.Table:
    """`counts` has each trial's number of rows. What `columns` lacks is a factor, or is empty."""
    cells = {trial.cell.identity: trial.cell for trial in trials}
    place = {identity: index for index, identity in enumerate(cells)}
    factors = [cell.factors | {"study": cell.study} for cell in cells.values()]
    trial_of_row = np.repeat(np.arange(len(trials), dtype=np.int32), counts)
    cell_of_row = np.array([place[trial.cell.identity] for trial in trials])[trial_of_row]
    size = len(trial_of_row)

    def column(name: str, kind: pa.DataType) -> pa.Array:
        if name == "trial":
            return pa.array([trial.id for trial in trials], kind).take(trial_of_row)
        if (values := columns.get(name)) is not None:
            return values if isinstance(values, pa.Array) else pa.array(values, kind)
        levels = [cell.get(name) for cell in factors]
        if kind == DICTIONARY:  # a plug-in's key may be a word here and a number there
            levels = [None if level is None else str(level) for level in levels]
        if len(set(levels)) == 1:
            return _repeated(levels[0], kind, 1 << size.bit_length())[:size]
        return pa.array(levels, kind).take(cell_of_row)

    return pa.table([column(field.name, field.type) for field in schema], schema=schema)


@functools.lru_cache(maxsize=64)
def _repeated(value: object, kind: pa.DataType, size: int) -> pa.Array:
    """Most columns are one value throughout, and the same for each group of rows."""
    if value is None:
        return pa.nulls(size, kind)
    if kind == DICTIONARY:
        return pa.DictionaryArray.from_arrays(_repeated(0, pa.int32(), size), [value], safe=False)
    return pa.repeat(pa.scalar(value, kind), size)
