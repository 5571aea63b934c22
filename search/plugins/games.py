"""Make a `Game` of a user's class."""

import functools
import inspect
from collections.abc import Callable

from search.games.contract import Game, as_rules, zero
from search.games.notation import OwnNames
from search.plugins.adapters import (
    MOVE_NUMBERS,
    PluginRules,
    RulesWithExtraTurns,
    call_plugin,
    evaluator_builder,
)
from search.plugins.chance_adapter import RulesWithChance
from search.plugins.jit.ownership import signature_of
from search.plugins.sources import Plugin
from search.validation import InputError, Key

REQUIRED_METHODS = ("start", "moves", "play", "is_over", "result")


def game_builder(plugin: Plugin) -> Callable[..., Game]:
    """Return a builder whose signature is that of the user's class."""
    cls = plugin.load()
    missing = [name for name in REQUIRED_METHODS if not callable(getattr(cls, name, None))]
    if missing or not inspect.isclass(cls):
        raise InputError(
            Key("game"),
            f"={plugin} must be a class with the methods {', '.join(REQUIRED_METHODS)}; "
            f"it lacks {', '.join(missing) or 'a class statement'}",
        )
    label, has_extra_turns = plugin.label(f"game {plugin}"), hasattr(cls, "moved_again")
    if has_extra_turns and hasattr(cls, "safe_moves"):
        raise InputError(f"{label} has moved_again, and safe_moves needs turns that alternate")
    adapter = RulesWithExtraTurns if has_extra_turns else PluginRules
    if callable(getattr(cls, "chances", None)):
        if not has_extra_turns:
            raise InputError(
                f"{label} has chances, and so needs moved_again(state), which says whether the "
                "state before belonged to the same side. A roll belongs to the side that rolls"
            )
        adapter = RulesWithChance

    def build(**settings: object) -> Game:
        rules = adapter(label, call_plugin(label, functools.partial(cls, **settings)), build)
        scores = {"score": evaluator_builder(label, cls.score)} if hasattr(cls, "score") else {}
        return Game(
            rules=as_rules(rules),
            start=rules.start(),
            notation=OwnNames(rules.names),
            evaluators={**scores, "zero": zero},
            move_numbers=2 * MOVE_NUMBERS,
            ranks_moves=hasattr(cls, "priority"),
            picture=rules.picture,
        )

    vars(build)["__signature__"] = signature_of(cls)
    return build
