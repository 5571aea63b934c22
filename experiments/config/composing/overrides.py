"""Overrides follow Hydra's grammar: `key=value`, `+key=value`, `++key=value` and `~key`."""

from collections.abc import Collection, Iterable

from experiments.config.composing import values
from experiments.config.composing.yaml_trees import ConfigTree, ConfigValue
from experiments.config.keys import STARTS
from search import InputError
from search.validation import one_of


def parse_overrides(overrides: Iterable[str]) -> ConfigTree:
    """Return each key's text, or None for `~key`. The last of a repeated key wins, as in Hydra."""
    if isinstance(overrides, str):
        raise InputError(f"overrides must be a list, as in {overrides.split()}")
    parsed: ConfigTree = {}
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


def check_one_start(keys: ConfigTree) -> None:
    """Refuse keys that give more than one place to start from."""
    given = [key for key in STARTS if keys.get(key) not in (None, "null")]
    if len(given) > 1:
        fault = f"{' and '.join(given)} each say where to start; keep one, or set the other to null"
        raise InputError(fault)


def in_order(keys: Iterable[tuple[str, ConfigValue]]) -> list[tuple[str, ConfigValue]]:
    """Put whole games and agents first, so that `game.rows=5 game=isolation` means what it says."""
    whole = (".game", ".game.name", ".agent", ".opponent", ".agents", ".sprt")
    return sorted(keys, key=lambda item: not f".{item[0]}".endswith(whole))


def kept_studies(names: Collection[str], overrides: ConfigTree) -> list[str]:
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
