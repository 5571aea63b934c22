"""Opening a run folder for writing, without ever harming what it holds."""

import contextlib
import fcntl
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from analysis.run_format import (
    CONFIG,
    MANIFEST,
    RunFolderError,
    read_manifest,
    write_atomically,
)
from experiments.config.experiment import Experiment
from experiments.manifest import new_manifest


@contextlib.contextmanager
def opened_for(experiment: Experiment) -> Iterator[dict[str, Any]]:
    """Lock the folder, start the run or check that this is the same one, and give its manifest."""
    folder = experiment.out
    with _locked(folder):
        manifest = new_manifest(experiment)
        if any(not path.name.startswith(".") for path in folder.iterdir()):
            stored = _stored_manifest(experiment, manifest)
            machines = [it for it in manifest["machines"] if it not in stored["machines"]]
            manifest["machines"] = stored["machines"] + machines
        # The manifest goes first: it is what marks the folder as a run.
        write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2).encode())
        for path, text in experiment.plugin_files.items():
            write_atomically(folder / path, text.encode())
        write_atomically(folder / CONFIG, experiment.config.encode())
        yield manifest


def _stored_manifest(experiment: Experiment, manifest: dict[str, Any]) -> dict[str, Any]:
    folder = experiment.out
    try:
        stored = read_manifest(folder)
    except RunFolderError as error:
        raise RunFolderError(f"out: {error}; choose a new or empty folder") from None
    if stored["code"] != manifest["code"]:
        raise RunFolderError(f"out: {folder} was run by other search code; choose a new folder")
    config = folder / CONFIG
    if config.exists() and config.read_bytes() != experiment.config.encode():
        raise RunFolderError(f"out: {folder} holds a run of another config; choose a new folder")
    return stored


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        handle = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise RunFolderError(f"out: cannot use {folder} as a folder: {error.strerror}") from None
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)  # dies with the process
        except BlockingIOError:
            raise RunFolderError(f"out: another run is writing {folder}; wait for it") from None
        yield
    finally:
        os.close(handle)
