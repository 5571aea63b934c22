from search import Agent, make_game
from search.agents.agent import make_player
from search.players.player import Choice
from search.players.python_games import Seat, play_game

TICTACTOE = make_game("tictactoe")


class Scripted:
    """It plays these cells in turn, and then gives up."""

    def __init__(self, *cells):
        self.cells, self.seeds = cells, []

    def start_game(self, seed):
        self.seeds.append(seed)
        self.to_play = iter(self.cells)

    def choose(self, position):
        return Choice(next(self.to_play, None))

    def close(self):
        pass


def played(first, second, opening=""):
    movers = []
    seats = [Seat(first, 7), Seat(second, 8)]
    end, score, *_ = play_game(
        TICTACTOE, TICTACTOE.position(opening), seats, lambda seat, *_: movers.append(seat)
    )
    return TICTACTOE.text(end.moves), score, movers


def test_any_two_players_are_seated_and_the_first_is_scored():
    assert played(Scripted(0, 1, 2), Scripted(3, 4)) == ("a1a2b1b2c1", 1, [0, 1, 0, 1, 0])
    assert played(Scripted(3, 4), Scripted(1, 2), "a1") == ("a1a2b1b2c1", 0, [0, 1, 0, 1])
    perfect = make_player(Agent(), TICTACTOE)
    assert played(perfect, make_player(Agent(), TICTACTOE))[1] == 0.5
    assert played(perfect, make_player(Agent(algorithm="random"), TICTACTOE))[1] >= 0.5


def test_a_player_starts_each_game_afresh():
    first, second = Scripted(0, 1, 2), Scripted(3, 4)
    assert played(first, second) == played(first, second)
    assert first.seeds == [7, 7]
    assert second.seeds == [8, 8]


def test_a_game_that_a_player_leaves_has_no_score():
    assert played(Scripted(0), Scripted(3)) == ("a1a2", None, [0, 1, 0])


def test_an_illegal_move_is_never_played():
    assert played(Scripted(0), Scripted(0)) == ("a1", 1, [0])
