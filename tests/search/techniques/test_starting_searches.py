"""Players take turns on one workspace, and compiled code may start their searches."""

import ctypes

import numba
import pytest

from search import Agent, make_game
from search.agents.searcher import Searcher
from search.jit.structs import Struct
from search.techniques import transposition_table
from search.techniques.move_ordering import HISTORY, KILLERS
from search.techniques.node_hooks import Aids, NoAids
from search.techniques.workspace import Techniques, Workspace


class Line(Struct):
    _fields_ = (("moves", ctypes.c_int64 * 4),)


def start_and_follow(aids, techniques, line):
    aids.start_search(techniques, 7)
    aids.follow(line.moves, 2)
    return aids.root_best_move()


COMPILED = numba.njit(start_and_follow)


@pytest.mark.parametrize("start", [start_and_follow, COMPILED], ids=["interpreted", "compiled"])
@pytest.mark.parametrize("stores", [3, 256, 257, 3000])
def test_a_search_starts_with_nothing_of_the_last(start, stores):
    space, line = Workspace(), Line(moves=(5, 6, 7, 8))
    large, small = (transposition_table.reserve(space.table, size) for size in (1, 0.01))
    start(Aids(space), Techniques(table_size=large), line)
    for key in range(stores):
        place = transposition_table.slot(space.table, key)
        transposition_table.store(space.table, place, key, 1, 0.0, 0.0, 0, False)
    space.killers[256][1] = space.history[48][1] = space.frames[0].best_move = 9

    techniques = Techniques(ordering=KILLERS | HISTORY, table_size=small, history_slots=49)
    assert start(Aids(space), techniques, line) == 9
    assert not any(space.table.in_use[: large // 8 + 1])
    assert space.table.size == small
    assert space.killers[256][1] == transposition_table.NO_MOVE
    assert space.history[48][1] == 0
    assert space.previous_line[:2] == [5, 6]
    assert space.chance == 7


def test_without_aids_there_is_nothing_to_start():
    assert COMPILED(NoAids(), Techniques(), Line()) == transposition_table.NO_MOVE


def test_a_larger_table_for_a_later_player_changes_nothing_for_an_earlier():
    game = make_game("isolation")
    position = game.position("d4c3")
    first = Searcher(Agent(depth=9, deepening=True, ordering="full", table_mb=0.01), game)
    alone = first.choose(position).result.nodes
    Searcher(Agent(depth=9, ordering="history", table_mb=70), game).choose(position)
    assert first.choose(position).result.nodes == alone
