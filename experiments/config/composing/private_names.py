"""All that plylab uses of Hydra's and OmegaConf's insides, for Hydra 1.3 and 1.4 alike."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from hydra._internal.config_repository import ConfigRepository
from hydra._internal.defaults_list import create_defaults_list
from hydra.core.override_parser.overrides_parser import OverridesParser, create_functions
from hydra.core.override_parser.types import (
    ChoiceSweep,
    Glob,
    IntervalSweep,
    Override,
    OverrideType,
    QuotedString,
    RangeSweep,
    ValueType,
)
from hydra.plugins.config_source import ConfigResult
from omegaconf import Container, OmegaConf, grammar_parser
from omegaconf.grammar_visitor import GrammarVisitor

__all__ = ["ChoiceSweep", "ConfigResult", "Glob", "IntervalSweep", "QuotedString", "RangeSweep"]

#: An object of Hydra's or OmegaConf's, or a value that one of them has made.
HydraObject: TypeAlias = Any


class BareRepository(ConfigRepository):
    """A source of defaults lists that has no search path. A subclass finds the files."""

    def __init__(self) -> None:
        self.sources = []

    def result(
        self, config_path: str, entries: list[HydraObject], package: str | None
    ) -> ConfigResult:
        """Describe a file that has this defaults list, for `load_config` to return."""
        defaults = self._create_defaults_list(config_path, OmegaConf.create(entries))
        return ConfigResult("plylab", "", OmegaConf.create(), {"package": package}, defaults)

    def follow(self, root: str, overrides: list[Override]) -> list[tuple[str, str]]:
        """Return the path and package of each config that `root` comes to, in order."""
        found = create_defaults_list(self, root, overrides, False, False).defaults
        return [(str(entry.config_path), entry.package or "") for entry in found]


def group_override(key: str, option: str | None, is_listed: bool) -> Override:
    """Choose an option of `group` or `group@package`, or drop it with None."""
    group, _, package = key.partition("@")
    action = OverrideType.CHANGE if is_listed else OverrideType.ADD
    return Override(
        type=OverrideType.DEL if option is None else action,
        key_or_group=group,
        package=package or None,
        value_type=ValueType.ELEMENT,
        _value=option,
    )


def sweep_parser(functions: Mapping[str, Callable[..., object]]) -> Callable[[str], HydraObject]:
    """Return a parser of an override's value, in which these functions join or replace Hydra's."""
    known = create_functions()
    for name, function in functions.items():
        if name not in known.functions:
            known.register(name, function)
        known.functions[name] = function
    parser = OverridesParser(known)
    return lambda text: parser.parse_override(f"key={text}").value()


def parse_reference(text: str) -> object:
    return grammar_parser.parse(text)


def reference_value(
    parsed: object,
    look_up: Callable[[str], HydraObject],
    call: Callable[[str, Sequence[object]], object],
) -> HydraObject:
    """Evaluate a reference, with `look_up` for its keys and `call` for its resolvers."""
    visitor = GrammarVisitor(
        lambda key, _: look_up(getattr(key, "raw", key)),  # text before OmegaConf 2.4
        lambda name, args, args_str: call(name, args),
        memo=None,
    )
    return visitor.visit(parsed)


def place_in_root(config: Container) -> tuple[str, Container]:
    """Return the dotted key of a part of a config, and the whole config."""
    return config._get_full_key(""), config._get_root()
