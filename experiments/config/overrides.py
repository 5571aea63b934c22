"""Overrides follow Hydra's grammar: `key=value`, `+key=value`, `++key=value` and `~key`."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from experiments.config import values
from experiments.config.files import Text, located, origin_of
from experiments.config.keys import STARTS, NotApplicable, unknown_key
from experiments.config.scope import Scope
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


def apply_overrides(
    builders: Mapping[str, StudyBuilder], overrides: Mapping[str, Any], scope: Scope
) -> dict[str, NotApplicable]:
    """Set each key in each study that has a use for it. `studies.NAME.key` sets one study.

    Return the refusal of each key that none has a use for.
    """
    unused = {}
    for key, typed in in_order(overrides.items()):
        chosen, own_key = list(builders.values()), key
        if key.partition(".")[0] == "studies":
            name, _, inner = key.removeprefix("studies.").partition(".")
            if not inner or name not in builders:
                continue
            chosen, own_key = [builders[name]], Text.in_place_of(key, inner)
        typed, refusals = scope.prepared(key, typed), []
        for builder in chosen:
            try:
                builder.assign(own_key, typed)
            except NotApplicable as refusal:
                refusals.append(refusal)
        if refusals and len(refusals) == len(chosen):
            unused[key] = refusals[0]
    return unused


def check_variables(builders: Iterable[StudyBuilder], is_referenced: Callable[[str], bool]) -> None:
    """Refuse a key that is not plylab's and that no reference names, since it is misspelt."""
    for key in (key for builder in builders for key in builder.variables):
        if not is_referenced(key):
            with located(origin_of(key)):
                raise unknown_key(key)
