"""Find a user's function in its file, and put what Numba lacks into forms that it has."""

import ast
import linecache
from collections.abc import Iterable
from types import CodeType, FunctionType

from search.jit.functions import compilable, compilable_with_arrays, compiled_as
from search.jit.system import handle_signals
from search.plugins.jit.extending import CompiledValue
from search.plugins.jit.ownership import Thing

_TAKE_ALL_ITEMS = ("sum", "max", "min", "sorted", "list")
_SORT, _BEST, _TURN = "plylab_in_order_of_keys", "plylab_best_by_key", "plylab_next_turn"
TURNS = "plylab_turns"
_TURNS_BETWEEN_SIGNAL_CHECKS = 2**14


def first_line(definition: ast.FunctionDef | ast.ClassDef) -> int:
    """Return the line by which a function's code is known: that of its first decorator."""
    return min([definition.lineno, *(decorator.lineno for decorator in definition.decorator_list)])


def tree_of(function: FunctionType) -> ast.FunctionDef | None:
    """Return a fresh tree of a function's `def`. A lambda has none."""
    code = function.__code__
    for part in ast.walk(ast.parse("".join(linecache.getlines(code.co_filename)))):
        if isinstance(part, ast.FunctionDef) and first_line(part) == code.co_firstlineno:
            return part if part.name == code.co_name else None
    return None


def code_of(tree: ast.FunctionDef, arguments: list[str], file: str) -> CodeType:
    """Compile a function's body, with these arguments. All its other names are globals."""
    tree.args = ast.arguments([], list(map(ast.arg, arguments)), None, [], [], None, [])
    # From Python 3.14, annotations would be a second function of the module.
    tree.returns, tree.decorator_list, vars(tree)["type_params"] = None, [], []
    module = compile(ast.fix_missing_locations(ast.Module([tree], [])), file, "exec")
    return next(code for code in module.co_consts if isinstance(code, CodeType))


def enclosed_names(function: FunctionType) -> dict[str, object]:
    """Return the variables of the functions around it that a function uses."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells}


def outer_names(function: FunctionType) -> dict[str, object]:
    """Return all that it can name outside itself, but for Python's built-in names."""
    return function.__globals__ | enclosed_names(function)


class Simplifier(ast.NodeTransformer):
    """A generator that is read to its end becomes a list, and a sort by `key` a sort of pairs.

    Each loop that may be endless now and then lets Ctrl-C and the guard against hangs act.
    The result may use the `NAMES`.
    """

    def __init__(self, function: FunctionType, tree: ast.FunctionDef) -> None:
        #: Any of Python's own names that is among these has another meaning here.
        self._taken = {*outer_names(function), *names_bound(ast.walk(tree))}
        self.has_changed = False

    def visit_Call(self, call: ast.Call) -> ast.AST:
        self.generic_visit(call)
        name = getattr(call.func, "id", None)
        if name not in (*_TAKE_ALL_ITEMS, "reversed") or name in self._taken or len(call.args) != 1:
            return call
        if name == "reversed":
            self.has_changed = True
            return expression(f"[item for item in ({ast.unparse(call.args[0])})][::-1]", call)
        if isinstance(items := call.args[0], ast.GeneratorExp):
            call.args, self.has_changed = [ast.ListComp(items.elt, items.generators)], True
        if name in ("min", "max") and [keyword.arg for keyword in call.keywords] == ["key"]:
            return self._by_key(_BEST, call.args[0], call, ast.Constant(name == "max")) or call
        return (name == "sorted" and self._sorted(call.args[0], call)) or call

    def visit_FunctionDef(self, function: ast.FunctionDef) -> ast.AST:
        self.generic_visit(function)
        if any(isinstance(part, ast.Name) and part.id == _TURN for part in ast.walk(function)):
            function.body.insert(0, statement(f"{TURNS} = 0", function))
        return function

    def visit_While(self, loop: ast.While | ast.For) -> ast.AST:
        self.generic_visit(loop)
        if isinstance(loop, ast.While) or ast.unparse(loop.iter).startswith("range("):
            loop.body.insert(0, statement(f"{TURNS} = {_TURN}({TURNS})", loop))
            self.has_changed = True
        return loop

    def visit_For(self, loop: ast.For) -> ast.AST:
        return self.visit_While(loop)

    def visit_Expr(self, line: ast.Expr) -> ast.AST:
        self.generic_visit(line)
        match line.value:
            case ast.Call(ast.Attribute(ast.Name(name) as items, "sort"), []) as call:
                if ordered := self._sorted(items, call):
                    whole = ast.Subscript(ast.Name(name, ast.Load()), ast.Slice(), ast.Store())
                    return ast.copy_location(ast.Assign([whole], ordered), line)
        return line

    def _sorted(self, items: ast.expr, call: ast.Call) -> ast.expr | None:
        named = {keyword.arg: keyword.value for keyword in call.keywords}
        if not named or not named.keys() <= {"key", "reverse"}:
            return None
        return self._by_key(_SORT, items, call, named.get("reverse", ast.Constant(False)))

    def _by_key(
        self, name: str, items: ast.expr, call: ast.Call, is_reversed: ast.expr
    ) -> ast.expr | None:
        variable = "plylab_item"
        key: ast.expr = ast.Name(variable, ast.Load())
        match next((keyword.value for keyword in call.keywords if keyword.arg == "key"), None):
            case ast.Lambda(ast.arguments([], [argument], None, [], [], None, []), body):
                variable, key = argument.arg, body
            case ast.Name() | ast.Attribute() as function:
                key = ast.Call(function, [key], [])
            case ast.expr():
                return None
        pair = ast.Tuple([key, ast.Name(variable, ast.Load())], ast.Load())
        each_item = ast.comprehension(ast.Name(variable, ast.Store()), items, [], 0)
        arguments = [ast.ListComp(pair, [each_item]), is_reversed]
        self.has_changed = True
        return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), arguments, []), call)


def statement(text: str, near: ast.stmt | ast.expr) -> ast.stmt:
    """Parse a statement, and give it the line of another part, which its errors will then name."""
    return ast.increment_lineno(ast.parse(text), near.lineno - 1).body[0]


def expression(text: str, near: ast.stmt | ast.expr) -> ast.expr:
    """Do the same for an expression."""
    return ast.increment_lineno(ast.parse(text, mode="eval"), near.lineno - 1).body


def _best_by_key(pairs: list[tuple[CompiledValue, Thing]], is_highest: bool) -> Thing:
    best = pairs[0]
    for pair in pairs:
        if pair[0] > best[0] if is_highest else pair[0] < best[0]:
            best = pair
    return best[1]


def _next_turn(turns: int) -> int:
    if turns < _TURNS_BETWEEN_SIGNAL_CHECKS:
        return turns + 1
    handle_signals()
    return 0


def _in_order_of_keys(pairs: list[tuple[CompiledValue, Thing]], is_reversed: bool) -> list[Thing]:
    """Sort by insertion, which keeps equal keys in their order, as Python does."""
    for count in range(1, len(pairs)):
        pair, place = pairs[count], count
        while place and (
            pairs[place - 1][0] < pair[0] if is_reversed else pair[0] < pairs[place - 1][0]
        ):
            pairs[place] = pairs[place - 1]
            place -= 1
        pairs[place] = pair
    return [item for _, item in pairs]


NAMES = {
    _SORT: compiled_as(_in_order_of_keys, {"_nrt": True})(_in_order_of_keys),
    _BEST: compilable_with_arrays(_best_by_key),
    _TURN: compilable(_next_turn),
}


def names_bound(parts: Iterable[ast.AST]) -> list[str]:
    """List the arguments and the assigned names among these parts, once for each time."""
    names = []
    for part in parts:
        match part:
            case ast.arg(name) | ast.Name(name, ast.Store()):
                names.append(name)
    return names
