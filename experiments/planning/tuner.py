"""The source of a tuning's trials: candidates, then a playoff, and then the validation.

Results come in any order. Candidate n is drawn knowing exactly the scores of those up to
n - `IN_PLAY`, so the rows are the same for any number of workers, and after any interruption.
"""

import dataclasses
import math
from collections.abc import Generator, Iterable, Iterator

from analysis.stats.pairs import ScoredPair
from analysis.stats.playoff import BLEND, PLAYOFF, TUNING, VALIDATION, playoff_winner
from experiments.formats.shard_bytes import Shard
from experiments.planning.cell import Cell, Stage
from experiments.planning.sampler import CandidateSampler
from experiments.planning.search_space import blend, values_of
from experiments.planning.trial_plan import Span
from experiments.planning.trial_sources import DoneBefore, ScoredSpan, Skipped, TrialSource
from experiments.planning.tuning import FINALISTS, Finals, Journal, TuningStudy

IN_PLAY = 6
#: The blend is of this share of the candidates.
_BEST_SHARE = 0.2

#: None says that there is nothing to run until more results are in.
_Offer = Span | Skipped | None


@dataclasses.dataclass
class _Standing:
    pairs: int
    awaited: int
    points: float = 0.0  # in quarters, so the sum is exact in any order; a void pair has none


class Tuner(TrialSource):
    """It offers the pairs of each stage as soon as the scores that it rests on are in."""

    study: TuningStudy

    def __init__(self, study: TuningStudy, done: DoneBefore) -> None:
        super().__init__(study, self._tune())
        self._done, self._journal = done, study.journal
        self._standings: dict[Stage | None, _Standing] = {}

    def tell(self, played: list[ScoredSpan], shards: list[Shard]) -> list[Shard]:
        for span, scores in played:
            self._count(span.cell, scores)
        return shards

    def _tune(self) -> Iterator[_Offer]:
        tuning, scores = self.study, []
        sampler = CandidateSampler(tuning.space, self.study.cells[0].seed)
        for number in range(1, tuning.candidates + IN_PLAY + 1):
            if (oldest := number - IN_PLAY) > 0:
                scores.append((yield from self._score(Stage(TUNING, oldest))))
                sampler.tell(oldest, scores[-1])
            if number <= tuning.candidates:
                draws = self._journal.draws
                draw = sampler.ask(draws[number - 1] if number <= len(draws) else None)
                if number > len(draws):
                    self._record(self._journal._replace(draws=(*draws, draw)))
                yield from self._play(tuning.make_cell(draw, Stage(TUNING, number)))
        if all(finals.after != tuning.candidates for finals in self._journal.finals):
            self._record(
                self._journal._replace(finals=(*self._journal.finals, self._finals(scores)))
            )
        for place in range(len(self._journal.finals)):
            yield from self._play_finals(place)

    def _finals(self, scores: list[float]) -> Finals:
        """Choose the blend of the best candidates, and the best few others that all differ."""
        space, draws = self.study.space, self._journal.draws
        ranked = sorted(range(len(scores)), key=lambda index: -scores[index])
        best = [draws[index] for index in ranked[: math.ceil(_BEST_SHARE * len(ranked))]]
        blended = blend(space, best)
        firsts = {repr(values_of(space, draws[index])): index for index in reversed(ranked)}
        firsts.pop(repr(values_of(space, blended)), None)
        ranked.sort(key=lambda index: index not in firsts.values())
        finalists = [(index + 1, draws[index]) for index in ranked[:FINALISTS]]
        return Finals(len(scores), ((BLEND, blended), *finalists))

    def _play_finals(self, place: int) -> Iterator[_Offer]:
        finals, scores = self._journal.finals[place], {}
        cells = self.study.playoff_cells(finals)
        for cell in cells:
            yield from self._play(cell)
        for number, _ in finals.finalists:
            scores[number] = yield from self._score(Stage(PLAYOFF, number, finals.after))
        if finals.winner is None:
            finals = finals._replace(winner=playoff_winner(scores, self.study.trials_in(cells[0])))
        every = self._journal.finals
        self._record(self._journal._replace(finals=(*every[:place], finals, *every[place + 1 :])))
        if self.study.starts[VALIDATION]:
            yield from self._play(self.study.winning_cell(finals))

    def _play(self, cell: Cell) -> Iterable[_Offer]:
        pairs = self.study.trials_in(cell)
        self._standings[cell.stage] = _Standing(pairs, pairs)
        stored = self._done.scores_of(self.study, cell)
        self._count(cell, stored.values())
        if stored:
            yield Skipped(cell, len(stored))
        yield from self._done.missing(self.study, cell)

    def _score(self, stage: Stage) -> Generator[None, None, float]:
        while (standing := self._standings[stage]).awaited:
            yield None
        return standing.points / standing.pairs

    def _count(self, cell: Cell, scores: Iterable[ScoredPair]) -> None:
        standing = self._standings[cell.stage]
        for score, _ in scores:
            standing.awaited -= 1
            standing.points += score or 0

    def _record(self, journal: Journal) -> None:
        """Save what has been chosen, before any of its rows can be."""
        self._journal = journal
        self._done.save_journal(self.study, journal)
