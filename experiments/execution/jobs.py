"""A job is a call for a worker to make, and what the driver does about its end."""

import dataclasses
import functools
import socket
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from experiments import watchdog
from experiments.execution.children import WorkerError
from experiments.machines import Needs, installation, mismatch
from search import InputError

#: A job or a trial is given up once it has taken this many workers down while it ran alone.
DEATHS_ALLOWED = 2
#: An executor waits no longer than this for a job, before it lets the progress be shown.
WAIT_SECONDS = 0.25


class Job(NamedTuple):
    purpose: str  # as in "the study depths"
    call: Callable[[], Any]  # which is pickled
    hand_in: Callable[[Any], None]
    #: This is told that the job was lost, and whether it may have killed its worker.
    hand_back: Callable[[bool], None]
    is_light: bool = False  # it would be done before a worker had started
    #: A batch has one worker's time for all the trials and kernels that were left when it was made.
    seconds_left: float | None = None


#: This returns None if there is nothing to do until another job has been handed in.
NextJob = Callable[[], Job | None]


@dataclasses.dataclass
class Chores:
    """These are jobs that play no trial. One that is lost is simply given out again."""

    _waiting: deque[Job] = dataclasses.field(default_factory=deque)

    def add(
        self,
        purpose: str,
        call: Callable[[], Any],
        hand_in: Callable[[Any], None],
        *,
        is_light: bool = False,
    ) -> None:
        self._queue(Job(purpose, call, hand_in, lambda _: None, is_light), deaths=0)

    def take(self) -> Job | None:
        return self._waiting.popleft() if self._waiting else None

    def _queue(self, job: Job, deaths: int) -> None:
        if deaths > DEATHS_ALLOWED:
            raise WorkerError(f"a worker died each time that it worked on {job.purpose}")
        self._waiting.append(job._replace(hand_back=lambda died: self._queue(job, deaths + died)))


def checking(needs: Needs) -> Callable[[Callable[[], Any]], Callable[[], Any]]:
    """Return what prepares a call for another process, which must have what this one has now."""
    ours = installation(needs)
    return lambda call: functools.partial(_run_checked, ours, needs, call)


def _run_checked(drivers: Mapping[str, str], needs: Needs, call: Callable[[], Any]) -> Any:
    # A node may have joined since the last census, or a program been rebuilt during the run.
    if difference := mismatch(drivers, installation(needs)):
        host = socket.gethostname()
        raise WorkerError(f"a worker on {host} differs from the driver: {difference}")
    watchdog.may_end_process = True
    try:
        return call()
    except InputError as error:  # such as a plug-in game's, while its openings are drawn
        return InputError(str(error))


def raising_if_refused(result: Any) -> Any:
    """Return what such a call gave, unless that is its refusal of the user's input."""
    if isinstance(result, InputError):
        raise result
    return result
