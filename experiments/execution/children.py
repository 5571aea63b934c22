"""Run jobs in plain child processes, of which there are only as many as the work repays."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import wait

from experiments.child_processes import Child, Died, dismiss
from experiments.execution.jobs import WAIT_SECONDS, Job, NextJob, checking, raising_if_refused
from experiments.planning.experiment import Experiment
from search.settings import is_timed

#: About so long passes before a child's first row: a fork loads kernels, and a fresh one imports.
_SECONDS_TO_FORK, _SECONDS_TO_START_AFRESH = 0.6, 2.0


class OnChildren:
    """This process makes the calls in `meanwhile` one by one, whenever a core is to spare."""

    def __init__(self, experiment: Experiment, meanwhile: Iterable[Callable[[], object]]) -> None:
        self._most, self._checked = experiment.resources.local_workers, checking(experiment.needs)
        self._are_fresh = any(cell.plugins or cell.engines for cell in experiment.cells)
        # Even from another core, our own work would slow a search that is on the clock.
        self._meanwhile = deque(() if any(map(is_timed, experiment.agents)) else meanwhile)
        self._idle: list[Child] = []
        self._running: dict[Child, Job] = {}

    def run(self, next_job: NextJob) -> Iterator[None]:
        """Run jobs until there is none. Yield a few times a second, and whenever any has ended."""
        job = next_job()
        while job or self._running:
            if job and self._has_begun(job):
                job = None
            else:
                self._wait()
                yield
            if not job and len(self._running) < self._most:
                job = next_job()

    def close(self) -> None:
        idle, running, self._idle, self._running = self._idle, self._running, [], {}
        for child in running:
            child.end()
        try:
            if self._are_fresh:  # a plug-in may have a file open, which Python flushes as it exits
                dismiss(idle)
        finally:
            for child in idle:
                child.end()

    def _has_begun(self, job: Job) -> bool:
        if not self._idle and job.is_light and not self._running:
            job.hand_in(job.call())
            return True
        if not self._idle and self._repays_another(job):
            self._idle.append(Child(is_fresh=self._are_fresh))
        if not self._idle:
            return False
        self._running[child := self._idle.pop()] = job
        child.begin(self._checked(job.call))
        return True

    def _repays_another(self, job: Job) -> bool:
        if job.seconds_left is None or not self._running:
            return not job.is_light
        start = _SECONDS_TO_START_AFRESH if self._are_fresh else _SECONDS_TO_FORK
        return job.seconds_left >= 2 * start * len(self._running)

    def _wait(self) -> None:
        if self._meanwhile and len(self._running) < self._most:
            self._meanwhile.popleft()()
            timeout = 0.0
        else:
            timeout = WAIT_SECONDS
        ready = wait([child.connection for child in self._running], timeout)
        for child in [child for child in self._running if child.connection in ready]:
            try:
                result = child.answer()
            except Died:
                job = self._running.pop(child)
                child.end()
                job.hand_back(True)
            else:
                self._idle.append(child)
                self._running.pop(child).hand_in(raising_if_refused(result))
