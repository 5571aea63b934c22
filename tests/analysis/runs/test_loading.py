"""A report and a notebook read a run folder alike."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from analysis import load_run, summarize
from analysis.runs import early_releases
from analysis.runs.format import COLUMNS, RunFolderError
from analysis.runs.loading import open_run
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


@pytest.mark.parametrize("frame", COLUMNS)
def test_a_report_sees_the_columns_and_values_that_a_notebook_does(frame):
    loaded, on_disk = load_run(FORMAT_1), open_run(FORMAT_1)
    assert as_lists(on_disk[frame]) == as_lists(loaded[frame])
    assert as_lists(on_disk.of_studies(["play"])[frame]) == as_lists(
        loaded.of_studies(["play"])[frame]
    )


def test_any_column_of_the_moves_can_be_read_alone():
    loaded, on_disk = load_run(FORMAT_1), open_run(FORMAT_1)
    key = ["trial", "moved_first", "ply"]
    for column in loaded.moves.columns.difference(key):
        ours, theirs = (
            run.columns("moves", *key, column).sort_values(key, ignore_index=True)
            for run in (on_disk, loaded)
        )
        assert as_lists(ours) == as_lists(theirs)
    assert on_disk.of_studies(["cost"]).columns("moves", "nodes").empty


def test_no_setting_or_counter_of_the_first_release_has_changed():
    assert early_releases.SETTINGS.items() <= settings_table().items()
    assert set(early_releases.COUNTERS) <= set(COUNTERS)


def test_rows_written_before_a_setting_existed_have_its_default(tmp_path):
    def add_setting(manifest):
        manifest["factors"]["search"]["agent_reductions"] = "int"
        entry = {"type": "int", "default": 3, "changes_value": True}
        manifest["settings"] = early_releases.SETTINGS | {"agent_reductions": entry}

    assert set(load_run(with_manifest(tmp_path, add_setting)).searches["agent_reductions"]) == {3}


def test_a_new_counter_reaches_the_tables_through_the_manifest(tmp_path):
    counters = {"counters": [*early_releases.COUNTERS, "reductions"]}
    run = load_run(with_manifest(tmp_path, lambda manifest: manifest.update(counters)))
    assert "reductions" in run.moves
    assert "reductions" in study_table(run, "cost")
    pd.testing.assert_frame_equal(
        summarize(run.searches.assign(mine=1)).drop(columns="study"), study_table(run, "cost")
    )


@pytest.mark.parametrize(
    "change",
    [
        {"counters": ["nodes"]},
        {"counters": 3},
        {"settings": {"agent_depth": {"type": "int", "default": [], "changes_value": True}}},
        {"settings": {"agent_depth": None}},
    ],
)
def test_a_manifest_with_a_damaged_table_is_refused(tmp_path, change):
    with pytest.raises(RunFolderError, match="damaged"):
        load_run(with_manifest(tmp_path, lambda manifest: manifest.update(change)))
