"""Names for Numba's and LLVM's objects, which mypy cannot see into."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import base, datamodel, imputils, pythonapi, types, typing

#: The type of a value in compiled code. Called with its arguments' types, it gives a signature.
CompiledType: TypeAlias = types.Type
Signature: TypeAlias = typing.Signature
#: It turns Numba's types and operations into LLVM's.
Context: TypeAlias = base.BaseContext
#: It knows how a value of each type is laid out in memory.
Models: TypeAlias = datamodel.DataModelManager
#: It holds a context, a builder and Python's C API, while a Python object is being read.
Unboxer: TypeAlias = pythonapi._UnboxContext
#: An iterator says through it whether it has a next item, and which.
NextItem: TypeAlias = imputils._IternextResult

#: It appends LLVM instructions to a function.
Builder: TypeAlias = ir.IRBuilder
#: The result of an LLVM instruction, or a constant.
Llvm: TypeAlias = ir.Value
#: The arguments of a call, in LLVM.
Args: TypeAlias = Sequence[Llvm]

#: Python source that Numba compiles, or what it makes of that.
Body: TypeAlias = Callable[..., Any]
#: An intrinsic's signature, and the function that generates its instructions.
Lowering: TypeAlias = tuple[Signature, Callable[[Context, Builder, Signature, Args], Llvm]]
