import re
from pathlib import Path

import pytest

from search import Agent, InputError, check_game, make_game
from search.agents.searcher import Searcher
from search.players.player import search_once

pytestmark = pytest.mark.usefixtures("quick_compiling")

PLUGINS = Path(__file__).parents[2] / "data/plugins.py"
ISOLATION = make_game("isolation")
#: Two plies from the one position that the `rarely_` evaluators treat otherwise.
NEAR_RARE = "b3f5"


def search(game, position="", compiled=True, **settings):
    return search_once(
        Searcher(Agent(**settings), game, compiled=compiled), game.position(position)
    )


def line_of(text):
    return PLUGINS.read_text().splitlines().index(text) + 1


def test_a_plugin_evaluator_equals_the_same_one_built_in():
    users = search(
        ISOLATION, "d4c3", depth=7, evaluator=f"{PLUGINS}:improved", params={"weight": 1.5}
    )
    built_in = search(ISOLATION, "d4c3", depth=7, evaluator="aggressive", params={"weight": 1.5})
    assert (users.compiled, users.value, users.nodes) == (True, built_in.value, built_in.nodes)


@pytest.mark.parametrize("side", [7, 6])
def test_ordinary_python_compiles(side):
    game = make_game("isolation", rows=side, cols=side)
    fast, slow = (
        search(game, "d4c3", mode, depth=4, evaluator=f"{PLUGINS}:idiomatic")
        for mode in (True, False)
    )
    assert (fast.why_interpreted, fast.value, fast.nodes) == (None, slow.value, slow.nodes)


@pytest.mark.parametrize(
    ("name", "reason"), [("with_text", r"bin.*plugins.py:\d+"), ("with_chance", "random")]
)
def test_what_cannot_compile_runs_interpreted_and_says_why(name, reason):
    with pytest.warns(UserWarning, match=f"interpreted: .*{name}.*{reason}") as caught:
        result = Agent(depth=2, evaluator=f"{PLUGINS}:{name}").search(ISOLATION, "d4c3")
    assert "\n" not in str(caught[0].message)
    assert (result.compiled, result.depth) == (False, 2)


@pytest.mark.parametrize("name", ["huge", "shifted", "inverse", "rounded"])
@pytest.mark.slow
def test_arithmetic_that_would_differ_falls_back_to_the_interpreter(name):
    settings = {"algorithm": "minimax", "depth": 2, "evaluator": f"{PLUGINS}:rarely_{name}"}
    assert search(ISOLATION, "d4c3", **settings).compiled
    result, truth = (search(ISOLATION, NEAR_RARE, mode, **settings) for mode in (True, False))
    assert (result.compiled, result.value, result.pv) == (False, truth.value, truth.pv)
    assert "b3f5a1g7" in result.why_interpreted


@pytest.mark.parametrize(
    ("name", "fault", "line"),
    [
        ("nan", "returned nan", "        return math.inf - math.inf"),
        ("none", "returned None", "    return None if is_rare(state) else 0"),
        ("vast", "not a number within", "    return 1e13 if is_rare(state) else 0.0"),
        (
            "swallowed",
            "ValueError",
            "    return max(0.0, math.sqrt(-1.0 if is_rare(state) else 1.0))",
        ),
        ("outside", "IndexError", "    return ARRAY[49 if is_rare(state) else 0]"),
        (
            "off_the_board",
            "IndexError",
            "    return game.mobility(state, 64 if is_rare(state) else 0)",
        ),
        ("divided", "ZeroDivisionError", "    return 1 / (0 if is_rare(state) else 1)"),
    ],
)
@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_faulty_evaluator_is_named_with_its_position_and_line(name, fault, line, compiled):
    where = re.escape(f"plugins.py:{line_of(line)} `{line.strip()}`, at position 'b3f5a1g7'")
    with pytest.raises(
        InputError, match=f"evaluator .*plugins.py:rarely_{name} .*{fault}.*{where}"
    ):
        search(
            ISOLATION,
            NEAR_RARE,
            compiled,
            algorithm="minimax",
            depth=2,
            evaluator=f"{PLUGINS}:rarely_{name}",
        )


@pytest.mark.parametrize(
    ("name", "compiled"), [("Nim", True), ("HookedNim", True), ("WordyNim", False)]
)
@pytest.mark.slow
def test_nim_is_lost_exactly_when_its_heaps_cancel(name, compiled):
    for heaps in [(1, 2, 3), (1, 2, 4), (3, 5, 6), (0, 4, 4), (2, 4, 5)]:
        game = make_game(f"{PLUGINS}:{name}", heaps=heaps)
        result = search(game, algorithm="solve")
        assert result.outcome == ("win" if heaps[0] ^ heaps[1] ^ heaps[2] else "loss")
        assert result.compiled == compiled
    assert check_game(game, games=3) == []


def test_moves_may_be_anything():
    game = make_game(f"{PLUGINS}:WordyNim")
    assert search(game, "0_1 / 2_3").move == "1_2"


def test_a_state_that_outgrows_64_bits_keeps_its_meaning():
    result = search(make_game(f"{PLUGINS}:Doubling"))
    assert (result.outcome, result.plies_to_end, result.compiled) == ("win", 70, False)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("MutatingNim", "changed its state in place.*`return state`"),
        ("StuckNim", "returned 0 moves in an unfinished game.*at position '.+'"),
        (
            "IllegalNim",
            r"returned the illegal move 99 in plugins.py:\d+ `return \[99\]`, at position",
        ),
        ("UndecidedNim", "returned None, not 1, 0 or -1.*`return None`, at position '.+'"),
        ("Long", "always ends within 256 plies"),
        ("Circling", "always ends within 256 plies"),
    ],
)
@pytest.mark.slow
def test_a_faulty_game_is_named(name, message):
    with pytest.raises(InputError, match=message):
        search(make_game(f"{PLUGINS}:{name}"), algorithm="solve")


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("MutatingNim", "in place"),
        ("StuckNim", "0 moves"),
        ("RashNim", "safe_moves is not"),
        ("VagueNim", "the same name"),
    ],
)
@pytest.mark.slow
def test_the_conformance_suite_finds_faults(name, fault):
    assert fault in " ".join(check_game(make_game(f"{PLUGINS}:{name}"), games=2))


def test_an_edit_takes_effect_at_once_even_in_an_imported_file(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import numbers_of_mine\n\ndef score(game, state):\n    return numbers_of_mine.worth()\n"
    )
    for worth in (3, 4):
        (tmp_path / "numbers_of_mine.py").write_text(f"def worth():\n    return {worth}\n")
        result = search(ISOLATION, "d4c3", depth=2, evaluator=f"{tmp_path}/mine.py:score")
        assert (result.value, result.compiled) == (worth, True)


@pytest.mark.parametrize(
    ("source", "spec", "message"),
    [
        ("", "other.py:score", "cannot read other.py.*did you mean mine.py"),
        ("", "mine.py", "as in FILE.py:name"),
        ("def score(game, state): ...", "mine.py:scor", "did you mean score"),
        ("def score(state): ...", "mine.py:score", r"must be a function of \(game, state\)"),
        ("def score(game, state, depth): ...", "mine.py:score", "agent.params.depth.*no default"),
        ("\ndef score(:", "mine.py:score", "mine.py:2: invalid syntax"),
        ("\n\nimport absent", "mine.py:score", "ModuleNotFoundError.*mine.py:3"),
    ],
)
def test_a_plugin_that_cannot_be_loaded(tmp_path, monkeypatch, source, spec, message):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(source)
    with pytest.raises(InputError, match=message):
        search(ISOLATION, depth=1, evaluator=spec)


@pytest.mark.slow
def test_a_game_with_no_evaluator_of_its_own_compiles():
    game = make_game(f"{PLUGINS}:Long")
    assert search(game, depth=3).compiled
    assert search(game, depth=3, algorithm="mtdf").compiled
