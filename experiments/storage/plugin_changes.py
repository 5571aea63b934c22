"""Tell whether the plug-ins are those that made a run's rows. Only their comments may differ."""

import ast
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from analysis.runs.early_releases import DATA_INDEX
from analysis.runs.format import PLUGINS
from experiments.planning.experiment import Experiment
from experiments.planning.trying import uses_in
from experiments.storage.manifest import short_hash
from search.plugins.bundles import Bundle, files_under, hash_of, is_intact


class Change(NamedTuple):
    what: str
    is_resubmission: bool


def plugin_changes(experiment: Experiment, old: Mapping[str, Any]) -> dict[str, Change]:
    """Say, by its file, how each plug-in differs from the one of that name in the run's folder."""
    old_ids = {own for study in old["studies"].values() for own in study["cell_ids"].split()}
    cells = (cell for study in experiment.studies for cell in study.cells)
    old_uses = set(uses_in(cell for cell in cells if short_hash(cell.identity) in old_ids))
    changes = {}
    for file, bundle in experiment.bundles.items():
        if digest := old["plugins"].get(file):
            copy = experiment.out / PLUGINS / Path(str(digest)).name
            record = old["plugin_files"].get(digest) or _record_of(copy, bundle)
            if change := _change(file, bundle, copy, record, old_uses):
                changes[file] = change
    return changes


def _record_of(copy: Path, bundle: Bundle) -> dict[str, Any]:
    """An earlier release kept the files alone."""
    files = {name: hash_of(path) for name, path in files_under(copy) if path.is_file()}
    files.pop(DATA_INDEX, None)
    return {"sha256": files, "libraries": bundle.libraries}


def _change(
    file: str, bundle: Bundle, copy: Path, record: Mapping[str, Any], old_uses: set[str]
) -> Change | None:
    for name, sha256 in record["sha256"].items():
        if name not in bundle.files:
            return Change(f"{file} no longer uses {name}", bundle.is_submission)
        now = bundle.files[name]
        is_source = name.endswith(".py") and now.content is not None
        if now.sha256 != sha256 and not (
            is_source
            and is_intact(copy / name, sha256)
            and _without_comments((copy / name).read_bytes())
            == _without_comments(now.content or b"")
        ):
            edited = file if name == bundle.entry else f"{name}, which {file} uses,"
            return Change(f"{edited} has been edited", bundle.is_submission)
    for name in sorted(bundle.files.keys() - record["sha256"].keys()):
        # A new value of an axis may bring a file of its own, which no stored trial could have read.
        if name not in bundle.needed_by or old_uses.intersection(bundle.needed_by[name]):
            return Change(f"{file} now also uses {name}", bundle.is_submission)
    for name in sorted(set(record.get("listed", bundle.listed)) ^ set(bundle.listed)):
        return Change(
            (f"{file} lists a folder, in which {name} has come or gone"), bundle.is_submission
        )
    for library in sorted(set(record["libraries"]) - set(bundle.libraries)):
        return Change(f"{file} imports {library}, which is no longer installed", False)
    for library in sorted(set(bundle.libraries) - set(record["libraries"])):
        return Change(
            f"{file} imports {library}, which has since been installed", bundle.is_submission
        )
    return None


def _without_comments(source: bytes) -> str | bytes:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.dump(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError):
        return source
