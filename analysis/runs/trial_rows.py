"""Turn the stored rows of one kind of trial into frames."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.row_types import Record
from analysis.runs.conversion import to_frame
from analysis.runs.encoding import DICTIONARY, encoded, rows_at
from analysis.runs.factors import factors_of
from analysis.runs.format import FAILED_SUFFIX, DamagedShard
from analysis.runs.manifest import Manifest
from analysis.runs.pairing import OF_THE_SECOND, joined, places_of_pairs
from analysis.runs.shards import ShardReader
from analysis.runs.trial_ids import id_numbers, id_text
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
        manifest: Manifest,
        kind: str,
        only: Mapping[str, Collection[str]] | None = None,
    ) -> None:
        self._folder, self._reader = folder, ShardReader(folder, manifest, kind)
        self._frames = self._reader.frames
        self._choice = {name: pa.array(kept, pa.string()) for name, kept in (only or {}).items()}
        # In a search's row, `position` is where it started, whether that was a factor or not.
        self._factors = [
            name for name in manifest["factors"][kind] if name not in _ROW_ORDER[self._frames.main]
        ]
        self._taken: dict[str, Ids] = {}  # the trials that are taken from each shard

    @property
    def damaged(self) -> list[str]:
        paths = dict.fromkeys(self._reader.damaged)
        return [str(path.relative_to(self._folder)) for path in paths]

    def main(self, columns: Collection[str] = ()) -> pd.DataFrame:
        """Return the main frame in order, with these columns or with all."""
        frame = self._frames.main
        names, ascending = self._names(frame, columns), self._ascending(frame)
        further = []
        if "start_key" in names:
            starts = _same_start(pd.DataFrame(columns=self._names(frame)))
            further = [name for name in starts if name not in names]
        read = self._names(frame, {"trial", *names, *further, *ascending})
        parts = self._read_main(read, lambda rows: rows)
        rows = to_frame(parts, [*names, *further], ascending, compact=False)
        rows = _with_start_keys(rows) if "start_key" in names else rows
        return rows.drop(columns=further) if further else rows

    def compact_searches(self) -> pd.DataFrame:
        names = self._names("searches")
        parts = self._read_main(names, _numbered)
        return _with_start_keys(to_frame(parts, names, self._ascending("searches"), compact=True))

    def compact_pairs(self, traits: Traits) -> pd.DataFrame:
        """Return a row for each pair, as `pairs_of` would. No game is ever held as text."""
        read = [name for name in self._names("games") if name not in _UNUSED_IN_PAIRS]
        parts = self._read_main(read, _side_by_side)
        names = [name for name in read if name != "moved_first"]
        ascending = {key: True for key in self._ascending("games") if key in names}
        both = to_frame(parts, parts[0].column_names, ascending, compact=True)
        seconds = pd.DataFrame({name: both[f"{name}_2"] for name in OF_THE_SECOND}, copy=False)
        return joined(_with_start_keys(both[names]), seconds, traits)

    def detail(self, columns: Collection[str] = ()) -> pd.DataFrame:
        """Return the detail frame in order, with these columns or with all."""
        frame = self._frames.detail
        names, ascending = self._names(frame, columns), self._ascending(frame)
        read = self._names(frame, {"trial", *names, *ascending})
        parts = [self._reader.no_rows(frame, read), *self._parts(frame, read)]
        return to_frame(parts, names, ascending, compact=False)

    def pieces(self, names: Sequence[str], trials: pd.Index) -> Iterator[pd.DataFrame]:
        """Yield these trials' detail as compact frames, each with whole trials in their order."""
        for rows in self._parts(self._frames.detail, ["trial", *names], trials):
            yield to_frame([_numbered(rows)], rows.column_names, {}, compact=True)

    def rows_of(self, frame: str, trial: int, columns: Collection[str] = ()) -> list[Record]:
        """Return one trial's rows in order, with None in their gaps, and all columns by default."""
        parts = self._parts(frame, self._names(frame, columns), pd.Index([trial]))
        return [row for rows in parts for row in rows.to_pylist()]

    def _names(self, frame: str, among: Collection[str] = ()) -> list[str]:
        return [name for name in self._reader.schemas[frame].names if name in among or not among]

    def _ascending(self, frame: str) -> dict[str, bool]:
        return dict.fromkeys(["study", *self._factors], True) | _ROW_ORDER[frame]

    def _read_main(
        self, names: list[str], reshape: Callable[[pa.Table], pa.Table]
    ) -> list[pa.Table]:
        """Read these columns of each shard, and reshape them at once so as to hold little."""
        shards, self._taken = {}, {}
        for name, rows in self._reader.sound_shards(names, self._choice):
            if len(rows):
                shards[name], self._taken[name] = (
                    reshape(rows),
                    pd.unique(id_numbers(rows["trial"])),
                )
        for name, ids in _first_copies(self._taken).items():
            shards[name], self._taken[name] = _of_trials(shards[name], ids), ids
        return [reshape(self._reader.no_rows(self._frames.main, names)), *shards.values()]

    def _parts(
        self, frame: str, names: list[str], trials: pd.Index | None = None
    ) -> Iterator[pa.Table]:
        """Read these columns of these trials or of all, wherever a merge may have moved them."""
        waiting = dict(self._taken)
        while waiting:
            ids = waiting.pop(shard := next(iter(waiting)))
            if not len(ids := ids if trials is None else ids[_is_among(ids, trials)]):
                continue
            choice = {"trial": pa.array([id_text(ids[0])])} if len(ids) == 1 else {}
            try:
                rows = self._reader.read(frame, shard, names, choice)
            except DamagedShard:
                if not self._reader.is_gone(shard):
                    raise
                # Failed trials are not moved but run again, and their new rows are not the old.
                if not shard.endswith(FAILED_SUFFIX) and not (
                    waiting := self._moved({shard: ids, **waiting})
                ):
                    raise
            else:
                yield rows if choice else _of_trials(rows, ids)

    def _moved(self, unread: Mapping[str, Ids]) -> dict[str, Ids]:
        """Say in which shards these trials are now; or nothing, if some are lost."""
        lost = np.concatenate([unread[name] for name in unread if not name.endswith(FAILED_SUFFIX)])
        found = {}
        for shard, rows in self._reader.sound_shards(["trial"], with_failed=False):
            is_here = np.isin(lost, id_numbers(rows["trial"]))
            found[shard], lost = lost[is_here], lost[~is_here]
        return {} if len(lost) else found


def _is_among(ids: Ids, wanted: pd.Index) -> NDArray[np.bool_]:
    """Unlike `isin`, an index makes its hash table only once."""
    return wanted.get_indexer(pd.Index(ids, copy=False)) >= 0


def _of_trials(rows: pa.Table, wanted: Ids) -> pa.Table:
    is_wanted = _is_among(id_numbers(rows["trial"]), pd.Index(wanted))
    return rows if is_wanted.all() else rows_at(rows, np.flatnonzero(is_wanted))


def _numbered(rows: pa.Table) -> pa.Table:
    ids = pa.array(id_numbers(rows["trial"]))
    return rows.set_column(rows.column_names.index("trial"), "trial", ids)


def _side_by_side(games: pa.Table) -> pa.Table:
    """Return a row for each pair, with no text: its first game, and with `_2` its second."""
    texts = (games[name].to_pylist() for name in ("opening", "moves"))
    # The first release had no `start_key`. With one, only an empty opening is of interest.
    needs_opening = pc.or_(games["start_key"].is_null(), pc.equal(games["opening"], ""))
    openings = pc.if_else(needs_opening, games["opening"], None)
    slim = {
        "moves": pa.array(np.fromiter(map(moves_key, *texts), np.int64, len(games))),
        "pair": games["pair"].cast(pa.int32()),
        "score": games["score"].cast(pa.float32()),
        "plies": games["plies"].cast(pa.float32()),
        "opening": pa.chunked_array(map(encoded, openings.chunks), DICTIONARY),
    }
    for name, column in slim.items():
        games = games.set_column(games.column_names.index(name), name, column)
    games, is_first = _numbered(games), np.asarray(games["moved_first"], bool)
    firsts, seconds = places_of_pairs(id_numbers(games["trial"]), is_first)
    pairs = rows_at(games.drop_columns("moved_first"), firsts)
    second_games = rows_at(games.select(OF_THE_SECOND), seconds)
    for name in OF_THE_SECOND:
        pairs = pairs.append_column(f"{name}_2", second_games[name])
    return pairs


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


def _first_copies(shards: Mapping[str, Ids]) -> dict[str, Ids]:
    """Leave each trial to the first shard that has it. Return what those that lose any keep."""
    everywhere = np.sort(np.concatenate([np.empty(0, np.int64), *shards.values()]))
    unseen = shared = everywhere[1:][everywhere[1:] == everywhere[:-1]]
    kept = {}
    for name, ids in shards.items() if len(shared) else ():
        is_copy = np.isin(ids, shared) & ~np.isin(ids, unseen)
        unseen = unseen[~np.isin(unseen, ids)]
        if is_copy.any():
            kept[name] = ids[~is_copy]
    return kept
