"""A run's manifest keeps its hypotheses, and whether each was stated before its study had rows."""

import hashlib
import json
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

from analysis.runs.format import HYPOTHESES
from experiments.config.studies.hypotheses import Hypotheses

#: Changing these changes nothing that is tested.
_WORDING = ("statement", "published")


def added_later(folder: Path) -> Hypotheses:
    """Read those that `plylab report --hypotheses` gave to a run."""
    path = folder / HYPOTHESES
    return Hypotheses.in_file(path) if path.is_file() and not path.is_symlink() else Hypotheses()


def recorded(
    hypotheses: Mapping[str, Mapping[str, Any]],
    old_manifest: Mapping[str, Any],
    studies_with_rows: Container[str],
) -> dict[str, Any]:
    """Return the manifest's keys for them. One that was edited is a new one, stated now."""
    seen, entries = dict(old_manifest.get("hypotheses_seen", {})), {}
    for name, fields in hypotheses.items():
        tested = {key: value for key, value in fields.items() if key not in _WORDING}
        digest = hashlib.sha256(json.dumps(tested, sort_keys=True).encode()).hexdigest()[:12]
        is_before = seen.setdefault(digest, fields["study"] not in studies_with_rows)
        entries[name] = {"fields": dict(fields), "stated_before_rows": is_before}
    return {"hypotheses": entries, "hypotheses_seen": seen} if seen else {}
