"""One game in the terminal, between agents or people."""

import contextlib
import dataclasses
import io
import sys
import time
from pathlib import Path
from typing import Any

from analysis.replays.boards import Board
from analysis.replays.game_records import GameRecord, Turn, player_text
from experiments.cli.watching.screen import Screen, save
from experiments.config.single_trial import SingleGame
from experiments.execution.worker import MAX_GAME_PLIES, final_score, side_seeds
from experiments.progress import note, printable
from search import Agent, InputError
from search.games.contract import Game, Position
from search.players.judge import Judge
from search.players.searcher import Searcher
from search.settings import DEPTH_FIRST, has_budget
from search.validation import PluginError, nearest

#: An agent with no limit gets this long a move, if the end is more than so many nodes away.
FALLBACK_MS, PATIENCE_NODES = 200, 3 * 10**8
#: A position is small enough to solve, and so to mark mistakes in, within this many nodes.
JUDGE_NODES = 2 * 10**6
_INTERPRETED_SHARE = 1000  # of those counts
_USUAL = vars(Agent(deepening=False, ordering="none", table_mb=0))


class _Machine:
    def __init__(self, side: str, agent: Agent, game: Game, seed: int) -> None:
        self._side, self._agent, self._game, self._seed = side, agent, game, seed
        self._searcher = Searcher(agent, game)
        reason = self._searcher.why_interpreted
        if reason:
            note(f"note: the {side} runs interpreted: {reason}")
        if agent.algorithm in DEPTH_FIRST and not (agent.depth or has_budget(agent)):
            guard = PATIENCE_NODES // (_INTERPRETED_SHARE if reason else 1)
            self._searcher = Searcher(agent, game, guard=guard)

    def choose(self, position: Position, record: GameRecord) -> dict[str, Any] | None:
        result = self._searcher.search(position, self._seed)
        if result.stop == "guard":
            note(
                f"note: the {self._side} has no limit, and the end of the game is out of sight; "
                f"it plays on with {self._side}.time_ms={FALLBACK_MS}"
            )
            timed = dataclasses.replace(self._agent, time_ms=FALLBACK_MS, deepening=True)
            self._searcher, record.players[self._side] = (
                Searcher(timed, self._game),
                _described(timed),
            )
            result = self._searcher.search(position, self._seed)
        return vars(result)


class _Person:
    def __init__(self, side: str, game: Game) -> None:
        self._side, self._game = side, game
        if isinstance(sys.stdin, io.TextIOWrapper):
            with contextlib.suppress(io.UnsupportedOperation):  # once it has been read
                sys.stdin.reconfigure(errors="replace")

    def choose(self, position: Position, _: GameRecord) -> dict[str, Any] | None:
        """None if they quit."""
        legal = list(self._game.named_moves(position))
        while True:
            print(f"Your move ({self._side}): ", end="", file=sys.stderr, flush=True)
            line = sys.stdin.readline() if sys.stdin else ""
            if not (line and sys.stdin.isatty()):
                print(printable(line.strip()), file=sys.stderr)
            typed = line.strip().lstrip("\ufeff")
            alike = [name for name in legal if name.lower() == typed.lower()]
            if typed in legal or len(alike) == 1:
                return {"move": typed if typed in legal else alike[0]}
            if not line or typed.lower() in ("q", "quit", "exit"):
                return None
            fault = f"{typed!r} is not a legal move; did you mean {nearest(typed, legal)}? "
            note(f"{fault * (typed not in ('', '?'))}Type quit, or one of: {' '.join(legal)}")


def play(setup: SingleGame, html: Path | None, delay: float | None) -> None:
    game, screen, seeds = setup.game, Screen(), side_seeds(setup.seed)
    if delay is None:
        delay = 0.5 if sys.stdout.isatty() and None not in setup.agents.values() else 0
    record = GameRecord(
        title=" ".join(
            [game.name, *(f"{key}={it}" for key, it in game.settings.items() if it is not None)]
        ),
        players={side: _described(agent) for side, agent in setup.agents.items()},
        board=Board.of(
            {"game": game.name} | {f"game_{key}": it for key, it in game.settings.items()}
        ),
    )
    position = game.position(setup.position)
    with contextlib.redirect_stdout(sys.stderr):  # a plug-in may print
        players = {
            side: _Machine(side, agent, game, seeds[side]) if agent else _Person(side, game)
            for side, agent in setup.agents.items()
        }
        record.open_with(game.notation.names(game.start, position.moves))
        record.pictures = game.pictures(position.moves)
        screen.introduce(record, "agent")
        try:
            _play_out(setup, position, players, record, screen, delay)
        finally:  # on Ctrl-C and on a plug-in's error too
            if html:
                from analysis.report.viewer import viewer_page

                save(html, viewer_page([record]))
    screen.say((record.result, "bold"))


def _play_out(
    setup: SingleGame,
    position: Position,
    players: dict[str, _Machine | _Person],
    record: GameRecord,
    screen: Screen,
    delay: float,
) -> None:
    game, agent_to_move, judge = setup.game, True, None
    if setup.judge:
        is_slow = Searcher(Agent(algorithm="solve"), game).why_interpreted
        judge = Judge(game, JUDGE_NODES // (_INTERPRETED_SHARE if is_slow else 1))
    while (legal := game.named_moves(position)) and len(record.turns) < MAX_GAME_PLIES:
        side, began = "agent" if agent_to_move else "opponent", time.monotonic()
        if (choice := players[side].choose(position, record)) is None:
            return
        move = legal[choice["move"]]
        try:
            judgement = judge.judge(position, move)._asdict() if judge else {}
        except PluginError:
            raise
        except InputError:  # the game is too long for the solver
            judge, judgement = None, {}
        position = game.after(position, move)
        record.pictures += [game.picture(position)] * bool(record.pictures)
        record.turns.append(Turn.of(choice | judgement | {"side": side}))
        time.sleep(max(began + delay - time.monotonic(), 0))
        screen.turn(record, len(record.turns))
        agent_to_move ^= not game.rules.moved_again(position.state)
    if not legal:
        record.score = final_score(game, position, agent_to_move)


def _described(agent: Agent | None) -> str:
    if agent is None:
        return "human"
    settings = vars(agent) | {f"params_{name}": it for name, it in agent.params.items()}
    return player_text(settings | {"params": None}, _USUAL)
