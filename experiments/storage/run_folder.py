"""Open a run folder for writing, without ever harming what it holds."""

import contextlib
import fcntl
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from analysis.runs.format import (
    CONFIG,
    MANIFEST,
    RunFolderError,
    check_no_links,
    write_atomically,
)
from analysis.runs.manifest import read_manifest
from experiments.planning.experiment import Experiment
from experiments.progress import note
from experiments.storage.manifest import new_manifest
from experiments.storage.resume_rules import obstacle
from experiments.storage.stated_hypotheses import added_later, recorded
from experiments.storage.stored_trials import Stored, TrialIds, clear_for_rerun
from search import InputError

Survey = Callable[[Path, dict[str, Any]], Stored]
#: Given the old manifest, the new one and the stored trials, it lists the earlier versions.
UpgradeCheck = Callable[[dict[str, Any], dict[str, Any], TrialIds], list[dict[str, Any]]]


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
    with locked(folder):
        manifest, stored = new_manifest(experiment), Stored()
        old: dict[str, Any] = {"studies": {}}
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
            manifest["earlier"] = check_upgrade(old, manifest, stored.ids)
            manifest["takes_engines_word"] = old["takes_engines_word"]  # of some of its rows
            manifest["machines"] = [*old["machines"], *manifest["machines"]]
        added = added_later(folder).about(manifest["studies"], manifest["studies"]).fields
        begun = old["studies"] if len(stored.ids) else ()
        manifest |= recorded({**experiment.hypotheses, **added}, old, begun)
        # The manifest goes first: it is what marks the folder as a run.
        _write_manifest(folder, manifest, machines)
        for path, content in experiment.plugin_files.items():
            write_atomically(folder / path, content)
        write_atomically(folder / CONFIG, experiment.config.encode())
        for main, detail in stored.damaged:
            files = f"{folder / main} or {folder / detail}"
            note(f"note: the shard {files} is damaged; its trials will be run again")
        clear_for_rerun(folder, stored)
        known = len(machines)
        try:
            yield manifest, stored
        finally:
            if len(machines) > known:
                _write_manifest(folder, manifest, machines)


def _write_manifest(folder: Path, manifest: dict[str, Any], machines: list[dict[str, Any]]) -> None:
    seen = [*manifest["machines"], *machines]
    manifest["machines"] = [machine for i, machine in enumerate(seen) if machine not in seen[:i]]
    write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2).encode())


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        handle = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise InputError(f"out: cannot use {folder} as a folder: {error.strerror}") from None
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)  # dies with the process
        except BlockingIOError:
            raise InputError(f"out: another run is writing {folder}; wait for it") from None
        except OSError:  # some network file systems cannot lock a folder
            note(f"note: {folder} cannot be locked, so take care that no other run writes it")
        yield
    finally:
        os.close(handle)
