"""A study of kind `tune` has its agent's intervals and choices read as a space to search, here."""

import dataclasses
import itertools
from collections.abc import Callable, Iterator, Mapping

from analysis.stats.playoff import PLAYOFF, TUNING, VALIDATION
from analysis.wording import did_you_mean, plural
from experiments.config.cells import CellMaker
from experiments.config.keys import Grid
from experiments.config.study_builder import StudyBuilder
from experiments.config.study_grids import grids_of
from experiments.config.sweep_grammar import Span
from experiments.planning.search_space import Choices, Draw, Interval, Space, values_of
from experiments.planning.study import Cell, keys_used_by
from experiments.planning.trial_plan import openings_of
from experiments.planning.tuning import PLAYOFF_LENGTH, Stage, Tuning
from search import InputError
from search.validation import Key, whole_number

MAX_CANDIDATES, MAX_PAIRS = 5000, 100_000
#: An example lies so far along each interval. It is no whole number, so has a candidate's type.
_EXAMPLE_SHARE = 0.4321


def tuning_of(builder: StudyBuilder, maker: CellMaker, scale: float) -> tuple[Tuning, list[Cell]]:
    """Return the tuning, and its example cells."""
    grid, *others = grids_of(builder)
    if others:
        raise InputError(
            "a tuning has one game, one agent and one opponent; give each its own study"
        )
    space, fixed = _space_in(grid), {key: items[0] for key, items in grid.items()}

    def make_cell(draw: Draw, stage: Stage) -> Cell:
        ((_, cell),) = maker.cells_at(fixed | values_of(space, draw))
        return dataclasses.replace(cell, stage=stage)

    def size(key: str, typed: object) -> int:
        return max(round(whole_number(key, typed, 1, MAX_PAIRS) * scale), 1)

    examples = _examples(space, make_cell)
    pairs = size("pairs", fixed["pairs"])
    validation_pairs = size("validation_pairs", builder.tuning["validation_pairs"])
    starts = _starts(maker, examples[0], pairs, validation_pairs)
    if (fresh := len(starts[VALIDATION])) < validation_pairs:
        maker.notes.append(
            f"warning: {examples[0].study} has too few openings: after tuning's, "
            f"{plural(fresh, 'fresh one')} for validation_pairs={validation_pairs}; "
            "raise opening_plies, or give more positions"
        )
    candidates = whole_number("candidates", builder.tuning["candidates"], 1, MAX_CANDIDATES)
    return Tuning(space, candidates, validation_pairs, starts, make_cell), examples


def _space_in(grid: Grid) -> Space:
    space: dict[str, Interval | Choices] = {}
    for key, items in sorted(grid.items()):
        spans = [item for item in items if isinstance(item, Span)]
        if not spans and len(distinct := tuple(dict.fromkeys(items))) == 1:
            continue
        if not key.startswith("agent."):
            fault = " has several values, and only the agent's keys are tuned; give it one"
            raise InputError(Key(key), fault)
        if spans and len(items) > 1:
            raise InputError(Key(key), " must be one interval, or else a list of choices")
        space[key] = Interval(*spans[0]) if spans else Choices(distinct)
    if not space:
        raise InputError(
            "there is nothing to tune; give a key of the agent an interval or several values, "
            "as in agent.params.weight='interval(0,4)'"
        )
    return space


def _examples(space: Space, make_cell: Callable[[Draw, Stage], Cell]) -> list[Cell]:
    """Make a cell for each choice. Try each end of each interval too, so as to refuse it now."""
    usual = {
        key: Span(*own).at(_EXAMPLE_SHARE) if isinstance(own, Interval) else 0
        for key, own in space.items()
    }
    cells = [make_cell(usual, stage := Stage(TUNING, 1))]
    for key, own in space.items():
        others = range(1, len(own.options)) if isinstance(own, Choices) else (own.low, own.high)
        varied = [make_cell(usual | {key: other}, stage) for other in others]
        if any(_conditions(cell) != _conditions(cells[0]) for cell in varied):
            fault = " is tuned, so only the agent's keys may refer to it; all candidates must "
            raise InputError(Key(key), fault + "meet the same opponent in the same game")
        if isinstance(own, Choices):
            cells += varied
    _check_used(space, cells)
    return cells


def _conditions(cell: Cell) -> dict[str, object]:
    return {name: level for name, level in cell.factors.items() if not name.startswith("agent_")}


def _check_used(space: Space, cells: list[Cell]) -> None:
    used = [f"agent.{key}" for cell in cells for key in keys_used_by(cell.agent) if "." in key]
    for key in (key for key in space if key.count(".") > 1 and key not in used):
        group, _, name = key.rpartition(".")
        known = {own.removeprefix(f"{group}."): None for own in used if own.startswith(group)}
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
    openings = openings_of(maker.position_lists, cell)
    if cell.game.is_seeded:
        yield from itertools.cycle(openings)
    game, seen = cell.game.build(), set()
    for text in openings:
        if (board := game.rules.board_key(game.position(text or "").state)) not in seen:
            seen.add(board)
            yield text
