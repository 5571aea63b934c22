"""Keep a tuning's journal, and the preset of its winner, in the run folder."""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path

import yaml

from analysis.runs.format import PLUGINS, TUNED, RunFolderError, write_atomically
from experiments.planning.experiment import Experiment
from experiments.planning.study import Study
from experiments.planning.tuning import Finals, Journal, TuningStudy
from search import Agent, InputError
from search.agents.resolving import with_implied
from search.plugins.sources import Plugin


def with_journals(experiment: Experiment, folder: Path) -> Experiment:
    """Return the experiment with what each of its tunings has chosen so far in this folder."""
    return dataclasses.replace(
        experiment, studies=tuple(_resumed(study, folder) for study in experiment.studies)
    )


def _resumed(study: Study, folder: Path) -> Study:
    path = folder / TUNED / f"{study.name}.json"
    if not (isinstance(study, TuningStudy) and path.is_file()):
        return study
    try:
        stored = json.loads(path.read_bytes())
        finals = tuple(
            Finals(
                int(after), tuple((int(number), _draw(draw)) for number, draw in finalists), winner
            )
            for after, finalists, winner in stored["finals"]
        )
        journal = Journal(tuple(map(_draw, stored["draws"])), finals)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise RunFolderError(
            f"{path} is damaged, so that tuning cannot go on or be reproduced"
        ) from None
    return dataclasses.replace(study, journal=journal)


def _draw(stored: Mapping[str, float]) -> dict[str, float]:
    return {key: number + 0 for key, number in stored.items()}  # which refuses all but numbers


def save_journal(folder: Path, study: TuningStudy, journal: Journal) -> None:
    """Write a tuning's journal; and its winner as a preset, once it has one."""
    write_atomically(folder / TUNED / f"{study.name}.json", json.dumps(journal._asdict()).encode())
    latest = journal.finals[-1] if journal.finals else None
    if latest and latest.winner is not None and latest.after == study.candidates:
        preset = _as_preset(study.winning_cell(latest).agent)
        heading = f"# The winner of {study.name}, among {latest.after} candidates.\n"
        text = heading + yaml.safe_dump(preset, sort_keys=False, allow_unicode=True)
        write_atomically(folder / TUNED / f"{study.name}.yaml", text.encode())


def _as_preset(agent: Agent) -> dict[str, object]:
    """Return the fewest keys that give this agent. A plug-in is the run's own copy of it."""
    keys = dict(vars(agent))
    for name in [name for name in keys if name != "ties"]:  # whose default is the study's
        fewer = {key: value for key, value in keys.items() if key != name}
        try:
            keys = fewer if with_implied(Agent(**fewer)) == agent else keys
        except InputError:
            continue
    return {
        key: _saved_copy(value) if isinstance(value, Plugin) else value
        for key, value in keys.items()
    }


def _saved_copy(plugin: Plugin) -> str:
    return f"../{PLUGINS}/{plugin.bundle.digest}/{plugin.bundle.entry}:{plugin.name}"
