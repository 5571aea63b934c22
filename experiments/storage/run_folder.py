"""Open a run folder for writing, without ever harming what it holds."""

import contextlib
import dataclasses
import fcntl
import itertools
import json
import os
import shlex
import shutil
from collections.abc import Callable, Container, Iterator, Mapping
from pathlib import Path
from typing import Any

from analysis.runs.format import (
    CONFIG,
    MANIFEST,
    PLUGINS,
    RunFolderError,
    check_no_links,
    check_output_path,
    write_atomically,
)
from analysis.runs.manifest import read_manifest
from analysis.wording import plural
from experiments.planning.cell import Cell
from experiments.planning.experiment import Experiment
from experiments.progress import note
from experiments.storage.manifest import new_manifest
from experiments.storage.plugin_changes import Change, plugin_changes
from experiments.storage.resume_rules import obstacle
from experiments.storage.rewriting import rewrite_shards
from experiments.storage.stated_hypotheses import added_later, recorded
from experiments.storage.stored_trials import Stored, TrialIds, clear_for_rerun
from search import InputError
from search.plugins.bundles import is_intact

_LOCK = ".lock"

Survey = Callable[[Path, dict[str, Any]], Stored]
#: Given the old manifest, the new one and the stored trials, it lists the earlier versions.
UpgradeCheck = Callable[
    [Experiment, dict[str, Any], dict[str, Any], TrialIds], list[dict[str, Any]]
]


@contextlib.contextmanager
def opened_for(
    experiment: Experiment,
    machines: list[dict[str, Any]],
    survey: Survey,
    check_upgrade: UpgradeCheck,
) -> Iterator[tuple[dict[str, Any], Stored]]:
    """Lock the folder, and start a run in it or go on with one. Gives its manifest and trials.

    `machines` may grow meanwhile, as nodes join a cluster.
    """
    folder = experiment.out
    check_output_path(folder)
    with locked(folder):
        manifest, stored = new_manifest(experiment), Stored()
        old: dict[str, Any] = {"studies": {}}
        changes: dict[str, Change] = {}
        if any(not path.name.startswith(".") for path in folder.iterdir()):
            try:
                old = read_manifest(folder)
                check_no_links(folder)
            except RunFolderError as error:
                raise InputError(f"out: {error}; choose a new or empty folder") from None
            stored = survey(folder, old)
            if reason := obstacle(experiment, manifest, old, stored.ids):
                raise InputError(
                    f"out: {folder} holds another run: {reason}. A run can only be added to; "
                    "choose a new folder with out=..."
                )
            changes = plugin_changes(experiment, old) if len(stored.ids) else {}
            for change in (change for change in changes.values() if not change.is_resubmission):
                raise refusal(experiment, f"{change.what}, and a run holds the rows of one program")
            manifest["earlier"] = check_upgrade(
                without_plugins(experiment, changes), old, manifest, stored.ids
            )
            manifest["takes_engines_word"] = old["takes_engines_word"]  # of some of its rows
            manifest["machines"] = [*old["machines"], *manifest["machines"]]
        added = added_later(folder).about(manifest["studies"], manifest["studies"]).fields
        begun = old["studies"] if len(stored.ids) else ()
        manifest |= recorded({**experiment.hypotheses, **added}, old, begun)
        for main, detail in stored.damaged:
            files = f"{folder / main} or {folder / detail}"
            note(f"note: the shard {files} is damaged; its trials will be run again")
        clear_for_rerun(folder, stored)
        if changes:  # while the manifest still says whose games these are
            stored = _without_games_of(experiment, changes, old, stored)
        # The manifest goes first: it is what marks the folder as a run.
        _write_manifest(folder, manifest, machines)
        _save_plugins(experiment)
        write_atomically(folder / CONFIG, experiment.config.encode())
        for digest in {old["plugins"][file] for file in changes} - set(manifest["plugin_files"]):
            shutil.rmtree(folder / PLUGINS / Path(str(digest)).name, ignore_errors=True)
        stored = rewrite_shards(folder, manifest, stored)
        known = len(machines)
        try:
            yield manifest, stored
        finally:
            if len(machines) > known:
                _write_manifest(folder, manifest, machines)


def refusal(experiment: Experiment, cause: str) -> InputError:
    names = (f"{experiment.out.resolve().name}-{number}" for number in itertools.count(2))
    fresh = next(path for name in names if not (path := experiment.out.parent / name).exists())
    again = shlex.join([*experiment.command, f"out={fresh}"])
    return InputError(
        f"out: {experiment.out} cannot be resumed: {cause}. The folder is unchanged. "
        f"Start a fresh one: {again}"
    )


def without_plugins(experiment: Experiment, files: Container[str]) -> Experiment:
    def is_kept(cell: Cell) -> bool:
        return not any(plugin.file in files for plugin in cell.plugins)

    studies = (
        dataclasses.replace(own, cells=tuple(filter(is_kept, own.cells)))
        for own in experiment.studies
    )
    return dataclasses.replace(experiment, studies=tuple(study for study in studies if study.cells))


def _without_games_of(
    experiment: Experiment, changes: Mapping[str, Change], old: Mapping[str, Any], stored: Stored
) -> Stored:
    cells = (cell for study in experiment.studies for cell in study.cells)
    players = {str(own) for cell in cells for own in cell.plugins if own.file in changes}
    kept = rewrite_shards(experiment.out, old, stored, without=players)
    for file, change in changes.items():
        note(f"Resubmitted: {file} ({change.what.replace(file, 'it')}); its games are replaced")
    note(f"{plural(len(stored.ids) - len(kept.ids), 'pair')} of games will be played again")
    return kept


def _save_plugins(experiment: Experiment) -> None:
    folder = experiment.out / PLUGINS
    for bundle in experiment.bundles.values():
        for name, content in bundle.saved_files.items():
            if not is_intact(path := folder / bundle.digest / name, bundle.files[name].sha256):
                write_atomically(path, content)


def _write_manifest(folder: Path, manifest: dict[str, Any], machines: list[dict[str, Any]]) -> None:
    seen = [*manifest["machines"], *machines]
    manifest["machines"] = [machine for i, machine in enumerate(seen) if machine not in seen[:i]]
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2).encode())


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """NFS and Lustre lock across hosts only a regular file that is open for writing."""
    path = folder / _LOCK
    try:
        folder.mkdir(parents=True, exist_ok=True)
        handle = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    except OSError as error:
        raise InputError(f"out: cannot use {folder} as a folder: {error.strerror}") from None
    with os.fdopen(handle, "r+b"):
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)  # dies with the process
            if not os.path.samestat(os.fstat(handle), path.stat()):
                raise BlockingIOError  # its holder ended just now, and a third may have begun
        except (BlockingIOError, FileNotFoundError):
            raise InputError(f"out: another run is writing {folder}; wait for it") from None
        except OSError:  # some network file systems have no locks
            note(f"note: {folder} cannot be locked, so take care that no other run writes it")
        try:
            yield
        finally:
            path.unlink(missing_ok=True)
