import math
import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis import check_claims, load_run, plot, summarize
from experiments.config.loading import load_experiment
from search import InputError

LADDER = "game=isolation_5x5 agent.depth=range(2,5) opponent.depth=${add:${agent.depth},-1}"
WEIGHTS = "game=isolation agent.evaluator=aggressive agent.params.weight="


@pytest.mark.parametrize(
    ("words", "factors", "expected"),
    [
        (LADDER, "agent_depth opponent_depth", [(2, 1), (3, 2), (4, 3)]),
        (
            "agent.depth=3,4 opponent.depth=1,${..agent.depth}",
            "agent_depth opponent_depth",
            [(3, 1), (3, 3), (4, 1), (4, 4)],
        ),
        ("game=mnk,isolation agent.depth=${game.rows}", "agent_depth", [4, 7]),
        (
            "t=0.1,0.2 agent.time_ms=${add:${t},0.2} opponent.time_ms=${t}",
            "agent_time_ms opponent_time_ms",
            [(0.3, 0.1), (0.4, 0.2)],
        ),
        (
            "agent.depth=1,2 agent.ordering=static opponent=${agent} opponent.depth=3",
            "opponent_depth opponent_ordering",
            [(3, "static")] * 2,
        ),
        (
            "game=openspiel n=2,3 game.spec=hex(board_size=${add:${n},1}) agent.depth=${n}",
            "game_spec agent_depth",
            [("hex(board_size=3)", 2), ("hex(board_size=4)", 3)],
        ),
        (
            "agent.depth=1,2 opponent.depth=4,3 zip=[agent.depth,opponent.depth]",
            "agent_depth opponent_depth",
            [(1, 4), (2, 3)],
        ),
        (
            "game=mnk,isolation agent.depth=2,6 zip=game,agent.depth",
            "game agent_depth",
            [("mnk", 2), ("isolation", 6)],
        ),
        (
            "agent=greedy,random opponent=random,greedy zip=[agent,opponent]",
            "agent_depth opponent_depth",
            [(1, None), (None, 1)],
        ),
        (
            "agent.depth=1,2 opponent.depth=3,4 seed=5,6 judge=true,false "
            "zip=[[agent.depth,opponent.depth],[seed,judge]]",
            "opponent_depth seed judge",
            [(3, 5, True), (3, 6, False), (4, 5, True), (4, 6, False)],
        ),
        ("agent.time_ms=logspace(0.01,10,4)", "agent_time_ms", [0.01, 0.1, 1, 10]),
        ("agent.nodes=logspace(10,100,3)", "agent_nodes", [10, 32, 100]),
        ("agent.depth=sort(range(2,7,2),reverse=true)", "agent_depth", [6, 4, 2]),
        ("agent.depth=shuffle(range(1,7))", "agent_depth", [4, 6, 3, 5, 2, 1]),
    ],
)
def test_cells(loaded, cells, words, factors, expected):
    assert cells(loaded("matches", words), *factors.split()) == expected


def test_a_linked_cell_has_the_id_of_the_same_cell_written_out(loaded):
    written = loaded("matches", "game=isolation_5x5 agent.depth=3 opponent.depth=2")
    assert loaded("matches", LADDER).studies[0].cells[1] == written.studies[0].cells[0]


def test_references_in_a_file(files, loaded, cells):
    files(
        {
            "mine.yaml": """
name: size_${size}
out: runs/${name}
size: 5
board: {name: isolation, rows: "${size}"}
studies:
  s:
    kind: match
    game: ${board}
    agent: [{depth: 2, nodes: "${mul:${.depth},${...game.rows}}"}]
    opponent:
      depth: ${..agent.depth}
  cup:
    kind: tournament
    agent: {depth: 2}
    agents:
      deep: {depth: "${add:${agent.depth},1}"}
      pair: {depth: [1, 4], nodes: [10, 40], table_mb: "${.depth}"}
    zip: [agents.pair.depth, agents.pair.nodes]
"""
        }
    )
    experiment = loaded("mine.yaml", "size=4")
    assert str(experiment.out) == "runs/size_4"
    found = cells(experiment, "game_rows", "agent_nodes", "agent_table_mb", "opponent_depth")
    assert found == [(4, 8, 0, 2), (None, 10, 1, 3), (None, 40, 4, 3), (None, 40, 4, 1)]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (
            "agent.depth: ${opponent.depth}\nopponent.depth: ${agent.depth}",
            "4: agent.depth refers to itself: agent.depth → opponent.depth → agent.depth",
        ),
        ("agent.depth: 2\nopponent.depth: ${agent.dpeth}", "5: .* did you mean agent.depth"),
        ("opponent.depth: ${agent.depth}", "4: .* agent.depth is not set"),
        ("agent: ${opponent}\nopponent: ${agent}", "5: opponent refers to itself"),
        ("seed: ${add:${game.name},1}", "4: .*add takes numbers, not 'tictactoe'"),
        ("seed: ${add:1", "4: .* cannot be read"),
        ("seed: ${......x}", "4: .* above the top"),
        ("seed: ${studies.other.seed}", "4: .* only that study"),
        ("seed: range(1,${pairs})", "4: .* cannot bound a range"),
        (
            "\n".join(f"v{n}: ${{v{n + 1}}}${{v{n + 1}}}" for n in range(40))
            + "\nv40: x\nposition: ${v0}",
            ".* more than 1,000 characters",
        ),
        (
            "agent.depth: [1, 2]\nseed: [1, 2, 3]\nzip: [agent.depth, seed]",
            "6: .* agent.depth has 2, seed has 3",
        ),
        ("agent.depth: [1, 2]\nzip: [agent.dpth, seed]", "5: .* did you mean agent.depth"),
        ("zip: [seed]", "4: zip lists two keys"),
        ("pairs: [1, 2]", "4: pairs .* follows an axis"),
        ("seed: [1, 2]\npairs: ${seed}\nsprt: true", "5: pairs takes one value under sprt"),
        ("agent.time_ms: interval(4,1)\nsample: 2", "4: .* must run upwards"),
        ("agent.time_ms: tag(log,interval(0,1))\nsample: 2", "4: .* must start above 0"),
        ("agent.time_ms: logspace(0,1,3)", "4: .* above 0"),
        ("sample: 0", "4: sample=0 must be"),
    ],
    ids=lambda text: text[:30],
)
def test_a_fault_names_its_line(files, loaded, lines, message):
    files({"mine.yaml": "studies:\n  s:\n    kind: match\n    " + lines.replace("\n", "\n    ")})
    with pytest.raises(InputError, match=f"mine.yaml:{message}"):
        loaded("mine.yaml")


def test_a_reference_cannot_bring_in_a_plugin_without_trust(files):
    files({"r/e.py": "raise SystemExit('it ran')", "r/manifest.json": "", "r/config.yaml": ""})
    with pytest.raises(InputError, match="--trust"):
        load_experiment("searches", ["end=py", "agent.evaluator='r/e.${end}:score'"], trust=False)


@pytest.mark.parametrize(
    "pairs",
    ["pairs=40,20,10 zip=[agent.depth,pairs]", "n=4,2,1 pairs=${mul:${n},10} zip=[agent.depth,n]"],
)
def test_deep_cells_can_have_fewer_pairs(loaded, pairs):
    (study,) = loaded("matches", f"{LADDER} {pairs} scale=0.5").studies
    assert list(map(study.trials_in, study.cells)) == [20, 10, 5]


def test_a_cell_that_is_listed_twice_has_the_larger_sample(loaded):
    (study,) = loaded("matches", "agent.depth=2,2,3 pairs=9,4,5 zip=[agent.depth,pairs]").studies
    assert list(map(study.trials_in, study.cells)) == [9, 5]


def test_a_linked_run_grows_reproduces_and_never_shrinks(plylab):
    command = f"run matches {LADDER} zip=[agent.depth,pairs] ray.workers=0 out=run pairs="
    assert plylab(command + "6,4,2").code == plylab(command + "6,5,3").code == 0
    assert summarize(load_run("run").games)["pairs"].tolist() == [6, 5, 3]
    assert "pairs was 5 and is now 4" in plylab(command + "9,4,9").err
    assert plylab("reproduce run ray.workers=0").code == 0


@given(st.integers(0, 999), st.integers(1, 30))
def test_a_sample_is_distinct_and_starts_with_any_smaller_one(cells, seed, size):
    def drawn(count, order=1):
        words = [
            "agent.depth=range(1,6)",
            "opponent.depth=range(1,6)",
            f"seed={seed}",
            f"sample={count}",
        ]
        return cells(load_experiment("matches", words[::order]), "agent_depth", "opponent_depth")

    assert len(set(drawn(size))) == min(size, 25)
    assert drawn(size + 3, order=-1)[:size] == drawn(size)


def test_intervals_are_drawn_evenly_and_apart(loaded, cells):
    words = f"{WEIGHTS}interval(0,4) agent.time_ms=tag(log,interval(0.01,100))"
    words += " agent.depth=interval(1,3) sample=600"
    drawn = cells(loaded("searches", words), "agent_params_weight", "agent_time_ms", "agent_depth")
    weights, times, depths = zip(*drawn, strict=True)
    assert statistics.quantiles(weights) == pytest.approx([1, 2, 3], abs=0.25)
    assert statistics.quantiles(map(math.log10, times)) == pytest.approx([-1, 0, 1], abs=0.25)
    assert [depths.count(depth) for depth in (1, 2, 3)] == pytest.approx([200] * 3, abs=40)
    assert abs(statistics.correlation(weights, depths)) < 0.12
    assert cells(loaded("searches", words + " seed=1"), "agent_params_weight") != list(weights)


def test_each_depth_against_the_last_is_one_curve_and_one_verdict(rows_of):
    run = rows_of("matches", "game=incremental pairs=150 " + LADDER.partition(" ")[2])
    claim = check_claims(run)["depth_wins"]
    assert (claim.verdict, len(claim.table)) == ("holds", 3)
    _, elo = plot(run.games)
    (axes,) = elo.axes
    assert (
        axes.lines[0].get_xydata().tolist()
        == summarize(run.games)[["agent_depth", "elo"]].to_numpy().tolist()
    )


def test_cells_that_are_the_same_are_named_and_counted_once(plylab):
    words = "agent.algorithm=alphabeta,mcts agent.exploration=0.5,1,2 agent.nodes=100"
    outcome = plylab(f"run searches {words} ray.workers=0 out=run")
    assert all("alphabeta ignores agent.exploration" in text for text in outcome[1:])
    (figure,) = plot(load_run("run").searches)
    points = [
        len(dots.get_offsets()) for dots in figure.axes[0].collections if hasattr(dots, "get_sizes")
    ]
    assert sorted(points) == [1, 3]
    said = plylab(
        "run matches agent.depth=1,3 opponent=random agent.exploration=1,2 pairs=20 ray.workers=0"
    )
    assert ("Deeper search wins more" in said.out, " series" in said.out) == (True, False)
