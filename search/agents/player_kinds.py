"""Tell the kinds of `agent.player` apart, and refuse settings that suit none."""

import dataclasses
from typing import TypeVar

from search.games.contract import Game
from search.plugins.classes.udacity import is_from_the_course
from search.plugins.sources import Plugin, looks_like_plugin, read_plugin
from search.settings import SETTINGS, Settings, in_use, is_timed
from search.validation import InputError, Key

AnySettings = TypeVar("AnySettings", bound=Settings)

#: Each protocol, and the games that it is for.
PROTOCOLS = {"uci": ("chess",), "gtp": ("go", "othello")}
#: Udacity's course gives an agent this long, and its agents deepen until the time is up.
UDACITY_MS = 150.0
_PLAYER = Key("agent.player")
_FOR_ALL = ("player", "depth", "nodes", "time_ms", "game_time_ms", "increment_ms", "margin_ms")


def is_engine(player: object) -> bool:
    """Say whether a value of `agent.player` is an engine's command."""
    return isinstance(player, str) and player[:4] in ("uci:", "gtp:")


def kind_of(player: object) -> str:
    """Return `class`, `uci` or `gtp`."""
    if is_engine(player):
        return str(player)[:3]
    if not looks_like_plugin(player):
        raise InputError(_PLAYER, f"={player} must be FILE.py:Class, uci:COMMAND or gtp:COMMAND")
    return "class"


def unused_settings(player: object) -> list[str]:
    """List the settings that only plylab's own search has a use for, as against this player."""
    usable = (*_FOR_ALL, "clock", *(() if is_engine(player) else ("evaluator", "playouts")))
    return [name for name in SETTINGS if name not in usable]


def check_player(agent: Settings) -> None:
    kind = kind_of(agent.player)
    for name in in_use(agent, unused_settings(agent.player)):
        raise InputError(Key(f"agent.{name}"), " is for plylab's own search, not for a player")
    if kind == "class":
        return
    if agent.clock != "wall":
        raise InputError(Key("agent.clock"), f"={agent.clock}: an engine keeps the wall clock")
    for name, value in agent.options.items():
        if not f"{name}{value}".isprintable():
            raise InputError(
                Key(f"agent.options.{name}"), " has a line break or other control in it"
            )
    unit, words = (1, "milliseconds") if kind == "uci" else (1000, "seconds, such as 1000")
    for name in ("time_ms", "game_time_ms", "increment_ms"):
        if (value := getattr(agent, name) or 0) % unit:
            raise InputError(Key(f"agent.{name}"), f"={value:g}: {kind} takes whole {words}")
    if kind == "uci" and not (agent.depth or agent.nodes or is_timed(agent)):
        limits = [Key("agent.depth"), ", ", Key("agent.nodes"), " or ", Key("agent.time_ms")]
        raise InputError(_PLAYER, f"={agent.player} would search for ever; set ", *limits)
    for name in ("depth", "nodes", "increment_ms") if kind == "gtp" else ():
        if getattr(agent, name):
            way_out = "set it to null, and limit the engine by a flag in its command"
            raise InputError(Key(f"agent.{name}"), f" cannot be passed on by gtp; {way_out}")
    if kind == "gtp" and agent.time_ms and agent.game_time_ms:
        raise InputError(
            Key("agent.time_ms"), " and a game's clock cannot both be passed on by gtp"
        )


def fitted_to_game(agent: AnySettings, game: Game) -> AnySettings:
    if (kind := kind_of(agent.player)) in PROTOCOLS:
        if game.name not in PROTOCOLS[kind]:
            games = " or ".join(PROTOCOLS[kind])
            raise InputError(_PLAYER, f"={agent.player}: {kind} is for {games}, not {game.name}")
        if game.settings.get("rows") != game.settings.get("cols"):
            raise InputError(_PLAYER, f"={agent.player}: gtp needs a square board")
        return agent
    plugin = agent.player
    if not isinstance(plugin, Plugin):
        plugin = read_plugin(_PLAYER, str(plugin), is_player=True)
    is_udacitys = game.name == "isolation" and is_from_the_course(plugin)
    time_ms = UDACITY_MS if is_udacitys and not is_timed(agent) else agent.time_ms
    return dataclasses.replace(agent, player=plugin, time_ms=time_ms)
