"""Error rates and coverage, on a match whose true result is worked out exactly."""

import functools
import itertools
from statistics import fmean

import pytest

from analysis.stats.elo import elo
from analysis.tables.summaries import study_table

MATCH = "game=tictactoe agent.depth=1 opponent.depth=2"
BLIND = "agent.evaluator=zero opponent.evaluator=zero"
LINES = [{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6}, {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6}]


def winning_cells(stones, free):
    return [cell for cell in free if any(line <= stones | {cell} for line in LINES)]


@functools.cache
def expected(mover, other, depth):
    """The mover's mean score. Depth 1 takes a win, depth 2 also blocks one, and ties are random."""
    free = set(range(9)) - mover - other
    if not free or winning_cells(mover, free):
        return 1.0 if free else 0.5
    safe = [cell for cell in free if not winning_cells(other, free - {cell})]
    choices = (safe or free) if depth == 2 else free
    return fmean(1 - expected(other, mover | {cell}, 3 - depth) for cell in choices)


TRUE_SCORE = fmean(
    (expected(*sides, 1) + 1 - expected(*sides, 2)) / 2
    for sides in itertools.permutations([frozenset([cell]) for cell in range(9)], 2)
)


def cells(rows_of, words):
    run = rows_of("matches", f"{MATCH} {words}")
    return study_table(run, *run.studies)


@pytest.mark.slow
def test_intervals_cover_the_true_score(rows_of):
    table = cells(rows_of, f"{BLIND} pairs=36 seed=range(0,120)")
    assert table["score"].mean() == pytest.approx(TRUE_SCORE, abs=0.01)
    assert ((table["score_low"] < TRUE_SCORE) & (table["score_high"] > TRUE_SCORE)).mean() > 0.9


@pytest.mark.slow
@pytest.mark.parametrize(("offsets", "error"), [((0, 90), "stronger"), ((-90, 0), "not stronger")])
def test_a_sequential_test_errs_at_walds_rate(rows_of, offsets, error):
    elo0, elo1 = (round(elo(TRUE_SCORE)) + offset for offset in offsets)
    table = cells(rows_of, f"{BLIND} pairs=1500 seed=range(0,80) sprt.elo0={elo0} sprt.elo1={elo1}")
    assert "undecided" not in set(table["sprt"])
    assert (table["sprt"] == error).sum() <= 9  # at 5%, ten or more has a chance of 0.7%


def test_pairs_that_repeat_by_chance_count(rows_of):
    table = cells(
        rows_of,
        "agent.table_mb=1 opponent.table_mb=1 "
        "pairs=3000 seed=range(1,5) sprt.elo0=-180 sprt.elo1=-160",
    )
    assert set(table["sprt"]) == {"not stronger"}
    assert table["samples"].equals(table["pairs"])
