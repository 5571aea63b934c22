"""Plan a cell's trials. Their ids and seeds come from their content alone."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from experiments.planning.cell import Cell
from experiments.planning.move_rows import PackedMoves
from experiments.planning.openings import game_seed_of
from experiments.planning.study import Study
from search.hashing import derive_seed


class Trial(NamedTuple):
    """One search, or one pair of games."""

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
    """A trial's rows, without the factors, which the driver has."""

    main: list[Row]
    detail: Detail
    seconds: float

    @property
    def has_failed(self) -> bool:
        return "error" in self.main[0]


Result = tuple[Trial, Finished]


def trials_of(study: Study, cell: Cell) -> Iterator[Trial]:
    game_seed = game_seed_of(cell)
    suite = study.best_moves.get((cell.game, cell.positions or ""), {})
    for number, position in study.starts_of(cell):
        best = suite.get(position or "", ())
        content = " ".join([f"{cell.identity} {number} {position}", *best]).encode()
        trial_id = hashlib.blake2b(content, digest_size=8).hexdigest()
        yield Trial(cell, trial_id, number, position, derive_seed(game_seed, number), None, best)


def side_seeds(trial_seed: int) -> dict[str, int]:
    return {"agent": trial_seed, "opponent": derive_seed(trial_seed, "opponent")}
