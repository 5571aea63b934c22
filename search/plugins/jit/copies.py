"""Copy a user's functions, and all that they name, into forms that Numba can compile."""

import dis
import inspect
import warnings
from functools import cache, partial
from types import CodeType, FunctionType, ModuleType

import numba
from numba import types
from numba.core import errors, registry

from search.jit.functions import compiled_as
from search.jit.kernel_cache import remembered
from search.jit.signatures import CompiledType
from search.plugins.jit.checked_arithmetic import ExactCompiler
from search.plugins.jit.extending import CompiledValue
from search.plugins.jit.fingerprints import fingerprint, names_in
from search.plugins.jit.ownership import UsersFunction, is_users
from search.plugins.jit.source import NAMES, Simplifier, code_of, outer_names, tree_of

_OPTIONS = {
    "boundscheck": True,
    "_nrt": True,
    "forceinline": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": ExactCompiler,
}
_copies: dict[FunctionType | ModuleType, FunctionType | ModuleType] = {}


def compilable_copy(thing: object) -> CompiledValue:
    """Return a copy whose globals are copies too.

    Anything that is not the user's stays as it is, and so does what they marked `@numba.njit`.
    """
    if not (isinstance(thing, FunctionType | ModuleType) and is_users(thing)):
        return frozen(thing)
    if thing not in _copies:
        if isinstance(thing, ModuleType):
            _copies[thing] = ModuleType(thing.__name__)
            names, originals = vars(_copies[thing]), vars(thing)
            used = [name for name in originals if not name.startswith("__")]
        else:
            originals = outer_names(thing)
            names = originals | NAMES
            _copies[thing] = copy = compiled_exactly(_simplified(thing, names))
            used = [name for name in names_in(copy.__code__) if name in originals]
        names.update({name: compilable_copy(originals[name]) for name in used})
    return _copies[thing]


def compiled_exactly(function: FunctionType) -> FunctionType:
    """Let compiled code call a function, which then computes what Python would, or raises."""
    function.__code__ = _without_false_handlers(function.__code__)
    return compiled_as(function, _OPTIONS)(function)


def _simplified(function: FunctionType, names: dict[str, object]) -> FunctionType:
    """Copy a function, with every argument taken by its place."""
    code, closure = function.__code__, function.__closure__
    defaults = None if code.co_kwonlyargcount else function.__defaults__
    count = code.co_argcount + code.co_kwonlyargcount
    is_variadic = code.co_flags & (inspect.CO_VARARGS | inspect.CO_VARKEYWORDS)
    if not is_variadic and (tree := tree_of(function)):
        simplifier = Simplifier(function, tree)
        if simplifier.visit(tree) and simplifier.has_changed:
            code, closure = code_of(tree, list(code.co_varnames[:count]), code.co_filename), None
    code = code.replace(co_argcount=count, co_kwonlyargcount=0)
    return FunctionType(code, names, function.__name__, defaults, closure)


def _without_false_handlers(code: CodeType) -> CodeType:
    """Numba takes Python 3.14's comprehension with an `if` for a `try`, which we would refuse.

    Its handler only restores the loop's variable, before it raises the error again.
    """
    names = {instruction.opname for instruction in dis.get_instructions(code)}
    if "NOT_TAKEN" in names and names.isdisjoint({"PUSH_EXC_INFO", "RETURN_GENERATOR"}):
        return code.replace(co_exceptiontable=b"")
    return code


def frozen(value: object) -> CompiledValue:
    """Turn lists into tuples, which compiled code can read."""
    return tuple(map(frozen, value)) if type(value) is list or type(value) is tuple else value


def is_typed(value: object) -> bool:
    """Say whether compiled code can hold a value, and compute with it as Python would."""
    if isinstance(value, tuple):
        return all(map(is_typed, value))
    try:
        return not callable(value) and numba.typeof(value) not in (types.uint64, types.pyobject)
    except (ValueError, errors.NumbaError):
        return False


@cache
def gives_integers(function: UsersFunction, arguments: tuple[CompiledType, ...]) -> bool:
    """Say whether it returns only integers, so that the search can work in them."""
    ask = partial(_is_typed_as_integer, function, arguments)
    if known_as := fingerprint((compilable_copy(function), arguments)):
        return remembered(("gives integers", known_as), ask)
    return ask()


def _is_typed_as_integer(function: UsersFunction, arguments: tuple[CompiledType, ...]) -> bool:
    context = registry.cpu_target.typing_context
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            copy = compilable_copy(function)
            registry.cpu_target.target_context.refresh()
            call = context.resolve_function_type(context.resolve_value_type(copy), arguments, {})
    except Exception:  # compiling the kernel will say why
        return False
    return bool(call and types.unliteral(call.return_type) == types.int64)
