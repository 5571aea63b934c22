"""The sweep over branching factor, depth, time limit and evaluator is answered by one command."""

import dataclasses
import html
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from analysis import check_claims, load_run, plot, summarize
from analysis.figures.drawing import render
from analysis.report.unfilled_limits import unfilled_limits

MATCHES = (
    "game=incremental game.height=10 game.branching=2,3 agent.algorithm=minimax agent.depth=2,4,6 "
    "agent.nodes=150,100000 agent.evaluator=sum,random opponent.depth=2 pairs=6"
)
COSTS = ("tree_size", "exponential_growth", "deepening_cost")


@pytest.fixture(scope="module")
def matches(rows_of):
    return rows_of("matches", MATCHES)


def verdicts(run):
    return {name: claim.verdict for name, claim in check_claims(run).items()}


def test_matches_alone_give_the_verdicts_on_cost(matches):
    claims = check_claims(matches)
    assert [claims[name].verdict for name in COSTS] == ["holds"] * 3
    assert claims["tree_size"].parts[0].scope == "incremental trees"
    deepest = [sum(sum(b**k for k in range(d + 1)) for d in range(1, 7)) for b in (2, 3)]
    ratios = claims["deepening_cost"].parts[0].numbers["ratios"]
    assert ratios == pytest.approx([deepest[0] / 127, deepest[1] / 1093])


@pytest.mark.parametrize(
    ("column", "claim"), [("last_pass_nodes", "tree_size"), ("completed_nodes", "deepening_cost")]
)
def test_one_wrong_move_fails_its_claim(matches, column, claim):
    moves = matches.moves.copy()
    moves.loc[moves.query("side == 'agent'").index[5], column] += 1
    assert verdicts(dataclasses.replace(matches, moves=moves))[claim] == "fails"


@pytest.mark.parametrize(
    "axis", ["agent.exploration=1,2", "agent.ties=first,random", "agent.time_ms=5000,9000"]
)
def test_an_axis_that_does_nothing_changes_no_verdict(rows_of, axis):
    sweep = (
        "game=uniform game.branching=3 agent.depth=5,6,7,8 agent.algorithm=minimax "
        "agent.deepening=false,true"
    )
    plain = verdicts(rows_of("searches", sweep))
    assert list(plain.values()) == ["holds"] * 4
    assert verdicts(rows_of("searches", f"{sweep} {axis}")) == plain


def test_each_sides_cost_is_in_the_table_the_effects_and_the_figures(matches, findings_of):
    table = summarize(matches.games, matches.moves)
    axes = list(table.columns[:4])
    for side, prefix in {"agent": "", "opponent": "opponent_"}.items():
        moves = matches.moves[matches.moves["side"] == side]
        means = moves.groupby(axes)[["nodes", "seconds"]].mean()
        means["depth"] = moves.query("stop != 'proven'").groupby(axes)["depth"].mean()
        for cost in means:
            ours = table.set_index(axes)[f"{prefix}{cost}_per_move"].sort_index()
            assert list(ours) == pytest.approx(list(means[cost]))
    effects = findings_of(matches)["effects"].table
    assert {"nodes_per_move_ratio", "opponent_depth_per_move_change"} <= set(effects)
    _, by_cost = plot(matches.games, matches.moves)
    assert (by_cost.get_supxlabel(), by_cost.get_supylabel()) == (
        "nodes a move, with each point's depth (plies)",
        "Elo",
    )
    (figure,) = plot(matches.games, matches.moves, y="nodes_per_move", title="Mine", legend="none")
    assert (figure.get_suptitle(), figure.legends) == ("Mine", [])
    with pytest.raises(ValueError, match="needs the moves too"):
        plot(matches.games, y="nodes_per_move")
    with pytest.raises(ValueError, match="no place"):
        plot(matches.games, legend="above")


def test_colour_goes_to_the_axis_that_matters_and_an_idle_one_is_pooled(rows_of):
    grid = "game.branching=2,3 agent.depth=2,4 agent.evaluator=sum,zero agent.deepening=false,true"
    (figure,) = plot(
        rows_of("searches", f"game=incremental agent.algorithm=minimax {grid}").searches
    )
    title = " ".join(figure.legends[0].get_title().get_text().split())
    assert title == "(pooled over evaluator, of little or no effect) branching factor"
    assert [axes.get_title() for axes in figure.axes] == ["deepening false", "deepening true"]


def test_counts_that_involve_no_chance_are_exact(rows_of, findings_of):
    grid = "game.branching=3,4 game.height=5 agent.depth=range(1,8) agent.deepening=false,true"
    run = rows_of("searches", f"game=incremental agent.algorithm=minimax {grid}")
    table = findings_of(run)["effects"].table
    assert table["nodes_ratio_low"].equals(table["nodes_ratio_high"])
    many = rows_of("searches", f"game=incremental,pgame agent.algorithm=minimax {grid} repeats=30")
    cells = ["game_branching", "agent_depth", "agent_deepening"]
    assert (many.searches.groupby(cells)["nodes"].nunique() == 1).all()


def test_a_pass_that_did_not_finish_is_not_blamed_on_starting_and_stopping(rows_of):
    words = "game.branching=9 agent.algorithm=minimax agent.depth=14 agent.deepening=false"
    (warning,) = unfilled_limits(rows_of("searches", f"game=incremental {words} agent.time_ms=5"))
    assert "1 search did not finish one pass in 5 ms" in warning


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("game=uniform agent.depth=2,3", "add minimax to agent.algorithm"),
        ("game=uniform agent.depth=2 agent.algorithm=minimax", "give agent.depth several values"),
        ("game=uniform agent.depth=2,3 agent.algorithm=minimax", "add agent.deepening=true"),
        ("game=tictactoe agent.depth=2,3 agent.algorithm=minimax", "add game=uniform"),
    ],
)
def test_a_sweep_that_nearly_supports_a_claim_is_told_what_to_add(plylab, words, advice):
    assert advice in plylab(f"run searches {words} ray.workers=0").out


@pytest.mark.slow
@pytest.mark.parametrize(
    "claim_id",
    ["tree_size", "exponential_growth", "last_level", "deepening_cost", "depth_wins", "pathology"],
)
def test_a_claim_can_be_copied_as_a_hypothesis(rows_of, claim_id):
    minimax = (
        "searches",
        "game=uniform game.branching=3,4 agent.algorithm=minimax agent.depth=range(6,10)",
    )
    experiment, words = {
        "deepening_cost": (minimax[0], f"{minimax[1]} agent.deepening=true"),
        "depth_wins": ("matches", "game=incremental agent.depth=1,2,4 opponent.depth=2 pairs=60"),
        "pathology": ("pathology", "studies=pearls_game agent.depth=1,9 repeats=20000"),
    }.get(claim_id, minimax)
    run = rows_of(experiment, words)
    copied = {"mine": yaml.safe_load(check_claims(run)[claim_id].as_hypothesis)}
    (copied["mine"]["study"],) = run.studies
    claims = check_claims(run, copied)
    assert claims["mine"].verdict == claims[claim_id].verdict != "inconclusive"


@pytest.mark.parametrize(
    "broken",
    [
        "analysis.claims.built_in.tree_size.check",
        "analysis.findings.axis_effects",
        "analysis.report.study_kinds.study_charts",
        "analysis.figures.drawing.render",
    ],
)
def test_a_part_that_fails_costs_only_itself(plylab, monkeypatch, broken):
    monkeypatch.setattr("analysis.report.faults._TOLERATED", (Exception,))
    monkeypatch.setattr(broken, lambda *_: 1 / 0)
    sweep = "game=uniform game.branching=5 agent.algorithm=minimax agent.depth=4,5"
    code, out, _ = plylab(f"run searches {sweep} ray.workers=0 out=a")
    assert (code, "ZeroDivisionError" in out) == (0, True)
    assert re.search(r"holds +Nodes grow as b\^d", out)
    assert "Missing: " in Path("a/report.html").read_text()
    assert Path(__file__).name not in out  # it names plylab's line, and not the one that raised


def test_a_gauntlet_is_ranked_and_has_no_winner_that_its_intervals_do_not_support(plylab):
    def said(entries):
        agents = {"host": {"depth": 2}, **entries}
        study = {"kind": "tournament", "game": "incremental", "gauntlet": "host", "pairs": 60}
        Path("a.yaml").write_text(yaml.safe_dump({"studies": {"t": study | {"agents": agents}}}))
        folder = "_".join(entries)
        out = " ".join(plylab(f"run a.yaml ray.workers=0 out={folder}").out.split())
        return out, pd.read_csv(f"{folder}/tables/t.1.csv").set_index("name")["rank"]

    out, ranks = said({"weak": "random", "strong": {"depth": 5}})
    assert "strong is clearly the strongest of the 2 entries" in out
    assert (ranks["strong"], ranks["weak"], np.isnan(ranks["host"])) == (1, 2, True)
    out, _ = said({"ann": {"depth": 3}, "bob": {"depth": 3, "algorithm": "pvs"}})
    assert "no clear winner" in out


def test_the_methods_give_the_hash_of_the_users_code(plylab):
    Path("mine.py").write_text("def score(game, state):\n    return 0\n")
    plylab("run searches agent.depth=1 agent.evaluator=mine.py:score ray.workers=0 out=a")
    digest = load_run("a").manifest["plugins"]["mine.py"]
    assert f"was mine.py ({digest})" in html.unescape(Path("a/report.html").read_text())


@pytest.mark.slow
def test_each_table_and_figure_downloads_from_the_page_alone(plylab, browser_page, monkeypatch):
    monkeypatch.setattr("analysis.figures.drawing.render", render)
    plylab("run matches agent.depth=1,2 opponent.depth=1 pairs=3 ray.workers=0 out=a")
    Path("alone.html").write_bytes(Path("a/report.html").read_bytes())
    page = browser_page(Path("alone.html").absolute())
    page.evaluate("document.querySelectorAll('details').forEach(it => { it.open = true; })")
    links = page.locator("a.download").all()
    assert (
        len(links) == page.locator("table.data").count() + 2 * page.locator("figure > img").count()
    )
    for link in links:
        page.wait_for_timeout(150)  # Chromium drops downloads that come in a quick burst
        with page.expect_download() as download:
            link.click()
        name, content = download.value.suggested_filename, Path(download.value.path()).read_bytes()
        if name.endswith(".png"):
            assert (content[1:4], len(content) > 10_000) == (b"PNG", True)
        elif name != "coverage.csv":
            assert content == next(Path("a").glob(f"*/{name}")).read_bytes()


def test_an_axis_that_does_nothing_changes_no_interval_and_no_hypothesis(rows_of, findings_of):
    sweep = (
        "game=incremental game.height=8 game.branching=2,4 agent.depth=1,3 opponent.depth=2 "
        "pairs=25"
    )
    falling = {"mine": {"study": "matches", "measure": "score", "falls_with": "agent.depth"}}
    found = []
    for limits in ("1e6", "1e6,2e6,3e6,4e6"):
        run = rows_of("matches", f"{sweep} agent.nodes={limits}")
        effects = findings_of(run)["effects"].table.query("axis != 'agent.nodes'")
        claim = check_claims(run, falling)["mine"]
        found.append((effects.filter(regex="score|elo").to_numpy(), claim.verdict))
    (few, verdict), (many, other) = found
    assert many == pytest.approx(few)
    assert other == verdict
