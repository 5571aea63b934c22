import math
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analysis.claims import theory
from analysis.stats.elo import elo
from analysis.stats.intervals import padded_interval
from analysis.stats.pairs import PAIR_SCORES
from analysis.tables.summaries import study_table


def test_expected_leaves_match_the_reference():
    reference = pd.read_csv(Path(__file__).parents[2] / "data/alphabeta_expected_leaves.csv")
    for b, d, leaves in reference.itertuples(index=False):
        assert theory.expected_leaves(b, d) == pytest.approx(leaves, rel=2e-6)


def test_sizes_are_exact_beyond_64_bits():
    assert theory.tree_size(np.int64(35), np.int64(20)) == (35**21 - 1) // 34
    assert theory.fewest_leaves(7, 8) == 4801
    assert sum(theory.deepening_nodes_by_ply(10, 5)) == 123_455


def score_interval(counts):
    """From the counts of pairs [LL, LD, even, WD, WW]."""
    scores = np.repeat(PAIR_SCORES, counts)
    return padded_interval(scores.mean(), scores.var(), len(scores))


def elo_interval(score):
    return score.map(elo)[:3]


@pytest.mark.parametrize(
    ("counts", "estimate", "margin"),
    [([34, 54, 63, 64, 75], 55.58, 27.65), ([332, 433, 498, 333, 334], -8.64, 10.33)],
)
def test_unpadded_elo_matches_published_figures(counts, estimate, margin, monkeypatch):
    monkeypatch.setattr("analysis.stats.intervals.PADDING", 0)
    rating = score_interval(counts).map(elo)
    assert rating.estimate == pytest.approx(estimate, abs=0.005)
    assert (rating.high - rating.low) / 2 == pytest.approx(margin, abs=0.005)


def test_padded_intervals():
    assert elo_interval(score_interval([34, 54, 63, 64, 75]))[1:] == pytest.approx(
        (27.51, 82.87), abs=0.005
    )
    assert score_interval([0, 0, 0, 0, 10])[:3] == pytest.approx((1, 0.6791, 1), abs=5e-5)
    assert elo_interval(score_interval([0, 0, 50, 0, 0])) == pytest.approx(
        (0, -24.83, 24.83), abs=0.005
    )
    assert (elo(1), elo(0)) == (math.inf, -math.inf)


@pytest.mark.parametrize("pairs", [10, 30, 200])
def test_score_intervals_cover(pairs):
    chance, coverages = np.random.default_rng(pairs), []
    for odds in chance.dirichlet([0.7] * 5, size=15):
        intervals = map(score_interval, chance.multinomial(pairs, odds, size=300))
        coverages.append(
            np.mean([interval.low <= odds @ PAIR_SCORES <= interval.high for interval in intervals])
        )
    assert np.mean(coverages) >= 0.95
    assert min(coverages) >= 0.90


def test_replayed_pairs_do_not_narrow_an_interval(rows_of):
    setup = "agent.depth=2 opponent.depth=1 agent.ties=first opponent.ties=first opening_plies=1"
    once, often = (
        study_table(rows_of("matches", f"{setup} pairs={n}"), "matches") for n in (9, 90)
    )
    assert often[["pairs", "openings", "distinct_pairs"]].iloc[0].tolist() == [90, 9, 9]
    for column in ("score", "score_low", "score_high"):
        assert often[column].iat[0] == pytest.approx(once[column].iat[0])


def test_pairs_from_one_opening_all_count_if_a_side_uses_chance(rows_of):
    setup = "agent.depth=2 opponent.depth=1 agent.ties=first,random opponent.ties=first"
    table = study_table(rows_of("matches", f"{setup} opening_plies=1 pairs=30"), "matches")
    assert table["samples"].tolist() == [9, 30]


def test_a_match_table_counts_games_and_leaves_out_void_pairs(rows_of):
    run = rows_of("matches", "agent.depth=3 opponent=random pairs=10")
    run.games.loc[0, ["ending", "score"]] = ["guard", math.nan]
    cell, scores = study_table(run, "matches").iloc[0], run.games["score"].iloc[2:]
    assert (cell["pairs"], cell["cut_short"]) == (9, 1)
    assert cell[["wins", "draws", "losses"]].tolist() == [
        (scores == score).sum() for score in (1, 0.5, 0)
    ]
    assert cell["score"] == pytest.approx(scores.mean())


def test_a_search_table_has_a_row_for_each_cell(rows_of):
    drawn = rows_of("searches", "agent.depth=2,3 opening_plies=3 repeats=5")
    table = study_table(drawn, "searches")
    assert table["searches"].tolist() == [5, 5]
    assert table["nodes"].tolist() == drawn.searches.groupby("agent_depth")["nodes"].mean().tolist()
    given = study_table(rows_of("searches", "agent.depth=2 position=a1,b2 repeats=3"), "searches")
    assert given["position"].tolist() == ["a1", "b2"]
