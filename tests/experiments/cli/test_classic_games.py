import re
from pathlib import Path

import pandas as pd
import pytest
from sgfmill import sgf, sgf_moves

from analysis import load_run
from search import Agent, make_game

BLACK_TO_MOVE = "r3k3/8/8/8/8/8/4P3/4K2R b K - 3 20"
FORK, MATE = "r3k3/8/8/1N6/8/8/7P/4K3 w - -", "6k1/5ppp/8/8/8/8/8/R3K3 w - -"
CHESS = "game=chess agent.ordering=full opponent.ordering=full ray.workers=0"


def test_a_suite_is_solved_by_depth_and_reproduces(plylab):
    Path("a.epd").write_text(f"{FORK} bm Nc7+;\n{MATE} bm Ra8#;\n")
    words = "game=chess agent.depth=1,3 agent.ordering=full positions=a.epd ray.workers=0"
    said = plylab(f"run searches {words} out=a").out
    assert re.search(r"share solved.*\n.*1 → 3 .* \+0\.500", said), said
    assert load_run("a").searches["solved"].tolist() == [True, False, True, True]
    assert pd.read_csv("a/tables/searches.csv")["solved"].tolist() == [0.5, 1]
    assert Path("a/figures/searches.solved.svg").exists()
    assert plylab("reproduce a ray.workers=0").code == 0
    Path("a.epd").write_text(f"{FORK} bm Nd6+;\n{MATE} bm Ra8#;\n")
    assert "another run" in plylab(f"run searches {words} out=a").err


@pytest.mark.slow
def test_a_match_from_a_board_is_adjudicated_replayed_and_exported(plylab):
    words = f"'position={BLACK_TO_MOVE}' agent.depth=3 opponent.depth=1 pairs=3"
    outcome = plylab(
        f"run matches {CHESS} {words} adjudicate.lead=400,4000 adjudicate.plies=18 out=a"
    )
    games = load_run("a").games
    assert set(games["adjudication"].dropna()) == {"lead", "length"}
    assert (games.loc[games["adjudication"] == "length", ["plies", "score"]] == [18, 0.5]).all(
        axis=None
    )
    table = pd.read_csv("a/tables/matches.csv")
    assert list(table["score"]) == list(games.groupby("adjudicate_lead")["score"].mean())
    assert "adjudicated" in outcome.out
    assert plylab("reproduce a ray.workers=0").code == 0

    shown = plylab(f"replay a {games['trial'].iat[0]}:1 --why").out
    assert "k agent: alphabeta" in shown
    assert "8  r  .  .  .  k  .  .  ." in shown
    *_, command = re.findall(r"Why\? plylab (.*)", shown)
    *_, move = re.findall(r"plays (\w+)", shown)
    assert re.search(rf"move +{move}", plylab(command).out)

    assert plylab("export a a.pgn").code == 0
    text = Path("a.pgn").read_text()
    assert re.search(r"\n20\.\.\. \S+ \{[-+][0-9.]+/3 [0-9]+ nodes\} 21\. ", text)
    agents_wins = (
        (games["score"] == 1) & games["moved_first"],
        (games["score"] == 0) & ~games["moved_first"],
    )
    assert text.count('[Result "0-1"]') == sum(map(sum, agents_wins))
    plylab("run searches game=chess agent=random positions=a.pgn ray.workers=0 out=b")
    assert set(load_run("b").searches["position"]) == set(games["moves"])


def test_games_of_go_are_exported_as_sgf_that_sgfmill_plays(plylab):
    plylab(
        "run matches game=go game.size=4 agent=random opponent=random pairs=1 ray.workers=0 out=a"
    )
    assert plylab("export a a.sgf moved_first=true").code == 0
    _, moves = sgf_moves.get_setup_and_moves(
        tree := sgf.Sgf_game.from_bytes(Path("a.sgf").read_bytes())
    )
    names = ["pass" if at is None else f"{'abcd'[at[1]]}{at[0] + 1}" for _, at in moves]
    game = load_run("a").games.iloc[0]
    assert (" ".join(names), tree.get_winner()) == (game["moves"], "b" if game["score"] else "w")
    assert plylab("export a b.sgf moved_first=false").code == 0
    as_white = load_run("a").games.iloc[1]
    winner = sgf.Sgf_game.from_bytes(Path("b.sgf").read_bytes()).get_winner()
    assert (as_white["moved_first"], winner) == (False, "w" if as_white["score"] else "b")
    assert "games of chess" in plylab("export a a.pgn").err
    plylab("export a moves.csv side=agent")
    assert len(pd.read_csv("moves.csv")) == (load_run("a").moves["side"] == "agent").sum()


def test_balanced_openings_are_within_their_bound(rows_of):
    game, judge = make_game("isolation"), Agent(depth=4, quiescence=8)
    values = {}
    for bound in ("null", "0"):
        run = rows_of(
            "searches",
            f"game=isolation agent.depth=1 opening_plies=4 repeats=20 opening_balance={bound}",
        )
        values[bound] = {judge.search(game, text).value for text in run.searches["position"]}
    assert values["0"] == {0} < values["null"]


@pytest.mark.parametrize(
    ("words", "row"),
    [
        ("game=chess position=e4", "4  .  .  .  . [P] .  .  ."),
        ("game=othello position=f5", "5  .  .  .  X  X [X] .  ."),
    ],
)
def test_a_tree_shows_its_board(plylab, words, row):
    assert row in plylab(f"tree {words} agent.depth=1 --svg a.svg").out
