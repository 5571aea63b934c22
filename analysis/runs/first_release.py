"""The first release's manifests do not describe its settings and counters, so they stand here.

This is a record of those runs, and never changes. A later run's manifest has its own.
"""

import math
from typing import Any

COUNTERS = [
    "cutoffs",
    "first_move_cutoffs",
    "ordering_scores",
    "table_probes",
    "table_hits",
    "re_searches",
    "passes",
    "extensions",
    "playouts",
    "move_changes",
]
SETTINGS = {
    factor: {"type": type_name, "default": default, "changes_value": changes_value}
    for factor, type_name, default, changes_value in [
        ("agent_algorithm", "text", "alphabeta", True),
        ("agent_depth", "int", None, True),
        ("agent_nodes", "int", None, False),
        ("agent_time_ms", "float", None, False),
        ("agent_deepening", "bool", False, False),
        ("agent_clock", "text", "cpu", False),
        ("agent_evaluator", "text", None, True),
        ("agent_utility", "text", "distance", True),
        ("agent_ties", "text", "first", False),
        ("agent_ordering", "text", "none", False),
        ("agent_table_mb", "float", 0.0, False),
        ("agent_aspiration", "float", 0.0, False),
        ("agent_quiescence", "int", 0, True),
        ("agent_settle", "int", None, False),
        ("agent_extra_depth", "int", 0, False),
        ("agent_overtime", "float", 1.0, False),
        ("agent_game_time_ms", "float", None, False),
        ("agent_schedule", "text", "even", False),
        ("agent_exploration", "float", math.sqrt(2), True),
        ("judge", "bool", False, False),
        ("guard_nodes", "int", 10**9, False),
    ]
}


def completed(manifest: dict[str, Any]) -> dict[str, Any]:
    """Return the manifest with whatever the first release left out of it."""
    studies = {
        name: {"study_kind": "tournament" if "agents" in study else study["kind"], **study}
        for name, study in manifest["studies"].items()
    }
    absent = {"settings": SETTINGS, "counters": COUNTERS, "sprt_drops_repeats": True, "earlier": []}
    return {**absent, **manifest, "studies": studies}
