"""Turn a composed config, and the overrides on it, into the builders of its studies."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from omegaconf import MISSING

from analysis.vocabulary import STUDY_NAME
from experiments.config.composing import values
from experiments.config.composing.folders import ConfigFolders
from experiments.config.composing.jobs import HydraJob
from experiments.config.composing.overrides import check_one_start, in_order, kept_studies
from experiments.config.composing.yaml_trees import (
    ConfigTree,
    ConfigValue,
    dotted,
    flattened,
    key_as_typed,
)
from experiments.config.grid.reading import Reading, Surroundings
from experiments.config.grid.scope import ReferenceScope
from experiments.config.keys import DEFAULTS_AT_TOP, KINDS, RUN_KEYS, STUDY_KEYS, is_plylab_key
from experiments.config.studies.builder import StudyBuilder, apply_overrides, check_variables
from experiments.config.studies.hypotheses import Hypotheses, is_hypothesis_key
from experiments.formats.text_files import folders_of, located, origin_of
from search import InputError
from search.validation import nearest, one_of

#: A mapping under one of these only gives some of its dotted keys.
_PLAIN_SECTIONS = {name.partition(".")[0] for name in STUDY_KEYS} - STUDY_KEYS.keys()


class _JobKeys(NamedTuple):
    """One job's config, taken apart."""

    job: HydraJob
    studies: ConfigTree
    names: dict[str, str]  # each study's name in the run, by its name in the files
    top: ConfigTree  # the other keys, dotted, and with their defaults
    scope: ReferenceScope


class Draft:
    """An experiment, as far as it can be read without opening any file that it names."""

    def __init__(self, jobs: Sequence[HydraJob], name: str, outside: ConfigTree) -> None:
        """References may also name the keys `outside` the config."""
        self._outside = outside
        self._jobs: list[_JobKeys] = []
        for job, names in zip(jobs, _study_names(jobs), strict=True):
            top = _top_level(job, name)
            scope = ReferenceScope(outside | top | job.overrides)
            self._jobs.append(_JobKeys(job, _studies_of(job), names, top, scope))
        every_name = [name for keys in self._jobs for name in keys.names.values()]
        self._kept = kept_studies(every_name, jobs[0].overrides)
        self._keeps_all = self._kept == every_name
        self.hypotheses = self._hypotheses()
        self.run_keys = self._run_keys()

    def _hypotheses(self) -> Hypotheses:
        """One whose study is in several jobs is stated for each, with that one's label."""
        every = Hypotheses()
        for job, _, names, _, _ in self._jobs:
            keys = [*dotted(job.top), *dotted(job.overrides)]
            found = Hypotheses(item for item in keys if is_hypothesis_key(item[0]))
            for file, _ in job.layers:
                if file.is_packaged and isinstance(stated := file.content.get("hypotheses"), dict):
                    found.packaged.update(stated)
            every.add(found.about([old for old in names if names[old] in self._kept], names), names)
        return every

    def _run_keys(self) -> ConfigTree:
        run_keys: ConfigTree = {}
        for job, _, _, top, scope in self._jobs:
            for key, typed in (top | job.overrides).items():
                if key not in RUN_KEYS:
                    continue
                typed = scope.prepared(key, typed)
                if run_keys.setdefault(key, typed) == typed:
                    continue
                if key not in ("name", "description"):
                    fault = f"the {len(self._jobs)} configs chosen differ in {key}"
                    raise InputError(f"{fault}; set it for them all")
                run_keys[key] = None
        return run_keys

    def builders(self, surroundings: Surroundings) -> dict[str, StudyBuilder]:
        """Read the studies that are kept. Refuse an override that none of them has a use for."""
        builders, refusals_by_job = {}, []
        for keys in self._jobs:
            overrides = {
                key: typed
                for key, typed in keys.job.overrides.items()
                if key not in RUN_KEYS and not is_hypothesis_key(key)
            }
            if of_job := self._as_in_files(keys, surroundings):
                refusals_by_job.append(apply_overrides(of_job, overrides, keys.scope))
            for builder in of_job.values():
                for key in filter(keys.scope.is_referenced, self._outside):
                    builder.variables.setdefault(key, self._outside[key])
            builders.update(of_job)
        for key, refusal in (item for refusals in refusals_by_job for item in refusals.items()):
            if key.startswith("studies.") or all(key in refusals for refusals in refusals_by_job):
                raise refusal
        check_variables(builders.values(), lambda key: self._is_used(key, surroundings.folders))
        return builders

    def _as_in_files(self, keys: _JobKeys, surroundings: Surroundings) -> dict[str, StudyBuilder]:
        """Read one job's studies, with the keys at its top."""
        job, studies, names, top, scope = keys
        around = dataclasses.replace(surroundings, scope=scope, saved_plugins=_saved_plugins(job))
        defaults, for_all = {}, {}
        for key, typed in top.items():
            if key in DEFAULTS_AT_TOP or not is_plylab_key(key):
                if key not in job.overrides:
                    defaults[key] = scope.prepared(key, typed)
            elif key not in RUN_KEYS:
                for_all[key] = typed
        check_one_start(for_all)
        builders = {}
        for name, study in studies.items():
            if names[name] in self._kept:
                with located(origin_of(name)):
                    study = _with_kind(name, scope.prepared(f"studies.{name}", study))
                    builders[names[name]] = _builder(name, study, defaults, around)
                surroundings.folders.notes += _replaced_keys(name, studies[name], for_all)
        refusals = apply_overrides(builders, for_all, scope)
        if refusals and len(builders) == len(studies):
            raise next(iter(refusals.values()))
        return builders

    def _is_used(self, key: str, folders: ConfigFolders) -> bool:
        if any(keys.scope.is_referenced(key) for keys in self._jobs):
            return True
        # A key in a file may be there for a study or an option that was not chosen.
        is_in_a_file = any(key in dict(dotted(keys.job.top)) for keys in self._jobs)
        return is_in_a_file and (not self._keeps_all or folders.refer_to(key))


def _replaced_keys(name: str, study: ConfigValue, top: ConfigTree) -> Iterator[str]:
    """Point out a key of the user's own study that one at the top of the config makes idle."""
    for key, typed in dotted(study) if isinstance(study, dict) else ():
        above = next((other for other in top if f"{key}.".startswith(f"{other}.")), None)
        is_users = bool(origin_of(key))  # a packaged file's keys have no origin
        if above and is_users and typed not in (MISSING, top[above]):
            yield (
                f"note: {origin_of(key)}{key} of the study {name} is replaced by {above} at the "
                "top of the config, which applies to every study"
            )


def _studies_of(job: HydraJob) -> ConfigTree:
    if not (studies := job.top.get("studies")):
        file = job.layers[-1].file.path if job.layers else None
        raise InputError(
            "there are no studies; add `studies:` and one under it, or build on one with "
            "`defaults: [matches]` or `[searches]`",
            origin=f"{file}:1: " if file else "",
        )
    if not isinstance(studies, dict):
        fault = "studies must give each study a name, as in `my_study:`"
        raise InputError(fault, origin=origin_of(key_as_typed(job.top, "studies")))
    return studies


def _study_names(jobs: Sequence[HydraJob]) -> Iterator[dict[str, str]]:
    """Yield each job's studies, with their names in the run. One in several jobs gains a label."""
    counts = Counter(name for job in jobs for name in _studies_of(job))
    seen = set()
    for job in jobs:
        names = {}
        for old in _studies_of(job):
            names[old] = new = "_".join([old, *job.label]) if counts[old] > 1 else str(old)
            if not STUDY_NAME.fullmatch(new) or new.lower() in seen:
                fault = f"study name {new!r} must be unique and made of letters, digits, _ and -"
                raise InputError(fault, origin=origin_of(old))
            seen.add(new.lower())
        yield names


def _top_level(job: HydraJob, name: str) -> ConfigTree:
    """Return the keys at the top of the config, but for its studies, over their defaults."""
    tree = {
        key: typed
        for key, typed in job.top.items()
        if key not in ("studies", "plugins") and not is_hypothesis_key(key)
    }
    if "game" in job.whole_keys:  # a bare name keeps the keys that it has a use for
        games = tree["game"] if isinstance(tree["game"], list) else [tree["game"]]
        tree["game"] = [
            game["name"] if isinstance(game, dict) and list(game) == ["name"] else game
            for game in games
        ]
    top = dict(dotted(tree, but=("positions", *job.whole_keys)))
    if "kind" in top:
        fault = "kind belongs in a study, under `studies:` and its name"
        raise InputError(fault, origin=origin_of(key_as_typed(top, "kind")))
    top.setdefault("name", name)
    for key in (*DEFAULTS_AT_TOP, *RUN_KEYS):
        top.setdefault(key, (STUDY_KEYS | RUN_KEYS)[key].default_in())
    return top


def _saved_plugins(job: HydraJob) -> dict[str, Path]:
    plugins = job.top.get("plugins") or {}
    if not (isinstance(plugins, dict) and all(isinstance(copy, str) for copy in plugins.values())):
        raise InputError("plugins maps each file's name to its copy; plylab writes it, so drop it")
    return {name: Path(folders_of(copy)[0], str(copy)) for name, copy in plugins.items()}


def _with_kind(name: str, study: ConfigValue) -> ConfigTree:
    if isinstance(study, dict) and "kind" in study:
        return study
    typo = nearest("kind", study) if isinstance(study, dict) and study else ""
    hint = f" (in place of {typo}?)" if typo and typo not in STUDY_KEYS else ""
    raise InputError(f"study {name} needs `kind: search`, `match`, `tournament` or `tune`{hint}")


def _builder(
    name: str, study: ConfigTree, defaults: ConfigTree, surroundings: Surroundings
) -> StudyBuilder:
    check_one_start(study)
    with located(origin_of(study["kind"])):
        kind = one_of("kind", study["kind"], KINDS, "kind")
    builder = StudyBuilder(str(kind), Reading(surroundings, origin_of(name)))
    builder.description = values.text("description", study.get("description")) or ""
    keys = in_order(flattened(study, _PLAIN_SECTIONS))
    _check_places((key for key, _ in keys), defaults)
    for key, typed in [*defaults.items(), *keys]:
        if key not in ("kind", "description"):
            builder.assign(key, typed)
    return builder


def _check_places(keys: Iterable[str], defaults: ConfigTree) -> None:
    for key in keys:
        if key in {*RUN_KEYS, "ray"} - {"name", "description"} or is_hypothesis_key(key):
            raise InputError(f"{key} belongs at the top of the file", origin=origin_of(key))
        if key in defaults and not is_plylab_key(key):
            fault = f"{key} is at the top of the file too; rename one of them"
            raise InputError(fault, origin=origin_of(key))
