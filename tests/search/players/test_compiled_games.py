"""A game played in compiled code is the game that Python's loop plays, move for move."""

import ctypes
import math

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from search import Agent, make_game
from search.agents.agent import make_player
from search.agents.compiled_games import CompiledGames, can_play_compiled
from search.games.contract import Position
from search.jit.kernels import compile_kernel
from search.jit.signatures import argument_types
from search.players import seed_texts
from search.players.compiled_seats import MoveRecord, ScoreSheet
from search.players.game_results import Adjudication
from search.players.player import seed_at
from search.players.python_games import Seat, play_game
from search.result import COUNTERS
from search.runtime import stopwatch
from search.runtime.budget import STOPS

ISOLATION = make_game("isolation", rows=5, cols=5)
AIDED = {"ordering": "full+shuffled", "table_mb": 0.01, "quiescence": 2}
SHEET = ScoreSheet()


def seed_after(sheet, move):
    seed_texts.add_move(sheet.seed_texts[0], move)
    return seed_texts.seed_now(sheet.seed_texts[0])


@given(
    st.integers(0, 2**53 - 1),
    st.lists(st.integers(0, 2**31 - 1) | st.integers(0, 99), min_size=1, max_size=90),
    st.sampled_from(["", "8/8/8/8/8/8/8/K6k w - - 0 1"]),
)
def test_a_seed_is_hashlibs(seed, moves, board):
    types = argument_types((SHEET, 0))
    compiled = compile_kernel(seed_after, numba.int64(*types), cached=False)
    seed_texts.SeedTextWriter(SHEET.seed_texts[0]).begin(
        seed, Position(tuple(moves[: len(moves) // 2]), None, board)
    )
    for end in range(len(moves) // 2 + 1, len(moves) + 1):
        assert compiled(SHEET, moves[end - 1]) == seed_at(
            Position(tuple(moves[:end]), None, board), seed
        )


def case(game, opening, agent, opponent, guard=None, adjudication=(), slow=False):
    marks = [pytest.mark.slow] * slow
    return pytest.param(
        game, opening, agent, opponent, guard, Adjudication(*adjudication), marks=marks
    )


@pytest.mark.parametrize(
    ("game", "opening", "agent", "opponent", "guard", "adjudication"),
    [
        case(ISOLATION, "", {"depth": 3, "ties": "random"}, {"depth": 9}),
        case(ISOLATION, "c3", {"nodes": 1}, {"algorithm": "random"}),
        case(
            ISOLATION,
            "c3a1",
            {"nodes": 200, "overtime": 2, "aspiration": 1},
            {"nodes": 99, "settle": 2},
        ),
        case(ISOLATION, "c3a1", {"depth": 1}, {"utility": "flat"}, guard=500),
        case(ISOLATION, "c3a1", {"depth": 5}, {"depth": 1}, adjudication=(None, 1)),
        case(ISOLATION, "c3a1", {"depth": 5}, {"depth": 1}, adjudication=(6, None)),
        case(
            ISOLATION,
            "b2",
            {"nodes": 300, **AIDED},
            {"algorithm": "mtdf", "depth": 4, "table_mb": 1},
        ),
        case(
            make_game("othello", rows=4, cols=4),
            "",
            {"depth": 7},
            {"algorithm": "random"},
            slow=True,
        ),
        case(
            make_game("chess"),
            "k7/8/8/8/8/8/1R6/K7 w - -",
            {"depth": 2, "ties": "random"},
            {"depth": 1},
            slow=True,
        ),
    ],
)
def test_both_loops_give_the_same_moves_and_counts(
    game, opening, agent, opponent, guard, adjudication
):
    players = [make_player(Agent(**keys), game, guard=guard) for keys in (agent, opponent)]
    assert can_play_compiled(game, players)
    games, start, seeds = CompiledGames(game, players, adjudication), game.position(opening), (5, 6)
    for first in (0, 1):
        outcome, packed, _ = games.play(start, first, seeds)
        records = (MoveRecord * (len(packed) // ctypes.sizeof(MoveRecord))).from_buffer_copy(packed)
        seats, choices = [Seat(players[side], seeds[side]) for side in (first, 1 - first)], []
        expected = play_game(
            game, start, seats, lambda *turn, to=choices: to.append(turn), adjudication
        )
        assert outcome == expected._replace(position=expected.position._replace(state=None))
        for record, (seat, position, (_, result, _)) in zip(records, choices, strict=True):
            assert (record.seat, record.ply) == (seat, len(position.moves))
            assert (record.depth, record.nodes, STOPS[record.stop]) == (
                result.depth,
                result.nodes,
                result.stop,
            )
            np.testing.assert_equal(
                record.value, math.nan if result.value is None else result.value
            )
            assert record.counters[:] == [getattr(result, name) for name in COUNTERS]


def test_the_stopwatch_leaves_out_the_time_that_its_thread_is_away(monkeypatch):
    times, asked = {"wall": 10**12, "cpu": 500}, []

    def now(clock):
        asked.append(name := "wall" if clock == stopwatch.WALL_CLOCK else "cpu")
        return times[name]

    def run(busy, away=0):
        times.update(wall=times["wall"] + busy + away, cpu=times["cpu"] + busy)
        return stopwatch.read(watch) - started

    monkeypatch.setattr(stopwatch, "now_ns", now)
    started = stopwatch.start(watch := stopwatch.Stopwatch(clock=-1))
    assert [run(6000), run(6000), asked.count("cpu")] == [6000, 12_000, 1]
    assert [run(1000, away=4 * 10**6), run(10**6)] == [13_000, 1_013_000]
