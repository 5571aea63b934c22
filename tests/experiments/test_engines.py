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
from search.engines.uci_reports import GoLimits, Reports
from search.games.random_games import random_line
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
    steps = [(step.depth, step.nodes, step.completed) for step in result.iterations]
    assert steps == [(1, 20, True), (2, 70, True), (3, 10, False)]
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
        (f"{CHESS} 'agent.player=uci:{FAKE} x' agent.options.UCI_Variant=shogi", "plain chess"),
        (f"{CHESS} 'agent.player=uci:{FAKE} shogi'", "UCI_Variant=shogi is not the plain chess"),
        (
            f"game=chess 'agent.player=uci:{FAKE} one_ply' agent.nodes=9,1000",
            "1,000, it reported 5",
        ),
        (f"game=chess 'agent.player=uci:{FAKE} one_ply' agent.depth=9", "4, it reported 1"),
        (f"game=chess 'agent.player=uci:{FAKE} endless' agent.nodes=9", "still searching at nodes"),
        (f"game=chess 'agent.player=uci:{FAKE} endless' agent.depth=1", "still searching at depth"),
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


TWO_PLIES = f"game=chess opening_plies=0 adjudicate.plies=2 pairs=1 {QUICKLY}"


def test_an_engine_is_told_both_clocks(plylab):
    clocks = "agent.game_time_ms=90000 agent.increment_ms=7 opponent.game_time_ms=50000"
    players = f"'agent.player=uci:{FAKE} x' 'opponent.player=uci:{FAKE} late'"
    command = TWO_PLIES.replace("opponent=random", players)
    assert plylab(f"run matches {command} {clocks}").code == 0
    told = [line for _, line in log() if line.startswith("go")]
    assert told[0] == "go wtime 90000 btime 50000 winc 7"
    _, _, whites, *rest = told[-1].split()
    assert 40_000 < int(whites) <= 49_700
    assert rest == ["btime", "90000", "binc", "7"]


def test_an_untimed_engine_starts_each_game_in_a_new_process(plylab):
    assert plylab(f"run matches 'agent.player=uci:{FAKE} x' agent.depth=2 {TWO_PLIES}").code == 0
    pids = [pid for pid, line in log() if line == "ucinewgame"]
    assert len(set(pids)) == len(pids) >= 2
    assert not any(psutil.pid_exists(int(pid)) for pid in pids)


def test_a_process_serves_only_the_limits_that_it_was_first_told(plylab):
    words = f"{GO} 'agent.player=gtp:{FAKE} x' agent.time_ms=1000,null pairs=1"
    assert plylab(f"run matches {words} {QUICKLY}").code == 0
    timed, untimed = (
        {pid for pid, line in log() if line == command}
        for command in ("time_left black 1 1", "genmove black")
    )
    assert (len(timed), len(untimed - timed)) == (1, 1)


@pytest.mark.parametrize(
    ("limit", "warning"),
    [
        ("nodes=100,4000", "at agent.nodes=100 reported 4,096 on average. Those"),
        ("depth=1,3", "at agent.depth=1 reported 2.0 on average. Those"),
    ],
)
def test_the_report_names_each_limit_that_was_not_kept(plylab, limit, warning):
    code, out, _ = plylab(f"run matches 'agent.player=uci:{FAKE} coarse' agent.{limit} {TWO_PLIES}")
    assert (code, warning in " ".join(out.split())) == (0, True), out


@pytest.mark.parametrize(
    ("words", "is_noted", "verdict"),
    [("", True, "Legal"), ("agent.options.Threads=1", False, "Identical")],
)
def test_an_engines_defaults_count_as_options_that_are_set(plylab, words, is_noted, verdict):
    player = f"'agent.player=uci:{FAKE} threaded' agent.depth=2"
    assert (
        "defaults to Threads=2" in plylab(f"run matches {player} {words} {TWO_PLIES}").err
    ) == is_noted
    assert verdict in plylab("reproduce run --trust ray.workers=0").out
    assert "Legal" in plylab("reproduce run").out


def test_a_run_that_took_an_engine_at_its_word_reproduces_its_moves_and_nodes(plylab, monkeypatch):
    with monkeypatch.context() as patch:
        fields = Reports.fields
        patch.setattr(Reports, "fields", lambda *given: fields(*given) | {"depth": 3, "value": 7.0})
        assert (
            plylab(f"run matches 'agent.player=uci:{FAKE} x' agent.depth=2 {TWO_PLIES}").code == 0
        )
    assert "Different" in plylab("reproduce run --trust ray.workers=0").out
    manifest = json.loads(Path("run/manifest.json").read_text())
    del manifest["takes_engines_word"]
    Path("run/manifest.json").write_text(json.dumps(manifest))
    assert "Identical" in plylab("reproduce run --trust ray.workers=0").out


FIRST = "depth 1 score cp 1 nodes 10 time 1 pv a2a3"
SECOND = "depth 2 score cp 2 nodes 50 time 5 pv e2e4"
SEVERAL = [SECOND.replace("e2e4", "a2a3"), "multipv 2 " + SECOND.replace("cp 2", "cp -9")]


@pytest.mark.parametrize(
    ("limits", "lines", "expected"),
    [
        (GoLimits(depth=2), [FIRST, SECOND], (2, 2, [True, True])),
        # The last line was forced out by the limit.
        (GoLimits(nodes=50), [FIRST, SECOND], (1, None, [True, False])),
        (GoLimits(time_ms=5), [FIRST, SECOND], (1, None, [True, False])),
        (GoLimits(has_game_clock=True), [FIRST, SECOND], (1, None, [True, False])),
        (
            GoLimits(nodes=99),
            [FIRST, SECOND, SECOND.replace("50", "99")],
            (2, 2, [True, True, False]),
        ),
        # An engine that announces its depths has finished one when it announces the next.
        (GoLimits(nodes=99), [FIRST, "depth 2", SECOND, "nodes 99"], (1, None, [True, False])),
        (GoLimits(nodes=99), [SECOND, "depth 3", "nodes 99"], (2, 2, [True, False])),
        # It played another move than its best.
        (GoLimits(depth=2), SEVERAL[:1], (2, None, [True])),
        (GoLimits(depth=2), SEVERAL, (2, -9, [True])),
        (GoLimits(depth=2), [SECOND, "depth 2 currmove h2h4 score cp -400"], (2, 2, [True])),
        (GoLimits(depth=2), [], (None, None, [])),
    ],
)
def test_a_row_has_only_a_finished_depth_and_the_played_moves_value(limits, lines, expected):
    reports = Reports(limits)
    for line in lines:
        reports.read(line)
    row = reports.fields("e2e4", 0.005)
    assert (
        row["depth"],
        row.get("value"),
        [iteration.completed for iteration in row["iterations"]],
    ) == expected
    assert sum(iteration.nodes for iteration in row["iterations"]) == (row["nodes"] or 0)


@needs("stockfish")
@pytest.mark.slow
def test_a_depth_that_stockfish_is_said_to_finish_is_what_it_finds_at_that_depth():
    chess = make_game("chess")
    for position in map(chess.text_of, random_line(chess, 1)[4:40:3]):
        cut = Agent(player="uci:stockfish", nodes=4000).search(chess, position)
        last = [step for step in cut.iterations if step.completed][-1]
        whole = Agent(player="uci:stockfish", depth=cut.depth).search(chess, position)
        assert last._replace(seconds=0) == whole.iterations[-1]._replace(seconds=0)


def test_a_list_of_players_is_split_only_between_them():
    specs = ["uci:sf --a=1,2", None, "b, (1).py:P", "gtp:'my go' -x", "c.py:Q"]
    assert players("key", ",".join(spec or "null" for spec in specs)) == specs


@pytest.mark.parametrize("workers", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_an_engine_does_not_outlive_a_killed_run(start, survivors, tmp_path, monkeypatch, workers):
    monkeypatch.chdir(tmp_path)
    wrapped = shlex.quote(f"uci:sh -c {shlex.quote(f'{FAKE} stalls; true')}")
    driver = start(
        f"run matches game=chess agent.player={wrapped} agent.time_ms=99000 opponent=random "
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


def test_a_changed_program_of_the_same_name_adds_no_rows(plylab):
    shutil.copy(Path(__file__).with_name("fake_engine.py"), "engine.py")
    engine = shlex.quote(f"gtp:{sys.executable} -S engine.py passes engine.log")
    command = f"run matches {GO} agent.player={engine} {QUICKLY}"
    assert plylab(f"{command} pairs=1").code == plylab(f"{command} pairs=2").code == 0
    with Path("engine.py").open("a") as file:
        file.write("REBUILT = True\n")
    code, _, err = plylab(f"{command} pairs=3")
    assert (code, "engine.py has changed" in err) == (2, True)


@pytest.mark.parametrize(("moves", "plies", "outcome"), [(2, 3, "win"), (-2, 4, "loss")])
def test_a_mate_in_moves_is_stored_in_plies(moves, plies, outcome):
    reports = Reports(GoLimits(depth=5))
    reports.read(f"depth 5 score mate {moves} nodes 9 pv e2e4")
    row = reports.fields("e2e4", 0.0)
    assert (row["plies_to_end"], row["outcome"], row["stop"]) == (plies, outcome, "proven")
