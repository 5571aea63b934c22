"""A comparison sets several runs side by side."""

import dataclasses
import json
import re
from pathlib import Path

import pandas as pd

from analysis.claims import check_claims
from analysis.claims.verdicts import Claim
from analysis.figures.study_charts import study_charts
from analysis.findings.predictions import with_predictions
from analysis.findings.tuning import TuningResults
from analysis.report.data_warnings import data_warnings
from analysis.report.pages import render_page, swept
from analysis.report.sections import Exports, SectionWriter
from analysis.runs.factors import factors_of
from analysis.runs.format import REPORT, RunFolderError, check_no_links, write_atomically
from analysis.runs.loading import open_run
from analysis.tables.summaries import coverage, study_table

_MARKER = "comparison.json"


@dataclasses.dataclass(frozen=True)
class Comparison:
    path: Path
    names: list[str]
    claims: dict[str, dict[str, Claim]]  # by id, then by run
    tunings: dict[str, dict[str, list[str]]]  # their answers, by study, then by run
    warnings: list[str]
    any_failed: bool


def write_comparison(folders: list[Path], out: Path | None, exports: Exports) -> Comparison:
    """Write the comparison into `out`, and leave the runs as they are."""
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise RunFolderError("a run is named twice; name each once")
    names = [folder.resolve().name for folder in folders]
    names = names if len(set(names)) == len(names) else [str(folder) for folder in folders]
    out = out or Path("runs") / re.sub(r"[^\w-]+", "_", "-vs-".join(names))[:200]
    if out.exists() and not (out / _MARKER).exists() and (out.is_file() or any(out.iterdir())):
        raise RunFolderError(f"{out} is not a comparison, and is not empty; choose another --out")
    check_no_links(out)

    claims: dict[str, dict[str, Claim]] = {}
    studies: dict[tuple[str, str], list[pd.DataFrame]] = {}
    tunings: dict[str, dict[str, list[str]]] = {}
    manifests, warnings, any_failed = {}, [], False
    for name, folder in zip(names, folders, strict=True):
        run = open_run(folder)
        manifests[name], covered = run.manifest, coverage(run)
        tables = {study: study_table(run, study) for study in run.studies}
        warnings += [f"{name}: {warning}" for warning in data_warnings(run, covered, tables)]
        any_failed |= bool(covered["failed"].any())
        for claim in check_claims(run):
            claims.setdefault(claim.id, {})[name] = claim
        for study, table in tables.items():
            plan = run.studies[study]
            if plan.has_fixed_cells:
                studies.setdefault((study, plan.trial_kind), []).append(table.assign(run=name))
            elif not table.empty:  # its cells are its own, so only its answer compares
                tunings.setdefault(study, {})[name] = TuningResults(run, plan, table).sentences

    verdicts = {
        claim_id: {run: claim.verdict for run, claim in by.items()}
        for claim_id, by in claims.items()
    }
    write_atomically(
        out / _MARKER, json.dumps({"runs": names, "verdicts": verdicts}, indent=2).encode()
    )
    sections = {}
    for (study, kind), parts in studies.items():
        label = study if study not in sections else f"{study}-{kind}"
        table = _interleaved([part for part in parts if not part.empty] or parts)
        charts = study_charts(label, kind, with_predictions(table, run.traits), run.traits)
        shown = swept(manifests[names[0]]["counters"], table)
        sections[label] = SectionWriter(out, exports).save(label, table, charts, shown=shown)
    html = render_page(
        "comparison.html",
        manifests.values(),
        manifests=manifests,
        claims=claims,
        studies=sections,
        tunings=tunings,
        warnings=warnings,
    )
    write_atomically(out / REPORT, html.encode())
    return Comparison(out / REPORT, names, claims, tunings, warnings, any_failed)


def _interleaved(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Return one table, in which a cell's rows from the different runs are neighbours."""
    table = pd.concat(tables, ignore_index=True)
    factors = [name for name in factors_of(table) if name not in ("run", "seed")]
    table = table[
        [*factors, *(name for name in ("run", "seed") if name in table)]
        + [name for name in table if name not in factors_of(table)]
    ]
    return table.sort_values(factors, kind="stable", ignore_index=True)
