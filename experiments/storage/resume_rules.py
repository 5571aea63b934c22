"""May a run go on under this config? Only if it is the same one, or a wider one."""

from collections.abc import Iterator, Mapping
from typing import Any

from analysis.runs.format import CONFIG
from experiments.config.files import parse_yaml, read_yaml
from experiments.config.keys import KINDS
from experiments.config.loading import Experiment
from experiments.planning.trial_plan import trials_of
from experiments.storage.stored_trials import TrialIds
from search import InputError


def obstacle(
    experiment: Experiment, new: Mapping[str, Any], old: Mapping[str, Any], stored: TrialIds
) -> str | None:
    """What stands in the way, given the new manifest and the folder's."""
    if old["code"] != new["code"]:
        return f"the search code has changed, from {old['code']} to {new['code']}"
    for name, digest in old["plugins"].items():
        if new["plugins"].get(name, digest) != digest:
            return f"the plug-in {name} has been edited"
    if _plans(old) == _plans(new):
        return None
    for name, study in old["studies"].items():
        if name not in new["studies"]:
            return f"it has the study {name}, and this config does not"
        wider = new["studies"][name]
        if study.get("sprt") != wider.get("sprt"):
            return f"the study {name} has another sprt, and a test cannot change once it has begun"
        if study["trials"] > wider["trials"] or study["samples"] > wider["samples"]:
            return _difference(experiment, name)
        if not set(study["cell_ids"].split()) <= set(wider["cell_ids"].split()):
            return _difference(experiment, name)
    planned = (
        it for study in experiment.studies for c in study.cells for it in trials_of(study, c)
    )
    if sum(trial.id in stored for trial in planned) < len(stored):
        return "its positions have changed, and not just by more at the end"
    return None


def _plans(manifest: Mapping[str, Any]) -> dict[str, Any]:
    return {name: {**study, "description": ""} for name, study in manifest["studies"].items()}


def _difference(experiment: Experiment, study: str) -> str:
    """The first key of the study that has lost a value."""
    try:
        stored = read_yaml(experiment.out / CONFIG)["studies"][study]
    except (InputError, LookupError, TypeError):
        stored = {}
    before, now = _values(stored), _values(parse_yaml(experiment.config, CONFIG)["studies"][study])
    for key in [*before, *now]:
        was, is_now = before.get(key, ["unset"]), now.get(key, ["unset"])
        fewer = key in KINDS.values() and key in now and int(was[0]) > int(is_now[0])
        if fewer or (key not in (*KINDS.values(), "description") and not set(was) <= set(is_now)):
            return f"in the study {study}, {key} was {_listed(was)} and is now {_listed(is_now)}"
    return f"the study {study} has cells that this config does not"


def _values(study: Any) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for key, value in _leaves("", study):
        values.setdefault(key, []).append("unset" if value is None else str(value))
    return values


def _leaves(key: str, item: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(item, dict):
        for name, inner in item.items():
            yield from _leaves(f"{key}.{name}".lstrip("."), inner)
    elif isinstance(item, list) and key != "game.leaves":
        for inner in item:
            yield from _leaves(key, inner)
    else:
        yield key, item


def _listed(values: list[str]) -> str:
    distinct = list(dict.fromkeys(values))
    return ",".join(distinct if len(distinct) <= 8 else [*distinct[:7], "..."])
