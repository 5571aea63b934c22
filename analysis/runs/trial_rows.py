"""Turn the stored rows of one kind of trial into frames."""

from collections.abc import Callable, Collection, Container, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.runs.conversion import to_frame
from analysis.runs.encoding import DICTIONARY, encoded, rows_at
from analysis.runs.factors import factors_of
from analysis.runs.format import FAILED_SUFFIX, DamagedShard
from analysis.runs.shards import ShardReader
from analysis.runs.trial_ids import id_numbers, id_text
from analysis.stats.matches import OF_THE_SECOND, joined, places_of_pairs
from analysis.stats.pairs import moves_key
from analysis.stats.samples import start_column
from analysis.traits import Traits

#: Rows arrive in any order. Sorted by their factors and then by these, any run's are the same.
_ROW_ORDER = {
    "searches": {"repeat": True, "position": True},
    "iterations": {"repeat": True, "position": True, "depth": True},
    "games": {"pair": True, "moved_first": False},
    "moves": {"pair": True, "moved_first": False, "ply": True},
}


_UNUSED_IN_PAIRS = ("adjudication", "host", "fault_trace")

Ids = NDArray[np.int64]


class _Taken(NamedTuple):
    """These trials are taken from one shard."""

    ids: Ids
    studies: Collection[str]
    is_whole: bool  # it holds no others


class TrialRows:
    """Read the main rows once, in any of three shapes. The far larger detail can then be read.

    Damaged shards are left out of both, and a trial counts once even if its shard was copied, or
    is merged meanwhile. `only` may give the values of `study` or `trial` to keep.

    A compact frame stores what repeats only once, and so must not be changed. Its `trial` is the
    id as a number.
    """

    def __init__(
        self,
        folder: Path,
        manifest: Mapping[str, Any],
        kind: str,
        only: Mapping[str, Collection[str]] | None = None,
    ) -> None:
        self._folder, self._reader = folder, ShardReader(folder, manifest, kind)
        self._frames = self._reader.frames
        self._choice = {name: pa.array(own, pa.string()) for name, own in (only or {}).items()}
        # In a search's row, `position` is where it started, whether that was a factor or not.
        self._factors = [
            name for name in manifest["factors"][kind] if name not in _ROW_ORDER[self._frames.main]
        ]
        self._taken: dict[str, _Taken] = {}

    @property
    def damaged(self) -> list[str]:
        paths = dict.fromkeys(self._reader.damaged)
        return [str(path.relative_to(self._folder)) for path in paths]

    def main(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """Return the main frame in order, with these columns or with all."""
        frame = self._frames.main
        converted = list(names := columns or self._names(frame))
        if "start_key" in names:
            converted += _same_start(pd.DataFrame(columns=self._names(frame)))
            converted = list(dict.fromkeys(converted))
        read = list(dict.fromkeys(["study", "trial", *converted, *self._ascending(frame)]))
        (parts,) = self._read_main(read, lambda rows, ids: [(rows, ids)])
        rows = to_frame(parts, converted, self._ascending(frame), compact=False)
        if "start_key" in names:
            rows = _with_start_keys(rows)
        return rows if converted == list(names) else rows.drop(columns=converted[len(names) :])

    def compact_searches(self) -> pd.DataFrame:
        names = self._names("searches")
        (parts,) = self._read_main(names, lambda rows, ids: [(_numbered(rows, ids), ids)])
        return _with_start_keys(to_frame(parts, names, self._ascending("searches"), compact=True))

    def compact_pairs(self, traits: Traits) -> pd.DataFrame:
        """Return a row for each pair, as `pairs_of` would. No game is ever held as text."""
        read = [name for name in self._names("games") if name not in _UNUSED_IN_PAIRS]
        firsts, seconds = self._read_main(read, _halves)
        # Each second game goes beside its first, to be put in order with it.
        parts = [
            pa.table(
                [*first.columns, *second.columns],
                [*first.column_names, *(f"{name}_2" for name in second.column_names)],
            ).drop_columns("trial_2")
            for first, second in zip(firsts, seconds, strict=True)
        ]
        names = firsts[0].column_names
        firsts.clear()
        seconds.clear()
        ascending = {key: True for key in self._ascending("games") if key in names}
        both = to_frame(parts, parts[0].column_names, ascending, compact=True)
        others = pd.DataFrame({name: both[f"{name}_2"] for name in OF_THE_SECOND[1:]}, copy=False)
        return joined(_with_start_keys(both[names]), others, traits)

    def detail(self, columns: Sequence[str] | None = None) -> pd.DataFrame:
        """Return the detail frame in order, with these columns or with all."""
        frame = self._frames.detail
        names, ascending = columns or self._names(frame), self._ascending(frame)
        read = list(dict.fromkeys(["trial", *names, *ascending]))
        parts = [self._reader.no_rows(frame, read), *self._parts(frame, read, lambda own: own.ids)]
        return to_frame(parts, names, ascending, compact=False)

    def pieces(
        self, names: Sequence[str], studies: Collection[str], trials: pd.Index
    ) -> Iterator[pd.DataFrame]:
        """Yield these trials' detail as compact frames, each with whole trials in their order."""

        def wanted(own: _Taken) -> Ids:
            ids = own.ids if any(study in studies for study in own.studies) else own.ids[:0]
            return np.compress(trials.get_indexer(ids) >= 0, ids)

        for rows in self._parts(self._frames.detail, ["trial", *names], wanted):
            rows = _numbered(rows, id_numbers(rows["trial"]))
            yield to_frame([rows], rows.column_names, {}, compact=True)

    def rows_of(self, frame: str, trial: int, only: Container[str] = ()) -> list[dict[str, Any]]:
        """Return one trial's rows in order, with None in their gaps, and all columns by default."""
        names = [name for name in self._names(frame) if name in only or not only]
        parts = self._parts(frame, names, lambda own: own.ids[own.ids == trial])
        return [row for rows in parts for row in rows.to_pylist()]

    def _names(self, frame: str) -> list[str]:
        return list(self._reader.schemas[frame].names)

    def _ascending(self, frame: str) -> dict[str, bool]:
        return dict.fromkeys(["study", *self._factors], True) | _ROW_ORDER[frame]

    def _read_main(
        self, names: list[str], reshape: Callable[[pa.Table, Ids], list[tuple[pa.Table, Ids]]]
    ) -> list[list[pa.Table]]:
        """`reshape` makes tables of a shard's rows, each with its rows' ids. Return each kind."""
        shards, self._taken = {}, {}
        for name, rows in self._reader.sound_shards(names, self._choice):
            if len(rows):
                shards[name] = reshape(rows, ids := id_numbers(rows["trial"]))
                studies = pc.unique(rows["study"].cast(pa.string())).to_pylist()
                self._taken[name] = _Taken(pd.unique(ids), studies, not self._choice)
        for name, ids in _first_copies({name: own.ids for name, own in self._taken.items()}):
            self._taken[name] = self._taken[name]._replace(ids=ids, is_whole=False)
            shards[name] = [(_of_trials(rows, own, ids), own) for rows, own in shards[name]]
        empty = reshape(self._reader.no_rows(self._frames.main, names), np.empty(0, np.int64))
        return [[rows for rows, _ in kind] for kind in zip(empty, *shards.values(), strict=True)]

    def _parts(
        self, frame: str, names: list[str], wanted: Callable[[_Taken], Ids]
    ) -> Iterator[pa.Table]:
        """Read these columns of the trials that are wanted of each shard, wherever they are now."""
        waiting = list(self._taken.items())
        while waiting:
            shard, taken = waiting.pop(0)
            if not len(ids := wanted(taken)):
                continue
            choice = {"trial": pa.array([id_text(ids[0])])} if len(ids) == 1 else {}
            try:
                rows = self._reader.read(frame, shard, names, choice)
            except DamagedShard:
                # Failed trials are not moved but run again, and their new rows are not the old.
                if shard.endswith(FAILED_SUFFIX) and self._reader.is_gone(shard):
                    continue
                if not (
                    self._reader.is_gone(shard) and (moved := self._merged_from(waiting, taken))
                ):
                    raise
                waiting = moved
                continue
            if not (choice or (taken.is_whole and len(ids) == len(taken.ids))):
                rows = _of_trials(rows, id_numbers(rows["trial"]), ids)
            yield rows

    def _merged_from(
        self, waiting: list[tuple[str, _Taken]], missed: _Taken
    ) -> list[tuple[str, _Taken]]:
        """Say where the trials that are yet to be read are now; or nothing, if some are lost."""
        left = [missed, *(own for name, own in waiting if not name.endswith(FAILED_SUFFIX))]
        lost, found = np.concatenate([own.ids for own in left]), []
        studies = {study for own in left for study in own.studies}
        for shard, rows in self._reader.sound_shards(["trial"], with_failed=False):
            is_here = np.isin(lost, id_numbers(rows["trial"]))
            found.append((shard, _Taken(lost[is_here], studies, is_whole=False)))
            lost = lost[~is_here]
        return [] if len(lost) else found


def _of_trials(rows: pa.Table, ids: Ids, wanted: Ids) -> pa.Table:
    return rows_at(rows, np.flatnonzero(pd.Index(wanted).get_indexer(ids) >= 0))


def _numbered(rows: pa.Table, ids: Ids) -> pa.Table:
    return rows.set_column(rows.column_names.index("trial"), "trial", pa.array(ids))


def _halves(games: pa.Table, ids: Ids) -> list[tuple[pa.Table, Ids]]:
    """Return the first and the second games of a shard's pairs, in one order and with no text."""
    texts = (games[name].to_pylist() for name in ("opening", "moves"))
    slim = {
        "moves": pa.array(np.fromiter(map(moves_key, *texts), np.int64, len(games))),
        "pair": games["pair"].cast(pa.int32()),
        "score": games["score"].cast(pa.float32()),
        "plies": games["plies"].cast(pa.float32()),
        # The first release had no `start_key`. With one, only an empty opening is of interest.
        "opening": _encoded_text(
            pc.if_else(
                pc.or_(games["start_key"].is_null(), pc.equal(games["opening"], "")),
                games["opening"],
                None,
            )
        ),
    }
    for name, column in slim.items():
        games = games.set_column(games.column_names.index(name), name, column)
    is_first = np.asarray(games["moved_first"], bool)
    games = _numbered(games, ids).drop_columns("moved_first")
    firsts, seconds = places_of_pairs(ids, is_first)
    halves = rows_at(games, firsts), rows_at(games.select(OF_THE_SECOND), seconds)
    return [(rows, ids[firsts]) for rows in halves]


def _encoded_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pa.chunked_array(map(encoded, column.chunks), DICTIONARY)


def _same_start(rows: pd.DataFrame) -> list[str]:
    """Return the columns in which two trials agree if they start alike."""
    return [*factors_of(rows, "game"), "tree_seed", start_column(rows)]


def _with_start_keys(rows: pd.DataFrame) -> pd.DataFrame:
    """Give rows from the first release the `start_key` of any later row that starts as they do."""
    keys = rows["start_key"]
    if keys.notna().all() or keys.isna().all():
        return rows
    alike = rows.groupby(_same_start(rows), dropna=False, observed=True)
    return rows.assign(start_key=keys.fillna(alike["start_key"].transform("first")))


def _first_copies(shards: Mapping[str, Ids]) -> Iterator[tuple[str, Ids]]:
    """Leave each trial to the first shard that has it. Yield those that lose any, with the rest."""
    everywhere = np.sort(np.concatenate([np.empty(0, np.int64), *shards.values()]))
    unseen = shared = everywhere[1:][everywhere[1:] == everywhere[:-1]]
    for name, ids in shards.items() if len(shared) else ():
        is_copy = np.isin(ids, shared) & ~np.isin(ids, unseen)
        unseen = unseen[~np.isin(unseen, ids)]
        if is_copy.any():
            yield name, ids[~is_copy]
