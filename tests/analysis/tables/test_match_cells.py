"""A table counts all its matches at once, and must give each what it would get alone."""

import numpy as np
import pytest

from analysis.runs.pairing import pairs_of
from analysis.tables.summaries import cell_table, left_out
from experiments.planning.traits import declared_traits


@pytest.fixture(scope="module")
def played(rows_of):
    """With one ply of opening many pairs are replays, and some are made to end badly."""
    words = "game=tictactoe agent.depth=1,2,3,4 opponent.depth=2 opening_plies=1 pairs=14"
    games = rows_of("matches", words).games.astype({"fault_side": object})
    depth, pair = games["agent_depth"], games["pair"]
    games.loc[(depth == 1) & (pair == 0) & games["moved_first"], "ending"] = "guard"
    games.loc[(depth == 2) & (pair < 2), ["ending", "fault_side"]] = "forfeit", "agent"
    games.loc[(depth == 2) & (pair == 2), ["ending", "fault_side"]] = "forfeit", "opponent"
    games.loc[depth == 3, "ending"] = "error"
    return pairs_of(games, declared_traits())


def test_each_cell_has_the_numbers_of_its_own_games(played):
    for cell in cell_table(played, []).to_dict("records"):
        rows = played[played["agent_depth"] == cell["agent_depth"]]
        pairs = rows.dropna(subset="score")
        alone = cell_table(rows, []).iloc[0].dropna().to_dict()
        assert {name: cell[name] for name in alone} == pytest.approx(alone)
        assert left_out(rows) == {"cut_short": cell["cut_short"], "failed": cell["failed"]}
        assert (cell["pairs"], cell["samples"]) == (len(pairs), pairs["sample"].nunique())
        if len(scores := pairs["score"]):
            lead = (scores.mean() - 0.5) / np.sqrt(2 * scores.var(ddof=0))
            assert [cell["score"], cell["nelo"]] == pytest.approx(
                [scores.mean(), lead * 800 / np.log(10)]
            )
        assert cell["wins"] + cell["draws"] + cell["losses"] == 2 * len(pairs)


def test_forfeits_are_counted_in_their_own_cell(played):
    table = cell_table(played, [])
    assert table["forfeits"].tolist() == [0, 4, 0, 0]
    assert table["forfeit_wins"].tolist() == [0, 2, 0, 0]
