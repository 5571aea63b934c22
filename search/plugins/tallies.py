"""A user's search may keep counters of its own. Their columns are made before it runs."""

import ast
import contextlib
import functools

from search.plugins.bundles import Bundle
from search.plugins.sources import Plugin
from search.validation import InputError

MOST_TALLIES = 32
PREFIX = "tally_"
UNWRITTEN = (
    "game.tally needs a name of letters, digits and _, written out where it is called, as in "
    'game.tally("cuts")'
)


@functools.lru_cache(maxsize=4096)
def tallies_of(plugin: Plugin, may_load: bool = False) -> tuple[str, ...]:
    """Return each name that its files give to `tally`. A player must not be loaded here."""
    sources = plugin.loaded_sources() if may_load else plugin.sources()
    if isinstance(plugin.code, Bundle):
        sources = {name: own for name, own in plugin.code.saved_files.items() if name[-3:] == ".py"}
    names = set()
    for source in (own for own in sources.values() if b"tally" in own):
        with contextlib.suppress(SyntaxError, ValueError):  # which loading it will report
            names |= set(map(name_tallied, ast.walk(ast.parse(source))))
    valid = sorted(name for name in names if name and (PREFIX + name).isidentifier())
    if len(valid) > MOST_TALLIES and may_load:
        raise InputError(f"{plugin} keeps {len(valid)} tallies; keep at most {MOST_TALLIES}")
    return tuple(valid[:MOST_TALLIES])


def name_tallied(part: ast.AST) -> str | None:
    match part:
        case ast.Call(ast.Attribute(_, "tally"), [ast.Constant(str(name)), *_]):
            return name
    return None
