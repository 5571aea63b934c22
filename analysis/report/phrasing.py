"""Word facts by templates, which are Python's format strings with a few more forms.

`{n:#pair}` gives `1 pair` or `2 pairs`, and `{axis:key}` a factor's config key. `{x:short}` has as
few digits as its size allows, and `{x:×.2f}` a sign before it. An interval comes with its ends. A
list is written `a, b and c`; or with `{xs:...1f}`, as a range from its least to its greatest.
"""

import string
from collections.abc import Callable, Iterable, Mapping
from typing import SupportsInt

from analysis.facts import Fact
from analysis.runs.factors import short_label
from analysis.stats.intervals import Interval, interval_text
from analysis.wording import key_of, listed, plural

_MEASURE_NAMES = {
    "seconds": "time",
    "depth": "depth reached",
    "mistake": "mistake rate",
    "solved": "share solved",
    "nodes_per_move": "nodes a move",
    "depth_per_move": "depth reached",
    "seconds_per_move": "time a move",
}


def measure_name(measure: str) -> str:
    """Name a measure as a sentence would, as in `nodes a move`."""
    plain = measure.removeprefix("opponent_")
    return "the opponent's " * (plain != measure) + _MEASURE_NAMES.get(plain, plain)


def short_number(value: float) -> str:
    """Write three digits, or a larger number whole."""
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:#.3g}".removesuffix(".")


_FORMS: dict[str, Callable[..., str]] = {
    "key": key_of,
    "measure": measure_name,
    "label": short_label,
    "short": short_number,
}


class _Formatter(string.Formatter):
    def format_field(self, value: object, form: str) -> str:
        if isinstance(value, list):
            if not form.startswith(".."):
                return listed((self.format_field(item, form) for item in value), most=6)
            ends = (self.format_field(end, form[2:]) for end in (min(value), max(value)))
            return " to ".join(dict.fromkeys(ends))
        if form.startswith("×"):
            return "×" + self.format_field(value, form[1:])
        if isinstance(value, Interval):
            return interval_text(value, lambda end: self.format_field(end, form), "95%: ")
        if form.startswith("#") and isinstance(value, SupportsInt):
            return plural(int(value), form[1:])
        return _FORMS[form](value) if form in _FORMS else format(value, form)


def filled(template: str, /, **numbers: object) -> str:
    """Fill in a template, which may use this module's forms."""
    return _Formatter().vformat(template, (), numbers)


def clauses(facts: Iterable[Fact], templates: Mapping[str, str]) -> str:
    """Word these facts, with a semicolon between them unless one leads into the next."""
    text = ""
    for kind, numbers in facts:
        if kind not in templates:
            raise LookupError(f"the fact {kind!r} has no words; add it to its claim's TEXT.clauses")
        text += "; " * bool(text and not text.endswith(" ")) + filled(templates[kind], **numbers)
    return text
