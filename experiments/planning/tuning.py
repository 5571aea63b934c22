"""A tuning's cells are not known in advance. Its journal records them as they are chosen."""

import dataclasses
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from analysis.row_types import Json, Row
from analysis.stats.playoff import PLAYOFF, TUNING, VALIDATION
from analysis.wording import factor_of
from experiments.planning.cell import Cell, Stage
from experiments.planning.search_space import Draw, Space, TunedInterval
from experiments.planning.study import Starts, Study

#: So many of the best candidates join their blend in the playoff, each for so many times `pairs`.
FINALISTS, PLAYOFF_LENGTH = 3, 4


class Finals(NamedTuple):
    """The playoff that is held `after` so many candidates."""

    after: int
    finalists: tuple[tuple[int, Draw], ...]  # each with its number
    winner: int | None = None


class Journal(NamedTuple):
    """All that a tuning has chosen so far."""

    draws: tuple[Draw, ...] = ()  # of candidate 1, 2, ...
    finals: tuple[Finals, ...] = ()  # one more each time that `candidates` is raised


@dataclasses.dataclass(frozen=True, kw_only=True)
class TuningStudy(Study):
    """Its `cells` are only examples: one for each choice among its parameters."""

    is_adaptive = True
    libraries = ("optuna",)

    space: Space
    candidates: int
    validation_pairs: int  # as asked for
    #: Each stage's pairs, as their numbers and openings. None is an opening of the pair's own tree.
    starts: Mapping[str, tuple[tuple[int, str | None], ...]]
    make_cell: Callable[[Draw, Stage], Cell] = dataclasses.field(compare=False)
    journal: Journal = dataclasses.field(default_factory=Journal)

    @cached_property
    def cells_played(self) -> tuple[Cell, ...]:
        draws = enumerate(self.journal.draws, 1)
        cells = [self.make_cell(draw, Stage(TUNING, number)) for number, draw in draws]
        for finals in self.journal.finals:
            cells += self.playoff_cells(finals)
            if finals.winner is not None and self.starts[VALIDATION]:
                cells.append(self.winning_cell(finals))
        return tuple(cells)

    @property
    def cell_count(self) -> int:
        return self.candidates

    @property
    def workload(self) -> list[tuple[Cell, int]]:
        """Let the first example stand for all the cells."""
        sizes = {stage: len(starts) for stage, starts in self.starts.items()}
        in_finals = sum(
            (min(after, FINALISTS) + 1) * sizes[PLAYOFF] + sizes[VALIDATION]
            for after in {self.candidates, *(finals.after for finals in self.journal.finals)}
        )
        return [(self.cells[0], self.candidates * sizes[TUNING] + in_finals)]

    @property
    def book_size(self) -> None:
        """It shares out the whole book among its stages."""

    @property
    def design(self) -> dict[str, Json]:
        space = self.space.items()
        tuning: Json = {
            "space": {key: repr(tuple(parameter)) for key, parameter in space},
            "logarithmic": [key for key, parameter in space if getattr(parameter, "is_log", False)],
            "candidates": self.candidates,
            "validation_pairs": self.validation_pairs,
            "fresh_openings": len(self.starts[VALIDATION]),
        }
        return {"tuning": tuning}

    @property
    def further_factors(self) -> Row:
        return {"finals_after": self.candidates} | {
            factor_of(key): float(parameter.low)
            for key, parameter in self.space.items()
            if isinstance(parameter, TunedInterval) and not parameter.is_whole
        }

    def samples_in(self, cell: Cell) -> int:
        assert cell.stage
        return len(self.starts[cell.stage.stage])

    def starts_of(self, cell: Cell) -> Starts:
        assert cell.stage
        numbers, positions = zip(*self.starts[cell.stage.stage], strict=True)
        return Starts(positions, numbers[0])

    def playoff_cells(self, finals: Finals) -> list[Cell]:
        return [
            self.make_cell(draw, Stage(PLAYOFF, number, finals.after))
            for number, draw in finals.finalists
        ]

    def winning_cell(self, finals: Finals) -> Cell:
        assert finals.winner is not None
        draw = dict(finals.finalists)[finals.winner]
        return self.make_cell(draw, Stage(VALIDATION, finals.winner, finals.after))
