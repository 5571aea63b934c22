"""The moves of a compiled pair of games stay as bytes, until they are written as columns."""

from typing import Any, NamedTuple

import numpy as np

from search.players.compiled_seats import MoveRecord

RECORD = np.dtype(MoveRecord)


class PackedMoves(NamedTuple):
    """These are the records of the game in which the agent moved first, and of the other."""

    agent_first: bytes
    opponent_first: bytes


def last_record(records: bytes) -> Any:
    return np.frombuffer(records, RECORD)[-1]
