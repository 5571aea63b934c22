"""An executor runs jobs, in this process or on Ray."""

import contextlib
import functools
import pickle
import socket
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from analysis.wording import plural
from experiments import watchdog
from experiments.execution.cluster_nodes import Cluster
from experiments.execution.import_guard import work
from experiments.execution.jobs import Job
from experiments.execution.memory_pressure import MemoryPressure
from experiments.execution.ray_setup import NotStarted, RayError, joined_ray, local_ray
from experiments.machines import Needs, installation, mismatch, note_if_untested
from experiments.planning.experiment import Experiment
from experiments.progress import note
from search import InputError
from search.players import processes

#: This returns None if there is nothing to do until another job has been handed in.
NextJob = Callable[[], Job | None]

_WAIT_SECONDS = 0.25
_JOBS_PER_WORKER = 2  # one running, and one ready to
_SECONDS_BETWEEN_CENSUSES = 10


class InProcess:
    workers = 1
    where = "in this process"

    def __init__(self) -> None:
        self.machines: list[dict[str, Any]] = []

    def run(self, next_job: NextJob) -> Iterator[None]:
        while job := next_job():
            job.hand_in(job.call())
            yield


class OnRay:
    """A private Ray starts only when there is work for it. A cluster is joined and checked now."""

    def __init__(self, experiment: Experiment, stack: contextlib.ExitStack) -> None:
        self._resources = resources = experiment.resources
        self._stack, self._needs = stack, experiment.needs
        self._installation = installation(self._needs)
        self._ray: Any = None
        self._has_given_up = False
        self._cluster: Cluster | None = None
        self._pressure = MemoryPressure()
        self.machines: list[dict[str, Any]] = []
        self.workers, self._counted = resources.local_workers, 0.0
        self.where = f"on {plural(self.workers, 'Ray worker')}"
        if resources.address:
            self._ray = stack.enter_context(joined_ray(resources.address))
            self._cluster = Cluster(self._ray, experiment)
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

    def run(self, next_job: NextJob) -> Iterator[None]:
        """Run jobs until there is none. Yield a few times a second, and whenever any has ended."""
        while (job := next_job()) and not self._is_for_ray(job):
            job.hand_in(job.call())
            yield
        if job:
            yield from self._run_on_ray(job, next_job)

    def _is_for_ray(self, job: Job) -> bool:
        if not (self._ray or job.is_light or self._has_given_up):
            try:
                self._ray = self._stack.enter_context(local_ray(self.workers))
            except NotStarted as error:
                note(f"note: {error}; going on in this process, which gives the same rows")
                self._has_given_up, self.workers = True, 1
        return bool(self._ray)

    def _run_on_ray(self, job: Job | None, next_job: NextJob) -> Iterator[None]:
        ray, running = self._ray, dict[Any, Job]()
        task = ray.remote(num_cpus=1, max_retries=0)(work)  # we retry, to find the trial at fault
        folder = None if self._cluster else Path.cwd()
        self._stack.callback(_cancel, ray, running)
        while job or running:
            if job:
                call = functools.partial(_run_checked, self._installation, self._needs, job.call)
                running[task.remote(pickle.dumps(call), folder)] = job
            else:
                if ray.wait(list(running), timeout=_WAIT_SECONDS)[0]:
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

    def _collect(self, task: Any, running: dict[Any, Job]) -> None:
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
            if isinstance(result, InputError):
                raise result
            self._pressure.succeeded()
            job.hand_in(result)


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
        yield InProcess() if resources.workers == 0 else OnRay(experiment, stack)


def _run_checked(drivers: Mapping[str, str], needs: Needs, call: Callable[[], Any]) -> Any:
    # A node may have joined since the last census, or a program been rebuilt during the run.
    if difference := mismatch(drivers, installation(needs)):
        raise RayError(f"a worker on {socket.gethostname()} differs from the driver: {difference}")
    watchdog.may_end_process = True
    try:
        return call()
    except InputError as error:  # such as a plug-in game's, while its openings are drawn
        return InputError(str(error))


def _cancel(ray: Any, running: dict[Any, Job]) -> None:
    for task in running:
        ray.cancel(task, force=True)  # at once: after a soft cancel, native code runs on
