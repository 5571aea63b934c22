"""Find the calls of `game.play` whose move is plainly one of that state's, and needs no check.

To check a move is to list the state's moves again, which in chess costs more than the node.
"""

import ast
from collections.abc import Iterator, Sequence

from search.plugins.jit.source import names_bound


def plays_of_listed_moves(
    listing: ast.Call, uses: Sequence[ast.AST], parent: dict[ast.AST, ast.AST]
) -> Iterator[ast.Call]:
    """Take a call such as `game.moves(state)`, with its result's `uses`, which only read it."""
    if len(listing.args) != 1 or not isinstance(state := listing.args[0], ast.Name):
        return
    reach = _while_unchanged(state.id, listing, parent)
    plays = [part for part in reach if isinstance(part, ast.Call) and _plays_from(part, state.id)]
    for use in uses:
        if isinstance(picked := parent[use], ast.Subscript):
            yield from (play for play in plays if play.args[1] is picked)
        elif loop := _loop_over(use, parent):
            move, parts = loop
            if use in reach and names_bound(parts).count(move) == 1:
                named = (play for play in plays if getattr(play.args[1], "id", None) == move)
                yield from (play for play in named if play in parts)


def _plays_from(call: ast.Call, state: str) -> bool:
    match call:
        case ast.Call(ast.Attribute(_, "play"), [ast.Name(name), _]):
            return name == state
    return False


def _while_unchanged(state: str, listing: ast.Call, parent: dict[ast.AST, ast.AST]) -> set[ast.AST]:
    """Return the code from the listing's statement on, up to where `state` may be another."""
    first: ast.AST = listing
    while not isinstance(first, ast.stmt):
        first = parent[first]
    blocks = (getattr(parent[first], name, []) for name in ("body", "orelse", "finalbody"))
    block = next(block for block in blocks if first in block)
    reach: set[ast.AST] = set()
    for statement in block[block.index(first) :]:
        # An assignment works out its value before it changes anything.
        code = statement.value if isinstance(statement, ast.Assign) else statement
        if state not in names_bound(ast.walk(code)):
            reach.update(_run_at_once(code))
        if state in names_bound(ast.walk(statement)):
            break
    return reach


def _run_at_once(code: ast.AST) -> Iterator[ast.AST]:
    if not isinstance(code, ast.FunctionDef | ast.Lambda | ast.GeneratorExp):
        yield code
        for part in ast.iter_child_nodes(code):
            yield from _run_at_once(part)


def _loop_over(moves: ast.AST, parent: dict[ast.AST, ast.AST]) -> tuple[str, list[ast.AST]] | None:
    """Return the variable that takes each of these moves, and the code that runs while it does."""
    is_numbered = getattr(getattr(parent[moves], "func", None), "id", None) == "enumerate"
    match loop := parent[parent[moves] if is_numbered else moves]:
        case ast.For(target):
            code: list[ast.AST] = [target, *loop.body]
        case ast.comprehension(target) if loop is getattr(parent[loop], "generators", [])[0]:
            code = [parent[loop]]
        case _:
            return None
    if is_numbered and isinstance(target, ast.Tuple):
        target = target.elts[-1]
    elif is_numbered:
        return None
    parts = [part for piece in code for part in ast.walk(piece)]
    return (target.id, parts) if isinstance(target, ast.Name) else None
