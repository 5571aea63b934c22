from pathlib import Path

import matplotlib as mpl
import pytest
import seaborn as sns
from matplotlib.figure import Figure

from analysis import plot
from analysis.figures import drawing


@pytest.fixture(scope="module")
def rows(rows_of):
    grid = "game.branching=2,3,4 game.order=best,random agent.algorithm=minimax,alphabeta"
    return rows_of("searches", f"game=uniform {grid} agent.depth=1,2 repeats=2").searches


def points_in(axes):
    return sum(len(dots.get_offsets()) for dots in axes.collections if dots.get_zorder() == 3)


def test_each_part_goes_where_it_is_told_and_no_cell_is_pooled(rows):
    places = {"x": "game.branching", "hue": "game_order", "col": "agent.depth"}
    (figure,) = plot(rows, y="leaves", row="agent.algorithm", **places)
    titles = [axes.get_title() for axes in figure.axes]
    assert titles == [f"{name}, depth {d}" for name in ("alphabeta", "minimax") for d in (1, 2)]
    assert figure.axes[0].get_subplotspec().get_geometry()[:2] == (2, 2)
    assert (figure.get_supxlabel(), figure.get_supylabel()) == ("branching factor", "leaves")
    *orders, theory = (text.get_text() for text in figure.legends[0].texts)
    assert (orders, theory.partition(";")[0]) == (["best", "random"], "theory: b^d")
    assert sum(map(points_in, figure.axes)) == 24


def test_it_draws_on_the_users_axes(rows):
    left, right = (figure := Figure()).subplots(1, 2)
    assert plot(rows.query("agent_depth == 2"), x="game.branching", ax=right) == [figure]
    assert (points_in(left), points_in(right), right.get_ylabel()) == (0, 12, "nodes")
    with pytest.raises(ValueError, match="ax is one panel"):
        plot(rows, col="agent.depth", ax=left)


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"x": "depth"}, "did you mean agent.depth"),
        ({"y": "score"}, "no measure"),
        ({"x": "agent.depth", "hue": "agent_depth"}, "two places"),
    ],
)
def test_a_name_that_is_not_there_is_refused(rows, chosen, message):
    with pytest.raises(ValueError, match=message):
        plot(rows, **chosen)


def test_the_users_theme_holds_in_plot_and_not_in_a_report(rows):
    few = rows.query("agent_depth == 2 and game_order == 'best'")
    with mpl.rc_context():
        sns.set_theme(style="dark", palette=["red", "lime"], rc={"figure.figsize": (3, 2)})
        mpl.rcParams["axes.labelsize"] = 21
        (figure,) = plot(few)
        (axes,) = figure.axes
        assert list(figure.get_size_inches()) == [3, 2]
        assert (axes.xaxis.label.get_size(), mpl.colors.to_hex(axes.get_facecolor())) == (
            21,
            "#eaeaf2",
        )
        assert mpl.colors.to_hex(axes.lines[0].get_color()) == "#ff0000"
        with drawing.REPORT.applied():
            assert mpl.rcParams["axes.prop_cycle"] == mpl.rcParamsDefault["axes.prop_cycle"]


def test_a_study_chooses_its_figure_and_the_report_exports_it(plylab):
    study = "studies:\n  s:\n    kind: search\n    agent: {depth: [1, 2], ties: [first, random]}\n"
    Path("a.yaml").write_text(study)
    plylab("run a.yaml ray.workers=0")
    Path("a.yaml").write_text(study + "    plot: {x: agent.ties, y: seconds}\n")
    plylab("run a.yaml ray.workers=0")
    (folder,) = Path("runs").iterdir()
    assert plylab(f"report {folder} --pdf paper --pdf slides --latex").code == 0
    for size, box in {"paper": b"396 223.2", "slides": b"763.2 403.2"}.items():
        content = (folder / f"figures/s.seconds.{size}.pdf").read_bytes()
        assert b"/MediaBox [ 0 0 " + box in content
        assert b"/Type3" not in content
    lines = (folder / "tables/s.grid.tex").read_text().splitlines()
    assert lines[3] == r"agent depth & agent ties & nodes (95\%) & ms \\"
    assert sum(line.endswith(r"\\") for line in lines) == 5
    refusal = plylab("run a.yaml plot.hue=agent.tie").err
    assert "did you mean agent.ties?" in refusal


def test_an_infinite_value_is_drawn_as_a_category(rows_of):
    keys = "game=uniform agent.algorithm=mtdf agent.depth=2 agent.first_guess=-inf,0,inf repeats=3"
    (figure,) = plot(rows_of("searches", keys).searches, x="agent.first_guess", y="nodes")
    assert len(figure.axes[0].get_xticklabels()) == 3
