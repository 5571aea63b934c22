"""A study is a grid of cells. Its subclasses choose which trials to run by their results."""

import dataclasses
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple

from analysis.row_types import Json, Row
from analysis.runs.format import TRIAL_KINDS, Layout
from analysis.stats.sprt import Sprt
from experiments.planning.cell import Cell, GameSpec
from experiments.planning.openings import Excerpt, PositionList, Recipe, listed_openings, recipe_of


class Starts(NamedTuple):
    """A cell's trials take these positions in turn, and then go round again."""

    positions: Sequence[str | None]  # empty if they are yet to be drawn
    first_number: int = 0
    trials_a_number: int = 1  # a repeat of a file's positions is a search of each
    recipe: Recipe | None = None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Study:
    """A grid of cells, each with a fixed number of trials of one kind."""

    #: It follows its results, so its scores are biased, and no claim or hypothesis may use them.
    is_adaptive: ClassVar[bool] = False
    may_stop_early: ClassVar[bool] = False
    libraries: ClassVar[tuple[str, ...]] = ()  # the optional ones that it needs

    name: str
    kind: str
    description: str
    samples: int  # repeats or pairs, in the cells that have most
    cells: tuple[Cell, ...]
    position_lists: Mapping[tuple[GameSpec, str], PositionList]
    #: For each list that is a suite, the moves that solve each of its positions.
    best_moves: Mapping[tuple[GameSpec, str], Mapping[str, tuple[str, ...]]]
    fewer_samples: Mapping[str, int]  # by identity
    claims: tuple[str, ...] | None  # None: every claim may use its rows
    agents: tuple[str, ...]  # a tournament's
    baseline: str | None
    notes: tuple[str, ...]  # on how its files of positions were read
    is_sampled: bool  # its cells were drawn at random
    layout: Layout  # of its figure

    @property
    def trial_kind(self) -> str:
        return TRIAL_KINDS[self.kind]

    @property
    def cells_played(self) -> tuple[Cell, ...]:
        return self.cells

    @property
    def cell_count(self) -> int:
        return len(self.cells)

    @property
    def workload(self) -> list[tuple[Cell, int]]:
        """Return the cells whose cost is estimated apart, each with its number of trials."""
        return [(cell, self.trials_in(cell)) for cell in self.cells]

    @property
    def book_size(self) -> int | None:
        """Count the openings in its longest file of them, if it plays from one."""
        lists = self.position_lists.values()
        sizes = (book.size if isinstance(book, Excerpt) else len(book) for book in lists)
        return max(sizes, default=None) if self.trial_kind == "match" else None

    @property
    def plot(self) -> dict[str, str]:
        """Return the parts of its figure that the user chose."""
        return {place: name for place, name in self.layout._asdict().items() if name}

    @property
    def design(self) -> dict[str, Json]:
        """Return what the manifest must say of how it chooses its trials."""
        return {}

    @property
    def further_factors(self) -> Row:
        """Return an example of each kind of value that its rows may have, and `cells` lack."""
        return {}

    def samples_in(self, cell: Cell) -> int:
        return self.fewer_samples.get(cell.identity, self.samples)

    def trials_in(self, cell: Cell) -> int:
        if cell.trial_kind == "search" and cell.positions is not None:
            return self.samples_in(cell) * len(self.position_lists[cell.game, cell.positions])
        return self.samples_in(cell)

    def starts_of(self, cell: Cell) -> Starts:
        if recipe := recipe_of(cell):
            return Starts((), recipe=recipe)
        positions = listed_openings(self.position_lists, cell)
        return Starts(positions, 0, len(positions) if cell.trial_kind == "search" else 1)

    @cached_property
    def trial_count(self) -> int:
        return sum(trials for _, trials in self.workload)


@dataclasses.dataclass(frozen=True, kw_only=True)
class SequentialStudy(Study):
    """Each match ends once its sequential test is decided."""

    is_adaptive = may_stop_early = True

    sprt: Sprt

    @property
    def design(self) -> dict[str, Json]:
        return {"sprt": self.sprt._asdict()}
