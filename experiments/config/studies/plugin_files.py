"""Bundle each plug-in with the files that it is seen to use, and those that `files` lists."""

import dataclasses
import glob
import os
from collections.abc import Collection, Iterator
from pathlib import Path

from experiments.config.composing import values
from experiments.config.composing.yaml_trees import ConfigTree, key_as_typed
from experiments.config.grid.plugins import ListedFile, PluginReader
from experiments.formats.text_files import folders_of, located, origin_of
from experiments.planning.cell import Cell, GameSpec
from experiments.planning.study import Study
from experiments.planning.trying import bundles_of
from search import Agent, InputError
from search.plugins.bundles import files_under
from search.plugins.scratch import Gathering
from search.settings import PLUGIN_SETTINGS
from search.validation import Key, user_path


def listed_files(run_keys: ConfigTree) -> Iterator[ListedFile]:
    """Yield the files that the key `files` matches."""
    key = key_as_typed(run_keys, "files")
    for item in filter(None, values.axis(key, run_keys[key])):
        with located(origin_of(key)):
            pattern = user_path(values.text(key, item) or "")
            paths = list(_matching(pattern, folders_of(key)))
            if not paths:
                raise InputError(Key(key), f": no file matches {item}")
        yield from (ListedFile(path, pattern.is_absolute(), key, str(item)) for path in paths)


def _matching(pattern: Path, folders: Collection[Path]) -> Iterator[Path]:
    for folder in folders:
        matches = glob.glob(str(pattern), root_dir=folder, recursive=True)  # noqa: PTH207
        found = [folder / name for name in ([pattern] if (folder / pattern).exists() else matches)]
        for path in map(Path, map(os.path.abspath, found)):
            yield from [path] if path.is_file() else (file for _, file in files_under(path))
        if found:
            return


def with_bundles(
    studies: tuple[Study, ...], plugins: PluginReader, hang_seconds: float
) -> tuple[Study, ...]:
    """Try each plug-in that has no bundle yet, and return the studies with those that it finds."""
    gatherings = {file: code for file, code in plugins.codes.items() if isinstance(code, Gathering)}
    if plugins.codes and not gatherings:  # a run's copies have their files already
        return studies
    for path, is_absolute, key, item in plugins.listed:
        if not any(gathering.take(path, is_absolute) for gathering in gatherings.values()):
            fault = f": no plug-in can take {item}; a submission sees only its own folder"
            raise InputError(Key(key), fault, origin=origin_of(key))
    if not gatherings:
        return studies
    cells = (cell for study in studies for cell in study.cells)
    plugins.codes |= bundles_of(gatherings, cells, hang_seconds)
    return tuple(_bundled(study, plugins) for study in studies)


def _bundled(study: Study, plugins: PluginReader) -> Study:
    def game(spec: GameSpec) -> GameSpec:
        return dataclasses.replace(spec, name=plugins.bundled(spec.name))

    def side(agent: Agent) -> Agent:
        names = {key: plugins.bundled(getattr(agent, key)) for key in PLUGIN_SETTINGS}
        return dataclasses.replace(agent, **names)  # type: ignore[arg-type]

    def cell(old: Cell) -> Cell:
        opponent = side(old.opponent) if old.opponent else None
        return dataclasses.replace(
            old, game=game(old.game), agent=side(old.agent), opponent=opponent
        )

    lists, suites = study.position_lists.items(), study.best_moves.items()
    return dataclasses.replace(
        study,
        cells=tuple(cell(old) if old.plugins else old for old in study.cells),
        position_lists={(game(spec), name): kept for (spec, name), kept in lists},
        best_moves={(game(spec), name): suite for (spec, name), suite in suites},
    )
