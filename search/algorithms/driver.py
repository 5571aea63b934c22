"""A driver gets the root's move from passes of a kernel, and writes down what it has found."""

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

from search.algorithms.bound_kernel import BoundKernel
from search.game_types import Move, State
from search.runtime.budget import DEPTH
from search.settings import Settings
from search.values import Value

#: The fields of an `Iteration`, with its move as a number.
UnnamedIteration = tuple[int, int, Move | None, Value | None, float, bool]


class Root(NamedTuple):
    """A driver is asked for the best of these moves, in an unfinished game."""

    state: State
    moves: list[Move]


@dataclasses.dataclass
class Answer:
    """What a search has found so far. It outlives the exception with which a limit ends one."""

    line: list[Move] = dataclasses.field(default_factory=list)
    value: Value | None = None
    depth: int = 0
    exact: bool = False  # did no value rest on the evaluator?
    stop: int = DEPTH
    seconds: float = 0.0
    iterations: list[UnnamedIteration] = dataclasses.field(default_factory=list)
    #: These fields of the result are the driver's to tell, in place of the usual ones.
    told: dict[str, object] = dataclasses.field(default_factory=dict)


Driver = Callable[[BoundKernel, Settings, Root, Answer], None]
