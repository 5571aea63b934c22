"""This module fills in the pages' templates, and escapes every value."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2

_CONTROLS = dict.fromkeys([*range(9), 11, 12, *range(14, 32), 127], " ")


def _without_controls(value: Any) -> Any:
    """HTML has no escape for most control characters, so they become spaces."""
    return type(value)(value.translate(_CONTROLS)) if isinstance(value, str) else value


def render(
    template: str, filters: Mapping[str, Callable[..., Any]] | None = None, /, **content: Any
) -> str:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        finalize=_without_controls,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(filters or {})
    return templates.get_template(template).render(content)
