"""What each name means in a function of a user's algorithm, or in a function defined inside one."""

import ast
import inspect
from functools import cached_property
from itertools import chain
from types import FunctionType, ModuleType

from search.plugins.algorithms.functions import Place, parts_within
from search.plugins.jit.ownership import is_users, signature_of
from search.plugins.jit.source import Simplifier, first_line, names_bound, outer_names, tree_of
from search.plugins.modules import file_of

MISSING = inspect.Parameter.empty


class Unfit(Exception):
    """The code has a form that cannot be compiled. The text says what to change."""

    def __init__(self, scope: "FunctionScope", part: ast.stmt | ast.expr, fault: str) -> None:
        super().__init__(f"{fault} ({scope.place.file}:{part.lineno})")


class FunctionScope:
    """A `def`. One at the top has a live `function`, which those inside it share."""

    def __init__(
        self, function: FunctionType, tree: ast.FunctionDef, outer: "FunctionScope | None"
    ):
        self.function, self.tree, self.outer = function, tree, outer
        self.level: int = outer.level + 1 if outer else 0
        self.place = Place(file_of(function.__code__), first_line(tree))
        self._parts = list(parts_within(tree))
        self.variables = set(names_bound(self._parts))
        self._names = [part for part in self._parts if isinstance(part, ast.Name)]
        self.inner: dict[str, FunctionScope] = {}
        for part in chain.from_iterable(map(ast.iter_child_nodes, [tree, *self._parts])):
            if isinstance(part, ast.Nonlocal | ast.Global):
                fault = f"it sets {part.names[0]}, outside its function; keep that in a NumPy array"
                raise Unfit(self, part, fault)
            if isinstance(part, ast.FunctionDef):
                if part.decorator_list or part.name in {*self.inner, *self.variables}:
                    raise Unfit(self, part, f"{part.name} must be defined once, with no decorator")
                self.inner[part.name] = FunctionScope(function, part, self)
        if tree.args.vararg or tree.args.kwarg:
            raise Unfit(self, tree, f"{tree.name} must list its arguments, with no * or **")

    @classmethod
    def of(cls, function: FunctionType) -> "FunctionScope | None":
        """A lambda has none."""
        if not (tree := tree_of(function)):
            return None
        return cls(function, Simplifier(function, tree).visit(tree), None)

    def owner_of(self, name: str) -> "FunctionScope | None":
        """Return the scope that has a variable or an inner function of this name."""
        if name in self.variables or name in self.inner:
            return self
        return self.outer.owner_of(name) if self.outer else None

    def meaning(self, expression: ast.expr) -> object:
        """Return the inner scope, or the global value, that an expression names; else MISSING."""
        if isinstance(expression, ast.Attribute):
            module = self.meaning(expression.value)
            is_known = isinstance(module, ModuleType) and is_users(module)
            return getattr(module, expression.attr, MISSING) if is_known else MISSING
        if not isinstance(expression, ast.Name):
            return MISSING
        if owner := self.owner_of(expression.id):
            return owner.inner.get(expression.id, MISSING)
        return outer_names(self.function).get(expression.id, MISSING)

    @cached_property
    def captured(self) -> list[tuple["FunctionScope", str]]:
        """List the outer variables that it uses, or that the inner functions that it calls do."""
        reached, found = [self], set()
        for scope in reached:  # grows as it is read
            for name in {name.id for name in scope._names}:
                if not (owner := scope.owner_of(name)):
                    continue
                if name not in owner.inner:
                    found.add((owner, name))
                elif owner.inner[name] not in reached:
                    reached.append(owner.inner[name])
        outer = [(owner, name) for owner, name in found if owner in self._ancestors()]
        return sorted(outer, key=lambda variable: (variable[0].level, variable[1]))

    def _ancestors(self) -> list["FunctionScope"]:
        return [self.outer, *self.outer._ancestors()] if self.outer else []

    def spelling(self, owner: "FunctionScope", name: str) -> str:
        """Name an outer variable so that none of this scope's own can hide it."""
        return name if owner is self else f"plylab_{owner.level}_{name}"

    @cached_property
    def signature(self) -> inspect.Signature:
        if not self.outer:
            return signature_of(self.function)
        arguments = self.tree.args
        for default in filter(None, [*arguments.defaults, *arguments.kw_defaults]):
            names = [part.id for part in ast.walk(default) if isinstance(part, ast.Name)]
            is_made = any(isinstance(part, ast.Call | ast.List) for part in ast.walk(default))
            if is_made or any(map(self.outer.owner_of, names)):
                raise Unfit(self, default, "an inner function's default must be a constant")
        twin = ast.fix_missing_locations(ast.Expression(ast.Lambda(arguments, ast.Constant(0))))
        return signature_of(eval(compile(twin, "", "eval"), outer_names(self.function)))
