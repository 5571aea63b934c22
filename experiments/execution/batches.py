"""Cut the plan into batches of about equal cost, and take their results back to their sources."""

import functools
import itertools
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence

from analysis.runs.manifest import RowFormat
from experiments.execution.compiling import Compiling
from experiments.execution.drawing import Drawing
from experiments.execution.jobs import DEATHS_ALLOWED, Job
from experiments.execution.worker import Batch, Returns, given_up, run_batch
from experiments.execution.workload import Workload
from experiments.formats.shard_bytes import Shard
from experiments.planning.trial_plan import Span
from experiments.planning.trial_sources import ScoredSpan, Skipped, TrialSource
from experiments.progress import note

#: A batch that may have killed its worker is cut into so many, until a trial runs alone.
_PARTS_OF_A_SUSPECT = 32
_MOST_SPANS, _FILES_NAMED = 500, 5
_DIED = "its worker died each time: a crash, a lack of memory, or a hang in compiled code"


class Batches:
    """A batch is a list of spans of one study. `store` is given the shards that are to be kept."""

    def __init__(
        self,
        sources: Sequence[TrialSource],
        drawing: Drawing,
        manifest: RowFormat,
        hang_seconds: float,
        store: Callable[[Shard], None],
    ) -> None:
        self._sources = {source.study.name: source for source in sources}
        self._drawing, self._store, self._hang_seconds = drawing, store, hang_seconds
        self._format = RowFormat(factors=manifest["factors"], counters=manifest["counters"])
        self.workload = Workload([source.study for source in sources])
        self.compiling = Compiling(cell for source in sources for cell in source.study.cells)
        self._is_loops_turn = False
        self._ready: deque[Span] = deque()
        self._alone: deque[list[Span]] = deque()  # batches that go as they are
        self._deaths: Counter[tuple[str, int]] = Counter()
        self._writers: set[str] = set()  # the plug-ins that are known to write files
        # One trial of every cell comes first, so that the time left is soon a measured one.
        for source in sources:
            for span in itertools.islice(self._offered_by(source), len(source.study.cells)):
                if span.places and self._at_hand(span) and self.compiling.claim(span.cell):
                    self._alone.append([span.part(0, 1)])  # so that no trial waits behind it
                    span = span.part(1)
                self._ready.append(span)
        self.compiling.drop_unclaimed()

    def take(self, workers: int) -> Job | None:
        """Return the next job, or None if there is none until more is handed in."""
        if chore := self._drawing.chores.take() or self._loop_to_compile(workers):
            return chore
        spans = self._alone.popleft() if self._alone else self._next_batch(workers)
        if not spans:
            return self._drawing.chores.take()
        batch = self._batch_of(spans)
        return Job(
            f"the study {spans[0].cell.study}",
            functools.partial(run_batch, batch),
            functools.partial(self._hand_in, spans),
            functools.partial(self._hand_back, spans),
            seconds_left=self.seconds_left,
        )

    def _loop_to_compile(self, workers: int) -> Job | None:
        """Give one out beside each kernel, and leave a core free for that."""
        self._is_loops_turn = not self._is_loops_turn or not self._alone
        return self.compiling.chores.take() if workers > 1 and self._is_loops_turn else None

    @property
    def seconds_left(self) -> float:
        return self.workload.seconds_left + self.compiling.seconds_left

    def _next_batch(self, workers: int) -> list[Span]:
        batch: list[Span] = []
        room = 1.0
        for span in self._spans_to_run():
            source = self._sources[span.cell.study]
            if batch and (source.may_drop_rows or span.cell.study != batch[0].cell.study):
                self._ready.appendleft(span)
                break
            share = self.workload.share_of_a_batch(source.study, span.cell, workers)
            count = min(max(round(room / share), 1), len(self._at_hand(span)))
            batch.append(span.part(0, count))
            self._ready.appendleft(span.part(count))
            if (room := room - count * share) < share or len(batch) == _MOST_SPANS:
                break
        return batch

    def _offered_by(self, source: TrialSource) -> Iterator[Span]:
        for offer in iter(source.take, None):
            if isinstance(offer, Skipped):
                self.workload.skip(*offer)
            elif offer:
                yield offer

    def _spans_to_run(self) -> Iterator[Span]:
        offers = itertools.chain(*map(self._offered_by, self._sources.values()))
        while span := self._ready.popleft() if self._ready else next(offers, None):
            source = self._sources[span.cell.study]
            if not span.places or source.is_decided(span.cell):
                self.workload.skip(span.cell, len(span.places))
            elif self._at_hand(span):
                yield span
            else:
                put_back = functools.partial(self._ready.appendleft, span)
                self._drawing.draw_more(source.study, span, put_back)

    def _at_hand(self, span: Span) -> range:
        return self._drawing.at_hand(self._sources[span.cell.study].study, span)

    def _batch_of(self, spans: list[Span]) -> Batch:
        study = self._sources[spans[0].cell.study].study
        assignments = [self._drawing.assignment(study, span) for span in spans]
        return Batch(assignments, self._format, self._hang_seconds, study.is_adaptive)

    def _hand_in(self, spans: list[Span], returns: Returns) -> None:
        """Take the rows of a batch's first trials, and the rest undone."""
        for plugin in {plugin for plugin, _ in returns.written} - self._writers:
            self._writers.add(plugin)
            names = sorted(name for writer, name in returns.written if writer == plugin)
            note(
                f"warning: {plugin} wrote {', '.join(names[:_FILES_NAMED])} in its scratch folder, "
                "which is thrown away; to keep a file, write it to an absolute path"
            )
        played, undone = [], []
        for span, tally in zip(spans, returns.tallies, strict=True):
            if tally.trials:
                played.append(ScoredSpan(span.part(0, tally.trials), tally.scores))
                self.workload.record(span.cell, tally)
                self.compiling.note_result(span.cell)
            undone.append(span.part(tally.trials))
        self._ready.extendleft(span for span in reversed(undone) if span.places)
        for shard in self._sources[spans[0].cell.study].tell(played, returns.shards):
            self._store(shard)

    def _hand_back(self, spans: list[Span], may_have_killed: bool) -> None:
        if not may_have_killed:
            self._ready.extendleft(reversed(spans))
        elif len(parts := _parts(spans)) > 1:
            self._alone.extendleft(reversed(parts))
        else:
            self._deaths[trial := (spans[0].cell.identity, spans[0].places.start)] += 1
            if self._deaths[trial] < DEATHS_ALLOWED:
                self._alone.appendleft(spans)
            else:
                self._hand_in(spans, given_up(self._batch_of(spans), _DIED))


def _parts(spans: list[Span]) -> list[list[Span]]:
    """Cut a batch into its spans, or its only span into shorter ones."""
    if len(spans) > 1:
        return [[span] for span in spans]
    (span,) = spans
    step = -(-len(span.places) // _PARTS_OF_A_SUSPECT)
    return [[span.part(start, start + step)] for start in range(0, len(span.places), step)]
