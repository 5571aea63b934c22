"""A job is a call for a worker to make, and what the driver does about its end."""

import dataclasses
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from experiments.execution.ray_setup import RayError

#: A job or a trial is given up once it has taken this many workers down while it ran alone.
DEATHS_ALLOWED = 2


class Job(NamedTuple):
    purpose: str  # as in "the study depths"
    call: Callable[[], Any]  # which is pickled
    hand_in: Callable[[Any], None]
    #: This is told that the job was lost, and whether it may have killed its worker.
    hand_back: Callable[[bool], None]
    is_light: bool = False  # it would be done before a private Ray had started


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
            raise RayError(f"a worker died each time that it worked on {job.purpose}")
        self._waiting.append(job._replace(hand_back=lambda died: self._queue(job, deaths + died)))
