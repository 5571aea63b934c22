"""A cell's trials are planned here. Their ids and seeds come from their content alone."""

import copy
import hashlib
import itertools
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from experiments.planning.openings import random_openings
from experiments.planning.packed_moves import PackedMoves
from experiments.planning.study import Cell, GameSpec, Study
from search.hashing import derive_seed


class Trial(NamedTuple):
    """This is one search, or one pair of games."""

    cell: Cell
    id: str
    number: int  # the repeat or the pair
    position: str | None  # None: a random opening of the trial's own tree
    seed: int  # of the tree, and of the agent's random choices
    #: To replay a timed side: the node count at which each of its searches ended.
    stops: Mapping[str, tuple[int, ...]] | None = None
    best_moves: tuple[str, ...] = ()  # if its position is a suite's


Row = dict[str, Any]
Detail = list[Row] | PackedMoves


class Finished(NamedTuple):
    """These are a trial's rows, without the factors, which the driver has."""

    main: list[Row]
    detail: Detail
    seconds: float

    @property
    def has_failed(self) -> bool:
        return "error" in self.main[0]


Result = tuple[Trial, Finished]


def trials_of(study: Study, cell: Cell) -> Iterator[Trial]:
    # Seeded without the agents or the study, so that all agents meet the same trees and openings.
    game_seed = derive_seed(cell.seed, str(cell.game.name), cell.game.settings)
    suite = study.best_moves.get((cell.game, cell.positions or ""), {})
    for number, position in _starts(study, cell, game_seed):
        best = suite.get(position or "", ())
        content = " ".join([f"{cell.identity} {number} {position}", *best]).encode()
        trial_id = hashlib.blake2b(content, digest_size=8).hexdigest()
        yield Trial(cell, trial_id, number, position, derive_seed(game_seed, number), None, best)


def side_seeds(trial_seed: int) -> dict[str, int]:
    return {"agent": trial_seed, "opponent": derive_seed(trial_seed, "opponent")}


def _starts(study: Study, cell: Cell, game_seed: int) -> Iterator[tuple[int, str | None]]:
    numbers = range(study.samples_in(cell))
    positions: Iterable[str | None]
    if cell.positions is not None:
        positions = study.position_lists[cell.game, cell.positions]
        if cell.trial_kind == "search":
            return ((number, position) for number in numbers for position in positions)
        if cell.shuffle_positions:
            positions = sorted(positions, key=lambda position: derive_seed(game_seed, position))
    elif cell.position is not None:
        positions = (cell.position,)
    elif cell.opening_plies and cell.game.is_seeded:
        positions = (None,)
    elif not cell.opening_plies:
        positions = ("",)
    else:
        positions = copy.copy(
            _openings(cell.game, cell.opening_plies, game_seed, cell.opening_balance)
        )
    return zip(numbers, itertools.cycle(positions))


@lru_cache(maxsize=64)
def _openings(game: GameSpec, plies: int, seed: int, balance: float | None) -> Iterator[str]:
    """Return an iterator to copy.

    Each copy starts at the first opening, and all share the drawing.
    """
    drawn = random_openings(game.build(), plies, seed, balance)
    # Long openings are found by luck. Seed 0 found one when the config was checked.
    first = next(drawn, None) or next(random_openings(game.build(), plies, 0, balance))
    return itertools.tee(itertools.chain([first], drawn))[0]
