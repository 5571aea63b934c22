"""An agent is an algorithm, its limits and its evaluator. At a game, it becomes a player."""

import contextlib
import functools
import itertools
import math
import threading
import warnings
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass

from search.agents.player_kinds import kind_of
from search.agents.resolving import check_against_algorithm, resolved
from search.agents.searcher import OnDepth, Searcher
from search.algorithms.registry import ALGORITHMS
from search.catalog import MAX_SEED, algorithm_of, check_rules, is_built_in, make_evaluator
from search.engines.engine import Engine
from search.engines.gtp import GtpEngine
from search.engines.uci import UciEngine
from search.game_types import State
from search.games.contract import Game
from search.games.dice import after_rolls
from search.players.outside import OutsidePlayer
from search.players.player import Player, search_once
from search.players.random_mover import RandomMover
from search.plugins.classes.class_player import ClassPlayer
from search.plugins.definitions import plugin_from
from search.plugins.sources import as_plugin, looks_like_plugin
from search.result import SearchResult
from search.runtime.budget import ClockStop
from search.runtime.clock_faults import TICKS_A_LIMIT, cpu_tick_ms
from search.settings import PLUGIN_SETTINGS, Settings, is_timed
from search.validation import InputError, Key, whole_number

OUTSIDE_PLAYERS: dict[str, type[OutsidePlayer]] = {
    "class": ClassPlayer,
    "uci": UciEngine,
    "gtp": GtpEngine,
}
#: These may grow a large tree, which is not kept from one search to the next.
_GROWING_ALGORITHMS = [name for name, algorithm in ALGORITHMS.items() if algorithm.new_memory]


class InterpretedWarning(UserWarning):
    """A plug-in could not be compiled, and runs about a hundred times slower."""


@dataclass(frozen=True, kw_only=True)
class Agent(Settings):
    """A way to choose moves, such as `Agent(algorithm="minimax", depth=4)`.

    Each argument is a config's key `agent.NAME`. The first of `depth`, `nodes` and `time_ms` to be
    reached ends a search. With none of them, it goes on to the end of the game.
    """

    def __post_init__(self) -> None:
        for name in PLUGIN_SETTINGS:
            if callable(definition := getattr(self, name)):
                object.__setattr__(self, name, plugin_from(f"agent.{name}", definition))
        super().__post_init__()
        check_against_algorithm(self)

    def search(
        self, game: Game, position: str = "", *, state: State | None = None, seed: int = 0
    ) -> SearchResult:
        """Choose a move for the side whose turn it is, and return it with its value and cost.

        `position` is the moves played so far, such as `"a1b1"`, or a board such as a FEN. By
        default it is the start of the game. In its place you may give a `state` that came from
        this game's `start` and `play`, but not to a class or an engine. `seed` drives every
        random choice.
        """
        if not isinstance(game, Game):
            raise InputError(Key("game"), f"={game!r} must come from make_game")
        seed = whole_number("seed", seed, 0, MAX_SEED)
        if state is not None and (position or self.player):
            fault = (
                "a player needs the moves that led there" if self.player else "it has a position"
            )
            raise InputError(f"this search cannot be given a state, since {fault}; drop state=")
        root = game.position(position) if state is None else game.position_at(state)
        if game.has_chance and (rolled := after_rolls(game, root, seed)) is not root:
            way_out = f"add them to the position, as in {game.text_of(rolled)!r}"
            way_out = way_out if state is None else "play an outcome from game.chances first"
            raise InputError(f"dice are rolled here, so nobody has a move; {way_out}")
        if player := _reusable_player(self, game):
            result = search_once(player, root, seed)
        else:
            with contextlib.closing(_checked_player(self, game)) as player:
                result = search_once(player, root, seed)
        if result.why_interpreted and not game.why_interpreted:
            message = f"running interpreted: {result.why_interpreted}"
            warnings.warn(message, InterpretedWarning, stacklevel=2)
        for caution in clock_cautions(self, result.seconds_waited):
            warnings.warn(caution, stacklevel=2)
        return result


def _checked_player(agent: Agent, game: Game) -> Player:
    if algorithm_of(agent).needs_end or not searches(agent):
        make_evaluator(game, agent.evaluator, agent.params)  # wrong is wrong, used or not
    return make_player(agent, game, echo=True)


def _reusable_player(agent: Agent, game: Game) -> Player | None:
    """Setting up takes longer than a small search. A thread's players share its workspace."""
    may_grow = agent.algorithm in _GROWING_ALGORITHMS and not agent.playouts
    if agent.player or game.why_not_compilable or may_grow:
        return None
    names = (getattr(agent, name) for name in PLUGIN_SETTINGS)
    # A file that has been edited since gets a new token.
    files = [as_plugin("agent", name).code.token for name in names if looks_like_plugin(name)]
    setup = (repr(agent.params), repr(agent.options), threading.get_ident(), *files)
    player = _kept_player(agent, game, setup)
    if isinstance(player, Searcher) and (files or not is_built_in(game.name)):
        if player.why_interpreted and player.has_searched:  # and so it may remember something
            return None
        player.machinery.kernel.forget()
    return player


@functools.lru_cache(maxsize=16)
def _kept_player(agent: Agent, game: Game, _: Hashable) -> Player:
    return _checked_player(agent, game)


def clock_cautions(agent: Settings, seconds_waited: float | None = None) -> Iterator[str]:
    """Say where the CPU clock cannot do what the agent asks of it."""
    if seconds_waited:
        yield (
            f"a plug-in waited, or worked in another thread, for {seconds_waited:.3g} s that the "
            "CPU clock does not count; set agent.clock=wall"
        )
    if not is_timed(agent):
        return
    limit = min(filter(None, (agent.time_ms, agent.game_time_ms)))
    if agent.clock == "cpu" and (tick := cpu_tick_ms()) and limit < TICKS_A_LIMIT * tick:
        yield (
            f"this machine's CPU clock moves in ticks of {tick:g} ms, and cannot keep a limit of "
            f"{limit:g} ms; set agent.clock=wall, or limit agent.nodes"
        )


def searches(agent: Settings) -> bool:
    """Say whether plylab looks ahead for the agent, with its limits and its evaluator."""
    return algorithm_of(agent).kernel is not None


def make_player(
    agent: Settings,
    game: Game,
    *,
    guard: int | None = None,
    clock_stops: Iterable[ClockStop] | None = None,
    on_depth: OnDepth | None = None,
    hang_seconds: float = math.inf,
    echo: bool = False,
) -> Searcher | RandomMover | OutsidePlayer:
    """Return the player of these settings. `Searcher` and `OutsidePlayer` explain the options."""
    check_rules(game)
    if agent.player:
        agent = resolved(agent, game)
        return OUTSIDE_PLAYERS[kind_of(agent.player)](agent, game, hang_seconds, echo)
    if not searches(agent):
        return RandomMover(agent, game)
    return Searcher(agent, game, guard=guard, clock_stops=clock_stops, on_depth=on_depth)


def seat_together(players: Sequence[Player]) -> None:
    """Let an engine see the clock of its opponent in a game."""
    for player, opponent in itertools.permutations(players, 2):
        if isinstance(player, Engine) and isinstance(opponent, Searcher | OutsidePlayer):
            player.opponent = opponent
