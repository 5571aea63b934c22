"""The referee: the one loop that plays a game between two seats, and scores it.

It runs as plain Python for any players (`python_games.py`), and compiled for built-in ones
(`compiled_games.py`).
"""

from typing import Protocol

from search.game_types import Move, State
from search.games.contract import Evaluator, Rules
from search.games.dice import roll
from search.hashing import scramble
from search.jit.functions import compilable
from search.values import DRAW, Value

#: A plug-in's game may go round in circles. After this many plies it is void.
MAX_TURNS = 10_000
#: A lead must last this long to win, or one capture in an exchange would.
PLIES_OF_A_LEAD = 6
#: The ways in which a game ends.
BY_RULES, BY_LEAD, BY_LENGTH, UNFINISHED = range(4)
NO_MOVE = -1


class Seats(Protocol):
    def choose(self, rules: Rules, state: State, mover: int) -> Move:
        """Return the move of the player in seat 0 or 1, or NO_MOVE if it cannot go on."""

    def note_roll(self, outcome: Move) -> None: ...


def referee(
    rules: Rules,
    evaluator: Evaluator,
    seats: Seats,
    state: State,
    plies: int,
    most_plies: int,
    winning_lead: Value,
    dice: int,
) -> tuple[int, float]:
    """Play a game out, and return how it ended and the score of seat 0, which is to move.

    `dice` seeds the rolls. Each turn has its own sequence of them, however long the earlier turns
    were, so that two games with one seed give each seat the same luck.
    """
    mover, streak, rolls = 0, 0, 0
    for played in range(MAX_TURNS + 1):
        if rules.is_over(state):
            return BY_RULES, _score(rules.final_value(state), mover)
        is_chance = rules.is_chance(state)

        # Adjudication, which is off unless it is asked for.
        if winning_lead and not is_chance:
            lead = evaluator.score(rules, state)
            streak = _next_streak(streak, lead if mover == 0 else -lead, winning_lead)
            if abs(streak) == PLIES_OF_A_LEAD:
                return BY_LEAD, 1.0 if streak > 0 else 0.0
        if plies >= most_plies:
            return BY_LENGTH, 0.5
        if played == MAX_TURNS:
            break

        if is_chance:
            rolls += 1
            move = roll(rules, state, scramble(dice + rolls))
            seats.note_roll(move)
        else:
            move = seats.choose(rules, state, mover)
        if move == NO_MOVE:
            break
        state = rules.play(state, move)
        plies += 1
        if not rules.moved_again(state):
            mover, dice, rolls = 1 - mover, dice + MAX_TURNS, 0
    return UNFINISHED, 0.0


@compilable
def _score(final_value: Value, mover: int) -> float:
    """Return seat 0's score, from a finished game's worth to the seat whose turn it is."""
    if final_value == DRAW:
        return 0.5
    winner = mover if final_value > DRAW else 1 - mover
    return 1.0 if winner == 0 else 0.0


@compilable
def _next_streak(streak: int, lead: Value, winning_lead: Value) -> int:
    """Count the plies in a row with a winning lead: up for seat 0, and down for seat 1."""
    if lead >= winning_lead:
        return max(streak, 0) + 1
    if lead <= -winning_lead:
        return min(streak, 0) - 1
    return 0
