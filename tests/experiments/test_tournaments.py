import re
from pathlib import Path

import pandas as pd
import pytest

import experiments
from analysis import Tournament, check_claims, load_run
from analysis.stats.sprt import UNDECIDED, SequentialTest, Sprt
from analysis.tables.summaries import study_table
from experiments.config.loading import load_experiment
from search import InputError

LEAGUE = """\
studies:
  league:
    kind: tournament
    game: isolation_5x5
    agent: {depth: 3}
    agents:
      random: random
      plain: {}
      twin: {}
      deep: {depth: [6, 9]}
    baseline: plain
    pairs: 40
"""
SEQUENTIAL = "game=isolation_5x5 agent.depth=1,6 opponent.depth=3 sprt.elo1=50 pairs=100000"


@pytest.fixture
def league(tmp_path):
    (tmp_path / "league.yaml").write_text(LEAGUE)
    return tmp_path / "league.yaml"


def pairings(file, *overrides):
    return [cell.names for cell in load_experiment(file, overrides).studies[0].cells]


def test_a_round_robin_and_a_gauntlet(league):
    assert len(set(map(frozenset, pairings(league)))) == len(pairings(league)) == 10
    assert pairings(league, "gauntlet=twin", "~agents.deep") == [
        ("twin", "random"),
        ("twin", "plain"),
    ]
    assert set(pairings(league)) < set(pairings(league, "agents.new=greedy"))
    assert ("deep depth=9", "deep depth=6") in pairings(league)


def test_standings_count_every_game_from_both_sides(rows_of, league):
    run = rows_of(league)
    tournament = Tournament(run.games, run.moves, baseline="plain")
    standings = tournament.standings.set_index("name")
    assert (standings.index[0], standings.index[-1]) == ("deep depth=9", "random")
    assert standings.loc["twin", "elo_low"] < 0 < standings.loc["twin", "elo_high"]
    assert (standings["wins"] + standings["losses"] == 4 * 80).all()

    games = run.games.query("agent_name == 'plain' and opponent_name == 'random'")
    wins = int(games["score"].sum())
    assert tournament.cross_table.loc["plain", "random"] == f"{wins}–0–{80 - wins}"
    assert tournament.cross_table.loc["random", "plain"] == f"{80 - wins}–0–{wins}"
    moves = run.moves
    its_moves = moves[
        moves["agent_name"].where(moves["side"] == "agent", moves["opponent_name"]) == "twin"
    ]
    assert standings.loc["twin", ["depth", "nodes_a_move"]].tolist() == pytest.approx(
        [3, its_moves["nodes"].mean()]
    )

    event = tournament._event
    first_movers = run.games["score"].where(run.games["moved_first"], 1 - run.games["score"])
    assert event.first_mover_score.estimate == pytest.approx(first_movers.mean())
    assert event.plies.estimate == pytest.approx(run.games["plies"].mean())
    verdicts = event.against_baseline().set_index("name")["verdict"]
    assert verdicts[["deep depth=9", "twin", "random"]].tolist() == [
        "stronger",
        "no clear difference",
        "weaker",
    ]
    assert len(tournament.figures()) == 2
    with pytest.raises(ValueError, match="not among the agents"):
        Tournament(run.games, run.moves, baseline="plian")


@pytest.mark.slow
def test_one_override_enters_a_users_evaluator(plylab):
    Path("mine.py").write_text(
        "def score(game, state):\n    return -game.mobility(state, state.mover)\n"
    )
    shipped = "run isolation_tournament game=isolation_5x5 ray.workers=0 pairs=12 out=a"
    untimed = "agent.time_ms=null agent.depth=2"  # no test may rely on a clock
    assert plylab(f"{shipped} {untimed}").code == 0
    code, out, err = plylab(f"{shipped} {untimed} agents.mine.evaluator=mine.py:score")
    assert (code, "432 of them done before" in err) == (0, True), err
    direct = pd.read_csv("a/tables/isolation.1.against_baseline.csv").set_index("name").loc["mine"]
    games = load_run("a").games.query("agent_name == 'mine' and opponent_name == 'improved'")
    assert direct["score"] == pytest.approx(games["score"].mean())
    (line,) = re.findall(r"^  mine\s+(.*)", out, re.MULTILINE)  # a wide row takes two lines
    assert direct["verdict"] in line
    assert Path("a/figures/isolation.1.scores.svg").exists()
    assert plylab("reproduce a --trust --sample 40 ray.workers=0").code == 0


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("baseline=plian", "did you mean 'plain'"),
        ("gauntlet=random,plain,twin,deep", "leaves no opponent"),
        ("~agents.nobody", "unknown agent"),
        ("agents={}", "from 2 to 64"),
        ("agents.deep.depth=range(1,99)", "from 2 to 64"),
        ("agents.deep.dept=2", "did you mean agents.deep.depth"),
        ("agents.deep.depth=0", "agents.deep.depth=0"),
        ("agents.deep.params.weight=2", "not a parameter"),
        ("agents.new=mine.py:score", "did you mean agents.new.evaluator="),
        ("agents.a/b.depth=2", "must be letters"),
        ("opponent.depth=2", "agents"),
        ("sprt.elo0=20", "must be below"),
        ("sprt.alpha=0.5", "sprt.alpha"),
        ("sprt.elo=5", "did you mean sprt.elo"),
        ("sprt.elo1=5,10", "takes one value"),
        ("sprt=maybe", "true or false"),
        ("claims=pathologie", "did you mean 'pathology'"),
        ("scale=0", "scale=0"),
        ("studies=leage", "did you mean 'league'"),
    ],
)
def test_bad_input(league, override, message):
    with pytest.raises(InputError, match=message):
        load_experiment(league, [override])


def test_an_override_that_no_agent_would_inherit_is_refused():
    with pytest.raises(InputError, match=r"agents\.mine\.evaluator=zero"):
        load_experiment("isolation_tournament", ["agent.evaluator=zero"])


@pytest.mark.slow
def test_the_sprt_stops_at_the_same_pair_for_any_workers_and_after_damage(plylab, assert_same_rows):
    code, out, _ = plylab(f"run matches {SEQUENTIAL} ray.workers=0 out=a")
    assert (code, "not stronger" in out, "Unfinished" in out) == (0, True, False)
    alone = load_run("a")
    table = study_table(alone, "matches")
    assert table["sprt"].tolist() == ["not stronger", "stronger"]
    assert (table["llr"].abs() >= 2.944).all()
    assert table["pairs"].between(10, 300).all()
    assert not check_claims(alone)

    assert plylab(f"run matches {SEQUENTIAL} ray.workers=2 out=b").code == 0
    assert_same_rows(alone, load_run("b"))

    assert (
        plylab(f"run matches {SEQUENTIAL} pairs=7 ray.workers=0 out=c").out.count("undecided") == 2
    )
    plylab(f"run matches {SEQUENTIAL} ray.workers=0 out=c")
    assert_same_rows(alone, load_run("c"))
    min(Path("c/games").glob("*.parquet")).write_text("damaged")
    assert "Unfinished" in plylab("report c").out
    plylab(f"run matches {SEQUENTIAL} ray.workers=0 out=c")
    assert_same_rows(alone, load_run("c"))

    assert plylab("reproduce c ray.workers=0 --sample 20").out.startswith("Identical")
    assert (
        "cannot change" in plylab(f"run matches {SEQUENTIAL} sprt.elo1=9 ray.workers=0 out=c").err
    )


def test_any_name_is_just_a_name(plylab):
    entries = " ".join(f"agents.{name}=random" for name in ("name", "time", "time_low", "seed"))
    Path("names.yaml").write_text("studies: {t: {kind: tournament, pairs: 2}}")
    assert plylab(f"run names.yaml {entries} ray.workers=0 out=a").code == 0
    assert "<th>time_low</th>" in Path("a/report.html").read_text()


def test_a_sequential_test_stores_no_pair_past_its_decision_and_cannot_change(tmp_path):
    words = ["agent.depth=2", "opponent=random", "pairs=500", "ray.workers=0", f"out={tmp_path}"]
    experiments.run("matches", [*words, "sprt.elo0=0", "sprt.elo1=50"], report=False)
    stored = pd.read_parquet(tmp_path / "games")
    test = SequentialTest(Sprt(elo0=0, elo1=50))
    test.take([(score, pair) for pair, score in stored.groupby("pair")["score"].mean().items()])
    assert test.decision != UNDECIDED
    assert len(stored) == 2 * len(test.ratios)
    with pytest.raises(InputError, match="another sprt"):
        experiments.run("matches", [*words, "sprt.elo0=0", "sprt.elo1=10"], report=False)
