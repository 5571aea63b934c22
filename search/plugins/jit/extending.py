"""Add a function or a pass to Numba's compiler, and name the things that those deal in."""

from collections.abc import Callable
from typing import Any, TypeAlias

from numba.core import compiler, compiler_machinery, ir, ir_utils

from search.jit.border import Body
from search.jit.functions import compiled_by_types

#: A value in compiled code, whose type Numba works out afresh for each caller.
CompiledValue: TypeAlias = Any


def compiled_only(choose_body: Callable[..., Body], **options: bool) -> Body:
    """Turn a function of its arguments' types, which returns a body, into one for compiled code."""

    def stub(*arguments: object) -> None:
        raise NotImplementedError("for compiled code only")

    stub.__name__ = stub.__qualname__ = choose_body.__name__
    return compiled_by_types(choose_body, {"forceinline": True, **options})(stub)


def compiler_pass(run: Callable[[compiler.StateDict], None]) -> type:
    """Turn a function of the compiler's state into a pass, which a pipeline can hold."""

    class CompilerPass(compiler_machinery.FunctionPass):  # type: ignore[misc]
        _name = f"plylab_{run.__name__}"

        def __init__(self) -> None:
            super().__init__()

        def run_pass(self, state: compiler.StateDict) -> bool:
            run(state)
            return True

    compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)(CompilerPass)
    return CompilerPass


def replace_statements(
    function: ir.FunctionIR, rewrite: Callable[[ir.Stmt, ir.Scope], list[ir.Stmt]]
) -> None:
    for block in function.blocks.values():
        block.body = [new for old in block.body for new in rewrite(old, block.scope)]
    function._definitions = ir_utils.build_definitions(function.blocks)
