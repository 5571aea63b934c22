"""An executor runs batches, in this process or on Ray."""

import contextlib
import functools
import pickle
import sys
import time
from collections.abc import Iterator
from typing import Any

from analysis.wording import plural
from experiments.execution.batches import Batches
from experiments.execution.import_guard import work
from experiments.execution.ray_setup import RayError, joined_ray, local_ray
from experiments.execution.worker import run_batch
from experiments.machines import code_hash
from experiments.planning.experiment import Resources
from experiments.planning.trial_plan import Finished, Result, Trial
from search import InputError

#: What has finished. On Ray it comes a few times a second, even if it is nothing.
Results = Iterator[list[Result]]

_WAIT_SECONDS = 0.25
_BATCHES_PER_WORKER = 2  # one running, and one ready to
_SECONDS_BETWEEN_CENSUSES = 10
_PROBE_SECONDS = 60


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

    def __init__(self, resources: Resources, stack: contextlib.ExitStack) -> None:
        self._resources, self._stack = resources, stack
        self._ray: Any = None
        self.machines: list[dict[str, Any]] = []
        self.workers, self._counted = resources.local_workers, 0.0
        self.where = f"on {plural(self.workers, 'Ray worker')}"
        if resources.address:
            self._ray = stack.enter_context(joined_ray(resources.address))
            self.machines = _check_nodes(self._ray, resources.address)
            self._count_workers()
            self.where = f"on {self.workers} cores of the cluster at {resources.address}"

    def _count_workers(self) -> None:
        """Count the cluster's cores again, since nodes come and go."""
        self._counted = time.monotonic()
        if self._resources.address:
            cores = max(int(self._ray.cluster_resources().get("CPU", 0)), 1)
            self.workers = min(cores, self._resources.workers or cores)

    def run(self, batches: Batches) -> Results:
        if not (batch := batches.take()):
            return
        ray = self._ray = self._ray or self._stack.enter_context(local_ray(self.workers))
        task = ray.remote(num_cpus=1, max_retries=0)(work)  # we retry, to find the trial at fault
        running: dict[Any, list[Trial]] = {}
        self._stack.callback(_cancel, ray, running)
        while batch or running:
            if batch:
                call = functools.partial(
                    _run_checked, code_hash(), batch, self._resources.hang_seconds
                )
                running[task.remote(pickle.dumps(call))] = batch
            else:
                ready, _ = ray.wait(list(running), timeout=_WAIT_SECONDS)
                yield self._collect(ready[0], running.pop(ready[0]), batches) if ready else []
            batch = batches.take() if len(running) < self._batches_in_flight() else []

    def _batches_in_flight(self) -> int:
        if time.monotonic() - self._counted > _SECONDS_BETWEEN_CENSUSES:
            self._count_workers()
        capped = self._resources.address and self._resources.workers  # a spare batch would run too
        return self.workers * (1 if capped else _BATCHES_PER_WORKER)

    def _collect(self, task: Any, batch: list[Trial], batches: Batches) -> list[Result]:
        errors = self._ray.exceptions
        try:
            return batches.hand_in(batch, self._ray.get(task))
        except (errors.WorkerCrashedError, errors.OutOfMemoryError):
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
def executor(resources: Resources) -> Iterator[Executor]:
    # Ray prints its notices of crashes, and a plug-in may print too. Neither is a result.
    with contextlib.redirect_stdout(sys.stderr), contextlib.ExitStack() as stack:
        yield InProcess(resources) if resources.workers == 0 else OnRay(resources, stack)


def _run_checked(drivers_code: str, batch: list[Trial], hang_seconds: float) -> list[Finished]:
    if code_hash() != drivers_code:  # a node that joined late, or an edit during the run
        raise RayError("a worker's plylab differs from the driver's")
    return run_batch(batch, hang_seconds, expendable=True)


def _cancel(ray: Any, running: dict[Any, list[Trial]]) -> None:
    for task in running:
        ray.cancel(task, force=True)  # at once: after a soft cancel, native code runs on


def _check_nodes(ray: Any, address: str) -> list[dict[str, Any]]:
    """Return each node's machine, or refuse a cluster on which plylab is missing or differs."""
    from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

    def probe() -> tuple[str, Any]:  # nested, so that it travels by value
        try:
            from experiments.execution.import_guard import keep_own_packages_first

            keep_own_packages_first()
            from experiments import machines

            return f"code {machines.code_hash()}", machines.this_machine()
        except Exception as error:
            return f"no usable plylab ({error})", None

    nodes = [node for node in ray.nodes() if node["Alive"] and node["Resources"].get("CPU")]
    task = ray.remote(num_cpus=0)(probe)
    pins = [NodeAffinitySchedulingStrategy(node["NodeID"], soft=False) for node in nodes]
    try:
        probes = [task.options(scheduling_strategy=pin).remote() for pin in pins]
        answers = ray.get(probes, timeout=_PROBE_SECONDS)
    except ray.exceptions.RayError as error:
        raise RayError(f"a node of the cluster at {address} does not answer") from error
    for node, (code, _) in zip(nodes, answers, strict=True):
        if code != f"code {code_hash()}":
            raise InputError(
                f"ray.address={address}: node {node['NodeManagerHostname']} has {code}, and this "
                f"plylab has code {code_hash()}; install the same plylab on every node"
            )
    return [machine for _, machine in answers]
