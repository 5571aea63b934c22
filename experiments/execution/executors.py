"""An executor runs batches, in this process or on Ray."""

import contextlib
import functools
import pickle
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from analysis.wording import plural
from experiments.execution.batches import Batches
from experiments.execution.cluster_nodes import Cluster
from experiments.execution.import_guard import work
from experiments.execution.memory_pressure import MemoryPressure
from experiments.execution.ray_setup import RayError, joined_ray, local_ray
from experiments.execution.worker import run_batch
from experiments.machines import installation, note_if_untested
from experiments.planning.experiment import Experiment, Resources
from experiments.planning.trial_plan import Finished, Result, Trial
from search.players.outside import processes

#: What has finished. On Ray it comes a few times a second, even if it is nothing.
Results = Iterator[list[Result]]

_WAIT_SECONDS = 0.25
_BATCHES_PER_WORKER = 2  # one running, and one ready to
_SECONDS_BETWEEN_CENSUSES = 10


class InProcess:
    workers = 1
    where = "in this process"

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self.machines: list[dict[str, Any]] = []

    def run(self, batches: Batches) -> Results:
        while batch := batches.take():
            yield batches.hand_in(batch, run_batch(batch, self._resources.hang_seconds, False))


class OnRay:
    """A private Ray starts only when there is work for it. A cluster is joined and checked now."""

    def __init__(self, experiment: Experiment, stack: contextlib.ExitStack) -> None:
        self._resources = resources = experiment.resources
        self._stack, self._with_openspiel = stack, experiment.uses_openspiel
        self._ray: Any = None
        self._cluster: Cluster | None = None
        self._pressure = MemoryPressure()
        self.machines: list[dict[str, Any]] = []
        self.workers, self._counted = resources.local_workers, 0.0
        self.where = f"on {plural(self.workers, 'Ray worker')}"
        if resources.address:
            self._ray = stack.enter_context(joined_ray(resources.address))
            self._cluster = Cluster(self._ray, resources.address, self._with_openspiel)
            self.machines = self._cluster.machines
            self._count_workers()
            cores = min(self.workers, self._cluster.cores or 0)
            self.where = f"on {plural(cores, 'core')} of the cluster at {resources.address}"

    def _count_workers(self) -> None:
        """Count the cluster's cores again, since nodes come and go."""
        self._counted = time.monotonic()
        if self._cluster:
            cores = max(self._cluster.take_census(), 1)
            self.workers = min(cores, self._resources.workers or cores)

    def run(self, batches: Batches) -> Results:
        if not (batch := batches.take()):
            return
        ray = self._ray = self._ray or self._stack.enter_context(local_ray(self.workers))
        task = ray.remote(num_cpus=1, max_retries=0)(work)  # we retry, to find the trial at fault
        running: dict[Any, list[Trial]] = {}
        ours = installation(self._with_openspiel)
        folder = None if self._cluster else Path.cwd()
        self._stack.callback(_cancel, ray, running)
        while batch or running:
            if batch:
                call = functools.partial(
                    _run_checked, ours, self._with_openspiel, batch, self._resources.hang_seconds
                )
                running[task.remote(pickle.dumps(call), folder)] = batch
            else:
                ready, _ = ray.wait(list(running), timeout=_WAIT_SECONDS)
                yield self._collect(ready[0], running, batches) if ready else []
            batch = batches.take() if len(running) < self._batches_in_flight() else []
        self._count_workers()  # to record a node that joined at the last

    def _batches_in_flight(self) -> int:
        if time.monotonic() - self._counted > _SECONDS_BETWEEN_CENSUSES:
            self._count_workers()
        # An autoscaler adds nodes for the batches that wait. Under a cap, a spare would run too.
        cap = self._resources.workers if self._cluster else None
        return self._pressure.batches_allowed(cap or self.workers * _BATCHES_PER_WORKER)

    def _collect(
        self, task: Any, running: dict[Any, list[Trial]], batches: Batches
    ) -> list[Result]:
        errors, at_work = self._ray.exceptions, min(len(running), self.workers)
        batch = running.pop(task)
        try:
            rows = self._ray.get(task)
            self._pressure.succeeded()
            return batches.hand_in(batch, rows)
        except errors.OutOfMemoryError as error:
            self._pressure.back_off(error, at_work, batch[0].cell.study)
            return batches.hand_back(batch, suspect=False)
        except errors.WorkerCrashedError:
            return batches.hand_back(batch, suspect=True)
        except (errors.NodeDiedError, errors.ObjectLostError, errors.LocalRayletDiedError) as error:
            if not self._resources.address:
                raise RayError("the private Ray has died") from error
            return batches.hand_back(batch, suspect=False)
        except errors.RayError as error:
            raise RayError(f"Ray failed: {str(error).strip().splitlines()[-1]}") from error


#: Either can `run` any number of times while it is open.
Executor = InProcess | OnRay


@contextlib.contextmanager
def executor(experiment: Experiment) -> Iterator[Executor]:
    resources = experiment.resources
    for library in ["numba"] if resources.workers == 0 else ["numba", "ray"]:
        note_if_untested(library)
    # Ray prints its notices of crashes, and a plug-in may print too. Neither is a result.
    with contextlib.redirect_stdout(sys.stderr), contextlib.ExitStack() as stack:
        processes.end_all()  # so that no idle engine waits beside the workers' own
        stack.callback(processes.end_all)
        yield InProcess(resources) if resources.workers == 0 else OnRay(experiment, stack)


def _run_checked(
    drivers: str, with_openspiel: bool, batch: list[Trial], hang_seconds: float
) -> list[Finished]:
    # A node may have joined since the last census, or the code been edited during the run.
    if (own := installation(with_openspiel)) != drivers:
        raise RayError(f"a worker's plylab differs from the driver's: it has {own}, not {drivers}")
    return run_batch(batch, hang_seconds, expendable=True)


def _cancel(ray: Any, running: dict[Any, list[Trial]]) -> None:
    for task in running:
        ray.cancel(task, force=True)  # at once: after a soft cancel, native code runs on
