"""Tell whether the plug-ins are those that made a run's rows. Only their comments may differ."""

import ast
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, cast

from analysis.runs.early_releases import DATA_INDEX
from analysis.runs.format import PLUGINS
from analysis.runs.manifest import Manifest, PluginEntry
from experiments.planning.experiment import Experiment
from experiments.planning.trying import uses_in
from experiments.storage.manifest import short_hash
from search.plugins.bundles import Bundle, files_under, hash_of, is_intact


class PluginChange(NamedTuple):
    what: str
    is_resubmission: bool  # so its games are replaced, where any other change is refused


def plugin_changes(experiment: Experiment, old: Manifest) -> dict[str, PluginChange]:
    """Say, by its file, how each plug-in differs from the one of that name in the run's folder."""
    old_ids = {cell for study in old["studies"].values() for cell in study["cell_ids"].split()}
    old_uses = set(
        uses_in(cell for cell in experiment.cells if short_hash(cell.identity) in old_ids)
    )
    changes = {}
    for file, bundle in experiment.bundles.items():
        if digest := old["plugins"].get(file):
            copy = experiment.out / PLUGINS / Path(str(digest)).name
            record = old["plugin_files"].get(digest) or _record_of(copy, bundle)
            edit = next(_edits(file, bundle, copy, record, old_uses), None)
            lost = sorted(set(record["libraries"]) - set(bundle.libraries))
            gained = sorted(set(bundle.libraries) - set(record["libraries"]))
            if edit:
                changes[file] = PluginChange(edit, bundle.is_submission)
            elif lost:
                what = f"{file} imports {lost[0]}, which is no longer installed"
                changes[file] = PluginChange(what, False)
            elif gained:
                what = f"{file} imports {gained[0]}, which has since been installed"
                changes[file] = PluginChange(what, bundle.is_submission)
    return changes


def _record_of(copy: Path, bundle: Bundle) -> PluginEntry:
    """An earlier release kept the files alone."""
    files = {name: hash_of(path) for name, path in files_under(copy) if path.is_file()}
    files.pop(DATA_INDEX, None)
    return cast(PluginEntry, {**bundle.record, "sha256": files})


def _edits(
    file: str, bundle: Bundle, copy: Path, record: PluginEntry, old_uses: set[str]
) -> Iterator[str]:
    for name, sha256 in record["sha256"].items():
        if not (now := bundle.files.get(name)):
            yield f"{file} no longer uses {name}"
        elif now.sha256 != sha256 and not _is_same_code(copy / name, sha256, now.content):
            edited = file if name == bundle.entry else f"{name}, which {file} uses,"
            yield f"{edited} has been edited"
    for name in sorted(bundle.files.keys() - record["sha256"].keys()):
        # A new value of an axis may bring a file of its own, which no stored trial could have read.
        if name not in bundle.needed_by or old_uses.intersection(bundle.needed_by[name]):
            yield f"{file} now also uses {name}"
    for name in sorted(set(record["listed"]) ^ set(bundle.listed)):
        yield f"{file} lists a folder, in which {name} has come or gone"


def _is_same_code(saved: Path, sha256: str, content: bytes | None) -> bool:
    if not saved.name.endswith(".py") or content is None or not is_intact(saved, sha256):
        return False
    return _without_comments(saved.read_bytes()) == _without_comments(content)


def _without_comments(source: bytes) -> str | bytes:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.dump(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError):
        return source
