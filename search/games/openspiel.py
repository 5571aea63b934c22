"""OpenSpiel's two-player, zero-sum games of perfect information run interpreted."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from search.game_types import Move, State
from search.games.contract import Game, as_rules, with_hooks
from search.games.notation import OwnNames, as_word
from search.games.state_keys import state_key
from search.hashing import scramble
from search.validation import InputError, Key, nearest
from search.values import DRAW, LOSS, MAX_BRANCHING, WIN

#: Games whose printed board says all about their future. Any other's key is its whole history.
_WITHOUT_MEMORY = {"breakthrough", "clobber", "connect_four", "mnk", "othello", "tic_tac_toe"}
_PIECE_VALUES = {"p": 1, "n": 3, "b": 3, "r": 5, "q": 9}
#: OpenSpiel's own games and states, which have no types.
SpielObject: TypeAlias = Any


class SpielState(NamedTuple):
    inner: SpielObject  # OpenSpiel's state, never changed
    player: int  # to move; in a finished game, the side that did not move last
    moved_again: bool
    history: int  # a hash of the moves so far
    only: tuple[int, ...] = ()  # past the depth limit, the captures to which play is confined


@with_hooks
class OpenSpiel:
    def __init__(self, inner: SpielObject) -> None:
        self.inner = inner
        self._name = inner.get_type().short_name

    def moves(self, state: SpielState) -> Sequence[Move]:
        moves = state.only or state.inner.legal_actions()
        if len(moves) > MAX_BRANCHING:
            raise InputError(
                Key("game.spec"), f"={self._name} has more than {MAX_BRANCHING:,} moves a turn"
            )
        return moves

    def play(self, state: SpielState, move: Move) -> SpielState:
        child = state.inner.child(move)
        player = _owner(child, 1 - state.player)
        return SpielState(child, player, player == state.player, scramble(state.history) + move)

    def is_over(self, state: SpielState) -> bool:
        return bool(state.inner.is_terminal())

    def final_value(self, state: SpielState) -> int:
        reward = state.inner.player_return(state.player)
        return WIN if reward > 0 else LOSS if reward < 0 else DRAW

    def key(self, state: SpielState) -> int:
        return self.board_key(state) if self._name in _WITHOUT_MEMORY else state.history

    def board_key(self, state: SpielState) -> int:
        return state_key((state.player, str(state.inner)))

    def moved_again(self, state: SpielState) -> bool:
        return state.moved_again

    def is_quiet(self, state: SpielState) -> bool:
        return len(state.inner.legal_actions()) > 1

    def names(self, state: object, moves: Sequence[Move]) -> list[str]:
        assert isinstance(state, SpielState)
        names = []
        for index, move in enumerate(moves, 1):
            names.append(as_word(state.inner.action_to_string(move)))
            state = self.play(state, move) if index < len(moves) else state
        return names

    def picture(self, state: State) -> str:
        assert isinstance(state, SpielState)
        return str(state.inner)

    def as_users_see(self, state: SpielState) -> tuple[SpielObject, SpielObject]:
        return self.inner, state.inner


class SpielWithChance(OpenSpiel):
    def is_chance(self, state: SpielState) -> bool:
        return bool(state.inner.is_chance_node())

    def outcomes(self, state: SpielState) -> Sequence[Move]:
        if len(chances := state.inner.chance_outcomes()) > MAX_BRANCHING:
            fault = f"={self._name} has more than {MAX_BRANCHING:,} outcomes of a roll"
            raise InputError(Key("game.spec"), fault)
        return [outcome for outcome, share in chances if share > 0]

    def probabilities(self, state: SpielState) -> Sequence[float]:
        return [share for _, share in state.inner.chance_outcomes() if share > 0]

    def final_value(self, state: SpielState) -> int:
        return super().final_value(state) // WIN

    def value_range(self, state: SpielState) -> tuple[float, float]:
        return -1.0, 1.0


def _owner(inner: SpielObject, at_the_end: int) -> int:
    """OpenSpiel gives a roll to no side. Here it goes to whoever moves after its last outcome."""
    while inner.is_chance_node():
        inner = inner.child(inner.chance_outcomes()[-1][0])
    return at_the_end if inner.is_terminal() else int(inner.current_player())


class SpielChess(OpenSpiel):
    def is_quiet(self, state: SpielState) -> bool:
        return not self._captures(state)

    def priority(self, state: SpielState, move: Move) -> int:
        return int("x" in state.inner.action_to_string(move))

    def picture(self, state: State) -> str:
        ranks = re.sub("[1-8]", lambda gap: "." * int(gap[0]), super().picture(state).split()[0])
        rows = [f"{8 - index} {' '.join(rank)}" for index, rank in enumerate(ranks.split("/"))]
        return "\n".join([*rows, "  a b c d e f g h"])

    def with_unquiet_moves_only(self, state: SpielState) -> SpielState:
        """Return the state with only its unquiet moves, which the mover may also decline."""
        return state._replace(only=self._captures(state))

    def _captures(self, state: SpielState) -> tuple[int, ...]:
        moves = state.only or state.inner.legal_actions()
        return tuple(move for move in moves if self.priority(state, move))


class SpielMaterial:
    """It scores the mover's material less the opponent's, in pawns."""

    def score(self, game: SpielChess, state: SpielState) -> int:
        board, turn = str(state.inner).split()[:2]  # FEN
        white_lead = sum(
            value * (board.count(piece.upper()) - board.count(piece))
            for piece, value in _PIECE_VALUES.items()
        )
        return white_lead if turn == "w" else -white_lead


def openspiel(spec: str = "tic_tac_toe") -> Game:
    """Any game of OpenSpiel, such as chess or go(board_size=5).

    It needs the extra `openspiel`.
    """
    inner = _load(str(spec))
    is_chess = inner.get_type().short_name == "chess"
    has_chance = inner.get_type().chance_mode.name != "DETERMINISTIC"
    rules = (SpielChess if is_chess else SpielWithChance if has_chance else OpenSpiel)(inner)
    start = inner.new_initial_state()
    return Game(
        rules=as_rules(rules),
        start=State(SpielState(start, _owner(start, 0), False, 0)),
        notation=OwnNames(rules.names),
        evaluators={"material": SpielMaterial} if is_chess else {},
        move_numbers=max(inner.num_distinct_actions(), inner.max_chance_outcomes()),
        why_not_compilable="OpenSpiel's games are called through Python",
        picture=rules.picture,
    )


def _load(spec: str) -> SpielObject:
    try:
        import pyspiel
    except ImportError:
        raise InputError(
            Key("game"),
            '=openspiel needs OpenSpiel; in plylab\'s folder, run: pip install ".[openspiel]"',
        ) from None
    name, known = spec.partition("(")[0].strip(), pyspiel.registered_names()
    if name not in known:
        raise InputError(
            Key("game.spec"), f": unknown game {name!r}; did you mean {nearest(name, known)!r}?"
        )
    try:
        with _silenced():
            game = pyspiel.load_game(spec)
            start = game.new_initial_state()  # where some games first check their settings
            start.legal_actions()
    except (RuntimeError, ValueError, IndexError) as error:
        raise InputError(
            Key("game.spec"), f"={spec}: {' '.join(str(error).split())[:300]}"
        ) from None
    kind, kinds = game.get_type(), pyspiel.GameType
    faults = {
        "it is not for two players": game.num_players() != 2,
        "it is not zero-sum": kind.utility != kinds.Utility.ZERO_SUM,
        "it has chance that it does not declare with its probabilities": (
            kind.chance_mode == kinds.ChanceMode.SAMPLED_STOCHASTIC
            or (kind.chance_mode == kinds.ChanceMode.DETERMINISTIC and start.is_chance_node())
        ),
        "it has hidden information": kind.information != kinds.Information.PERFECT_INFORMATION,
        "its players do not take turns": kind.dynamics != kinds.Dynamics.SEQUENTIAL,
    }
    if reasons := [reason for reason, applies in faults.items() if applies]:
        raise InputError(Key("game.spec"), f"={spec} cannot be searched: {', and '.join(reasons)}")
    return game


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """Hide standard error, since OpenSpiel prints each error before it raises it."""
    sys.stderr.flush()
    saved, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(nowhere, 2)
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)
        os.close(nowhere)
