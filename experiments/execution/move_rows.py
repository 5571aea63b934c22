"""The columns of a move, as a game in Python fills them and as a compiled one does.

Both take their list from the run format, and raise KeyError for a column that they leave out.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from analysis.runs.format import own_columns
from analysis.wording import SIDES
from search.games.contract import Game
from search.players.compiled_seats import MoveRecord
from search.players.judge import Judgement
from search.result import COUNTERS
from search.runtime.budget import STOPS

RECORD = np.dtype(MoveRecord)
MOVE_COLUMNS = tuple(
    name for name in own_columns("moves", COUNTERS) if name not in ("study", "trial")
)
#: These are empty unless a move was judged, or its value checked. A compiled game has neither.
_CHECKS = dict.fromkeys((*Judgement._fields, "minimax_value"))


class PackedMoves(NamedTuple):
    """The records of the game in which the agent moved first, and of the other."""

    agent_first: bytes
    opponent_first: bytes

    @property
    def rows(self) -> int:
        return sum(map(len, self)) // RECORD.itemsize


def last_record(records: bytes) -> Any:
    return np.frombuffer(records, RECORD)[-1]


def move_row(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Pick a move's row from all that is known of it."""
    return {name: fields[name] if name in fields else _CHECKS[name] for name in MOVE_COLUMNS}


class Names(NamedTuple):
    """A column of text, as an index into `words` for each row."""

    words: Sequence[str]
    indexes: Any


def move_columns(pairs: Sequence[tuple[int, PackedMoves]], game: Game) -> dict[str, Any]:
    """Unpack these numbered pairs of one game. A column is an array, `Names`, or None if empty."""
    games = [records for _, packed in pairs for records in packed]
    records = np.frombuffer(b"".join(games), RECORD)
    lengths = np.fromiter(map(len, games), np.int64) // RECORD.itemsize
    moved_first = np.repeat(np.tile([True, False], len(pairs)), lengths)
    moves = pa.array(records["move"]).dictionary_encode()
    columns = {
        **{name: records[name] for name in RECORD.names or ()},
        **dict(zip(COUNTERS, records["counters"].T, strict=True)),
        "pair": np.repeat([number for number, _ in pairs], lengths[::2] + lengths[1::2]),
        "moved_first": moved_first,
        "side": Names(SIDES, ((records["seat"] == 0) != moved_first).view(np.int8)),
        "move": Names(game.names(None, moves.dictionary.to_pylist()), moves.indices),
        "stop": Names(STOPS, records["stop"]),
        "compiled": np.ones(len(records), bool),
        "why_interpreted": None,
        "seconds_waited": None,
        **_CHECKS,
    }
    return {name: columns[name] for name in MOVE_COLUMNS}
