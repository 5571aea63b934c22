"""Load an experiment: compose it, apply the overrides, and freeze its studies."""

import hashlib
import json
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import yaml

from analysis.hypotheses.checks import Subject
from analysis.row_types import Json, Scalar
from analysis.runs.format import PLUGINS
from analysis.wording import key_of
from experiments.config.composing import values
from experiments.config.composing.defaults_lists import Layer
from experiments.config.composing.folders import CONF, ConfigFile, ConfigFolders
from experiments.config.composing.jobs import HydraJob, jobs_of, primary_config
from experiments.config.composing.overrides import parse_overrides
from experiments.config.composing.python_values import PythonValues
from experiments.config.composing.yaml_trees import ConfigTree, ConfigValue, check_items
from experiments.config.grid.plugins import PluginReader, WouldRunCode
from experiments.config.grid.reading import Surroundings
from experiments.config.keys import HANG_SECONDS, PATIENCE, RUN_KEYS
from experiments.config.studies.drafts import Draft
from experiments.config.studies.engine_commands import untyped_commands
from experiments.config.studies.expansion import expand
from experiments.config.studies.hypotheses import Hypotheses
from experiments.config.studies.plugin_files import listed_files, with_bundles
from experiments.config.studies.serializing import resolved_study
from experiments.formats.text_files import check_size, located, origin_of
from experiments.planning.cell import counters_of
from experiments.planning.experiment import Experiment, Resources
from experiments.planning.study import Study
from experiments.watchdog import watching_users_code
from search import InputError
from search.validation import user_path

#: An experiment is given by its name, by its file, or as its keys.
Source = str | Path | Mapping[str, object] | None
#: Overrides are words as on the command line, or dotted keys with their values.
Overrides = Iterable[str] | Mapping[str, object]


class Composed(NamedTuple):
    """An experiment's files, merged, before anything that they name has been read."""

    jobs: list[HydraJob]
    folders: ConfigFolders
    default_name: str
    changes: ConfigTree
    passed: PythonValues
    typed: list[ConfigValue]  # all that came from no file
    command: tuple[str, ...]

    @property
    def layers(self) -> list[Layer]:
        return [layer for job in self.jobs for layer in job.layers]


def compose(source: Source, overrides: Overrides, config_dirs: Iterable[str | Path]) -> Composed:
    """Read an experiment's files and overrides, and merge them."""
    passed, folders = PythonValues(), ConfigFolders(config_dirs)
    words = [] if isinstance(overrides, Mapping | str) else list(overrides)
    if isinstance(overrides, Mapping):
        changes = passed.config(overrides)
    else:
        changes = parse_overrides(words or overrides)
    if source is None:
        source = _default_source(folders, changes)
    primary, default_name = None, _name_of(changes.get("experiment"), folders)
    if isinstance(source, Mapping):
        primary, default_name = ConfigFile(None, None, passed.config(source)), "experiment"
    elif source is not None:
        (primary, folders), default_name = primary_config(source, folders), Path(source).stem
    is_typed = not isinstance(source, Mapping) and not isinstance(overrides, Mapping)
    return Composed(
        jobs_of(primary, folders, changes),
        folders,
        default_name,
        changes,
        passed,
        [changes, primary.content if primary and not primary.path else None],
        _command(source, words, folders) if is_typed else (),
    )


def load_experiment(
    source: Source,
    overrides: Overrides = (),
    *,
    config_dirs: Iterable[str | Path] = (),
    trust: bool = False,
) -> Experiment:
    """Return the experiment. Code from a run folder is loaded only on `trust`."""
    composed = compose(source, overrides, config_dirs)
    plugins = PluginReader(trust, is_for_a_run=True, passed=composed.passed.plugins)
    return experiment_of(composed, Surroundings(composed.folders, plugins=plugins))


def patience_in(keys: ConfigTree) -> float:
    """Return the seconds for which a plug-in may hang."""
    seconds = _run_value(PATIENCE, keys) if PATIENCE in keys else None
    return float(seconds or HANG_SECONDS)


def experiment_of(composed: Composed, surroundings: Surroundings) -> Experiment:
    """Check a composed config, and read all that it names."""
    draft = Draft(composed.jobs, composed.default_name, composed.passed.outside)
    keys, plugins, notes = draft.run_keys, surroundings.plugins, surroundings.folders.notes
    name = str(_run_value("name", keys) or composed.default_name)
    description = str(_run_value("description", keys) or "")
    scale, resources = float(_run_value("scale", keys) or 1), _resources(keys)
    surroundings.out, plugins.listed = _out(keys), list(listed_files(keys))
    with watching_users_code(resources.hang_seconds):
        builders = draft.builders(surroundings)
        studies = expand(builders, scale)
    if plugins.codes and not plugins.may_run_code:
        raise WouldRunCode
    studies = with_bundles(studies, plugins, resources.hang_seconds)
    notes += _checked_hypotheses(draft.hypotheses, studies)

    cells = [cell for study in studies for cell in study.cells]
    bundles = {plugin.file: plugin.bundle for cell in cells for plugin in cell.plugins}
    plain = {study.name: resolved_study(builders[study.name], study) for study in studies}
    config: dict[str, Json] = {"name": name, "description": description, "scale": scale}
    config["studies"] = plain
    if bundles:  # a copy's path has its hash, so an edit is a change of config
        config["plugins"] = {
            file: f"{PLUGINS}/{bundle.digest}/{bundle.entry}" for file, bundle in bundles.items()
        }
    # Neither hypotheses nor plots change a row, so adding one finds the same folder again.
    digest = hashlib.sha256(json.dumps(config).encode()).hexdigest()[:8]
    for study in studies:
        if study.plot:
            keys_shown = {place: key_of(factor) for place, factor in study.layout.columns.items()}
            plain[study.name]["plot"] = {**study.plot, **keys_shown}
    if draft.hypotheses.fields:
        config["hypotheses"] = draft.hypotheses.fields

    layers = [*composed.layers, *surroundings.presets_read]
    is_packaged = bool(composed.command) and all(layer.file.is_packaged for layer in layers)
    return Experiment(
        name,
        description,
        studies,
        bundles,
        _as_yaml(config),
        surroundings.out or Path("runs", re.sub(r"[^\w-]+", "_", name)[:80] + f"-{digest}"),
        resources,
        _claim_commands(studies, composed.changes, scale) if is_packaged else {},
        composed.command,
        config_files=config_files(layers),
        notes=tuple(dict.fromkeys(notes)),
        hypotheses=draft.hypotheses.fields,
        untyped_commands=untyped_commands(cells, composed.typed, layers),
    )


def _as_yaml(config: Json) -> str:
    # A run whose config cannot be read cannot be reproduced.
    check_items(config, "the resolved config")
    text = yaml.safe_dump(
        config, sort_keys=False, default_flow_style=None, allow_unicode=True, width=100
    )
    check_size(len(text.encode()), "the resolved config")
    return text


def _checked_hypotheses(hypotheses: Hypotheses, studies: Iterable[Study]) -> Iterator[str]:
    """Refuse one that does not fit its study. One that came with plylab is dropped, with a note."""
    for study in studies:
        names = [
            name for name, fields in hypotheses.fields.items() if fields["study"] == study.name
        ]
        cells = [cell.factors for cell in study.cells] if names else []
        for name in names:
            try:
                hypotheses.check(
                    name,
                    Subject(study.trial_kind, cells, counters_of(study.cells), study.is_adaptive),
                )
            except InputError as error:
                if name not in hypotheses.packaged:
                    raise
                del hypotheses.fields[name]
                yield f"note: {error}; so it is left out"


def _default_source(folders: ConfigFolders, changes: ConfigTree) -> str | Path | None:
    """With no experiment named, a folder's own config.yaml is the primary config, as in Hydra."""
    if path := folders.users_files("").get("config"):
        return path
    return None if changes.get("experiment") else "quickstart"


def _name_of(experiments: ConfigValue, folders: ConfigFolders) -> str:
    chosen = values.axis("experiment", experiments, folders.options("experiment"))
    return "+".join(Path(str(name)).stem for name in chosen)


def config_files(layers: Iterable[Layer]) -> tuple[tuple[str, str], ...]:
    """Name each file, and the key that it fills."""
    named = (
        (f"(plylab) {file.path.relative_to(CONF)}" if file.is_packaged else str(file.path), package)
        for file, package in layers
        if file.path
    )
    return tuple(dict.fromkeys(named))


def _command(source: Source, overrides: list[str], folders: ConfigFolders) -> tuple[str, ...]:
    places = [word for folder in folders.given for word in ("--config-dir", str(folder))]
    words = (word for word in overrides if not re.match(r"\+*out=", word))
    return ("plylab", "run", *places, *([str(source)] if source else []), *words)


def _claim_commands(studies: Iterable[Study], changes: ConfigTree, scale: float) -> dict[str, str]:
    """Give each claim of a packaged experiment a command of its own, if no override changed it."""
    if any(key not in (*RUN_KEYS, "seed", "experiment") for key in changes):
        return {}
    words = [f"seed={changes['seed']}"] if "seed" in changes else []
    if scale != 1:
        words.append(f"scale={scale!r}")
    claims = (claim for study in studies for claim in study.claims or ())
    return {claim: shlex.join(["plylab", "run", claim, *words]) for claim in claims}


def _run_value(name: str, keys: ConfigTree) -> Scalar:
    key = RUN_KEYS[name]
    assert key.domain
    with located(origin_of(keys[name])):
        return key.checked(name, values.of_type(name, keys[name], key.domain))


def _out(keys: ConfigTree) -> Path | None:
    """Read it as it stands, since Hydra's grammar has no place for accents or `=`."""
    if not isinstance(text := _run_value("out", keys), str):
        return None
    if len(text) > 1 and text[0] == text[-1] in "'\"":
        text = text[1:-1]
    if not text.strip():
        raise InputError("out is empty; name a folder, as in out=runs/first")
    return user_path(text)


def _resources(keys: ConfigTree) -> Resources:
    workers, address = _run_value("ray.workers", keys), _run_value("ray.address", keys)
    assert isinstance(workers, int | None)
    assert isinstance(address, str | None)
    if address is not None and (workers == 0 or not address):
        raise InputError("ray.address needs a value, and ray.workers above 0; drop one of them")
    return Resources(workers, address, patience_in(keys))
