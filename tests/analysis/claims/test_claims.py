"""Each verdict comes from the rows: right rows make it hold, and wrong ones make it fail."""

import dataclasses

import numpy as np
import pandas as pd
import pytest

from analysis.claims import check, check_claims
from analysis.claims.selections import named_groups

TREES = "game=uniform game.branching=3,6 agent.depth=range(1,9)"


@pytest.fixture(scope="module")
def minimax(rows_of):
    return rows_of(
        "searches",
        f"{TREES} agent.algorithm=minimax,alphabeta agent.deepening=false,true repeats=2",
    )


@pytest.fixture(scope="module")
def pruning(rows_of):
    return rows_of(
        "searches", "game=uniform game.order=best,random,worst agent.depth=1,3,6 repeats=60"
    )


@pytest.fixture(scope="module")
def depths(rows_of):
    return rows_of(
        "matches", "game=incremental game.height=12 agent.depth=1,2,4 opponent.depth=2 pairs=80"
    )


def parts(run, claim_id):
    return [part.verdict for part in check(claim_id, run).checks]


def altered(run, table="searches", **columns):
    return dataclasses.replace(run, **{table: run[table].assign(**columns)})


def one_off(run, column, query):
    """The run with one added to `column` in the last row that matches."""
    return altered(
        run,
        **{
            column: run.searches[column]
            + (run.searches.index == run.searches.query(query).index[-1])
        },
    )


def test_tree_size(minimax):
    assert parts(minimax, "tree_size") == ["holds"]
    wrong = one_off(minimax, "nodes", "agent_algorithm == 'minimax' and not agent_deepening")
    assert parts(wrong, "tree_size") == ["fails"]


def test_tree_size_on_a_tree_that_ends_before_the_depth_limit(rows_of):
    run = rows_of(
        "searches",
        "game=uniform game.height=4 opening_plies=0,1 agent.algorithm=minimax agent.depth=2,9,null",
    )
    assert parts(run, "tree_size") == ["holds"]


def test_exponential_growth(minimax):
    assert parts(minimax, "exponential_growth") == ["holds"]
    faster = minimax
    for table in ("searches", "iterations"):
        faster = altered(faster, table, nodes=lambda rows: rows["nodes"] * 1.02 ** rows["depth"])
    assert parts(faster, "exponential_growth") == ["fails"]
    shallow = dataclasses.replace(minimax, searches=minimax.searches.query("depth < 3"))
    assert parts(shallow, "exponential_growth") == ["inconclusive"]


def test_exponential_growth_on_a_board(rows_of):
    run = rows_of(
        "searches",
        "game=mnk game.k=4 agent.algorithm=minimax agent.depth=3,4,5 opening_plies=1 repeats=3",
    )
    claim, _ = check_claims(run)
    assert claim.table["base"].iat[0] == pytest.approx(np.sqrt(396_076 / 2956), rel=1e-3)
    assert [part.verdict for part in claim.checks] == ["inconclusive", "holds"]
    assert not claim.checks[0].has_run  # it is about uniform trees
    assert "finished" not in claim.checks[1].numbers
    assert claim.table["b"].iat[0] == check("last_level", run).table["b"].iat[0]
    bent = altered(run, nodes=lambda rows: rows["nodes"] * np.where(rows["depth"] == 4, 2, 1))
    assert parts(bent, "exponential_growth")[1] == "inconclusive"  # on three positions
    many = pd.concat(
        bent.searches.assign(start_key=lambda rows, k=k: rows["start_key"] + k) for k in range(7)
    )
    many = dataclasses.replace(run, searches=many.reset_index(drop=True))
    assert parts(many, "exponential_growth")[1] == "fails"


def test_growth_is_exponential_though_finished_games_lower_its_base(rows_of):
    grid = "agent.algorithm=minimax agent.depth=range(4,8) opening_plies=12 repeats=5"
    claim = check("exponential_growth", rows_of("searches", f"game=connect4 {grid}"))
    assert claim.table["base"].iat[0] < 0.99 * claim.table["b"].iat[0]
    assert claim.checks[1].verdict == "holds"
    assert claim.checks[1].numbers["finished"] > 0
    to_the_end = rows_of("searches", "agent.algorithm=minimax agent.depth=range(1,10)")
    assert parts(to_the_end, "exponential_growth")[1] == "fails"


def test_deepening_cost(minimax):
    assert parts(minimax, "deepening_cost")[0] == "holds"
    wrong = one_off(minimax, "nodes", "agent_algorithm == 'minimax' and agent_deepening")
    assert parts(wrong, "deepening_cost")[0] == "fails"
    upside_down = altered(
        minimax, nodes_by_ply=lambda rows: [counts[::-1] for counts in rows["nodes_by_ply"]]
    )
    assert parts(upside_down, "deepening_cost")[0] == "fails"
    cheap_last_pass = altered(minimax, "iterations", nodes=lambda rows: rows["nodes"] // 2)
    assert parts(cheap_last_pass, "deepening_cost")[0] == "fails"


@pytest.mark.parametrize(("overhead", "verdict"), [(1.0, "holds"), (1.5, "fails")])
def test_deepening_cost_in_time(rows_of, overhead, verdict):
    run = rows_of(
        "searches",
        "game=uniform game.branching=6 agent.algorithm=minimax agent.depth=8 agent.deepening=true "
        "repeats=20",
    )
    steady = altered(run, "iterations", seconds=lambda rows: rows["nodes"] / 1e8)
    steady = altered(steady, seconds=lambda rows: overhead * rows["nodes"] / 1e8)
    assert parts(steady, "deepening_cost")[1] == verdict


def test_pruning_exact(minimax):
    assert parts(minimax, "pruning_exact") == ["holds"]
    for algorithm in ("alphabeta", "minimax"):
        wrong = one_off(minimax, "value", f"agent_algorithm == '{algorithm}'")
        assert parts(wrong, "pruning_exact") == ["fails"]


@pytest.mark.parametrize("order", ["best", "worst"])
def test_pruning_bounds(pruning, order):
    assert parts(pruning, "pruning_bounds") == ["holds", "holds"]
    assert (
        parts(one_off(pruning, "leaves", f"game_order == '{order}'"), "pruning_bounds")[0]
        == "fails"
    )


def test_pruning_in_random_order(pruning):
    deep = (pruning.searches["game_order"] == "random") & (pruning.searches["depth"] == 6)
    costlier = altered(pruning, leaves=pruning.searches["leaves"] + 50 * deep)
    assert parts(costlier, "pruning_bounds") == ["holds", "fails"]
    impossible = altered(pruning, leaves=pruning.searches["leaves"].mask(deep, 52))
    assert parts(impossible, "pruning_bounds")[0] == "fails"


def test_searches_cut_short_are_counted_and_kept_out(rows_of):
    run = rows_of(
        "searches",
        "game=uniform agent.algorithm=minimax,alphabeta agent.depth=6 guard.nodes=550 repeats=80",
    )
    claims = {claim.id: claim for claim in check_claims(run)}
    assert claims["tree_size"].verdict == "inconclusive"
    assert claims["tree_size"].left_out_counts["cut_short"] == 80
    assert 0 < claims["pruning_bounds"].left_out_counts["cut_short"] < 50
    assert parts(run, "pruning_bounds") == ["holds", "inconclusive"]


@pytest.mark.parametrize("claim_id", ["depth_wins", "time_wins"])
def test_more_wins_more(depths, claim_id):
    run = depths
    if (
        claim_id == "time_wins"
    ):  # the same games under other labels, since no test may rely on a clock
        run = altered(run, "games", agent_time_ms=run.games["agent_depth"] / 4, agent_depth=np.nan)
    assert parts(run, claim_id) == ["holds"]
    assert parts(altered(run, "games", score=1 - run.games["score"]), claim_id) == ["fails"]
    assert parts(altered(run, "games", score=0.5), claim_id) == ["inconclusive"]
    few = dataclasses.replace(run, games=run.games.query("pair < 2"))
    assert parts(few, claim_id) == ["inconclusive"]


def test_groups_of_pairs_keep_what_a_claim_may_measure(depths):
    ((_, pairs),) = named_groups(depths, depths.pairs, ["agent_depth"])
    for measure in ("score", "score_1", "draws", "plies"):
        assert pairs[measure].sum() == depths.pairs[measure].sum()


def test_no_effect_at_all_fails(rows_of):
    # Every pair is drawn, and it takes 770 such pairs to bound the effect within ±0.005.
    run = rows_of("matches", "agent.depth=6,8 opponent.depth=9 opening_plies=1 pairs=900")
    assert parts(run, "depth_wins") == ["fails"]


def test_a_trial_in_two_studies_counts_once(rows_of, tmp_path):
    study = "{kind: search, game: uniform, agent: {algorithm: minimax, depth: 3}, repeats: 4}"
    (tmp_path / "twice.yaml").write_text(f"studies: {{a: {study}, b: {study}}}")
    claim, _ = check_claims(rows_of(tmp_path / "twice.yaml"))
    assert claim.checks[0].samples == 4


def test_a_study_that_names_its_claims_feeds_no_other(rows_of, tmp_path):
    study = "kind: search, game: uniform, agent: {algorithm: minimax, depth: 7}"
    (tmp_path / "named.yaml").write_text(
        f"studies: {{a: {{{study}, claims: tree_size, seed: 1}}, b: {{{study}, repeats: 2}}, "
        f"c: {{{study}, claims: [], seed: 2}}}}"
    )
    samples = {
        claim.id: claim.checks[0].samples
        for claim in check_claims(rows_of(tmp_path / "named.yaml"))
    }
    assert samples == {"tree_size": 3, "last_level": 2}


def test_last_level(minimax, rows_of):
    assert parts(minimax, "last_level") == ["holds"]
    thin = altered(minimax, nodes=lambda rows: rows["nodes"] * 1.03)
    assert parts(thin, "last_level") == ["fails"]
    tictactoe = check("last_level", rows_of("searches", "agent.algorithm=minimax"))
    assert [part.verdict for part in tictactoe.checks] == ["inconclusive", "fails"]
    assert tictactoe.table["share"].iat[0] == 127_872 / 549_946


@pytest.mark.parametrize(("slowdown", "verdict"), [(1, "holds"), (20, "fails")])
def test_depth_from_time(rows_of, slowdown, verdict):
    """Node limits stand in for a clock on which a million nodes take a second."""
    setup = "game=uniform agent.algorithm=minimax repeats=2"
    fixed = rows_of("searches", f"{setup} agent.depth=11")
    limited = rows_of("searches", f"{setup} agent.nodes=2000,50000").searches
    timed = limited.assign(
        agent_time_ms=limited["agent_nodes"] / 1e3 * slowdown, agent_nodes=None, stop="time"
    )
    rows = pd.concat(
        [fixed.searches.assign(seconds=fixed.searches["nodes"] / 1e6), timed], ignore_index=True
    )
    claim = check("depth_from_time", dataclasses.replace(fixed, searches=rows))
    assert claim.verdict == verdict
    assert claim.table["predicted"].equals(claim.table["depth"].astype(int)) == (slowdown == 1)


@pytest.mark.slow
def test_move_ordering(rows_of):
    run = rows_of(
        "searches",
        "game=connect4 agent.algorithm=alphabeta,minimax agent.depth=5 agent.ordering=none,static "
        "opening_plies=4 repeats=20",
    )
    assert parts(run, "move_ordering") == ["holds", "holds"]
    ordered = run.searches["agent_ordering"] == "static"
    assert parts(
        altered(run, nodes=run.searches["nodes"] * (1 + 9 * ordered)), "move_ordering"
    ) == ["fails", "fails"]
    hardly_less = altered(run, nodes=1000 + ordered * (-1) ** run.searches["repeat"])
    assert parts(hardly_less, "move_ordering")[0] == "fails"


@pytest.mark.slow
def test_deepening_with_pruning(rows_of):
    run = rows_of(
        "searches",
        "game=connect4 agent.depth=4 agent.deepening=false,true agent.ordering=none,previous "
        "opening_plies=4 repeats=30",
    )
    helped = run.searches["agent_deepening"] & (run.searches["agent_ordering"] == "previous")
    for factor, verdict in [(0.3, "holds"), (3, "fails")]:
        rows = altered(run, nodes=run.searches["nodes"] * np.where(helped, factor, 1))
        assert parts(rows, "deepening_with_pruning")[-2:] == [verdict, "fails"]
    ended_early = altered(run, stop=run.searches["stop"].mask(helped, "proven"))
    assert check("deepening_with_pruning", ended_early) is None


def test_perfect_play_draws(rows_of):
    run = rows_of("perfect_play_draws", "pairs=5")
    assert parts(run, "perfect_play_draws") == ["holds", "holds"]
    for agent, opponent, score, verdicts in [
        ("minimax", "minimax", 1, ["fails", "holds"]),
        ("minimax", "random", 0, ["holds", "fails"]),
        ("random", "minimax", 1, ["holds", "fails"]),
    ]:
        game = run.games.query(
            f"agent_algorithm == '{agent}' and opponent_algorithm == '{opponent}'"
        ).index[0]
        wrong = altered(run, "games", score=run.games["score"].mask(run.games.index == game, score))
        assert parts(wrong, "perfect_play_draws") == verdicts


def test_limits_cause_mistakes(rows_of):
    run = rows_of("searches", "agent.depth=1,3,null judge=true opening_plies=3 repeats=60")
    mistakes, depth = run.searches["mistake"], run.searches["agent_depth"].fillna(9)
    assert parts(run, "limits_cause_mistakes") == ["holds"]
    assert parts(altered(run, mistake=False), "limits_cause_mistakes") == ["inconclusive"]
    last = run.searches.index == depth.idxmax()
    assert parts(altered(run, mistake=mistakes | last), "limits_cause_mistakes") == ["fails"]


def test_time_beats_fixed_depth(rows_of):
    run = rows_of("matches", "game=isolation_5x5 agent.nodes=10,100,3000 opponent.depth=5 pairs=40")
    claim = check("time_beats_fixed_depth", run)
    costs = run.moves.query("agent_nodes == 100").groupby("side")["nodes"].sum()
    assert claim.table["cost_ratio"].iat[1] == pytest.approx(costs["agent"] / costs["opponent"])
    # Wins that were bought with more nodes count for nothing at equal cost.
    assert claim.table["cost_ratio"].tolist()[0] < 1 < claim.table["cost_ratio"].tolist()[2]
    costs_as_given = np.where(run.moves["side"] == "agent", run.moves["agent_nodes"], 30)
    run = altered(run, "moves", nodes=costs_as_given)
    for winning_from, verdict in [(10, "holds"), (3000, "fails")]:
        wrong = altered(run, "games", score=1.0 * (run.games["agent_nodes"] >= winning_from))
        assert parts(wrong, "time_beats_fixed_depth") == [verdict]
    never_equal = altered(run, "moves", nodes=np.where(run.moves["side"] == "agent", 9, 1))
    assert parts(never_equal, "time_beats_fixed_depth") == ["inconclusive"]


def test_evaluator_accuracy(rows_of):
    run = rows_of(
        "evaluator_accuracy",
        "studies=accuracy_on_trees,strength_on_trees agent.params.noise=0,4 repeats=400 pairs=80",
    )
    assert parts(run, "evaluator_accuracy") == ["holds"]
    assert parts(altered(run, "games", score=1 - run.games["score"]), "evaluator_accuracy") == [
        "fails"
    ]
    assert parts(altered(run, mistake=~run.searches["mistake"]), "evaluator_accuracy") == ["fails"]
    assert parts(altered(run, mistake=False), "evaluator_accuracy") == ["inconclusive"]


@pytest.mark.parametrize(("noise", "verdict"), [(0, "holds"), (16, "fails")])
def test_evaluator_speed(rows_of, noise, verdict):
    """Depths stand in for a clock, on which the costly evaluator loses two plies."""
    run = rows_of(
        "matches",
        "game=incremental game.height=12 agent.depth=1,3 opponent.depth=3 "
        f"opponent.params.noise={noise} agent.params.cost=0 pairs=100",
    )
    timed = {"agent_time_ms": 1, "opponent_time_ms": 1, "agent_depth": None, "opponent_depth": None}
    run = altered(run, "games", agent_params_cost=3 - run.games["agent_depth"], **timed)
    assert parts(run, "evaluator_speed") == [verdict]


@pytest.mark.slow
def test_quiescence(rows_of):
    run = rows_of(
        "quiescence",
        "studies=unsettled_trees,remedies studies.remedies.game=isolation_5x5 repeats=900 pairs=30",
    )
    assert parts(run, "quiescence")[::3] == ["holds", "holds"]
    assert parts(altered(run, mistake=~run.searches["mistake"]), "quiescence")[0] == "fails"
    assert parts(altered(run, "iterations", move="1"), "quiescence")[0] == "inconclusive"
    assert parts(altered(run, "games", score=0.0), "quiescence")[1:3] == ["fails", "fails"]
    wasteful = altered(run, "moves", nodes=np.where(run.moves["side"] == "agent", 9, 1))
    assert parts(wasteful, "quiescence")[3] == "fails"


def test_pathology_has_the_mistake_rates_of_the_studys_table(rows_of):
    run = rows_of("pathology", "studies=related_leaves agent.depth=1,9 repeats=300")
    claim = check("pathology", run)
    rates = run.searches.groupby("agent_depth")["mistake"].mean()
    assert (claim.checks[1].verdict, claim.checks[1].samples) == ("holds", 300)
    assert list(claim.table["mistake_rate"]) == pytest.approx(list(rates))
    assert parts(altered(run, mistake=~run.searches["mistake"]), "pathology")[1] == "fails"


def test_rescaling(rows_of):
    run = rows_of("rescaling", "repeats=10")
    assert parts(run, "rescaling") == ["holds", "holds", "holds"]
    assert parts(altered(run, move=run.searches["agent_evaluator"]), "rescaling")[1] == "fails"
    assert parts(altered(run, move="1"), "rescaling")[2] == "inconclusive"


def test_the_ideal_tree_of_each_claim_gives_its_verdict(rows_of):
    shape = "game.branching=2 game.height=7 agent.depth=1,3"
    run = rows_of("searches", f"game=uniform,incremental,pgame {shape} judge=true repeats=5")
    assert [part.scope for part in check("pathology", run).checks] == ["pgame", "incremental"]
    run = rows_of("matches", f"game=pgame,incremental {shape} opponent.depth=1 pairs=4")
    assert [part.scope for part in check("depth_wins", run).checks] == ["incremental", "pgame"]


def test_an_ordering_is_not_tested_where_scores_are_no_guide(rows_of):
    words = "game=uniform,incremental agent.depth=4 agent.ordering=none,evaluator repeats=5"
    _, *each = check("move_ordering", rows_of("searches", words)).checks
    idle = {part.scope: part.numbers.get("idle") for part in each}
    assert idle == {"uniform": ["evaluator"], "incremental": None}
