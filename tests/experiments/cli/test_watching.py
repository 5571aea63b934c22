import io
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from analysis import load_run

PLYLAB = Path(sys.executable).with_name("plylab")
NIM = re.search(
    r"(?s)```python\n(.*?)```", (Path(__file__).parents[3] / "docs/writing-a-game.md").read_text()
)[1]


def moves_in(out):
    return re.findall(r"plays (\S+)", out)


def test_two_unlimited_players_draw_and_a_limited_one_makes_marked_mistakes(plylab):
    code, out, _ = plylab("play")
    assert (code, out.splitlines()[-1], "??" in out) == (0, "A draw after 9 plies.", False)
    assert re.search(r"1\. X agent plays (\w+)  depth 9  value draw  nodes [\d,]+  line \1 ", out)
    out = plylab("play agent.nodes=2 seed=1").out
    assert "?? A mistake: it turns a draw into a loss." in out
    assert out.splitlines()[-1].startswith("The opponent wins")
    assert "??" not in plylab("play agent.nodes=2 seed=1 judge=false").out


def test_a_person_plays_a_whole_game_through_standard_input():
    typed = b"zz\n\xff\nA1\na1\n\nb2\n C3 \n"
    setup = ["agent.algorithm=human", "opponent.nodes=1", "opponent.ties=first", "position=b3a2"]
    plain = os.environ | {"NO_COLOR": "1", "PYTHONIOENCODING": "ascii"}
    done = subprocess.run([PLYLAB, "play", *setup], input=typed, capture_output=True, env=plain)
    out, err = done.stdout.decode(), done.stderr.decode()
    assert (done.returncode, moves_in(out)) == (0, ["a1", "b1", "b2", "c1", "c3"]), err
    assert out.splitlines()[-1] == "The agent wins after 7 plies."
    assert (err.count("is not a legal move"), "\x1b" in out + err) == (3, False)


def test_the_end_of_input_quits_and_keeps_the_page(plylab, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("4\n"))
    code, out, _ = plylab("play game=connect4 agent.depth=2 opponent=human --html left.html")
    assert (code, len(moves_in(out)), out.splitlines()[-1]) == (0, 3, "The game is unfinished.")
    assert "The game is unfinished" in Path("left.html").read_text()


def test_an_unlimited_agent_that_cannot_finish_gets_a_clock(plylab, monkeypatch):
    monkeypatch.setattr("experiments.cli.watching.play.PATIENCE_NODES", 1000)
    monkeypatch.setattr("experiments.cli.watching.play.FALLBACK_MS", 0.1)
    code, out, err = plylab("play game=isolation opponent=random judge=false")
    assert (code, "plays on with agent.time_ms=0.1" in err, " wins after " in out) == (
        0,
        True,
        True,
    )


def test_replay_lists_games_shows_one_and_says_why(plylab):
    timed = (
        "agent.time_ms=0.05 agent.algorithm=mtdf agent.table_mb=0 agent.evaluator=open,aggressive"
    )
    plylab(
        f"run matches game=isolation_5x5 {timed} opponent.depth=2 judge=true pairs=3 "
        "ray.workers=0 out=a"
    )
    run = load_run("a")
    assert len(plylab("replay a").out.splitlines()) == 1 + 12
    lost = plylab("replay a agent.evaluator=aggressive moved_first=false").out.splitlines()[1:]
    game = run.games.query("agent_evaluator == 'aggressive' and not moved_first").iloc[0]
    assert (len(lost), lost[0].split()[0]) == (3, f"{game['trial']}:2")

    code, out, _ = plylab(f"replay a {game['trial'][:8]}:2 --why")
    moves = run.moves[(run.moves["trial"] == game["trial"]) & ~run.moves["moved_first"]]
    assert (code, moves_in(out), out.count("??")) == (
        0,
        list(moves["move"]),
        moves["mistake"].sum(),
    )
    commands = re.findall(r"Why\? plylab (.*)", out)
    again = [json.loads(plylab(f"{command} --json").out) for command in commands]
    fields = ["move", "depth", "nodes"]
    assert [[result[name] for name in fields] for result in again] == moves.query("nodes > 1")[
        fields
    ].to_numpy().tolist()
    assert plylab(f"replay a {game['trial']}").out.count(" wins after ") == 2
    for wrong in [
        "zzz",
        f"{game['trial']}:3",
        "scor=1",
        "score=7",
        "--html a/config.yaml",
        "--html no/a.html",
    ]:
        assert plylab(f"replay a {wrong}").code == 2


def test_games_that_draw_themselves(plylab):
    Path("nim.py").write_text(NIM + "\n    def picture(self, state):\n        return '|' * state\n")
    assert (
        "    |||||\n"
        in plylab("play game=nim.py:Nim game.stones=5 agent=random opponent=random judge=false").out
    )
    plylab("run matches game=nim.py:Nim agent=random opponent=random pairs=1 ray.workers=0 out=a")
    trial = load_run("a").games["trial"].iat[0]
    _, out, err = plylab(f"replay a {trial}:1")
    assert ("|||" in out, "--trust" in err, " wins after " in out) == (False, True, True)
    assert "|||" in plylab(f"replay a {trial}:1 --trust").out
    chess = "game=openspiel game.spec=chess position=f3/e5/g4 agent.depth=1 opponent=random"
    assert "4 . . . . . . P q" in plylab(f"play {chess}").out


def test_stepping_through_the_replay_page(plylab, browser_page):
    moves = moves_in(plylab("play agent.nodes=2 seed=1 --html game.html").out)
    page = browser_page(Path("game.html").absolute(), width=380)

    def stones():
        return "".join(page.locator(".board td").all_inner_texts())

    assert stones() == ""
    page.keyboard.press("ArrowRight")
    page.click("text=Next")
    assert (sorted(stones()), page.inner_text(".board .last")) == (["O", "X"], "O")
    assert f"the opponent plays {moves[1]}" in page.inner_text(".status")
    page.keyboard.press("ArrowLeft")
    assert stones() == "X"
    page.locator(".moves button", has_text="??").first.click()
    assert "turns a draw into a loss" in page.inner_text(".status")
    page.keyboard.press("End")
    page.click("text=Back")
    page.click("[data-do=play]")
    page.wait_for_selector(f".viewer[data-ply='{len(moves)}']")
    assert "The opponent wins" in page.inner_text(".status")
    assert page.locator(".charts svg").nth(1).locator("circle:not(.mistake)").count() == len(moves)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_the_report_has_sample_games_whose_names_stay_text(plylab, browser_page):
    Path("<img src=x>.py").write_text("def score(game, state):\n    return 0\n")
    plylab(
        "run matches 'agent.evaluator=<img src=x>.py:score' agent.depth=1 "
        "opponent=random pairs=9 ray.workers=0 out=a"
    )
    page = browser_page(Path("a/report.html").absolute())
    assert "<img src=x>.py:score" in page.inner_text(".players")
    assert page.locator(".viewer option").count() == load_run("a").games["score"].nunique()
    page.select_option(".viewer select", "1")
    page.click(".viewer >> text=End")
    assert page.inner_text(".status").splitlines()[-1] in page.locator("option").nth(1).inner_text()


def test_the_textbook_tree(plylab):
    code, out, _ = plylab("tree game=tree 'game.leaves=[[3,5],[2,6]]' --svg tree.svg")
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert (code, lines[0]) == (0, "to the end: value 3, best line 1 1, 6 nodes")
    assert lines[5].startswith("└─ 2 MIN ≤ 2 ")
    assert lines[7] == "└─ 2 6 pruned"
    nodes = ElementTree.parse("tree.svg").findall("{*}g")
    assert [(node.get("class"), node.find("{*}text").text) for node in nodes[2::4]] == [
        ("visited", "≤ 2"),
        ("pruned", "6"),
    ]
    assert len(nodes) == 7


def test_a_tree_under_deepening_and_one_that_is_too_large(plylab):
    out = plylab("tree game=uniform agent.depth=3 agent.deepening=true --order post").out
    assert re.findall(r"^depth (\d)", out, re.M) == ["1", "2", "3"]
    code, out, err = plylab("tree game=uniform agent.algorithm=minimax agent.depth=30")
    assert (code, out, "agent.depth=4 would fit" in err) == (2, "", True)
    assert "no depth would fit" in plylab("tree game=uniform game.branching=999 agent.depth=1").err
    assert "choose from" in plylab("tree agent.algorithm=solve").err
    assert "finished game" in plylab("tree position=a1b1a2b2a3").err


def test_search_shows_each_depth_and_ctrl_c_gives_the_best_move_so_far():
    line = [PLYLAB, "search", "game=connect4", "agent.deepening=true"]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as search:
        try:
            rows = [search.stdout.readline() for _ in range(7)]
            search.send_signal(signal.SIGINT)
            out, err = "".join(rows) + search.stdout.read(), search.stderr.read()
            assert search.wait() == 130
        finally:
            search.kill()
    table, fields = out.split("\n\n")
    result, last = (
        dict(line.split(maxsplit=1) for line in fields.splitlines()),
        table.splitlines()[-1].split(),
    )
    assert (result["stop"], result["depth"], result["move"]) == ("interrupted", last[0], last[4])
    assert f"{last[4]} is the best at depth {last[0]}" in err
