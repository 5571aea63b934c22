"""A chess engine that speaks the Universal Chess Interface."""

import math
import re
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from search.games.contract import Position
from search.players.outside.engine import Engine
from search.players.player import Choice
from search.result import Iteration
from search.settings import Settings, is_timed
from search.validation import InputError, Key, flag, nearest, whole_number
from search.values import MAX_SCORE, WIN

_OPTION = re.compile(r"option\s+name\s+(?P<name>.+?)\s+type\s+(?P<type>\w+)(?P<rest>.*)")
#: With any of these, an engine's play varies from one run to the next.
_CHANCY_OPTIONS = ("skilllevel", "ucielo", "ucilimitstrength", "ownbook")


class _Identity(NamedTuple):
    name: str
    options: Mapping[str, re.Match[str]]


def _plain(name: str) -> str:
    """Names ignore case, and a key has underscores for their spaces."""
    return re.sub(r"[\s_]", "", name).lower()


def plays_by_chance(agent: Settings) -> bool:
    options = {_plain(name): value for name, value in agent.options.items()}
    return options.get("threads", 1) != 1 or any(name in options for name in _CHANCY_OPTIONS)


class UciEngine(Engine):
    @property
    def name(self) -> str:
        return str(self.process.facts.name)

    def _new_game(self, seed: int) -> None:
        if self.process.facts is None:
            identity = self._greet()
            for name, value in self.agent.options.items():
                self.process.send(_option_command(identity, name, value))
            self._check_strength_is_limited(identity)
            self.process.facts = identity
        self.process.send("ucinewgame")
        self._wait_until_ready()

    def _greet(self) -> _Identity:
        self.process.send("uci")
        name, options = "an engine with no name", {}
        for line in self._lines("uciok"):
            if line == "uciok":
                break
            if line.startswith("id name"):
                name = line.removeprefix("id name").strip()
            elif option := _OPTION.match(line):
                options[_plain(option["name"])] = option
        return _Identity(name, options)

    def _check_strength_is_limited(self, identity: _Identity) -> None:
        given = {_plain(name): name for name in self.agent.options}
        if "ucielo" in given and "ucilimitstrength" in identity.options.keys() - given:
            fault = " does nothing alone; also set "
            needed = Key("agent.options.UCI_LimitStrength")
            raise InputError(Key(f"agent.options.{given['ucielo']}"), fault, needed, "=true")

    def _wait_until_ready(self) -> None:
        self.process.send("isready")
        next(line for line in self._lines("readyok") if line == "readyok")

    def _choose(self, position: Position) -> Choice:
        # It sees repetitions only from the moves, so it is sent them all.
        start = f"fen {position.board}" if position.board else "startpos"
        moves = " ".join(self.game.names_in(position))
        self.process.send(f"position {start} moves {moves}" if moves else f"position {start}")
        self._wait_until_ready()
        search, began = _Search(), time.perf_counter()
        self.process.send(self._go())
        for line in self._lines("bestmove", on_the_clock=True):
            verb, *words = line.split() or [""]
            if verb == "bestmove":
                break
            if verb == "info":
                search.read(" ".join(words))
        seconds, legal = time.perf_counter() - began, self.game.named_moves(position)
        if (name := "".join(words[:1])).lower() not in legal:
            self.clock.charge(seconds)
            raise self._illegal(repr(name), position)
        return self._choice(position, legal[name.lower()], seconds, **search.told(self.agent))

    def _go(self) -> str:
        agent, clock = self.agent, self.clock
        limits = {"depth": agent.depth, "nodes": agent.nodes, "movetime": agent.time_ms}
        if clock.left < math.inf:  # a player knows only its own clock, so it is given as both
            limits |= dict.fromkeys(["wtime", "btime"], max(clock.left * 1e3, 1))
            limits |= dict.fromkeys(["winc", "binc"], agent.increment_ms)
        return " ".join(["go", *(f"{name} {int(own)}" for name, own in limits.items() if own)])


def _option_command(identity: _Identity, name: str, value: Any) -> str:
    """Engines ignore a bad option in silence, so each is checked against those advertised."""
    key = f"agent.options.{name}"
    if not (option := identity.options.get(_plain(name))):
        names = [own["name"].replace(" ", "_") for own in identity.options.values()]
        way_out = f"did you mean {nearest(name, names)}?" if names else "it has none"
        raise InputError(Key(key), f": {identity.name} has no such option; {way_out}")
    kind, rest = option["type"], option["rest"]
    if kind == "spin":
        ends = dict(re.findall(r"\b(min|max)\s+(-?[0-9]+)", rest))
        value = whole_number(
            key, value, int(ends.get("min", -(2**31))), int(ends.get("max", 2**31))
        )
    elif kind == "check":
        value = flag(key, value)
    elif kind == "combo":
        choices = {own.strip().lower(): own.strip() for own in re.split(r"\bvar\b", rest)[1:]}
        typed = (
            [("off", "false", "no"), ("on", "true", "yes")][value] if type(value) is bool else []
        )
        if not (meant := [own for own in (str(value).lower(), *typed) if own in choices]):
            raise InputError(Key(key), f"={value} must be one of {', '.join(choices.values())}")
        value = choices[meant[0]]
    elif kind == "button":
        raise InputError(Key(key), " is a button, and takes no value; drop it")
    if _plain(name) == "ucichess960" and value:
        raise InputError(Key(key), " changes how castling is written, and plylab plays plain chess")
    text = str(value).lower() if isinstance(value, bool) else value
    return f"setoption name {option['name']} value {text}"


class _Search:
    """It gathers what the `info` lines of one search say."""

    def __init__(self) -> None:
        self._nodes: int | None = None
        self._by_depth: dict[int, Iteration] = {}  # with the nodes and seconds so far
        self._last: dict[str, Any] = {}

    def read(self, info: str) -> None:
        info = info.partition("string")[0]
        numbers = re.findall(r"\b(depth|nodes|time|multipv|cp|mate) (-?[0-9]{1,15})\b", info)
        found = {name: int(number) for name, number in numbers}
        self._nodes = found.get("nodes", self._nodes)
        if "bound" in info or found.get("multipv", 1) != 1 or not found.keys() & {"cp", "mate"}:
            return
        told: dict[str, Any] = {"depth": found.get("depth", self._last.get("depth"))}
        if moves := found.get("mate"):
            plies = min(2 * abs(moves) - (moves > 0), MAX_SCORE)
            told |= {"value": math.copysign(WIN - plies, moves), "plies_to_end": plies}
            told["outcome"] = "win" if moves > 0 else "loss"
        elif "cp" in found:
            told["value"] = float(max(min(found["cp"], MAX_SCORE), -MAX_SCORE))
        line = re.search(r"\bpv((?: [a-h][1-8][a-h][1-8][qrbn]?)+)", info)
        self._last = told | {"pv": line[1].split() if line else []}
        if {"depth", "nodes"} <= found.keys():
            move, seconds = next(iter(self._last["pv"]), None), found.get("time", 0) / 1e3
            self._by_depth[found["depth"]] = Iteration(
                found["depth"], found["nodes"], move, told.get("value"), seconds, True
            )

    def told(self, agent: Settings) -> dict[str, Any]:
        reached = {
            "proven": "outcome" in self._last,
            "depth": (self._last.get("depth") or 0) >= (agent.depth or math.inf),
            "nodes": (self._nodes or 0) >= (agent.nodes or math.inf),
            "time": is_timed(agent),
        }
        iterations, nodes, seconds = [], 0, 0.0
        for so_far in self._by_depth.values():
            own = {"nodes": so_far.nodes - nodes, "seconds": so_far.seconds - seconds}
            iterations.append(so_far._replace(**own))  # type: ignore[arg-type]
            nodes, seconds = so_far.nodes, so_far.seconds
        stop = next((limit for limit, is_reached in reached.items() if is_reached), "player")
        return self._last | {"nodes": self._nodes, "stop": stop, "iterations": iterations}
