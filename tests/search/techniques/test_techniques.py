"""Each technique does something, and says so in its counters."""

import dataclasses
import itertools

import pytest

from search import Agent, InputError, make_game
from search.agents.searcher import Searcher
from search.runtime.time_allocation import SCHEDULES, share_of_time_left
from search.techniques.move_ordering import ORDERINGS
from search.techniques.transposition_table import Entry, answers_for

CONNECT4, ISOLATION = make_game("connect4"), make_game("isolation")


def deepened(**settings):
    return Agent(depth=8, deepening=True, **settings).search(CONNECT4, "43")


@pytest.mark.parametrize("ordering", [*(name for name in ORDERINGS if name != "shuffled"), "full"])
def test_each_ordering_prunes_more(ordering):
    plain, ordered = deepened(table_mb=1), deepened(table_mb=1, ordering=ordering)
    assert ordered.nodes < plain.nodes
    assert (ordered.ordering_scores > 0) == (ordering == "evaluator")


def test_good_ordering_cuts_off_on_the_first_move():
    plain, ordered = deepened(), deepened(ordering="full")
    assert (
        plain.first_move_cutoffs / plain.cutoffs
        < 0.5
        < ordered.first_move_cutoffs / ordered.cutoffs
    )


def test_shuffled_order_follows_the_seed():
    agent = Agent(depth=6, ordering="shuffled")
    nodes = [agent.search(CONNECT4, seed=seed).nodes for seed in (1, 2, 1)]
    assert nodes[0] == nodes[2] != nodes[1]


def test_ordering_saves_minimax_nothing():
    assert (
        len(
            {
                Agent(algorithm="minimax", depth=5, ordering=ordering).search(CONNECT4).nodes
                for ordering in ("none", "full")
            }
        )
        == 1
    )


def test_cut_offs_are_counted():
    result = Agent().search(make_game("tree", leaves=[[3, 5], [2, 6], [4, 1, 9]]))
    assert (result.cutoffs, result.first_move_cutoffs, result.nodes) == (2, 1, 9)


def test_a_table_saves_nodes_and_a_larger_one_more():
    none, small, large = (deepened(table_mb=size) for size in (0, 0.002, 4))
    assert none.nodes > small.nodes > large.nodes
    assert none.table_probes == 0 < large.table_hits < large.table_probes


@pytest.mark.parametrize(("is_guessed", "depths"), [(True, [3]), (False, [3, 4, 5])])
def test_an_entry_answers_only_where_a_search_would_find_its_value(is_guessed, depths):
    entry = Entry(depth=3, guessed=is_guessed)
    assert [depth for depth in range(1, 6) if answers_for(entry, depth)] == depths


def test_windows_are_counted():
    assert (deepened().passes, deepened().re_searches) == (8, 0)
    assert deepened(aspiration=1).passes > 8 == deepened(aspiration=1e6).passes
    assert deepened(algorithm="mtdf").passes >= 16
    assert deepened(algorithm="pvs").re_searches > 0


def test_quiescence_sees_a_forced_line_past_the_horizon():
    game, position = make_game("tictactoe"), "a1b1b2c3a3"
    assert Agent(depth=1).search(game, position).outcome is None
    extended = Agent(depth=1, quiescence=1).search(game, position)
    assert (extended.outcome, extended.extensions) == ("loss", 4)


def best_moves():
    return [
        step.move for step in Agent(depth=14, deepening=True).search(ISOLATION, "b2e5").iterations
    ]


@pytest.mark.parametrize("settle", [2, 3])
def test_deepening_stops_once_the_move_has_settled(settle):
    moves = best_moves()
    depth = next(d for d in range(settle, 15) if len(set(moves[d - settle : d])) == 1)
    result = Agent(depth=30, deepening=True, settle=settle).search(ISOLATION, "b2e5")
    assert (result.depth, result.stop) == (depth, "settled")
    assert result.move_changes == sum(a != b for a, b in itertools.pairwise(moves[:depth]))
    at_its_limit = Agent(depth=depth, deepening=True, settle=settle).search(ISOLATION, "b2e5")
    assert at_its_limit.stop == "depth"


def test_deepening_goes_on_while_the_move_changes():
    moves, extended = best_moves(), []
    for depth in range(2, 12):
        changed = moves[depth - 1] != moves[depth - 2]
        agent = Agent(depth=depth, deepening=True)
        further = dataclasses.replace(agent, extra_depth=1).search(ISOLATION, "b2e5")
        assert (further.depth, further.stop) == (depth + changed, "depth")
        budget = agent.search(ISOLATION, "b2e5").nodes + 1
        stretched = Agent(nodes=budget, overtime=1.2).search(ISOLATION, "b2e5")
        assert stretched.nodes == (int(1.2 * budget) if changed else budget)
        extended.append(changed)
    assert set(extended) == {True, False}


def test_a_technique_of_deepening_is_refused_without_it():
    with pytest.raises(InputError, match=r"agent.settle works between depths"):
        Agent(depth=5, settle=2)
    with pytest.raises(InputError, match="did you mean 'killers'"):
        Agent(ordering="history+killer")


@pytest.mark.parametrize(("schedule", "peak"), [("early", 0), ("middle", 10), ("late", 16)])
def test_a_schedule_spends_most_at_its_stage(schedule, peak):
    left, spent = 1.0, []
    for ply in range(0, 60, 2):
        spent.append(left * share_of_time_left(schedule, ply, 40))
        left -= spent[-1]
    assert spent.index(max(spent)) == peak
    assert left > 0


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_a_move_is_allowed_a_share_of_what_the_clock_has_left(schedule):
    player = Searcher(Agent(game_time_ms=20, schedule=schedule), ISOLATION)
    position = ISOLATION.position("d4c3")
    first, second = player.choose(position).result, player.choose(position).result
    share = first.seconds_allowed / 0.02
    assert first.stop == "time"
    assert 0 < share < 0.5
    assert second.seconds_allowed == pytest.approx(max(share * (0.02 - first.seconds), 1e-6))
    player.start_game(seed=0)
    assert player.choose(position).result.seconds_allowed == first.seconds_allowed


def test_mcts_finds_wins_and_blocks():
    agent, game = Agent(algorithm="mcts", nodes=20_000), make_game("tictactoe")
    win, block = agent.search(game, "a1a2b1b2"), agent.search(game, "a1b2b1")
    assert (win.move, win.value, block.move) == ("c1", 1, "c1")
    assert win.playouts == win.leaves > 1000
    with pytest.raises(InputError, match="mcts never ends"):
        Agent(algorithm="mcts", depth=3)


def test_solve_under_a_limit_still_has_a_move():
    result = Agent(algorithm="solve", nodes=500).search(CONNECT4)
    assert (result.move, result.outcome, result.stop, result.nodes) == ("1", None, "nodes", 500)
