"""Read the intervals and choices of a tuning's agent as a space to search."""

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import cast

from analysis.stats.playoff import PLAYOFF, TUNING, VALIDATION
from analysis.wording import did_you_mean, plural
from experiments.config.composing.sweep_grammar import AxisInterval
from experiments.config.grid.points import Grid, Point
from experiments.config.keys import MAX_TUNING_PAIRS, checked_count
from experiments.config.studies.builder import StudyBuilder
from experiments.config.studies.cells import CellMaker
from experiments.config.studies.grids import grids_of
from experiments.planning.cell import Cell, Stage, keys_used_by
from experiments.planning.openings import drawn_here, recipe_of
from experiments.planning.search_space import Choices, Draw, Space, TunedInterval, values_of
from experiments.planning.tuning import PLAYOFF_LENGTH, TuningStudy
from search import InputError
from search.validation import Key, whole_number

#: An example lies so far along each interval. It is no whole number, so has a candidate's type.
_EXAMPLE_SHARE = 0.4321


def tuning_of(
    builder: StudyBuilder, maker: CellMaker, scale: float
) -> tuple[list[Cell], int, Callable[..., TuningStudy]]:
    """Return a tuning's example cells, its pairs, and what makes it from any study's fields."""
    grid, *others = grids_of(builder)
    if others:
        raise InputError(
            "a tuning has one game, one agent and one opponent; give each its own study"
        )
    space, fixed = _space_in(grid), {key: items[0] for key, items in grid.items()}

    def make_cell(draw: Draw, stage: Stage) -> Cell:
        # Candidates are made during the run, and by then each plug-in has its bundle.
        point = fixed | cast(Point, values_of(space, draw))
        plugins = builder.reading.surroundings.plugins
        ((_, cell),) = maker.cells_at({key: plugins.bundled(value) for key, value in point.items()})
        return dataclasses.replace(cell, stage=stage)

    def scaled(size: int) -> int:
        return max(round(size * scale), 1)

    examples = _examples(space, make_cell)
    pairs = scaled(whole_number("pairs", fixed["pairs"], 1, MAX_TUNING_PAIRS))
    validation_pairs = scaled(checked_count("validation_pairs", builder.value("validation_pairs")))
    starts = _starts(maker, examples[0], pairs, validation_pairs)
    if (fresh := len(starts[VALIDATION])) < validation_pairs:
        maker.notes.append(
            f"warning: {examples[0].study} has too few openings: after tuning's, "
            f"{plural(fresh, 'fresh one')} for validation_pairs={validation_pairs}; "
            "raise opening_plies, or give more positions"
        )
    make_study = functools.partial(
        TuningStudy,
        space=space,
        candidates=checked_count("candidates", builder.value("candidates")),
        validation_pairs=validation_pairs,
        starts=starts,
        make_cell=make_cell,
    )
    return examples, pairs, make_study


def _space_in(grid: Grid) -> Space:
    space: dict[str, TunedInterval | Choices] = {}
    for key, items in sorted(grid.items()):
        intervals = [item for item in items if isinstance(item, AxisInterval)]
        if not intervals and len(distinct := tuple(dict.fromkeys(items))) == 1:
            continue
        if not key.startswith("agent."):
            fault = " has several values, and only the agent's keys are tuned; give it one"
            raise InputError(Key(key), fault)
        if intervals and len(items) > 1:
            raise InputError(Key(key), " must be one interval, or else a list of choices")
        space[key] = TunedInterval(*intervals[0]) if intervals else Choices(distinct)
    if not space:
        raise InputError(
            "there is nothing to tune; give a key of the agent an interval or several values, "
            "as in agent.params.weight='interval(0,4)'"
        )
    return space


def _examples(space: Space, make_cell: Callable[[Draw, Stage], Cell]) -> list[Cell]:
    """Make a cell for each choice. Try each end of each interval too, so as to refuse it now."""
    usual = {
        key: AxisInterval(*tuned).at(_EXAMPLE_SHARE) if isinstance(tuned, TunedInterval) else 0
        for key, tuned in space.items()
    }
    cells = [make_cell(usual, stage := Stage(TUNING, 1))]
    for key, tuned in space.items():
        others = (
            range(1, len(tuned.options)) if isinstance(tuned, Choices) else (tuned.low, tuned.high)
        )
        varied = [make_cell(usual | {key: other}, stage) for other in others]
        if any(_conditions(cell) != _conditions(cells[0]) for cell in varied):
            fault = " is tuned, so only the agent's keys may refer to it; all candidates must "
            raise InputError(Key(key), fault + "meet the same opponent in the same game")
        if isinstance(tuned, Choices):
            cells += varied
    _check_used(space, cells)
    return cells


def _conditions(cell: Cell) -> dict[str, object]:
    return {name: level for name, level in cell.factors.items() if not name.startswith("agent_")}


def _check_used(space: Space, cells: list[Cell]) -> None:
    used = [f"agent.{key}" for cell in cells for key in keys_used_by(cell.agent) if "." in key]
    for key in (key for key in space if key.count(".") > 1 and key not in used):
        group, _, name = key.rpartition(".")
        known = {other.removeprefix(f"{group}."): None for other in used if other.startswith(group)}
        way_out = did_you_mean(name, known) if known else "it has none"
        owner = "evaluator" if ".params." in key else "algorithm"
        raise InputError(Key(key), f" is not a parameter of the agent's {owner}; {way_out}")


def _starts(
    maker: CellMaker, cell: Cell, pairs: int, validation_pairs: int
) -> Mapping[str, tuple[tuple[int, str | None], ...]]:
    """Share out the openings. The validation has only its own, however few that leaves it."""
    playoff_pairs, ends = PLAYOFF_LENGTH * pairs, pairs + validation_pairs
    found = list(itertools.islice(_distinct_openings(maker, cell), ends + playoff_pairs))
    return {
        TUNING: tuple(zip(range(pairs), itertools.cycle(found[:pairs]))),
        VALIDATION: tuple(enumerate(found[pairs:ends], pairs)),
        PLAYOFF: tuple(
            zip(range(ends, ends + playoff_pairs), itertools.cycle(found[ends:] + found[:pairs]))
        ),
    }


def _distinct_openings(maker: CellMaker, cell: Cell) -> Iterator[str | None]:
    """Yield one opening for each board. Seeded trees never run out: each pair has its own."""
    recipe = recipe_of(cell)
    openings = drawn_here(recipe) if recipe else maker.openings_of(cell)
    if cell.game.is_seeded:
        yield from itertools.cycle(openings)
    game, seen = cell.game.build(), set()
    for text in openings:
        if (board := game.rules.board_key(game.position(text or "").state)) not in seen:
            seen.add(board)
            yield text
