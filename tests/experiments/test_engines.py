"""Fake engines show each fault, and real ones play where they are installed."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import psutil
import pytest

from analysis import load_run
from experiments.config.composing.values import players
from search import Agent, make_game
from search.values import WIN

FAKE = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("fake_engine.py"))])
CHESS = "game=chess opening_plies=0 agent.time_ms=100 agent.margin_ms=100"
GO = "game=go game.size=3 opening_plies=0 guard.hang_seconds=2"
QUICKLY = "opponent=random ray.workers=0 out=run"


def needs(program):
    is_there = shutil.which(program) or shutil.which(program, path="/usr/games")
    return pytest.mark.skipif(not is_there, reason=f"needs {program}")


def log():
    path = Path("engine.log")
    return [line.split(" ", 1) for line in path.read_text().splitlines()] if path.exists() else []


def test_what_an_engine_is_told_and_what_it_tells(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = {"skill_level": 3, "Style": "very wild"}
    agent = Agent(
        player=f"uci:{FAKE} chatty", game_time_ms=90_000, increment_ms=50, options=options
    )
    result = agent.search(make_game("chess"), "Nf3 Nf6 Ng1 Ng8")
    assert (result.move, result.depth, result.nodes, result.value) == ("e2e4", 2, 100, 4 - WIN)
    assert [(step.depth, step.nodes) for step in result.iterations] == [(1, 20), (2, 70)]
    assert [line for _, line in log() if line != "isready"] == [
        "uci",
        "setoption name Skill Level value 3",
        "setoption name Style value Very Wild",
        "ucinewgame",
        "position startpos moves g1f3 g8f6 f3g1 f6g8",
        "go wtime 90000 btime 90000 winc 50 binc 50",
    ]


@pytest.mark.parametrize(
    ("protocol", "mode", "ending", "fault", "detail"),
    [
        ("uci", "dies", "forfeit", "crash", "exit code 1, after: out of luck"),
        ("uci", "none", "forfeit", "illegal", "(none)"),
        ("uci", "late", "forfeit", "timeout", "with 100 ms"),
        ("uci", "stalls", "forfeit", "timeout", "gave no move"),
        ("gtp", "illegal", "forfeit", "illegal", "a9"),
        ("gtp", "refuses", "forfeit", "crash", "refused 'play"),
        pytest.param("gtp", "stalls", "forfeit", "timeout", "in 2 s", marks=pytest.mark.slow),
        ("gtp", "resigns", "resigned", "", ""),
    ],
)
def test_each_fault_loses_its_game(
    rows_of, tmp_path, monkeypatch, protocol, mode, ending, fault, detail
):
    monkeypatch.chdir(tmp_path)
    study = {
        "kind": "match",
        "agent": {"player": f"{protocol}:{FAKE} {mode}"},
        "opponent": "random",
    }
    games = rows_of(
        {"studies": {"s": study}}, f"{CHESS if protocol == 'uci' else GO} pairs=1"
    ).games
    assert games[["ending", "fault", "score"]].fillna("").to_numpy().tolist() == 2 * [
        [ending, fault, 0]
    ]
    assert all(detail in text for text in games["fault_detail"].fillna(""))
    assert not any(psutil.pid_exists(int(pid)) for pid, _ in log())


@pytest.mark.slow
def test_one_process_plays_every_game_and_only_a_typed_command_starts(plylab):
    player = f"gtp:{FAKE} passes"
    assert (
        plylab(f"run matches {GO} agent.player={shlex.quote(player)} pairs=3 {QUICKLY}").code == 0
    )
    assert len({pid for pid, line in log() if line.startswith("genmove")}) == 1
    assert json.loads(Path("run/manifest.json").read_text())["engines"] == {player: "Fake"}

    Path("engine.log").unlink()
    Path("preset.yaml").write_text(json.dumps({"player": player}))
    Path("spelt.yaml").write_text(json.dumps({"defaults": ["matches"], "word": player[4:]}))
    for command in (
        "run run/config.yaml ray.workers=0 out=again",
        "search game=go agent=preset.yaml",
        "play game=go agent=preset.yaml",
        "run spelt.yaml game=go agent.player=gtp:${word} opponent=random",
    ):
        code, _, err = plylab(command)
        assert (code, "--trust" in err, "fake_engine.py passes" in err) == (2, True, True), err
    for command in (
        "report run --trust",
        "replay run",
        "reproduce run",
        "run run/config.yaml --dry-run",
    ):
        assert plylab(command).code == 0
    assert not log()
    assert plylab("search game=go agent=preset.yaml --trust").code == 0
    assert log()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (f"{CHESS} agent.player=uci:no_such_engine", "there is no program 'no_such_engine'"),
        (f"{CHESS} agent.player=uci:false", "did not start: its process ended with exit code 1"),
        (
            f"{CHESS} 'agent.player=uci:{FAKE} x' agent.options.Skil_Level=1",
            "did you mean Skill_Level?",
        ),
        (f"{CHESS} 'agent.player=uci:{FAKE} x' agent.options.Skill_Level=1,21", "from 0 to 20"),
        (f"{CHESS} agent.player=uci:x agent.time_ms=0.5", "whole milliseconds"),
        ("game=chess agent.player=uci:x", "would search for ever"),
        (f"{GO} agent.player=uci:x agent.depth=1", "uci is for chess"),
        (f"{GO} agent.player=gtp:x agent.nodes=5", "cannot be passed on"),
        (f"{GO} 'agent.player=gtp:{FAKE} x' agent.options.level=1", "no such command"),
        (f"{GO} 'agent.player=gtp:cat'", "which is not gtp"),
    ],
)
def test_it_is_refused_before_the_run(plylab, words, message):
    code, _, err = plylab(f"run matches {words} {QUICKLY}")
    assert (code, message in err, Path("run").exists()) == (2, True, False), err


def test_a_list_of_players_is_split_only_between_them():
    specs = ["uci:sf --a=1,2", None, "b, (1).py:P", "gtp:'my go' -x", "c.py:Q"]
    assert players("key", ",".join(spec or "null" for spec in specs)) == specs


@pytest.mark.parametrize("workers", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_an_engine_does_not_outlive_a_killed_run(start, survivors, tmp_path, monkeypatch, workers):
    monkeypatch.chdir(tmp_path)
    wrapped = shlex.quote(f"uci:sh -c {shlex.quote(f'{FAKE} stalls; true')}")
    driver = start(
        f"run matches game=chess agent.player={wrapped} agent.depth=1 opponent=random "
        f"ray.workers={workers}"
    )
    pid = driver.wait_until(lambda: next((pid for pid, line in log() if line.startswith("go")), 0))
    engine = psutil.Process(int(pid))
    driver.process.kill()
    assert survivors([engine]) == []


@needs("stockfish")
@pytest.mark.slow
def test_stockfish_beats_random_play_and_reproduces(plylab):
    words = "game=chess agent.player=uci:stockfish agent.nodes=500 agent.options.Hash=1 pairs=1"
    assert plylab(f"run matches {words} {QUICKLY}").code == 0
    run = load_run("run")
    assert run.games[["ending", "score"]].to_numpy().tolist() == 2 * [["rules", 1]]
    last = run.moves[run.moves["side"] == "agent"].iloc[-1]
    assert (last["value"], last["stop"]) == (WIN - 1, "proven")
    assert "Identical" in plylab("reproduce run --trust ray.workers=0").out


@pytest.mark.parametrize(
    "words",
    [
        pytest.param(
            "game=go game.size=7 'agent.player=gtp:gnugo --mode gtp --chinese-rules' "
            "agent.options.level=1",
            marks=needs("gnugo"),
        ),
        pytest.param("game=othello agent.player=gtp:gtp-rhino", marks=needs("gtp-rhino")),
    ],
    ids=["gnugo", "rhino"],
)
def test_a_gtp_engine_beats_random_play(plylab, words):
    assert plylab(f"run matches {words} pairs=2 {QUICKLY}").code == 0
    assert load_run("run").games[["ending", "score"]].to_numpy().tolist() == 4 * [["rules", 1]]
    assert "Legal" in plylab("reproduce run").out
    assert plylab("export run games.sgf").code == 0
