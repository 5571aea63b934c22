"""What the manifests of early releases leave out: the first's keys and counters, the traits of the
first two, and how the values of their trees are drawn.

This is a record of those runs, and never changes. A later run's manifest has its own.
"""

import math
from typing import Any

#: The third release listed a plug-in's data in this file, beside its copy.
DATA_INDEX = "plylab-data.json"
#: These are the counters, and below them the agent's keys, of the first release.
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

_BETWEEN_DEPTHS = ["aspiration", "settle", "extra_depth", "overtime"]
_SEARCH = {"ignores": ["exploration"], "uses_chance": False, "searches": True}
_EXACT = _SEARCH | {"deepens": True, "prunes": True, "is_exact": True}
_WITHOUT_ASPIRATION = _EXACT | {"ignores": ["exploration", "aspiration"]}
_OTHER_EVALUATORS = (
    *("sum", "share", "open_lines", "improved", "open", "aggressive", "center"),
    *("weighted", "threats", "corners", "mobility", "discs", "piece_square", "material", "area"),
)
_TREE = {"ignores": ["quiescence"], "is_regular": True}
#: The manifests of 0.2.0 have the other traits, and lack these.
_TREE_VALUES = {"uniform": {"has_random_scores": True}, "incremental": {"has_related_leaves": True}}
TRAITS = {
    "algorithms": {
        "alphabeta": _EXACT | {"is_textbook": True},
        "minimax": _WITHOUT_ASPIRATION | {"prunes": False, "is_textbook": True},
        "pvs": _EXACT,
        "mtdf": _WITHOUT_ASPIRATION | {"needs_aids": True},
        "solve": _EXACT
        | {"deepens": False, "needs_aids": True, "needs_end": True}
        | {"ignores": ["exploration", "depth", "quiescence", *_BETWEEN_DEPTHS]},
        "mcts": _SEARCH
        | {"uses_chance": True, "needs_aids": True, "needs_limit": True}
        | {"ignores": ["utility", "ordering", "table_mb", "quiescence", *_BETWEEN_DEPTHS]},
        "random": {
            "uses_chance": True,
            "ignores": [
                *("depth", "nodes", "time_ms", "deepening", "clock", "evaluator", "ties"),
                *("ordering", "table_mb", "quiescence", "game_time_ms", "schedule"),
                *("exploration", "increment_ms", "margin_ms", *_BETWEEN_DEPTHS),
            ],
        },
        "FILE.py:function": _SEARCH | {"uses_chance": None, "deepens": True, "prunes": True},
        "class": {"is_player": True},
        "engine": {"is_player": True, "is_engine": True},
    },
    "chance": {"time_ms": True, "ties": ["random"], "ordering": ["shuffled"], "game_time_ms": True},
    "evaluators": {
        "node_value": {"is_exact": True},
        "zero": {"is_blind": True},
        "random": {"is_blind": True},
        **{name: {} for name in _OTHER_EVALUATORS},
    },
    "games": {
        **{
            name: _TREE | _TREE_VALUES.get(name, {}) for name in ("uniform", "incremental", "pgame")
        },
        "tree": {"ignores": ["quiescence"], "is_written_out": True},
        "chess": {"draws_by_path": True},
        "go": {"ignores": ["quiescence"]},
    },
}


def completed(manifest: dict[str, Any]) -> dict[str, object]:
    """Return the manifest with whatever an early release left out of it.

    It comes straight from `json.loads`, and is checked only afterwards.
    """
    studies = {
        name: {"study_kind": "tournament" if "agents" in study else study["kind"], **study}
        for name, study in manifest["studies"].items()
    }
    absent = {"settings": SETTINGS, "counters": COUNTERS, "sprt_drops_repeats": True, "earlier": []}
    absent |= {"takes_engines_word": True, "plugin_files": {}, "engine_hashes": {}}
    absent |= {"limits_nodes_alone": True}
    traits = manifest.get("traits", TRAITS)
    games = {name: _TREE_VALUES.get(name, {}) | game for name, game in traits["games"].items()}
    return {**absent, **manifest, "traits": traits | {"games": games}, "studies": studies}
