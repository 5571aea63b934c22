"""Moves come in the documented order, whether or not their weights fit in a standing."""

from typing import NamedTuple

import pytest

from search.games.contract import Zero, with_hooks
from search.runtime.meter import Meter
from search.techniques.move_ordering import HISTORY, KILLERS, STATIC, arrange, pick
from search.techniques.workspace import HISTORY_SLOTS, Workspace

MOVES = [5, 1, 2**31 - 1, 3, 7, 2, 11, 12, 13, 14]


@with_hooks
class Ranked(NamedTuple):
    scale: float

    def priority(self, state, move):
        return self.scale * (move % 3 - 1)


@pytest.mark.parametrize("priority_scale", [1, 1.5, 2**18 - 1, 2**18, 2**19])
@pytest.mark.parametrize("history_scale", [0, 1, 2**31 - 1, 2**31])
def test_killers_come_before_history_and_history_before_priority(priority_scale, history_scale):
    game = Ranked(priority_scale)
    space = Workspace(ordering=KILLERS | STATIC | (HISTORY if history_scale else 0))
    space.killers[1][:] = 12, 3
    for move in MOVES:
        space.history[move % HISTORY_SLOTS][1] = history_scale * (move % 2)

    def weight(move):
        return move == 12, move == 3, history_scale * (move % 2), game.priority(None, move)

    arrange(game, Zero(), space, Meter(), None, 1, MOVES)
    picked = [pick(space, space.frames[1], rank) for rank in range(len(MOVES))]
    assert picked == sorted(MOVES, key=weight, reverse=True)
