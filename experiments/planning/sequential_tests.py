"""The source of trials that ends each match once its sequential test is decided.

Pairs finish in any order. Each is held back until all before it are in, and those past the decision
are dropped, so the stored rows are the same for any number of workers.
"""

from analysis.stats.pairs import (
    SCORED_ENDINGS,
    ScoredPair,
    moves_after,
    pair_sample,
)
from analysis.stats.sprt import UNDECIDED, SequentialTest, Sprt
from experiments.planning.cell import Cell
from experiments.planning.study import SequentialStudy
from experiments.planning.traits import declared_traits
from experiments.planning.trial_plan import Finished, Result, Trial
from experiments.planning.trial_sources import DoneBefore, GridSource, Skipped


class _Match:
    def __init__(self, cell: Cell, settings: Sprt) -> None:
        self.test = SequentialTest(settings)
        self.uses_chance = declared_traits().uses_chance(cell.factors)
        self.waiting: dict[int, tuple[ScoredPair, Result | None]] = {}  # None: stored already

    def advance(self) -> list[Result]:
        """Give the test the pairs that are next in turn, and return the new ones that it used."""
        first = len(self.test.ratios)
        ready: list[tuple[ScoredPair, Result | None]] = []
        while first + len(ready) in self.waiting:
            ready.append(self.waiting.pop(first + len(ready)))
        self.test.take([pair for pair, _ in ready])
        return [result for _, result in ready[: len(self.test.ratios) - first] if result]


class SequentialSource:
    def __init__(self, study: SequentialStudy, done: DoneBefore) -> None:
        self.study, self._stored = study, done.pairs_of(study)
        self._matches = {cell.identity: _Match(cell, study.sprt) for cell in study.cells}
        self._grid = GridSource(study, self._if_needed, self._is_decided)

    def take(self) -> Trial | Skipped | None:
        return self._grid.take()

    def tell(self, results: list[Result]) -> list[Result]:
        touched = {}
        for trial, finished in results:
            match = touched[trial.cell.identity] = self._matches[trial.cell.identity]
            match.waiting[trial.number] = (
                _scored(trial, finished, match.uses_chance),
                (trial, finished),
            )
        return [result for match in touched.values() for result in match.advance()]

    def _if_needed(self, trial: Trial) -> Trial | None:
        """It is asked of each planned trial in turn, stored or not."""
        match = self._matches[trial.cell.identity]
        if trial.id in self._stored:
            match.waiting[trial.number] = self._stored[trial.id], None
            return None
        if len(match.test.ratios) in match.waiting:  # only stored pairs can be ready here
            match.advance()
        return None if self._is_decided(trial.cell) else trial

    def _is_decided(self, cell: Cell) -> bool:
        return self._matches[cell.identity].test.decision != UNDECIDED


def _scored(trial: Trial, finished: Finished, uses_chance: bool | None) -> ScoredPair:
    first, second = finished.main
    if first["ending"] not in SCORED_ENDINGS or second["ending"] not in SCORED_ENDINGS:
        return None, None
    moves = moves_after(first["opening"], first["moves"], second["moves"])
    sample = pair_sample(trial.id, first["tree_seed"], first["start_key"], uses_chance, moves)
    return (first["score"] + second["score"]) / 2, sample
