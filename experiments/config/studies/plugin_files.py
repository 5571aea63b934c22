"""The files that a run keeps for its plug-ins: their source and their data."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from analysis.runs.format import PLUGINS
from experiments.planning.study import Study
from search import InputError
from search.plugins.data_files import Data, files_to_save
from search.plugins.sources import Plugin


def data_named_by_settings(studies: Iterable[Study]) -> dict[str, Data]:
    """Return the data of each file whose settings add to it, as `params.weights=new.npy` does."""
    plugins: dict[str, Plugin] = {}
    texts: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for cell in (cell for study in studies for cell in study.cells if cell.plugins):
        owners: list[tuple[Any, Any]] = [(cell.game.name, cell.game.settings)]
        for agent in cell.sides.values():
            owners += [
                (agent.evaluator, agent.params),
                (agent.player or agent.algorithm, agent.options),
            ]
        for plugin, settings in owners:
            if isinstance(plugin, Plugin):
                plugins[plugin.file] = plugin
                texts[plugin.file] |= {
                    own for own in dict(settings).items() if isinstance(own[1], str)
                }
    found = {file: plugins[file].find_data(texts[file]) for file in plugins if texts[file]}
    return {file: data for file, data in found.items() if data != plugins[file].data}


def saved_plugins(studies: Iterable[Study]) -> tuple[dict[str, str], dict[str, bytes]]:
    """Return where the run folder keeps each plug-in, and all the files to put there.

    The path has a hash of the text and the data, so an edit to either is a change of config.
    """
    saved: dict[str, str] = {}
    files: dict[str, bytes] = {}
    for plugin in dict.fromkeys(
        plugin for study in studies for c in study.cells for plugin in c.plugins
    ):
        home = f"{PLUGINS}/{plugin.digest}"
        if saved.setdefault(plugin.file, path := f"{home}/{plugin.sources[0][0]}") != path:
            raise InputError(f"{plugin.file} names two different files; give one by a longer path")
        own = {name: text.encode() for name, text in plugin.sources} | files_to_save(plugin.data)
        files |= {f"{home}/{name}": content for name, content in own.items()}
    return saved, files
