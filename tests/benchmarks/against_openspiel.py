"""Random games, move by move beside OpenSpiel's."""

import random

import pyspiel

from search import make_game
from search.values import WIN


def _chess_actions(state):
    board = state.board()
    return {
        pyspiel.chess.action_to_move(action, board).to_lan(): action
        for action in state.legal_actions()
    }


def _named_actions(state):
    return {
        state.action_to_string(action).split()[-1].lower(): action
        for action in state.legal_actions()
    }


#: Each game has its settings, OpenSpiel's, and a way to name OpenSpiel's moves as plylab does.
GAMES = {
    "chess": ({}, "chess", _chess_actions),
    "othello": ({}, "othello", _named_actions),
    "go": (
        {"size": 7, "komi": 0.5},
        "go(board_size=7,komi=0.5,max_game_length=147)",
        _named_actions,
    ),
}


def compare(name, games):
    """Raise if any moves or result differ. Return how many games ended by a rule that does."""
    settings, spec, actions_of = GAMES[name]
    game, theirs, chance = make_game(name, **settings), pyspiel.load_game(spec), random.Random(0)
    other_rules = 0
    for _ in range(games):
        position, state, boards = game.position(), theirs.new_initial_state(), []
        first = state.current_player()
        while (moves := game.named_moves(position)) and not state.is_terminal():
            actions = actions_of(state)
            assert set(moves) == set(actions), game.text_of(position)
            boards.append(position.state)
            move = chance.choice(sorted(moves))
            position, state = game.after(position, moves[move]), state.child(actions[move])
        mover = first if len(position.moves) % 2 == 0 else 1 - first
        is_over = not moves and state.is_terminal()
        if not (is_over and game.rules.final_value(position.state) == WIN * state.returns()[mover]):
            assert _is_a_difference_of_rule(name, position.state, boards, state), game.text_of(
                position
            )
            other_rules += 1
    return other_rules


def _is_a_difference_of_rule(name, last, earlier, theirs):
    """OpenSpiel draws a game of Go when a board repeats, and one of chess on the fiftieth move even
    if that mates."""
    if not theirs.is_terminal() or any(theirs.returns()):
        return False
    if name == "go":
        stones = {last.mover, last.other}
        return any({state.mover, state.other} == stones for state in earlier)
    return name == "chess" and last.clock >= 100
