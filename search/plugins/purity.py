"""A search proves nothing about a game whose rules use chance or have a memory."""

import contextlib
import time

from search.game_types import State
from search.games.contract import Game, Position
from search.games.random_games import random_positions
from search.validation import InputError, PluginError

_GAMES, _MOST_POSITIONS, _MOVES_TRIED = 8, 200, 6
_MOST_SECONDS = 1.0


def check_pure(game: Game, twin: Game) -> None:
    """Ask two copies of a game the same questions, the second time backwards."""
    asked: list[tuple[Position, dict[str, object]]] = []
    deadline = time.monotonic() + _MOST_SECONDS
    positions = (position for seed in range(_GAMES) for position in random_positions(game, seed))
    with contextlib.suppress(PluginError):  # a search that comes this way will report it
        if game.rules.key(game.start) != twin.rules.key(twin.start):
            raise _refusal(game, "start", game.position())
        for position in positions:
            asked.append((position, _answers(game, position.state)))
            if len(asked) == _MOST_POSITIONS or time.monotonic() > deadline:
                break
    for position, answers in reversed(asked):
        for copy in (game, twin):
            with contextlib.suppress(PluginError):
                for method, answer in _answers(copy, position.state).items():
                    if answer != answers.get(method):
                        raise _refusal(game, method, position)


def _answers(game: Game, state: State) -> dict[str, object]:
    rules = game.rules
    if rules.is_over(state):
        return {"is_over": True, "result": rules.final_value(state)}
    moves = game.legal_moves(Position((), state))
    tried = moves[:: max(len(moves) // _MOVES_TRIED, 1)]
    children = [rules.key(rules.play(state, move)) for move in tried]
    chances = list(rules.probabilities(state)) if rules.is_chance(state) else []
    return {
        "is_over": False,
        "chances": (chances and moves, chances),
        "moves": moves,
        "play": children,
    }


def _refusal(game: Game, method: str, position: Position) -> InputError:
    where = f" after {len(position.moves)} plies" if position.moves else ""
    return InputError(
        f"game {game.name} cannot be searched: `{method}` is not a function of its arguments. "
        f"Asked twice{where}, it gave two answers; use no chance, and keep all that changes in the "
        "state"
    )
