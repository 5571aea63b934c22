"""Turn a composed config, and the overrides on it, into the builders of its studies."""

import dataclasses
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from omegaconf import MISSING

from analysis.vocabulary import STUDY_NAME
from experiments.config.composing import values
from experiments.config.composing.jobs import Job
from experiments.config.composing.overrides import check_one_start, in_order, kept_studies
from experiments.config.composing.yaml_trees import dotted, flattened
from experiments.config.grid.reading import Reading, Surroundings
from experiments.config.grid.scope import Scope
from experiments.config.keys import (
    KINDS,
    RUN_KEYS,
    STUDY_KEYS,
    is_default_at_top,
    is_own_key,
    top_level_defaults,
)
from experiments.config.studies.builder import StudyBuilder
from experiments.config.studies.hypotheses import Hypotheses, is_hypothesis_key
from experiments.config.studies.overriding import apply_overrides, check_variables
from experiments.config.studies.plugin_files import listed_files
from experiments.formats.text_files import located, origin_of
from search import InputError
from search.validation import nearest, one_of

#: A mapping under one of these only gives some of its dotted keys.
_PLAIN_SECTIONS = tuple({name.partition(".")[0] for name in STUDY_KEYS} - STUDY_KEYS.keys())


@dataclasses.dataclass(frozen=True)
class Draft:
    """An experiment whose studies are not yet multiplied out."""

    run_keys: dict[str, Any]
    builders: dict[str, StudyBuilder]
    hypotheses: Hypotheses


def draft_of(
    jobs: Sequence[Job], name: str, surroundings: Surroundings, outside: Mapping[str, Any]
) -> Draft:
    """Gather the jobs' studies. References may also name the keys `outside` the config."""
    names = _study_names(jobs)
    kept = kept_studies([new for own in names for new in own.values()], jobs[0].overrides)
    draft, scopes = Draft({}, {}, _hypotheses(jobs, names, kept)), []
    refusals: list[Mapping[str, InputError]] = []
    for job, own in zip(jobs, names, strict=True):
        top = _top_level(job, name)
        scopes.append(scope := Scope({**outside, **top, **job.overrides}))
        around = dataclasses.replace(surroundings, scope=scope, saved_plugins=_saved_plugins(job))
        overrides = {
            key: typed
            for key, typed in job.overrides.items()
            if key not in RUN_KEYS and not is_hypothesis_key(key)
        }
        _add_run_keys(draft, top | job.overrides, scope, len(jobs))
        surroundings.plugins.listed = list(listed_files(draft.run_keys))
        defaults = {
            key: scope.prepared(key, typed)
            for key, typed in top.items()
            if (is_default_at_top(key) or not is_own_key(key)) and key not in overrides
        }
        builders = {
            own[old]: _builder(old, settings, defaults, around)
            for old, settings in job.top["studies"].items()
            if own[old] in kept
        }
        for_all = {
            key: typed
            for key, typed in top.items()
            if key not in RUN_KEYS and not is_default_at_top(key)
        }
        check_one_start(for_all)
        for old in (old for old in job.top["studies"] if own[old] in kept):
            surroundings.folders.notes += _replaced_keys(old, job.top["studies"][old], for_all)
        unused = apply_overrides(
            builders, {k: v for k, v in for_all.items() if is_own_key(k)}, scope
        )
        if unused and len(builders) == len(own):
            raise next(iter(unused.values()))
        if builders:
            refusals.append(apply_overrides(builders, overrides, scope))
        for builder in builders.values():
            builder.variables |= {
                k: v
                for k, v in outside.items()
                if scope.is_referenced(k) and k not in builder.variables
            }
        draft.builders.update(builders)
    for key, refusal in (item for unused in refusals for item in unused.items()):
        if key.startswith("studies.") or all(key in unused for unused in refusals):
            raise refusal
    written = {key for job in jobs for key, _ in dotted(job.top)}
    is_whole = len(kept) == sum(map(len, names))

    def is_referenced(key: str) -> bool:
        if any(scope.is_referenced(key) for scope in scopes):
            return True
        # A key in a file may be there for a study or an option that was not chosen.
        return key in written and (not is_whole or surroundings.folders.refer_to(key))

    check_variables(draft.builders.values(), is_referenced)
    return draft


def _hypotheses(jobs: Sequence[Job], names: list[dict[str, str]], kept: list[str]) -> Hypotheses:
    """Gather them. One whose study is in several jobs is stated for each, with that one's label."""
    every = Hypotheses()
    for job, own in zip(jobs, names, strict=True):
        keys = [*dotted({key: job.top[key] for key in job.top if is_hypothesis_key(key)})]
        keys += dotted({key: job.overrides[key] for key in job.overrides if is_hypothesis_key(key)})
        found = Hypotheses(keys)
        for layer in (layer for layer in job.layers if layer.file.is_packaged):
            found.packaged.update(layer.file.content.get("hypotheses", ()))
        every.add(found.about([old for old, new in own.items() if new in kept], own), own)
    return every


def _replaced_keys(name: str, study: Mapping[str, Any], top: Mapping[str, Any]) -> Iterator[str]:
    """Point out a key of the user's own study that one at the top of the config makes idle."""
    for key, typed in dotted(study):
        above = next((own for own in top if f"{key}.".startswith(f"{own}.")), None)
        is_users = bool(origin_of(key))  # a packaged file's keys have no origin
        if above and is_users and is_own_key(key) and typed not in (MISSING, top[above]):
            yield (
                f"note: {origin_of(key)}{key} of the study {name} is replaced by {above} at the "
                "top of the config, which applies to every study"
            )


def _study_names(jobs: Sequence[Job]) -> list[dict[str, str]]:
    """Return each job's studies, with their names in the run. One in several jobs gains a label."""
    for job in jobs:
        studies = job.top.get("studies")
        key = next((key for key in job.top if key == "studies"), None)
        if studies and not isinstance(studies, dict):
            fault = "studies must give each study a name, as in `my_study:`"
            raise InputError(fault, origin=origin_of(key))
        if not studies:
            file = next((layer.file.path for layer in reversed(job.layers)), None)
            raise InputError(
                "there are no studies; add `studies:` and one under it, or build on one with "
                "`defaults: [matches]` or `[searches]`",
                origin=f"{file}:1: " if file else "",
            )
    counts = Counter(name for job in jobs for name in job.top["studies"])
    names = [
        {
            name: "_".join([name, *job.label]) if counts[name] > 1 else str(name)
            for name in job.top["studies"]
        }
        for job in jobs
    ]
    seen: set[str] = set()
    for old, new in (item for own in names for item in own.items()):
        if not STUDY_NAME.fullmatch(new) or new.lower() in seen:
            fault = f"study name {new!r} must be unique and made of letters, digits, _ and -"
            raise InputError(fault, origin=origin_of(old))
        seen.add(new.lower())
    return names


def _top_level(job: Job, name: str) -> dict[str, Any]:
    """Return the keys at the top of the config, but for its studies, over their defaults."""
    own = {
        key: typed
        for key, typed in job.top.items()
        if key not in ("studies", "plugins") and not is_hypothesis_key(key)
    }
    if "game" in job.whole_keys:  # a bare name keeps the settings that it has a use for
        games = own["game"] if isinstance(own["game"], list) else [own["game"]]
        own["game"] = [game["name"] if list(game or ()) == ["name"] else game for game in games]
    top = dict(dotted(own, but=("positions", *job.whole_keys)))
    for key in (key for key in top if key == "kind"):
        fault = "kind belongs in a study, under `studies:` and its name"
        raise InputError(fault, origin=origin_of(key))
    defaults = top_level_defaults() | {"name": name}
    return top | {key: typed for key, typed in defaults.items() if key not in top}


def _add_run_keys(draft: Draft, keys: Mapping[str, Any], scope: Scope, jobs: int) -> None:
    for key, typed in ((key, typed) for key, typed in keys.items() if key in RUN_KEYS):
        typed = scope.prepared(key, typed)
        if draft.run_keys.setdefault(key, typed) != typed:
            if key not in ("name", "description"):
                raise InputError(f"the {jobs} configs chosen differ in {key}; set it for them all")
            draft.run_keys[key] = None


def _saved_plugins(job: Job) -> dict[str, Path]:
    plugins = job.top.get("plugins") or {}
    if not (isinstance(plugins, dict) and all(isinstance(copy, str) for copy in plugins.values())):
        raise InputError("plugins maps each file's name to its copy; plylab writes it, so drop it")
    return {
        name: next(iter(getattr(path, "folders", ())), Path()) / path
        for name, path in plugins.items()
    }


def _builder(
    name: str, settings: Any, defaults: Mapping[str, Any], surroundings: Surroundings
) -> StudyBuilder:
    with located(origin_of(name)):
        if not isinstance(settings, dict) or "kind" not in settings:
            typo = nearest("kind", settings) if isinstance(settings, dict) and settings else ""
            hint = f" (in place of {typo}?)" if typo and typo not in STUDY_KEYS else ""
            raise InputError(
                f"study {name} needs `kind: search`, `match`, `tournament` or `tune`{hint}"
            )
        settings = surroundings.scope.prepared(f"studies.{name}", settings)
        check_one_start(settings)
        with located(origin_of(settings["kind"])):
            kind = one_of("kind", settings["kind"], KINDS, "kind")
        builder = StudyBuilder(str(kind), Reading(surroundings))
        builder.reading.study_origin = origin_of(name)
        builder.description = values.text("description", settings.get("description")) or ""
        own = in_order(flattened(settings, _PLAIN_SECTIONS))
        _check_places(own, defaults)
        for key, typed in [*defaults.items(), *own]:
            if key not in ("kind", "description"):
                builder.assign(key, typed)
        return builder


def _check_places(own: Iterable[tuple[str, Any]], defaults: Mapping[str, Any]) -> None:
    for key, _ in own:
        if (
            key in RUN_KEYS.keys() - {"name", "description"}
            or key == "ray"
            or is_hypothesis_key(key)
        ):
            raise InputError(f"{key} belongs at the top of the file", origin=origin_of(key))
        if key in defaults and not is_own_key(key):
            fault = f"{key} is at the top of the file too; rename one of them"
            raise InputError(fault, origin=origin_of(key))
