"""Ending a match once its sequential test is decided.

Pairs finish in any order. Each is held back until all before it are in, and those past the decision
are dropped, so the stored rows are the same for any number of workers.
"""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path

from analysis.stats.sprt import UNDECIDED, SequentialTest
from experiments.execution.worker import Finished
from experiments.planning.study import Cell, Study
from experiments.planning.trial_plan import Trial

Result = tuple[Trial, Finished]
Pair = tuple[float | None, Hashable]  # its score unless it is void, and what was played


class _Match:
    def __init__(self, test: SequentialTest) -> None:
        self.test = test
        self.waiting: dict[int, tuple[Pair, Result | None]] = {}  # None: it is stored already

    def advance(self) -> list[Result]:
        first = len(self.test.ratios)
        ready: list[tuple[Pair, Result | None]] = []
        while first + len(ready) in self.waiting:
            ready.append(self.waiting.pop(first + len(ready)))
        self.test.take([pair for pair, _ in ready])
        return [result for _, result in ready[: len(self.test.ratios) - first] if result]


class EarlyStops:
    def __init__(self, studies: Sequence[Study], stored: Mapping[str, Pair]) -> None:
        self._stored = stored
        self._matches = {
            cell.identity: _Match(SequentialTest(study.sprt))
            for study in studies
            if study.sprt
            for cell in study.cells
        }

    def is_needed(self, trial: Trial) -> bool:
        """To be asked of each planned trial in turn, stored or not."""
        if not (match := self._matches.get(trial.cell.identity)):
            return True
        if trial.id in self._stored:
            match.waiting[trial.number] = self._stored[trial.id], None
        elif len(match.test.ratios) in match.waiting:  # only stored pairs can be ready here
            match.advance()
        return not self.is_decided(trial.cell)

    def is_decided(self, cell: Cell) -> bool:
        match = self._matches.get(cell.identity)
        return match is not None and match.test.decision != UNDECIDED

    def to_store(self, finished: list[Result]) -> list[Result]:
        plain, touched = [], {}
        for trial, result in finished:
            if match := self._matches.get(trial.cell.identity):
                match.waiting[trial.number] = _pair(result), (trial, result)
                touched[trial.cell.identity] = match
            else:
                plain.append((trial, result))
        return plain + [result for match in touched.values() for result in match.advance()]


def _pair(result: Finished) -> Pair:
    first, second = result.main
    if first["ending"] != "rules" or second["ending"] != "rules":
        return None, None
    tree = "" if first["tree_seed"] is None else first["tree_seed"]
    return (first["score"] + second["score"]) / 2, f"{tree} {first['moves']} {second['moves']}"


def stored_pairs(folder: Path, studies: Sequence[Study]) -> Mapping[str, Pair]:
    """The pairs of sequential tests that the folder holds, by trial."""
    if not (tested := [study.name for study in studies if study.sprt]):
        return {}
    from analysis.runs.loading import read_run  # slow to import
    from analysis.stats.matches import pairs_in_order

    games = read_run(folder, for_report=True).games
    return pairs_in_order(games[games["study"].isin(tested)]) if len(games) else {}
