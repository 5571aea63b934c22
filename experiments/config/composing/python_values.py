"""Turn a config that was built in Python into what a file would have given."""

import numbers
import os
from collections.abc import Callable, Mapping

import numpy as np
from omegaconf import Container, OmegaConf

from analysis.wording import setting_text
from experiments.config.composing.private_names import HydraObject, place_in_root
from experiments.config.composing.references import has_reference, renamed
from experiments.config.composing.sweep_grammar import MAX_AXIS
from experiments.config.composing.yaml_trees import (
    MAX_YAML_NESTING,
    ConfigTree,
    ConfigValue,
    check_items,
    dotted,
)
from experiments.config.keys import is_plylab_key
from search import Agent, InputError
from search.plugins.definitions import plugin_from
from search.plugins.sources import Plugin, in_place


class PythonValues:
    """It converts configs, and keeps the functions and classes in them as plug-ins."""

    def __init__(self) -> None:
        self.plugins: dict[str, Plugin] = {}
        #: If the config is a part of the caller's own, these are the other keys of that.
        self.outside: ConfigTree = {}
        self._prefix = ""
        self._clashing: list[str] = []  # those of them that have the name of one of plylab's

    def config(self, config: Mapping[str, object]) -> ConfigTree:
        prefix, root = place_in_root(config) if isinstance(config, Container) else ("", None)
        if prefix:
            whole: HydraObject = OmegaConf.to_container(root)
            self._prefix = f"{prefix}."
            every_key = dotted({str(key): value for key, value in whole.items()})
            others = {key: value for key, value in every_key if not key.startswith(self._prefix)}
            self._clashing = [key for key in others if is_plylab_key(key)]
            self.outside = {
                self._renamed(key): self._typed(key, value, 0) for key, value in others.items()
            }
        tree = self._typed("the config", config, 0)
        assert isinstance(tree, dict)
        check_items(tree, "the config")
        return tree

    def _typed(self, key: str, value: object, nesting: int) -> ConfigValue:
        if nesting > MAX_YAML_NESTING:
            raise InputError(f"{key} is nested more than {MAX_YAML_NESTING} deep")
        if isinstance(value, Container):  # unresolved, since a resolver could do anything
            value = OmegaConf.to_container(value, resolve=False)
        if isinstance(value, Agent):
            value = {
                name: item for name, item in vars(value).items() if item != getattr(Agent, name, {})
            }
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, Mapping):
            return {
                str(name): self._typed(str(name), item, nesting + 1) for name, item in value.items()
            }
        if isinstance(value, list | tuple | range):
            if len(value) > MAX_AXIS:
                raise InputError(f"{key} has more than {MAX_AXIS:,} values")
            return [self._typed(key, item, nesting + 1) for item in value]
        if isinstance(value, Plugin) or callable(value):
            return self._plugin_name(key, value)
        if has_reference(value):
            return renamed(value, self._renamed)
        if isinstance(value, str | numbers.Real | os.PathLike):
            return setting_text(value)
        if value is not None:
            raise InputError(
                f"{key} cannot be a {type(value).__name__}; give plain values or lists"
            )
        return None

    def _renamed(self, name: str) -> str:
        """A name counts from the top of the caller's config, as in OmegaConf, if it is there."""
        if any(f"{key}.".startswith(f"{name}.") for key in self._clashing):
            return f"outer.{name}"
        return name.removeprefix(self._prefix)

    def _plugin_name(self, key: str, definition: Plugin | Callable[..., object]) -> str:
        """Name the plug-in. Two different ones that share a name are numbered."""
        first = definition if isinstance(definition, Plugin) else plugin_from(key, definition)
        plugin, number = first, 1
        while self.plugins.setdefault(str(plugin), plugin).code.source != plugin.code.source:
            number += 1
            path = first.folder.path.with_stem(f"{first.folder.path.stem}_{number}")
            plugin = Plugin.of(f"{path.name}:{first.name}", in_place(path, first.code.source))
        return str(plugin)
