"""How a game may be ended early, and how it did end."""

import sys
from typing import NamedTuple

from search.games.contract import Position
from search.players.player import Fault
from search.players.referee import BY_LEAD, BY_LENGTH, BY_RULES, UNFINISHED

_ENDINGS = {
    BY_RULES: ("rules", None),
    BY_LEAD: ("adjudicated", "lead"),
    BY_LENGTH: ("adjudicated", "length"),
    UNFINISHED: ("unfinished", None),
}


class Adjudication(NamedTuple):
    """Limits that end a game before its rules do."""

    plies: int | None = None  # it is a draw at this many, the opening's included
    lead: float | None = None  # a side wins once the game's default evaluator keeps it so far ahead


class GameResult(NamedTuple):
    """How a game ended."""

    position: Position  # the last one reached
    score: float | None  # 1, 0.5 or 0 for the first seat; None if the game was not finished
    adjudged_by: str | None = None  # its `length` or its `lead`
    ending: str = "rules"  # or `adjudicated`, `resigned`, `forfeit` or `unfinished`
    fault: Fault | None = None  # of the seat that lost by a forfeit


def limits_of(adjudication: Adjudication) -> tuple[int, float]:
    """Return the referee's `most_plies` and `winning_lead`."""
    return adjudication.plies or sys.maxsize, float(adjudication.lead or 0)


def result_at(position: Position, ending: int, score: float) -> GameResult:
    """Return the result of a game to which the referee gave this ending and score."""
    name, adjudged_by = _ENDINGS[ending]
    return GameResult(position, None if ending == UNFINISHED else score, adjudged_by, name)
