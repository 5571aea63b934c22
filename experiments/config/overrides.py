"""Overrides follow Hydra's grammar: `key=value`, `+key=value`, `++key=value` and `~key`."""

from collections.abc import Iterable, Mapping
from typing import Any

from experiments.config import values
from experiments.config.keys import STARTS, NotApplicable
from experiments.config.study_builder import StudyBuilder
from search import InputError
from search.validation import one_of


def parse_overrides(overrides: Iterable[str]) -> dict[str, Any]:
    """Return each key's text, or None for `~key`. The last of a repeated key wins, as in Hydra."""
    if isinstance(overrides, str):
        raise InputError(f"overrides must be a list, as in {overrides.split()}")
    parsed: dict[str, Any] = {}
    for override in overrides:
        key, equals, typed = override.partition("=")
        if key.startswith("~"):
            parsed[key[1:]] = None
        elif not (equals and key):
            raise InputError(
                f"{override!r} is not an override; write KEY=VALUE with no spaces, "
                "as in agent.depth=2,3,4"
            )
        elif "${" in typed:
            raise InputError(f"{override}: ${{...}} is not supported; write the value")
        else:
            parsed[key.lstrip("+").strip()] = typed
    check_one_start(parsed)
    return parsed


def check_one_start(settings: Mapping[str, Any]) -> None:
    given = [key for key in STARTS if settings.get(key) not in (None, "null")]
    if len(given) > 1:
        raise InputError(f"{' and '.join(given)} each say where to start; keep one")


def in_order(settings: Iterable[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """Put whole games and agents first, so that `game.rows=5 game=isolation` means what it says."""
    whole = ("game", "game.name", "agent", "opponent", "agents", "sprt")
    return sorted(
        settings, key=lambda item: not f".{item[0]}".endswith(tuple(f".{w}" for w in whole))
    )


def apply_overrides(builders: dict[str, StudyBuilder], overrides: Mapping[str, Any]) -> None:
    """Apply the overrides.

    `studies=A,B` keeps those studies alone, and `studies.NAME.key` sets one.

    Any other key sets each study that has a use for it.
    """
    if "studies" in overrides:
        names = values.axis("studies", overrides["studies"])
        for name in set(builders) - {
            one_of("studies", wanted, builders, "study") for wanted in names
        }:
            del builders[name]
    for key, typed in in_order(item for item in overrides.items() if item[0] != "studies"):
        chosen = list(builders.values())
        if key.startswith("studies."):
            name, _, key = key.removeprefix("studies.").partition(".")
            chosen = [builders[one_of("studies", name, builders, "study")]]
            if not key:
                if typed is not None or len(builders) == 1:
                    raise InputError(f"studies.{name} needs a key, as in studies.{name}.seed=1")
                del builders[name]
                continue
        refusals = []
        for builder in chosen:
            try:
                builder.assign(key, typed)
            except NotApplicable as refusal:
                refusals.append(refusal)
        if len(refusals) == len(chosen):
            raise refusals[0]
