"""This module reads the keys of a sequential test."""

from collections.abc import Mapping
from typing import Any

from analysis.stats.sprt import Sprt
from experiments.config import values
from experiments.config.keys import unknown_key
from search import InputError
from search.validation import Key, number

_RANGES = {"elo0": (-1000, 1000), "elo1": (-1000, 1000), "alpha": (1e-9, 0.4), "beta": (1e-9, 0.4)}


def with_setting(test: Sprt | None, setting: str, typed: Any) -> Sprt | None:
    """Return the test after `sprt=true`, `sprt=false`, `sprt={elo1: 20}` or `sprt.elo1=20`."""
    key = f"sprt.{setting}".rstrip(".")
    if setting and setting not in _RANGES:
        raise unknown_key(key)
    item, *more = values.axis(key, typed)
    if more:
        raise InputError(f"{key} takes one value: a test is chosen before its games are seen")
    if setting:
        value = number(key, values.scalar(key, item), *_RANGES[setting])
        return (test or Sprt())._replace(**{setting: value})
    if isinstance(item, Mapping):
        test = Sprt()
        for name, inner in item.items():
            test = with_setting(test, name, inner)
        return test
    if not isinstance(wanted := values.scalar(key, item), bool | None):
        raise InputError(f"sprt={item} must be true or false; or set sprt.elo0 and sprt.elo1")
    return (test or Sprt()) if wanted else None


def checked(test: Sprt | None) -> Sprt | None:
    if test and test.elo0 >= test.elo1:
        raise InputError(Key("sprt.elo0"), f"={test.elo0:g} must be below sprt.elo1={test.elo1:g}")
    return test
