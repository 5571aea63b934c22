"""Load a run folder as DataFrames. Nothing in the folder is ever executed."""

import copy
import dataclasses
import json
import os
import warnings
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Self

import pandas as pd

from analysis.notebook_html import notebook_html
from analysis.runs.choices import columns_by_frame, with_studies
from analysis.runs.compact import only
from analysis.runs.factors import factors_of, groups
from analysis.runs.format import COLUMNS, FRAMES, trial_kind_of
from analysis.runs.joining import joined_manifest, joined_rows, run_names
from analysis.runs.manifest import (
    Manifest,
    StudyPlan,
    factor_defaults,
    read_manifest,
    sequential_tests,
    study_plans,
)
from analysis.runs.pairing import pairs_of
from analysis.runs.trial_rows import TrialRows
from analysis.stats.matches import sequential_test
from analysis.stats.sprt import UNDECIDED
from analysis.traits import Traits


@dataclasses.dataclass(frozen=True, eq=False)
class Run:
    """A run has its manifest and four frames, each as `run.searches` or `run["searches"]`."""

    searches: pd.DataFrame
    iterations: pd.DataFrame
    games: pd.DataFrame
    moves: pd.DataFrame
    manifest: Manifest
    damaged: list[str]  # the shards that could not be read
    #: `trials_needed` of each study with a sequential test, if `games` has too few columns to tell.
    needed_by_tests: dict[str, int] = dataclasses.field(default_factory=dict)
    has_all_columns: bool = True

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in COLUMNS:
            raise KeyError(f"{name!r} is not a frame; choose from {', '.join(COLUMNS)}")
        rows: pd.DataFrame = getattr(self, name)
        return rows

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Return a row for each pair of games. All statistics of matches start from these."""
        return pairs_of(self.games, self.traits)

    def pieces(self, frame: str, trials: pd.Index, *names: str) -> Iterator[pd.DataFrame]:
        """Yield `trial` and these columns of these trials' `iterations` or `moves`.

        They may be too many to hold, so they come in pieces. Each has whole trials.
        """
        yield from in_one_piece(self[frame], trials, *names)

    @cached_property
    def studies(self) -> dict[str, StudyPlan]:
        return study_plans(self.manifest)

    @cached_property
    def traits(self) -> Traits:
        return Traits(self.manifest["traits"])

    def rows_of(self, study: StudyPlan) -> pd.DataFrame:
        """Return the study's searches or pairs."""
        rows = self.searches if study.trial_kind == "search" else self.pairs
        return only(rows, rows["study"] == study.name)

    def of_studies(self, names: Collection[str]) -> Self:
        """Return the run with the rows of these studies alone."""
        held = {name: rows for name, rows in vars(self).items() if isinstance(rows, pd.DataFrame)}
        return self._with_frames({name: _among(rows, names) for name, rows in held.items()})

    def with_searches(self, searches: pd.DataFrame) -> Self:
        return self._with_frames({"searches": searches})

    def _with_frames(self, frames: Mapping[str, pd.DataFrame]) -> Self:
        changed = copy.copy(self)
        vars(changed).update(frames)  # as a frozen dataclass does
        return changed

    def trials_needed(self, study: StudyPlan) -> int:
        """Count the study's trials, less the pairs that its decided sequential tests spared."""
        if study.name in self.needed_by_tests:
            return self.needed_by_tests[study.name]
        if not study.sprt or (pairs := self.rows_of(study)).empty:
            return study.trials
        return study.trials - sum(
            study.samples - len(match)
            for _, match in groups(pairs, factors_of(pairs))
            if any(
                sequential_test(match, study.sprt, by_record=by_record).decision != UNDECIDED
                for by_record in {False, bool(self.manifest["sprt_drops_repeats"])}
            )
        )

    @property
    def trials_planned(self) -> int:
        return sum(map(self.trials_needed, self.studies.values()))

    @property
    def trials_done(self) -> int:
        return len(self.searches) + len(self.games) // 2

    def _repr_html_(self) -> str:
        def done(plan: StudyPlan) -> int:
            return _among(self[FRAMES[plan.trial_kind].main], [plan.name])["trial"].nunique()

        studies = pd.DataFrame(
            {
                "study": plan.name,
                "kind": plan.kind,
                "trials": done(plan),
                "planned": self.trials_needed(plan),
                "description": plan.description,
            }
            for plan in self.studies.values()
        )
        return notebook_html(" ".join([repr(self)[1:-1] + ".", *incompleteness(self)]), studies)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{len(self[name]):,} {name}" for name in COLUMNS)
        share = f"{self.trials_done:,} of {self.trials_planned:,} trials"
        return f"<Run {self.manifest['name']}, {share}: {sizes}>"


class RunOnDisk(Run):
    """A report's run. It holds only `searches` and `pairs`, as compact frames, and reads pieces."""

    stored: dict[str, TrialRows]

    def __init__(self, folder: Path, studies: Collection[str] | None = None) -> None:
        manifest = read_manifest(folder)
        only = None if studies is None else {"study": list(studies)}
        stored = {kind: TrialRows(folder, manifest, kind, only) for kind in FRAMES}
        vars(self).update(  # as a frozen dataclass does
            searches=stored["search"].compact_searches(),
            pairs=stored["match"].compact_pairs(Traits(manifest["traits"])),
            manifest=manifest,
            damaged=[name for rows in stored.values() for name in rows.damaged],
            needed_by_tests={},
            stored=stored,
        )

    def pieces(self, frame: str, trials: pd.Index, *names: str) -> Iterator[pd.DataFrame]:
        return self.stored[trial_kind_of(COLUMNS[frame])].pieces(names, trials)

    @property
    def trials_done(self) -> int:
        return len(self.searches) + len(self.pairs)

    def __repr__(self) -> str:
        return f"<RunOnDisk {self.manifest['name']}, {self.trials_done:,} trials>"


def in_one_piece(rows: pd.DataFrame, trials: pd.Index, *names: str) -> Iterator[pd.DataFrame]:
    """Do what `Run.pieces` does, for rows that are in memory."""
    if len(rows) and (is_wanted := trials.get_indexer(pd.Index(rows["trial"])) >= 0).any():
        yield rows.loc[is_wanted, ["trial", *names]]


def load_run(
    folder: str | Path | Iterable[str | Path],
    *,
    studies: str | Iterable[str] | None = None,
    columns: str | Iterable[str] | None = None,
) -> Run:
    """Return the rows of the run in `folder`, and warn if it is unfinished or damaged.

    The result has a `manifest` and four pandas frames: `searches`, with their `iterations`, and
    `games`, with their `moves`.

    With `studies`, it is as if the run had no others. With `columns`, each frame has `study`,
    `trial` and those named, and a name like `moves.nodes` is for that frame alone. `iterations`
    and `moves` are then left empty unless a column of their own is named.

    A list of folders gives their rows together, with a column `run` that names each one's folder.
    """
    is_one = isinstance(folder, str | os.PathLike)
    folders = [folder] if isinstance(folder, str | os.PathLike) else folder
    paths = [Path(os.path.expanduser(path)) for path in folders]  # noqa: PTH111
    if not paths:
        raise ValueError("give a run's folder, or a list of one or more")
    names = run_names(paths)
    manifests = dict(zip(names, map(read_manifest, paths), strict=True))
    # The choices are checked against all the runs together, and each run gives what it has.
    whole = manifests[names[0]] if is_one else joined_manifest(manifests)
    whole = whole if studies is None else with_studies(whole, studies)
    chosen = None if columns is None else columns_by_frame(whole, columns)
    runs = {}
    for (name, manifest), path in zip(manifests.items(), paths, strict=True):
        if wanted := [study for study in manifest["studies"] if study in whole["studies"]]:
            if studies is None:
                runs[name] = _read(path, manifest, {}, chosen)
            else:
                runs[name] = _read(path, with_studies(manifest, wanted), {"study": wanted}, chosen)
            if gaps := incompleteness(runs[name]):
                warnings.warn(f"{path}: {' '.join(gaps)}", stacklevel=2)
    run = runs[names[0]] if is_one else _joined(runs, whole)
    for rows in (run.searches, run.games):  # for `summarize` and `plot`, which get no manifest
        rows.attrs["traits"] = json.dumps(whole["traits"])
    return run


def _joined(runs: Mapping[str, Run], manifest: Manifest) -> Run:
    defaults, needed = factor_defaults(manifest), Counter[str]()
    for run in runs.values():
        needed.update({name: run.trials_needed(study) for name, study in run.studies.items()})
    searches, iterations, games, moves = (
        joined_rows({name: run[frame] for name, run in runs.items()}, defaults) for frame in COLUMNS
    )
    damaged = [f"{name}/{shard}" for name, run in runs.items() for shard in run.damaged]
    has_all_columns = all(run.has_all_columns for run in runs.values())
    return Run(searches, iterations, games, moves, manifest, damaged, needed, has_all_columns)


def read_run(folder: Path, trials: Collection[str] | None = None) -> Run:
    """Return all the rows in a folder, or those of these trials."""
    return _read(folder, read_manifest(folder), {} if trials is None else {"trial": trials})


def _read(
    folder: Path,
    manifest: Manifest,
    only: Mapping[str, Collection[str]],
    columns: Mapping[str, Collection[str]] | None = None,
) -> Run:
    frames, damaged = [], []
    wanted = columns or dict.fromkeys(COLUMNS, ())
    for kind, (main, detail) in FRAMES.items():
        rows = TrialRows(folder, manifest, kind, only)
        frames.append(rows.main(wanted[main]))
        frames.append(rows.detail(wanted[detail]) if detail in wanted else pd.DataFrame())
        damaged += rows.damaged
    needed = {}
    if columns and (tested := list(sequential_tests(manifest))):
        whole = RunOnDisk(folder, tested)
        needed = {name: whole.trials_needed(whole.studies[name]) for name in tested}
    searches, iterations, games, moves = frames
    return Run(searches, iterations, games, moves, manifest, damaged, needed, not columns)


def incompleteness(run: Run) -> list[str]:
    """Say in sentences which shards are damaged, and whether the run is unfinished."""
    gaps = [f"Damaged, and left out: {name}." for name in run.damaged]
    if run.trials_done < (planned := run.trials_planned):
        share = f"{run.trials_done:,} of its {planned:,} trials"
        gaps.append(f"Unfinished: the run holds {share}. Run the same command again to resume.")
    return gaps


def _among(rows: pd.DataFrame, studies: Collection[str]) -> pd.DataFrame:
    return rows if rows.empty else only(rows, rows["study"].isin(list(studies)))
