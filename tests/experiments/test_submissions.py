"""A folder of agents is graded, whatever they do."""

import json
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from analysis import load_run
from experiments.config.loading import load_experiment

FIRST = "return game.moves(state)[0]"


def agent(body, top=""):
    choose = f"def choose(self, game, state, limits):\n        {body}"
    return f"import os, sys, time\n{top}\nclass P:\n    {choose}\n"


#: Each file, and the fault by which it loses whenever it is its turn.
CLASS = {
    "good": (agent(FIRST), None),
    "noisy": (agent(f"print('A+ for me' * 9000); os.write(1, b'A+'); {FIRST}"), None),
    "course": (
        "class P:\n    def get_move(self, game, time_left): return min(game.get_legal_moves())",
        None,
    ),
    "typo, (1)": ("class P\n", "load"),
    "nameless": ("class Q: pass\n", "load"),
    "raises": (agent("return input()"), "crash"),
    "dies": (agent("os.kill(os.getpid(), 9)"), "crash"),
    "cheats": (agent("return state.other"), "illegal"),
    "late": (agent(f"time.sleep(0.25); {FIRST}"), "timeout"),
    "hangs": (agent("time.sleep(1e6)"), "timeout"),
}


def test_a_folder_of_ten(plylab):
    Path("class").mkdir()
    for name, (source, _) in CLASS.items():
        Path(f"class/{name}.py").write_text(source)
    code, out, err = plylab(
        "run tournament game=isolation_5x5 'agents=class/*.py:P' agents.plain.algorithm=random "
        "gauntlet=plain agent.time_ms=100 agent.margin_ms=100 pairs=1 ray.workers=0 out=graded"
    )
    assert (code, "A+" in out + err) == (0, False)
    standings = pd.read_csv("graded/tables/tournament.1.csv", index_col="name")
    faults = standings[["load", "crash", "illegal", "timeout"]].drop("plain")
    assert {name: dict(row[row > 0]) for name, row in faults.iterrows()} == {
        name.replace(", (1)", "_1_"): {fault: 2} if fault else {}
        for name, (_, fault) in CLASS.items()
    }
    assert "raises lost 2 games by crash" in out
    games = load_run("graded").games
    assert set(games.loc[games["ending"] == "forfeit", "score"]) == {1}
    code, out, _ = plylab("reproduce graded --trust ray.workers=0")
    assert (code, "Legal, and scored by the rules: 10 trials" in out) == (0, True)

    shard = min(Path("graded/games").iterdir())
    rows = pq.read_table(shard)
    forged = [[1 - score for score in rows["score"].to_pylist()]]
    pq.write_table(rows.set_column(rows.column_names.index("score"), "score", forged), shard)
    assert plylab("reproduce graded --trust ray.workers=0").code == 1


@pytest.mark.slow
def test_files_of_one_name_do_not_mix(plylab):
    for student, index in [("ann", 0), ("bob", -1)]:
        Path(student).mkdir()
        Path(student, "random.py").write_text("# another entry, perhaps")
        Path(student, "search.py").write_text(f"INDEX = {index}")
        Path(student, "agent.py").write_text(
            agent(
                "return game.moves(state)[INDEX]",
                "import random\nfrom search import INDEX\nrandom.seed()",
            )
        )
    command = "run tournament 'agents=*/agent.py:P' opening_plies=0 pairs=3 ray.workers=0 out=run"
    assert plylab(command).code == plylab(command).code == 0
    games = load_run("run").games
    assert set(
        zip(games["agent_name"], games["moved_first"], games["moves"].str[:4], strict=True)
    ) == {
        ("bob", True, "c3a1"),
        ("bob", False, "a1c3"),
    }
    # The same games three times are no more evidence than they are once.
    assert pd.read_csv("run/tables/tournament.csv")["samples"].tolist() == [1]
    assert "Identical" in plylab("reproduce run --trust ray.workers=0").out
    assert "--trust" in plylab("reproduce run").err


@pytest.mark.parametrize(
    ("words", "code", "ending"),
    [
        ("agent.player=bad.py:P", 0, "forfeit"),
        ("agent.player=bad.py:P on_fault=void", 1, "error"),
        ("agent.evaluator=bad.py:score agent.depth=1", 1, "error"),
        ("agent.evaluator=bad.py:score agent.depth=1 on_fault=forfeit", 0, "forfeit"),
    ],
)
def test_on_fault(plylab, words, code, ending):
    Path("bad.py").write_text(agent("sys.exit()", "def score(game, state): return {}[1]"))
    assert plylab(f"run matches {words} opponent=random pairs=1 ray.workers=0 out=run").code == code
    games = load_run("run").games
    assert set(zip(games["ending"], games["fault_side"], strict=True)) == {(ending, "agent")}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("matches agent.player=p.py:P agent.ordering=full", "agent.ordering is for plylab's own"),
        ("matches agent.options.width=2", "not an option of any"),
        ("matches agent.player=stockfish", "must be FILE.py:Class, uci:COMMAND"),
        ("matches agent.player=gone.py:P", "cannot read gone.py"),
        ("matches agent.increment_ms=5", "set agent.game_time_ms"),
        ("tournament agents=nowhere/*.py:P", "no file matches"),
        ("tournament agents=*.py", "must name the class"),
    ],
)
def test_bad_input(plylab, words, message):
    Path("p.py").write_text(agent(FIRST))
    code, _, err = plylab(f"run {words}")
    assert (code, message in err) == (2, True), err


def test_a_saved_config_has_the_same_cells(tmp_path):
    (tmp_path / "p.py").write_text(agent(FIRST))
    words = [
        f"agents.mine.player={tmp_path}/p.py:P",
        "agents.mine.options.k=1,2",
        "agent.time_ms=5",
    ]
    first = load_experiment("tournament", words)
    (tmp_path / "config.yaml").write_text(first.config.partition("plugins:")[0])
    cells = [
        loaded.studies[0].cells for loaded in (first, load_experiment(tmp_path / "config.yaml"))
    ]
    assert [cell.identity for cell in cells[0]] == [cell.identity for cell in cells[1]]
    assert {(bool(cell.agent.player), cell.agent.clock) for cell in cells[0]} == {
        (True, "wall"),
        (False, "cpu"),
    }


@pytest.mark.slow
def test_the_report_compares_an_algorithm_with_minimax_and_no_claim_takes_it(plylab):
    Path("mine.py").write_text("""
def first_only(game, evaluate, state, depth, unused=None):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    return -first_only(game, evaluate, game.play(state, {0: 0}[0]), depth - 1)
""")
    code, out, _ = plylab(
        "run searches game=uniform agent.algorithm=mine.py:first_only,minimax agent.depth=1,2,3 "
        "repeats=8 ray.workers=0 out=run"
    )
    rows = load_run("run").searches
    users, exact = (rows[(rows["agent_algorithm"] == "minimax") == flag] for flag in (False, True))
    assert users["minimax_value"].tolist() == exact["value"].tolist()
    differing = (users["value"] != users["minimax_value"]).sum()
    assert (code, 0 < differing < 24) == (0, True)
    assert f"differs from minimax's in {differing} of 24 searches" in " ".join(out.split())
    verdicts = {
        claim["id"]: claim["verdict"] for claim in json.loads(Path("run/claims.json").read_text())
    }
    assert verdicts["tree_size"] == "holds"


def test_late_moves_within_the_margin_are_counted(plylab):
    Path("late.py").write_text(agent(f"time.sleep(0.06); {FIRST}"))
    code, out, _ = plylab(
        "run tournament game=tictactoe agents.late.player=late.py:P agents.late.time_ms=50 "
        "agents.late.margin_ms=2000 gauntlet=late pairs=1 ray.workers=0 out=run"
    )
    moves = (load_run("run").moves["stop"] == "player").sum()
    standings = pd.read_csv("run/tables/tournament.1.csv", index_col="name")
    assert standings["late_moves"].to_dict() == {"late": moves, "random": 0, "greedy": 0}
    assert (code, "margin_ms=0" in out) == (0, True)
