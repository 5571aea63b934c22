"""An experiment is what a config comes to: frozen studies, and where to run and keep them."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path

from analysis.row_types import Json
from experiments.machines import Needs, usable_cores
from experiments.planning.cell import Cell
from experiments.planning.study import Study
from search import Agent
from search.plugins.bundles import Bundle


@dataclasses.dataclass(frozen=True)
class Resources:
    """These say where trials run. None of them changes a row."""

    workers: int | None  # None: every core
    address: str | None
    hang_seconds: float

    @property
    def local_workers(self) -> int:
        return usable_cores() if self.workers is None else self.workers


@dataclasses.dataclass(frozen=True)
class Experiment:
    """The studies of one config, with their plug-ins, and where they run and are kept."""

    name: str
    description: str
    studies: tuple[Study, ...]
    bundles: Mapping[str, Bundle]  # by the file of each plug-in
    config: str  # YAML that gives the same studies anywhere
    out: Path
    resources: Resources
    commands: Mapping[str, str]  # for each claim that has one, a command for just its studies
    command: tuple[str, ...]  # the words that run it, but for `out`; none if Python built it
    config_files: tuple[tuple[str, str], ...] = ()  # each that made it, and the key that it fills
    notes: tuple[str, ...] = ()  # on how they were composed
    hypotheses: Mapping[str, Mapping[str, Json]] = dataclasses.field(default_factory=dict)
    #: These engines' commands came from a file, and so start only on the user's word.
    untyped_commands: frozenset[str] = frozenset()
    #: Once they have been asked, this has each engine's name and version, by its command.
    engines: Mapping[str, str] = dataclasses.field(default_factory=dict)
    #: By its command too, the files that an engine is told of and does not write.
    engine_files: Mapping[str, tuple[str, ...]] = dataclasses.field(default_factory=dict)
    #: And these are the commands and options with which an engine's play is known not to vary.
    steady_engines: frozenset[tuple[str, str]] = frozenset()

    @property
    def cells(self) -> list[Cell]:
        return [cell for study in self.studies for cell in study.cells]

    @property
    def agents(self) -> list[Agent]:
        return [agent for cell in self.cells for agent in cell.sides.values()]

    @property
    def trial_count(self) -> int:
        return sum(study.trial_count for study in self.studies)

    def is_repeatable(self, cell: Cell) -> bool:
        """Say whether a cell's trials come out the same again."""
        return cell.may_repeat and self.steady_engines.issuperset(cell.engines)

    @property
    def uses_openspiel(self) -> bool:
        return any(cell.game.name == "openspiel" for cell in self.cells)

    @property
    def needs(self) -> Needs:
        libraries = ("numba", "numpy", *["open_spiel"] * self.uses_openspiel)
        return Needs(libraries, tuple(self.engine_files.items()))

    @property
    def extras(self) -> list[str]:
        """List the optional libraries that it uses."""
        needed = dict.fromkeys(library for study in self.studies for library in study.libraries)
        return ["open_spiel"] * self.uses_openspiel + list(needed)
