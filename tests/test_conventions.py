"""Habits of the source that no linter checks."""

import ast
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def modules():
    """Each module's tree, by the name under which it is imported."""
    return {
        ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): (
            file,
            ast.parse(file.read_bytes()),
        )
        for package in ("analysis", "experiments", "search")
        for file in (ROOT / package).rglob("*.py")
    }


def test_no_two_classes_share_a_name(modules):
    homes = defaultdict(list)
    for name, (_, tree) in modules.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.ClassDef):
                homes[node.name.lstrip("_")].append(name)
    assert {cls: names for cls, names in homes.items() if len(names) > 1} == {}


def test_what_another_folder_imports_has_a_docstring(modules):
    undocumented = {
        (name, node.name)
        for name, (_, tree) in modules.items()
        for node in tree.body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and not ast.get_docstring(node)
        if "overload" not in map(ast.unparse, node.decorator_list)
    }
    imported = {
        (node.module, alias.name)
        for file, tree in modules.values()
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module in modules
        if modules[node.module][0].parent != file.parent
        for alias in node.names
    }
    assert imported
    assert sorted(imported & undocumented) == []
