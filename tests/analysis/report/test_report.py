import json
import re
from pathlib import Path

import pandas as pd
import pytest

from analysis import load_run
from analysis.figures.charts import readable
from analysis.figures.drawing import draw
from analysis.figures.study_charts import study_charts
from analysis.report.outputs import Outputs
from analysis.runs.format import RunFolderError
from analysis.tables.summaries import study_table
from experiments import run


@pytest.fixture(scope="module")
def quickstart(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quickstart")
    return run(
        "quickstart", ["repeats=2", "pairs=3", "guard.nodes=3e6", "ray.workers=0", f"out={folder}"]
    )


@pytest.mark.slow
def test_the_quickstart_gives_its_verdicts(quickstart):
    claims = {claim["id"]: claim for claim in json.loads((quickstart / "claims.json").read_text())}
    exact = [
        "tree_size",
        "exponential_growth",
        "last_level",
        "deepening_cost",
        "pruning_exact",
        "pruning_bounds",
    ]
    assert list(claims) == ["evaluators_help", *exact, "depth_wins", "time_wins"]
    assert {claims[name]["verdict"] for name in exact} == {"holds"}


def test_a_claim_that_holds_on_ideal_trees_holds_though_it_fails_on_a_real_game(plylab):
    grid = "game=uniform,tictactoe agent.algorithm=minimax agent.depth=9"
    plylab(f"run searches {grid} ray.workers=0 out=a")
    claims = json.loads(Path("a/claims.json").read_text())
    (last_level,) = (claim for claim in claims if claim["id"] == "last_level")
    parts = {part["scope"]: part["verdict"] for part in last_level["parts"]}
    assert parts == {"uniform trees": "holds", "tictactoe": "fails"}
    assert last_level["verdict"] == "holds"
    assert last_level["verdict_text"] == "holds on uniform trees; not on tictactoe"


@pytest.mark.slow
def test_the_page_is_short_opens_with_two_figures_and_unfolds_by_its_links(
    quickstart, browser_page
):
    page = browser_page(quickstart / "report.html")
    assert page.evaluate("document.body.scrollHeight") < 5000
    files = page.locator(".leading .file").all_inner_texts()
    assert [name.split(".")[0] for name in files] == ["figures/tree_size", "figures/deepening_cost"]
    assert not any("_" in heading for heading in page.locator("h1, h2, h3").all_text_contents())
    terms = page.locator("dt").all_text_contents()
    assert len(terms) == len(set(terms))
    assert {"ply", "Elo", "isolation", "mnk"} <= set(terms)
    for link in page.locator("nav a").all():
        assert page.locator(link.get_attribute("href")).count() == 1
    page.click("nav >> text=What time buys")
    page.wait_for_selector("#time_wins[open] img")


@pytest.mark.slow
def test_a_plugin_games_boards_are_kept_for_a_report_that_runs_no_code(plylab):
    Path("sticks.py").write_text(
        "class Sticks:\n"
        "    def start(self): return 5\n"
        "    def moves(self, state): return [1, 2][:state]\n"
        "    def play(self, state, move): return state - move\n"
        "    def is_over(self, state): return state == 0\n"
        "    def result(self, state): return -1\n"
        "    def picture(self, state): return 'heap ' + 'I' * state\n"
    )
    outcome = plylab(
        "run matches game=sticks.py:Sticks opening_plies=0 pairs=2 ray.workers=0 out=a"
    )
    assert outcome.code == 0, outcome
    for step, command in enumerate(["report a", "report a", "report a --trust"]):
        if step == 1:
            Path("a/pictures.json").unlink()
        plylab(command)
        assert ("heap IIIII" in Path("a/report.html").read_text()) == (step != 1)


@pytest.mark.slow
def test_the_page_is_self_contained_and_its_figures_are_saved(quickstart):
    page = (quickstart / "report.html").read_text()
    assert re.search(r"<h2[^>]*>([\w ]+)", page)[1] == "What was found"
    assert {
        link[:5] if link[0] != "#" else "#" for link in re.findall(r'(?:src|href)="([^"]+)', page)
    } == {"data:", "#"}
    assert not re.search(r"\b(nan|NaN|None|&lt;NA)\b", re.sub(r'"data:[^"]+"', "", page))
    figures = quickstart / "figures"
    assert (
        page.count("<img")
        == len(list(figures.glob("*.png")))
        == len(list(figures.glob("*.svg")))
        > 15
    )


@pytest.mark.slow
def test_win_rates_by_evaluator_have_intervals(quickstart):
    table = pd.read_csv(quickstart / "tables/evaluators.csv")
    assert table["agent_evaluator"].nunique() == 5
    assert (table["wins"] + table["draws"] + table["losses"] == 2 * table["pairs"]).all()
    assert table["score"].between(table["score_low"], table["score_high"]).all()
    assert table[["elo", "elo_low", "elo_high"]].notna().all(axis=None)


@pytest.mark.parametrize(
    ("experiment", "overrides", "x_title", "series_title", "panels"),
    [
        ("searches", "", "game", "", 1),
        (
            "searches",
            "agent.depth=1,2 agent.algorithm=minimax,alphabeta",
            "depth (plies)",
            "algorithm",
            1,
        ),
        ("searches", "agent.depth=1,null", "depth (plies)", "", 1),
        ("searches", "agent.nodes=10,1000 game=tictactoe,mnk", "node limit", "game", 1),
        (
            "searches",
            "game=uniform,mnk game.branching=2,3 agent.depth=1,2",
            "depth (plies)",
            "game",
            3,
        ),
        ("matches", "agent.evaluator=zero,open_lines agent.depth=1 pairs=2", "evaluator", "", 1),
        (
            "matches",
            "agent.depth=1,2 opponent.depth=1,2 seed=1,2,3 pairs=2",
            "depth (plies)",
            "opponent's depth (plies)",
            3,
        ),
        ("matches", "guard.nodes=5 pairs=2", "game", "", 1),
    ],
)
def test_any_study_gets_a_figure_from_its_axes(
    rows_of, experiment, overrides, x_title, series_title, panels
):
    rows = rows_of(experiment, overrides)
    table = study_table(rows, experiment)
    chart, *_ = study_charts(
        experiment, rows.manifest["studies"][experiment]["kind"], table, rows.traits
    )
    assert (chart.x_title, chart.series_title, len(draw(chart).axes)) == (
        x_title,
        series_title,
        panels,
    )
    assert len(chart.points.drop_duplicates(["x", "series", "panel"])) == len(table)


def test_a_crowded_figure_says_what_it_leaves_out(rows_of):
    rows = rows_of("searches", "agent.depth=1,2 seed=range(0,30)")
    (chart,) = study_charts("searches", "search", study_table(rows, "searches"), rows.traits)
    assert "Shows 10 of 30 series" in readable(chart).caption


def test_a_run_from_a_later_format_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text('{"format": 99}')
    with pytest.raises(RunFolderError, match="upgrade plylab"):
        load_run(tmp_path)


def test_only_the_last_reports_own_stale_files_are_deleted(tmp_path):
    def report(*names):
        outputs = Outputs(tmp_path, ["study"])
        for name in names:
            outputs.write(f"tables/{name}.csv", b"")
        outputs.finish()

    report("study", "study.stale")
    (tmp_path / "tables/study.mine.csv").touch()
    report("study")
    assert {path.stem for path in (tmp_path / "tables").iterdir()} == {"study", "study.mine"}
