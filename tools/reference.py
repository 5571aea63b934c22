"""Write the manual's reference pages from the code: `python tools/reference.py`."""

import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import analysis
import experiments
import search
from analysis.report.glossary import TERMS
from analysis.wording import SIDES, setting_text
from experiments.config.keys import KINDS, RUN_KEYS, STUDY_KEYS, ConfigKey, game_defaults
from search.catalog import GAMES
from search.games.contract import Game
from search.plugins.users_game import METHODS, UsersGame
from search.settings import SETTINGS

DOCS = Path(__file__).parents[1] / "docs"
_NOTICE = "<!-- tools/reference.py makes this page from the code. -->"
#: The other methods of these classes are for plylab's own use.
_METHODS = {"Agent": ["search"], "Tournament": ["figures"]}
#: Users get these from plylab, and never make one.
_NOT_CALLED = ("InputError", "SearchResult")
_CONSTANTS = {"WIN": "A won game is worth this, 10^15, to the winner."}


def pages() -> dict[Path, str]:
    written = {"api.md": _api_page(), "keys.md": _keys_page(), "glossary.md": _glossary_page()}
    return {DOCS / name: "\n\n".join([*parts, _NOTICE]) + "\n" for name, parts in written.items()}


def _api_page() -> Iterator[str]:
    yield "# Python API"
    yield "These are all the public names. [From Python](python.md) shows them at work."
    for package in (search, experiments, analysis):
        yield f"## {package.__name__}"
        yield inspect.getdoc(package) or ""
        for name in sorted(package.__all__, key=str.lower):
            if not callable(thing := getattr(package, name)):
                yield from (f"### {package.__name__}.{name}", _CONSTANTS[name])
                continue
            yield from _entry(f"{package.__name__}.{name}", thing)
            for method in _METHODS.get(name, []):
                yield from _entry(f"{name}.{method}", getattr(thing, method))
    yield "## A game in a script"
    yield "What `make_game` returns has `start`, the first state, and these methods."
    yield _methods(Game, ["moves", "chances", "play", "is_over", "result", "key"])
    yield "## The game of an algorithm or a player"
    yield " ".join((inspect.getdoc(UsersGame) or "").split())
    yield _methods(UsersGame, METHODS)


def _methods(cls: type, names: Iterable[str]) -> str:
    methods = [getattr(cls, name) for name in names]
    rows = ([f"`game.{_call(method)}`", _summary(method, whole=True)] for method in methods)
    return _table(["Method", "Does"], rows)


def _entry(name: str, thing: Any) -> Iterator[str]:
    yield f"### {name}"
    if thing.__name__ not in _NOT_CALLED:
        yield f"```py\n{_call(thing)}\n```"
    text = inspect.getdoc(thing) or ""
    yield text.partition("\n\n")[0] if thing is search.InputError else text


def _call(thing: Any) -> str:
    """Give the arguments without their types, whose spelling differs between Pythons."""
    arguments = [
        argument.replace(annotation=inspect.Parameter.empty)
        for argument in inspect.signature(thing).parameters.values()
        if argument.name != "self"
    ]
    call = thing.__name__ + str(inspect.Signature(arguments)).replace("<factory>", "{}")
    return textwrap.fill(call, 84, subsequent_indent="    ")


def _keys_page() -> Iterator[str]:
    yield "# Config keys"
    yield (
        "Each key can be set in an [experiment's file](experiments.md), or as `KEY=VALUE` on the "
        "command line. `plylab list` prints them too, with the names of presets and evaluators."
    )
    yield "## An agent"
    yield (
        "`opponent.*` and a tournament's `agents.NAME.*` take the same. Each can be an axis. "
        "`agent.params.*` are the evaluator's parameters, and `agent.options.*` are those of a "
        "player, or of your own algorithm or policy. [Search](search.md#agents) and "
        "[Techniques](techniques.md) explain them."
    )
    yield _table(
        ["Key", "Default", "Meaning"],
        ([f"`agent.{name}`", _code(key.default), key.help] for name, key in SETTINGS.items()),
    )
    yield "## A game"
    yield "`game=NAME` chooses one, and each `game.KEY` can be an axis. See [Games](games.md)."
    yield _table(
        ["Name", "Keys, with their defaults", "The game"],
        ([f"`{name}`", _keys_of(name), _summary(builder)] for name, builder in GAMES.items()),
    )
    yield "## A study"
    yield (
        "A study's `kind` is `search`, `match`, `tournament` or `tune`. A key marked as an axis "
        "can take several values. At the top of a file, a key replaces each study's own value, but "
        "`seed` and `guard.nodes` there are only defaults."
    )
    yield _table(
        ["Key", "Default", "Kinds", "Axis", "Meaning"],
        (
            [f"`{name}`", _default(key), _kinds(key), _axis(name, key), key.help]
            for name, key in STUDY_KEYS.items()
        ),
    )
    yield "## A whole run"
    yield "These stand beside `studies`, [`hypotheses`](hypotheses.md) and [`defaults`](hydra.md)."
    yield _table(
        ["Key", "Default", "Meaning"],
        ([f"`{name}`", _default(key), key.help] for name, key in RUN_KEYS.items()),
    )


def _glossary_page() -> Iterator[str]:
    yield "# Glossary"
    yield "A report explains these terms too, where it first uses each."
    terms = sorted((term for term in TERMS if term.split()[0].lower() not in GAMES), key=str.lower)
    yield "\n".join(f"- **{term}**: {TERMS[term][1]}" for term in terms)


def _table(heads: list[str], rows: Iterable[list[str]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    escaped = ([re.sub(r"\.\*(?!`)", r".\\*", cell) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in escaped)


def _code(value: Any) -> str:
    return "" if value in (None, "") else f"`{setting_text(value)}`"


def _default(key: ConfigKey) -> str:
    if not isinstance(key.default, dict):
        return _code(key.default)
    return ", ".join(f"{_code(value)} for {kind}" for kind, value in key.default.items())


def _axis(name: str, key: ConfigKey) -> str:
    return "yes" if key.is_axis or name in ("game", *SIDES) else ""


def _kinds(key: ConfigKey) -> str:
    return "all" if key.kinds == KINDS else ", ".join(key.kinds)


def _keys_of(game: str) -> str:
    return ", ".join(
        f"`{name}`" if value is None else f"`{name}={setting_text(value)}`"
        for name, value in game_defaults(game).items()
    )


def _summary(function: object, *, whole: bool = False) -> str:
    """Return the first paragraph of a docstring, or all of it, on one line."""
    text = inspect.getdoc(function) or ""
    return " ".join((text if whole else text.partition("\n\n")[0]).split())


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
