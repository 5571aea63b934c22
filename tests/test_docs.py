"""The manual's examples work."""

import json
import os
import re
import runpy
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest
import yaml

from analysis import load_run
from analysis.vocabulary import CLAIM_IDS
from search import Agent, make_game

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


TUTORIAL = ROOT / "docs/tutorial.md"
PLUGIN_PAGES = [
    ROOT / f"docs/{name}.md" for name in ("writing-a-game", "writing-an-evaluator", "chance")
]
PLAYER_PAGES = [
    ROOT / f"docs/{name}.md"
    for name in ("writing-an-algorithm", "writing-a-whole-search", "mcts", "players", "engines")
]


def blocks(language, pages=None):
    return [
        pytest.param(block, id=page.stem)
        for page in pages
        or [page for page in PAGES if page not in [*PLUGIN_PAGES, *PLAYER_PAGES, TUTORIAL]]
        for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)
    ]


@pytest.mark.parametrize(
    "block", [block for block in blocks("sh") if block.values[0].startswith("plylab")]
)
@pytest.mark.slow
def test_commands(plylab, block):
    for line in block.splitlines():
        words = shlex.split(line, comments=True)[1:]
        code, out, err = plylab(shlex.join([*words, "--dry-run"] if words[0] == "run" else words))
        assert (code, bool(out)) == (0, True), err


@pytest.mark.parametrize("block", [block for block in blocks("yaml") if block.id != "gallery"])
@pytest.mark.slow
def test_experiment_files(plylab, block):
    Path("example.yaml").write_text(block)
    code, _, err = plylab("run example.yaml pairs=2 ray.workers=0")
    assert code == 0, err


@pytest.mark.parametrize("block", blocks("python"))
@pytest.mark.slow
def test_programs(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("program.py").write_text(block)
    names = runpy.run_path(str(tmp_path / "program.py"))
    assert names["result"].nodes > 1 if "result" in names else names["frames"].manifest["studies"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links(page):
    for target, anchor in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text()):
        assert (page.parent / target).exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(), re.MULTILINE)
            assert anchor in [
                heading.lower().replace(",", "").replace(" ", "-") for heading in headings
            ]


@pytest.mark.parametrize("page", PLUGIN_PAGES, ids=lambda page: page.stem)
@pytest.mark.slow
def test_plugins_run_compiled_through_a_ray_sweep(plylab, page):
    sources = [source for (source,), *_ in blocks("python", [page])]
    for source in sources:
        Path(re.match(r"# (\S+)", source)[1]).write_text(source)
    for (commands,), *_ in blocks("sh", [page]):
        for line in commands.splitlines():
            code, _, err = plylab(line.removeprefix("plylab"))
            assert code == 0, err
            assert "interpreted" not in err
    (folder,) = Path("runs").iterdir()
    run = load_run(folder)
    assert set(run.games["ending"]) == {"rules"}
    assert run.moves["compiled"].all()
    assert [file.read_text() for file in folder.glob("plugins/*/*.py")] == sources[:1]


@pytest.mark.parametrize("page", PLAYER_PAGES, ids=lambda page: page.stem)
@pytest.mark.slow
def test_the_pages_on_players(plylab, page):
    if page.stem == "engines" and not all(
        Path("/usr/games", name).exists() for name in ("stockfish", "gnugo")
    ):
        pytest.skip("needs Debian's stockfish and gnugo")
    for (source,), *_ in blocks("python", [page]):
        Path(re.match(r"# (\S+)", source)[1]).write_text(source)
    for (source,), *_ in blocks("yaml", [page]):
        Path("example.yaml").write_text(source)
        assert plylab("run example.yaml --dry-run").code == 0
    for line in (line for (block,), *_ in blocks("sh", [page]) for line in block.splitlines()):
        smaller = " ray.workers=0 scale=0.1" if " run " in line else ""
        code, out, err = plylab(line.removeprefix("plylab") + smaller)
        assert (code, re.search("interpreted|orfeit", out + err)) == (0, None), err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pits", "margins"), [(3, [0, 4, 2, 2, 6, -10]), (4, [2, 6, 8, 2, 2])], ids=["3", "4"]
)
def test_kalah_is_solved_compiled_with_its_known_margins(tmp_path, pits, margins):
    """A margin is right if it is the handicap that makes the game a draw."""
    (source,), *_ = blocks("python", [ROOT / "docs/writing-a-game.md"])[1]
    (file := tmp_path / "kalah.py").write_text(source)
    for seeds, margin in enumerate(margins, 1):
        game = make_game(f"{file}:Kalah", pits=pits, seeds=seeds, handicap=margin)
        result = Agent(algorithm="solve", utility="flat").search(game)
        assert (result.outcome, result.compiled) == ("draw", True)


@pytest.mark.slow
def test_the_tutorial_from_start_to_end(plylab):
    lines = [line for (block,), *_ in blocks("sh", [TUTORIAL]) for line in block.splitlines()]
    results = [
        plylab(line.removeprefix("plylab") + (" ray.workers=0" if " run " in line else ""))
        for line in lines
    ]
    assert [result.code for result in results] == [0] * len(lines)
    tree, minimax, _, _, perfect, limited, _, lost, sweep = (result.out for result in results)
    assert tree.startswith(blocks("text", [TUTORIAL])[0].values[0])
    assert "pruned" not in minimax
    assert ("A draw" in perfect, "??" in perfect, "??" in limited) == (True, False, True)
    assert "Why? plylab search" in "".join(
        plylab(f"replay runs/match {line.split()[0]}").out for line in lost.splitlines()[1:6]
    )
    assert re.search(r"holds +Deeper search wins more", sweep)
    assert all(Path(name).exists() for name in ("tree.svg", "game.html", "lost.html"))


def test_every_page_is_in_the_navigation_once():
    """Zensical would build a page that is left out, and not say so."""
    sections = yaml.safe_load((ROOT / "mkdocs.yml").read_text())["nav"]
    listed = [page for section in sections for pages in section.values() for page in pages]
    assert sorted(listed) == sorted(page.name for page in (ROOT / "docs").glob("*.md"))


def test_the_index_leads_to_every_page():
    linked = re.findall(r"\]\(([\w-]+\.md)\)", (ROOT / "docs/index.md").read_text())
    assert {"index.md", *linked} == {page.name for page in (ROOT / "docs").glob("*.md")}


def test_the_claims_page_lists_every_claim():
    assert (
        tuple(
            re.findall(
                r"^\| `(\w+)` \|.*\| \**(?:holds|fails)\** \|",
                (ROOT / "docs/claims.md").read_text(),
                re.M,
            )
        )
        == CLAIM_IDS
    )


def test_the_readme_counts_every_claim():
    readme = (ROOT / "README.md").read_text()
    by_verdict = re.findall(r"^\| (?:Holds|Fails)[^|]*\((\d+)\) \|", readme, re.M)
    with_dice = yaml.safe_load((ROOT / "conf/experiment/chance.yaml").read_text())["hypotheses"]
    claims = len(CLAIM_IDS) + len(with_dice)
    assert f"[{claims} claims]" in readme
    assert sum(map(int, by_verdict)) == claims


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_files_that_a_page_names_exist(page):
    named = re.findall(r"`((?:analysis|conf|experiments|search|tests)/[\w./-]*)`", page.read_text())
    assert [path for path in named if not (ROOT / path).exists()] == []


def test_the_reference_pages_are_up_to_date():
    """If this fails, run `python tools/reference.py`."""
    for path, text in runpy.run_path(str(ROOT / "tools/reference.py"))["pages"]().items():
        assert path.read_text() == text


def test_the_version_is_the_same_everywhere():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == version
    assert re.search(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text(), re.M)[1] == version


GALLERY = runpy.run_path(str(ROOT / "tools/gallery.py"))


def test_the_gallery_has_one_figure_for_each_experiment():
    figures = sorted(file.name for file in (ROOT / "docs/gallery").iterdir())
    assert sorted(GALLERY["examples"]()) == figures
    assert len(figures) == len(blocks("yaml", [GALLERY["PAGE"]]))


@pytest.mark.slow
@pytest.mark.parametrize("figure", GALLERY["examples"]())
def test_the_gallery_can_be_made_again(figure, tmp_path):
    GALLERY["make"](figure, tmp_path, ["scale=0.05", "ray.workers=0"])
    assert (tmp_path / figure).read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
def test_the_notebook_runs_and_shows_its_figures(tmp_path):
    """It runs in an IPython of its own, which keeps each cell's source as Jupyter's does."""
    program = """
import json, sys
from IPython.core.interactiveshell import InteractiveShell

shell = InteractiveShell.instance()
for cell in json.load(open(sys.argv[1], encoding="utf-8"))["cells"]:
    if cell["cell_type"] == "code":
        outcome = shell.run_cell("".join(cell["source"]), store_history=True)
        outcome.raise_error()
        html = shell.display_formatter.format(outcome.result)[0].get("text/html", "")
        print("figure:", "<img" in html or "<svg" in html)
"""
    done = subprocess.run(
        [sys.executable, "-c", program, ROOT / "docs/example.ipynb"],
        cwd=tmp_path,
        env=os.environ | {"IPYTHONDIR": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("figure: True") == 2
    assert "depth_wins: holds" in done.stdout


@pytest.mark.slow
@pytest.mark.parametrize("page", [ROOT / "README.md", ROOT / "docs/findings.md"], ids=["1", "2"])
def test_the_output_that_a_page_shows_is_real(plylab, page, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    command, shown = re.search(
        r"\nplylab (run [^\n]*)\n```.*?```text\n(.*?)Report: ", page.read_text(), re.DOTALL
    ).groups()
    out = plylab(f"{command} ray.workers=0").out
    if "time_ms" not in command:
        assert shown in out
        return
    # Only what a clock cannot change is compared: the verdicts on cost, and each row's axis.
    steady = r"holds +(Minimax|Nodes|Deepening)|^  (\w+)  +\S+ → "
    assert re.findall(steady, shown, re.M) == re.findall(steady, out, re.M) != []


@pytest.mark.slow
def test_the_learner_beats_plain_mcts_at_equal_playouts(plylab):
    page = ROOT / "docs/mcts.md"
    for (source,), *_ in blocks("python", [page]):
        Path(re.match(r"# (\S+)", source)[1]).write_text(source.replace("range(4)", "range(2)"))
    runpy.run_path("train.py")
    match = re.search(r"^\$ plylab (run .*)", page.read_text(), re.M)[1]
    assert plylab(f"{match} ray.workers=0 out=run").code == 0
    run = load_run("run")
    assert run.games["score"].mean() > 0.65
    assert (run.moves["compiled"].all(), set(run.moves["playouts"])) == (True, {20})
    assert plylab("export run positions.parquet").code == 0
    visits = pd.read_parquet("positions.parquet")["visits"]
    assert {sum(json.loads(by_move).values()) for by_move in visits} == {20}
    assert "Identical" in plylab("reproduce run --trust --sample 20 ray.workers=0").out
