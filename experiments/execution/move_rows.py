"""The one way from the turns of a played game to the columns of `moves`.

A turn's numbers are in its `MoveRecord`, whether compiled code wrote that or `Turns.add` did.
What a record has no room for is in the turn's notes.
"""

import dataclasses
import json
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analysis.runs.encoding import DICTIONARY
from analysis.runs.format import own_columns
from analysis.wording import SIDES
from search.agents.judge import Judgement
from search.games.contract import Game
from search.players.compiled_seats import MoveRecord, RootMove
from search.plugins.tallies import PREFIX as TALLY
from search.result import COUNTERS, SearchResult
from search.runtime.budget import STOPS

#: A row, or a part of one, by column.
Fields = dict[str, object]
#: None stands for a column of gaps alone.
Column: TypeAlias = pa.Array | list[object] | None

MOVE_COLUMNS = [name for name in own_columns("moves", COUNTERS) if name not in ("study", "trial")]
_RECORD = np.dtype(MoveRecord)
_UNKNOWN = -1
_AS_JSON = ("visits", "mean_values", "clock_marks")
#: These fields of a result are noted, if its turn is taken in Python.
_NOTED = {"move", "stop", "compiled", "why_interpreted", "seconds_waited", *_AS_JSON}


def fields_of(result: SearchResult) -> Fields:
    """Return a result's fields and tallies as a row has them."""
    fields = vars(result)
    return fields | {name: _json(fields[name]) for name in _AS_JSON if fields[name] is not None}


@dataclasses.dataclass(slots=True)
class Turns:
    """The turns of one game. `root_moves` has the `RootMove`s of each record, one after another."""

    game: Game
    records: bytes | bytearray = dataclasses.field(default_factory=bytearray)
    root_moves: bytes = b""
    notes: dict[int, Fields] = dataclasses.field(default_factory=dict)  # by turn

    @property
    def count(self) -> int:
        return len(self.records) // _RECORD.itemsize

    def unpacked(self) -> NDArray[np.void]:
        return np.frombuffer(self.records, _RECORD)

    def add(self, seat: int, ply: int, legal_moves: int, result: SearchResult) -> None:
        """Record a turn that was taken in Python."""
        self.notes[self.count] = {
            name: value
            for name, value in fields_of(result).items()
            if name in _NOTED or name.startswith(TALLY)
        }
        passes = [iteration.nodes for iteration in result.iterations if iteration.completed]
        self.records += bytes(
            MoveRecord(
                ply=ply,
                seat=seat,
                legal_moves=legal_moves,
                move=_UNKNOWN,
                stop=_UNKNOWN,
                root_moves=_UNKNOWN,
                depth=_count(result.depth),
                nodes=_count(result.nodes),
                leaves=_count(result.leaves),
                value=math.nan if result.value is None else result.value,
                seconds=result.seconds,
                seconds_allowed=math.nan
                if result.seconds_allowed is None
                else result.seconds_allowed,
                last_pass_nodes=passes[-1] if passes else _UNKNOWN,
                completed_nodes=sum(passes) if passes else _UNKNOWN,
                counters=tuple(_count(getattr(result, name)) for name in COUNTERS),
            )
        )


def _count(told: int | None) -> int:
    return _UNKNOWN if told is None else told


def move_columns(pair_numbers: Sequence[int], games: Sequence[Turns]) -> dict[str, Column]:
    """Unpack pairs of games that all have the same rules. The agent begins the first of each.

    Raise KeyError if the run format has a column that nothing here fills.
    """
    game, lengths = games[0].game, np.array([turns.count for turns in games])
    records = np.frombuffer(b"".join(turns.records for turns in games), _RECORD)
    moved_first = np.repeat(np.tile([True, False], len(pair_numbers)), lengths)
    moves = _known(records["move"]).dictionary_encode()
    columns: dict[str, Column] = {
        **{name: _known(records[name]) for name in _RECORD.names or () if name in MOVE_COLUMNS},
        **dict(zip(COUNTERS, map(_known, records["counters"].T), strict=True)),
        "pair": pa.array(np.repeat(pair_numbers, lengths[::2] + lengths[1::2])),
        "moved_first": pa.array(moved_first),
        "side": _words(SIDES, pa.array(((records["seat"] == 0) != moved_first).view(np.int8))),
        "move": _words(game.names(game.start, moves.dictionary.to_pylist()), moves.indices),
        "stop": _words(STOPS, _known(records["stop"])),
        "compiled": pa.array(np.ones(len(records), bool)),
        **dict.fromkeys(("why_interpreted", "seconds_waited", *_AS_JSON)),
        **dict.fromkeys((*Judgement._fields, "minimax_value")),
        **_root_moves(games, records["root_moves"]),
    }
    columns = {name: columns[name] for name in MOVE_COLUMNS}
    for name, noted in _notes_by_column(games).items():
        usual = columns.get(name)
        values = usual.to_pylist() if isinstance(usual, pa.Array) else [None] * len(records)
        for row, value in noted.items():
            values[row] = value
        columns[name] = values
    return columns


def _notes_by_column(games: Sequence[Turns]) -> Mapping[str, Mapping[int, object]]:
    by_column: dict[str, dict[int, object]] = defaultdict(dict)
    first_row = 0
    for turns in games:
        for turn, notes in turns.notes.items():
            for name, value in notes.items():
                by_column[name][first_row + turn] = value
        first_row += turns.count
    return by_column


def _root_moves(games: Sequence[Turns], counts: NDArray[np.int64]) -> dict[str, Column]:
    """Write what MCTS made of each legal move as JSON. A turn with a negative count has none."""
    if (counts < 0).all():
        return {}
    game = games[0].game
    found = np.frombuffer(b"".join(turns.root_moves for turns in games), np.dtype(RootMove))
    rows = np.repeat(np.arange(len(counts)), np.maximum(counts, 0))
    keys = _texts(found["move"], lambda move: f"{_json(game.names(game.start, [move])[0])}:")

    def objects(field: str, is_kept: NDArray[np.bool_]) -> pa.Array:
        items = pc.binary_join_element_wise(keys, _texts(found[field], _json), "").filter(is_kept)
        starts = np.searchsorted(rows[is_kept], np.arange(len(counts) + 1)).astype(np.int32)
        joined = pc.binary_join(pa.ListArray.from_arrays(starts, items), ",")
        texts = pc.binary_join_element_wise("{", joined, "}", "")
        return pc.if_else(counts < 0, None, texts).dictionary_encode()

    return {
        "visits": objects("visits", np.ones(len(found), bool)),
        "mean_values": objects("mean", found["visits"] > 0),
    }


def _texts(values: NDArray[np.generic], write: Callable[[int], str]) -> pa.Array:
    """Write each value. There are few different ones, unless the searches took far longer."""
    encoded = pa.array(values).dictionary_encode()
    return pa.array(map(write, encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _words(words: Sequence[str], indexes: pa.Array) -> pa.Array:
    return pa.array(words, DICTIONARY).take(indexes)


def _known(numbers: NDArray[np.int64 | np.float64]) -> pa.Array:
    """Leave a gap for each float that is NaN, and each count that is negative."""
    numbers = np.ascontiguousarray(numbers)
    is_gap = np.isnan(numbers) if numbers.dtype == float else numbers < 0
    return pa.array(numbers, mask=is_gap if is_gap.any() else None)
