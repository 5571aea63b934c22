"""Sweeps of one to six axes, drawn by a seed. Set PLYLAB_SWEEPS to draw more of them."""

import itertools
import os
import random
import re
from pathlib import Path

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from analysis import load_run
from analysis.figures import drawing
from analysis.figures.looks import REPORT

AXES = {
    "game.branching": [2, 3, 4],
    "agent.depth": [1, 2, 3, 5],
    "agent.algorithm": ["minimax", "alphabeta"],
    "agent.evaluator": ["random", "sum", "zero"],
    "agent.time_ms": [0.005, 200, 900],
    "agent.nodes": [20, 90, 100000],
    "agent.ties": ["first", "random"],
    "agent.utility": ["distance", "flat"],
    "agent.ordering": ["none", "evaluator"],
}
SEEDS = range(int(os.environ.get("PLYLAB_SWEEPS", "24")))
ROW = re.compile(r"^  (\w+)  +(\S+) → (\S+)  +(.*)$", re.MULTILINE)


def sweep_of(seed):
    chance = random.Random(seed)
    keys = chance.sample(sorted(AXES), 1 + seed % 6)
    axes = {
        key: chance.sample(AXES[key], chance.randint(2, len(AXES[key]) if len(keys) < 4 else 2))
        for key in keys
    }
    words = {"agent.depth": 3, "agent.algorithm": chance.choice(AXES["agent.algorithm"])}
    words |= {key: ",".join(map(str, values)) for key, values in axes.items()}
    size = chance.choice([1, 3, 12])
    kind = chance.choice([f"matches opponent.depth=2 pairs={size}", f"searches repeats={size}"])
    return f"{kind} game=incremental game.height=8 " + " ".join(
        f"{k}={v}" for k, v in words.items()
    ), keys


def assert_no_text_overprints(figure):
    with REPORT.applied():
        drawn, draw = [], Text.draw
        with pytest.MonkeyPatch.context() as patch:
            figure.draw_without_rendering()
            figure.set_layout_engine(None)
            patch.setattr(
                Text, "draw", lambda text, renderer: (drawn.append(text), draw(text, renderer))
            )
            FigureCanvasAgg(figure).draw()
        texts = [text for text in dict.fromkeys(drawn) if text.get_visible() and text.get_text()]
        boxes = [(text, text.get_window_extent().padded(-1)) for text in texts]
    for text, box in boxes:
        assert figure.bbox.padded(2).contains(*box.min), text
        assert figure.bbox.padded(2).contains(*box.max), text
    upright = [(text, box) for text, box in boxes if not text.get_rotation() % 90]
    for (one, box), (other, its_box) in itertools.combinations(upright, 2):
        assert not box.overlaps(its_box), (one, other)


def shown(text):
    """Return what equals any number that rounds to this text."""
    digits = text.strip("×+").replace(",", "")
    return pytest.approx(float(digits), abs=0.51 * 10.0 ** -len(digits.partition(".")[2]))


def check_effects(out, run, keys):
    """Each row of the table is a difference of means, or a ratio of geometric means."""
    columns = {key.partition(".")[2]: key.replace(".", "_") for key in keys}
    is_match = len(run.games) > 0
    rows = run.games if is_match else run.searches
    if is_match:
        nodes = run.moves.query("side == 'agent'").groupby("trial")["nodes"].mean()
        rows = rows.assign(nodes=rows["trial"].map(nodes))
    rows = rows.assign(log=np.log(rows["nodes"].astype(float)))
    told = ROW.findall(out)
    for axis, was, now, rest in told:
        values = rows[columns[axis]].map(
            lambda cell: cell if isinstance(cell, str) else f"{cell:g}"
        )
        before, after = rows[values == was], rows[values == now]
        ratio = np.exp(after["log"].mean() - before["log"].mean())
        numbers = rest.split()
        if rest == "no effect":
            assert ratio == pytest.approx(1)
            assert not is_match or after["score"].mean() == before["score"].mean()
        elif is_match:
            scores = np.array([before["score"].mean(), after["score"].mean()])
            is_elo = re.search(r"Elo +95% interval", out)
            assert ratio == shown(numbers[0])
            assert np.diff(-400 * np.log10(1 / scores - 1) if is_elo else scores).item() == shown(
                numbers[1]
            )
        else:
            assert ratio == shown([text for text in numbers if text[0] == "×"][-1])
    assert {axis for axis, *_ in told} == set(columns)


def check_verdicts(out, run):
    rows = (
        run.moves.query("side == 'agent'") if len(run.games) else run.iterations.query("completed")
    )
    passes = rows.query("agent_algorithm == 'minimax' and depth > 0")
    assert ("Minimax visits every node" in out) == ("minimax" in set(rows["agent_algorithm"]))
    if len(passes):
        count = f"{len(passes):,}"
        assert "holds Minimax visits every node 1 + b + … + b^d in " in out
        if not (rows["agent_time_ms"] > 1).any() and not (rows["agent_nodes"] > 0).any():
            assert f"in {count} of {count} passes" in out
    if found := re.search(r"Deepening costs b/\(b − 1\) (×.*?) its last pass", out):
        passes = (
            passes
            if len(run.games)
            else passes.assign(
                last_pass_nodes=passes["nodes"],
                completed_nodes=passes.groupby("trial")["nodes"].cumsum(),
            )
        )
        deepest = passes.sort_values("depth").groupby("game_branching").last()
        ratios = deepest["completed_nodes"] / deepest["last_pass_nodes"]
        assert list(ratios) == list(map(shown, re.findall(r"×[\d.]+", found[1])))


@pytest.mark.parametrize(
    "seed", [pytest.param(n, marks=[pytest.mark.slow] * (n != 3)) for n in SEEDS]
)
def test_a_sweep_is_answered_on_one_screen_and_in_readable_figures(plylab, monkeypatch, seed):
    figures = []
    blank = {"png": b"", "svg": b"<svg/>"}
    monkeypatch.setattr(
        drawing, "render", lambda chart: figures.append(drawing.draw(chart, REPORT)) or blank
    )
    monkeypatch.setenv("COLUMNS", "100")
    words, keys = sweep_of(seed)
    code, out, err = plylab(f"run {words} ray.workers=0 out=a")
    assert code == 0, err
    *lines, _ = out.splitlines()
    assert len(lines) < 24, out
    assert max(map(len, lines)) <= 100, out
    assert not re.search(
        r"\b(nan|None|inf)\b",
        out
        + re.sub(r'(?s)"data:[^"]+"|<script.*?</script>', "", Path("a/report.html").read_text()),
    )
    run = load_run("a")
    check_effects(out, run, keys)
    check_verdicts(" ".join(out.split()), run)
    for figure in figures:
        assert len(figure.axes) <= 6
        assert_no_text_overprints(figure)
