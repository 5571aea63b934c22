"""What a figure rests on is said beside it: its samples, and the trials that were left out."""

import itertools
import re
import shutil
from pathlib import Path

import pytest

from analysis import Tournament, load_run
from analysis.claims import check
from analysis.tables.summaries import study_table

PLUGINS = Path(__file__).parents[2] / "data" / "plugins"


def said(plylab, words):
    outcome = plylab(f"run {words} ray.workers=0")
    return " ".join((outcome.out + outcome.err).split())


def table_of(folder):
    run = load_run(folder)
    return study_table(run, *run.studies)


def test_a_decision_is_worded_to_fit_its_bounds(plylab):
    words = "game=isolation agent=random opponent.depth=5 sprt.elo0=-1000 sprt.elo1=-500 out=run"
    assert "stronger" not in said(plylab, f"matches {words}")
    assert table_of("run")["sprt"].tolist() == ["stronger"]


def test_repeats_of_a_position_are_one_sample_in_table_and_claim(plylab):
    Path("five.txt").write_text("a1\nb2\na1b1\na1b2c3\nb2b1\n")
    words = "positions=five.txt repeats=200 agent.depth=1,2 agent.ties=random judge=true"
    said(plylab, f"searches game=tictactoe {words} out=run")
    ends = ["mistake_rate_low", "mistake_rate_high"]
    in_table = table_of("run")[ends].to_numpy()
    in_claim = check("limits_cause_mistakes", load_run("run")).table[ends].to_numpy()
    assert in_table == pytest.approx(in_claim)
    assert in_table[0, 1] - in_table[0, 0] > 0.5


def test_openings_that_reach_one_board_are_one_sample(plylab):
    Path("same.txt").write_text("123456\n321456\n523416\n143256\n163452\n325416\n")
    words = "agent.depth=4 opponent.depth=2 agent.ties=first opponent.ties=first pairs=6"
    assert "1 distinct board" in said(
        plylab, f"matches game=connect4 {words} positions=same.txt out=run"
    )
    assert table_of("run")[["pairs", "openings", "samples"]].to_numpy().tolist() == [[6, 1, 1]]


def test_a_book_that_is_partly_used_can_be_drawn_by_the_seed(plylab):
    Path("book.txt").write_text("\n".join(map("".join, itertools.product("1234567", repeat=3))))
    words = "matches game=connect4 agent.depth=1 opponent.depth=1 positions=book.txt seed=1,2"

    def openings(folder):
        return load_run(folder).games.groupby("seed")["opening"].agg(set).tolist()

    assert "20 of 343 were used, the first" in said(plylab, f"{words} pairs=20 out=plain")
    assert openings("plain")[0] == openings("plain")[1]
    for pairs in (10, 20):
        shown = said(plylab, f"{words} pairs={pairs} shuffle_positions=true out=drawn")
    assert "20 of them done before" in shown
    first, second = openings("drawn")
    assert len(first) == len(second) == 20 > 2 * len(first & second)
    assert plylab("reproduce drawn ray.workers=0").code == 0


def test_an_entry_that_raises_stays_in_the_standings_with_its_faults(plylab):
    Path("broken.py").write_text("def score(game, state):\n    return [][0] + hash(1)\n")
    Path("cup.yaml").write_text(
        "studies: {cup: {kind: tournament, pairs: 3, agent: {depth: 1}, agents: "
        "{one: {}, two: {depth: 2}, broken: {evaluator: 'broken.py:score'}}}}"
    )
    said(plylab, "cup.yaml out=run")
    run = load_run("run")
    rows = Tournament(run.games, run.moves).standings.set_index("name")
    assert rows.loc[["one", "two", "broken"], "failed"].tolist() == [3, 3, 6]
    assert rows.loc[["one", "two", "broken"], "at_fault"].tolist() == [0, 0, 6]


@pytest.mark.slow
def test_the_advice_on_an_unfair_match_works_and_an_idle_limit_is_named(plylab):
    shutil.copy(PLUGINS / "interpreted.py", ".")
    words = "isolation_tournament agents.mine.evaluator=interpreted.py:score pairs=1 gauntlet=mine"
    advice = re.search(r"limit nodes instead, with (.*?), and", said(plylab, f"{words} out=a"))[1]
    assert "is unfair" not in said(plylab, f"{words} {advice} out=b")
    assert "time" not in set(load_run("b").moves["stop"])
    assert "Never reached" in said(plylab, "searches agent.depth=2 agent.nodes=100000")


def test_a_control_character_in_a_value_stays_out_of_the_terminal(plylab):
    Path("mine.py").write_text("def score(game, state, tag='a'):\n    return 0\n")
    Path("tags.yaml").write_text(
        "studies: {s: {kind: search, agent: {depth: [1, 2], evaluator: 'mine.py:score', "
        'params: {tag: ["x\\e]0;y", z]}}}}'
    )
    assert "\x1b" not in said(plylab, "tags.yaml out=run")
    assert "\x1b" not in Path("run/report.html").read_text()


def test_a_limit_that_search_does_not_fill_is_named(plylab):
    """No machine evaluates these leaves in a microsecond, and any does in 50 ms."""
    words = "game=incremental game.height=60 agent.params.cost=10000 agent.time_ms=0.001,50"
    text = said(plylab, f"searches {words} repeats=5 out=run")
    assert "Too short in searches: agent.time_ms=0.001. Search does not fill" in text
