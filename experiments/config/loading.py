"""Load an experiment: compose it, apply the overrides, and freeze its studies."""

import hashlib
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from analysis.runs.hypothesis_checks import Subject
from analysis.wording import key_of
from experiments.config.composing import values
from experiments.config.composing.defaults_lists import Layer
from experiments.config.composing.folders import CONF, ConfigFile, ConfigFolders
from experiments.config.composing.jobs import jobs_of, primary_config
from experiments.config.composing.overrides import parse_overrides
from experiments.config.composing.python_values import PythonValues
from experiments.config.composing.yaml_trees import check_items
from experiments.config.grid.reading import Surroundings
from experiments.config.keys import RUN_KEYS
from experiments.config.studies.drafts import draft_of
from experiments.config.studies.engine_commands import untyped_commands
from experiments.config.studies.expansion import expand
from experiments.config.studies.hypotheses import Hypotheses
from experiments.config.studies.plugin_files import data_named_by_settings, saved_plugins
from experiments.config.studies.serializing import needs_scale, resolved_study
from experiments.config.studies.submissions import names_in_use
from experiments.formats.text_files import check_size, located, origin_of
from experiments.planning.experiment import Experiment, Resources
from experiments.planning.study import Study
from search import InputError
from search.plugins.sources import reload_data
from search.result import COUNTERS

#: An experiment is given by its name, by its file, or as its keys.
Source = str | Path | Mapping[str, Any] | None
Overrides = Iterable[str] | Mapping[str, Any]


def load_experiment(
    source: Source,
    overrides: Overrides = (),
    *,
    config_dirs: Iterable[str | Path] = (),
    trust: bool = True,
) -> Experiment:
    """Return the experiment. Its plug-ins are loaded only on `trust`."""
    reload_data()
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
    jobs = jobs_of(primary, folders, changes)
    learnt: dict[str, Any] = {}
    while True:  # twice, if the studies turn out to need something of their surroundings
        surroundings = Surroundings(folders, passed_plugins=passed.plugins, trust=trust, **learnt)
        draft = draft_of(jobs, default_name, surroundings, passed.outside)
        top = {name: _run_value(name, typed) for name, typed in draft.run_keys.items()}
        builders, scale = draft.builders, top["scale"]
        studies = expand(builders, scale)
        if learnt or not (learnt := _learnt_from(studies, _path(top["out"]))):
            break
    folders.notes += _checked_hypotheses(draft.hypotheses, studies)

    name, description = top["name"] or default_name, top["description"] or ""
    is_scaled = not any(map(needs_scale, builders.values()))
    plain = {
        study.name: resolved_study(builders[study.name], study, is_scaled) for study in studies
    }
    saved, files = saved_plugins(studies)
    resolved: dict[str, Any] = {"name": name, "description": description, "studies": plain}
    if not is_scaled and scale != 1:
        resolved["scale"] = scale
    if saved:
        resolved["plugins"] = saved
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
    layers = [*(layer for job in jobs for layer in job.layers), *surroundings.presets_read]
    is_packaged = all(layer.file.is_packaged for layer in layers)
    is_typed = not isinstance(source, Mapping) and not isinstance(overrides, Mapping)
    return Experiment(
        name,
        description,
        studies,
        files,
        config,
        out,
        _resources(top),
        _claim_commands(studies, changes, scale) if is_packaged and is_typed else {},
        _command(source, words, folders) if is_typed else (),
        config_files=tuple(dict.fromkeys(_described(layers))),
        notes=tuple(dict.fromkeys(folders.notes)),
        hypotheses=draft.hypotheses.fields,
        untyped_commands=untyped_commands(
            (cell for study in studies for cell in study.cells),
            [changes, primary.content if primary and not primary.path else None],
            layers,
        ),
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
                    Subject(study.trial_kind, cells, COUNTERS, study.is_adaptive),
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


def _described(layers: Iterable[Layer]) -> Iterable[tuple[str, str]]:
    for file, package in layers:
        if file.path and file.is_packaged:
            yield f"(plylab) {file.path.relative_to(CONF)}", package
        elif file.path:
            yield str(file.path), package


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


def _learnt_from(studies: Sequence[Study], out: Path | None) -> dict[str, Any]:
    """Return the fields of `Surroundings` that only the studies can tell, if any matters."""
    learnt = {
        "plugin_data": data_named_by_settings(studies),
        "entry_names": names_in_use(studies, out),
    }
    return {name: value for name, value in learnt.items() if value}


def _path(text: str | None) -> Path | None:
    """Read as it stands, since Hydra's grammar has no place for accents or `=`."""
    if text is None:
        return None
    if len(text) > 1 and text[0] == text[-1] in "'\"":
        text = text[1:-1]
    if not text.strip():
        raise InputError("out is empty; name a folder, as in out=runs/first")
    return Path(text).expanduser()


def _resources(top: Mapping[str, Any]) -> Resources:
    workers, address = top["ray.workers"], top["ray.address"]
    if address is not None and (workers == 0 or not address):
        raise InputError("ray.address needs a value, and ray.workers above 0; drop one of them")
    return Resources(workers, address, top["guard.hang_seconds"])
