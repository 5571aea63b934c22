"""The columns of a move, as a game in Python fills them and as a compiled one does.

Both take their list from the run format, and raise KeyError for a column that they leave out.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.runs.format import own_columns
from analysis.wording import SIDES
from search.agents.judge import Judgement
from search.games.contract import Game
from search.players.compiled_seats import MoveRecord, RootMove
from search.plugins.tallies import PREFIX as TALLY
from search.result import COUNTERS
from search.runtime.budget import STOPS

RECORD = np.dtype(MoveRecord)
_RECORD_BYTES = RECORD.itemsize
MOVE_COLUMNS = tuple(
    name for name in own_columns("moves", COUNTERS) if name not in ("study", "trial")
)
#: These are empty unless a move was judged, or its value checked.
_CHECKS = dict.fromkeys((*Judgement._fields, "minimax_value"))
#: A row has these fields of a result as text.
AS_JSON = ("visits", "mean_values", "clock_marks")


class PackedGame(NamedTuple):
    records: bytes
    root_moves: bytes
    minimax_values: Mapping[int, float | None]  # of the turns that were checked


class PackedMoves(NamedTuple):
    agent_first: PackedGame
    opponent_first: PackedGame

    @property
    def rows(self) -> int:
        return (len(self.agent_first.records) + len(self.opponent_first.records)) // _RECORD_BYTES


def as_json(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def unpacked(records: bytes) -> Any:
    return np.frombuffer(records, RECORD)


def move_row(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Pick a move's row from all that is known of it. Its checks are left out unless it has any."""
    passes = [own.nodes for own in fields["iterations"] if own.completed]
    fields = {
        **fields,
        "last_pass_nodes": passes[-1] if passes else None,
        "completed_nodes": sum(passes) if passes else None,
    }
    row = {name: fields[name] for name in MOVE_COLUMNS if name in fields or name not in _CHECKS}
    return row | {name: count for name, count in fields.items() if name.startswith(TALLY)}


class Names(NamedTuple):
    """A column of text, as an index into `words` for each row."""

    words: Sequence[str]
    indexes: Any


def move_columns(pairs: Sequence[tuple[int, PackedMoves]], game: Game) -> dict[str, Any]:
    """Unpack these numbered pairs of one game. A column is an array, `Names`, or None if empty."""
    games = [played for _, packed in pairs for played in packed]
    records = unpacked(b"".join(played.records for played in games))
    lengths = np.array([len(played.records) for played in games]) // _RECORD_BYTES
    moved_first = np.repeat(np.tile([True, False], len(pairs)), lengths)
    moves = pa.array(records["move"]).dictionary_encode()
    columns = {
        **{name: records[name] for name in RECORD.names or ()},
        **dict(zip(COUNTERS, map(_known, records["counters"].T), strict=True)),
        **{name: _known(records[name]) for name in ("last_pass_nodes", "completed_nodes")},
        "pair": np.repeat([number for number, _ in pairs], lengths[::2] + lengths[1::2]),
        "moved_first": moved_first,
        "side": Names(SIDES, ((records["seat"] == 0) != moved_first).view(np.int8)),
        "move": Names(game.names(None, moves.dictionary.to_pylist()), moves.indices),
        "stop": Names(STOPS, records["stop"]),
        "compiled": np.ones(len(records), bool),
        "why_interpreted": None,
        **dict.fromkeys(("seconds_waited", *AS_JSON)),
        **_root_moves(games, records["root_moves"], game),
        **_CHECKS,
        "minimax_value": _minimax_values(games, lengths),
    }
    return {name: columns[name] for name in MOVE_COLUMNS}


def _root_moves(games: Sequence[PackedGame], counts: Any, game: Game) -> dict[str, Names]:
    """Write what MCTS made of each legal move as JSON. A turn with a negative count has none."""
    if (counts < 0).all():
        return {}
    found = np.frombuffer(b"".join(played.root_moves for played in games), np.dtype(RootMove))
    turns = np.repeat(np.arange(len(counts)), np.maximum(counts, 0))
    keys = _texts(found["move"], lambda move: f"{as_json(game.names(None, [move])[0])}:")

    def objects(values: Any, is_kept: Any) -> Names:
        items = pc.binary_join_element_wise(keys, _texts(values, as_json), "").filter(is_kept)
        starts = np.searchsorted(turns[is_kept], np.arange(len(counts) + 1)).astype(np.int32)
        joined = pc.binary_join(pa.ListArray.from_arrays(starts, items), ",")
        texts = pc.binary_join_element_wise("{", joined, "}", "").dictionary_encode()
        return Names(
            texts.dictionary.to_pylist(), pa.array(np.asarray(texts.indices), mask=counts < 0)
        )

    return {
        "visits": objects(found["visits"], np.ones(len(found), bool)),
        "mean_values": objects(found["mean"], found["visits"] > 0),
    }


def _texts(values: Any, write: Callable[[Any], str]) -> pa.Array:
    """Write each value. There are few different ones, unless the searches took far longer."""
    encoded = pa.array(values).dictionary_encode()
    return pa.array(map(write, encoded.dictionary.to_pylist()), pa.string()).take(encoded.indices)


def _known(counts: Any) -> Any:
    """A count that is negative is unknown."""
    return np.where(counts < 0, np.nan, counts) if counts.min(initial=0) < 0 else counts


def _minimax_values(games: Sequence[PackedGame], lengths: Any) -> Any:
    if not any(played.minimax_values for played in games):
        return None
    values = np.full(lengths.sum(), np.nan)
    for played, first in zip(games, np.cumsum(lengths) - lengths, strict=True):
        for turn, value in played.minimax_values.items():
            values[first + turn] = np.nan if value is None else value
    return values
