import dataclasses
import json
import re
from pathlib import Path

import numpy as np
import pytest

from analysis import check_claims

STUDIES = {
    "count": {
        "kind": "search",
        "game": {"name": "uniform", "branching": [2, 3]},
        "agent": {"algorithm": "minimax", "depth": range(1, 9)},
        "guard": {"nodes": 5000},  # stops b = 3 at depth 8
    },
    "cost": {
        "kind": "search",
        "game": {"name": "uniform", "branching": 4, "order": ["best", "random"]},
        "agent": {"depth": range(3, 7)},
        "repeats": 30,
    },
    "play": {
        "kind": "match",
        "game": "isolation_5x5",
        "agent": {"depth": [1, 2, 7, 8]},
        "opponent": {"depth": 2},
        "pairs": 60,
    },
}
EXACT = {"study": "count", "measure": "leaves", "equals": "game_branching ** agent_depth"}
RANDOM = {"study": "cost", "measure": "nodes", "where": {"game.order": "random"}}
GROWTH = RANDOM | {"grows_with": "agent.depth"}
RATIO = {"study": "cost", "measure": "nodes", "where": {"agent.depth": 6}}
RATIO |= {"of": {"game.order": "best"}, "to": {"game": {"order": "random"}}}
PLAY = {"study": "play", "measure": "score"}


@pytest.fixture(scope="module")
def run(rows_of):
    return rows_of({"studies": STUDIES})


def judged(run, fields):
    return check_claims(run.of_studies([fields["study"]]), {"mine": fields})["mine"]


@pytest.mark.parametrize(
    ("fields", "verdict"),
    [
        (EXACT, "holds"),
        (EXACT | {"measure": "nodes"}, "fails"),
        (EXACT | {"where": {"game.branching": 3, "agent.depth": 8}}, "inconclusive"),
        (EXACT | {"equals": "leaves * (agent_depth - 1) / (agent_depth - 1)"}, "inconclusive"),
        (
            EXACT | {"equals": "1.005 * leaves", "tolerance": 0.01, "where": {"game.branching": 2}},
            "holds",
        ),
        (EXACT | {"equals": "1.05 * leaves", "tolerance": 0.01}, "fails"),
        (RANDOM | {"equals": "nodes", "tolerance": 0.001}, "inconclusive"),
        (GROWTH | {"base": 2.9, "tolerance": 0.1}, "holds"),
        (GROWTH | {"base": "game_branching"}, "fails"),
        (GROWTH | {"base": 2.9, "tolerance": 0.001}, "inconclusive"),
        (GROWTH | {"base": "agent_depth"}, "inconclusive"),
        (PLAY | {"rises_with": "agent.depth"}, "holds"),
        (PLAY | {"falls_with": "agent.depth"}, "fails"),
        (PLAY | {"rises_with": "agent.depth", "where": {"agent.depth": [7, 8]}}, "inconclusive"),
        (PLAY | {"falls_with": "agent.depth", "where": {"agent.depth": [7, 8]}}, "inconclusive"),
        (PLAY | {"measure": "depth", "rises_with": "agent.depth"}, "holds"),
        (RANDOM | {"falls_with": "agent.depth"}, "fails"),
        (RANDOM | {"rises_with": "agent.depth"}, "holds"),
        (RATIO | {"at_most": 0.5}, "holds"),
        (RATIO | {"at_least": 0.5}, "fails"),
        (RATIO | {"at_least": 0.1, "at_most": 0.5}, "holds"),
        (PLAY | {"measure": "elo", "at_least": 0, "where": {"agent.depth": 7}}, "holds"),
        (PLAY | {"at_most": 0.4, "where": {"agent.depth": 7}}, "fails"),
        (PLAY | {"at_most": 0.5, "where": {"agent.depth": 2}}, "inconclusive"),
    ],
)
def test_each_form_holds_fails_and_is_inconclusive(run, fields, verdict):
    claim = judged(run, fields)
    assert claim.verdict == verdict, claim
    assert len(claim.figures()) == (not claim.table.empty)


def test_a_measure_that_falls(run):
    swapped = run.games.assign(score=1 - run.games["score"])
    run = dataclasses.replace(run, games=swapped)
    assert judged(run, PLAY | {"falls_with": "agent.depth"}).verdict == "holds"
    assert judged(run, PLAY | {"rises_with": "agent.depth"}).verdict == "fails"


def test_a_ratio_is_the_geometric_one_and_is_inconclusive_at_its_own_value(run):
    deepest = run.searches.query("study == 'cost' and agent_depth == 6")
    logs = np.log(deepest["nodes"].astype(float)).groupby(deepest["game_order"]).mean()
    ratio = float(np.exp(logs["best"] - logs["random"]))
    claim = judged(run, RATIO | {"at_most": ratio})
    assert (claim.verdict, claim.table["ratio"].item()) == ("inconclusive", pytest.approx(ratio))


def test_a_rising_score_is_judged_as_the_built_in_claim_judges_it(run):
    built_in = check_claims(run)["depth_wins"].table.iloc[0]
    ours = judged(run, PLAY | {"rises_with": "agent.depth"}).table.iloc[0]
    assert (ours["slope"], ours["slope_low"]) == (
        built_in["score_slope"],
        built_in["score_slope_low"],
    )


def test_a_guard_is_counted_and_published_figures_are_drawn(run):
    assert judged(run, EXACT).cut_short == 1
    published = {"source": "A book", "values": {2: 0.5, 6: 0.8}}
    (chart,) = judged(run, PLAY | {"rises_with": "agent.depth", "published": published}).charts
    assert chart.points.query("series == 'published'")[["x", "y"]].to_numpy().tolist() == [
        [2, 0.5],
        [6, 0.8],
    ]


FILE = """\
studies:
  s: {kind: search, game: uniform, agent: {algorithm: minimax, depth: [1, 2, 3]}}
  other: {kind: search, game: uniform, agent: {depth: 1}}
"""
EARLY = "hypotheses:\n  early: {study: s, measure: nodes, rises_with: agent.depth}\n"
LATE = "  late: {study: s, measure: leaves, equals: game_branching ** agent_depth}\n"


def stated(folder):
    claims = json.loads((folder / "claims.json").read_text())
    return {c["id"]: c["stated_before_rows"] for c in claims if c["stated_before_rows"] is not None}


@pytest.mark.slow
def test_hypotheses_join_a_finished_run_which_says_when_each_was_stated(plylab):
    Path("a.yaml").write_text(FILE + EARLY)
    assert re.search("holds +early: ", plylab("run a.yaml ray.workers=0").out)
    (folder,) = Path("runs").iterdir()
    Path("a.yaml").write_text(FILE + EARLY.replace("{", "{statement: Reworded., ") + LATE)
    _, out, err = plylab("run a.yaml ray.workers=0")
    assert "4 of them done before" in err
    assert " ".join(out.split()).count("stated after rows existed") == 1
    assert stated(folder) == {"early": True, "late": False}

    Path("more.yaml").write_text("hypotheses:\n  added: {study: s, measure: nodes, at_most: 1}")
    assert re.search("fails +added: ", plylab(f"report {folder} --hypotheses more.yaml").out)
    Path("a.yaml").write_text(FILE + EARLY.replace("rises", "falls"))
    plylab("run a.yaml ray.workers=0")
    assert stated(folder) == {"early": False, "added": False}

    with (folder / "config.yaml").open("a") as config:
        config.write(LATE)
    plylab(f"report {folder}")
    assert stated(folder) == {"early": False, "late": False, "added": False}
    assert plylab(f"reproduce {folder} ray.workers=0").code == 0


def test_a_hypothesis_can_be_an_override_and_goes_with_its_study(plylab):
    Path("a.yaml").write_text(FILE + EARLY)
    typed = "'hypotheses.mine={study: s, measure: nodes, at_least: 2}' '~hypotheses.early'"
    plylab(f"run a.yaml {typed} ray.workers=0 out=a")
    assert stated(Path("a")) == {"mine": True}
    assert "hypotheses" not in plylab("run a.yaml studies=other --cfg job").out
    assert "left out" in plylab("run agent.evaluator=null studies=evaluators --cfg job").err


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ("study: t, measure: nodes, at_most: 1", "there is no study t"),
        ("study: s, measure: node, at_most: 1", "did you mean nodes?"),
        ("study: s, measure: nodes", "it needs one of equals"),
        ("study: s, measure: nodes, rise_with: agent.depth", "did you mean rises_with?"),
        ("study: s, measure: nodes, rises_with: depth", "did you mean agent.depth?"),
        ("study: s, measure: nodes, rises_with: game.branching", "two numbers or more"),
        ("study: s, measure: nodes, grows_with: agent.depth", "it needs base"),
        ("study: s, measure: nodes, equals: b ** 2", "there is no column b"),
        ("study: s, measure: nodes, equals: 1, tolerance: 5", "0.05 is 5%"),
        ("study: s, measure: nodes, equals: 1, at_most: 2", "does not go with equals"),
        ("study: s, measure: nodes, at_most: 1, of: {agent.depth: 1}", "both of and to"),
        ("study: s, measure: nodes, at_most: 1, where: {agent.depth: 9}", "they have 1, 2 and 3"),
        ("study: s, measure: nodes, at_most: half", "must be a number"),
        ("study: s, measure: nodes, at_most: 1, published: {value: 1}", "needs a source"),
    ],
)
def test_a_bad_hypothesis_is_refused_with_its_line_before_anything_runs(plylab, fields, message):
    Path("a.yaml").write_text(f"{FILE}hypotheses:\n  bad: {{{fields}}}\n")
    outcome = plylab("run a.yaml ray.workers=0")
    assert outcome.code == 2
    assert "a.yaml:5: hypotheses.bad" in outcome.err
    assert message in outcome.err
    assert not Path("runs").exists()


def test_a_strangers_formula_is_never_run(plylab):
    Path("a.yaml").write_text(FILE + "hypotheses:\n" + LATE)
    plylab("run a.yaml ray.workers=0 out=a")
    manifest = Path("a/manifest.json").read_text()
    Path("a/config.yaml").unlink()
    for formula, expected in [("open('ran', 'w')", "damaged"), ("9**9**9**9", "has no value")]:
        Path("a/manifest.json").write_text(
            manifest.replace("game_branching ** agent_depth", formula)
        )
        outcome = plylab("report a")
        assert expected in " ".join((outcome.out + outcome.err).split())
    assert not Path("ran").exists()


def test_a_cell_that_the_guard_cut_short_cannot_be_what_makes_a_hypothesis_hold(run):
    cheap = {"study": "count", "measure": "nodes", "at_most": 5000}
    assert judged(run, cheap).verdict == "inconclusive"
    assert judged(run, cheap | {"where": {"game.branching": 2}}).verdict == "holds"


def test_a_ratio_of_savings(run):
    cells = {
        name: {"agent.depth": depth} for name, depth in {"of": 5, "to": 3, "saving_on": 6}.items()
    }
    nodes = (
        run.searches.query("study == 'cost' and game_order == 'random'")
        .groupby("agent_depth")["nodes"]
        .mean()
    )
    claim = judged(run, RANDOM | cells | {"at_least": 0.9})
    share = (nodes[6] - nodes[5]) / (nodes[6] - nodes[3])
    assert (claim.verdict, claim.table["ratio"].item()) == ("fails", pytest.approx(share))
