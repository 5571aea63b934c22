"""A job is a call for a worker to make, and what the driver does about its end."""

import functools
import socket
from collections import deque
from collections.abc import Callable, Mapping
from typing import TypeVar, cast

from experiments import watchdog
from experiments.child_processes import WorkerError
from experiments.machines import Needs, installation, mismatch
from search import InputError

#: A job or a trial is given up once it has taken this many workers down while it ran alone.
DEATHS_ALLOWED = 2
#: An executor waits no longer than this for a job, before it lets the progress be shown.
WAIT_SECONDS = 0.25


Result = TypeVar("Result")


class Job:
    """A `call`, which is pickled for a worker, and whose result is given to `hand_in`.

    If it is lost, `hand_back` is told whether it may have killed its worker. `purpose` is such as
    "the study depths". One that `is_light` would be done before a worker had started. A batch has
    `seconds_left`: one worker's time for all the trials and kernels left when it was made.
    """

    def __init__(
        self,
        purpose: str,
        call: Callable[[], Result],
        hand_in: Callable[[Result], None],
        hand_back: Callable[[bool], None],
        *,
        is_light: bool = False,
        seconds_left: float | None = None,
    ) -> None:
        self.purpose, self.is_light, self.seconds_left = purpose, is_light, seconds_left
        self.call: Callable[[], object] = call
        self.hand_in, self.hand_back = cast(Callable[[object], None], hand_in), hand_back


#: This returns None if there is nothing to do until another job has been handed in.
NextJob = Callable[[], Job | None]


class Chores:
    """These are jobs that play no trial. One that is lost is simply given out again."""

    def __init__(self) -> None:
        self._waiting: deque[Job] = deque()

    def add(
        self,
        purpose: str,
        call: Callable[[], Result],
        hand_in: Callable[[Result], None],
        *,
        is_light: bool = False,
    ) -> None:
        deaths = 0

        def hand_back(may_have_killed: bool) -> None:
            nonlocal deaths
            deaths += may_have_killed
            if deaths > DEATHS_ALLOWED:
                raise WorkerError(f"a worker died each time that it worked on {purpose}")
            self._waiting.append(job)

        job = Job(purpose, call, hand_in, hand_back, is_light=is_light)
        self._waiting.append(job)

    def take(self) -> Job | None:
        return self._waiting.popleft() if self._waiting else None


def checking(needs: Needs) -> Callable[[Callable[[], object]], Callable[[], object]]:
    """Return what prepares a call for another process, which must have what this one has now."""
    ours = installation(needs)
    return lambda call: functools.partial(_run_checked, ours, needs, call)


def _run_checked(drivers: Mapping[str, str], needs: Needs, call: Callable[[], object]) -> object:
    # A node may have joined since the last census, or a program been rebuilt during the run.
    if difference := mismatch(drivers, installation(needs)):
        host = socket.gethostname()
        raise WorkerError(f"a worker on {host} differs from the driver: {difference}")
    watchdog.may_end_process = True
    try:
        return call()
    except InputError as error:  # such as a plug-in game's, while its openings are drawn
        return InputError(str(error))


def raising_if_refused(result: object) -> object:
    """Return what such a call gave, unless that is its refusal of the user's input."""
    if isinstance(result, InputError):
        raise result
    return result
