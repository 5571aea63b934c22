"""Studies that are one step off a plain grid, each of which once gave a plausible wrong number."""

import dataclasses
import re
from pathlib import Path

import numpy as np
import pytest

from analysis import Tournament, check_claims, plot
from analysis.findings.tuning import TuningResults
from analysis.report.pages import swept
from analysis.report.unfilled_limits import unfilled_limits
from analysis.runs.twins import without_twins
from analysis.tables.summaries import study_table

CASES = Path(__file__).parents[2] / "data/cases"


def test_a_claim_a_finding_and_a_hypothesis_give_no_base_where_none_fits(rows_of, findings_of):
    run = rows_of("searches", "game=tictactoe agent.algorithm=minimax agent.depth=range(1,10)")
    growth = {"study": "searches", "measure": "nodes", "grows_with": "agent.depth", "base": 2}
    claims, finding = check_claims(run, {"mine": growth}), findings_of(run)["growth"]
    steps = np.exp(np.diff(np.log(run.searches["nodes"][4:].to_numpy(float))))
    assert claims["mine"].parts[0].numbers["steps"] == pytest.approx(steps)
    assert claims["exponential_growth"].parts[1].numbers["steps"] == pytest.approx(steps)
    assert finding.table["steps"].item() == " ".join(f"{step:.2f}" for step in steps)
    assert claims["mine"].verdict == "fails"
    assert claims["mine"].table["base"].isna().all()
    assert "growth" not in finding.table
    assert "odd" not in finding.sentences[0]


def test_settings_that_change_together_are_named_together(rows_of, findings_of):
    run = rows_of(CASES / "linked_text.yaml")
    ratio = {"of": {"agent.algorithm": "pvs"}, "to": {"agent.algorithm": "alphabeta"}}
    claim = check_claims(run, {"mine": {"study": "s", "measure": "nodes", "at_least": 1, **ratio}})
    found = findings_of(run)
    assert (
        found["effects"]
        .sentences[0]
        .startswith(
            "agent.algorithm from alphabeta to pvs, and with it agent.ordering from static to none:"
        )
    )
    assert found["effects"].table["along_with"].item() == "agent.ordering"
    assert "agent_ordering" in {*found["grid"].table} & {*swept([], study_table(run, "s"))}
    assert claim["mine"].parts[0].numbers["linked"] == ["agent_ordering"]
    (figure,) = plot(run.searches)
    assert "static" in figure.axes[0].get_xticklabels()[0].get_text()


@pytest.mark.parametrize("seed", range(4))
def test_a_count_is_exact_only_if_nothing_in_it_is_random(rows_of, seed):
    claims = check_claims(rows_of(CASES / "exact.yaml", f"seed={seed}"))
    assert (claims["cap"].table["nodes_low"] < claims["cap"].table["nodes_high"]).all()
    assert "fails" not in (claims["cap"].verdict, claims["growth"].verdict)


def test_no_verdict_or_effect_stands_that_void_pairs_could_overturn(rows_of, findings_of):
    run = rows_of(CASES / "void.yaml")
    claim = check_claims(run)["offset_matters"]
    assert (claim.verdict, claim.failed) == ("inconclusive", 273)
    (effect,) = findings_of(run)["effects"].table.to_dict("records")
    assert effect["score_change_high"] < 0 < effect["score_change_void_high"]
    for text in (claim.parts[0].measurement, findings_of(run)["effects"].sentences[0]):
        assert "void trials could make it" in text


def test_a_verdict_stands_if_the_void_pairs_are_too_few_to_overturn_it(rows_of):
    run = rows_of("matches", "game=incremental agent.depth=1,4 opponent.depth=2 pairs=80")
    for lost, verdict in [(2, "holds"), (60, "inconclusive")]:
        ending = run.games["ending"].mask(run.games["pair"] < lost, "error")
        claims = check_claims(dataclasses.replace(run, games=run.games.assign(ending=ending)))
        assert claims["depth_wins"].verdict == verdict


def test_a_failed_search_could_have_cost_anything(rows_of):
    run = rows_of("searches", "game=uniform agent.depth=2,4 repeats=30")
    rising = {"mine": {"study": "searches", "measure": "nodes", "rises_with": "agent.depth"}}
    assert check_claims(run, rising)["mine"].verdict == "holds"
    run.searches.loc[0, "stop"] = "error"
    (part,) = check_claims(run, rising)["mine"].parts
    assert (part.verdict, "could make it anything" in part.measurement) == ("inconclusive", True)


def test_no_gain_stands_that_void_pairs_could_overturn(rows_of):
    run = rows_of(CASES / "void_tune.yaml", "studies.control.pairs=40")
    answer, *_ = TuningResults(run, run.studies["t"], study_table(run, "t")).finding().facts
    assert (answer.kind, answer.numbers["elo"].has_voids) == ("no_clear_gain", True)


def test_an_average_whose_parts_disagree_comes_with_them_and_squares_with_the_claim(
    rows_of, findings_of
):
    grid = "game.branching=4 agent.depth=2,4 agent.evaluator=sum,random opponent.depth=3"
    run = rows_of("matches", f"game=incremental {grid} pairs=150")
    (told,) = (text for text in findings_of(run)["effects"].sentences if "depth from" in text)
    scores = run.games.pivot_table("score", "agent_evaluator", "agent_depth")
    for evaluator, gain in (scores[4] - scores[2]).items():
        assert re.search(
            rf"{re.escape(f'{gain:+.3f}')} \([^)]*\) at agent.evaluator={evaluator}", told
        )
    claim = check_claims(run)["depth_wins"]
    average = claim.parts[0].numbers["average"]
    assert (claim.verdict, average.low > 0) == ("inconclusive", True)
    assert average.estimate == pytest.approx((scores[4] - scores[2]).mean() / 2)


def test_agents_that_form_no_grid_are_compared_whole(rows_of, tmp_path, findings_of):
    (tmp_path / "mine.py").write_text("""
def narrow(game, evaluate, state, depth, width=2):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    moves = list(game.moves(state))[:width]
    return max([-narrow(game, evaluate, game.play(state, m), depth - 1, width) for m in moves])
""")
    narrow = [{"algorithm": f"{tmp_path}/mine.py:narrow", "options": {"width": n}} for n in (2, 3)]
    agents = [
        agent | {"depth": 3} for agent in (*narrow, {"ordering": "static"}, {"ordering": "none"})
    ]
    study = {"kind": "search", "game": "connect4", "opening_plies": 4, "repeats": 6}
    run = rows_of({"studies": {"s": study | {"agent": agents}}})
    effects = findings_of(run)["effects"]
    logs = np.log(run.searches["nodes"].astype(float)).groupby(
        [run.searches["agent_options_width"].fillna(0), run.searches["agent_ordering"]]
    )
    plain, *others = logs.mean()
    assert list(effects.table["nodes_ratio"]) == pytest.approx(np.exp(np.array(others) - plain))
    assert set(effects.table["against"]) == {"(algorithm=alphabeta ordering=none)"}
    assert not re.search("with it|of its", " ".join(effects.sentences))


@pytest.mark.parametrize(("timed_out", "is_warned"), [(3, False), (20, True)])
def test_a_limit_is_not_called_too_short_from_a_few_searches(rows_of, timed_out, is_warned):
    run = rows_of("searches", "game=uniform agent.nodes=50,5000 repeats=20")
    rows, limit = run.searches, run.searches["agent_nodes"].map({50: 0.02, 5000: 0.2})
    stop = np.where((rows["repeat"] < timed_out) | (limit == 0.2), "time", "depth")
    timed = {"agent_time_ms": limit, "seconds": limit / 1e3, "seconds_allowed": limit / 1e3}
    run = dataclasses.replace(run, searches=rows.assign(agent_nodes=None, stop=stop, **timed))
    assert bool(list(unfilled_limits(run))) == is_warned


@pytest.mark.parametrize("pairs", [1, 2])
def test_an_end_that_the_games_cannot_fix_is_open_and_sets_no_scale(rows_of, pairs):
    agents = {"chance": "random", "shallow": {"depth": 1}, "deep": {"depth": 5}}
    study = {"kind": "tournament", "game": "isolation_5x5", "agents": agents, "pairs": pairs}
    run = rows_of({"studies": {"t": study}})
    tournament = Tournament(run.games, run.moves, baseline="deep")
    ratings = tournament.standings.filter(like="elo")
    assert ratings["elo_low"].min() == -np.inf
    shown = ratings.replace([np.inf, -np.inf], np.nan)
    assert (shown.sub(shown["elo"], axis=0).abs().max(axis=None)) <= 1200
    axes = tournament.figures()[0].axes[0]
    assert np.ptp(axes.get_ylim()) < 1.2 * (shown.max(axis=None) - shown.min(axis=None))
    assert len(axes.texts) == np.isinf(ratings.to_numpy()).sum()  # an arrow for each


@pytest.mark.parametrize(
    "words",
    [
        "agent.algorithm=solve agent.depth=2,4",
        "agent.algorithm=mcts agent.nodes=30 agent.table_mb=0,1 agent.ordering=none,static",
    ],
)
def test_cells_that_differ_in_an_ignored_setting_are_known_to_be_the_same(
    rows_of, words, findings_of
):
    run = rows_of("searches", f"{words} opening_plies=4 repeats=3")
    assert len(without_twins(run.searches, run.traits)) == 3
    assert "effects" not in findings_of(run)
    assert (run.searches.groupby("repeat")["nodes"].nunique() == 1).all()
