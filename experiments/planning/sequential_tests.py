"""The source of trials that ends each match once its sequential test is decided.

Spans finish in any order. Each is held back until all before it are in, and the pairs past the
decision are dropped, so the stored rows are the same for any number of workers.
"""

from collections.abc import Mapping, Sequence

from analysis.stats.pairs import ScoredPair
from analysis.stats.sprt import UNDECIDED, SequentialTest, Sprt
from experiments.formats.shard_bytes import Shard, pairs_before
from experiments.planning.cell import Cell
from experiments.planning.study import SequentialStudy
from experiments.planning.trial_sources import DoneBefore, ScoredSpan, TrialSource, in_order


class _Match:
    def __init__(self, settings: Sprt, stored: Mapping[int, ScoredPair]) -> None:
        self.test = SequentialTest(settings)
        #: By the number of its first pair, each span's scores and any rows that are yet to store.
        self.waiting: dict[int, tuple[Sequence[ScoredPair], list[Shard]]] = {
            number: ([score], []) for number, score in stored.items()
        }
        self.advance()

    def advance(self) -> list[Shard]:
        """Give the test the pairs that are next in turn, and return the new ones that it used."""
        first, ready, held = len(self.test.ratios), list[ScoredPair](), []
        while (start := first + len(ready)) in self.waiting:
            scores, shards = self.waiting.pop(start)
            ready += scores
            held += [(start, start + len(scores), shard) for shard in shards]
        self.test.take(ready)
        end = len(self.test.ratios)
        used = (
            shard if stop <= end else pairs_before(shard, end)
            for start, stop, shard in held
            if start < end
        )
        return [shard for shard in used if shard.rows]


class SequentialSource(TrialSource):
    """It offers each cell's pairs in order, and keeps those that its test has used."""

    may_drop_rows = True

    def __init__(self, study: SequentialStudy, done: DoneBefore) -> None:
        super().__init__(study, in_order(study, lambda cell: done.missing(study, cell)))
        self._matches = {
            cell.identity: _Match(study.sprt, done.scores_of(study, cell)) for cell in study.cells
        }

    def is_decided(self, cell: Cell) -> bool:
        return self._matches[cell.identity].test.decision != UNDECIDED

    def tell(self, played: list[ScoredSpan], shards: list[Shard]) -> list[Shard]:
        ((span, scores),) = played
        match = self._matches[span.cell.identity]
        match.waiting[span.places.start] = scores, shards
        return match.advance()
