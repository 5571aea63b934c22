"""A user's class plays from a process of its own, on plylab's game or on Udacity's board."""

import itertools
import random
from pathlib import Path

import pytest

from search import Agent, InputError, make_game
from search.agents.agent import make_player
from search.agents.searcher import Searcher
from search.games.random_games import random_line
from search.players.game_clock import GameClock
from search.players.player import Fault, search_once
from search.players.python_games import Seat, play_game
from search.plugins.classes.udacity import GetMovePlayer, UdacityBoard
from search.plugins.classes.udacity_actions import UdacityState

GAME = make_game("isolation", rows=4, cols=5)


def played(tmp_path, source, opponent=None, **settings):
    (file := tmp_path / "agent.py").write_text(source)
    players = [make_player(Agent(player=f"{file}:P", **settings), GAME, hang_seconds=20)]
    players.append(make_player(opponent or Agent(algorithm="random"), GAME))
    choices = []

    def note(seat, position, choice):
        choices.extend([choice.result] if seat == 0 else [])

    seats = [Seat(player, 7) for player in players]
    outcomes = [play_game(GAME, GAME.position("a1e4"), seats, note) for _ in range(2)]
    players[0].close()
    return outcomes, choices


def test_its_memory_lasts_one_game_and_its_nodes_are_its_plays(tmp_path):
    source = """
import random
class P:
    moves_made = 0
    def __init__(self, step): self.step = step
    def choose(self, game, state, limits):
        P.moves_made += 1
        move = random.choice(game.moves(state))
        for _ in range(self.step * P.moves_made): game.play(state, move)
        return game.name(state, move)
"""
    (first, second), choices = played(tmp_path, source, options={"step": 10})
    assert first == second
    assert first.ending == "rules"
    assert [choice.nodes for choice in choices] == 2 * list(range(11, 5 * len(choices) + 2, 10))


@pytest.mark.parametrize("answer", ["None", "True", "7.0", "'zz'", "-1", "[7]", "object()"])
def test_only_a_legal_move_is_one(tmp_path, answer):
    source = f"class P:\n    def choose(self, game, state, limits): return {answer}"
    (outcome, _), _ = played(tmp_path, source)
    assert (outcome.score, outcome.fault.kind) == (0, "illegal")


def test_a_plugin_games_own_moves_are_used_and_its_state_cannot_be_spoilt(tmp_path):
    (tmp_path / "both.py").write_text("""
class Nim:
    def start(self): return [3, 2]
    def moves(self, heaps): return [(i, n) for i in (0, 1) for n in range(1, heaps[i] + 1)]
    def play(self, heaps, move): return [h - move[1] * (i == move[0]) for i, h in enumerate(heaps)]
    def is_over(self, heaps): return not any(heaps)
    def result(self, heaps): return -1

class Vandal:
    def choose(self, game, heaps, limits):
        move = game.moves(heaps)[0]
        heaps[:] = [0, 0]
        return move
""")
    game = make_game(f"{tmp_path}/both.py:Nim")
    player = make_player(Agent(player=f"{tmp_path}/both.py:Vandal"), game)
    outcome = play_game(game, game.position(), [Seat(player, 0)] * 2, lambda *_: None)
    player.close()
    assert (outcome.ending, game.text_of(outcome.position)) == ("rules", "0_1/0_1/0_1/1_1/1_1")


def test_true_is_a_move_in_a_game_that_lists_it(tmp_path):
    (file := tmp_path / "both.py").write_text("""
class Flags:
    def start(self): return 2
    def moves(self, left): return [False, True]
    def play(self, left, move): return left - 1
    def is_over(self, left): return left == 0
    def result(self, left): return 0

class P:
    def choose(self, game, state, limits): return True
""")
    assert Agent(player=f"{file}:P").search(make_game(f"{file}:Flags")).move == "True"


@pytest.mark.parametrize("form", ["negamax", "value_and_move"])
def test_a_function_searches_as_the_built_in_does(form):
    forms = Path(__file__).parents[2] / "data/alphabeta_forms.py"
    found = Agent(player=f"{forms}:{form}", depth=3).search(GAME, "b1e4")
    due = search_once(Searcher(Agent(depth=3), GAME, compiled=False), GAME.position("b1e4"))
    assert due.value != 0
    assert (found.move, found.value, found.nodes) == (due.move, due.value, due.nodes)


def test_a_function_must_itself_allow_for_extra_turns(tmp_path):
    (file := tmp_path / "agent.py").write_text("""
def careless(game, evaluate, state, depth):
    return evaluate(state)

def never_called(game, state):
    return game.moved_again(state)
""")
    with pytest.raises(InputError, match="a side may move again"):
        Agent(player=f"{file}:careless", depth=1).search(make_game("openspiel", spec="mancala"))


def test_an_increment_comes_back_after_each_move():
    clock = GameClock(Agent(game_time_ms=100, increment_ms=20, margin_ms=5))
    clock.charge(0.07)
    assert clock.limit == pytest.approx(0.05)
    clock.charge(0.054)
    with pytest.raises(Fault, match=r"took 30\.0 ms, with 16 ms"):
        clock.charge(0.03)


@pytest.mark.parametrize("seed", range(20))
def test_a_games_margin_can_be_spent_only_once(seed):
    chance = random.Random(seed)
    increment, margin = chance.choice([0, 5]), chance.choice([0, 50])
    clock = GameClock(Agent(game_time_ms=100, increment_ms=increment or None, margin_ms=margin))
    used = 0
    for moves in itertools.count():
        used += (taken := chance.uniform(0, 40))
        if used > 100 + increment * moves + margin:
            break
        clock.charge(taken / 1e3)
    with pytest.raises(Fault, match="took"):
        clock.charge(taken / 1e3)


GET_MOVE = "    def get_move(self, game, time_left): return min(game.get_legal_moves())\n"
CHOOSE = "    def choose(self, game, state, limits): return game.moves(state)[0]\n"


@pytest.mark.parametrize(
    ("source", "seconds"),
    [
        (f"class Node:\n{CHOOSE}class P:\n{GET_MOVE}", 0.15),
        (f"class Base:\n{GET_MOVE}class P(Base):\n    def choose(self, moves): pass\n", 0.15),
        (f"class Base:\n{CHOOSE}class P(Base):\n{GET_MOVE}", None),
    ],
)
def test_only_the_players_own_methods_say_whether_it_is_the_courses(tmp_path, source, seconds):
    (file := tmp_path / "agent.py").write_text(source)
    assert Agent(player=f"{file}:P").search(GAME, "a1e4").seconds_allowed == seconds


def test_our_own_search_spends_its_increment():
    agents = (Agent(game_time_ms=10, increment_ms=increment) for increment in (None, 5))
    without, with_one = (agent.search(GAME, "a1e4").seconds_allowed for agent in agents)
    assert without + 0.003 < with_one < 0.01


@pytest.mark.parametrize("seed", range(5))
def test_udacitys_board_agrees_with_the_rules(seed):
    class Spy:
        def get_move(self, game, time_left):
            self.board = game
            return random.choice(game.get_legal_moves() or [(-1, -1)])

    adapter = GetMovePlayer(Spy, {}, GAME)
    spy, followed = adapter._agent, UdacityBoard("one", "two", width=5, height=4)
    for position in random_line(GAME, seed):
        for move in position.moves[-1:]:
            followed = followed.forecast_move(divmod(move, 5))
        answer = adapter.choose(spy, position.state, type("Limits", (), {"time_left_ms": None}))
        legal, board = GAME.legal_moves(position), spy.board
        assert sorted(board.get_legal_moves()) == [divmod(move, 5) for move in legal]
        assert answer in legal if legal else board.is_loser(spy)
        assert board.utility(board.get_opponent(spy)) == (0 if legal else float("inf"))
        assert (board._board_state, board.move_count) == (
            followed._board_state,
            followed.move_count,
        )


UDACITY = """
from isolation import Board

def custom_score(game, player):
    return len(game.get_legal_moves(player))

def worst(game, player):
    return -custom_score(game, player)

class AlphaBetaPlayer:
    def __init__(self, score_fn=custom_score):
        self.score = score_fn

    def get_move(self, game, time_left):
        assert len(game._Board__get_moves(None)) == len(game.get_blank_spaces())
        assert isinstance(game, Board) and 0 < time_left() <= 150
        moves = sorted(game.get_legal_moves())
        return max(moves, key=lambda move: self.score(game.forecast_move(move), self))
"""


def test_an_agent_of_udacitys_course(tmp_path):
    (file := tmp_path / "game_agent.py").write_text(UDACITY)
    best, worst = (
        Agent(player=f"{file}:AlphaBetaPlayer", options=options, clock="cpu").search(GAME, "b1e4")
        for options in ({}, {"score_fn": "worst"})
    )
    assert (best.move, worst.move, best.nodes) == ("c3", "d2", 4)
    with pytest.raises(InputError, match=r"AlphaBetaPlayer agent\.options\.score_fn=custom_score"):
        Agent(evaluator=f"{file}:custom_score", depth=1).search(GAME)


@pytest.mark.parametrize("seed", range(5))
def test_the_later_courses_state_follows_our_game(seed):
    game, theirs = make_game("isolation", rows=9, cols=11), UdacityState()
    line = random_line(game, seed)
    for before, after in itertools.pairwise(line):
        at = theirs.locs[theirs.player()] or 0
        cells = {divmod(at + action, 13): action for action in theirs.actions()}
        assert set(cells) == {divmod(move, 11) for move in game.legal_moves(before)}
        if theirs.terminal_test():
            assert (after is line[-1], theirs.utility(theirs.player())) == (True, float("inf"))
        theirs = theirs.result(cells[divmod(after.moves[-1], 11)])
    assert theirs.utility(theirs.player()) == -theirs.utility(1 - theirs.player()) == -float("inf")
