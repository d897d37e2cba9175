"""Keeping the compiler from unrolling a loop that is short and of varying length.

The processor mispredicts the end of such a loop once. Unrolled, it is two loops and a test, and
on a sparse graph their mispredictions cost more than the work inside.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.extending import intrinsic

from modmax.runtime.jit import helper


def _barrier(_typing_context: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [])
        nothing = cgutils.get_or_insert_function(builder.module, kind, "llvm.sideeffect")
        # LLVM splits no loop that holds a convergent call, and this one makes no instruction.
        builder.call(nothing, [], attrs=("convergent",))
        return context.get_dummy_value()

    return types.void(), generate


_emit_barrier: Any = (lambda: None) if config.DISABLE_JIT else intrinsic(_barrier)


@helper
def keep_rolled() -> None:
    """Call this in the body of the loop."""
    _emit_barrier()
