"""Words such as `agent.depth=3 score=0` pick out a run's rows."""

import pandas as pd

from analysis.wording import listed, setting_text
from experiments.config.composing import values
from experiments.config.composing.yaml_trees import ConfigTree
from search import InputError
from search.validation import nearest


def filtered(rows: pd.DataFrame, wanted: ConfigTree, frame: str) -> pd.DataFrame:
    """Return the rows that have the wanted values. Refuse a value that none has."""
    noun = "search" if frame == "searches" else frame.removesuffix("s")
    for key, typed in wanted.items():
        if (column := key.replace(".", "_")) not in rows:
            raise InputError(
                f"{frame} have no {key}; did you mean {nearest(column, rows.columns)}?"
            )
        is_text = pd.api.types.is_string_dtype(rows[column])
        levels = [
            (values.text if is_text else values.scalar)(key, item)
            for item in values.axis(key, typed)
        ]
        chosen = rows[column].isin(levels) | (rows[column].isna() & (None in levels))
        if not chosen.any():
            held = listed(map(setting_text, rows[column].dropna().unique().tolist()), most=20)
            raise InputError(f"no {noun} has {key}={typed}; there is {held or 'none'}")
        rows = rows[chosen]
    return rows
