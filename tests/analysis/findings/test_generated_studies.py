"""Studies of every shape, drawn by a seed. Each effect that is told must be plain pandas's."""

import dataclasses
import random

import numpy as np
import pandas as pd
import pytest

from analysis.runs.factors import factors_of
from analysis.wording import factor_of

KEYS = {"depth": [1, 2, 3], "ties": ["first", "random"], "params.noise": [0, 1, 3]}
KEYS |= {"algorithm": ["minimax", "alphabeta"], "utility": ["distance", "flat"]}
SHAPES = ("grid", "agents", "zip", "reference", "games", "void", "forfeit", "sample")


def study_of(shape, kind, chance):
    keys = chance.sample(sorted(KEYS), 3)
    axes = {key: chance.sample(KEYS[key], 2) for key in keys}
    game = {"name": "incremental", "height": 6, "branching": chance.choice([2, [2, 3]])}
    study = {"kind": kind, "game": game, "agent": {"depth": 2, **axes}}
    if shape == "agents":
        study["agent"] = [
            {"depth": 2} | {key: chance.choice(KEYS[key]) for key in keys} for _ in range(5)
        ]
    elif shape == "zip":
        study["zip"] = [f"agent.{key}" for key in keys[:2]]
    elif shape == "reference":
        study["agent"] |= {"depth": [1, 2, 3], "params.cost": "${agent.depth}"}
    elif shape == "games":
        study["game"] = [game | {"branching": [2, 3]}, {"name": "pgame", "height": 6}]
        study["agent"] = {"depth": [1, 2], "algorithm": KEYS["algorithm"]}
    elif shape == "sample":
        study["game"]["branching"] = 3
        study["agent"] = {"depth": "int(interval(1,4))", "params.noise": "interval(0,3)"}
        study["sample"] = 8
    sizes = {"opponent": {"depth": 2}, "pairs": 8} if kind == "match" else {"repeats": 5}
    return study | sizes | {"seed": chance.randrange(1000)}


def spoiled(run, shape, chance):
    """End some games, or fail some searches, as a fault would."""
    frame, column = ("games", "ending") if len(run.games) else ("searches", "stop")
    rows = run[frame].astype({column: object})
    hit = rows.index[[chance.random() < 0.08 for _ in rows.index]]
    if shape == "void":
        rows.loc[hit, column] = "error"
    elif shape == "forfeit" and frame == "games":
        rows = rows.astype({"fault_side": object})
        rows.loc[hit, ["ending", "fault_side", "score"]] = "forfeit", "agent", 0.0
    return dataclasses.replace(run, **{frame: rows})


def cell_means(run):
    """Return each cell's factors as text, with its mean score or mean logarithm of nodes."""
    if len(rows := run.games):
        rows = rows[~rows["trial"].isin(rows.loc[rows["ending"] == "error", "trial"])]
        values = rows["score"]
    else:
        rows = run.searches[run.searches["stop"] != "error"]
        values = np.log(rows["nodes"].astype(float))
    names = [name for name in factors_of(rows) if rows[name].nunique(dropna=False) > 1]
    factors = rows[names].astype(object).map(text_of)
    return values.groupby([factors[name] for name in names]).mean().rename("mean").reset_index()


def text_of(value):
    return "null" if pd.isna(value) else f"{value:.12g}" if isinstance(value, float) else str(value)


def factors_in(axis, level):
    """Read `3` of agent.depth, or a whole one such as `(depth=3 ties=first)`."""
    if not level.startswith("("):
        return {factor_of(axis): level}
    words = [word.rpartition("=") for word in level.strip("()").split()]
    return {factor_of(f"{axis}.{key}" if key else axis): value for key, _, value in words}


def effect_of(cells, row):
    """Pair the cells that are alike in all that the effect does not name, and average."""
    sides = [factors_in(row["axis"], row[column]) for column in ("against", "value")]
    along = row.get("along_with")
    named = {*sides[0], *sides[1], *map(factor_of, along.split() if pd.notna(along) else [])}
    first, second = (
        cells[(cells[list(side)] == list(side.values())).all(axis=1)] for side in sides
    )
    # A key that only one of two games or evaluators has is no difference of its own.
    alike = [
        name
        for name in cells.columns.difference([*named, "mean"])
        if not any((side[name] == "null").all() and side[name].size for side in (first, second))
    ]
    paired = first.assign(one=1).merge(second.assign(one=1), on=[*alike, "one"])
    assert len(paired) == row["cells"] > 0
    return (paired["mean_y"] - paired["mean_x"]).mean()


def check_slopes(cells, table, column, is_ratio):
    terms = cells[[factor_of(axis) for axis in table["axis"]]].astype(float).to_numpy()
    terms = np.where(table["change"] == "each doubling", np.log2(terms), terms)
    slopes = np.linalg.lstsq(np.column_stack([np.ones(len(cells)), terms]), cells["mean"])[0][1:]
    assert list(table[column]) == pytest.approx(np.exp(slopes) if is_ratio else slopes)


def effect_if_voids_scored(score, run, row, findings_of):
    """Give void pairs this score at the effect's second value, and the opposite at its first."""
    games = run.games
    is_void = games["trial"].isin(games.loc[games["ending"] == "error", "trial"])
    is_second = games[factor_of(row["axis"])].map(text_of) == row["value"]
    scores = games["score"].mask(is_void, np.where(is_second, score, 1 - score))
    filled = dataclasses.replace(run, games=games.assign(score=scores, ending="rules"))
    return findings_of(filled)["effects"].table.set_index("axis").loc[row["axis"]]


@pytest.mark.parametrize("kind", ["search", "match"])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, 4))]
)
def test_each_effect_is_what_plain_pandas_gives(rows_of, findings_of, shape, kind, seed):
    chance = random.Random(f"{shape} {kind} {seed}")
    run = spoiled(rows_of({"studies": {"s": study_of(shape, kind, chance)}}), shape, chance)
    found = findings_of(run)
    table, cells = found["effects"].table, cell_means(run)
    column = "nodes_ratio" if kind == "search" else "score_change"
    if shape == "sample":
        check_slopes(cells, table, column, kind == "search")
        return
    for row in table.to_dict("records"):
        effect = effect_of(cells, row)
        assert row[column] == pytest.approx(
            np.exp(effect) if kind == "search" else effect, abs=1e-9
        )
        void_ends = [row.get(f"{column}_void_{end}") for end in ("low", "high")]
        if shape != "void":
            assert void_ends == [None, None]
        elif kind == "search":  # a search that failed could have cost anything
            assert void_ends == [0, np.inf]
        else:
            worst, best = (effect_if_voids_scored(score, run, row, findings_of) for score in (0, 1))
            low, high = f"{column}_low", f"{column}_high"
            widest = [min(worst[low], row[low]), max(best[high], row[high])]
            assert void_ends == pytest.approx(widest)
    for effect in found["effects"].effects:
        assert np.isclose(table[column], effect.changes[0].size.estimate).any()
