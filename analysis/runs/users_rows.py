"""Put rows that have been through a user's hands back as the statistics expect them."""

import re
import warnings

import numpy as np
import pandas as pd

from analysis.runs.factors import factors_of, group_numbers
from analysis.runs.format import COLUMNS, FRAMES, trial_kind_of
from analysis.wording import plural

#: With `trial`, these name a row; and with the factors, they give the order in which it was run.
_ORDER = {"search": ["repeat", "position"], "match": ["pair", "moved_first"]}
_RESULTS = ("nodes", "seconds", "stop", "score", "moves")
#: A CSV file gives these back as numbers if they look like any, and as gaps if they are empty.
_MOVES = ("position", "opening", "moves", "move")


def with_plain_index(rows: pd.DataFrame) -> pd.DataFrame:
    """Number the rows afresh, and give a trial that two runs share a name of its own in each."""
    in_index = [name for name in rows.index.names if name and name not in rows]
    rows = (rows.reset_index(in_index) if in_index else rows).reset_index(drop=True)
    if "run" in rows and "trial" in rows:
        runs = rows["run"].astype("str").fillna("")
        rows = rows.assign(trial=runs + "/" + rows["trial"].astype("str"))
    return rows


def tidied(rows: pd.DataFrame) -> pd.DataFrame:
    """Return these searches or games, whatever their index and order, each once and in order."""
    rows = with_plain_index(rows)
    if rows.empty:
        return rows
    kind = trial_kind_of(rows)
    if not {"study", "trial", "trial_seed", "game", *_ORDER[kind]} <= set(rows):
        raise ValueError("give rows of run.searches or run.games, with all their columns")
    for name in (name for name in _MOVES if name in COLUMNS[FRAMES[kind].main] and name in rows):
        if not pd.api.types.is_string_dtype(rows[name]):
            rows[name] = rows[name].astype(object).map(_as_moves, "ignore").astype(object)
        if name != "move" and rows[name].hasnans:
            rows[name] = rows[name].astype(object).where(rows[name].notna(), "")
    if "nodes_by_ply" in rows:
        rows["nodes_by_ply"] = rows["nodes_by_ply"].map(_as_counts, "ignore")
    rows = _each_once(rows, ["study", "trial", *rows.filter(["moved_first"])])
    if kind == "match" and (lone := (~rows.duplicated(["study", "trial"], keep=False)).sum()):
        message = f"Left out: {plural(lone, 'game')} without the other game of the pair."
        warnings.warn(message, stacklevel=3)
    factors = [name for name in factors_of(rows) if name != "position"]
    ranks = [group_numbers(rows, names) for names in (_ORDER[kind], ["study", *factors])]
    return rows.take(np.lexsort(ranks)).reset_index(drop=True)


def _as_moves(value: object) -> str:
    if isinstance(value, float) and value > 2**53:
        raise ValueError(
            "these rows' moves were read as numbers, and have lost digits; give read_csv "
            'dtype={"position": str, "opening": str, "moves": str}'
        )
    return str(value).removesuffix(".0")


def _as_counts(counts: object) -> object:
    return list(map(int, re.findall("[0-9]+", counts))) if isinstance(counts, str) else counts


def _each_once(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    if not (is_copy := rows.duplicated(keys)).any():
        return rows
    if (is_copy & ~rows.duplicated([*keys, *rows.filter(_RESULTS)])).any():
        raise ValueError(
            "a trial is among these rows twice, with different results, as if from two runs; "
            "load_run([A, B]) joins runs and tells them apart"
        )
    return rows[~is_copy]
