"""`analysis` knows algorithms and trees by the traits in a run's manifest, and never by name."""

import dataclasses
import json
import shutil
from pathlib import Path

import pytest

from analysis import check_claims, load_run, summarize
from analysis.runs import early_releases
from analysis.runs.twins import without_twins
from analysis.traits import OWN, Traits
from experiments.planning.traits import declared_traits

STUDIES = {
    "cost": {
        "kind": "search",
        "game": [{"name": "uniform", "branching": 4, "order": ["best", "random"]}, "incremental"],
        "agent": {
            "algorithm": ["minimax", "alphabeta"],
            "depth": [4, 5, 6],
            "deepening": [False, True],
        },
        "repeats": 3,
    },
    "mistakes": {
        "kind": "search",
        "game": [{"name": name, "branching": 2, "height": 7} for name in ("incremental", "pgame")],
        "agent": {"depth": [1, 3]},
        "judge": True,
        "repeats": 5,
    },
    "depths": {
        "kind": "match",
        "game": [{"name": name, "branching": 2, "height": 7} for name in ("incremental", "pgame")],
        "agent": {"depth": [1, 3]},
        "opponent": {"depth": 1},
        "pairs": 4,
        "claims": "depth_wins",
    },
    "play": {
        "kind": "match",
        "game": "tictactoe",
        "agent": {"depth": [1, 9], "ties": "first"},
        "opponent": [{"ties": "first"}, "random"],
        "opening_plies": 0,
        "pairs": 6,
    },
}


def test_verdicts_and_samples_are_the_same_under_other_names(rows_of):
    run = rows_of({"studies": STUDIES})
    names = {name: f"x{place}" for place, name in enumerate(run.traits.algorithms())} | {OWN: OWN}
    table = run.traits.table
    names |= {name: f"g{place}" for place, name in enumerate(run.traits.regular_trees)}
    table = table | {
        family: {names.get(old, old): entry for old, entry in table[family].items()}
        for family in ("algorithms", "games")
    }
    frames = {}
    for frame in ("searches", "iterations", "games", "moves"):
        columns = run[frame].filter(regex="_algorithm$|^game$").astype(object)
        frames[frame] = run[frame].assign(
            **{name: columns[name].replace(names) for name in columns}
        )
        frames[frame].attrs["traits"] = json.dumps(table)
    renamed = dataclasses.replace(run, manifest=run.manifest | {"traits": table}, **frames)

    def verdicts(run):
        claims = check_claims(run).items()
        return {
            name: [(part.verdict, part.samples) for part in claim.parts] for name, claim in claims
        }

    assert len(verdicts(run)) >= 9
    assert verdicts(renamed) == verdicts(run)
    assert sorted(summarize(renamed.games.query("study == 'play'"))["samples"]) == [1, 1, 6, 6]


def test_a_manifest_that_lacks_the_traits_of_trees_gets_them():
    traits = load_run(Path(__file__).parents[2] / "data/run-third-release").traits
    assert traits.trees(has_random_scores=True) == ["uniform"]
    assert traits.trees(has_related_leaves=True) == ["incremental"]
    assert traits.trees(has_random_scores=False, has_related_leaves=False) == ["pgame"]


def test_the_frozen_traits_are_those_that_are_declared():
    """If a trait of an old algorithm really changes, its old runs keep the frozen one."""
    frozen, declared = Traits(early_releases.TRAITS), declared_traits()
    later = {"playouts", "policy", "proofs", "first_guess", "chance_pruning"}  # no old run has them
    for family, entries in vars(frozen).items():
        for name, entry in (
            entries.items() if family.startswith("_") and isinstance(entries, dict) else ()
        ):
            now = getattr(declared, family)[name]
            if hasattr(entry, "ignores"):
                entry, now = (
                    one._replace(ignores=set(one.ignores) - later) for one in (entry, now)
                )
            assert entry == now, name


@pytest.mark.parametrize(
    ("overrides", "cells"),
    [
        ("agent.algorithm=solve agent.depth=2,4", 1),
        ("agent.algorithm=mcts agent.nodes=50 agent.table_mb=0,1 agent.quiescence=0,2", 1),
        ("agent.algorithm=random agent.evaluator=zero,open_lines", 1),
        ("game=uniform agent.depth=2,3 agent.quiescence=0,2", 2),
        ("agent.depth=2 agent.quiescence=0,2", 2),
    ],
)
def test_cells_that_differ_in_what_is_ignored_count_as_one(rows_of, overrides, cells):
    run = rows_of("searches", overrides)
    assert len(without_twins(run.searches, run.traits)) == cells


@pytest.mark.parametrize(
    "traits",
    [[], {}, {"algorithms": {}}, early_releases.TRAITS | {"games": {"go": {"ignores": 3}}}],
)
def test_damaged_traits_are_refused(tmp_path, traits):
    shutil.copytree(Path(__file__).parents[2] / "data/run-format-1", tmp_path / "run")
    file = tmp_path / "run/manifest.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"traits": traits}))
    with pytest.raises(ValueError, match="damaged"):
        load_run(tmp_path / "run")
