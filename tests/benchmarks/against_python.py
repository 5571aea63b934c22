"""Alpha-beta on Connect Four, with an evaluator that knows nothing, beside two Python libraries."""

from unittest import mock

from measuring import compared, in_turns, require

from search import Agent, make_game

DEPTH, EASYAI_DEPTH, ROUNDS = 12, 7, 9


def measure():
    game, agent = make_game("connect4"), Agent(depth=DEPTH, evaluator="zero", utility="flat")

    def ours():
        return agent.search(game).nodes

    nodes, search = open_spiel()
    require(nodes == ours(), "OpenSpiel searches another tree")
    work = f"`alphabeta`, Connect Four, `zero`, depth {DEPTH}"
    yield compared(f"{work}; OpenSpiel's Python", "nodes/s", in_turns(ours, search, ROUNDS), 200)
    medians = in_turns(ours, easy_ai, ROUNDS)
    yield compared(
        f"The same; easyAI's Negamax, at depth {EASYAI_DEPTH}", "nodes/s", medians, 10_000
    )


def open_spiel():
    """Its nodes, counted off the clock, and a function that searches them."""
    import pyspiel
    from open_spiel.python.algorithms import minimax

    game, nodes, visit = pyspiel.load_game("connect_four"), 0, minimax._alpha_beta

    def counting(*arguments, **keywords):
        nonlocal nodes
        nodes += 1
        return visit(*arguments, **keywords)

    def search():
        minimax.alpha_beta_search(game, value_function=lambda state: 0, maximum_depth=DEPTH)
        return nodes

    with mock.patch.object(minimax, "_alpha_beta", counting):
        return search(), search


def easy_ai():
    from easyAI import AI_Player, Negamax
    from easyAI.games import ConnectFour

    nodes = 1

    class Counted(ConnectFour):
        def make_move(self, column):
            nonlocal nodes
            nodes += 1
            super().make_move(column)

    negamax = Negamax(EASYAI_DEPTH)
    negamax(Counted([AI_Player(negamax), AI_Player(negamax)]))
    return nodes
