import numpy as np
import pytest
from scipy import stats

from analysis.stats.cell_means import CellMeans
from analysis.stats.intervals import Interval
from analysis.stats.levelling import levelling_off
from analysis.stats.matches import score_interval


def means_of(wide, **options):
    """`wide` has a row for each block, and a column for each cell."""
    blocks, cells = np.indices(wide.shape)
    kept = ~np.isnan(wide)
    return CellMeans(cells[kept], blocks[kept], wide[kept], np.zeros(wide.shape[1]), **options)


def test_two_cells_of_the_same_blocks_get_students_paired_interval():
    wide = np.random.default_rng(0).normal(size=(12, 2)) + np.arange(12)[:, None]
    expected = stats.ttest_rel(wide[:, 1], wide[:, 0]).confidence_interval()
    assert means_of(wide).weighted_sum(np.array([-1.0, 1]))[1:] == pytest.approx(tuple(expected))


def test_a_lone_cell_of_scores_gets_the_interval_of_its_match():
    scores = np.array([[0.0], [0.5], [0.5], [1], [1], [1]])
    found = means_of(scores, are_shares=True).weighted_sum(np.ones(1))
    assert found == pytest.approx(score_interval([1, 0, 2, 0, 3]))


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
        _, low, high = means_of(wide, are_shares=True).weighted_sum(weights)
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
