"""Fill in the pages' templates, and escape every value."""

import functools
import re
from collections.abc import Callable, Mapping
from pathlib import Path

import jinja2

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


def _without_controls(value: object) -> object:
    """HTML has no escape for most control characters, so they become spaces."""
    return type(value)(_CONTROLS.sub(" ", value)) if isinstance(value, str) else value


def render(
    template: str, filters: Mapping[str, Callable[..., object]] | None = None, /, **content: object
) -> str:
    """Fill in a file of `templates/`, which may use these further `filters`."""
    templates = _environment(filters) if filters else _plain_environment()
    return templates.get_template(template).render(content)


def _environment(filters: Mapping[str, Callable[..., object]]) -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        finalize=_without_controls,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(filters)
    return templates


@functools.cache
def _plain_environment() -> jinja2.Environment:
    """It keeps its compiled templates, since a class has a page for each student."""
    return _environment({})
