"""Tell from a plug-in's source which files it may read, and send its reads through one function."""

import ast
import glob
import re
from collections.abc import Iterable, Iterator

#: Methods and functions of modules that read the file which is their first argument, or their own.
_READERS = {
    *("open", "load", "loadtxt", "genfromtxt", "fromfile", "load_file", "load_model"),
    *("read_text", "read_bytes", "read_csv", "read_json", "read_parquet", "read_pickle"),
    *("exists", "isfile", "is_file", "iterdir", "listdir", "scandir"),
}
_WRITERS = {
    *("save", "savez", "savez_compressed", "savetxt", "tofile", "to_csv", "to_json", "to_parquet"),
    *("write_text", "write_bytes", "touch", "unlink", "remove", "FileHandler", "basicConfig"),
}
_LISTERS = {"iterdir", "listdir", "scandir"}
LOCATE = "plylab_located"


def names_read(trees: Iterable[ast.Module], settings: Iterable[tuple[str, str]]) -> list[str]:
    """List, as patterns, each text that may name a file: in the source, or in a setting's value.

    One that leads to a write, as a log's name does, is left out.
    """
    parts = [part for tree in trees for part in ast.walk(tree)]
    variables, written = _written(parts)
    named = {text for part in parts for text in _patterns(part)}
    named |= {glob.escape(text) for name, text in settings if name not in variables}
    if any(_name(part) in _LISTERS for part in parts):  # then any text may name a folder of data
        named |= {f"{text.rstrip('/')}/*" for text in named - written if text.strip("*./")}
    return sorted(named - written)


def _patterns(part: ast.AST) -> Iterator[str]:
    if isinstance(part, ast.Constant) and isinstance(part.value, str):
        yield "*".join(map(glob.escape, part.value.replace("{}", "*").split("*")))
    elif isinstance(part, ast.JoinedStr | ast.BinOp):
        yield re.sub(r"\*+", "*", _joined(part))


def _joined(part: ast.AST) -> str:
    """Return the pattern of a text that is made by an f-string, by `+` or by `%`."""
    match part:
        case ast.Constant(str(text)):
            return glob.escape(text)
        case ast.JoinedStr(pieces):
            return "".join(map(_joined, pieces))
        case ast.BinOp(left, ast.Add(), right):
            return _joined(left) + _joined(right)
        case ast.BinOp(left, ast.Mod(), _):
            return re.sub(r"%[0-9]*[sd]", "*", _joined(left))
    return "*"


def _written(parts: list[ast.AST]) -> tuple[set[str], set[str]]:
    """Return the variables and the texts from which the path of any write is made."""
    paths = [path for part in parts if isinstance(part, ast.Call) for path in _written_paths(part)]
    variables: set[str] = set()
    for path in paths:  # grows as it is read
        new = {_name(part) for part in ast.walk(path)} - variables - {""}
        variables |= new
        paths += [value for part in parts for name, value in _assigned(part) if name in new]
    return variables, {text for path in paths for own in ast.walk(path) for text in _patterns(own)}


def _written_paths(call: ast.Call) -> list[ast.expr]:
    name, owner = _name(call.func), getattr(call.func, "value", None)
    if name not in _WRITERS and not _opens_to_write(call):
        return []
    if owner and name in ("write_text", "write_bytes"):
        return [owner]
    named = [own.value for own in call.keywords if own.arg in ("file", "filename")]
    is_on_a_path = owner and name in ("open", "touch", "unlink")
    return [*call.args[:1], *named, *([owner] if owner and is_on_a_path else [])]


def _opens_to_write(call: ast.Call) -> bool:
    given = [*call.args[:2], *(own.value for own in call.keywords if own.arg == "mode")]
    modes = [own.value for own in given if isinstance(own, ast.Constant)]
    return _name(call.func) == "open" and any(
        isinstance(mode, str) and set(mode) <= set("rwaxbt+") and set(mode) & set("wax+")
        for mode in modes
    )


def _assigned(part: ast.AST) -> Iterator[tuple[str, ast.expr]]:
    if isinstance(part, ast.Assign):
        yield from ((_name(target), part.value) for target in part.targets)
    elif isinstance(part, ast.AnnAssign) and part.value:
        yield _name(part.target), part.value
    elif isinstance(part, ast.arguments):
        names = [own.arg for own in (*part.posonlyargs, *part.args)]
        yield from zip(reversed(names), reversed(part.defaults), strict=False)


def _name(part: ast.AST) -> str:
    return str(getattr(part, "id", None) or getattr(part, "attr", ""))


def with_reads_located(tree: ast.Module) -> ast.Module:
    """Have each call that reads a file pass the path through `LOCATE`. This changes the tree."""
    for call in [part for part in ast.walk(tree) if isinstance(part, ast.Call)]:
        if _name(call.func) in ("njit", "jit"):  # Numba's cache needs a file, and we keep our own
            call.keywords = [own for own in call.keywords if own.arg != "cache"]
        is_method = isinstance(call.func, ast.Attribute)
        if _name(call.func) in (_READERS if is_method else ["open"]) and not _opens_to_write(call):
            if call.args and not isinstance(call.args[0], ast.Starred):
                call.args[0] = _located(call.args[0])
            if isinstance(call.func, ast.Attribute) and (call.func.attr != "load"):
                call.func.value = _located(call.func.value)
    return ast.fix_missing_locations(tree)


def _located(path: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(LOCATE, ast.Load()), [path], []), path)
