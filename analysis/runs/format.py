"""The format of a run folder, declared once for the writer and the reader.

Every released format must open in every later release. So add columns, never change one, and
raise FORMAT with a tested migration for anything more.
"""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

FORMAT = 1

CONFIG = "config.yaml"
MANIFEST = "manifest.json"
CLAIMS = "claims.json"
REPORT = "report.html"
PLUGINS = "plugins"
DAMAGED = "damaged"
#: Failed trials have shards of their own, so that they can be dropped and tried again.
FAILED_SUFFIX = "-failed.parquet"

#: The columns that a reproduction need not match.
UNREPEATABLE = ("seconds", "seconds_allowed", "host")
FACTOR_TYPES = ("text", "int", "float", "bool")

#: A pair of games scores the mean of its two: LL, LD, even, WD or WW.
PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
_COST_CLAIMS = (
    "tree_size",
    "exponential_growth",
    "last_level",
    "deepening_cost",
    "depth_from_time",
    "pruning_exact",
    "pruning_bounds",
    "move_ordering",
    "deepening_with_pruning",
)
_STRENGTH_CLAIMS = (
    "perfect_play_draws",
    "limits_cause_mistakes",
    "depth_wins",
    "time_wins",
    "time_beats_fixed_depth",
    "evaluator_accuracy",
    "evaluator_speed",
    "quiescence",
    "pathology",
)
#: The claims are in the report's order. Each is a module in its family's folder of
#: `analysis/claims`, and a packaged experiment.
CLAIM_FAMILIES = dict.fromkeys(_COST_CLAIMS, "cost") | dict.fromkeys(_STRENGTH_CLAIMS, "strength")
CLAIM_IDS = tuple(CLAIM_FAMILIES)

#: A study's name is also a file name.
STUDY_NAME = re.compile(r"\w[\w-]{0,79}")

_TRIAL = {"study": "text", "trial": "text"}
_ORIGIN = {"trial_seed": "int", "tree_seed": "int", "error": "text", "host": "text"}
COUNTERS = (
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
)
_HOW_SEARCHED = {
    **dict.fromkeys(COUNTERS, "int"),
    "seconds_allowed": "float",
    "compiled": "bool",
    "why_interpreted": "text",
    "true_value": "float",
    "true_outcome": "text",
    "true_plies_to_end": "int",
    "move_value": "float",
    "mistake": "bool",
}

#: Each table's columns and their types. Every row also has its factors, which the manifest lists.
COLUMNS: dict[str, dict[str, str]] = {
    "searches": {
        **_TRIAL,
        "position": "text",
        "repeat": "int",
        "move": "text",
        "value": "float",
        "outcome": "text",
        "plies_to_end": "int",
        "depth": "int",
        "nodes": "int",
        "leaves": "int",
        "nodes_by_ply": "ints",
        "pv": "texts",
        "seconds": "float",
        "stop": "text",
        **_HOW_SEARCHED,
        **_ORIGIN,
    },
    "iterations": {
        **_TRIAL,
        "position": "text",
        "repeat": "int",
        "depth": "int",
        "nodes": "int",
        "move": "text",
        "value": "float",
        "seconds": "float",
        "completed": "bool",
    },
    "games": {
        **_TRIAL,
        "pair": "int",
        "opening": "text",
        "moved_first": "bool",
        "score": "float",
        "plies": "int",
        "moves": "text",
        "ending": "text",
        **_ORIGIN,
    },
    "moves": {
        **_TRIAL,
        "pair": "int",
        "moved_first": "bool",
        "ply": "int",
        "side": "text",
        "move": "text",
        "value": "float",
        "depth": "int",
        "nodes": "int",
        "seconds": "float",
        "stop": "text",
        **_HOW_SEARCHED,
    },
}


class Tables(NamedTuple):
    """A shard is a file of one name in each. It exists once its `main` file does."""

    main: str
    detail: str


TABLES = {"search": Tables("searches", "iterations"), "match": Tables("games", "moves")}


class Sprt(NamedTuple):
    """A study's sequential test, of whether the agent's Elo is `elo0` or `elo1`."""

    elo0: float = 0.0
    elo1: float = 10.0
    alpha: float = 0.05  # the chance of deciding for elo1 when elo0 is true
    beta: float = 0.05  # and the reverse


class RunFolderError(ValueError):
    """A folder that cannot be read or written as a run."""


class DamagedShard(RunFolderError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is missing or damaged")
        self.path = path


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
        valid = _is_sound(manifest)
    except RunFolderError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        valid = False
    if not valid:
        raise RunFolderError(f"{folder} is not a run: its {MANIFEST} is damaged or not plylab's")
    return manifest


def _is_sound(manifest: dict[str, Any]) -> bool:
    """It may come from anyone."""
    studies = [
        STUDY_NAME.fullmatch(name)
        and study["kind"] in TABLES
        and all(type(study[key]) is int for key in ("trials", "samples"))
        and all(isinstance(study[key], str) for key in ("description", "cell_ids"))
        and all(isinstance(it, str) for key in ("claims", "agents") for it in study.get(key, []))
        and isinstance(study.get("baseline", ""), str)
        and _is_sound_test(Sprt(**study.get("sprt", {})))
        for name, study in manifest["studies"].items()
    ]
    factors = [it in FACTOR_TYPES for kind in TABLES for it in manifest["factors"][kind].values()]
    machines = [{"host", "cpu", "cores", "system"} <= it.keys() for it in manifest["machines"]]
    texts = [isinstance(manifest[key], str) for key in ("name", "description", "code")]
    mappings = [isinstance(manifest[key], dict) for key in ("versions", "plugins")]
    texts += [isinstance(it, str) for it in manifest.get("commands", {}).values()]
    return bool(studies) and all([*studies, *factors, *machines, *texts, *mappings])


def _is_sound_test(test: Sprt) -> bool:
    return -1000 <= test.elo0 < test.elo1 <= 1000 and 0 < test.alpha < 0.5 > test.beta > 0


def check_no_links(folder: Path) -> None:
    """A link among the folders that we write to could lead the writing anywhere."""
    for name in ("figures", "tables", DAMAGED, PLUGINS, *COLUMNS):
        inner = (folder / name).glob("*") if name == PLUGINS else []
        for path in (path for path in [folder / name, *inner] if path.is_symlink()):
            raise RunFolderError(f"{path} is a link, and plylab writes only inside the folder")


def write_atomically(path: Path, content: bytes) -> None:
    """After a crash at any moment, `path` has either its old content or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.unlink(missing_ok=True)
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
