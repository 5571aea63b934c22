"""A tuning's cells are not known in advance. Its journal records them as they are chosen."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from analysis.stats.playoff import PLAYOFF, TUNING, VALIDATION
from experiments.planning.search_space import Draw, Space

#: So many of the best candidates join their blend in the playoff, each for so many times `pairs`.
FINALISTS, PLAYOFF_LENGTH = 3, 4


class Stage(NamedTuple):
    """This says which part of a tuning a cell is. Its fields are factors."""

    stage: str
    candidate: int
    finals_after: int | None = None  # so many candidates, in the playoff and the validation


class Finals(NamedTuple):
    after: int
    finalists: tuple[tuple[int, Draw], ...]  # each with its number
    winner: int | None = None


class Journal(NamedTuple):
    draws: tuple[Draw, ...] = ()  # of candidate 1, 2, ...
    finals: tuple[Finals, ...] = ()  # one more each time that `candidates` is raised


@dataclasses.dataclass(frozen=True)
class Tuning:
    space: Space
    candidates: int
    validation_pairs: int  # as asked for
    #: Each stage's pairs, as their numbers and openings. None is an opening of the pair's own tree.
    starts: Mapping[str, tuple[tuple[int, str | None], ...]]
    make_cell: Callable[[Draw, Stage], Any] = dataclasses.field(compare=False)
    journal: Journal = dataclasses.field(default_factory=Journal)

    @property
    def trial_count(self) -> int:
        sizes = {stage: len(starts) for stage, starts in self.starts.items()}
        return self.candidates * sizes[TUNING] + sum(
            (min(after, FINALISTS) + 1) * sizes[PLAYOFF] + sizes[VALIDATION]
            for after in {self.candidates, *(finals.after for finals in self.journal.finals)}
        )

    def cells_so_far(self) -> Iterator[Any]:
        for number, draw in enumerate(self.journal.draws, 1):
            yield self.make_cell(draw, Stage(TUNING, number))
        for finals in self.journal.finals:
            yield from self.playoff_cells(finals)
            if finals.winner is not None and self.starts[VALIDATION]:
                yield self.winning_cell(finals)

    def playoff_cells(self, finals: Finals) -> list[Any]:
        return [
            self.make_cell(draw, Stage(PLAYOFF, own, finals.after))
            for own, draw in finals.finalists
        ]

    def winning_cell(self, finals: Finals) -> Any:
        assert finals.winner is not None
        draw = dict(finals.finalists)[finals.winner]
        return self.make_cell(draw, Stage(VALIDATION, finals.winner, finals.after))
