"""A run may resume under a config only if that is the same one, or a wider one."""

from collections.abc import Iterable

from analysis.row_types import Row
from analysis.runs.manifest import Manifest, StudyEntry
from analysis.runs.trial_ids import id_numbers
from analysis.wording import key_of, setting_text
from experiments.planning.experiment import Experiment
from experiments.planning.trial_plan import trials_of
from experiments.storage.stored_trials import TrialIds

_MOST_LISTED = 8


def obstacle(experiment: Experiment, new: Manifest, old: Manifest, stored: TrialIds) -> str | None:
    """Say what stands in the way of resuming, given the new manifest and the folder's."""
    for command, was in old.get("engines", {}).items():
        if len(stored) and (now := new.get("engines", {}).get(command, was)) != was:
            return f"{command} was {was} and is now {now}"
    for file, was in old["engine_hashes"].items():
        if len(stored) and new["engine_hashes"].get(file, was) != was:
            return f"{file} has changed since, by its hash"
    if _plans(old) == _plans(new):
        return None
    for name, study in (studies := old["studies"].items()):
        if name not in new["studies"]:
            return f"it has the study {name}, and this config does not"
        wider = new["studies"][name]
        if study.get("sprt") != wider.get("sprt"):
            return f"the study {name} has another sprt, and a test cannot change once it has begun"
        if reason := _other_tuning(study, wider):
            return f"the study {name} has {reason}, and of a tuning only candidates can be raised"
        if not set(study["cell_ids"].split()) <= set(wider["cell_ids"].split()):
            return _lost_value(experiment, name)
        for cell in study["cell_ids"].split():
            if (had := _samples(study, cell)) > (has := _samples(wider, cell)):
                key = "repeats" if study["kind"] == "search" else "pairs"
                return f"in the study {name}, {key} was {had} and is now {has}"
        if study["trials"] > wider["trials"]:
            return f"in the study {name}, some of its positions are gone"
    if all(
        study.get("positions") == new["studies"][name].get("positions") for name, study in studies
    ):
        return None
    planned = (
        id_numbers(trial.id for trial in trials_of(study, cell))
        for study in experiment.studies
        for cell in study.cells_played
    )
    if not stored.is_within(TrialIds(planned)):
        if any(cell.is_shuffled for cell in experiment.cells):
            return "its positions have changed, and with shuffle_positions so has their order"
        return "its positions have changed, and not just by more at the end"
    return None


def _other_tuning(old: StudyEntry, new: StudyEntry) -> str | None:
    was, now = old.get("tuning"), new.get("tuning")
    if not (was and now):
        return "other parameters to tune" if was or now else None
    changes = {
        "other parameters to tune": was["space"] != now["space"],
        "other pairs": old["samples"] != new["samples"],
        "other validation_pairs": was["validation_pairs"] != now["validation_pairs"],
        "fewer candidates": was["candidates"] > now["candidates"],
        "other values of its keys": (old["cell_ids"], old.get("positions"))
        != (new["cell_ids"], new.get("positions")),
    }
    return next((change for change, is_so in changes.items() if is_so), None)


def _samples(study: StudyEntry, cell: str) -> int:
    return int(study.get("fewer_samples", {}).get(cell, study["samples"]))


def _plans(manifest: Manifest) -> dict[str, StudyEntry]:
    return {name: {**study, "description": ""} for name, study in manifest["studies"].items()}


def _lost_value(experiment: Experiment, name: str) -> str:
    """Name the first key that has a value in the stored rows which the new study lacks."""
    from analysis.runs.factors import factors_of, plain_rows  # pandas is slow to import
    from analysis.runs.loading import RunOnDisk
    from analysis.tables.summaries import study_table

    table = study_table(RunOnDisk(experiment.out), name)
    before = plain_rows(table[factors_of(table)])
    now = [cell.factors for cell in experiment.cells if cell.study == name]
    for factor in factors_of(table):
        was, is_now = _levels(before, factor), _levels(now, factor)
        if not set(was) <= set(is_now):
            if len(was) > _MOST_LISTED:  # the values that they share would hide the rest
                was, is_now = (
                    [level for level in was if level not in is_now],
                    [level for level in is_now if level not in was] or ["gone"],
                )
            change = f"{key_of(factor)} was {_listed(was)} and is now {_listed(is_now)}"
            return f"in the study {name}, {change}"
    return f"the study {name} has cells that this config does not"


def _levels(cells: Iterable[Row], factor: str) -> list[str]:
    values = (cell.get(factor) for cell in cells)
    return list(
        dict.fromkeys("unset" if value is None else setting_text(value) for value in values)
    )


def _listed(levels: list[str]) -> str:
    return ",".join(levels if len(levels) <= _MOST_LISTED else [*levels[: _MOST_LISTED - 1], "..."])
