"""Rewrite a function's calls of its `game` into forms that compile, and are cheap.

`game.moves` gives a list, and to make one takes several nodes' time. Where a function could not
tell the difference, it gets the game's own bare moves.
"""

import ast
import copy
from collections.abc import Collection

from search.game_types import Move
from search.jit.functions import compilable_with_arrays
from search.plugins.algorithms.design import Design
from search.plugins.algorithms.functions import parts_within
from search.plugins.algorithms.listed_moves import plays_of_listed_moves
from search.plugins.algorithms.scopes import FunctionScope, Unfit
from search.plugins.algorithms.views import GameView
from search.plugins.compilable_copies import users_rules
from search.plugins.tallies import UNWRITTEN, name_tallied, tallies_of
from search.plugins.users_game import METHODS

_BARE = {"moves": "each_move", "ordered_moves": "each_ordered_move"}
_READ_ONCE = ("len", "list", "enumerate")
_MOVE_AT, _HELPERS = "plylab_move_at", "plylab_helpers"


class GameCalls(ast.NodeTransformer):
    def __init__(self, design: Design, scope: FunctionScope, is_recursive: bool) -> None:
        self._design, self._scope, self._tree = design, scope, copy.deepcopy(scope.tree)
        self._parts = list(parts_within(self._tree))
        self._parent = {
            child: part for part in ast.walk(self._tree) for child in ast.iter_child_nodes(part)
        }
        # Ordered moves lie in the ledger, which takes them back when a recursive call returns.
        self._may_be_bare = {
            "moves": is_recursive or design.view is GameView,
            "ordered_moves": is_recursive,
        }
        self._indexed: set[ast.AST] = set()
        self._legal: set[ast.Call] = set()

    def rewritten(self) -> ast.FunctionDef:
        # A finished game has an empty list, and bare moves cannot say so.
        asks_if_over = any(getattr(part, "attr", None) == "is_over" for part in self._parts)
        for part in self._parts:
            match part:
                case ast.Call(ast.Attribute(_, name) as method) if name in _BARE:
                    if (uses := self._plain_uses(part)) is None:
                        continue
                    self._legal.update(plays_of_listed_moves(part, uses, self._parent))
                    if asks_if_over and self._may_be_bare[name]:
                        method.attr = _BARE[name]
                        self._indexed.update(map(self._parent.__getitem__, uses))
        self._tree.body = [self.visit(statement) for statement in self._tree.body]
        return self._tree

    def _plain_uses(self, call: ast.Call) -> list[ast.AST] | None:
        """Return all the uses of a call's result, if each only reads it through or picks one."""
        uses: list[ast.AST] = [call]
        match self._parent[call]:
            case ast.Assign([ast.Name(name) as target]):
                names = (part for part in ast.walk(self._tree) if isinstance(part, ast.Name))
                uses = [use for use in names if use.id == name and use is not target]
                if name in self._scope.signature.parameters or not set(uses) <= set(self._parts):
                    return None
        return uses if all(map(self._is_plain, uses)) else None

    def _is_plain(self, use: ast.AST) -> bool:
        match self._parent[use]:
            case ast.For(_, items) | ast.comprehension(_, items):
                return items is use
            case ast.Call(ast.Name(name), [_]):
                return name in _READ_ONCE and not self._scope.owner_of(name)
            case ast.Subscript(items, index, ast.Load()):
                return items is use and not isinstance(index, ast.Slice)
        return False

    def visit_FunctionDef(self, inner: ast.FunctionDef) -> ast.AST:
        return inner

    def visit_Subscript(self, part: ast.Subscript) -> ast.AST:
        self.generic_visit(part)
        if part not in self._indexed:
            return part
        picked = ast.Call(ast.Name(_MOVE_AT, ast.Load()), [part.value, part.slice], [])
        return ast.copy_location(picked, part)

    def visit_Call(self, call: ast.Call) -> ast.AST:
        self.generic_visit(call)
        method = getattr(call.func, "attr", None)
        if call in self._legal and isinstance(call.func, ast.Attribute):
            call.func.attr = "play_listed"
        if method in ("tally", "report"):
            call.args += [
                keyword.value for keyword in call.keywords if keyword.arg in ("amount", "value")
            ]
            call.keywords = [
                keyword for keyword in call.keywords if keyword.arg not in ("amount", "value")
            ]
            call.args += [ast.Constant(1 if method == "tally" else None)] * (len(call.args) == 1)
        if method == "tally":
            names = tallies_of(self._design.definition.plugin, True)
            if (name := name_tallied(call)) not in names:
                raise Unfit(self._scope, call, f"a tally has no column; {UNWRITTEN}")
            call.args[0] = ast.Constant(names.index(name))
        return call

    def visit_Attribute(self, part: ast.Attribute) -> ast.AST:
        self.generic_visit(part)
        games = ("game", self._design.definition.first_arguments[0])
        is_a_method = part.attr in METHODS or part.attr in _BARE.values()
        if getattr(part.value, "id", None) in games and not is_a_method:
            part.value = ast.Call(ast.Name(_HELPERS, ast.Load()), [part.value], [])
        return part


def _by_counting(moves: Collection[Move], index: int) -> int:
    index += len(moves) if index < 0 else 0
    for rank, move in enumerate(moves):
        if rank == index:
            return int(move)
    raise IndexError("list index out of range")


NAMES = {
    _MOVE_AT: compilable_with_arrays(_by_counting),
    _HELPERS: compilable_with_arrays(lambda game: users_rules(game.rules)),
}
