"""Rows give the same numbers however a user has joined, sorted, indexed or saved them."""

import dataclasses
import io

import pandas as pd
import pytest

from analysis import Tournament, check_claims, plot, summarize
from analysis.runs.factors import plain_rows


def through_csv(rows):
    return pd.read_csv(io.StringIO(rows.to_csv()))


def in_halves(rows):
    """As from two runs, each of which numbers its own rows from 0."""
    return pd.concat([rows[half::2].reset_index(drop=True) for half in (1, 0)])


HANDLINGS = {
    "joined": in_halves,
    "shuffled": lambda rows: rows.sample(frac=1, random_state=0),
    "sorted": lambda rows: rows.sort_values(["trial"], ascending=False),
    "indexed": lambda rows: rows.set_index(["study", "trial"]),
    "labelled": lambda rows: rows.set_index("trial", drop=False),
    "doubled": lambda rows: pd.concat([rows, rows]),
    "csv": through_csv,
}
STUDIES = {
    "games": (
        "matches",
        "game=connect4 agent.depth=1,2,4 opponent.depth=2 opening_plies=1 pairs=9",
    ),
    "searches": (
        "searches",
        "agent.algorithm=minimax agent.depth=1,2,4 opening_plies=0,2 judge=true repeats=12",
    ),
}


@pytest.fixture(scope="module", params=STUDIES)
def frame_and_run(rows_of, request):
    return request.param, rows_of(*STUDIES[request.param])


def drawn(rows):
    return [
        points.get_offsets().tolist()
        for figure in plot(rows)
        for axes in figure.axes
        for points in axes.collections
    ]


@pytest.mark.parametrize("handled", HANDLINGS.values(), ids=HANDLINGS)
def test_tables_figures_and_verdicts(frame_and_run, handled):
    frame, run = frame_and_run
    rows = handled(run[frame])
    expected, found = (plain_rows(summarize(given)) for given in (run[frame], rows))
    assert found == list(map(pytest.approx, expected))
    assert drawn(rows) == drawn(run[frame])
    claims = check_claims(run)
    assert claims
    assert repr(check_claims(dataclasses.replace(run, **{frame: rows}))) == repr(claims)


def test_a_tournament(rows_of):
    agents = {"chance": "random", "shallow": {"depth": 1}, "deep": {"depth": 3}}
    run = rows_of({"studies": {"t": {"kind": "tournament", "agents": agents, "pairs": 6}}})
    expected = Tournament(run.games, run.moves)
    for name, handled in HANDLINGS.items():
        found = Tournament(
            handled(run.games), run.moves if name == "doubled" else handled(run.moves)
        )
        pd.testing.assert_frame_equal(found.standings, expected.standings, check_dtype=False)
        pd.testing.assert_frame_equal(found.results, expected.results, check_dtype=False)


def test_rows_that_cannot_be_read_rightly_are_refused_or_remarked_on(rows_of):
    games = rows_of(*STUDIES["games"]).games
    with pytest.raises(ValueError, match="twice, with different results"):
        summarize(pd.concat([games, games.assign(score=1 - games["score"])]))
    labelled = pd.concat([games.assign(run="a"), games])
    assert summarize(labelled)["pairs"].tolist() == [9] * 6
    with pytest.warns(UserWarning, match="Left out: 1 game without"):
        assert summarize(games[1:])["pairs"].tolist() == [8, 9, 9]
    with pytest.raises(ValueError, match="give a run from load_run"):
        check_claims(games)
