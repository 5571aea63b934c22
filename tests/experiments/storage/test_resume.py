"""Finished work is never lost, and never counted twice."""

import errno
import fcntl
import os
import shutil
import signal
import stat
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq
import pytest

from analysis import load_run
from analysis.runs.loading import read_run
from experiments import resuming, run, surveying
from experiments.execution import batches, worker
from experiments.storage import merging
from experiments.storage.run_folder import locked

SMALL = "game=isolation_5x5 opening_plies=2 ray.workers=0"


def shards(folder):
    return sorted(Path(folder).glob("searches/*.parquet"))


@pytest.fixture
def many_shards(monkeypatch):
    monkeypatch.setattr(worker, "SLICE_SECONDS", 0)
    monkeypatch.setattr(merging, "LARGE_ROWS", 0)


@pytest.mark.slow
def test_a_driver_killed_at_any_moment_goes_on_to_the_rows_of_an_unbroken_run(
    start, held_sweep, survivors, rows_of, assert_same_rows, tmp_path
):
    overrides, release = held_sweep
    command, folder, kept = f"run searches {overrides} ray.workers=2 out=a", tmp_path / "a", set()
    for moment, how in [
        ("Ray is starting", signal.SIGINT),
        ("a shard is written", signal.SIGKILL),
        ("a shard is written", signal.SIGINT),
        ("a shard is written", signal.SIGTERM),
    ]:
        before, driver = len(shards(folder)), start(command)
        if moment == "Ray is starting":
            driver.wait_until(
                lambda started=driver: any("raylet" in p.name() for p in started.family())
            )
        else:
            driver.wait_until(lambda before=before: len(shards(folder)) > before)
        family = driver.family()
        (os.killpg if how == signal.SIGINT else os.kill)(driver.process.pid, how)
        code, output = driver.finish()
        if how != signal.SIGKILL:
            assert (code, "run the same command again" in output, "Traceback" in output) == (
                130,
                True,
                False,
            )
        assert not survivors(family)
        stored = set(read_run(folder).searches["trial"])
        assert kept <= stored
        kept = stored
    with pytest.warns(UserWarning, match=f"holds {len(kept):,} of its 3,000 trials"):
        load_run(folder)

    release()
    code, output = start(command).finish()
    assert (code, f"{len(kept):,} of them done before" in output) == (0, True)
    assert_same_rows(load_run(folder), rows_of("searches", overrides))


def test_two_runs_cannot_write_one_folder(start, held_sweep, plylab):
    command = f"run searches {held_sweep[0]} ray.workers=0 out=a"
    start(command).wait_until(Path("a/config.yaml").exists)
    code, _, err = plylab(command)
    assert (code, "another run is writing" in err) == (2, True)


@pytest.mark.parametrize("failing_write", [3, 4])
def test_a_full_disk_loses_nothing(
    plylab, rows_of, assert_same_rows, many_shards, monkeypatch, failing_write
):
    overrides, writes, fsync = f"{SMALL} agent.depth=3 repeats=5", [], os.fsync

    def filling(handle):
        writes.append(handle)
        if len(writes) > failing_write + 1:
            raise OSError(errno.ENOSPC, "No space left on device")
        fsync(handle)

    with monkeypatch.context() as disk:
        disk.setattr(os, "fsync", filling)
        code, _, err = plylab(f"run searches {overrides} out=a")
    assert (code, "No space left" in err, "run the same command again" in err) == (1, True, True)
    report = plylab("report a").out
    assert "Unfinished: the run holds 1 of its 5 trials" in report
    assert "Damaged" not in report
    assert len(shards("a")) == 1  # other tools take any such file for a whole shard
    assert plylab(f"run searches {overrides} out=a").code == 0
    assert_same_rows(load_run("a"), rows_of("searches", overrides))


@pytest.mark.parametrize("table", ["searches", "iterations"])
@pytest.mark.parametrize("harm", ["truncated", "flipped"])
def test_a_damaged_shard_is_named_and_run_again(plylab, assert_same_rows, many_shards, table, harm):
    command = f"run searches {SMALL} agent.depth=3 repeats=3 out=a"
    plylab(command)
    whole, shard = load_run("a"), Path("a") / table / shards("a")[1].name
    data = bytearray(shard.read_bytes())
    data[data.index(whole.searches["trial"].iat[1].encode()) + 3] ^= 1
    shard.write_bytes(data if harm == "flipped" else data[: len(data) // 2])
    with pytest.warns(UserWarning, match=f"Damaged, and left out: {table}/{shard.name}"):
        assert len(load_run("a").searches) == 2
    code, _, err = plylab(command)
    assert (code, str(shard) in err, "2 of them done before" in err) == (0, True, True)
    assert_same_rows(load_run("a"), whole)


def test_a_copied_shard_counts_once(plylab, assert_same_rows):
    plylab(f"run searches {SMALL} agent.depth=3 repeats=3 out=a")
    whole = load_run("a")
    (shard,) = shards("a")
    for table in ("searches", "iterations"):
        shutil.copy(f"a/{table}/{shard.name}", f"a/{table}/{shard.stem} (copy).parquet")
    assert_same_rows(load_run("a"), whole)
    assert plylab("report a").code == 0
    assert pd.read_csv("a/tables/searches.csv")["searches"].tolist() == [3]


def test_a_wider_grid_runs_only_the_new_trials(plylab, rows_of, assert_same_rows):
    plylab(f"run matches {SMALL} agent.depth=2 opponent=greedy pairs=3 out=a")
    wider = f"{SMALL} game=isolation_5x5,incremental agent.depth=1,2 opponent=greedy pairs=5"
    wider += " agent.params.noise=0.5"
    code, _, err = plylab(f"run matches {wider} out=a")
    assert (code, "20 trials, 3 of them done before" in err) == (0, True)
    assert_same_rows(load_run("a"), rows_of("matches", wider))


def test_any_other_change_is_refused_by_name_and_harms_nothing(plylab, contents):
    Path("mine.py").write_text("def score(game, state):\n    return len(str(state))\n")
    Path("start.txt").write_text("a1\nb2\n")
    command = "run searches positions=start.txt agent.depth=1,2 agent.evaluator=mine.py:score"
    command += " repeats=2 ray.workers=0 out=a"
    plylab(command)
    before = contents("a")

    def refusal(change=""):
        code, _, err = plylab(f"{command} {change}")
        assert (code, contents("a") == before) == (2, True)
        return err

    assert "agent.depth was 1,2 and is now 2,3" in refusal("agent.depth=2,3")
    assert "seed was 0 and is now 1" in refusal("seed=1")
    assert "repeats was 2 and is now 1" in refusal("repeats=1")
    assert "agent.nodes was unset and is now 50" in refusal("agent.nodes=50")
    Path("start.txt").write_text("a1\nc3\n")
    assert "positions have changed" in refusal()
    Path("start.txt").write_text("a1\nb2\n")
    Path("mine.py").write_text("def score(game, state):\n    return 1\n")
    assert "mine.py has been edited" in refusal()


def test_a_shuffled_file_cannot_grow_and_is_told_why(plylab):
    command = "run matches positions=book.txt shuffle_positions=true pairs=3 ray.workers=0 out=a"
    Path("book.txt").write_text("a1\nb2\nc3\n")
    plylab(command)
    Path("book.txt").write_text("a1\nb2\nc3\na2\na3\nb1\nb3\nc1\nc2\n")
    code, _, err = plylab(command)
    assert (code, "with shuffle_positions so has their order" in err) == (2, True)


def test_a_run_without_a_report_tells_of_stored_trials_that_were_cut_short(tmp_path, capsys):
    words = ["agent.depth=1,9", "guard.nodes=50", "ray.workers=0", f"out={tmp_path}/a"]
    for _ in range(2):
        run("searches", words, report=False)
        assert "Cut short by guard.nodes: 1 of 2" in capsys.readouterr().err


@pytest.mark.slow
def test_workers_survey_a_large_run_and_find_its_trials(
    plylab, many_shards, monkeypatch, assert_same_rows
):
    command = f"run searches {SMALL} agent.depth=2,3 repeats=6 out=a"
    plylab(command)
    whole, (flipped, lost, *_) = load_run("a"), shards("a")[3:]
    flipped.write_bytes(flipped.read_bytes()[:-1] + b"?")
    Path("a/iterations", lost.name).unlink()
    monkeypatch.setattr(surveying, "BYTES_A_JOB", 30_000)
    monkeypatch.setattr(resuming, "IDS_A_JOB", 4)
    monkeypatch.setattr(surveying, "survey", lambda *_: pytest.fail("the driver surveyed it"))
    code, _, err = plylab(f"{command} ray.workers=1")
    assert (code, "10 of them done before" in err, err.count("is damaged")) == (0, True, 2)
    assert_same_rows(load_run("a"), whole)


def test_a_second_writer_that_no_lock_stops_destroys_nothing(
    plylab, many_shards, monkeypatch, rows_of, assert_same_rows
):
    overrides, run_batch = f"{SMALL} agent.depth=3", worker.run_batch
    monkeypatch.setattr(fcntl, "flock", lambda *_: None)  # as on a host with locks of its own
    monkeypatch.setattr(merging, "LARGE_ROWS", 4)

    def meanwhile(batch):
        monkeypatch.setattr(batches, "run_batch", run_batch)
        run("searches", [*overrides.split(), "repeats=9", "out=a"], report=False)
        return run_batch(batch)

    monkeypatch.setattr(batches, "run_batch", meanwhile)
    run("searches", [*overrides.split(), "repeats=5", "out=a"], report=False)
    assert_same_rows(load_run("a"), rows_of("searches", f"{overrides} repeats=9"))


def test_the_lock_is_on_a_file_that_is_open_for_writing(tmp_path, monkeypatch):
    """Only such a lock reaches the other hosts of NFS or Lustre."""
    locks = []
    monkeypatch.setattr(
        fcntl,
        "flock",
        lambda handle, _: locks.append(
            (os.fstat(handle).st_mode, fcntl.fcntl(handle, fcntl.F_GETFL))
        ),
    )
    with locked(tmp_path):
        ((mode, flags),) = locks
    assert (stat.S_ISREG(mode), flags & os.O_ACCMODE, list(tmp_path.iterdir())) == (
        True,
        os.O_RDWR,
        [],
    )


def test_other_tools_read_a_grown_runs_folders_whole(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text("def score(game, state, w=1): return len(str(state)) * w")
    words = [
        *SMALL.split(),
        "agent.depth=1",
        "agent.evaluator=mine.py:score",
        "opponent=greedy",
        "pairs=2",
        "out=a",
    ]
    for more in (
        ["agent.params.w=1"],
        ["agent.params.w=1,1.6", "game=isolation_5x5,tictactoe", "adjudicate.plies=null,6"],
    ):
        run("matches", [*words, *more], report=False)
    for frame in ("games", "moves"):
        assert len({tuple(pq.read_schema(file)) for file in Path("a", frame).iterdir()}) == 1
        rows, ours = pd.read_parquet(f"a/{frame}"), load_run("a")[frame]
        assert (list(rows), len(rows)) == (list(ours), len(ours))
        assert set(rows["agent_params_w"]) == {1, 1.6}


def test_a_report_leaves_nothing_stale_and_no_option_overwrites_a_runs_files(plylab, contents):
    plylab(f"run matches {SMALL} agent.depth=1,2 opponent=greedy pairs=3 out=a")
    Path("a/figures/matches.mine.png").write_text("the user's own")
    plain = set(contents("a"))
    assert plylab("report a --latex").code == 0
    assert Path("a/tables/matches.tex") in set(contents("a")) - plain
    assert plylab("report a").code == 0
    assert set(before := contents("a")) == plain
    for command in [
        "tree --html a/report.html",
        "replay a --html a/tables/../report.html",
        "export a a/tables/matches.csv",
        f"export a {next(Path('a/games').iterdir())}",
        "run searches out=a/games/more",
        "report a a --out a/feedback",
        "tree --html a/config.yaml",
        "run searches out=~runs/x",
        "run ~runs/x.yaml",
        "run searches positions=~runs/x",
        "search agent.evaluator=~runs/x.py:f",
    ]:
        assert (plylab(command).code, contents("a") == before) == (2, True), command
    assert plylab("export a a/games.csv").code == 0
