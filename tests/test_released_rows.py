"""The same config gives the rows that it gave in the first release.

data/wide_run.json has the columns of that release, and a digest of each study's rows in them.
Never make it again: a digest that changes means that users' runs no longer reproduce.
"""

import hashlib
import json
from pathlib import Path

import pytest

DATA = Path(__file__).parent / "data"


def digests(run, columns):
    found = {}
    for frame, names in columns.items():
        for study, rows in run[frame].groupby("study"):
            text = rows[names].to_json(orient="values", double_precision=15)
            found[f"{study} {frame}"] = hashlib.sha256(text.encode()).hexdigest()[:16]
    return found


@pytest.mark.slow
def test_every_algorithm_technique_game_and_kind_of_study(rows_of):
    released = json.loads((DATA / "wide_run.json").read_text())
    assert digests(rows_of(DATA / "wide_run.yaml"), released["columns"]) == released["digests"]
