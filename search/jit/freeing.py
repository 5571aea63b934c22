"""Free a compiled function's lists and arrays when an exception leaves it.

Numba never does, and a limit ends a search by an exception. Each move would leak its whole tree.
"""

import os
from functools import cached_property

from llvmlite import ir as llvm
from numba.core import cgutils, compiler_machinery, config, ir, lowering, typed_passes

from search.jit.border import CompiledType

# Numba's fourth way to prune reference counts, `fanout_raise`, relies on that leak, so with it we
# would free a list twice.
config.LLVM_REFPRUNE_FLAGS = "per_bb,diamond,fanout"
# Numba reads its whole config anew when it sees one of its variables change. So ours is set too,
# to outlast that, and marked as seen, to spare what the user has set in `numba.config`.
for _variables in (os.environ, config._env_reloader.old_environ):
    _variables["NUMBA_LLVM_REFPRUNE_FLAGS"] = config.LLVM_REFPRUNE_FLAGS


class FreeingLower(lowering.Lower):  # type: ignore[misc]
    """It lowers a function to LLVM, and frees its variables at each exit but a `return`."""

    @cached_property
    def _counted(self) -> dict[str, CompiledType]:
        """Return the type of each variable whose references are counted."""
        models = self.context.data_model_manager
        return {
            name: kind
            for name, kind in self.fndesc.typemap.items()
            if self.context.enable_nrt and models[kind].contains_nrt_meminfo()
        }

    @property
    def _disable_sroa_like_opt(self) -> bool:
        """Each variable then has a slot, which holds zeros whenever it owns nothing."""
        return bool(self._counted) or bool(super()._disable_sroa_like_opt)

    def lower_function_body(self) -> llvm.Block:
        self._returning: list[llvm.Block] = []  # the blocks that end in a `return`
        entry = super().lower_function_body()
        if self._counted and not self.generator_info:
            self._free_on_other_exits()
        return entry

    def lower_inst(self, statement: ir.Inst) -> None:
        block, count = self.builder.block, len(self.function.blocks)
        super().lower_inst(statement)
        if isinstance(statement, ir.Return):
            self._returning += [block, *self.function.blocks[count:]]

    def _free_on_other_exits(self) -> None:
        builder, exits = self.builder, list(self.function.blocks)
        status = cgutils.alloca_once(builder, self.function.ftype.return_type)
        builder.position_at_end(freeing := self.function.append_basic_block("free"))
        for name in sorted(self._counted.keys() & self.varmap.keys()):
            self.decref(self._counted[name], builder.load(self.varmap[name]))
        builder.ret(builder.load(status))
        for block in exits:
            if isinstance(block.terminator, llvm.Ret) and block not in self._returning:
                code, block.terminator = block.instructions.pop().return_value, None
                builder.position_at_end(block)
                builder.store(code, status)
                builder.branch(freeing)


class FreeOnError(typed_passes.BaseNativeLowering):  # type: ignore[misc]
    """The compiler's pass that lowers with `FreeingLower`."""

    _name = "plylab_free_on_error"
    lowering_class: type[FreeingLower] = FreeingLower


compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)(FreeOnError)
