"""Work out what a user's recursive functions mean by their arguments, from a probe of their calls.

Counting nodes needs only the state. A cut-off and the aids need the depth, the window, and whose
values a function has: the mover's, as in negamax, or in `min_value` the opponent's.
"""

import itertools
import math
import numbers
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from search.games.contract import Game
from search.plugins.algorithms.definition import Definition
from search.plugins.algorithms.probe import WINDOW, Probe, Seen
from search.plugins.algorithms.recursion import Place

_FIRST_WINDOWS = (WINDOW, (-WINDOW[1], -WINDOW[0]), (-math.inf, math.inf))
_LAST_BIT = 62
_AGREEMENT = 0.9  # whole scores can agree by chance


class Roles(NamedTuple):
    """The names of a function's arguments, by their meaning."""

    state: str
    depth: str | None
    window: tuple[str, ...]  # alpha and beta, or neither
    #: True if the window is all that prunes, and its view is known. Else it is only counted.
    is_understood: bool
    #: At odd plies and at even ones: 1.0 if its values are the mover's, and -1.0 if not.
    signs: tuple[float, float] = (1.0, 1.0)
    #: If it returns a tuple, as of a value and a move: the value's place, its length and its class.
    value_at: int | None = None
    length: int = 0
    result_type: type = tuple
    #: A bit of its own, if it searches positions and is no helper that works within one.
    mark: int = 0

    @property
    def names(self) -> set[str]:
        return {self.state, *self.window, self.depth or self.state}


class Reading(NamedTuple):
    roles: Mapping[Place, Roles]  # of the functions whose calls are nodes
    is_depth_first: bool
    goes_past_depth: bool  # as a quiescence search does
    is_for_the_mover: bool  # the value that the algorithm returns
    can_be_aided: bool
    reaches_depth_0: bool  # in a call that quiescence could answer


_readings: dict[Any, Reading] = {}


def reading_of(definition: Definition, options: Mapping[str, Any], game: Game) -> Reading:
    setup = (definition.plugin, game.name, repr([options, {**game.settings, "seed": 0}]))
    if setup not in _readings:
        _readings[setup] = _read(definition, Probe(definition, options, game).run())
    return _readings[setup]


def _read(definition: Definition, probe: Probe) -> Reading:
    entry, by_place = definition.place, defaultdict(list)
    for call in probe.calls:
        by_place[call.place].append(call)
    roles = {place: _roles(own) for place, own in by_place.items() if _state(own)}
    roles[entry] = _roles_of_entry(definition, by_place[entry])
    links = list(_links(probe.calls, roles))
    signs = _signs(entry, links)
    for place, own in roles.items():
        seen = {_side(call, own) for call in by_place[place] if own.state in call.plies}
        known = {side[1]: signs.get(side) for side in seen}
        odd, even = (known.get(side, known.get(1 - side, 1.0)) for side in (1, 0))
        if odd and even:
            roles[place] = own._replace(signs=(odd, even))
        elif own.window:
            roles[place] = own._replace(is_understood=False)
    # A helper that only turns a child's value round for its caller is no node.
    for above, below, relation in links:
        is_changed = relation < 0 or (roles[below[0]].depth and not roles[above[0]].depth)
        is_helper = above[0] != entry and not any(call.plays for call in by_place[above[0]])
        if above[1] == below[1] and is_changed and is_helper:
            by_place[above[0]] = []
    roles = {place: own for place, own in roles.items() if by_place[place] or place == entry}
    for number, (place, own) in enumerate(sorted(roles.items())):
        if place == entry or any(own.state in call.made for call in by_place[place]):
            roles[place] = own._replace(mark=1 << min(number, _LAST_BIT))

    plays = any(call.plays for call in probe.calls)
    depths = [
        call.arguments[own.depth]
        for place, own in roles.items()
        if own.depth and own.is_understood
        for call in by_place[place]
        if call.plies.get(own.state, 0) > 1 and _side(call, own) in signs
    ]
    leaves = [
        call for call in by_place[entry] if not (call.caller or call.tree_depth or call.plays)
    ]
    return Reading(
        roles,
        probe.is_depth_first,
        probe.goes_past_depth,
        not any(call.result and call.scores == [-call.result] for call in filter(_value, leaves)),
        probe.is_depth_first and (bool(depths) or not plays),
        any(depth <= 0 for depth in depths) or not plays,
    )


def _roles_of_entry(definition: Definition, calls: list[Seen]) -> Roles:
    names = definition.first_arguments
    if definition.takes_window:
        return Roles(names[2], names[3], names[4:6], True)
    window = _window(calls)
    has_bound = any(
        isinstance(value, float) and math.isinf(value) and _varies(name, calls)
        for call in calls
        for name, value in call.arguments.items()
    )
    return Roles(names[2], names[3], window, bool(window) or not has_bound)


def _roles(calls: list[Seen]) -> Roles:
    state, window = _state(calls), _window(calls)
    assert state
    # Any other float or tuple that changes from call to call may be a bound.
    has_bound = any(
        isinstance(value, float | tuple | list) and _varies(name, calls)
        for call in calls
        for name, value in call.arguments.items()
        if not any(name in other.plies for other in calls)
    )
    results = [call.result for call in calls if call.result is not None]
    places = {
        place
        for result in results
        if isinstance(result, tuple)
        for place, part in enumerate(result)
        if isinstance(part, float)
    }
    value_at = min(places) if len(places) == 1 else None
    is_understood = (bool(window) or not has_bound) and all(
        _value(call, value_at) is not None for call in calls if call.result is not None
    )
    roles = Roles(state, _depth(calls, state), window, is_understood and bool(results))
    if value_at is None or not is_understood:
        return roles
    return roles._replace(value_at=value_at, length=len(results[0]), result_type=type(results[0]))


def _varies(name: str, calls: list[Seen]) -> bool:
    return len({repr(call.arguments.get(name)) for call in calls}) > 1


def _state(calls: list[Seen]) -> str | None:
    """Of two states, such as a parent and a child, it is the one that was just made."""
    made = Counter(name for call in calls for name in call.made)
    states = Counter(name for call in calls for name in call.plies)
    return max(states, key=lambda name: (made[name], states[name]), default=None)


def _depth(calls: list[Seen], state: str) -> str | None:
    """It is what is left of the tree's depth, at one ply of trees of two depths."""
    trees = defaultdict(set)
    for call in calls:
        for name, value in call.arguments.items():
            moves = call.plies.get(state, 0) - 1
            if moves > 0 and type(value) is int and value == call.tree_depth - moves:
                trees[name, moves].add(call.tree_depth)
    return next((name for (name, _), own in trees.items() if len(own) > 1 and name != state), None)


def _window(calls: list[Seen]) -> tuple[str, ...]:
    for window in _FIRST_WINDOWS:
        for call in calls:
            floats = {name: own for name, own in call.arguments.items() if isinstance(own, float)}
            for names in itertools.permutations(floats, 2):
                if tuple(map(floats.get, names)) == window:
                    return names
    return ()


def _value(call: Seen, value_at: int | None = None) -> Any:
    result = call.result
    if value_at is not None:
        result = result[value_at] if isinstance(result, tuple) and len(result) > value_at else None
    return result if isinstance(result, numbers.Real) else None


#: A function, and whether its state is at an odd ply.
_Side = tuple[Place, int]


def _side(call: Seen, roles: Roles) -> _Side:
    return call.place, call.plies[roles.state] % 2


def _links(calls: list[Seen], roles: Mapping[Place, Roles]) -> Iterator[tuple[_Side, _Side, int]]:
    """Yield each caller and callee, with 1 if they have the same view and -1 if opposite ones."""

    def has_state(call: Seen) -> bool:
        return call.place in roles and roles[call.place].state in call.plies

    families: dict[tuple[Seen, _Side], list[Seen]] = defaultdict(list)
    for call in filter(has_state, calls):
        caller = call.caller
        while caller and not has_state(caller):
            caller = caller.caller
        if caller:
            families[caller, _side(call, roles[call.place])].append(call)
    votes: dict[tuple[_Side, _Side], Counter[int]] = defaultdict(Counter)
    for (caller, side), callees in families.items():
        if relation := _relation(caller, callees, roles[caller.place], roles[side[0]]):
            votes[_side(caller, roles[caller.place]), side][relation] += 1
    for (above, below), counts in votes.items():
        relation, count = counts.most_common(1)[0]
        yield above, below, relation if count >= _AGREEMENT * counts.total() else 0


def _relation(caller: Seen, callees: list[Seen], above: Roles, below: Roles) -> int:
    """A callee gives its caller its value, or else shares an end of its window."""
    ends = {caller.arguments[name] for name in above.window} & {*WINDOW, -WINDOW[0], -WINDOW[1]}
    passed = {call.arguments[name] for call in callees for name in below.window}
    returned = {_value(call, below.value_at) for call in callees}
    value = _value(caller, above.value_at)
    for own, theirs in (({value} - {None}, returned), (ends, passed)):
        is_same, is_opposite = (any(sign * end in theirs for end in own) for sign in (1, -1))
        if is_same != is_opposite:
            return 1 if is_same else -1
    return 0


def _signs(entry: Place, links: list[tuple[_Side, _Side, int]]) -> dict[_Side, float]:
    """Say whose values each side has, from the first call's, which are the mover's."""
    signs: dict[_Side, float] = {(entry, 1): 1.0}
    for above, below, relation in links * len(links):
        if above in signs:
            sign = signs[above] * relation * (1 if above[1] == below[1] else -1)
            if not sign or signs.setdefault(below, sign) != sign:
                return {(entry, 1): 1.0}
    return signs
