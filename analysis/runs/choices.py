"""Check a user's choice of the studies or columns to load."""

from collections.abc import Iterable, Mapping

from analysis.runs.format import COLUMNS, FRAMES
from analysis.runs.manifest import Manifest, hypotheses_of
from analysis.runs.shards import schema_of
from analysis.wording import did_you_mean, factor_of, printable

_ALWAYS_LOADED = ("study", "trial")
#: With the factors, these only repeat in a detail frame what its main frame says of the trial.
_OF_THE_TRIAL = (*_ALWAYS_LOADED, "position", "repeat", "pair", "moved_first")


def with_studies(manifest: Manifest, studies: str | Iterable[str]) -> Manifest:
    """Return the manifest of a run that had only these studies, and their hypotheses."""
    names, every = _names("studies", studies), manifest["studies"]
    for name in names:
        if name not in every:
            raise ValueError(f"studies: the run has no study {name!r}; {did_you_mean(name, every)}")
    kept = [found.name for found, _ in hypotheses_of(manifest) if found.study in names]
    return manifest | {
        "studies": {name: study for name, study in every.items() if name in names},
        "hypotheses": {name: manifest["hypotheses"][name] for name in kept},
    }


def columns_by_frame(manifest: Manifest, columns: str | Iterable[str]) -> dict[str, set[str]]:
    """Return the columns to load from each frame. A detail frame that is not wanted has no entry.

    A name is taken from every frame that has it, and one like `moves.nodes` from that frame alone.
    """
    stored = {frame: schema_of(frame, manifest).names for frame in COLUMNS}
    names = _names("columns", columns)
    for name in names:
        _check_column(name, stored)
    chosen = {}
    for kind, frames in FRAMES.items():
        repeated = {*_OF_THE_TRIAL, *manifest["factors"][kind]}
        for frame in frames:
            named = {column for column in stored[frame] if column in names}
            named_here = {column for column in stored[frame] if f"{frame}.{column}" in names}
            if frame == frames.main or named_here or named - repeated:
                chosen[frame] = {*_ALWAYS_LOADED, *named, *named_here}
    return chosen


def _check_column(name: str, stored: Mapping[str, list[str]]) -> None:
    frame, dot, column = name.partition(".")
    known = list(dict.fromkeys(column for columns in stored.values() for column in columns))
    if name in known or column in stored.get(frame, ()):
        return
    if dot and frame in stored:
        fault = f"{frame} has no column {column!r}; {did_you_mean(column, stored[frame])}"
    elif dot and column in known and factor_of(name) not in known:
        fault = f"there is no frame {frame!r}; {did_you_mean(frame, stored)}"
    else:
        fault = f"the run has no column {name!r}; {did_you_mean(factor_of(name), known)}"
    raise ValueError(printable(f"columns: {fault}"))


def _names(argument: str, given: str | Iterable[str]) -> list[str]:
    is_several = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    names = [given] if isinstance(given, str) else list(given) if is_several else []
    if not names or not all(isinstance(name, str) for name in names):
        raise ValueError(f"{argument}: give a list of one or more names, not {given!r}")
    return names
