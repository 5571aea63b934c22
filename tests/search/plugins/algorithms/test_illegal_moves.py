"""Compiled code plays no illegal move, though it checks only those that could be."""

import ast
import contextlib
import random
import textwrap
from types import SimpleNamespace

import pytest

from search import Agent, InputError, make_game
from search.plugins.algorithms.game_calls import NAMES, GameCalls
from search.plugins.algorithms.scopes import FunctionScope

#: It tries a killer move without asking whether that is legal, but only deeper than any sample.
CARELESS = """
def search(game, evaluate, state, depth):
    if depth == 0 or game.is_over(state):
        return evaluate(state)
    if depth == 7:
        game.play(state, 0)
    return max([-search(game, evaluate, game.play(state, m), depth - 1) for m in game.moves(state)])
"""


def test_an_illegal_move_that_no_sample_meets_is_an_error(tmp_path):
    (file := tmp_path / "careless.py").write_text(CARELESS)
    game = make_game("isolation", rows=5, cols=5)
    assert Agent(algorithm=f"{file}:search", depth=7).search(game, "c3a1").compiled
    with pytest.raises(InputError, match=r"not among game\.moves.*careless\.py:6"):
        Agent(algorithm=f"{file}:search", depth=8).search(game, "c3a1")


class Paths:
    """No two states share a move. It notes whether each unchecked move was legal."""

    def __init__(self):
        self.unchecked = []

    def moves(self, state):
        return [2 * state, 2 * state + 1]

    def play(self, state, move):
        return 3 * state + move

    def play_listed(self, state, move):
        self.unchecked.append(move in self.moves(state))
        return self.play(state, move)


def unchecked_moves(body):
    source = f"def search(game, s, t, m):\n{textwrap.indent(body, '    ')}"
    exec(source, names := dict(NAMES))
    design = SimpleNamespace(view=None, definition=SimpleNamespace(first_arguments=["game"]))
    scope = FunctionScope(names["search"], ast.parse(source).body[0], None)
    tree = ast.Module([GameCalls(design, scope, False).rewritten()], [])
    exec(compile(ast.fix_missing_locations(tree), "", "exec"), names)
    with contextlib.suppress(NameError, TypeError):
        names["search"](game := Paths(), 1, 5, 0)
    return game.unchecked


@pytest.mark.parametrize(
    "body",
    [
        "for m in game.moves(s): game.play(s, m)",
        "for i, m in enumerate(game.moves(s)): t = game.play(s, m)",
        "[game.play(s, m) for m in game.moves(s)]",
        "ms = game.moves(s)\nfor m in ms: game.play(s, m)",
        "for i in range(2):\n  ms = game.moves(s)\n  s, t = game.play(s, ms[len(ms) - 1]), -t",
    ],
)
def test_the_usual_forms_pay_for_no_check(body):
    assert unchecked_moves(body) == [True, True]


LINES = [
    *("ms = game.moves(s)", "ms = game.moves(t)", "ms.append(0)", "ms[0] = 0", "ms += [0]"),
    *("game.play(s, m)", "game.play(s, m)", "game.play(t, m)", "game.play(s, ms[-1])"),
    *("s = game.play(s, m)", "s = game.play(s, ms[0])", "s, t = t, s", "s += 1", "m += 2"),
    *("t = (s := 7), game.play(s, m)", "[game.play(s, m) for m in ms for s in (4, 5)]"),
    *("[game.play(s, m) for s in (4, 5) for m in ms]", "(lambda m: game.play(s, m))(0)"),
    *("[game.play(s, m) for m in game.moves(s)]", "[0 for x in [game.play(s, m)] for m in ms]"),
    *("later = lambda: game.play(s, ms[0])", "later()", "[0 for m in ms if game.play(s, m)]"),
    *("rest = (game.play(s, m) for m in ms)", "list(rest)"),
]
BLOCKS = [
    *("for m in game.moves(s):", "for m in ms:", "for i, m in enumerate(ms):", "if t > s:"),
    *("for m, i in enumerate(game.moves(s)):", "for s in game.moves(s):", "for i in range(2):"),
]


def program(chance, depth):
    lines = []
    for _ in range(chance.randint(1, 3)):
        if depth and chance.random() < 0.4:
            lines += [chance.choice(BLOCKS), textwrap.indent(program(chance, depth - 1), "  ")]
        else:
            lines.append(chance.choice(LINES))
    return "\n".join(lines)


def test_no_generated_program_plays_an_illegal_move_unchecked():
    chance, seen = random.Random(0), 0
    for _ in range(3000):
        body = f"{chance.choice(['t = t', LINES[0], LINES[0]])}\n{program(chance, 2)}"
        if "in ms:" in body or "enumerate(ms)" in body:  # which would never end
            body = body.replace("ms.append(0)", "pass").replace("ms += [0]", "pass")
        moves = unchecked_moves(body)
        assert all(moves), body
        seen += bool(moves)
    assert seen > 200
