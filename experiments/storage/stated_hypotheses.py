"""A run's manifest keeps its hypotheses, and whether each was stated before its study had rows."""

import hashlib
import json
from collections.abc import Container, Mapping
from pathlib import Path

from analysis.runs.format import HYPOTHESES
from analysis.runs.manifest import Manifest
from experiments.config.studies.hypotheses import Hypotheses

#: Changing these changes nothing that is tested.
_WORDING = ("statement", "published")


def added_later(folder: Path) -> Hypotheses:
    """Read those that `plylab report --hypotheses` gave to a run."""
    path = folder / HYPOTHESES
    return Hypotheses.in_file(path) if path.is_file() and not path.is_symlink() else Hypotheses()


def record_hypotheses(
    manifest: Manifest,
    hypotheses: Mapping[str, Mapping[str, object]],
    studies_with_rows: Container[object],
) -> None:
    """Put them in a manifest, which remembers those it has seen. An edited one is stated now."""
    seen, entries = manifest.get("hypotheses_seen", {}), manifest.get("hypotheses", {})
    entries.clear()
    for name, fields in hypotheses.items():
        tested = {key: value for key, value in fields.items() if key not in _WORDING}
        digest = hashlib.sha256(json.dumps(tested, sort_keys=True).encode()).hexdigest()[:12]
        is_before = seen.setdefault(digest, fields["study"] not in studies_with_rows)
        entries[name] = {"fields": dict(fields), "stated_before_rows": is_before}
    if seen:
        manifest["hypotheses"], manifest["hypotheses_seen"] = entries, seen
