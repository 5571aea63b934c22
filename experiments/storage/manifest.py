"""The manifest is what a run folder says about itself: its plan, its code and its machines."""

import hashlib
from typing import cast

from analysis.row_types import Scalar
from analysis.runs.format import FORMAT, FRAMES, STUDY_FACTORS
from analysis.runs.manifest import KeyEntry, Manifest, StudyEntry
from analysis.wording import SIDES, factor_of, key_of
from experiments.config.keys import STARTS, STUDY_KEYS
from experiments.machines import code_hash, engine_hashes, library_versions, this_machine
from experiments.planning.cell import counters_of
from experiments.planning.experiment import Experiment
from experiments.planning.study import Study
from experiments.planning.traits import traits_for
from search.settings import SETTINGS

_TYPE_NAMES = {bool: "bool", int: "int", float: "float"}


def new_manifest(experiment: Experiment) -> Manifest:
    """Return the manifest of a run that begins here and now."""
    manifest: Manifest = {
        "format": FORMAT,
        "name": experiment.name,
        "description": experiment.description,
        "code": code_hash(),
        "versions": library_versions(experiment.extras),
        "earlier": [],
        "plugins": {file: bundle.digest for file, bundle in experiment.bundles.items()},
        "plugin_files": {bundle.digest: bundle.record for bundle in experiment.bundles.values()},
        "engine_hashes": engine_hashes(experiment.needs),
        "machines": [this_machine()],
        "studies": {study.name: _study_entry(study) for study in experiment.studies},
        "commands": dict(experiment.commands),
        "factors": {
            kind: _factor_types([study for study in experiment.studies if study.trial_kind == kind])
            for kind in FRAMES
        },
        "settings": settings_table(),
        "traits": cast(dict[str, dict[str, object]], traits_for(experiment.cells).table),
        "counters": counters_of(experiment.cells),
        "sprt_drops_repeats": False,  # as the first release did, which biased the test
        "takes_engines_word": False,  # as the second did, for depths that they had not finished
        "limits_nodes_alone": False,  # as the first three did, with no charge for ordering
    }
    if experiment.engines:
        manifest["engines"] = dict(experiment.engines)
    return manifest


def settings_table() -> dict[str, KeyEntry]:
    """Describe the config's keys, by factor, to `analysis`, which cannot import them."""
    agent = {
        f"agent_{name}": (setting.domain.type, setting.default, setting.changes_value)
        for name, setting in SETTINGS.items()
    }
    study = {
        factor_of(name): (key.domain.type, key.default, False)
        for name, key in STUDY_KEYS.items()
        if key.is_axis and key.domain and key.default is not None and name not in (*STARTS, "seed")
    }
    return {
        factor: {
            "type": type_name,
            "default": cast(Scalar, default),
            "changes_value": changes_value,
        }
        for factor, (type_name, default, changes_value) in (agent | study).items()
    }


def _study_entry(study: Study) -> StudyEntry:
    positions = [*study.position_lists.values(), *study.best_moves.values()]
    fewer_samples = {short_hash(cell): size for cell, size in study.fewer_samples.items()}
    keys = {
        "kind": study.trial_kind,
        "study_kind": study.kind,
        "description": study.description,
        "cells": len(study.cells),
        "samples": study.samples,
        "trials": study.trial_count,
        "cell_ids": " ".join(short_hash(cell.identity) for cell in study.cells),
        "positions": short_hash(repr(positions)),
        "claims": None if study.claims is None else list(study.claims),
        "agents": list(study.agents) or None,
        "baseline": study.baseline,
        "book_size": study.book_size,
        "fewer_samples": fewer_samples or None,
        "sampled": study.is_sampled or None,
        "plot": study.plot or None,
        **study.design,
    }
    return cast(StudyEntry, {key: value for key, value in keys.items() if value is not None})


def short_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _factor_types(studies: list[Study]) -> dict[str, str]:
    seen: dict[str, set[str]] = {}
    for study in studies:
        for factors in (*(cell.factors for cell in study.cells), study.further_factors):
            for name, value in factors.items():
                types = seen.setdefault(name, set())
                if value is not None:
                    types.add(_TYPE_NAMES.get(type(value), "text"))
    return {name: _common_type(name, seen[name]) for name in sorted(seen, key=_column_order)}


def _column_order(factor: str) -> int:
    order = ["game", *SIDES, *STUDY_FACTORS]
    section = factor.partition("_")[0]
    return order.index(section if section in ("game", *SIDES) else factor)


def _common_type(name: str, types: set[str]) -> str:
    if not types:
        side, _, key = name.partition("_")
        if side in SIDES and key in SETTINGS:
            return SETTINGS[key].domain.type
        if (entry := STUDY_KEYS.get(key_of(name))) and entry.domain:
            return entry.domain.type
        return "float" if name == "game_win_chance" else "int"
    return types.pop() if len(types) == 1 else "float" if types == {"int", "float"} else "text"
