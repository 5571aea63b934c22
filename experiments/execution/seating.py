"""A trial's game and players are set up here, and an error is laid to the side that made it."""

from typing import NamedTuple

from experiments.execution.watchdog import Hung
from experiments.planning.trial_plan import Trial
from search.games.contract import Game, Position
from search.players.agent import make_player
from search.players.judge import Judge
from search.players.player import Choice, Fault, Player
from search.plugins.sources import users_line
from search.validation import PluginError


class Setup(NamedTuple):
    """These are the game, the players and the judge of one trial."""

    game: Game
    players: dict[str, Player]  # by side
    judge: Judge | None


class Seating:
    """It keeps a trial's players for the next trial, if that can use the same ones."""

    def __init__(self, hang_seconds: float) -> None:
        self._hang_seconds = hang_seconds
        self._players: dict[str, Player] = {}
        self._made_for: tuple[str, Game] | None = None
        self.at_work: str | None = None  # the side whose player is being made, or is choosing

    def set_up(self, trial: Trial) -> Setup:
        cell, stops = trial.cell, trial.stops or {}
        game = cell.game.build(trial.seed)
        # A plug-in may have a memory, and a replay has its own stops. Neither may reach the next.
        made_for = None if cell.plugins or stops else (cell.identity, game)
        if made_for is None or made_for != self._made_for:
            self.close()
            for side, agent in cell.sides.items():
                self.at_work = side
                player = make_player(
                    agent,
                    game,
                    guard=cell.guard,
                    clock_stops=stops.get(side),
                    hang_seconds=self._hang_seconds,
                )
                self._players[side] = _Watched(player, side, self, game, cell.faults_forfeit)
            self._made_for = made_for
        self.at_work = None
        return Setup(game, self._players, Judge(game, cell.guard) if cell.judge else None)

    def close(self) -> None:
        for player in self._players.values():
            player.close()
        self._players, self._made_for, self.at_work = {}, None, None


class _Watched(NamedTuple):
    """This player notes when it is at work. If it `forfeits`, so do its plug-ins' errors."""

    player: Player
    side: str
    seating: Seating
    game: Game
    forfeits: bool

    def start_game(self, seed: int) -> None:
        self.seating.at_work = self.side
        self.player.start_game(seed)
        self.seating.at_work = None

    def choose(self, position: Position) -> Choice:
        self.seating.at_work = self.side
        try:
            choice = self.player.choose(position)
        except PluginError as error:
            if self.forfeits and not self.game.is_to_blame(error):
                raise Fault("crash", str(error)) from None
            raise
        except Hung as hang:
            if self.forfeits:
                raise Fault("timeout", hang_text(hang)) from None
            raise
        self.seating.at_work = None
        return choice

    def close(self) -> None:
        self.player.close()


def hang_text(hang: Hung) -> str:
    return f"it hung, with {hang}{users_line(hang)}; see guard.hang_seconds"
