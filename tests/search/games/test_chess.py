import json
from pathlib import Path

import pytest

from search import Agent, InputError, make_game
from search.agents.searcher import Searcher
from search.catalog import make_evaluator
from search.games.random_games import random_line
from search.players.player import search_once
from search.values import WIN

PERFT = json.loads((Path(__file__).parents[2] / "data/chess_perft.json").read_text())["positions"]
CHESS = make_game("chess")
KIWIPETE = PERFT[1]["fen"]
ENGINE = {"ordering": "full", "table_mb": 1, "quiescence": 6, "deepening": True}


def test_perft():
    """The benchmark has the counts that are too long for here."""
    game = make_game("chess", draws=False)
    for case in PERFT:
        counts = {int(depth): count for depth, count in case["counts"].items() if count < 5e6}
        agent = Agent(algorithm="minimax", depth=max(counts), evaluator="zero")
        by_ply = agent.search(game, case["fen"]).nodes_by_ply
        assert {depth: by_ply[depth] for depth in counts} == counts, case["name"]


SHUFFLE = " Nf3 Nf6 Ng1 Ng8"


@pytest.mark.parametrize(
    ("position", "is_drawn"),
    [
        (SHUFFLE + " Nf3 Nf6 Ng1", False),
        (SHUFFLE * 2, True),
        ("Nf3 Nf6 Rg1 Rg8 Rh1 Rh8 Rg1 Rg8 Rh1 Rh8", False),  # the first time, they could castle
        ("e4 Nf6 e5 d5" + " Nf3 Ng8 Ng1 Nf6" * 2, False),  # and there, take en passant
        ("e4 e5" + SHUFFLE * 2, True),
        ("4k3/8/8/8/8/8/8/R3K3 w - - 99 80 moves Ra2", True),
        ("4k3/8/8/8/8/8/P7/R3K3 w - - 99 80 moves a3", False),
        ("4k3/8/8/8/8/8/8/1N2K3 w - -", True),
        ("2b1k3/8/8/8/8/8/8/4KB2 w - -", True),
        ("2b1k3/8/8/8/8/8/8/2B1K3 w - -", False),
        ("4k3/8/8/8/8/8/8/1N2K1N1 w - -", False),
    ],
)
def test_draws_by_rule(position, is_drawn):
    assert CHESS.rules.is_over(CHESS.position(position).state) == is_drawn
    assert not make_game("chess", draws=False).position(position).state.ending


def test_mate_on_the_fiftieth_move_is_mate():
    state = CHESS.position("4k3/8/4K3/8/8/8/8/R7 w - - 99 80 moves Ra8#").state
    assert CHESS.rules.final_value(state) == -WIN


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("1. e4 e5 2.Nf3 2... Nc6!? 3. Bb5 Nf6 4. 0-0 *", "e2e4 e7e5 g1f3 b8c6 f1b5 g8f6 e1g1"),
        ("position startpos moves E2E4 e7-e5", "e2e4 e7e5"),
        ("e4 a6 e5 d5 exd6 e.p.", "e2e4 a7a6 e4e5 d7d5 e5d6"),
        ("7k/P7/8/8/8/8/8/K7 w - - moves a8=N", "7k/P7/8/8/8/8/8/K7 w - - 0 1 moves a7a8n"),
        ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1 moves d4", "d2d4"),
    ],
)
def test_positions_as_people_write_them(typed, text):
    assert CHESS.text_of(CHESS.position(typed)) == text


@pytest.mark.parametrize(
    ("position", "message"),
    [
        ("8/8/8/8/8/8/8/K7 w - -", "one king"),
        ("k7/8/8/8/8/8/8/K6 w - -", "rank 1 must have 8"),
        ("k7/8/8/8/8/8/K7 w - -", "7 ranks"),
        ("k6R/8/8/8/8/8/8/K7 w - -", "not to move is in check"),
        ("k6P/8/8/8/8/8/8/K7 w - -", "first or last rank"),
        ("k7/8/8/8/8/8/8/K7 w K -", "castling right K"),
        ("k7/8/8/8/8/8/8/K7 w - e6", "no pawn has just passed e6"),
        ("k7/8/8/8/8/8/PPPPPPPP/KQQ5 w - -", "more pawns and promoted"),
        ("k7/8/8/8/8/8/8/K7", "FEN has the pieces"),
        ("7k/P7/8/8/8/8/8/K7 w - - moves a8", "could be a7a8q or"),
        ("Nf3 e5 d3 e4 Nd2", "could be b1d2 or f3d2"),
        ("e4 d5 d5", "move 3, d5, is not legal"),
        ("e4 e5 Nxf3", "not legal"),
    ],
)
def test_what_cannot_be_is_refused(position, message):
    with pytest.raises(InputError, match=message):
        CHESS.position(position)


def test_fen_and_san_lead_back_and_an_evaluator_has_no_favourite_colour():
    notation, evaluator = CHESS.notation, make_evaluator(CHESS, None, {})
    for position in random_line(CHESS, 3, KIWIPETE)[:60]:
        legal, fen = CHESS.legal_moves(position), notation.write_board(position.state)
        assert notation.read_board(fen).board == position.state.board
        for move in legal[::5]:
            assert notation.meant_by(position.state, notation.san(position.state, move), legal) == [
                move
            ]
        pieces, turn, *_ = fen.split()
        mirror = f"{'/'.join(pieces.split('/')[::-1]).swapcase()} {'wb'[turn == 'w']} - -"
        states = position.state, notation.read_board(mirror)
        assert len({evaluator.score(CHESS.rules, state) for state in states}) == 1


@pytest.mark.slow
def test_quiescence_sees_a_recapture_and_counts_alike_compiled_and_not():
    poisoned = "4k3/8/4p3/3p4/8/8/8/3QK3 w - -"
    assert Agent(depth=1, ordering="full").search(CHESS, poisoned).move == "d1d5"
    assert Agent(depth=1, **ENGINE).search(CHESS, poisoned).move != "d1d5"
    for fen in (
        KIWIPETE,
        PERFT[3]["fen"],
        "4k3/8/8/8/8/8/8/R3K3 w - - moves Ra2 Kf8 Ra1 Ke8 Ra2 Kf8",
    ):
        fast, slow = (
            search_once(
                Searcher(Agent(depth=2, **ENGINE), CHESS, compiled=compiled), CHESS.position(fen)
            )
            for compiled in (True, False)
        )
        assert (fast.compiled, slow.compiled) == (True, False)
        for name in ("value", "pv", "nodes_by_ply", "leaves", "extensions", "cutoffs"):
            assert getattr(fast, name) == getattr(slow, name)


@pytest.mark.slow
def test_every_algorithm_finds_one_value_under_quiescence():
    game = make_game("chess", draws=False)
    for position in random_line(game, 1)[8:40:4]:
        values = {
            Agent(algorithm=name, depth=2, **ENGINE | {"quiescence": 3})
            .search(game, game.text_of(position))
            .value
            for name in ("minimax", "alphabeta", "pvs", "mtdf")
        }
        assert len(values) == 1


def test_a_position_is_quiet_unless_it_has_a_check_or_an_urgent_move():
    game, seen = make_game("chess"), set()
    for state in (at.state for seed in range(3) for at in random_line(game, seed)[:-1]):
        is_urgent = any(game.rules.is_urgent(state, move) for move in game.moves(state))
        assert game.rules.is_quiet(state) == (not (state.checkers or is_urgent))
        children = [game.rules.sibling_key(game.play(state, move)) for move in game.moves(state)]
        assert len(set(children)) == len(children)
        seen.add(game.rules.is_quiet(state))
    assert seen == {True, False}
