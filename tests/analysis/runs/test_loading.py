"""A report and a notebook read a run folder alike."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analysis import load_run, summarize
from analysis.runs import compact, early_releases
from analysis.runs.format import RunFolderError
from analysis.runs.loading import RunOnDisk
from analysis.runs.trial_ids import id_text
from analysis.tables.summaries import study_table
from experiments.storage.manifest import settings_table
from search.result import COUNTERS

FORMAT_1 = Path(__file__).parents[2] / "data/run-format-1"


def as_lists(rows):
    """Compare values, whatever type holds them."""
    return json.loads(rows.astype(object).to_json(orient="split", double_precision=15))


def with_manifest(tmp_path, change):
    folder = shutil.copytree(FORMAT_1, tmp_path / "run")
    manifest = json.loads((folder / "manifest.json").read_text())
    change(manifest)
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def with_ids(rows):
    return rows.assign(trial=rows["trial"].map(id_text))


@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_1.with_name("run-second-release")])
def test_a_report_sees_the_searches_and_pairs_that_a_notebook_does(folder):
    loaded, on_disk = load_run(folder), RunOnDisk(folder)
    for studies in (list(loaded.studies), list(loaded.studies)[1:2]):
        ours, theirs = on_disk.of_studies(studies), loaded.of_studies(studies)
        assert as_lists(with_ids(ours.searches)) == as_lists(theirs.searches)
        same = ours.pairs.columns.drop(["opening", "sample"])
        assert as_lists(with_ids(ours.pairs)[same])["data"] == as_lists(theirs.pairs[same])["data"]
        samples = (pd.factorize(run.pairs["sample"])[0].tolist() for run in (ours, theirs))
        assert next(samples) == next(samples)


def test_any_column_of_the_moves_can_be_read_alone():
    loaded, on_disk = load_run(FORMAT_1), RunOnDisk(FORMAT_1)
    key, trials = ["trial", "moved_first", "ply"], pd.Index(on_disk.pairs["trial"][::2])
    chosen = loaded.moves[loaded.moves["trial"].isin(trials.map(id_text))]
    for column in loaded.moves.columns.difference(key):
        read = with_ids(pd.concat(on_disk.pieces("moves", trials, *key[1:], column)))
        ours, theirs = (
            rows[[*key, column]].sort_values(key, ignore_index=True) for rows in (read, chosen)
        )
        assert as_lists(ours) == as_lists(theirs)
    assert not list(on_disk.pieces("moves", pd.Index(on_disk.searches["trial"]), "nodes"))


def test_no_setting_or_counter_of_the_first_release_has_changed():
    assert early_releases.SETTINGS.items() <= settings_table().items()
    assert set(early_releases.COUNTERS) <= set(COUNTERS)


def test_rows_written_before_a_key_existed_have_its_default_even_in_another_run(tmp_path):
    def add_key(manifest):
        manifest["factors"]["search"]["agent_reductions"] = "int"
        entry = {"type": "int", "default": 3, "changes_value": True}
        manifest["settings"] = early_releases.SETTINGS | {"agent_reductions": entry}

    searches = load_run([FORMAT_1, with_manifest(tmp_path, add_key)]).searches
    assert (searches["run"].nunique(), set(searches["agent_reductions"])) == (2, {3})


def test_the_trials_of_a_copied_shard_count_once(tmp_path, assert_same_rows):
    folder = shutil.copytree(FORMAT_1, tmp_path / "run")
    for shard in list(folder.glob("*/*.parquet")):
        shutil.copy(shard, shard.with_name(f"9{shard.name}"))
    assert_same_rows(load_run(folder), whole := load_run(FORMAT_1))
    report = RunOnDisk(folder)
    moves = report.pieces("moves", pd.Index(report.pairs["trial"]), "nodes")
    assert (report.trials_done, sum(map(len, moves))) == (whole.trials_done, len(whole.moves))


def test_games_whose_moves_are_damaged_are_left_out_even_if_no_move_is_loaded(tmp_path):
    folder = shutil.copytree(FORMAT_1, tmp_path / "run")
    for shard in (folder / "moves").iterdir():
        shard.write_bytes(shard.read_bytes()[:-20])
    with pytest.warns(UserWarning, match="Damaged, and left out: moves"):
        assert load_run(folder, columns=["score"]).games.empty


def test_a_new_counter_reaches_the_tables_through_the_manifest(tmp_path):
    counters = {"counters": [*early_releases.COUNTERS, "reductions"]}
    run = load_run(with_manifest(tmp_path, lambda manifest: manifest.update(counters)))
    assert "reductions" in run.moves
    assert "reductions" in study_table(run, "cost")
    pd.testing.assert_frame_equal(
        summarize(run.searches.assign(mine=1)).drop(columns="study"),
        study_table(run, "cost"),
        check_like=True,
    )


@pytest.mark.parametrize(
    "change",
    [
        {"counters": ["nodes"]},
        {"counters": 3},
        {"settings": {"agent_depth": {"type": "int", "default": [], "changes_value": True}}},
        {"settings": {"agent_depth": None}},
        {"settings": {"agent_depth": {"type": "int", "default": "3", "changes_value": True}}},
        {"name": ["a", "list"]},
        {"machines": [{"host": "with no cpu"}]},
        {"format": True},
        {"factors": {"search": {"game": "pickle"}, "match": {}}},
        {"studies": {}},
    ],
)
def test_a_manifest_with_a_damaged_table_is_refused(tmp_path, change):
    with pytest.raises(RunFolderError, match="damaged"):
        load_run(with_manifest(tmp_path, lambda manifest: manifest.update(change)))


@pytest.mark.parametrize("seed", range(5))
def test_rows_taken_compactly_are_those_that_pandas_takes(seed, monkeypatch):
    monkeypatch.setattr(compact, "FEW_ROWS", 0)
    folder, chance = FORMAT_1.with_name("run-second-release"), np.random.default_rng(seed)
    on_disk, loaded = RunOnDisk(folder), load_run(folder)
    for rows in (on_disk.searches, on_disk.pairs, loaded.searches, loaded.pairs):
        start = chance.integers(len(rows) - 9)
        for places in (chance.permutation(len(rows))[:20], np.arange(start, start + 9)):
            pd.testing.assert_frame_equal(compact.taken(rows, places), rows.iloc[places])
