"""Read and check a run's manifest, which may come from anyone."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from analysis.hypotheses.reading import MAX_HYPOTHESES, Hypothesis, read_hypothesis
from analysis.runs import early_releases
from analysis.runs.format import (
    COLUMNS,
    FACTOR_TYPES,
    FORMAT,
    FRAMES,
    MANIFEST,
    TRIAL_KINDS,
    Layout,
    RunFolderError,
)
from analysis.stats.sprt import Sprt
from analysis.traits import Traits
from analysis.vocabulary import CLAIM_IDS, STUDY_NAME

_PYTHON_TYPES = {"text": str, "int": int, "float": float, "bool": bool}


class TuningPlan(NamedTuple):
    space: Mapping[str, str]  # by key
    logarithmic: list[str]  # of those keys
    candidates: int
    validation_pairs: int
    fresh_openings: int  # the pairs that the validation can have


class StudyPlan(NamedTuple):
    """What a study set out to do."""

    name: str
    kind: str
    description: str
    trials: int
    samples: int  # repeats or pairs, in the cells that have most
    named_claims: tuple[str, ...] | None  # None: it leaves its rows to every claim
    baseline: str | None
    sprt: Sprt | None
    book_size: int  # the openings in its longest file of them, if it plays from one
    is_sampled: bool  # its cells were drawn at random, and so form no grid
    layout: Layout
    tuning: TuningPlan | None = None

    @property
    def trial_kind(self) -> str:
        return TRIAL_KINDS[self.kind]

    @property
    def is_adaptive(self) -> bool:
        """Say whether it followed its results, which biases its scores."""
        return bool(self.sprt or self.tuning)

    @property
    def has_fixed_cells(self) -> bool:
        """Say whether another run of its config would have the same cells."""
        return self.tuning is None

    @property
    def claims(self) -> tuple[str, ...]:
        """Return those that may use its rows."""
        if self.is_adaptive:
            return ()
        return CLAIM_IDS if self.named_claims is None else self.named_claims


def study_plans(manifest: Mapping[str, Any]) -> dict[str, StudyPlan]:
    return {
        name: StudyPlan(
            name=name,
            kind=study["study_kind"],
            description=study["description"],
            trials=study["trials"],
            samples=study["samples"],
            named_claims=tuple(study["claims"]) if "claims" in study else None,
            baseline=study.get("baseline"),
            sprt=Sprt(**study["sprt"]) if "sprt" in study else None,
            book_size=study.get("book_size", 0),
            is_sampled=bool(study.get("sampled")),
            layout=Layout(**study.get("plot", {})),
            tuning=TuningPlan(**study["tuning"]) if "tuning" in study else None,
        )
        for name, study in manifest["studies"].items()
    }


def sequential_tests(manifest: Mapping[str, Any]) -> dict[str, Sprt]:
    """Return the test of each study that has one."""
    return {name: plan.sprt for name, plan in study_plans(manifest).items() if plan.sprt}


def hypotheses_of(manifest: Mapping[str, Any]) -> list[tuple[Hypothesis, bool]]:
    """Return each hypothesis, and whether it was stated before its study had any rows."""
    return [
        (read_hypothesis(name, entry["fields"]), entry["stated_before_rows"] is True)
        for name, entry in manifest.get("hypotheses", {}).items()
    ]


def factor_defaults(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """Return the value that each factor has when nothing was asked for, for both sides."""
    defaults = {factor: setting["default"] for factor, setting in manifest["settings"].items()}
    return defaults | {
        f"opponent_{factor.removeprefix('agent_')}": default
        for factor, default in defaults.items()
        if factor.startswith("agent_")
    }


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        why = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise RunFolderError(f"{folder} is not a run: {why}")
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        if manifest["format"] > FORMAT:
            raise RunFolderError(
                f"{folder} has format {manifest['format']}, and this plylab reads up to {FORMAT}; "
                "upgrade plylab"
            )
        manifest = early_releases.completed(manifest)
        valid = _is_sound(manifest)
    except RunFolderError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        valid = False
    if not valid:
        raise RunFolderError(f"{folder} is not a run: its {MANIFEST} is damaged or not plylab's")
    return manifest


def _is_sound(manifest: dict[str, Any]) -> bool:
    studies = [
        STUDY_NAME.fullmatch(name)
        and study["kind"] == TRIAL_KINDS[study["study_kind"]]
        and all(type(study[key]) is int for key in ("trials", "samples"))
        and all(isinstance(study[key], str) for key in ("description", "cell_ids"))
        and all(
            isinstance(item, str) for key in ("claims", "agents") for item in study.get(key, [])
        )
        and isinstance(study.get("baseline", ""), str)
        and isinstance(study.get("book_size", 0), int)
        and all(type(size) is int for size in study.get("fewer_samples", {}).values())
        and all(isinstance(name, str | None) for name in Layout(**study.get("plot", {})))
        and _is_sound_test(Sprt(**study.get("sprt", {})))
        and (study["study_kind"] != "tune" or _is_sound_tuning(TuningPlan(**study["tuning"])))
        and (study["study_kind"] == "tune" or "tuning" not in study)
        for name, study in manifest["studies"].items()
    ]
    factors = [
        type_name in FACTOR_TYPES
        for kind in FRAMES
        for type_name in manifest["factors"][kind].values()
    ]
    machines = [
        {"host", "cpu", "cores", "system"} <= machine.keys()
        and isinstance(machine.get("cpu_tick_ms", 0), int | float)
        for machine in manifest["machines"]
    ]
    earlier = [
        type(version["trials"]) is int and isinstance(version["speed"], float | None)
        for version in manifest["earlier"]
    ]
    texts = [isinstance(manifest[key], str) for key in ("name", "description", "code")]
    mappings = [isinstance(manifest[key], dict) for key in ("versions", "plugins")]
    texts += [isinstance(command, str) for command in manifest.get("commands", {}).values()]
    settings = [_is_sound_setting(**setting) for setting in manifest["settings"].values()]
    counters = [
        name.isidentifier() and name not in COLUMNS["searches"] for name in manifest["counters"]
    ]
    if len(manifest.get("hypotheses", {})) > MAX_HYPOTHESES:
        return False
    hypotheses = [found.study in manifest["studies"] for found, _ in hypotheses_of(manifest)]
    mappings += [isinstance(manifest.get(key, {}), dict) for key in ("hypotheses_seen", "engines")]
    mappings += [isinstance(manifest["engine_hashes"], dict)]
    mappings += [_is_sound_record(**record) for record in manifest["plugin_files"].values()]
    return bool(studies) and all(
        [
            *studies,
            *hypotheses,
            *settings,
            _are_sound_traits(Traits(manifest["traits"])),
            *counters,
            *factors,
            *machines,
            *earlier,
            *texts,
            *mappings,
        ]
    )


def _is_sound_record(
    entry: Any, sha256: Any, not_saved: Any, libraries: Any, listed: Any, is_submission: Any
) -> bool:
    texts = [entry, sha256[entry], *sha256.values(), *not_saved.values(), *libraries, *listed]
    return all(isinstance(text, str) for text in texts) and isinstance(is_submission, bool)


def _is_sound_setting(type: str, default: Any, changes_value: Any, **_: Any) -> bool:
    return isinstance(default, _PYTHON_TYPES[type] | None) and isinstance(changes_value, bool)


def _are_sound_traits(traits: Traits) -> bool:
    """Those that could not be read have raised already."""
    if not (traits.full_width and traits.pruning and traits.plain_pruning and traits.regular_trees):
        return False
    entries = [*traits.table["algorithms"].values(), *traits.table["games"].values()]
    lists = [entry.get("ignores", []) for entry in entries]
    lists += [words for words in traits.table["chance"].values() if words is not True]
    return all(
        isinstance(names, list) and all(isinstance(name, str) for name in names) for names in lists
    )


def _is_sound_tuning(tuning: TuningPlan) -> bool:
    keys = [*tuning.space.keys(), *tuning.logarithmic]
    return all(isinstance(key, str) for key in keys) and all(
        type(size) is int for size in tuning[2:]
    )


def _is_sound_test(test: Sprt) -> bool:
    return -1000 <= test.elo0 < test.elo1 <= 1000 and 0 < test.alpha < 0.5 > test.beta > 0
