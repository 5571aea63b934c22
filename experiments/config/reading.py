"""While a study's keys are read, this remembers where each came from and finds its plug-ins."""

import contextlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from experiments.config.files import located, origin_of
from search import InputError
from search.plugins.sources import Plugin
from search.validation import Key


class Reading:
    """`saved_plugins` says where a run keeps its copy of each plug-in's file."""

    def __init__(self, saved_plugins: Mapping[str, Path] | None = None, trust: bool = True) -> None:
        self._saved_plugins, self._trust = saved_plugins or {}, trust
        self.folder = Path()  # from which relative paths start
        self.study_origin = ""
        self._origins: dict[str, str] = {}

    def setting(self, key: str, typed_key: str) -> contextlib.AbstractContextManager[None]:
        """Note the line on which `key` is set, and give it to any error in its values."""
        self._origins[key] = origin_of(typed_key)
        return located(self._origins[key])

    @contextlib.contextmanager
    def blaming_keys(self) -> Iterator[None]:
        """Give an error the line that set its key, or else the study's."""
        try:
            yield
        except InputError as error:
            raise error.placed_at(self._origins.get(error.key or "", self.study_origin)) from None

    def plugin(self, key: str, spec: str) -> Plugin:
        file = spec.rpartition(":")[0]
        if not self._trust:
            raise InputError(
                Key(key),
                f"={spec} is code from the run's author; read it in the run's plugins folder, "
                "and add --trust to run it",
            )
        path = self._saved_plugins.get(file) or self.folder / Path(file).expanduser()
        return Plugin.read(key, str(spec), path)
