"""`--info` and `--cfg` show a config, and run none of the code that it names."""

import json
from collections.abc import Iterable
from pathlib import Path

import yaml

from experiments.cli.screen import print_table
from experiments.config.grid.plugins import PluginReader, WouldRunCode
from experiments.config.grid.reading import Surroundings
from experiments.config.loading import compose, config_files, experiment_of
from experiments.progress import note


def print_config(
    source: str | None, words: list[str], config_dirs: Iterable[Path], info: bool, cfg: bool
) -> None:
    composed = compose(source, words, config_dirs)
    surroundings = Surroundings(composed.folders, plugins=PluginReader(may_run_code=False))
    try:
        experiment = experiment_of(composed, surroundings)
        files, config, notes = experiment.config_files, experiment.config, list(experiment.notes)
    except WouldRunCode:  # only the plug-in could say what its keys and their defaults are
        files = config_files([*composed.layers, *surroundings.presets_read])
        notes = composed.folders.notes
        jobs = (json.loads(json.dumps(job.top | job.overrides)) for job in composed.jobs)
        config = yaml.safe_dump_all(jobs, sort_keys=False, allow_unicode=True)
        notes.append("note: no plug-in was run, so the config is as composed; --dry-run checks it")
    if info:
        print_table([("file", "fills"), *((file, key or "the top") for file, key in files)])
    if cfg:
        print(config, end="")
    for line in dict.fromkeys(notes):
        note(line)
