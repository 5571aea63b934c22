"""The checker passes every right search, and fails just those that an oracle shows to be wrong."""

import ast
import copy
import functools
import itertools
import math
import random
from pathlib import Path

import pytest

from search.homework.marking import Homework, Marker
from search.homework.observing import Submission
from search.homework.verdicts import verdict_on
from search.plugins.sources import read_plugin

FILE = Path(__file__).parents[1] / "data/homework.py"
SOURCE = FILE.read_text()
ONLY_MOVE = "if len(game.moves(state)) == 1: return game.moves(state)[0]"
RIGHT = dict.fromkeys(["negamax", "fail_hard", "strict_pair", "flag", "whole"], "alphabeta")
RIGHT |= {"minimax": "minimax", "expectimax": "expectimax"}


def verdict(name, like, file=FILE, **task):
    return verdict_on(read_plugin("agent.algorithm", f"{file}:{name}"), {}, Homework(like, **task))


@pytest.mark.parametrize(("name", "like"), [*RIGHT.items(), ("Deepening", "alphabeta")])
def test_a_right_search_passes_as_itself_and_as_no_other(name, like):
    for other in ("minimax", "alphabeta", "expectimax"):
        assert verdict(name, other).passed == (other == like)


@pytest.mark.parametrize(
    ("convention", "passing"),
    [
        ("strict", {"strict_pair"}),
        ("non-strict", {"negamax", "fail_hard", "flag", "whole"}),
        ("fail-soft", {"negamax", "strict_pair", "flag"}),
        ("fail-hard", {"fail_hard"}),
        ("move", {"strict_pair", "whole"}),
    ],
)
def test_a_teacher_can_require_a_convention(convention, passing):
    names = [name for name, like in RIGHT.items() if like == "alphabeta"]
    assert {name for name in names if verdict(name, "alphabeta", required=(convention,))} == passing


def test_each_of_several_conventions_is_required():
    assert verdict("strict_pair", "alphabeta", required=("strict", "fail-soft", "move"))
    for required in itertools.permutations(("strict", "fail-soft")):
        assert verdict("negamax", "alphabeta", required=required).fault == "convention"


def test_a_right_search_that_breaks_a_convention_is_told_just_that():
    for convention in ("strict", "fail-hard", "move"):
        found = verdict("negamax", "alphabeta", required=(convention,))
        assert (found.fault, found.mistake) == ("convention", None)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("whole", "    best, best_move = -INF", f"    {ONLY_MOVE}\n    best, best_move = -INF"),
        (
            "whole",
            "best_move = value, move",
            "best_move = value, move\n        if best >= 1000: break",
        ),
        ("minimax", "    return best", "        if best > 1e12: break\n    return best"),
        ("with_dice", "depth, -INF, INF)", "depth, -1, 1)"),
    ],
)
def test_a_sound_short_cut_passes(name, old, new, tmp_path):
    before, start, rest = SOURCE.partition(f"def {name}(")
    (file := tmp_path / "hw.py").write_text(before + start + rest.replace(old, new, 1))
    assert file.read_text() != SOURCE
    assert verdict(name, RIGHT.get(name, "alphabeta"), file, has_dice=name == "with_dice")


def test_dice_are_tried_only_if_asked():
    assert verdict("with_dice", "alphabeta", has_dice=True)
    assert "game.chances" in verdict("negamax", "alphabeta", has_dice=True).explanation


@pytest.mark.parametrize(
    ("name", "old", "new", "mistake", "nodes"),
    [
        ("negamax", "if depth == 0", "if depth < 0", "too_deep", 3),
        ("negamax", "if depth == 0", "if depth <= 1", "too_shallow", 2),
        ("negamax", "best >= beta", "False", "no_pruning", 6),
        ("negamax", "-beta, -alpha)", "-alpha, -beta)", "swapped_window", 4),
        ("negamax", "-beta, -alpha)", "alpha, beta)", "no_pruning", 6),
        ("negamax", "-beta, -alpha)", "-INF, -best)", "no_deep_cuts", 10),
        ("negamax", "value = -negamax", "value = negamax", None, 2),
        ("minimax", "evaluate(state)", "int(evaluate(state))", None, 2),
        ("negamax", "best >= beta", "best + 1 > beta", None, 6),
        ("minimax", "-minimax", "minimax", "no_negation", 2),
        ("minimax", "best = -INF", "best = 0", "best_starts_at_zero", 2),
        ("strict_pair", "return -evaluate", "return evaluate", "wrong_sign", 2),
        ("whole", "-INF, -best)", "-INF, INF)", "root_keeps_alpha", 6),
        ("whole", "value > best", "value >= best", "bound_taken_for_tie", None),
        ("expectimax", "sum(values) / len(values)", "min(values)", "opponent_minimises", 4),
        ("expectimax", " / len(values)", "", "sum_not_divided", 4),
        ("with_dice", "share * with", "with", None, None),
        ("with_dice", "outcome), depth,", "outcome), depth - 1,", "roll_uses_depth", None),
        ("with_dice", "share * with", "share * -with", "roll_changes_sides", None),
    ],
)
def test_a_mistake_is_named_on_the_smallest_tree(name, old, new, mistake, nodes, tmp_path):
    before, start, rest = SOURCE.partition(f"def {name}(")
    (tmp_path / "hw.py").write_text(before + start + rest.replace(old, new, 1))
    has_dice = name == "with_dice"
    found = verdict(name, RIGHT.get(name, "alphabeta"), tmp_path / "hw.py", has_dice=has_dice)
    assert not found
    assert "hw.py:" in found.explanation
    assert found.mistake == mistake or not mistake

    def size(node):
        return 1 + sum(map(size, node.children))

    assert size(found.example.students) == nodes or not nodes


# The oracle shares no code with the checker. A state is a path in a tree that a seed makes.
class Maze:
    def __init__(self, seed, has_wins):
        self.seed, self.has_wins, self.scored, self.plays = seed, has_wins, [], 0

    def draw(self, state, what, choices):
        return choices[hash((self.seed, what, *state, 7)) // 11 % len(choices)]

    def is_over(self, state):
        return bool(state) and self.draw(state, 1, range(9)) == 0

    def moves(self, state):
        return [] if self.is_over(state) else list(range(self.draw(state, 2, [1, 2, 2, 3, 3])))

    def worth(self, state):
        if self.is_over(state):
            return 1e15 * self.has_wins * self.draw(state, 3, [-1, 0, 1])
        return float(self.draw(state, 4, range(-2, 3) if self.seed % 2 else range(-30, 31)))

    def play(self, state, move):
        self.plays += 1
        assert move in self.moves(state)
        assert len(state) < 9
        if self.scored[-1:] == [state]:
            self.scored.pop()
        return (*state, move)

    def evaluate(self, state):
        self.scored += [state] * (self.scored[-1:] != [state])
        return self.worth(state)

    def result(self, state):
        assert self.is_over(state)
        return self.evaluate(state) / 1e15


def truth(maze, state, depth, like, way, alpha=-math.inf, beta=math.inf, leaves=None):
    """Search from the view of the side to move. `way` has each side's three habits."""
    if depth == 0 or maze.is_over(state):
        leaves.append(state)
        return maze.worth(state)
    is_strict, cuts_hard, ends_hard = way[len(state) % 2]
    values = []
    for move in maze.moves(state):
        window = (-beta, -max([alpha, *values]))
        values.append(-truth(maze, (*state, move), depth - 1, like, way, *window, leaves))
        if like == "alphabeta" and (values[-1] > beta or (values[-1] == beta and not is_strict)):
            return beta if cuts_hard else values[-1]
    if like == "expectimax" and len(state) % 2:
        return sum(values) / len(values)
    return max(values + [alpha] * ends_hard)


WAYS = list(itertools.product(itertools.product((False, True), repeat=3), repeat=2))


@functools.cache
def due(seed, like, way):
    maze, leaves = Maze(seed, like != "expectimax"), []
    return truth(maze, (), 1 + seed % 5, like, way, leaves=leaves), leaves


def is_right(function, name, like):
    for seed in range(500):
        maze, depth = Maze(seed, like != "expectimax"), 1 + seed % 5
        value, move, best = None, None, due(seed, like, WAYS[0])[0]
        if name == "whole":
            move = function(maze, (), type("Limits", (), {"depth": depth}))
        else:
            window = (-math.inf, math.inf) if like == "alphabeta" else ()
            value = function(maze, maze.evaluate, (), depth, *window)
            value, move = value if name == "strict_pair" else (value, None)
            assert value == pytest.approx(best)
        if name in ("whole", "strict_pair"):
            assert move in maze.moves(())
            assert -truth(maze, (move,), depth - 1, "minimax", WAYS[0], leaves=[]) == best
        assert any(due(seed, like, way)[1] == maze.scored for way in WAYS)
    return True


COMPARISONS = (ast.Gt, ast.GtE, ast.Lt, ast.LtE, ast.Eq, ast.NotEq)
SWAPS = {
    **dict.fromkeys(COMPARISONS, COMPARISONS),
    **dict.fromkeys([ast.Add, ast.Sub, ast.Mult, ast.Div], (ast.Add, ast.Sub, ast.Mult)),
    ast.Or: (ast.And,),
    ast.USub: (ast.UAdd,),
    ast.Break: (ast.Continue, ast.Pass),
}
NAMES = [("alpha", "beta", "best", "value", "INF"), ("max", "min")]


def changes(part):
    """Yield each small change to one node of a program, as a field and its new value."""
    for field, old in ast.iter_fields(part):
        for place, item in enumerate(old) if isinstance(old, list) else [(None, old)]:
            others = [kind() for kind in SWAPS.get(type(item), ()) if kind is not type(item)]
            if isinstance(item, ast.Name) and isinstance(item.ctx, ast.Load):
                group = next((names for names in NAMES if item.id in names), ())
                others += [ast.Name(name, ast.Load()) for name in group if name != item.id]
            elif isinstance(item, ast.Constant) and type(item.value) is int and item.value < 9:
                others += [ast.Constant(item.value + step) for step in (-1, 1)]
            elif isinstance(item, ast.Assign | ast.If):
                others.append(ast.Pass())
            for other in others:
                yield field, other if place is None else [*old[:place], other, *old[place + 1 :]]


def mutants(name):
    (function,) = (part for part in ast.parse(SOURCE).body if getattr(part, "name", "") == name)
    for place, part in enumerate(ast.walk(function)):
        for field, new in changes(part):
            setattr(list(ast.walk(mutant := copy.deepcopy(function)))[place], field, new)
            yield f"import math\nINF = math.inf\n{ast.unparse(ast.fix_missing_locations(mutant))}"


@pytest.mark.parametrize("share", [0.1, pytest.param(1, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("name", "like"), RIGHT.items())
def test_check_fails_just_the_mutants_that_are_wrong(name, like, share, tmp_path):
    every = list(mutants(name))
    homework, disputed, wrong = Homework(like), [], 0
    for number, source in enumerate(random.Random(0).sample(every, math.ceil(share * len(every)))):
        (file := tmp_path / f"hw{number}.py").write_text(source)
        plugin = read_plugin("agent.algorithm", f"{file}:{name}")
        try:
            expected = is_right(plugin.load(), name, like)
        except Exception:
            expected = False
        wrong += not expected
        marker = Marker(homework, Submission(plugin, {}))
        if (marker.smallest_failure() is None) != expected:
            disputed.append(f"# the oracle says {expected}\n{source}")
        elif not expected:
            assert verdict_on(plugin, {}, homework).explanation
    assert not disputed, f"{len(disputed)} disputed\n" + "\n".join(disputed[:3])
    assert wrong
