"""A helper that only compiled code calls needs no machine code of its own.

Numba would optimise and generate that code, and then do both again inside each caller.
"""

from llvmlite import binding
from numba.core import codegen, compiler, typed_passes

from search.jit.border import Context
from search.jit.freeing import FreeOnError

_ENVIRONMENT = "_ZN08NumbaEnv"  # how Numba names the variable for a function's Python objects


class _Library(codegen.JITCodeLibrary):  # type: ignore[misc]
    def __init__(self, context: Context) -> None:
        super().__init__(context.codegen(), "helper")
        self._context = context

    def _optimize_final_module(self) -> None:
        """Leave that to the kernel, once all its helpers are in it."""

    def _finalize_final_module(self) -> None:
        """Give the JIT only the environments' variables, which Numba is about to fill in."""
        self._finalize_dynamic_globals()
        module = self._codegen._create_empty_module(self.name)
        for variable in self._final_module.global_variables:
            if variable.name.startswith(_ENVIRONMENT):
                self._context.declare_env_global(module, variable.name)
        self._codegen._add_module(binding.parse_assembly(str(module)))
        self._finalized = True


class LinkedOnly(compiler.Compiler):  # type: ignore[misc]
    """The `pipeline_class` of such a helper."""

    lowering: type[FreeOnError] = FreeOnError

    def __init__(self, *arguments: object) -> None:
        super().__init__(*arguments)
        self.state.library = _Library(self.state.targetctx)

    def define_pipelines(self) -> list[compiler.PassManager]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [
            (self.lowering if step is typed_passes.NativeLowering else step, text)
            for step, text in manager.passes
        ]
        manager.finalize()
        return [manager]
