"""A simulation: the real driver, writing to the real disk, is fed by stand-ins for Ray's workers.

A stand-in takes no CPU. It waits for as long as its job would take, and then returns real encoded
rows that were made beforehand. The driver is charged a fixed time for each job in place of Ray's.
"""

import bisect
import contextlib
import heapq
import pickle
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
from measuring import Row

from experiments.config.loading import load_experiment
from experiments.execution import worker
from experiments.execution.drawing import Drawing
from experiments.execution.on_ray import OnRay
from experiments.formats.shard_bytes import merged
from experiments.planning.trial_plan import Span, assignment
from experiments.planning.trial_sources import DoneBefore, whole_grid
from experiments.storage.manifest import new_manifest
from experiments.storage.stored_trials import Stored
from experiments.trial_loop import run_trials

MATCH = "game=isolation agent.depth=3 opponent.depth=2 seed=range(0,8)"
SECONDS_A_PAIR, SECONDS_A_MERGED_ROW, RAYS_SECONDS_A_JOB = 1e-3, 1.5e-6, 1e-3
SECONDS_OF_WORK = 40


class StandInRay:
    """It has the few functions of Ray's that an executor calls."""

    exceptions = SimpleNamespace()

    def __init__(self, workers, shards):
        self._free_at, self._shards = [0.0] * workers, shards
        self._sizes = sorted(shards)
        self.began, self.busy_seconds, self.most_files, self.most_bytes = None, 0.0, 0, 0
        self._looked = 0.0

    def remote(self, **options):
        return lambda function: SimpleNamespace(remote=self._submit)

    def _submit(self, pickled, folder):
        now = time.perf_counter()
        self.began = self.began or now
        seconds, result = self._outcome(pickle.loads(pickled).args[-1])
        ends = max(heapq.heappop(self._free_at), now) + seconds
        heapq.heappush(self._free_at, ends)
        self.busy_seconds += seconds
        while time.perf_counter() < now + RAYS_SECONDS_A_JOB:
            pass
        return _Task(ends, result)

    def _outcome(self, call):
        if call.func is merged:
            rows = sum(shard.rows for shard in call.args[0])
            return rows * SECONDS_A_MERGED_ROW, self._shard(rows // self._shards[1].rows)
        if call.func is not worker.run_batch:  # it draws openings
            began = time.perf_counter()
            result = call()
            return time.perf_counter() - began, result
        room, tallies = round(worker.SLICE_SECONDS / SECONDS_A_PAIR), []
        for part in call.args[0].assignments:
            room -= (pairs := min(len(part.span.places), room))
            rows = pairs * self._shards[1].rows
            tallies.append(worker.Tally(trials=pairs, seconds=pairs * SECONDS_A_PAIR, rows=rows))
        pairs = sum(tally.trials for tally in tallies)
        return pairs * SECONDS_A_PAIR, worker.Returns(tallies, [self._shard(pairs)])

    def _shard(self, pairs):
        """Return the smallest that has so many pairs."""
        place = bisect.bisect_left(self._sizes, pairs, hi=len(self._sizes) - 1)
        return self._shards[self._sizes[place]]

    def wait(self, tasks, timeout, num_returns=1):
        time.sleep(min(max(min(task.ends for task in tasks) - time.perf_counter(), 0), timeout))
        now = time.perf_counter()
        if now > self._looked + 1:
            self._looked = now
            self.most_bytes = max(self.most_bytes, psutil.Process().memory_info().rss)
            self.most_files = max(self.most_files, psutil.Process().num_fds())
        return [task for task in tasks if task.ends <= now][:num_returns], None

    def get(self, task):
        return pickle.loads(pickle.dumps(task.result))  # Ray copies it too

    def cancel(self, task, force): ...


class _Task:
    def __init__(self, ends, result):
        self.ends, self.result = ends, result


def real_shards(experiment, manifest):
    """Return a shard for each of a ladder of numbers of pairs."""
    (study,) = experiment.studies
    shards = {}
    for pairs in (1, 10, 100, *range(250, 3001, 250)):
        span = assignment(study, Span(study.cells[0], range(pairs)))
        for _ in range(3):  # the first may compile, and use up its time
            (tally,), (shards[pairs],) = worker.run_batch(worker.Batch([span], manifest, 60, False))
            if tally.trials == pairs:
                break
    return shards


def measure(sizes=(256, 512)):
    for workers in sizes:
        pairs = round(workers * SECONDS_OF_WORK / SECONDS_A_PAIR / 8)
        experiment = load_experiment("matches", [*MATCH.split(), f"pairs={pairs}"])
        manifest = new_manifest(experiment)
        with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as stack:
            ray = StandInRay(workers, real_shards(experiment, manifest))
            folder, executor = Path(scratch), OnRay(ray, experiment, stack)
            executor.workers = workers
            sources = [whole_grid(experiment.studies[0], DoneBefore({}, None))]
            options = {"total": 8 * pairs, "hang_seconds": 60}
            run_trials(sources, executor, Drawing(), folder, manifest, Stored(), **options)
            busy = ray.busy_seconds / (workers * (time.perf_counter() - ray.began))
            shards = len(list(folder.glob("games/*")))
        measured = (
            f"{8 * pairs:,} pairs in {shards:,} shards; the driver had at most "
            f"{ray.most_bytes / 2**20:.0f} MB and {ray.most_files} open files"
        )
        target = "90%" if workers <= 256 else ""
        work = f"{workers} simulated workers at 1 ms a pair: how busy"
        yield Row(work, measured, f"{busy:.0%}", target, busy >= 0.9 or not target)
