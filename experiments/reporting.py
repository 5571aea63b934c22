"""Write a run's report, with what only `experiments` can give it: games' rules."""

import contextlib
import importlib
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from analysis.replays.boards import Illustration
from analysis.replays.stored_games import Row
from analysis.replays.stored_pictures import StoredPictures
from analysis.report.sections import Exports
from analysis.report.writing import Report, write_report
from experiments.child_processes import Helpers
from experiments.illustration import built_in_game, illustrate, planned_game
from experiments.machines import usable_cores
from experiments.planning.study import Study
from search import InputError

_MOST_HELPERS = 5  # each needs about 100 MB


def report_on(
    folder: Path,
    studies: Sequence[Study] = (),
    exports: Exports | None = None,
    on_answer: Callable[[Report], None] = lambda report: None,
) -> Report:
    """Only the games of these `studies` are run to draw them: the user has loaded them already."""
    stored = StoredPictures(folder)

    def draw(row: Row, moves: list[str]) -> Illustration | None:
        if game := built_in_game(row):
            return illustrate(game, row, moves)
        if found := stored.get(row, moves):
            return found
        # A plug-in whose picture fails still has its moves shown, and what it prints is no result.
        with contextlib.suppress(InputError), contextlib.redirect_stdout(sys.stderr):
            if game := planned_game(studies, row):
                stored.put(row, moves, found := illustrate(game, row, moves))
        return found

    count = min(usable_cores() - 1, _MOST_HELPERS)
    with Helpers(count) if count else contextlib.nullcontext() as helpers:
        if helpers:
            helpers.submit(_import_drawing)
        report = write_report(folder, draw, exports or Exports(), helpers, on_answer)
    stored.save()
    return report


def _import_drawing() -> None:
    importlib.import_module("analysis.figures.drawing")
