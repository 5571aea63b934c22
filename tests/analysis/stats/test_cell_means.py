import itertools

import numpy as np
import pytest
from scipy import stats

from analysis.stats.cell_means import CellMeans
from analysis.stats.elo import elo
from analysis.stats.intervals import Interval, simultaneous, slope_weights, students_interval
from analysis.stats.levelling import levelling_off


def means_of(wide, voids=None, **options):
    """`wide` has a row for each block, and a column for each cell."""
    blocks, cells = np.indices(wide.shape)
    kept = ~np.isnan(wide)
    values = wide if voids is None else np.where(voids, np.nan, wide)
    given = cells[kept], blocks[kept], values[kept], np.ones(kept.sum())
    return CellMeans(*given, np.zeros(wide.shape[1]), **options)


@pytest.mark.parametrize("seed", range(5))
def test_two_cells_get_students_paired_interval_made_longer_on_the_side_of_the_skew(seed):
    wide = np.random.default_rng(seed).lognormal(size=(12, 2)) + np.arange(12)[:, None]
    gaps = wide[:, 1] - wide[:, 0]
    low, high = stats.ttest_rel(wide[:, 1], wide[:, 0]).confidence_interval()
    extra = stats.skew(gaps) / 12**0.5 * (2 * stats.t.ppf(0.975, 11) ** 2 + 1) / 6 * stats.sem(gaps)
    found = means_of(wide).weighted_sum(np.array([-1.0, 1]))
    assert found[:3] == pytest.approx((gaps.mean(), low + min(extra, 0), high + max(extra, 0)))
    assert means_of(gaps[:, None]).mean()[:3] == pytest.approx(found[:3])


def test_a_lone_cell_of_scores_gets_the_interval_of_its_match():
    scores = np.repeat([0, 0.25, 0.5, 0.75, 1], [34, 54, 63, 64, 75])[:, None]
    found = means_of(scores, are_shares=True).weighted_sum(np.ones(1))
    assert found.map(elo)[:3] == pytest.approx((55.58, 27.51, 82.87), abs=0.005)


def test_trend_intervals_cover_when_openings_are_shared():
    chance, levels = np.random.default_rng(0), np.arange(4)
    truth, covered = 0.35 + 0.1 * levels, []
    true_elo = np.polyfit(levels, elo(truth), 1)[0]
    for _ in range(400):
        scores = chance.binomial(2, truth + chance.uniform(-0.3, 0.3, (60, 1))) / 2
        means, weights = means_of(scores, are_shares=True), slope_weights(levels)
        score, rating = means.weighted_sum(weights), means.sum_of_elos(np.eye(4), weights)
        covered.append((score.low <= 0.1 <= score.high, rating.low <= true_elo <= rating.high))
    assert (np.mean(covered, axis=0) >= 0.94).all()


@pytest.mark.parametrize("seed", range(8))
def test_the_void_ends_hold_every_result_that_the_void_trials_could_have_had(seed):
    chance = np.random.default_rng(seed)
    scores, weights = chance.integers(0, 5, (12, 3)) / 4, chance.normal(size=3)
    voids = np.zeros(scores.shape, bool)
    voids.flat[chance.choice(scores.size, 5, replace=False)] = True
    found = means_of(scores, voids, are_shares=True).weighted_sum(weights)
    assert found.estimate == pytest.approx(np.ma.array(scores, mask=voids).mean(axis=0) @ weights)
    possible = []
    for results in itertools.product([0, 1], repeat=5):
        scores[voids] = results
        possible.append(means_of(scores, are_shares=True).weighted_sum(weights))
    worst, best = min(possible), max(possible)
    assert (found.void_low, found.void_high) == pytest.approx(
        (min(worst.low, found.low), max(best.high, found.high))
    )
    assert means_of(scores, voids).weighted_sum(weights).at_worst[1:3] == (-np.inf, np.inf)


@pytest.mark.parametrize("pairs", [6, 40])
@pytest.mark.parametrize("sharing", [0, 0.7, 1])
def test_an_effect_is_covered_however_much_the_cells_share(pairs, sharing):
    random = np.random.default_rng(pairs)
    chances, weights = np.repeat([0.7, 0.9], 6), np.repeat([-1, 1], 6) / 6
    covered = 0
    for _ in range(400):
        luck = random.random((2, pairs, 12))
        luck = np.where(random.random((2, pairs, 1)) < sharing, luck[..., :1], luck)
        wide = (luck < chances).mean(axis=0)
        wide[pairs // 2 :, 0] = np.nan  # one cell has fewer pairs
        _, low, high, *_ = means_of(wide, are_shares=True).weighted_sum(weights)
        covered += low <= 0.2 <= high
    assert covered / 400 > 0.91


@pytest.mark.parametrize(
    ("elos", "place"),
    [
        ([0, 120, 240, 300, 390, 395, 405, 411], 4),
        ([0, 60, 120, 180, 240, 300, 360, 420], None),
        ([0, 180, 222, 264, 306, 348, 390, 432], None),  # slower, but far from level
    ],
)
def test_a_trend_levels_off_only_where_little_more_is_gained(elos, place):
    def weighted_sum(weights):
        value, margin = weights @ elos, 10 * np.linalg.norm(weights)
        return Interval(value, value - margin, value + margin)

    found = levelling_off(np.arange(8.0), weighted_sum)
    assert (found and found.place) == place


@pytest.mark.parametrize("truth", [(0.42, 0.02), (0.5, 0.6), (0.97, 0.8)])
def test_a_difference_in_elo_is_covered_and_agrees_with_the_score_near_a_clean_sweep(truth):
    chance, covered = np.random.default_rng(0), []
    for _ in range(300):
        means = means_of(chance.binomial(2, truth, (40, 2)) / 2, are_shares=True)
        if rating := means.sum_of_elos(np.eye(2), [-1, 1]):
            covered.append(rating.low <= np.diff(elo(truth)).item() <= rating.high)
            if means.weighted_sum(np.array([-1.0, 1])).high < -0.1:
                assert rating.high < 0
    assert np.mean(covered) >= 0.94


@pytest.mark.parametrize("samples", [3, 5, 10, 40])
def test_twenty_tests_of_no_effect_err_together_one_time_in_twenty(samples):
    values = np.random.default_rng(samples).normal(size=(4000, 20, samples))
    variances = values.var(axis=2, ddof=1) / samples
    each = simultaneous(students_interval(values.mean(axis=2), variances, 0, samples), 20)
    assert ((each.low > 0) | (each.high < 0)).any(axis=1).mean() == pytest.approx(0.05, abs=0.012)


@pytest.mark.parametrize("samples", [2, 3, 5, 10, 20, 100])
@pytest.mark.parametrize("skew", [0.3, 1, 2])
def test_a_mean_cost_is_covered_at_any_size(samples, skew):
    nodes = np.random.default_rng(samples).lognormal(5, skew, (samples, 3000))
    means, truth = means_of(nodes, are_costs=True).each, np.exp(5 + skew**2 / 2)
    assert np.mean((means.low <= truth) & (truth <= means.high)) >= 0.93


@pytest.mark.parametrize("pairs", [5, 40, 200])
def test_normalised_elo_lies_inside_its_interval_which_covers_the_truth(pairs):
    chance, scores = np.random.default_rng(pairs), np.linspace(0, 1, 5)
    for odds in chance.dirichlet([0.7] * 5, size=10):
        means = means_of(chance.choice(scores, (pairs, 400), p=odds), are_shares=True)
        found = means.normalised_elo()
        spread = odds @ scores**2 - (odds @ scores) ** 2
        truth = (odds @ scores - 0.5) / np.sqrt(2 * spread) * 800 / np.log(10)
        is_finite = np.isfinite(found.estimate)
        assert ((found.low < found.estimate) & (found.estimate < found.high))[is_finite].all()
        assert np.mean((found.low <= truth) & (truth <= found.high)) >= 0.92
