"""A chess engine that speaks the Universal Chess Interface."""

import math
import time
from operator import attrgetter

from search.engines.engine import Engine
from search.engines.uci_options import OPTION, UciIdentity, chance_in, plain, values_to_set
from search.engines.uci_reports import GoLimits, Reports
from search.games.contract import Position
from search.players.player import Choice, Fault
from search.settings import is_timed
from search.validation import InputError, Key

#: Limits are tried here, which is in no book and has no forced line.
_QUIET_OPENING = "a2a3 h7h6 h2h3 a7a6"
#: For each limit: the most that is asked for in that trial, and the share of it that must be used.
_TRIED_AT = {"nodes": (20_000, 1 / 20), "depth": (4, 1 / 2)}
#: An engine that has found a mate may count up to any depth, but it does so at once.
_SECONDS_PAST_A_LIMIT = 1.0


class UciEngine(Engine):
    """The engine is sent the whole game before each of its moves."""

    @property
    def name(self) -> str:
        return self._identity.name

    def _new_game(self, seed: int) -> None:
        identity = self.process.facts
        if not isinstance(identity, UciIdentity):  # so the process is new
            identity = self._greet()
            for name, value in values_to_set(identity, self.agent.options).items():
                self.process.send(f"setoption name {name} value {value}")
            self.process.facts = identity
        self._identity = identity
        self.process.send("ucinewgame")
        self._wait_until_ready()

    def _forgets(self) -> bool:
        """Glaurung's and Toga's counts still depend on earlier games after `ucinewgame`.

        That is lost in the noise of a clock, and Stockfish, which is slow to start, clears all.
        """
        return is_timed(self.agent) or "Stockfish" in self.name

    def _greet(self) -> UciIdentity:
        self.process.send("uci")
        name, options = "an engine with no name", {}
        for line in self._lines("uciok"):
            if line == "uciok":
                break
            if line.startswith("id name"):
                name = line.removeprefix("id name").strip()
            elif option := OPTION.match(line):
                options[plain(option["name"])] = option
        return UciIdentity(name, options)

    def _wait_until_ready(self) -> None:
        self.process.send("isready")
        next(line for line in self._lines("readyok") if line == "readyok")

    def _examine(self) -> tuple[str, ...]:
        identity = self._identity
        for limit in (limit for limit in _TRIED_AT if getattr(self.agent, limit)):
            if fault := self._how_it_ignores(limit):
                way_out = "drop it, and use another limit"
                raise InputError(
                    Key(f"agent.{limit}"), f": {identity.name} ignores this: {fault}; {way_out}"
                )
        return chance_in(identity, values_to_set(identity, self.agent.options))

    def _how_it_ignores(self, limit: str) -> str | None:
        """Search under this limit alone. The process is then ended, since it is no longer fresh."""
        most, least_share = _TRIED_AT[limit]
        asked = min(getattr(self.agent, limit), most)
        reports = Reports(GoLimits(nodes=asked) if limit == "nodes" else GoLimits(depth=asked))
        self.start_game(0)
        try:
            self._search(self.game.position(_QUIET_OPENING), f"go {limit} {asked}", reports, False)
        except Fault as fault:  # any other kind will show in its games
            return f"asked for {asked:,}, {fault}" if fault.kind == "timeout" else None
        finally:
            self._end_process()
        used = getattr(reports, limit)
        if used is not None and (used < least_share * asked or reports.limit_far_exceeded()):
            return f"asked for {asked:,}, it reported {used:,}"
        return None

    def _choose(self, position: Position) -> Choice:
        agent = self.agent
        reports = Reports(
            GoLimits(agent.depth, agent.nodes, agent.time_ms, bool(agent.game_time_ms))
        )
        name, seconds = self._search(position, self._go(position), reports, True)
        if name.lower() not in (legal := self.game.named_moves(position)):
            self.clock.charge(seconds)
            raise self._illegal(repr(name), position)
        told = reports.fields(name.lower(), seconds)
        return self._choice(position, legal[name.lower()], seconds, **told)

    def _search(
        self, position: Position, go: str, reports: Reports, on_the_clock: bool
    ) -> tuple[str, float]:
        """Return the move that it names, and the seconds that it took."""
        # It sees repetitions only from the moves, so it is sent them all.
        start = f"fen {position.board}" if position.board else "startpos"
        moves = " ".join(self.game.names_in(position))
        self.process.send(f"position {start} moves {moves}" if moves else f"position {start}")
        self._wait_until_ready()
        began, past_since = time.perf_counter(), math.inf
        self.process.send(go)
        for line in self._lines("bestmove", on_the_clock=on_the_clock):
            verb, *words = line.split() or [""]
            if verb == "bestmove":
                break
            if verb == "info":
                reports.read(" ".join(words))
            if limit := reports.limit_far_exceeded():
                past_since = min(past_since, now := time.perf_counter())
                if now - past_since > _SECONDS_PAST_A_LIMIT:
                    used = f"{limit} {getattr(reports, limit):,}"
                    raise Fault("timeout", f"it was still searching at {used}, far past its limit")
        return "".join(words[:1]), time.perf_counter() - began

    def _go(self, position: Position) -> str:
        agent = self.agent
        limits = {"depth": agent.depth, "nodes": agent.nodes, "movetime": agent.time_ms}
        if agent.game_time_ms:  # else even the opponent's clock would make it budget its time
            # Some engines need both clocks, so its own stands in for an opponent that has none.
            theirs = self.opponent.clock if self.opponent else self.clock
            clocks = [self.clock, theirs if theirs.left < math.inf else self.clock]
            is_white = attrgetter("board.white_to_move")(position.state)
            white, black = clocks if is_white else clocks[::-1]
            limits |= {"wtime": max(white.left * 1e3, 1), "btime": max(black.left * 1e3, 1)}
            limits |= {"winc": round(white.increment * 1e3), "binc": round(black.increment * 1e3)}
        return " ".join(
            ["go", *(f"{name} {int(amount)}" for name, amount in limits.items() if amount)]
        )
