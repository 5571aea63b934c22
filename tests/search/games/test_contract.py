"""A new built-in game either gets right answers, or is refused."""

import dataclasses
import functools
from typing import NamedTuple

import numba
import pytest

from search import Agent, InputError, cells, check_game, make_game
from search.agents.judge import Judge
from search.games.contract import Game, evaluator, game_rules, zero
from search.games.dice import roll
from search.games.notation import ChildNumbers
from search.jit.bitboards import Bitboard
from search.jit.functions import compilable
from search.values import LOSS, WIN

pytestmark = pytest.mark.usefixtures("quick_compiling")


@pytest.fixture(autouse=True)
def no_stale_kernels(monkeypatch, tmp_path):
    """The cache notices edits in `search` alone, and these games stand outside it."""
    monkeypatch.setenv("PLYLAB_CACHE", str(tmp_path))


class Pile(NamedTuple):
    stones: int
    again: bool


@game_rules(scores=int)
class TwoGoesAgain(NamedTuple):
    """Take one, two or three stones, and move again after two. Taking the last stone wins."""

    def moves(self, state):
        return range(min(state.stones, 3))

    def play(self, state, move):
        return Pile(state.stones - move - 1, move == 1)

    def is_over(self, state):
        return state.stones == 0

    def final_value(self, state):
        return WIN if state.again else LOSS

    def key(self, state):
        return 2 * state.stones + state.again

    def moved_again(self, state):
        return state.again


def game_of(rules, start, **declared):
    usual = {"notation": ChildNumbers(), "evaluators": {"zero": zero}, "move_numbers": 3}
    return Game(rules=rules, start=start, **usual | declared)


@functools.cache
def true_value(stones):
    """Solve TwoGoesAgain from its description: a win or a loss, less its distance."""

    def after(taken):
        if taken == stones:
            return WIN - 1
        value = true_value(stones - taken) * (1 if taken == 2 else -1)
        return value - 1 if value > 0 else value + 1

    return max(map(after, range(1, min(stones, 3) + 1)))


@pytest.mark.parametrize("algorithm", ["minimax", "alphabeta", "pvs", "mtdf", "solve"])
def test_a_game_with_extra_turns_gets_its_true_value(algorithm):
    for stones in range(1, 11):
        game = game_of(TwoGoesAgain(), Pile(stones, False))
        result = Agent(algorithm=algorithm).search(game)
        assert result.value == true_value(stones)
        move = game.named_moves(game.position())[result.move]
        assert Judge(game, None).judge(game.position(), move).move_value == true_value(stones)
    assert result.compiled
    assert check_game(game) == []


@game_rules(scores=int)
class Lottery(NamedTuple):
    """One of a set of cells is drawn at random."""

    tickets: int

    def final_value(self, state):
        return 0

    def is_chance(self, state):
        return state < 0

    def outcomes(self, state):
        return cells(self.tickets)

    def probabilities(self, state):
        return 0.25, 0.25, 0.5


def test_a_roll_among_cells_is_the_same_compiled():
    rules, compiled = Lottery(Bitboard.of([3, 10, 40], 64)), numba.njit(roll)
    for eighths, outcome in [(1, 3), (3, 10), (5, 40)]:
        assert roll(rules, -1, eighths << 59) == compiled(rules, -1, eighths << 59) == outcome


def test_dice_without_their_other_hooks_are_refused():
    with pytest.raises(InputError, match="has is_chance, and so needs"):
        game_of(Lottery(1), -1)


def test_hooks_that_assume_alternating_turns_are_refused_with_extra_turns():
    class Hurried(TwoGoesAgain):
        def soonest_results(self, state):
            return 1, 2

    with pytest.raises(InputError, match="assume that turns alternate"):
        game_of(Hurried(), Pile(5, False))


def tree_with(moves):
    """Make an endless tree whose nodes all have these moves, and whose leaves often tie."""

    @game_rules(scores=int)
    class Numbered(NamedTuple):
        def moves(self, state):
            return moves()

        def play(self, state, move):
            return (state * 31 + move) % 1009

        def is_over(self, state):
            return False

        def final_value(self, state):
            return 0

        def key(self, state):
            return state

    declared = {"move_numbers": 2**31, "has_winner": False, "ends": False}
    return game_of(Numbered(), 1, evaluators={"residue": Residue}, **declared)


@evaluator(scores=int)
class Residue(NamedTuple):
    def score(self, game, state):
        return state % 5


@pytest.mark.parametrize(
    "moves",
    [lambda: range(5000, 9000, 1000), lambda: range(7, 0, -2), lambda: (2**31 - 1, 3, 70_000)],
    ids=["large", "falling", "unordered"],
)
def test_minimaxs_leaf_loop_takes_any_move_numbers(moves):
    game = tree_with(compilable(moves))
    for depth in (2, 3, 4):
        full, pruned = (
            Agent(algorithm=algorithm, depth=depth).search(game)
            for algorithm in ("minimax", "alphabeta")
        )
        assert full.compiled
        assert full.value == pruned.value
        assert full.pv == pruned.pv


def test_moves_that_do_not_fit_are_refused_or_found():
    game = tree_with(compilable(lambda: range(5000, 9000, 1000)))
    with pytest.raises(InputError, match="move_numbers"):
        dataclasses.replace(game, move_numbers=2**31 + 1)
    (fault,) = check_game(dataclasses.replace(game, move_numbers=8000), games=1)
    assert "not below the game's move_numbers" in fault


def halves(scores):
    @evaluator(scores=scores)
    class Halves(NamedTuple):
        def score(self, game, state) -> int:  # the annotation is wrong, and decides nothing
            return 0.5

    return dataclasses.replace(make_game("tictactoe"), evaluators={"halves": Halves})


def test_a_fraction_is_never_dropped():
    assert Agent(depth=2).search(halves(float)).value == 0.5
    with pytest.raises(InputError, match=r"Halves\.score can return a fraction"):
        Agent(depth=2).search(halves(int))
    assert "declares whole scores" in " ".join(check_game(halves(int), games=1))
