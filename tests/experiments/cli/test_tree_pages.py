"""A search can be stepped through, and set as an exercise."""

import json
import math
import random
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from experiments.cli.trees.exercises import leaves_for

TWO_CUTS = "game=tree game.leaves=[[[3,5],[6,9]],[[1,2],[0,-1]]]"
STUDENTS = """
def search(game, evaluate, state, depth, alpha, beta):
    if depth == 0 or game.is_over(state):
        return evaluate(state)
    best = -1e18
    for move in game.moves(state):
        value = -search(game, evaluate, game.play(state, move), depth - 1, -beta, -alpha)
        best = max(best, value)
        if best >= beta:  # </pre><b>
            break
        alpha = max(alpha, best)
    return best
"""


def textbook(tree, path="the root", alpha=-math.inf, beta=math.inf, is_max=True):
    """Yield each event of alpha-beta, as (kind, path, alpha, beta, best), and return the value."""
    if not isinstance(tree, list):
        yield "leaf", path, alpha, beta, tree
        return tree
    yield "enter", path, alpha, beta, None
    best = -math.inf if is_max else math.inf
    for number, child in enumerate(tree, 1):
        below = f"{path}/{number}".removeprefix("the root/")
        value = yield from textbook(child, below, alpha, beta, not is_max)
        best = max(best, value) if is_max else min(best, value)
        is_cut = best >= beta if is_max else best <= alpha
        if not is_cut:
            alpha, beta = (max(alpha, best), beta) if is_max else (alpha, min(beta, best))
        yield "update", path, alpha, beta, best
        if is_cut:
            yield from [("cut", path, alpha, beta, best)] * (number < len(tree))
            break
    yield "return", path, alpha, beta, best
    return best


def random_tree(chance, depth):
    if depth == 0 or (depth < 3 and chance.random() < 0.15):
        return chance.randint(-4, 4)
    return [random_tree(chance, depth - 1) for _ in range(chance.randint(1, 3))]


def passes_in(file):
    return json.loads(re.search(r'json">(.*?)</script>', Path(file).read_text(), re.DOTALL)[1])


def number(text):
    return float(text.rpartition("=")[2].replace("∞", "inf")) if text else None


@pytest.mark.parametrize("algorithm", ["alphabeta", "mine.py:search"])
def test_the_steps_are_those_of_an_independent_alpha_beta(plylab, algorithm):
    Path("mine.py").write_text(STUDENTS)
    for seed in range(25):
        tree = random_tree(random.Random(seed), 3 + seed % 2)
        words = f"game=tree game.leaves={tree}".replace(", ", ",")
        assert plylab(f"tree {words} agent.algorithm={algorithm} --html a.html").code == 0
        (one,) = passes_in("a.html")
        steps = [
            (
                step["kind"],
                one["paths"][step["node"]],
                *map(number, [*step["window"], step["best"]]),
            )
            for step in one["steps"]
        ]
        assert steps == list(textbook(tree))


def test_a_null_window_lies_below_a_min_nodes_beta(plylab):
    out = plylab("tree game=tree game.leaves=[[[4],[4,9]]] agent.algorithm=pvs").out
    assert re.search("=4- +β=4 *\n", out), out


def test_a_student_who_forgets_to_turn_the_window_sees_their_own_values(plylab):
    Path("mine.py").write_text(STUDENTS.replace("-beta, -alpha", "alpha, beta"))
    out = plylab("tree game=tree game.leaves=[[[4,2]]] agent.algorithm=mine.py:search").out
    assert re.findall(r"M[AI][XN] +(\S+)", out) == ["4", "4", "4"]


def test_each_seed_has_its_own_small_tree_with_a_cut_off():
    trees = [json.loads(leaves_for(seed)) for seed in range(100)]
    assert len(set(map(str, trees))) == 100
    assert leaves_for(7) == "[[[15,11,14],[19,16]],[[4,1],[7,17,5]],[[6,9,12],[3,20,10]]]"
    for tree in trees:
        leaves = [leaf for branch in tree for group in branch for leaf in group]
        assert 12 <= len(set(leaves)) == len(leaves) <= 16
        assert set(leaves) <= set(range(1, 21))
        assert any(kind == "cut" for kind, *_ in textbook(tree))


def texts(file, name):
    found = ElementTree.parse(file).findall(f".//*[@class='{name}']")
    return [element.text for element in found]


def test_a_sheet_has_its_solutions_leaves_and_none_of_its_answers(plylab):
    out = plylab("tree seed=7 --exercise --svg blank.svg --pdf blank.pdf").out
    assert plylab("tree seed=7 --svg solved.svg").code == 0
    leaves = re.findall("[0-9]+", leaves_for(7))
    assert sorted(texts("blank.svg", "value")) == sorted(leaves)
    assert set(leaves) <= set(texts("solved.svg", "value"))
    assert not texts("blank.svg", "cut") + texts("blank.svg", "window")
    assert not re.search("pruned|=|best line", out)
    assert b"/MediaBox [ 0 0 960 540 ]" in Path("blank.pdf").read_bytes()


def test_a_bar_marks_only_a_real_cut_off(plylab):
    assert plylab(f"tree {TWO_CUTS} --svg a.svg").code == 0
    assert len(texts("a.svg", "cut")) == 2


def test_an_exercise_on_a_board_has_the_leaves_that_minimax_finds(plylab):
    words = "tree game=tictactoe position=a1b2c3a2c2 agent.depth=3"
    assert plylab(f"{words} --exercise --svg blank.svg").code == 0
    assert plylab(f"{words} agent.algorithm=minimax --exercise --svg all.svg").code == 0
    assert texts("blank.svg", "value") == texts("all.svg", "value")
    nodes = ElementTree.parse("blank.svg").findall("{*}g")
    stones = [sum(mark.text in ("X", "O") for mark in node) for node in nodes]
    assert stones[:6] == [5, 6, 6, 6, 6, 7]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("game=uniform agent.depth=2 agent.deepening=true", "several passes"),
        ("game=isolation_5x5 position=c3a1 agent.depth=2 agent.quiescence=2", "one plain search"),
        ("game=tree seed=1", "seed does not change"),
        ("--order post", "would give the answers"),
    ],
)
def test_what_makes_no_exercise_is_refused(plylab, words, message):
    code, _, err = plylab(f"tree {words} --exercise")
    assert (code, message in err) == (2, True), err


@pytest.mark.parametrize("width", [390, 1280])
def test_the_page_steps_forwards_and_back_through_a_students_code(plylab, browser_page, width):
    Path("mine.py").write_text(STUDENTS)
    assert plylab(f"tree {TWO_CUTS} agent.algorithm=mine.py:search --html a.html").code == 0
    page, (one,) = browser_page(Path("a.html").absolute(), width), passes_in("a.html")
    for _ in range([step["kind"] for step in one["steps"]].index("cut")):
        page.keyboard.press("ArrowRight")
    assert page.inner_text("#sentence").startswith("6 ≥ β = 5")
    assert page.inner_text("#state").split()[:3] == ["MAX", "at", "1/2"]
    running = [line.strip() for line in page.locator(".running").all_inner_texts()]
    assert running == ["if best >= beta:  # </pre><b>", "break"]
    page.click("[data-do=end]")
    assert "11 nodes so far" in page.inner_text("#count")
    assert page.locator("g[data-state=unvisited]").count() == 4
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    page.keyboard.press("Home")
    assert page.locator("g[data-state=waiting]").count() == 14


@pytest.mark.slow
def test_the_page_shows_each_pass_of_deepening(plylab, browser_page):
    words = "game=isolation_5x5 position=c3a1b1b3 agent.depth=3 agent.deepening=true"
    assert plylab(f"tree {words} --html a.html").code == 0
    nodes = json.loads(plylab(f"search {words} --json").out)["nodes"]
    page = browser_page(Path("a.html").absolute())
    page.locator("#passes button").nth(1).click()
    assert "looks to depth 2" in page.inner_text("#sentence")
    assert page.locator("#stepper svg:visible").count() == 1
    page.keyboard.press("End")
    assert f"{nodes} nodes so far" in page.inner_text("#count")


@pytest.mark.parametrize(
    "seed", [1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (2, 3))]
)
def test_an_exercise_names_the_first_step_that_is_wrong(plylab, browser_page, seed):
    assert plylab(f"tree seed={seed} --exercise --html a.html").code == 0
    page, tree = browser_page(Path("a.html").absolute()), json.loads(leaves_for(seed))
    events = list(textbook(tree))
    visited = {path for _, path, *_ in events}

    def first_wrong():
        page.click("#check")
        return int(page.get_attribute("#verdict", "data-step"))

    assert not page.is_visible("#stepper")
    for step, (kind, path, *_, best) in enumerate(events):
        if kind == "cut":
            assert first_wrong() == step
            for child in {f"{path}/{n}" for n in (1, 2, 3)} - visited:
                for box in page.get_by_label(f"Move {child} is cut off", exact=True).all():
                    box.check()
        elif kind == "return":
            page.get_by_label(f"Value at {path}", exact=True).fill(str(best + 1))
            assert first_wrong() == step
            page.get_by_label(f"Value at {path}", exact=True).fill(f" {best}")
    assert first_wrong() == -1
    page.get_by_label("Move 2 is cut off", exact=True).check()
    assert events[first_wrong()][:2] == ("enter", "2")
    page.click("#reveal")
    assert page.inner_text("#sentence").startswith("MAX tries move 2.")
