"""Read and check a run's manifest, which may come from anyone."""

import json
import types
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import (
    NamedTuple,
    NotRequired,
    TypedDict,
    TypeGuard,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from analysis.hypotheses.reading import MAX_HYPOTHESES, Hypothesis, read_hypothesis
from analysis.row_types import Scalar
from analysis.runs import early_releases
from analysis.runs.format import (
    COLUMNS,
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

_FACTOR_TYPES = {"text": str, "int": int, "float": float, "bool": bool}
Shape = TypeVar("Shape")


class TuningEntry(TypedDict):
    space: dict[str, str]
    logarithmic: list[str]
    candidates: int
    validation_pairs: int
    fresh_openings: int


class StudyEntry(TypedDict):
    """A study as the manifest has it. Most code wants its `StudyPlan`."""

    kind: str  # of trial
    study_kind: str
    description: str
    trials: int
    samples: int
    cells: int
    cell_ids: str
    positions: str  # a hash
    fewer_samples: NotRequired[dict[str, int]]
    claims: NotRequired[list[str]]
    agents: NotRequired[list[str]]
    baseline: NotRequired[str]
    book_size: NotRequired[int]
    sampled: NotRequired[bool]
    plot: NotRequired[dict[str, str | None]]
    sprt: NotRequired[dict[str, float]]
    tuning: NotRequired[TuningEntry]


class KeyEntry(TypedDict):
    """A config key's default, and whether it can change a search's value."""

    type: str
    default: Scalar
    changes_value: bool


class MachineEntry(TypedDict):
    """A machine that ran some of the trials."""

    host: str
    cpu: str
    cores: int
    system: str
    cpu_tick_ms: NotRequired[float]


class EarlierEntry(TypedDict):
    """An earlier version of the code, which made some of the run's trials."""

    code: str
    versions: dict[str, str]
    plugins: dict[str, str]
    trials: int
    speed: float | None


class PluginEntry(TypedDict):
    """The files of one plug-in, with their hashes."""

    entry: str
    sha256: dict[str, str]
    not_saved: dict[str, str]
    libraries: list[str]
    listed: list[str]
    is_submission: bool


class HypothesisEntry(TypedDict):
    fields: object
    stated_before_rows: object


class RowFormat(TypedDict):
    """The part of a manifest that says which columns the rows have."""

    factors: dict[str, dict[str, str]]  # for each kind of trial, their types
    counters: list[str]


class KeyTable(TypedDict):
    settings: dict[str, KeyEntry]  # by factor


class Manifest(RowFormat, KeyTable):
    """What a run says of itself. `read_manifest` holds it to these types."""

    format: int
    name: str
    description: str
    code: str
    versions: dict[str, str]
    earlier: list[EarlierEntry]
    plugins: dict[str, str]  # the digest of each file
    plugin_files: dict[str, PluginEntry]  # by digest
    engines: NotRequired[dict[str, str]]
    engine_hashes: dict[str, str]
    machines: list[MachineEntry]
    studies: dict[str, StudyEntry]
    commands: NotRequired[dict[str, str]]
    traits: dict[str, dict[str, object]]
    hypotheses: NotRequired[dict[str, HypothesisEntry]]
    hypotheses_seen: NotRequired[dict[str, bool]]
    runs: NotRequired[dict[str, "Manifest"]]  # each one's, if several were joined
    # These are true of rows from some early releases.
    sprt_drops_repeats: bool
    takes_engines_word: bool
    limits_nodes_alone: bool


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


def study_plans(manifest: Manifest) -> dict[str, StudyPlan]:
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


def sequential_tests(manifest: Manifest) -> dict[str, Sprt]:
    """Return the test of each study that has one."""
    return {name: plan.sprt for name, plan in study_plans(manifest).items() if plan.sprt}


def hypotheses_of(manifest: Manifest) -> list[tuple[Hypothesis, bool]]:
    """Return each hypothesis, and whether it was stated before its study had any rows."""
    return [
        (read_hypothesis(name, entry["fields"]), entry["stated_before_rows"] is True)
        for name, entry in manifest.get("hypotheses", {}).items()
    ]


def factor_defaults(manifest: KeyTable) -> dict[str, Scalar]:
    """Return the value that each factor has when nothing was asked for, for both sides."""
    defaults = {factor: entry["default"] for factor, entry in manifest["settings"].items()}
    return defaults | {
        f"opponent_{factor.removeprefix('agent_')}": default
        for factor, default in defaults.items()
        if factor.startswith("agent_")
    }


def read_manifest(folder: Path) -> Manifest:
    """Return the manifest of a run of any release, or raise RunFolderError."""
    path = folder / MANIFEST
    if not path.is_file():
        why = f"it has no {MANIFEST}" if folder.is_dir() else "there is no such folder"
        raise RunFolderError(f"{folder} is not a run: {why}")
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise RunFolderError(
                f"{folder} has format {stored['format']}, and this plylab reads up to {FORMAT}; "
                "upgrade plylab"
            )
        manifest: object = early_releases.completed(stored)
        if _has_type(manifest, Manifest) and all(_checks_of(manifest)):
            return manifest
    except RunFolderError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        pass
    raise RunFolderError(f"{folder} is not a run: its {MANIFEST} is damaged or not plylab's")


def _has_type(value: object, hint: type[Shape]) -> TypeGuard[Shape]:
    """Say whether a value from JSON fits an annotation. A TypedDict may have further keys."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is types.UnionType:
        return any(_has_type(value, option) for option in arguments)
    if origin is list:
        return isinstance(value, list) and all(_has_type(item, *arguments) for item in value)
    if not isinstance(value, dict):
        return hint is object or type(value) is hint or (type(value), hint) == (int, float)
    if is_typeddict(hint):
        hints = get_type_hints(hint)
        return value.keys() >= vars(hint)["__required_keys__"] and all(
            _has_type(value[key], hints[key]) for key in hints if key in value
        )
    return hint is object or (
        origin is dict and all(_has_type(item, arguments[1]) for item in value.values())
    )


def _checks_of(manifest: Manifest) -> Iterator[object]:
    """Yield what must be true besides its types. Some faults raise an error instead."""
    plans, traits = study_plans(manifest), Traits(manifest["traits"])
    yield plans
    for name, plan in plans.items():
        yield STUDY_NAME.fullmatch(name)
        yield manifest["studies"][name]["kind"] == plan.trial_kind
        yield (plan.kind == "tune") == (plan.tuning is not None)
        if test := plan.sprt:
            yield -1000 <= test.elo0 < test.elo1 <= 1000
            yield 0 < test.alpha < 0.5 and 0 < test.beta < 0.5
    for kind in FRAMES:
        yield set(manifest["factors"][kind].values()) <= _FACTOR_TYPES.keys()
    for entry in manifest["settings"].values():
        yield isinstance(entry["default"], _FACTOR_TYPES[entry["type"]] | None)
    for counter in manifest["counters"]:
        yield counter.isidentifier() and counter not in COLUMNS["searches"]
    for plugin in manifest["plugin_files"].values():
        yield plugin["entry"] in plugin["sha256"]
    yield len(manifest.get("hypotheses", {})) <= MAX_HYPOTHESES
    yield all(hypothesis.study in plans for hypothesis, _ in hypotheses_of(manifest))
    yield traits.full_width and traits.pruning and traits.plain_pruning and traits.regular_trees
    for declared in (*traits.table["algorithms"].values(), *traits.table["games"].values()):
        yield _has_type(declared.get("ignores", []), list[str])
    for words in traits.table["chance"].values():
        yield words is True or _has_type(words, list[str])
