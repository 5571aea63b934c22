"""Overrides follow Hydra's grammar: `key=value`, `+key=value`, `++key=value` and `~key`."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from experiments.config.composing import values
from experiments.config.keys import STARTS
from search import InputError
from search.validation import one_of


def parse_overrides(overrides: Iterable[str]) -> dict[str, Any]:
    """Return each key's text, or None for `~key`. The last of a repeated key wins, as in Hydra."""
    if isinstance(overrides, str):
        raise InputError(f"overrides must be a list, as in {overrides.split()}")
    parsed: dict[str, Any] = {}
    for override in overrides:
        key, equals, typed = override.partition("=")
        key = key.replace("agent@opponent", "opponent")
        if key.startswith("~"):
            parsed[key[1:]] = None
        elif not (equals and key):
            raise InputError(
                f"{override!r} is not an override; write KEY=VALUE with no spaces, "
                "as in agent.depth=2,3,4"
            )
        else:
            parsed[key.lstrip("+").strip()] = typed
    check_one_start(parsed)
    return parsed


def check_one_start(settings: Mapping[str, Any]) -> None:
    given = [key for key in STARTS if settings.get(key) not in (None, "null")]
    if len(given) > 1:
        fault = f"{' and '.join(given)} each say where to start; keep one, or set the other to null"
        raise InputError(fault)


def in_order(settings: Iterable[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """Put whole games and agents first, so that `game.rows=5 game=isolation` means what it says."""
    whole = ("game", "game.name", "agent", "opponent", "agents", "sprt")
    return sorted(
        settings, key=lambda item: not f".{item[0]}".endswith(tuple(f".{w}" for w in whole))
    )


def kept_studies(names: Collection[str], overrides: Mapping[str, Any]) -> list[str]:
    """Return the studies that `studies=A,B` and `~studies.C` leave."""
    kept = list(names)
    if "studies" in overrides:
        wanted = values.axis("studies", overrides["studies"], kept)
        chosen = {one_of("studies", name, kept, "study") for name in wanted}
        kept = [name for name in kept if name in chosen]
    for key, typed in overrides.items():
        section, _, name = key.partition(".")
        if section == "studies" and name:
            name, _, inner = name.partition(".")
            one_of("studies", name, kept, "study")
            if not inner and (typed is not None or len(kept) == 1):
                raise InputError(f"studies.{name} needs a key, as in studies.{name}.seed=1")
            if not inner:
                kept.remove(name)
    return kept
