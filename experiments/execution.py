"""Running batches, in this process or on Ray."""

from collections.abc import Generator
from typing import Any

from experiments.batches import Batches
from experiments.local_ray import RayError, local_ray
from experiments.plan import Trial
from experiments.trials import Finished, run_batch

#: Yields what has finished, at least a few times a second on Ray, even if that is nothing.
Results = Generator[list[tuple[Trial, Finished]], None, None]

_WAIT_SECONDS = 0.25
_BATCHES_PER_WORKER = 2  # one running, and one ready to


def execute(batches: Batches, workers: int) -> Results:
    return _on_ray(batches, workers) if workers else _in_process(batches)


def _in_process(batches: Batches) -> Results:
    while batch := batches.take():
        results = run_batch(batch)
        batches.hand_in(batch, results)
        yield list(zip(batch, results, strict=False))


def _on_ray(batches: Batches, workers: int) -> Results:
    if not (batch := batches.take()):
        return
    with local_ray(workers) as ray:
        task = ray.remote(run_batch)
        running: dict[Any, list[Trial]] = {task.remote(batch): batch}
        while True:
            while len(running) < workers * _BATCHES_PER_WORKER and (batch := batches.take()):
                running[task.remote(batch)] = batch
            if not running:
                return
            ready, _ = ray.wait(list(running), timeout=_WAIT_SECONDS)
            if not ready:
                yield []
                continue
            batch = running.pop(ready[0])
            try:
                results = ray.get(ready[0])
            except ray.exceptions.RayError as error:
                raise RayError(f"Ray failed: {str(error).strip().splitlines()[-1]}") from error
            batches.hand_in(batch, results)
            yield list(zip(batch, results, strict=False))
