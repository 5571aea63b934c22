"""`load_run` can take some studies or columns, and gives what a whole load has of them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from analysis import Tournament, check_claims, load_run
from analysis.runs.conversion import to_frame
from analysis.runs.format import COLUMNS
from experiments import run

FORMAT_1 = Path(__file__).parents[2] / "data/run-format-1"


@pytest.fixture(scope="module")
def whole():
    return load_run(FORMAT_1)


def test_one_study_is_loaded_as_a_finished_run_of_its_own(whole):
    play = load_run(FORMAT_1, studies=["play"])
    assert list(play.studies) == ["play"]
    assert play.searches.empty
    assert play.iterations.empty
    pd.testing.assert_frame_equal(play.games, whole.games)
    pd.testing.assert_frame_equal(play.moves, whole.moves)
    assert set(check_claims(play)) <= set(check_claims(whole))


def test_a_study_is_picked_out_of_the_shards_that_it_shares(tmp_path):
    studies = {
        name: {"kind": "search", "game": "uniform", "agent": {"depth": depth}, "repeats": 2}
        for name, depth in [("shallow", 1), ("deep", 2)]
    }
    hypotheses = {"few": {"study": "shallow", "measure": "nodes", "at_most": 100}}
    config = {"studies": studies, "hypotheses": hypotheses}
    folder = run(config, ["ray.workers=0", f"out={tmp_path}"], report=False)
    deep = load_run(folder, studies="deep")
    assert deep.searches["study"].tolist() == ["deep", "deep"]
    assert set(deep.iterations["trial"]) == set(deep.searches["trial"])
    assert "few" not in check_claims(deep)


@pytest.mark.parametrize("frame", COLUMNS)
def test_chosen_columns_have_the_order_and_types_of_a_whole_load(whole, frame):
    columns = [name for name in ("agent_depth", "nodes", "start_key") if name in whole[frame]]
    chosen = load_run(FORMAT_1, columns=["nodes", "start_key", "agent_depth"])
    pd.testing.assert_frame_equal(chosen[frame], whole[frame][["study", "trial", *columns]])


def test_the_moves_are_loaded_only_for_a_column_of_their_own(whole):
    assert load_run(FORMAT_1, columns=["score", "pair", "agent_depth"]).moves.shape == (0, 0)
    chosen = load_run(FORMAT_1, columns=["moves.nodes", "pair"])
    assert list(chosen.moves) == ["study", "trial", "pair", "nodes"]
    assert len(chosen.moves) == len(whole.moves)
    assert "nodes" not in chosen.searches


def test_a_decided_test_is_not_unfinished_for_want_of_its_columns(tmp_path):
    words = "game=isolation_5x5 agent.depth=4 opponent=random sprt.elo1=200 pairs=1000"
    folder = run("matches", [*words.split(), "ray.workers=0", f"out={tmp_path}"], report=False)
    chosen = load_run(folder, columns=["score"])
    assert chosen.trials_done == chosen.trials_planned < 1000


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"studies": ["paly"]}, "no study 'paly'; did you mean play"),
        ({"studies": []}, "one or more names"),
        ({"columns": ["scroe"]}, "no column 'scroe'; did you mean score"),
        ({"columns": ["agent.depth"]}, "did you mean agent_depth"),
        ({"columns": ["games.plys"]}, "games has no column 'plys'"),
        ({"columns": ["mvoes.nodes"]}, "no frame 'mvoes'; did you mean moves"),
        ({"columns": [3]}, "one or more names"),
    ],
)
def test_an_unknown_name_is_refused_with_a_suggestion(choice, message):
    with pytest.raises(ValueError, match=message):
        load_run(FORMAT_1, **choice)


def test_a_change_to_one_value_of_a_loaded_frame_reaches_no_other():
    searches = load_run(FORMAT_1).searches
    for name, value in {"game": "x", "table_hits": 5, "agent_nodes": 5, "nodes": -1}.items():
        searches.loc[0, name] = value
        assert (searches[name] == value).sum() == 1
    with pytest.raises(ValueError, match="read-only"):
        searches["nodes_by_ply"].iat[0][0] = 7


@pytest.mark.parametrize("lists", [[["a"], None, ["a"], []], [[], [""], ["a b"], ["a", "b"]]])
def test_only_equal_lists_are_shared(lists):
    loaded = to_frame([pa.table({"pv": lists})], ["pv"], {}, compact=False)["pv"]
    assert [row.tolist() if isinstance(row, np.ndarray) else row for row in loaded] == lists


def test_analyses_refuse_a_run_that_lacks_columns():
    chosen = load_run(FORMAT_1, columns=["score", "nodes"])
    with pytest.raises(ValueError, match="without `columns`"):
        check_claims(chosen)
    with pytest.raises(ValueError, match="all their columns"):
        Tournament(chosen.games.assign(agent_name="a", opponent_name="b"), chosen.moves)
