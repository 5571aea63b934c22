"""Load an experiment: compose it, apply the overrides, and freeze its studies."""

import hashlib
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from analysis.hypotheses.checks import Subject
from analysis.runs.format import PLUGINS
from analysis.wording import key_of
from experiments.config.composing import values
from experiments.config.composing.defaults_lists import Layer
from experiments.config.composing.folders import CONF, ConfigFile, ConfigFolders
from experiments.config.composing.jobs import Job, jobs_of, primary_config
from experiments.config.composing.overrides import parse_overrides
from experiments.config.composing.python_values import PythonValues
from experiments.config.composing.yaml_trees import check_items
from experiments.config.grid.plugins import PluginReader, WouldRunCode
from experiments.config.grid.reading import Surroundings
from experiments.config.keys import RUN_KEYS
from experiments.config.studies.drafts import Draft, draft_of
from experiments.config.studies.engine_commands import untyped_commands
from experiments.config.studies.expansion import expand
from experiments.config.studies.hypotheses import Hypotheses
from experiments.config.studies.plugin_files import check_taken
from experiments.config.studies.serializing import needs_scale, resolved_study
from experiments.config.studies.submissions import names_in_use
from experiments.formats.text_files import check_size, located, origin_of
from experiments.planning.cell import counters_of
from experiments.planning.experiment import Experiment, Resources
from experiments.planning.study import Study
from experiments.planning.trying import bundles_of
from experiments.watchdog import watching_users_code
from search import InputError
from search.plugins.scratch import Gathering
from search.validation import user_path

#: An experiment is given by its name, by its file, or as its keys.
Source = str | Path | Mapping[str, Any] | None
Overrides = Iterable[str] | Mapping[str, Any]

PATIENCE = "guard.hang_seconds"


class Composed(NamedTuple):
    """An experiment's files, merged, before anything that they name has been read."""

    jobs: list[Job]
    folders: ConfigFolders
    default_name: str
    changes: dict[str, Any]
    passed: PythonValues
    typed: list[Any]  # all that came from no file
    command: tuple[str, ...]

    @property
    def layers(self) -> list[Layer]:
        return [layer for job in self.jobs for layer in job.layers]


def compose(source: Source, overrides: Overrides, config_dirs: Iterable[str | Path]) -> Composed:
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


def patience_in(changes: Mapping[str, Any]) -> float:
    return float(_run_value(PATIENCE, changes.get(PATIENCE, RUN_KEYS[PATIENCE].default)))


def _expanded(
    composed: Composed, surroundings: Surroundings
) -> tuple[Draft, dict[str, Any], tuple[Study, ...]]:
    with watching_users_code(patience_in(composed.changes)):  # a file's own is not yet read
        draft = draft_of(
            composed.jobs, composed.default_name, surroundings, composed.passed.outside
        )
    top = {
        name: _run_value(name, typed) for name, typed in draft.run_keys.items() if name != "files"
    }
    with watching_users_code(top[PATIENCE]):
        return draft, top, expand(draft.builders, top["scale"])


def _bundle_plugins(plugins: PluginReader, studies: Sequence[Study], hang_seconds: float) -> bool:
    """Find the files of each plug-in that has no bundle yet. Say whether there was any."""
    gatherings = {file: code for file, code in plugins.codes.items() if isinstance(code, Gathering)}
    if gatherings or not plugins.codes:  # a run's copies have their files already
        check_taken(plugins.listed, gatherings.values())
    if gatherings:
        cells = (cell for study in studies for cell in study.cells)
        plugins.codes |= bundles_of(gatherings, cells, hang_seconds)
    return bool(gatherings)


def experiment_of(composed: Composed, surroundings: Surroundings) -> Experiment:
    folders, changes, default_name = composed.folders, composed.changes, composed.default_name
    draft, top, studies = _expanded(composed, surroundings)
    if (plugins := surroundings.plugins).codes and not plugins.may_run_code:
        raise WouldRunCode
    # Only the studies say how to try the plug-ins, and which entries the run's folder knows.
    surroundings.entry_names = names_in_use(studies, _path(top["out"]))
    if _bundle_plugins(plugins, studies, top[PATIENCE]) or surroundings.entry_names:
        draft, top, studies = _expanded(composed, surroundings)
    builders, scale = draft.builders, top["scale"]
    folders.notes += _checked_hypotheses(draft.hypotheses, studies)

    name, description = top["name"] or default_name, top["description"] or ""
    is_scaled = not any(map(needs_scale, builders.values()))
    plain = {
        study.name: resolved_study(builders[study.name], study, is_scaled) for study in studies
    }
    cells = [cell for study in studies for cell in study.cells]
    bundles = {plugin.file: plugin.bundle for cell in cells for plugin in cell.plugins}
    resolved: dict[str, Any] = {"name": name, "description": description, "studies": plain}
    if not is_scaled and scale != 1:
        resolved["scale"] = scale
    if bundles:  # a copy's path has its hash, so an edit is a change of config
        resolved["plugins"] = {
            file: f"{PLUGINS}/{own.digest}/{own.entry}" for file, own in bundles.items()
        }
    # Neither hypotheses nor plots change a row, so adding one finds the same folder again.
    digest = hashlib.sha256((config := _as_yaml(resolved)).encode()).hexdigest()[:8]
    if draft.hypotheses.fields or any(study.plot for study in studies):
        for study in (study for study in studies if study.plot):
            plain[study.name]["plot"] = study.plot | {
                place: key_of(name) for place, name in study.layout.columns.items()
            }
        hypotheses = {"hypotheses": draft.hypotheses.fields} if draft.hypotheses.fields else {}
        config = _as_yaml(resolved | hypotheses)
    default_out = Path("runs") / (re.sub(r"[^\w-]+", "_", name)[:80] + f"-{digest}")
    out = _path(top["out"]) or default_out
    layers = [*composed.layers, *surroundings.presets_read]
    is_packaged = all(layer.file.is_packaged for layer in layers)
    return Experiment(
        name,
        description,
        studies,
        bundles,
        config,
        out,
        _resources(top),
        _claim_commands(studies, changes, scale) if is_packaged and composed.command else {},
        composed.command,
        config_files=config_files(layers),
        notes=tuple(dict.fromkeys(folders.notes)),
        hypotheses=draft.hypotheses.fields,
        untyped_commands=untyped_commands(cells, composed.typed, layers),
    )


def _as_yaml(resolved: dict[str, Any]) -> str:
    # A run whose config cannot be read cannot be reproduced.
    check_items(resolved, "the resolved config")
    config = yaml.safe_dump(
        resolved, sort_keys=False, default_flow_style=None, allow_unicode=True, width=100
    )
    check_size(len(config.encode()), "the resolved config")
    return config


def _checked_hypotheses(hypotheses: Hypotheses, studies: Iterable[Study]) -> Iterator[str]:
    """Refuse one that does not fit its study. One that came with plylab is dropped, with a note."""
    for study in studies:
        own = [name for name, fields in hypotheses.fields.items() if fields["study"] == study.name]
        cells = [cell.factors for cell in study.cells] if own else []
        for name in own:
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


def _default_source(folders: ConfigFolders, changes: dict[str, Any]) -> str | Path | None:
    """With no experiment named, a folder's own config.yaml is the primary config, as in Hydra."""
    if own := folders.own("").get("config"):
        return own
    return None if changes.get("experiment") else "quickstart"


def _name_of(experiments: Any, folders: ConfigFolders) -> str:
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


def _command(source: Any, overrides: list[str], folders: ConfigFolders) -> tuple[str, ...]:
    places = [word for folder in folders.given for word in ("--config-dir", str(folder))]
    words = (word for word in overrides if not re.match(r"\+*out=", word))
    return ("plylab", "run", *places, *([str(source)] if source else []), *words)


def _claim_commands(
    studies: Iterable[Study], changes: Mapping[str, Any], scale: float
) -> dict[str, str]:
    """Give each claim of a packaged experiment a command of its own, if no override changed it."""
    if any(key not in (*RUN_KEYS, "seed", "experiment") for key in changes):
        return {}
    words = [f"seed={changes['seed']}"] if "seed" in changes else []
    if scale != 1:
        words.append(f"scale={scale!r}")
    claims = (claim for study in studies for claim in study.claims or ())
    return {claim: shlex.join(["plylab", "run", claim, *words]) for claim in claims}


def _run_value(name: str, typed: Any) -> Any:
    key = RUN_KEYS[name]
    assert key.domain
    with located(origin_of(typed)):
        return key.checked(name, values.of_type(name, typed, key.domain))


def _path(text: str | None) -> Path | None:
    """Read as it stands, since Hydra's grammar has no place for accents or `=`."""
    if text is None:
        return None
    if len(text) > 1 and text[0] == text[-1] in "'\"":
        text = text[1:-1]
    if not text.strip():
        raise InputError("out is empty; name a folder, as in out=runs/first")
    return user_path(text)


def _resources(top: Mapping[str, Any]) -> Resources:
    workers, address = top["ray.workers"], top["ray.address"]
    if address is not None and (workers == 0 or not address):
        raise InputError("ray.address needs a value, and ray.workers above 0; drop one of them")
    return Resources(workers, address, top[PATIENCE])
