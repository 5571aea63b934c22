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

from analysis.runs.format import (
    CONFIG,
    MANIFEST,
    PLUGINS,
    RunFolderError,
    check_no_links,
    check_output_path,
    write_atomically,
)
from analysis.runs.manifest import EarlierEntry, MachineEntry, Manifest, read_manifest
from analysis.wording import plural
from experiments.planning.cell import Cell
from experiments.planning.experiment import Experiment
from experiments.progress import note
from experiments.storage.manifest import new_manifest
from experiments.storage.plugin_changes import PluginChange, plugin_changes
from experiments.storage.resume_rules import obstacle
from experiments.storage.rewriting import rewrite_shards
from experiments.storage.stated_hypotheses import added_later, record_hypotheses
from experiments.storage.stored_trials import Stored, TrialIds, clear_for_rerun
from search import InputError
from search.plugins.bundles import is_intact

_LOCK = ".lock"

Survey = Callable[[Path, Manifest], Stored]
#: Given the old manifest, the new one and the stored trials, it lists the earlier versions.
UpgradeCheck = Callable[[Experiment, Manifest, Manifest, TrialIds], list[EarlierEntry]]


@contextlib.contextmanager
def opened_for(
    experiment: Experiment,
    machines: list[MachineEntry],
    survey: Survey,
    check_upgrade: UpgradeCheck,
) -> Iterator[tuple[Manifest, Stored]]:
    """Lock the folder, and start a run in it or go on with one. Gives its manifest and trials.

    `machines` may grow meanwhile, as nodes join a cluster.
    """
    folder = experiment.out
    check_output_path(folder)
    with locked(folder):
        manifest = new_manifest(experiment)
        if any(not path.name.startswith(".") for path in folder.iterdir()):
            stored = _resume(experiment, manifest, machines, survey, check_upgrade)
        else:
            stored = Stored()
            record_hypotheses(manifest, experiment.hypotheses, ())
            _write_plan(experiment, manifest, machines)
        known = len(machines)
        try:
            yield manifest, stored
        finally:
            if len(machines) > known:
                _write_manifest(folder, manifest, machines)


def _resume(
    experiment: Experiment,
    manifest: Manifest,
    machines: list[MachineEntry],
    survey: Survey,
    check_upgrade: UpgradeCheck,
) -> Stored:
    """Refuse the folder's run and leave it unchanged, or else bring it under this manifest."""
    folder = experiment.out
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
    for change in changes.values():
        if not change.is_resubmission:
            raise refusal(experiment, f"{change.what}, and a run holds the rows of one program")

    unchanged = _without_plugins(experiment, changes)
    manifest["earlier"] = check_upgrade(unchanged, old, manifest, stored.ids)
    manifest["takes_engines_word"] = old["takes_engines_word"]  # of some of its rows
    manifest["machines"] = [*old["machines"], *manifest["machines"]]
    if seen := old.get("hypotheses_seen"):
        manifest["hypotheses_seen"] = seen
    added = added_later(folder).about(manifest["studies"], manifest["studies"]).fields
    begun = old["studies"] if len(stored.ids) else ()
    record_hypotheses(manifest, {**experiment.hypotheses, **added}, begun)

    for main, detail in stored.damaged:
        files = f"{folder / main} or {folder / detail}"
        note(f"note: the shard {files} is damaged; its trials will be run again")
    clear_for_rerun(folder, stored)
    if changes:  # while the manifest still says whose games these are
        stored = _without_games_of(experiment, changes, old, stored)
    _write_plan(experiment, manifest, machines)
    for digest in {old["plugins"][file] for file in changes} - set(manifest["plugin_files"]):
        shutil.rmtree(folder / PLUGINS / Path(str(digest)).name, ignore_errors=True)
    return rewrite_shards(folder, manifest, stored)


def refusal(experiment: Experiment, cause: str) -> InputError:
    """Return the error that a run cannot be resumed, with the command that starts it afresh."""
    names = (f"{experiment.out.resolve().name}-{number}" for number in itertools.count(2))
    fresh = next(path for name in names if not (path := experiment.out.parent / name).exists())
    again = shlex.join([*experiment.command, f"out={fresh}"])
    return InputError(
        f"out: {experiment.out} cannot be resumed: {cause}. The folder is unchanged. "
        f"Start a fresh one: {again}"
    )


def _without_plugins(experiment: Experiment, files: Container[str]) -> Experiment:
    def is_kept(cell: Cell) -> bool:
        return not any(plugin.file in files for plugin in cell.plugins)

    studies = (
        dataclasses.replace(study, cells=tuple(filter(is_kept, study.cells)))
        for study in experiment.studies
    )
    return dataclasses.replace(experiment, studies=tuple(study for study in studies if study.cells))


def _without_games_of(
    experiment: Experiment, changes: Mapping[str, PluginChange], old: Manifest, stored: Stored
) -> Stored:
    plugins = (plugin for cell in experiment.cells for plugin in cell.plugins)
    players = {str(plugin) for plugin in plugins if plugin.file in changes}
    kept = rewrite_shards(experiment.out, old, stored, without=players)
    for file, change in changes.items():
        note(f"Resubmitted: {file} ({change.what.replace(file, 'it')}); its games are replaced")
    note(f"{plural(len(stored.ids) - len(kept.ids), 'pair')} of games will be played again")
    return kept


def _write_plan(experiment: Experiment, manifest: Manifest, machines: list[MachineEntry]) -> None:
    folder = experiment.out
    _write_manifest(folder, manifest, machines)  # first, since it marks the folder as a run
    for bundle in experiment.bundles.values():
        for name, content in bundle.saved_files.items():
            path = folder / PLUGINS / bundle.digest / name
            if not is_intact(path, bundle.files[name].sha256):
                write_atomically(path, content)
    write_atomically(folder / CONFIG, experiment.config.encode())


def _write_manifest(folder: Path, manifest: Manifest, machines: list[MachineEntry]) -> None:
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
