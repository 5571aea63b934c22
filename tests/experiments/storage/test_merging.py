"""Merging a run's shards never loses or doubles a trial, whenever it is stopped or read."""

import errno
import itertools
import os
import shutil
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from analysis import load_run
from analysis.runs import shards
from analysis.runs.format import COLUMNS
from analysis.runs.loading import RunOnDisk
from analysis.runs.manifest import read_manifest
from analysis.runs.trial_ids import id_text
from experiments import run
from experiments.execution import batches, worker
from experiments.execution.drawing import Drawing
from experiments.execution.executors import InProcess
from experiments.storage import merging
from experiments.storage.stored_trials import survey
from experiments.trial_loop import run_trials

STUDIES = {
    "cost": {"kind": "search", "game": "isolation_5x5", "agent": {"depth": [1, 2]}, "repeats": 1},
    "play": {
        "kind": "match",
        "game": "isolation_5x5",
        "agent": {"depth": 2},
        "opponent": {"depth": 1},
        "pairs": 4,
    },
}


class Killed(BaseException):
    pass


def merge_shards(folder):
    manifest = read_manifest(folder)
    stored = survey(folder, manifest)
    run_trials([], InProcess(), Drawing(), folder, manifest, stored, total=0, hang_seconds=60)


def sweep_into(folder, *overrides):
    return run({"studies": STUDIES}, ["ray.workers=0", f"out={folder}", *overrides], report=False)


@pytest.fixture(scope="module")
def unmerged(tmp_path_factory):
    """This run has a shard for each trial."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker, "SLICE_SECONDS", 0)
        patch.setattr(merging, "LARGE_ROWS", 0)
        folder = sweep_into(tmp_path_factory.mktemp("unmerged"))
    assert len(names(folder, "games")) == 4
    return folder


@pytest.fixture
def folder(unmerged, tmp_path):
    return shutil.copytree(unmerged, tmp_path / "run")


@pytest.fixture(scope="module")
def assert_whole(unmerged):
    whole = load_run(unmerged)

    def check(found):
        for frame in COLUMNS:
            pd.testing.assert_frame_equal(found[frame], whole[frame], check_exact=True)

    return check


def names(folder, frame):
    return sorted(path.name for path in (folder / frame).glob("*.parquet"))


def files_by_frame(folder):
    return [len(names(folder, frame)) for frame in COLUMNS]


def rows_in(folder, name):
    return sum(pq.read_metadata(folder / frame / name).num_rows for frame in ("games", "moves"))


def merge_until(folder, last_step):
    """Merge, but make no change to the disk after so many. Say whether the merge finished."""
    steps = itertools.count(1)

    def mortal(change):
        def step(*arguments, **options):
            if next(steps) > last_step:  # so a clean-up fails too, as it would after SIGKILL
                raise Killed
            return change(*arguments, **options)

        return step

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in [(os, "fsync"), (Path, "replace"), (Path, "unlink")]:
            patch.setattr(owner, name, mortal(getattr(owner, name)))
        try:
            merge_shards(folder)
        except Killed:
            return False
    return True


def test_a_finished_run_has_one_shard_of_each_kind(folder, assert_whole):
    manifest = (folder / "manifest.json").read_text()
    sweep_into(folder)
    assert files_by_frame(folder) == [1, 1, 1, 1]
    assert (folder / "manifest.json").read_text() == manifest
    assert_whole(load_run(folder))


@pytest.mark.slow
def test_a_merge_killed_at_any_step_loses_nothing_and_is_finished_by_the_next(
    unmerged, tmp_path, assert_whole
):
    for step in itertools.count():
        folder = shutil.copytree(unmerged, tmp_path / str(step))
        has_finished = merge_until(folder, step)
        assert_whole(load_run(folder))
        merge_shards(folder)
        assert files_by_frame(folder) == [1, 1, 1, 1]
        for frame in COLUMNS:
            (ours,), theirs = (folder / frame).glob("*.parquet"), (unmerged / frame).iterdir()
            assert pq.read_metadata(ours).num_rows == sum(
                pq.read_metadata(path).num_rows for path in theirs
            )
        if has_finished:
            break
    assert step > 20


@pytest.mark.slow
def test_a_reader_sees_every_trial_once_whenever_a_merge_overtakes_it(
    unmerged, tmp_path, assert_whole, monkeypatch
):
    opened_shard = shards.opened_shard
    for moment in itertools.count():
        folder, opens = shutil.copytree(unmerged, tmp_path / str(moment)), itertools.count()

        def overtaken(*arguments, folder=folder, opens=opens, moment=moment):
            if next(opens) == moment:
                merge_shards(folder)
            return opened_shard(*arguments)

        monkeypatch.setattr(shards, "opened_shard", overtaken)
        assert_whole(load_run(folder))
        if len(names(folder, "games")) > 1:
            break
    assert moment > 10


def test_a_listing_that_misses_both_the_old_files_and_the_new_is_made_again(monkeypatch, tmp_path):
    listings = iter([{"1", "2"}, {"1"}, {"3"}, {"3"}])
    monkeypatch.setattr(shards, "_listing", lambda folder: next(listings))
    assert shards.shard_names(tmp_path, "match") == ["3"]


def test_a_report_reads_its_moves_after_their_shards_are_merged(folder):
    report = RunOnDisk(folder)
    trials, key = pd.Index(report.pairs["trial"]), ["moved_first", "ply", "nodes"]
    moves = report.stored["match"].rows_of("moves", trials[0])
    pieces = report.pieces("moves", trials, *key)
    first = next(pieces)
    merge_shards(folder)
    read = pd.concat([first, *pieces]).assign(trial=lambda rows: rows["trial"].map(id_text))
    assert sorted(read.to_numpy().tolist()) == sorted(
        load_run(folder).moves[["trial", *key]].to_numpy().tolist()
    )
    assert report.stored["match"].rows_of("moves", trials[0]) == moves


def test_merged_shards_are_bounded_and_then_left_alone(folder, monkeypatch, assert_whole, contents):
    large = max(rows_in(folder, name) for name in names(folder, "games")) + 1
    monkeypatch.setattr(merging, "LARGE_ROWS", large)
    monkeypatch.setattr(merging, "MOST_PIECES", 2)
    merge_shards(folder)
    assert [rows_in(folder, name) < 2 * large for name in names(folder, "games")] == [True, True]
    assert_whole(load_run(folder))
    before = contents(folder)
    merge_shards(folder)
    assert contents(folder) == before


def test_damaged_and_failed_shards_are_left_for_the_next_run(folder, assert_same_rows, unmerged):
    damaged, failed, *_ = names(folder, "games")
    content = bytearray((folder / "moves" / damaged).read_bytes())
    content[
        content.index(pq.read_table(folder / "games" / damaged)["trial"][0].as_py().encode())
    ] ^= 1
    (folder / "moves" / damaged).write_bytes(content)
    for frame in ("games", "moves"):
        (folder / frame / failed).rename(folder / frame / failed.replace(".", "-failed."))
    merge_shards(folder)
    assert names(folder, "games")[:2] == [damaged, failed.replace(".", "-failed.")]
    assert len(names(folder, "games")) == 3
    sweep_into(folder)
    assert files_by_frame(folder) == [1, 1, 1, 1]
    assert_same_rows(load_run(folder), load_run(unmerged))


def test_a_shard_is_not_deleted_for_a_copy_that_is_damaged(folder, unmerged):
    merge_shards(folder)
    (merged,) = names(folder, "games")
    for frame in ("games", "moves"):
        shutil.copytree(unmerged / frame, folder / frame, dirs_exist_ok=True)
    content = bytearray((folder / "moves" / merged).read_bytes())
    content[content.index(b"play")] ^= 1
    (folder / "moves" / merged).write_bytes(content)
    merge_shards(folder)
    with pytest.warns(UserWarning, match="Damaged"):
        assert len(load_run(folder).games) == 8


def test_a_column_that_this_release_does_not_know_is_kept(folder, assert_whole):
    for name in names(folder, "games")[:2]:
        rows = pq.read_table(folder / "games" / name)
        pq.write_table(rows.append_column("later", pa.array([1, 2])), folder / "games" / name)
    merge_shards(folder)
    stored = [pq.read_table(folder / "games" / name) for name in names(folder, "games")]
    assert sum(len(rows) for rows in stored if "later" in rows.column_names) == 4
    assert_whole(load_run(folder))


def test_a_full_disk_leaves_the_run_whole_and_says_so(folder, monkeypatch, capsys, assert_whole):
    def full(handle):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    merge_shards(folder)
    assert "could not be merged" in capsys.readouterr().err
    assert_whole(load_run(folder))


@pytest.mark.parametrize("trial", ["not an id", "zzzzzzzzzzzzzzzz", None])
def test_a_shard_whose_ids_are_none_of_ours_is_damaged(folder, trial):
    path = folder / "games" / names(folder, "games")[0]
    rows = pq.read_table(path)
    pq.write_table(rows.set_column(1, "trial", pa.array([trial] * 2, pa.string())), path)
    with pytest.warns(UserWarning, match="Damaged"):
        assert len(load_run(folder).games) == 6


def test_small_shards_are_merged_while_the_run_goes_on(tmp_path, monkeypatch, assert_same_rows):
    monkeypatch.setattr(worker, "SLICE_SECONDS", 0)
    monkeypatch.setattr(merging, "MOST_PIECES", 3)
    counts, run_batch = [], batches.run_batch
    monkeypatch.setattr(
        batches,
        "run_batch",
        lambda batch: counts.append(len(names(tmp_path / "a", "games"))) or run_batch(batch),
    )
    folder = sweep_into(tmp_path / "a", "studies.play.pairs=12")
    assert (len(counts), max(counts), files_by_frame(folder)) == (14, 2, [1, 1, 1, 1])
    monkeypatch.undo()
    assert_same_rows(
        load_run(folder), load_run(sweep_into(tmp_path / "b", "studies.play.pairs=12"))
    )
