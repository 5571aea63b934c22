"""Compile a kernel around plug-ins. It is kept on disk under their fingerprint."""

import contextlib
import warnings
from collections.abc import Hashable
from functools import cache, partial
from typing import TypeGuard

from search.algorithms.bound_kernel import BoundKernel
from search.algorithms.extra_turns import KernelFunction, Wrap
from search.game_types import State
from search.games.contract import Evaluator, Game, Position, Rules
from search.games.random_games import random_line, turns_in
from search.hashing import scramble
from search.jit.border import Body
from search.jit.kernels import compile_kernel
from search.jit.signatures import CompiledType, argument_types
from search.jit.status import NotCompilable
from search.plugins.adapters import PluginEvaluator, PluginRules
from search.plugins.compilable_copies import compilable_evaluator, compilable_rules
from search.plugins.complaints import summary, with_advice
from search.plugins.jit.fingerprints import fingerprint, portable
from search.validation import PluginError

_SAMPLE_GAMES, _SAMPLES_A_GAME = 4, 16
#: So many are taken from a random game. One that has no end is cut short at so many plies.
_SAMPLE_POSITIONS, _ENDLESS_PLIES = 4, 6
_differences: dict[Hashable, str | None] = {}


def is_plugged_in(part: object) -> TypeGuard[PluginRules | PluginEvaluator]:
    """Say whether these rules, or this evaluator, are the user's."""
    return isinstance(part, PluginRules | PluginEvaluator)


class PluginKernel(BoundKernel):
    """A kernel whose rules or evaluator may be the user's. It compiles checked copies of them."""

    def _compilable(self, rules: Rules, evaluator: Evaluator) -> tuple[Rules, Evaluator]:
        return checked_copies(self.game, evaluator)

    def _machine_code(
        self,
        function: KernelFunction,
        signature: CompiledType,
        unrolled: int,
        wraps: tuple[Wrap, ...],
    ) -> KernelFunction:
        rules, evaluator, *_ = self._arguments
        if not (is_plugged_in(rules) or is_plugged_in(evaluator)):
            return super()._machine_code(function, signature, unrolled, wraps)
        return plugin_kernel(function, signature, self.game, evaluator, unrolled, wraps)

    def name_on_disk(self, types: CompiledType) -> str:
        return portable(str(types))

    def reset(self, root: Position, root_moves: list[int], seed: int) -> None:
        if self.meter.compiled and is_plugged_in(self.game.rules):
            check_shape(self.game, root.state)
        super().reset(root, root_moves, seed)


def check_shape(game: Game, state: State) -> None:
    """Refuse a plug-in's state that compiled code would misread."""
    its_type, first_type = argument_types((state, game.start))
    if its_type != first_type:
        raise TypeError("the state has changed its shape")


def checked_copies(game: Game, evaluator: Evaluator) -> tuple[Rules, Evaluator]:
    """Return rules and an evaluator that compile, and that act as the interpreted ones do."""
    if not (is_plugged_in(game.rules) or is_plugged_in(evaluator)):
        return game.rules, evaluator
    rules, scorer, probe = _copies_and_probe(game, evaluator)
    setup = (probe, repr(scorer), repr({**game.settings, "seed": None}))
    if setup not in _differences:
        _differences[setup] = _first_difference(game, evaluator, partial(probe, rules, scorer))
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


def observe(game: Rules, evaluator: Evaluator, state: State) -> tuple[float, int]:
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


def _copies_and_probe(game: Game, evaluator: Evaluator) -> tuple[Rules, Evaluator, Body]:
    """The probe is `observe`, compiled for the copies."""
    rules, scorer = game.rules, evaluator
    if isinstance(game.rules, PluginRules):
        rules = compilable_rules(game.rules, game.start)
    if isinstance(evaluator, PluginEvaluator):
        scorer = compilable_evaluator(evaluator, rules, game.start)
    types = argument_types((rules, scorer, game.start))
    return rules, scorer, plugin_kernel(observe, types, game, evaluator)


def plugin_kernel(
    algorithm: Body,
    signature: CompiledType,
    game: Game,
    evaluator: Evaluator,
    unrolled: int = 0,
    wraps: tuple[Wrap, ...] = (),
    policy: PluginEvaluator | None = None,
) -> KernelFunction:
    """Compile one of plylab's functions around plug-ins, or raise `NotCompilable`."""
    # A plug-in's lists, of moves or of priors, cost far more than calls do.
    allocates = bool(policy) or is_plugged_in(game.rules)
    kernel = _remembered_kernel(
        algorithm, signature, allocates, 0 if allocates else unrolled, wraps
    )
    if isinstance(kernel, str):
        raise NotCompilable(f"{_label(game, evaluator, policy)}: {kernel}")
    return kernel


@cache
def _remembered_kernel(
    algorithm: Body,
    signature: CompiledType,
    allocates: bool,
    unrolled: int,
    wraps: tuple[Wrap, ...],
) -> KernelFunction | str:
    return kernel_or_reason(
        algorithm, signature, fingerprint(signature), allocates, unrolled, wraps
    )


def kernel_or_reason(
    algorithm: Body,
    signature: CompiledType,
    known_as: str | None,
    allocates: bool = True,
    unrolled: int = 0,
    wraps: tuple[Wrap, ...] = (),
) -> KernelFunction | str:
    """Compile it, or say why that fails. It is kept on disk if it is `known_as` a fingerprint."""
    try:
        with warnings.catch_warnings(action="ignore"):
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
        return f"Numba cannot compile it: {summary(str(error) or repr(error))}"


def difference_at(position: str, error: object = None) -> str:
    """Say why compiled code is given up, which has raised this error or else answered otherwise."""
    text = f"at position {position!r}, compiled code would differ"
    if error:
        return f"{text}: {with_advice(str(error))}"
    return f"{text}; keep its numbers under 2^53, and what it remembers in NumPy arrays"


def sample_positions(game: Game) -> list[Position]:
    """Return a few unfinished positions of a random game, the latest first."""
    line = [game.position()]
    with contextlib.suppress(PluginError):  # a search that comes this way will report it
        line = random_line(game, 0)[:-1]
    line = turns_in(game, line) if game.has_chance else line
    line = line if game.ends else line[:_ENDLESS_PLIES]
    return line[:: -max(len(line) // _SAMPLE_POSITIONS, 1)]


def _first_difference(game: Game, evaluator: Evaluator, probe: Body) -> str | None:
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
                if is_plugged_in(game.rules):
                    check_shape(game, position.state)
                found, cause = probe(position.state), None
            except Exception as error:
                found, cause = None, error
            if found and expected and getattr(evaluator, "is_marked", False):
                found = (expected[0], found[1])
            if found != expected:
                return difference_at(game.text_of(position), cause)
    return None


def _label(game: Game, *others: object) -> str:
    parts = [part.label for part in (game.rules, *others) if is_plugged_in(part)]
    return " with ".join(dict.fromkeys(parts))
