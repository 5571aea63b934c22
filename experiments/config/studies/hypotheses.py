"""Read and check a config's `hypotheses`, with errors that name their lines."""

import contextlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path

from analysis.hypotheses.checks import Subject, check_hypothesis, check_study
from analysis.hypotheses.reading import MAX_HYPOTHESES, SELECTORS, HypothesisError, read_hypothesis
from analysis.row_types import Json
from experiments.config.composing import values
from experiments.config.composing.yaml_trees import ConfigValue, dotted, parse_yaml
from experiments.formats.text_files import located, origin_of, read_text
from search import InputError

SECTION = "hypotheses"
_NUMBERS = ("tolerance", "at_most", "at_least")


def is_hypothesis_key(key: str) -> bool:
    return key.partition(".")[0] == SECTION


class Hypotheses:
    """`fields` has the keys of each, by its name."""

    def __init__(self, keys: Iterable[tuple[str, ConfigValue]] = ()) -> None:
        """The `keys` are dotted, as overrides give them, and a later one wins."""
        self.fields: dict[str, dict[str, Json]] = {}
        #: These came with plylab, so a user's change to their study only drops them.
        self.packaged: set[str] = set()
        self._origins: dict[tuple[str, str], str] = {}
        for key, typed in keys:
            with located(origin_of(key)):
                self._assign(key, typed)
        if len(self.fields) > MAX_HYPOTHESES:
            raise InputError(f"there are over {MAX_HYPOTHESES} hypotheses")
        if len({name.lower() for name in self.fields}) < len(self.fields):
            raise InputError("two hypotheses have names that differ only in case; rename one")

    @classmethod
    def in_file(cls, path: Path) -> "Hypotheses":
        """Read those of any config, or of a file that has nothing else."""
        content = parse_yaml(read_text(path), str(path))
        if not isinstance(content, dict):
            return cls()
        return cls(dotted({key: content[key] for key in content if key == SECTION}))

    def _assign(self, key: str, typed: ConfigValue) -> None:
        _, name, field, inner = [*key.split(".", 3), "", "", ""][:4]
        if not field:
            if isinstance(typed, str) and typed.startswith("{"):  # on the command line
                for inner_key, item in dotted({key: parse_yaml(typed, None)}):
                    self._assign(inner_key, item)
            elif typed and typed != "null":
                example = "NAME: {study: play, measure: score, rises_with: agent.depth}"
                raise InputError(
                    f"{key} takes names and their keys, as in {SECTION}: {{{example}}}"
                )
            else:
                self.fields = {
                    old: fields for old, fields in self.fields.items() if name not in ("", old)
                }
            return
        self._origins.setdefault((name, ""), origin_of(key))
        self._origins[name, field] = origin_of(key)
        fields = self.fields.setdefault(name, {})
        if not inner:
            fields[field] = _plain(key, typed, is_number=field in _NUMBERS)
        elif field in SELECTORS:
            read = values.text if inner.endswith(("position", "positions")) else values.scalar
            items = [read(key, item) for item in values.axis(key, typed)]
            _mapping_in(fields, field)[inner] = values.as_written(items)
        elif inner.startswith("values."):
            figures = _mapping_in(_mapping_in(fields, field), "values")
            figures[inner.removeprefix("values.")] = values.scalar(key, typed)
        else:
            _mapping_in(fields, field)[inner] = _plain(key, typed, is_number=inner != "source")

    def about(self, kept: Collection[str], known: Collection[str]) -> "Hypotheses":
        """Check the form of each, and drop those whose study is known but was not kept."""
        for name, fields in list(self.fields.items()):
            with self._blaming(name):
                hypothesis = read_hypothesis(name, fields)
                if name not in self.packaged:
                    check_study(hypothesis, known)
            if fields["study"] not in kept:
                del self.fields[name]
        return self

    def add(self, others: "Hypotheses", study_names: Mapping[str, str]) -> None:
        """Take in the others. One whose study has gained a label gains it too."""
        for name, fields in others.fields.items():
            study = study_names[unlabelled := str(fields["study"])]
            labelled = name + study.removeprefix(unlabelled)
            self.fields[labelled] = fields | {"study": study}
            self.packaged |= {labelled} if name in others.packaged else set()
            self._origins |= {
                (labelled, field): origin
                for (owner, field), origin in others._origins.items()
                if owner == name
            }

    def check(self, name: str, study: Subject) -> None:
        with self._blaming(name):
            check_hypothesis(read_hypothesis(name, self.fields[name]), study)

    @contextlib.contextmanager
    def _blaming(self, name: str) -> Iterator[None]:
        try:
            yield
        except HypothesisError as error:
            origin = self._origins.get((name, error.field), self._origins[name, ""])
            raise InputError(str(error), origin=origin) from None


def _mapping_in(fields: dict[str, Json], name: str) -> dict[str, Json]:
    """Return the mapping under this name, which replaces any plain value there."""
    if not isinstance(mapping := fields.get(name), dict):
        mapping = fields[name] = {}
    return mapping


def _plain(key: str, typed: ConfigValue, is_number: bool) -> Json:
    if isinstance(typed, dict | list):
        if typed:
            raise InputError(f"{key} takes one value")
        return None
    return values.scalar(key, typed) if is_number or typed is None else str(typed)
