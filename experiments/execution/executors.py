"""An executor runs jobs: in this process, in children of it, or on Ray."""

import contextlib
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Protocol

from analysis.runs.manifest import MachineEntry
from analysis.wording import plural
from experiments.execution.children import OnChildren
from experiments.execution.jobs import Job, NextJob
from experiments.execution.on_ray import OnRay
from experiments.execution.ray_setup import NotStarted, joined_ray, local_ray
from experiments.machines import note_if_untested
from experiments.planning.experiment import Experiment
from experiments.progress import note
from search.players import processes

#: Ray takes some seconds to start and to stop. In a longer run than this they are worth it, since
#: it watches the machine's memory, and eases off before the system kills anything.
SECONDS_THAT_REPAY_RAY = 90.0


class Executor(Protocol):
    """What runs jobs, on so many `workers`. `where` says that in words."""

    @property
    def workers(self) -> int: ...

    @property
    def where(self) -> str: ...

    @property
    def machines(self) -> list[MachineEntry]:
        """List the nodes of a cluster. The list grows as they join."""

    def run(self, next_job: NextJob) -> Iterator[None]:
        """Run jobs until there is none, and yield whenever any has ended. It can be used again."""


class InProcess:
    """It runs each job itself, one after another."""

    workers = 1
    where = "in this process"

    def __init__(self) -> None:
        self.machines: list[MachineEntry] = []

    def run(self, next_job: NextJob) -> Iterator[None]:
        while job := next_job():
            job.hand_in(job.call())
            yield


class OnThisMachine:
    """It begins in child processes, and moves to a private Ray at the first job that is for one."""

    def __init__(
        self, experiment: Experiment, children: OnChildren, stack: contextlib.ExitStack
    ) -> None:
        self._experiment, self._children, self._stack = experiment, children, stack
        self._is_ray_asked_for = experiment.resources.workers is not None
        self._ray: OnRay | None = None
        self._has_given_up = False
        self._held: list[Job] = []
        self.machines: list[MachineEntry] = []
        self.workers = experiment.resources.local_workers
        self.where = (
            f"on {plural(self.workers, 'Ray worker' if self._is_ray_asked_for else 'core')}"
        )

    def run(self, next_job: NextJob) -> Iterator[None]:
        def next_for_children() -> Job | None:
            if self._held or not (job := next_job()):
                return None
            if self._is_for_ray(job):
                self._held.append(job)
                return None
            return job

        if not self._ray:
            yield from self._children.run(next_for_children)
            if not self._held:
                return
            self._start_ray()
        workers = self._ray or self._children
        yield from workers.run(lambda: self._held.pop() if self._held else next_job())

    def _is_for_ray(self, job: Job) -> bool:
        is_long = (job.seconds_left or 0) > SECONDS_THAT_REPAY_RAY * self.workers
        return not (job.is_light or self._has_given_up) and (self._is_ray_asked_for or is_long)

    def _start_ray(self) -> None:
        self._children.close()
        note_if_untested("ray")
        try:
            ray = self._stack.enter_context(local_ray(self.workers))
        except NotStarted as error:
            note(f"note: {error}; going on without it, which gives the same rows")
            self._has_given_up = True
        else:
            self._ray = OnRay(ray, self._experiment, self._stack)
            if not self._is_ray_asked_for:
                note(f"This is a long run, so it goes on with {plural(self.workers, 'Ray worker')}")


@contextlib.contextmanager
def executor(
    experiment: Experiment, meanwhile: Iterable[Callable[[], object]] = ()
) -> Iterator[Executor]:
    """Some of the calls in `meanwhile` may be made while the workers leave a core to spare."""
    resources = experiment.resources
    note_if_untested("numba")
    # Ray prints its notices of crashes, and a plug-in may print too. Neither is a result.
    with contextlib.redirect_stdout(sys.stderr), contextlib.ExitStack() as stack:
        processes.end_all()  # so that no idle engine waits beside the workers' own
        stack.callback(processes.end_all)
        if resources.workers == 0:
            yield InProcess()
        elif resources.address:
            note_if_untested("ray")
            yield OnRay(stack.enter_context(joined_ray(resources.address)), experiment, stack)
        else:
            children = stack.enter_context(contextlib.closing(OnChildren(experiment, meanwhile)))
            yield OnThisMachine(experiment, children, stack)
