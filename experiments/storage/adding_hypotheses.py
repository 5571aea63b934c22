"""Add hypotheses to a finished run, without running anything."""

import json
from pathlib import Path
from typing import cast

import yaml

from analysis.claims.forms import stored_subject
from analysis.hypotheses.reading import MAX_HYPOTHESES
from analysis.row_types import Json
from analysis.runs.format import CONFIG, HYPOTHESES, MANIFEST, write_atomically
from analysis.runs.loading import RunOnDisk
from analysis.runs.manifest import read_manifest
from experiments.config.studies.hypotheses import Hypotheses
from experiments.storage.run_folder import locked
from experiments.storage.stated_hypotheses import added_later, record_hypotheses
from search import InputError


def update_hypotheses(folder: Path, file: Path | None = None) -> None:
    """Bring a run's hypotheses into line with its config, and add those of a file.

    Nothing is written unless they all fit the run.
    """
    manifest, given = read_manifest(folder), Hypotheses.in_file(file) if file else Hypotheses()
    if file and not given.fields:
        raise InputError(f"{file} has none; it needs `hypotheses:`, and each by its name below")
    configured, added = Hypotheses(), added_later(folder)
    config = folder / CONFIG
    before = {name: entry["fields"] for name, entry in manifest.get("hypotheses", {}).items()}
    if not config.is_file() or config.is_symlink():  # the manifest is then all that there is
        configured.fields = cast(dict[str, dict[str, Json]], before)
    elif b"hypotheses" in config.read_bytes():  # a config may take seconds to parse
        configured = Hypotheses.in_file(config)
    if (wanted := configured.fields | added.fields | given.fields) == before:
        return
    if len(wanted) > MAX_HYPOTHESES:
        raise InputError(f"that makes over {MAX_HYPOTHESES} hypotheses")
    run = RunOnDisk(folder)
    for source in (configured, added, given):
        for name in [name for name, fields in source.fields.items() if fields != before.get(name)]:
            source.about(run.studies, run.studies)
            if (study := stored_subject(run, str(source.fields[name]["study"]))).cells:
                source.check(name, study)
    begun = [name for name, plan in run.studies.items() if len(run.rows_of(plan))]
    with locked(folder):
        if given.fields:
            kept = {"hypotheses": added.fields | given.fields}
            text = yaml.safe_dump(
                kept, sort_keys=False, default_flow_style=None, allow_unicode=True
            )
            write_atomically(folder / HYPOTHESES, text.encode())
        stored = json.loads((folder / MANIFEST).read_bytes())  # as its own release wrote it
        record_hypotheses(stored, wanted, begun)
        write_atomically(folder / MANIFEST, json.dumps(stored, indent=2).encode())
