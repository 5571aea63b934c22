"""`open_lines` on Gomoku, beside the plain way to the same scores: testing each line."""

import dataclasses
from typing import NamedTuple

from against_c import race, searching
from measuring import compared

from search import Agent, make_game
from search.games.contract import evaluator

POSITIONS = ["h8i9", "h8i9g9i7i8g8j8k8h7h9"]
ROUNDS = 7


@evaluator(scores=int)
class LineByLine(NamedTuple):
    """This was `open_lines` in the first release, and is compiled as a built-in evaluator is."""

    def score(self, game, state):
        balance = 0
        for index in range(game.line_count):
            line = game.lines[index]
            balance += int(not line & state.other) - int(not line & state.mover)
        return balance


def measure():
    game = make_game("mnk", rows=15, cols=15, k=5)
    game = dataclasses.replace(game, evaluators={**game.evaluators, "line_by_line": LineByLine})
    ours, theirs = (
        searching(Agent(depth=3, evaluator=name), game) for name in ("open_lines", "line_by_line")
    )
    medians = race(ours, theirs, POSITIONS, ROUNDS)
    work = "Gomoku 15x15, depth 3, `open_lines`; the first release's, line by line"
    yield compared(work, "nodes/s", medians, 10)
