"""A user's search may keep counters of its own. Their columns are made before it runs."""

import ast
import functools

from search.plugins.bundles import Bundle, parts_of
from search.plugins.sources import Plugin
from search.validation import InputError

MOST_TALLIES = 32
#: A tally's column is its name, after this.
PREFIX = "tally_"
UNWRITTEN = (
    "game.tally needs a name of letters, digits and _, written out where it is called, as in "
    'game.tally("cuts")'
)


@functools.lru_cache(maxsize=4096)
def tallies_of(plugin: Plugin, may_load: bool = False) -> tuple[str, ...]:
    """Return each name that its files give to `tally`. A player must not be loaded here."""
    if isinstance(plugin.code, Bundle):
        files = plugin.code.saved_files
        sources = {name: source for name, source in files.items() if name.endswith(".py")}
    else:
        sources = plugin.loaded_sources() if may_load else plugin.sources()
    tallying = [source for source in sources.values() if b"tally" in source]
    names = {name_tallied(part) for source in tallying for part in parts_of(source)}
    valid = sorted(name for name in names if name and (PREFIX + name).isidentifier())
    if len(valid) > MOST_TALLIES and may_load:
        raise InputError(f"{plugin} keeps {len(valid)} tallies; keep at most {MOST_TALLIES}")
    return tuple(valid[:MOST_TALLIES])


def name_tallied(part: ast.AST) -> str | None:
    """Return the name, if this is a call of `tally` that writes one out."""
    match part:
        case ast.Call(ast.Attribute(_, "tally"), [ast.Constant(str(name)), *_]):
            return name
    return None
