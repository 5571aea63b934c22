"""A result can be read as it stands, and taken to a paper."""

import collections
import html
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analysis import load_run, plot, summarize
from analysis.figures.drawing import render
from analysis.report.latex import as_latex
from analysis.stats.elo import elo

GRID = "game=incremental game.branching=2,4 agent.depth=1,3 agent.nodes=9,99 opponent.depth=1"


def test_a_study_says_its_set_up_and_answer_in_few_short_lines(plylab, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    monkeypatch.setattr("analysis.figures.drawing.render", render)  # the real one, for its text
    labels = "'plot.title=$5 a <ply>' plot.xlabel=across plot.ylabel=up"
    said = plylab(f"run matches {GRID} {labels} pairs=5 ray.workers=0 out=a").out
    *lines, _ = said.splitlines()
    assert len(lines) <= 23
    assert max(map(len, lines)) <= 100
    set_up = " ".join(said.partition("\n\n")[0].split())
    assert "played alpha-beta (depth 1; evaluator sum) on incremental" in set_up
    assert set_up.endswith("8 cells, 5 pairs of games each.")

    games = load_run("a").games
    by_depth = games.groupby("agent_depth")["score"].mean()
    assert re.search(r"depth +1 → 3 +\S+ +(\S+)", said)[1] == f"{elo(by_depth).diff()[3]:+.0f}"

    page = html.unescape(Path("a/report.html").read_text())
    assert set_up in page
    paragraphs = re.findall(
        r"<(?:p|li)>(.*?)</(?:p|li)>", re.sub("<a .*?</a>", "", page), re.DOTALL
    )
    sentences = [one for text in paragraphs for one in re.split(r"(?<=\.)\s+", text.strip())]
    sentences = [one for one in sentences if " " in one]
    assert len(sentences) > 10
    assert [one for one, times in collections.Counter(sentences).items() if times > 1] == []
    drawn = html.unescape(Path("a/figures/matches.score.svg").read_text())
    assert all(label in drawn for label in ("5 a <ply>", "across", "up"))

    table = summarize(games)
    assert set(table.columns[:3]) == {"game_branching", "agent_depth", "agent_nodes"}
    assert list(table.columns[3:6]) == ["score", "score_low", "score_high"]
    assert "<img" in plot(games)._repr_html_()


def test_the_methods_spell_out_the_defaults_that_played_a_part(plylab):
    plylab(
        "run matches game=incremental agent.depth=2 opponent.depth=1 "
        "pairs=4 seed=7 out=a ray.workers=0"
    )
    assert plylab("report a --latex").code == 0
    methods = " ".join(Path("a/matches.methods.tex").read_text().split())
    for fact in ("height=20", "evaluator=sum", "2 random plies", "seed 7", "4 pairs", "plylab 0."):
        assert fact in methods
    assert not re.search("clock|guard|overtime|settle|schedule|table", methods)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_a_table_compiles_and_fits_a_page_whatever_its_names(tmp_path):
    names = ["a_b & 50%", r"\input{x} #1 $", "[x]", "*", "Zoë Łukasz", "李雷", "~^<>|", "🙂\n"]
    wide = {f"a rather long heading {index}": 1.5 for index in range(12)}
    table = pd.DataFrame({"name": names * 12, **wide})
    (tmp_path / "long.tex").write_text(as_latex(table, " ".join(names)))
    (tmp_path / "short.tex").write_text(as_latex(table.head(3), "Left to the user"))
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}\input{long}"
        r"\begin{table}\caption{Mine}\input{short}\end{table}\end{document}"
    )
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, done.stdout
    assert not re.search("Overfull|too large", done.stdout), done.stdout
    assert (tmp_path / "paper.aux").read_text().count("{table}") == 4


def test_linked_keys_and_whole_agents_are_not_described_as_a_grid(plylab):
    Path("a.yaml").write_text("""
studies:
  zipped: {kind: match, game: incremental, agent: {depth: [1, 2, 4]}, opponent: {depth: [4, 2, 1]},
           zip: [agent.depth, opponent.depth], pairs: 2}
  whole: {kind: match, game: incremental, opponent: {depth: 2}, pairs: 2,
          agent: [{depth: 3}, {nodes: 100}, {depth: 1, utility: flat}, random]}
  cup: {kind: tournament, game: incremental, gauntlet: c, pairs: 2,
        agents: {a: {depth: 1}, b: {depth: 2}, c: {depth: 3}}}
""")
    plylab("run a.yaml ray.workers=0 out=a")
    said = " ".join(plylab("report a --latex").out.split())
    methods = {
        name: Path(f"a/{name}.methods.tex").read_text() for name in ("zipped", "whole", "cup")
    }
    assert "also changes opponent.depth from 4 to " in said
    together = "agent.depth and opponent.depth changed together, as (1, 4), (2, 2) and (4, 1)"
    assert together in methods["zipped"]
    assert "alpha-beta (node limit 100; evaluator sum) or " in Path("a/report.html").read_text()
    assert methods["whole"].count("alpha-beta (") == 4
    assert "agent_nodes" in pd.read_csv("a/tables/whole.grid.csv")
    for text in (said, methods["cup"]):
        assert "A gauntlet of 2 entries against c" in text
    assert "one imaginary drawn game" in methods["cup"]


def test_the_parts_of_an_average_are_given_for_the_cells_that_they_name(plylab):
    grid = "game=uniform game.branching=2,4 agent.algorithm=minimax,alphabeta agent.depth=1,3,5"
    said = " ".join(plylab(f"run searches {grid} repeats=6 ray.workers=0 out=a").out.split())
    logs = load_run("a").searches.assign(log=lambda rows: np.log(rows["nodes"]))
    by_depth = logs.pivot_table("log", "agent_depth", "game_branching")
    shallow, _, deep = np.exp(by_depth[4] - by_depth[2])
    page = html.unescape(Path("a/report.html").read_text())
    assert re.search(r"branching 2 → 4 .* depends on depth", said)
    assert re.search(
        rf"It depends on agent.depth: nodes ×{shallow:#.3g} [^,]*depth=1, but nodes ×{deep:#.3g} ",
        page,
    )
