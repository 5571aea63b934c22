"""Run jobs on Ray: a private one, or the user's cluster."""

import contextlib
import pickle
import time
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

from analysis.wording import plural
from experiments.execution.cluster_nodes import Cluster
from experiments.execution.import_guard import work
from experiments.execution.jobs import WAIT_SECONDS, Job, NextJob, checking, raising_if_refused
from experiments.execution.memory_pressure import MemoryPressure
from experiments.execution.ray_setup import RayError
from experiments.planning.experiment import Experiment

_JOBS_PER_WORKER = 2  # one running, and one ready to
_SECONDS_BETWEEN_CENSUSES = 10


class OnRay:
    """`ray` is the module, connected until `stack` closes. A cluster's nodes are checked now."""

    def __init__(
        self, ray: ModuleType, experiment: Experiment, stack: contextlib.ExitStack
    ) -> None:
        self._ray, self._stack, self._resources = ray, stack, experiment.resources
        self._checked = checking(experiment.needs)
        self._cluster = Cluster(ray, experiment) if self._resources.address else None
        self._pressure = MemoryPressure()
        self.machines = self._cluster.machines if self._cluster else []
        self.workers = self._resources.local_workers
        self._count_workers()

    @property
    def where(self) -> str:
        if not self._cluster:
            return f"on {plural(self.workers, 'Ray worker')}"
        cores = min(self.workers, self._cluster.cores or 0)
        return f"on {plural(cores, 'core')} of the cluster at {self._resources.address}"

    def _count_workers(self) -> None:
        """Count the cluster's cores again, since nodes come and go."""
        self._counted = time.monotonic()
        if self._cluster:
            cores = max(self._cluster.take_census(), 1)
            self.workers = min(cores, self._resources.workers or cores)

    def run(self, next_job: NextJob) -> Iterator[None]:
        """Run jobs until there is none. Yield a few times a second, and whenever any has ended."""
        ray, running, job = self._ray, dict[object, Job](), next_job()
        task = ray.remote(num_cpus=1, max_retries=0)(work)  # we retry, to find the trial at fault
        folder = None if self._cluster else Path.cwd()
        self._stack.callback(_cancel, ray, running)
        while job or running:
            if job:
                running[task.remote(pickle.dumps(self._checked(job.call)), folder)] = job
            else:
                if ray.wait(list(running), timeout=WAIT_SECONDS)[0]:
                    for ended in ray.wait(list(running), num_returns=len(running), timeout=0)[0]:
                        self._collect(ended, running)
                yield
            job = next_job() if len(running) < self._jobs_in_flight() else None
        self._count_workers()  # to record a node that joined at the last

    def _jobs_in_flight(self) -> int:
        if time.monotonic() - self._counted > _SECONDS_BETWEEN_CENSUSES:
            self._count_workers()
        # An autoscaler adds nodes for the jobs that wait. Under a cap, a spare would run too.
        cap = self._resources.workers if self._cluster else None
        return self._pressure.batches_allowed(cap or self.workers * _JOBS_PER_WORKER)

    def _collect(self, task: object, running: dict[object, Job]) -> None:
        errors, at_work = self._ray.exceptions, min(len(running), self.workers)
        job = running.pop(task)
        try:
            result = self._ray.get(task)
        except errors.OutOfMemoryError as error:
            self._pressure.back_off(error, at_work, job.purpose)
            job.hand_back(False)
        except errors.WorkerCrashedError:
            job.hand_back(True)
        except (errors.NodeDiedError, errors.ObjectLostError, errors.LocalRayletDiedError) as error:
            if not self._resources.address:
                raise RayError("the private Ray has died") from error
            job.hand_back(False)
        except errors.RayError as error:
            raise RayError(f"Ray failed: {str(error).strip().splitlines()[-1]}") from error
        else:
            self._pressure.succeeded()
            job.hand_in(raising_if_refused(result))


def _cancel(ray: ModuleType, running: dict[object, Job]) -> None:
    for task in running:
        ray.cancel(task, force=True)  # at once: after a soft cancel, native code runs on
