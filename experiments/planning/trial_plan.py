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
    game_seed = _game_seed(cell)
    suite = study.best_moves.get((cell.game, cell.positions or ""), {})
    for number, position in _starts(study, cell):
        best = suite.get(position or "", ())
        content = " ".join([f"{cell.identity} {number} {position}", *best]).encode()
        trial_id = hashlib.blake2b(content, digest_size=8).hexdigest()
        yield Trial(cell, trial_id, number, position, derive_seed(game_seed, number), None, best)


def side_seeds(trial_seed: int) -> dict[str, int]:
    return {"agent": trial_seed, "opponent": derive_seed(trial_seed, "opponent")}


def _game_seed(cell: Cell) -> int:
    """Leave out the agents and the study, so that all agents meet the same trees and openings."""
    return derive_seed(cell.seed, str(cell.game.name), cell.game.settings)


def _starts(study: Study, cell: Cell) -> Iterable[tuple[int, str | None]]:
    if study.tuning and cell.stage:
        return study.tuning.starts[cell.stage.stage]
    numbers, positions = range(study.samples_in(cell)), openings_of(study.position_lists, cell)
    if cell.trial_kind == "search" and cell.positions is not None:
        return itertools.product(numbers, positions)
    return zip(numbers, itertools.cycle(positions))


def openings_of(
    position_lists: Mapping[tuple[GameSpec, str], tuple[str, ...]], cell: Cell
) -> Iterable[str | None]:
    """Return the positions at which a cell's trials start, each once, in order."""
    game_seed = _game_seed(cell)
    if cell.positions is not None:
        positions = position_lists[cell.game, cell.positions]
        if cell.shuffle_positions:
            return sorted(positions, key=lambda position: derive_seed(game_seed, position))
        return positions
    if cell.position is not None or not cell.opening_plies:
        return (cell.position or "",)
    if cell.game.is_seeded:
        return (None,)
    return copy.copy(_openings(cell.game, cell.opening_plies, game_seed, cell.opening_balance))


@lru_cache(maxsize=64)
def _openings(game: GameSpec, plies: int, seed: int, balance: float | None) -> Iterator[str]:
    """Return an iterator to copy.

    Each copy starts at the first opening, and all share the drawing.
    """
    drawn = random_openings(game.build(), plies, seed, balance)
    # Long openings are found by luck. Seed 0 found one when the config was checked.
    first = next(drawn, None) or next(random_openings(game.build(), plies, 0, balance))
    return itertools.tee(itertools.chain([first], drawn))[0]
