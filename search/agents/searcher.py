"""A searcher is the player that runs one of the algorithms, under its limits."""

import contextlib
import gc
from collections.abc import Callable, Iterable
from typing import NamedTuple

from search.agents.resolving import resolved
from search.algorithms.bound_kernel import BoundKernel
from search.algorithms.deepener import Deepener
from search.algorithms.driver import Answer, Root
from search.algorithms.extra_turns import Wrap
from search.catalog import algorithm_of, is_aided, make_evaluator
from search.game_types import Move
from search.games.contract import Game, Position
from search.hashing import scramble, shuffled
from search.players.game_clock import GameClock, Schedule
from search.players.player import Choice, seed_at
from search.players.results import choice_after_search, choice_without_search, iterations_of
from search.plugins.adapters import exercise
from search.plugins.compiling import PluginKernel, difference_at, is_plugged_in
from search.plugins.sources import looks_like_plugin
from search.result import Iteration
from search.runtime.budget import (
    INTERRUPTED,
    ClockStop,
    limit_reached,
    paused,
    seconds_used,
    set_limits,
    start_clock,
    watch_for_waits,
)
from search.runtime.meter import NO_LIMIT, LimitReached, Meter
from search.settings import MIN_TIME_MS, Settings, has_budget
from search.techniques.move_ordering import flags_of
from search.validation import InputError, PluginError

#: A watcher is told of each completed depth and its best line.
OnDepth = Callable[[Iteration, list[str]], None]


class Machinery(NamedTuple):
    kernel: BoundKernel
    deepener: Deepener | None  # if its algorithm deepens


class Searcher:
    """It does the set-up once, off the clock, for any number of searches, one at a time.

    `guard` stops a search that has no node or time limit of its own. `clock_stops` stand in for
    the clock: they say what it did to each of this player's searches before. With
    `on_depth` someone is watching, and their Ctrl-C gives the best move so far. `wrap` is for
    tracing.
    """

    def __init__(
        self,
        agent: Settings,
        game: Game,
        *,
        guard: int | None = None,
        clock_stops: Iterable[ClockStop] | None = None,
        on_depth: OnDepth | None = None,
        compiled: bool = True,
        wrap: Wrap | None = None,
    ) -> None:
        agent = resolved(agent, game)
        if adapt := algorithm_of(agent).adapt:
            agent = adapt(agent, game)
        self.agent, self.game, self.guard = agent, game, guard
        self._clock_stops = None if clock_stops is None else iter(clock_stops)
        self._on_depth, self._wrap = on_depth, wrap
        self._algorithm = algorithm = algorithm_of(agent)
        self._evaluator = make_evaluator(game, agent.evaluator, agent.params)
        self._is_users_algorithm = looks_like_plugin(agent.algorithm)
        parts = filter(is_plugged_in, (game.rules, self._evaluator))
        label = getattr(next(parts, None), "label", None)  # of the first that is a plug-in
        self._has_plugins = bool(algorithm.bind) or label is not None
        self._folder = None if label is None else label.folder
        self._memory = algorithm.new_memory(agent) if algorithm.new_memory else None
        self._schedule = Schedule(agent.schedule, game) if agent.game_time_ms else None
        self._aided = is_aided(agent)
        self.machinery = self._bound(self._aided, None if compiled else "it was asked for")
        self.has_searched = False
        self.start_game(0)

    @property
    def why_interpreted(self) -> str | None:
        return self.machinery.kernel.why_interpreted

    @property
    def is_replaying(self) -> bool:
        return self._clock_stops is not None

    def move_to(self, game: Game) -> None:
        """Play on another of a built-in game's seeded trees."""
        self.game = game
        self.machinery.kernel.move_to(game)
        self._schedule = self._schedule and Schedule(self.agent.schedule, game)

    def start_game(self, seed: int) -> None:
        self._seed, self.clock = seed, GameClock(self.agent)

    def choose(self, position: Position) -> Choice:
        """In a finished game there is no move, and the result is the game's."""
        # A replay that outlasts its record has gone astray, and may as well end soon.
        replay = None if self._clock_stops is None else next(self._clock_stops, ClockStop(1))
        moves = self.game.legal_moves(position)
        needs_seed = self._aided or self._is_users_algorithm or self.agent.ties == "random"
        key = seed_at(position, self._seed) if needs_seed else 0
        if not moves:
            return choice_without_search(
                self.game, self.agent, position, None, self.why_interpreted
            )
        if self.agent.ties == "random" and "ties" not in self._algorithm.ignores:
            moves = shuffled(moves, key)
        self.has_searched = True
        while True:
            try:
                found = self._search(self.machinery, position, moves, key, replay, self._on_depth)
                choice = choice_after_search(
                    self.machinery.kernel, self.agent, position, moves[0], *found
                )
                break
            except Exception as error:
                if not self._has_plugins:
                    raise
                self.machinery = self._after_plugin_failure(error, position, moves, key)
        if choice.result and replay is None:
            self.clock.charge(choice.result.seconds)
        return choice

    def close(self) -> None:
        """Its memory goes when it does, so there is nothing to give back."""

    def _bound(self, aided: bool, why_interpreted: str | None) -> Machinery:
        unbound = self._algorithm.chance_kernel if self.game.has_chance else self._algorithm.kernel
        assert unbound, "make_player gives the others a player of their own"
        bind = self._algorithm.bind or (PluginKernel if self._has_plugins else BoundKernel)
        kernel = bind(
            unbound,
            self.game,
            self._evaluator,
            self.agent,
            aided=aided,
            ordering=flags_of(str(self.agent.ordering), self._algorithm.full_ordering, self.game),
            memory=self._memory,
            why_interpreted=why_interpreted,
            wrap=self._wrap,
        )
        if not self._algorithm.deepens:
            return Machinery(kernel, None)
        kernel.meter.is_selective = self._algorithm.is_selective
        return Machinery(kernel, Deepener(kernel, self.agent, self._algorithm.null_windows))

    def _seconds_allowed(self, root: Position) -> float | None:
        limits = [] if self.agent.time_ms is None else [self.agent.time_ms / 1e3]
        if self._schedule:
            share = self._schedule.share_at(root)
            left, increment = self.clock.left, self.clock.increment
            allowed = share * left + (1 - share) * min(increment, left)  # which it then gets back
            limits.append(max(allowed, MIN_TIME_MS / 1e3))
        return min(limits, default=None)

    def _search(
        self,
        machinery: Machinery,
        root: Position,
        moves: list[Move],
        key: int,
        replay: ClockStop | None,
        on_depth: OnDepth | None = None,
    ) -> tuple[Answer, float | None, float | None]:
        """Return what was found, the seconds allowed, and those that a plug-in waited."""
        (kernel, deepener), allowed = machinery, self._seconds_allowed(root)
        meter = kernel.meter
        kernel.reset(root, moves, scramble(key))
        self.set_limits(meter, allowed, replay.nodes if replay else None)
        kernel.set_clock(allowed, replay)
        may_wait = self._has_plugins and not meter.compiled and self.agent.clock == "cpu"
        waits = watch_for_waits(meter, allowed) if may_wait else None

        def show_depth(found: Answer) -> None:
            assert on_depth
            with paused(meter, waits):
                on_depth(
                    iterations_of(found, self.game, root)[-1],
                    self.game.names(root.state, found.line),
                )

        # Each call of a plug-in would otherwise enter its folder, which costs more than most do.
        with self._folder if self._folder and not meter.compiled else contextlib.nullcontext():
            if deepener:
                found = deepener.search(root.state, show_depth if on_depth else None)
            else:
                found = self._drive(kernel, Root(root.state, moves), is_watched=bool(on_depth))
        if found.stop == INTERRUPTED:
            found.line = found.line or kernel.best_line[:1]
        return found, allowed, waits.seconds() if waits else None

    def set_limits(self, meter: Meter, seconds: float | None, replay_to: int | None) -> None:
        has_playouts = self._algorithm.needs_limit and self.agent.playouts
        guard = None if has_budget(self.agent) or has_playouts else self.guard
        set_limits(meter, self.agent.nodes, seconds, guard, replay_to)

    def _drive(self, kernel: BoundKernel, root: Root, is_watched: bool) -> Answer:
        assert self._algorithm.drive
        found, meter = Answer(), kernel.meter
        # A collection could eat a whole short limit. Only interpreted code can make cycles.
        if is_held := meter.compiled and gc.isenabled():
            gc.disable()
        start_clock(meter)
        try:
            self._algorithm.drive(kernel, self.agent, root, found)
        except LimitReached:
            found.stop = limit_reached(meter)
        except KeyboardInterrupt:
            if not is_watched:
                raise
            found.stop = INTERRUPTED
        finally:
            found.seconds = seconds_used(meter)
            if is_held:
                gc.enable()
        return found

    def _after_plugin_failure(
        self, error: Exception, root: Position, moves: list[Move], key: int
    ) -> Machinery:
        """Raise the plug-in's error with its position, or else fall back to the interpreter.

        Compiled code says little when it fails. So the interpreter is asked.
        """
        if isinstance(error, InputError) and not isinstance(error, PluginError):
            raise error
        position = root if self._is_users_algorithm else self._where_it_failed(root, moves, key)
        exercise(self.game, self._evaluator, position, with_children=self._aided)
        text = self.game.text_of(position)
        if self.why_interpreted:
            raise error.at(text) if isinstance(error, PluginError) else error
        return self._bound(self._aided, difference_at(text, error))

    def _where_it_failed(self, root: Position, moves: list[Move], key: int) -> Position:
        """An aided search visits the same nodes, and keeps its path."""
        tracker, position = self._bound(True, self.why_interpreted), root
        nodes = min(self.machinery.kernel.meter.nodes + 2000, NO_LIMIT)
        try:
            found, *_ = self._search(tracker, root, moves, key, ClockStop(nodes))
        except Exception:
            for move in tracker.kernel.path if tracker.kernel.meter.nodes else []:
                position = self.game.after(position, move)
            return position
        for move in found.line:  # the search was sound, so it may be a move's name that fails
            try:
                self.game.names(position.state, [move])
            except PluginError:
                return position
            position = self.game.after(position, move)
        return root
