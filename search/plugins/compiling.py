"""Compile a kernel around plug-ins. It is kept on disk under their fingerprint."""

import builtins
import contextlib
import math
import re
import warnings
from functools import cache
from typing import Any

import numpy as np

from search.algorithms.bound_kernel import BoundKernel
from search.algorithms.extra_turns import KernelFunction, Wrap
from search.games.contract import Evaluator, Game, Position
from search.games.random_games import random_line, turns_in
from search.hashing import scramble
from search.jit.kernels import compile_kernel
from search.jit.signatures import argument_types, type_of
from search.jit.status import NotCompilable
from search.plugins.adapters import PluginEvaluator, PluginRules
from search.plugins.compilable_copies import compilable_evaluator, compilable_rules
from search.plugins.jit.fingerprints import fingerprint, portable
from search.validation import PluginError

_SAMPLE_GAMES, _SAMPLES_A_GAME = 4, 16
_FOR_NUMPY = "do NumPy's work in a function of its own, marked @numba.njit"
_IN_GENERAL = "keep that line to numbers, lists and plain loops"
#: What to change, for the complaints that match each pattern.
_ADVICE = {
    "too large|not fit|negative or huge": "keep its numbers under 2^53, as by a cap on any bound",
    "NaN|infinite": "keep infinity out of its arithmetic, as by a large number in its place",
    "unify|heterogeneous|Cannot cast|cannot be stored": (
        "keep each variable and each list to one type, with a list for each field of a node"
    ),
    r"Type of variable '\$": "write each := as a statement of its own",
    "type of variable|[Ii]mprecise": "give an empty list its first item where it is made",
    "build_map|build_set|Dict|Set": "use lists or NumPy arrays in place of dicts and sets",
    "[Rr]andom|choice|shuffle": "in an algorithm, draw by game.random(n)",
    r"getitem\(.*float64\)": "wrap the index in int()",
    "`(any|all|try)`|yield|generator": "write that as a plain loop",
    "heap": "keep a plain list, and take the best of it by min with a key",
    "moves are not": "number the moves from 0, and name them by move_name",
    "`print`|'sleep'|'time'": "drop that call",
    "'(name|settings)'": "pass what it needs of game.name or game.settings as an option",
}
#: So many are taken from a random game. One that has no end is cut short at so many plies.
_SAMPLE_POSITIONS, _ENDLESS_PLIES = 4, 6
_differences: dict[Any, str | None] = {}


def is_plugged_in(part: object) -> bool:
    return isinstance(part, PluginRules | PluginEvaluator)


class PluginKernel(BoundKernel):
    """A kernel whose rules or evaluator may be the user's. It compiles checked copies of them."""

    def _compilable(self, rules: Any, evaluator: Evaluator) -> tuple[Any, Any]:
        return checked_copies(self.game, evaluator)

    def _machine_code(
        self, function: KernelFunction, signature: Any, unrolled: int, wraps: tuple[Wrap, ...]
    ) -> KernelFunction:
        rules, evaluator, *_ = self._arguments
        if not (is_plugged_in(rules) or is_plugged_in(evaluator)):
            return super()._machine_code(function, signature, unrolled, wraps)
        return plugin_kernel(function, signature, self.game, evaluator, unrolled, wraps)

    def name_on_disk(self, types: Any) -> str:
        return portable(str(types))

    def reset(self, root: Position, root_moves: list[int], seed: int) -> None:
        if self.meter.compiled and is_plugged_in(self.game.rules):
            check_shape(self.game, root.state)
        super().reset(root, root_moves, seed)


def check_shape(game: Game, state: Any) -> None:
    """Refuse a plug-in's state that compiled code would misread."""
    its_type, first_type = argument_types((state, game.start))
    if its_type != first_type:
        raise TypeError("the state has changed its shape")


def checked_copies(game: Game, evaluator: Evaluator) -> tuple[Any, Any]:
    """Return rules and an evaluator that compile, and that act as the interpreted ones do."""
    if not (is_plugged_in(game.rules) or is_plugged_in(evaluator)):
        return game.rules, evaluator
    rules, scorer, probe = _copies_and_probe(game, evaluator)
    setup = (probe, repr(scorer), repr({**game.settings, "seed": None}))
    if setup not in _differences:
        _differences[setup] = _first_difference(
            game, evaluator, lambda state: probe(rules, scorer, state)
        )
    if difference := _differences[setup]:
        raise NotCompilable(f"{_label(game, evaluator)}: {difference}")
    return rules, scorer


def why_not_compilable(game: Game, evaluator: Evaluator) -> str | None:
    """Say why not, if so. This only compiles, and never calls the evaluator."""
    if game.why_interpreted:
        return game.why_interpreted
    try:
        if is_plugged_in(game.rules) or is_plugged_in(evaluator):
            _copies_and_probe(game, evaluator)
    except NotCompilable as reason:
        return str(reason)
    return None


def observe(game: Any, evaluator: Any, state: Any) -> tuple[float, int]:
    """Return the state's value, and a hash of all else that a search could learn from it."""
    if game.is_over(state):
        return 1.0 * game.final_value(state), scramble(game.key(state)) + game.moved_again(state)
    seen = scramble(scramble(game.key(state)) + game.moved_again(state))
    if game.is_chance(state):
        probabilities = game.probabilities(state)
        for rank, outcome in enumerate(game.outcomes(state)):
            seen = scramble(seen + outcome) ^ game.key(game.play(state, outcome))
            seen = scramble(seen) + int(probabilities[rank] * 2**53)
        return 1.0 * evaluator.score(game, state), seen
    seen += game.is_quiet(state) + 2 * len(game.safe_moves(state))
    for move in game.moves(state):
        seen = scramble(seen + move) ^ game.key(game.play(state, move))
        seen = scramble(seen) + int(game.priority(state, move))
    return 1.0 * evaluator.score(game, state), seen


def _copies_and_probe(game: Game, evaluator: Evaluator) -> tuple[Any, Any, Any]:
    own_game = isinstance(game.rules, PluginRules)
    rules = compilable_rules(game.rules, game.start) if own_game else game.rules
    scorer = (
        compilable_evaluator(evaluator, rules, game.start, own_game)
        if isinstance(evaluator, PluginEvaluator)
        else evaluator
    )
    return (
        rules,
        scorer,
        plugin_kernel(observe, argument_types((rules, scorer, game.start)), game, evaluator),
    )


def plugin_kernel(
    algorithm: Any,
    signature: Any,
    game: Game,
    evaluator: Evaluator,
    unrolled: int = 0,
    wraps: tuple[Any, ...] = (),
    others: tuple[Any, ...] = (),
) -> KernelFunction:
    """`others` are any further plug-ins that it calls, which may make lists."""
    # A plug-in's lists of moves cost far more than calls do.
    allocates = bool(others) or is_plugged_in(game.rules)
    kernel: KernelFunction | str = _kernel_or_reason(
        algorithm, signature, allocates, 0 if allocates else unrolled, wraps
    )
    if isinstance(kernel, str):
        raise NotCompilable(
            f"{_label(game, evaluator, *others)}: Numba cannot compile it: {kernel}"
        )
    return kernel


@cache
def _kernel_or_reason(
    algorithm: Any, signature: Any, allocates: bool, unrolled: int, wraps: tuple[Any, ...]
) -> Any:
    known_as = fingerprint(signature)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return compile_kernel(
                algorithm,
                signature,
                cached=known_as is not None,
                fingerprint=known_as,
                allocates=allocates,
                unrolled=unrolled,
                wraps=wraps,
            )
    except Exception as error:  # Numba has many ways to say no
        return summary(str(error) or repr(error))


def summary(message: str) -> str:
    """Pick the innermost complaint and the user's line out of Numba's long message."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", message)
    complaint = re.split(r"\w+Error: |Failed in .* pipeline \(step: .*\)", text)[-1]
    lines = [line.strip() for line in complaint.splitlines() if line.strip()] or [text]
    gist = lines[0]
    if re.search(r"\b(open|loadtxt|load|read_text|read_bytes)\b", gist):
        return "it reads a file in each call; read it once, at the top of your file"
    if gist.startswith("Poison type"):
        gist = "a list is heterogeneous"
    if gist.startswith("No implementation") and len(lines) > 1:
        gist = "no compiled form of " + lines[1].removeprefix(">>> ")
    gist = re.sub(r"plylab_plugin_[0-9a-f]+(\.[^.\s]+\.|_[^_\s]+_)?| at 0x[0-9a-f]+", "", gist)[
        :160
    ]
    place = re.search(r'plugins/[0-9a-f]+/([^"\n]+?\.py)(?:", line | \()([0-9]+)', text)
    gist += f" ({place[1]}:{place[2]})" if place else ""
    if re.search(r"getitem\((cells|\w*[Mm]oves)", gist):
        return f"{gist}; to index the moves, make them a list first"
    return f"{gist}; {_FOR_NUMPY}" if _is_about_numpy(gist) else _with_advice(gist)


def _with_advice(complaint: str) -> str:
    """plylab's own complaints have their advice already, after a semicolon."""
    if "; " in complaint:
        return complaint
    known = (advice for cause, advice in _ADVICE.items() if re.search(cause, complaint))
    return f"{complaint}; {next(known, _IN_GENERAL)}"


def difference_at(position: str, error: object = None) -> str:
    """Say why compiled code is given up, which has raised this error or else answered otherwise."""
    text = f"at position {position!r}, compiled code would differ"
    if error:
        return f"{text}: {_with_advice(str(error))}"
    return f"{text}; keep its numbers under 2^53, and what it remembers in NumPy arrays"


def sample_positions(game: Game) -> list[Position]:
    """Return a few unfinished positions of a random game, the latest first."""
    line = [game.position()]
    with contextlib.suppress(PluginError):  # a search that comes this way will report it
        line = random_line(game, 0)[:-1]
    line = turns_in(game, line) if game.has_chance else line
    line = line if game.ends else line[:_ENDLESS_PLIES]
    return line[:: -max(len(line) // _SAMPLE_POSITIONS, 1)]


def _is_about_numpy(complaint: str) -> bool:
    name = re.match(r"`(\w+)` .*not known to act", complaint)
    is_numpys = name and name[1] in dir(np)
    is_pythons = name and (hasattr(builtins, name[1]) or hasattr(math, name[1]))
    return bool(re.search(r"array\(|float32", complaint) or (is_numpys and not is_pythons))


def _first_difference(game: Game, evaluator: Evaluator, probe: Any) -> str | None:
    """Compare the compiled and the interpreted plug-ins on the positions of random games."""
    for seed in range(_SAMPLE_GAMES):
        try:
            line = random_line(game, seed)
        except PluginError:  # a search that comes this way will report it
            continue
        # Past the start, which is never a leaf, and back from the end, which always is.
        for position in line[: 0 : -max(len(line) // _SAMPLES_A_GAME, 1)]:
            try:
                expected = observe(game.rules, evaluator, position.state)
            except PluginError:
                expected = None
            try:
                is_misshapen = is_plugged_in(game.rules) and (
                    type_of(position.state) != type_of(game.start)
                )
                found = None if is_misshapen else probe(position.state)
                cause = None
            except Exception as error:
                found, cause = None, error
            if found and expected and getattr(evaluator, "is_marked", False):
                found = (expected[0], found[1])
            if found != expected:
                return difference_at(game.text_of(position), cause)
    return None


def _label(game: Game, *others: Any) -> str:
    parts = [part.label for part in (game.rules, *others) if hasattr(part, "label")]
    return " with ".join(dict.fromkeys(parts))
