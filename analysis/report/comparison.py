"""A comparison sets several runs side by side, and says how each differs from the first."""

import dataclasses
import json
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from analysis.figures.study_charts import study_charts
from analysis.findings import measures_to_compare
from analysis.findings.between_runs import difference
from analysis.findings.predictions import with_predictions
from analysis.findings.tuning import TuningResults
from analysis.report.claims.claim import Claim
from analysis.report.data_warnings import data_warnings
from analysis.report.faults import Faults
from analysis.report.findings.passages import Passage
from analysis.report.outputs import Outputs
from analysis.report.pages import render_page, swept
from analysis.report.sections import Exports, SectionWriter
from analysis.report.writing import judged_claims
from analysis.runs.factors import factors_of
from analysis.runs.format import (
    REPORT,
    RunFolderError,
    check_no_links,
    check_output_path,
    write_atomically,
)
from analysis.runs.joining import joined_rows, run_names
from analysis.runs.loading import Run, RunOnDisk
from analysis.runs.manifest import factor_defaults
from analysis.runs.users_rows import with_plain_index
from analysis.tables.measures import with_move_measures
from analysis.tables.summaries import coverage, study_table
from analysis.wording import listed

_MARKER = "comparison.json"
_STREAK = "A sequential test stops on a streak, so its score leans the way that it stopped."


@dataclasses.dataclass(frozen=True)
class Comparison:
    """What `write_comparison` found, for the terminal."""

    path: Path
    names: list[str]
    claims: dict[str, dict[str, Claim]]  # by id, then by run
    tunings: dict[str, dict[str, list[str]]]  # their answers, by study, then by run
    notes: list[str]  # on the versions that differ, and on runs that share no study
    differences: dict[str, Passage]  # by the name of the table
    warnings: list[str]
    any_failed: bool


def write_comparison(folders: list[Path], out: Path | None, exports: Exports) -> Comparison:
    """Write the comparison into `out`, and leave the runs as they are."""
    names = run_names(folders)
    out = out or Path("runs") / re.sub(r"[^\w-]+", "_", "-vs-".join(names))[:200]
    if out.exists() and not (out / _MARKER).exists() and (out.is_file() or any(out.iterdir())):
        raise RunFolderError(f"{out} is not a comparison, and is not empty; choose another --out")
    check_output_path(out)
    check_no_links(out)

    claims: dict[str, dict[str, Claim]] = {}
    studies: dict[tuple[str, str], list[pd.DataFrame]] = {}
    tunings: dict[str, dict[str, list[str]]] = {}
    runs: dict[str, Run] = {}
    warnings, any_failed, faults = [], False, Faults()
    for name, folder in zip(names, folders, strict=True):
        runs[name] = run = RunOnDisk(folder)
        covered = coverage(run)
        tables = {study: study_table(run, study) for study in run.studies}
        warnings += [
            f"{name}: {warning}" for warning in data_warnings(run, covered, tables, faults)
        ]
        any_failed |= bool(covered["failed"].any())
        for claim in judged_claims(run, faults):
            claims.setdefault(claim.id, {})[name] = claim
        for study, table in tables.items():
            plan = run.studies[study]
            if plan.has_fixed_cells:
                studies.setdefault((study, plan.trial_kind), []).append(table.assign(run=name))
            elif not table.empty:  # its cells are its own, so only its answer compares
                answer = Passage(TuningResults(run, plan, table).finding())
                tunings.setdefault(study, {})[name] = answer.sentences

    verdicts = {
        claim_id: {run: claim.verdict for run, claim in by.items()}
        for claim_id, by in claims.items()
    }
    write_atomically(
        out / _MARKER, json.dumps({"runs": names, "verdicts": verdicts}, indent=2).encode()
    )
    outputs, sections = Outputs(out, (study for study, _ in studies)), {}
    for (study, kind), parts in studies.items():
        label = study if study not in sections else f"{study}-{kind}"
        table = _interleaved([part for part in parts if not part.empty] or parts)
        charts = study_charts(label, kind, with_predictions(table, run.traits), run.traits)
        shown = swept(runs[names[0]].manifest["counters"], table)
        with SectionWriter(outputs, exports, faults) as writer:
            sections[label] = writer.save(label, table, charts, shown=shown)
    first, *later = names
    notes = [
        f"From {first} to {name}: {'; '.join(changes)}."
        for name in later
        if (changes := list(_version_changes(runs[first], runs[name])))
    ]
    differences, saved = {}, {}
    for number, name in enumerate(later, 2):
        if not (found := list(_differences({first: runs[first], name: runs[name]}))):
            notes.append(
                f"{first} and {name} have no searches or matches in a study of one name and kind, "
                "so no cells are compared."
            )
        for study, finding in found:
            label = f"{study}.difference" + (f".{number}" if len(later) > 1 else "")
            differences[label] = finding
            saved[label] = SectionWriter(outputs, exports, faults).table(label, finding.table)
    warnings += faults.warnings
    html = render_page(
        "comparison.html",
        runs.values(),
        manifests={name: run.manifest for name, run in runs.items()},
        claims=claims,
        studies=sections,
        tunings=tunings,
        notes=notes,
        differences=differences,
        saved=saved,
        warnings=warnings,
    )
    write_atomically(out / REPORT, html.encode())
    outputs.finish()
    return Comparison(
        out / REPORT, names, claims, tunings, notes, differences, warnings, any_failed
    )


def _differences(runs: dict[str, Run]) -> Iterator[tuple[str, Passage]]:
    """Compare the studies of one name in two runs; or their only ones, whatever the names."""
    (first, before), (second, after) = runs.items()
    alike = [(name, name) for name in before.studies if name in after.studies]
    if len(before.studies) == len(after.studies) == 1:
        alike = list(zip(before.studies, after.studies, strict=True))
    defaults = factor_defaults(before.manifest) | factor_defaults(after.manifest)
    for names in alike:
        plans = [run.studies[name] for run, name in zip(runs.values(), names, strict=True)]
        frames = {first: before.rows_of(plans[0]), second: after.rows_of(plans[1])}
        is_comparable = plans[0].kind == plans[1].kind and plans[0].has_fixed_cells
        if not (is_comparable and all(map(len, frames.values()))):
            continue
        ours, theirs = (
            measures_to_compare(study_table(run, name))
            for run, name in zip(runs.values(), names, strict=True)
        )
        measures = [measure for measure in ours if measure in theirs] or ours
        if plans[0].kind == "tournament":  # whose entries sit on either side
            measures = ["score"]
        elif plans[0].trial_kind == "match":
            frames = {
                name: with_move_measures(runs[name], rows, measures)
                for name, rows in frames.items()
            }
        rows = with_plain_index(joined_rows(frames, defaults))
        passage = Passage(difference(rows, (first, second), measures, after.traits))
        passage.sentences += [_STREAK] * any(plan.is_adaptive for plan in plans)
        passage.title = f"{names[1]}, from {first} to {second}"
        yield names[1], passage


def _version_changes(before: Run, after: Run) -> Iterator[str]:
    """Name what differs between two runs, beside their studies."""

    def facts(run: Run) -> dict[str, object]:
        manifest = run.manifest
        return {
            **manifest["versions"],
            "search code": manifest["code"],
            **{
                f"{name}, or a file that it imports,": str(digest)[:8]
                for name, digest in manifest["plugins"].items()
            },
            **manifest.get("engines", {}),
            **{
                f"the hash of {name}": str(digest)[:8]
                for name, digest in manifest["engine_hashes"].items()
            },
            "the CPU": listed(sorted({machine["cpu"] for machine in manifest["machines"]})),
        }

    was, now = facts(before), facts(after)
    return (
        f"{name} from {was[name]} to {now[name]}"
        for name in was
        if now.get(name, was[name]) != was[name]
    )


def _interleaved(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Return one table, in which a cell's rows from the different runs are neighbours."""
    table = pd.concat(tables, ignore_index=True)
    factors = [name for name in factors_of(table) if name not in ("run", "seed")]
    table = table[list(dict.fromkeys([*factors, *table.filter(["run", "seed"]), *table]))]
    return table.sort_values(factors, kind="stable", ignore_index=True)
