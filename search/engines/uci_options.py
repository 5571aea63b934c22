"""Check a UCI engine's options against those that it advertises, and tell what they amount to."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from search.validation import InputError, Key, flag, nearest, whole_number

OPTION = re.compile(r"option\s+name\s+(?P<name>.+?)\s+type\s+(?P<type>\w+)(?P<rest>.*)")
_THREADS = ("threads", "numberofthreads", "corethreads", "cores", "cpus", "maxcpus")
_OFF_UNLESS_SET = ("ownbook", "ucilimitstrength", "randomness")
_PLAIN_CHESS = {"ucivariant": ("chess", "standard", "normal"), "ucichess960": ("false",)}


class UciIdentity(NamedTuple):
    name: str
    options: Mapping[str, re.Match[str]]  # by `plain` name


def plain(name: str) -> str:
    """Names ignore case, and a key has underscores for their spaces."""
    return re.sub(r"[\s_]", "", name).lower()


def values_to_set(identity: UciIdentity, given: Mapping[str, object]) -> dict[str, str]:
    """Return the value of each option that is given, under the engine's own name for it."""
    values = dict(_checked(identity, name, value) for name, value in given.items())
    for name, value in _in_force(identity, values).items():
        if value.lower() not in (allowed := _PLAIN_CHESS.get(plain(name), (value.lower(),))):
            fault = f"={value} is not the plain chess that plylab plays; set it to {allowed[0]}"
            raise InputError(Key(f"agent.options.{_as_key(name)}"), fault)
    typed = {plain(name): name for name in given}
    if "ucielo" in typed and "ucilimitstrength" in identity.options.keys() - typed:
        fault, needed = " does nothing alone; also set ", Key("agent.options.UCI_LimitStrength")
        raise InputError(Key(f"agent.options.{typed['ucielo']}"), fault, needed, "=true")
    return values


def chance_in(identity: UciIdentity, values: Mapping[str, str]) -> tuple[str, ...]:
    """List the options, set or not, with which its play varies from one run to the next."""
    return tuple(
        f"{_as_key(name)}={value}"
        for name, value in _in_force(identity, values).items()
        if _brings_chance(plain(name), value.lower(), identity.options[plain(name)]["rest"])
    )


def _brings_chance(name: str, value: str, advertised: str) -> bool:
    if name in _THREADS:
        return value != "1"
    if name == "skilllevel":
        return value != dict(_ends(advertised)).get("max")
    return name in _OFF_UNLESS_SET and value not in ("false", "0")


def _in_force(identity: UciIdentity, values: Mapping[str, str]) -> dict[str, str]:
    defaults = {
        option["name"]: default[1]
        for option in identity.options.values()
        if (default := re.search(r"\bdefault\s+(\S+)", option["rest"]))
    }
    return defaults | dict(values)


def _as_key(name: str) -> str:
    return name.replace(" ", "_")


def _ends(advertised: str) -> list[tuple[str, str]]:
    return re.findall(r"\b(min|max)\s+(-?[0-9]+)", advertised)


def _checked(identity: UciIdentity, name: str, value: object) -> tuple[str, str]:
    """Engines ignore a bad option in silence, so each is checked against those advertised."""
    key = f"agent.options.{name}"
    if not (option := identity.options.get(plain(name))):
        names = [_as_key(other["name"]) for other in identity.options.values()]
        way_out = f"did you mean {nearest(name, names)}?" if names else "it has none"
        raise InputError(Key(key), f": {identity.name} has no such option; {way_out}")
    kind, rest = option["type"], option["rest"]
    if kind == "spin":
        ends = dict(_ends(rest))
        value = whole_number(
            key, value, int(ends.get("min", -(2**31))), int(ends.get("max", 2**31))
        )
    elif kind == "check":
        value = flag(key, value)
    elif kind == "combo":
        choices = {word.strip().lower(): word.strip() for word in re.split(r"\bvar\b", rest)[1:]}
        typed = (
            [("off", "false", "no"), ("on", "true", "yes")][value] if type(value) is bool else []
        )
        if not (meant := [word for word in (str(value).lower(), *typed) if word in choices]):
            raise InputError(Key(key), f"={value} must be one of {', '.join(choices.values())}")
        value = choices[meant[0]]
    elif kind == "button":
        raise InputError(Key(key), " is a button, and takes no value; drop it")
    return option["name"], str(value).lower() if isinstance(value, bool) else str(value)
