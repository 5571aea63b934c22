"""Set up a trial's game and players, and lay an error to the side that made it."""

import contextlib
from typing import NamedTuple

from experiments.planning.cell import Cell
from experiments.planning.trial_plan import Trial
from experiments.watchdog import Hung, hang_text
from search.agents.agent import make_player, seat_together
from search.agents.compiled_games import CompiledGames, can_play_compiled
from search.agents.judge import Judge, ValueCheck
from search.agents.searcher import Searcher
from search.catalog import algorithm_of, is_built_in
from search.games.contract import Game, Position
from search.jit.status import NotCompilable
from search.players.outside import OutsidePlayer
from search.players.player import Choice, Fault, Player
from search.players.random_mover import RandomMover
from search.plugins.errors import users_traceback
from search.plugins.sources import Plugin
from search.validation import PluginError


class Setup(NamedTuple):
    """The game, the players and the judge of one trial."""

    game: Game
    players: dict[str, "_Watched"]  # by side
    judge: Judge | None
    checks: dict[str, ValueCheck]  # for each side that has a recursive function of the user's
    compiled_games: CompiledGames | None  # if the players can play whole games compiled


class Setups:
    """It keeps a trial's players for the next trial, if that can use the same ones."""

    def __init__(self, hang_seconds: float) -> None:
        self._hang_seconds = hang_seconds
        self._players: list[Searcher | RandomMover | OutsidePlayer] = []
        self._setup: Setup | None = None
        self._made_for: str | None = None  # the identity of a cell
        self.at_work: str | None = None  # the side whose player is being made, or is choosing

    def set_up(self, trial: Trial) -> Setup:
        cell, setup, self.at_work = trial.cell, self._setup, None
        game = cell.game.build(trial.seed)
        if setup is None or trial.stops or not self._can_stay(cell, game is setup.game):
            self.close()
            setup = self._seated(trial, game)
            self._made_for = None if trial.stops else cell.identity  # a replay has its own stops
        elif game is not setup.game:
            for player in self._players:
                assert not isinstance(player, OutsidePlayer)
                player.move_to(game)
            if setup.compiled_games:
                setup.compiled_games.move_to(game)
            watched = {side: player._replace(game=game) for side, player in setup.players.items()}
            setup = setup._replace(game=game, players=watched, checks=_checks(cell, game))
        for player in self._players if cell.plugins else ():
            if isinstance(player, Searcher):
                player.machinery.kernel.forget()
        self._setup = setup
        return setup._replace(judge=Judge(game, cell.guard)) if cell.judge else setup

    def _can_stay(self, cell: Cell, is_same_game: bool) -> bool:
        """An interpreted plug-in may have a memory, which must not reach the next trial."""
        if cell.identity != self._made_for:
            return False
        if not is_same_game and (
            not is_built_in(cell.game.name) or any(agent.player for agent in cell.sides.values())
        ):
            return False
        return not (cell.plugins and any(player.why_interpreted for player in self._players))

    def _seated(self, trial: Trial, game: Game) -> Setup:
        cell, stops, watched = trial.cell, trial.stops or {}, {}
        for side, agent in cell.sides.items():
            self.at_work = side
            player = make_player(
                agent,
                game,
                guard=cell.guard,
                clock_stops=stops.get(side),
                hang_seconds=self._hang_seconds,
            )
            self._players.append(player)
            watched[side] = _Watched(player, side, self, game, cell.faults_forfeit)
        seat_together(self._players)
        self.at_work = compiled = None
        if cell.opponent and not cell.judge and can_play_compiled(game, self._players):
            with contextlib.suppress(NotCompilable):
                compiled = CompiledGames(game, self._players, cell.adjudication)
        return Setup(game, watched, None, _checks(cell, game), compiled)

    def close(self) -> None:
        for player in self._players:
            player.close()
        self._players, self._setup, self._made_for, self.at_work = [], None, None, None


def _checks(cell: Cell, game: Game) -> dict[str, ValueCheck]:
    sides = cell.sides.items() if cell.plugins else ()
    return {
        side: ValueCheck(agent, game)
        for side, agent in sides
        if isinstance(agent.algorithm, Plugin) and algorithm_of(agent).deepens
    }


class _Watched(NamedTuple):
    """This player notes when it is at work. If it `forfeits`, so do its plug-ins' errors."""

    player: Player
    side: str
    setups: Setups
    game: Game
    forfeits: bool

    def start_game(self, seed: int) -> None:
        self.setups.at_work = self.side
        self.player.start_game(seed)
        self.setups.at_work = None

    def choose(self, position: Position) -> Choice:
        self.setups.at_work = self.side
        try:
            choice = self.player.choose(position)
        except PluginError as error:
            if self.forfeits and not self.game.is_to_blame(error):
                raise Fault("crash", str(error), users_traceback(error)) from None
            raise
        except Hung as hang:
            if self.forfeits:
                raise Fault("timeout", hang_text(hang)) from None
            raise
        self.setups.at_work = None
        return choice

    def close(self) -> None:
        self.player.close()
