"""`plylab play` shows one game in the terminal, between agents or people."""

import contextlib
import dataclasses
import sys
import time
from pathlib import Path

from analysis.replays.game_records import DICE, GameRecord, Turn, ending_text
from analysis.row_types import Row
from analysis.runs.manifest import factor_defaults
from analysis.wording import SIDES, player_text
from experiments.cli.screen import Screen, save
from experiments.cli.watching.person import Person
from experiments.config.studies.single_trial import SingleGame
from experiments.illustration import Illustrator
from experiments.planning.cell import agent_factors
from experiments.planning.traits import declared_traits
from experiments.planning.trial_plan import side_seeds
from experiments.progress import note
from experiments.storage.manifest import settings_table
from search import Agent, InputError
from search.agents.agent import make_player, seat_together
from search.agents.judge import Judge
from search.agents.searcher import Searcher
from search.algorithms.chance import LineTooLong
from search.catalog import algorithm_of
from search.games.contract import Game, Position
from search.games.dice import dice_seed
from search.players.player import Choice, Player
from search.players.python_games import Seat, play_game
from search.settings import has_budget
from search.validation import PluginError

#: An agent with no limit gets this long a move, if the end is more than so many nodes away.
FALLBACK_MS, PATIENCE_NODES = 200, 3 * 10**8
#: A position is small enough to solve, and so to mark mistakes in, within this many nodes.
JUDGE_NODES = 2 * 10**6
_INTERPRETED_SHARE = 1000  # of those counts


def play(setup: SingleGame, html: Path | None, delay: float | None) -> None:
    """Play the game, and show each move at least `delay` seconds after the last."""
    game, screen, seeds = setup.game, Screen(), side_seeds(setup.seed)
    if delay is None:
        delay = 0.5 if sys.stdout.isatty() and None not in setup.agents.values() else 0
    keys = [f"{key}={value}" for key, value in game.settings.items() if value not in (None, ())]
    opening = game.position(setup.position)
    with contextlib.redirect_stdout(sys.stderr), contextlib.ExitStack() as stack:
        # From here on a plug-in may print, and that is no result.
        illustrator = Illustrator(game, opening, agent_moves_first=True)
        record = GameRecord(
            title=" ".join([game.name, *keys]),
            players={side: _described(agent, side) for side, agent in setup.agents.items()},
            illustration=illustrator.illustration,
        )
        seats = []
        for side, agent in setup.agents.items():
            player = stack.enter_context(contextlib.closing(_player(side, agent, game, record)))
            seats.append(Seat(player, seeds[side]))
        seat_together([seat.player for seat in seats])
        screen.introduce(record)
        if html:  # on Ctrl-C and on a plug-in's error too
            stack.callback(_save_page, html, record)
        commentary = _Commentary(setup, record, illustrator, screen, delay)
        dice, on_roll = dice_seed(setup.seed), commentary.on_roll
        outcome = play_game(game, opening, seats, commentary.on_choice, dice=dice, on_roll=on_roll)
        record.score = outcome.score
        record.ending = ending_text(
            {
                "ending": outcome.ending,
                "fault_side": SIDES[outcome.score == 1],
                "fault": outcome.fault and outcome.fault.kind,
                "fault_detail": outcome.fault,
            }
        )
    screen.say((record.result, "bold"))


def _player(side: str, agent: Agent | None, game: Game, record: GameRecord) -> Player:
    if agent is None:
        return Person(side, game)
    player = make_player(agent, game, echo=True)
    if player.why_interpreted:
        note(f"note: the {side} runs interpreted: {player.why_interpreted}")
    is_unlimited = algorithm_of(agent).deepens and not (agent.depth or has_budget(agent))
    if is_unlimited and isinstance(player, Searcher):
        return _Impatient(side, agent, player, record)
    return player


def _affordable(nodes: int, searcher: Searcher) -> int:
    return nodes // _INTERPRETED_SHARE if searcher.why_interpreted else nodes


class _Impatient:
    """This player searches to the end of the game, or takes a clock once that proves too far."""

    def __init__(self, side: str, agent: Agent, searcher: Searcher, record: GameRecord) -> None:
        self._side, self._agent, self._searcher, self._record = side, agent, searcher, record
        searcher.guard = _affordable(PATIENCE_NODES, searcher)

    def start_game(self, seed: int) -> None:
        self._seed = seed
        self._searcher.start_game(seed)

    def choose(self, position: Position) -> Choice:
        with contextlib.suppress(LineTooLong):
            if (choice := self._searcher.choose(position)).move is not None:
                return choice
        note(
            f"note: the {self._side} has no limit, and the end of the game is out of sight; "
            f"it plays on with {self._side}.time_ms={FALLBACK_MS}"
        )
        timed = dataclasses.replace(self._agent, time_ms=FALLBACK_MS, deepening=True)
        self._record.players[self._side] = _described(timed, self._side)
        self._searcher = Searcher(timed, self._searcher.game)
        self._searcher.start_game(self._seed)
        return self._searcher.choose(position)

    def close(self) -> None:
        self._searcher.close()


class _Commentary:
    """It judges, records and shows each move, at least `delay` seconds after the last."""

    def __init__(
        self,
        setup: SingleGame,
        record: GameRecord,
        illustrator: Illustrator,
        screen: Screen,
        delay: float,
    ) -> None:
        self._game, self._record, self._illustrator = setup.game, record, illustrator
        self._screen, self._delay = screen, delay
        self._judge = Judge(setup.game, None) if setup.judge else None
        if self._judge:
            self._judge.solver.guard = _affordable(JUDGE_NODES, self._judge.solver)
        self._last_shown = time.monotonic()

    def on_choice(self, seat: int, position: Position, choice: Choice) -> None:
        if choice.move is None:
            return
        names = {move: name for name, move in self._game.named_moves(position).items()}
        fields = {"move": names[choice.move], "side": SIDES[seat]}
        if choice.result:
            fields |= vars(choice.result)
        judgement = self._judgement(position, choice.move)
        self._show(Turn.of({**fields, **judgement}, self._game.has_chance), position, choice.move)

    def on_roll(self, position: Position, outcome: int) -> None:
        self._show(Turn(self._game.names(position.state, [outcome])[0], DICE), position, outcome)

    def _show(self, turn: Turn, position: Position, move: int) -> None:
        self._record.chosen.append(turn)
        self._illustrator.play(move)
        time.sleep(max(self._last_shown + self._delay - time.monotonic(), 0))
        self._screen.turn(self._record, turn, len(position.moves) + 1)
        self._last_shown = time.monotonic()

    def _judgement(self, position: Position, move: int) -> Row:
        try:
            return self._judge.judge(position, move)._asdict() if self._judge else {}
        except PluginError:
            raise
        except InputError:  # the game is too long for the solver
            self._judge = None
            return {}


def _save_page(path: Path, record: GameRecord) -> None:
    from analysis.report.viewer import viewer_page

    save(path, viewer_page([record]))


def _described(agent: Agent | None, side: str) -> str:
    if agent is None:
        return "human"
    defaults = factor_defaults({"settings": settings_table()})
    factors = agent_factors(side, agent)
    return player_text(factors, side, defaults, declared_traits().ignored(factors, side))
