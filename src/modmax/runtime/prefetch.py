"""Asking the processor for memory before it is needed. On huge graphs, waiting is most of a run."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, config
from numba.extending import intrinsic

from modmax.runtime.arrays import Indices, Links
from modmax.runtime.jit import helper
from modmax.runtime.loops import keep_rolled

# Below so many nodes, the edges and the arrays over nodes fit in the caches.
LEAST_SCATTERED_NODES, LEAST_PREFETCHED_NODES = 20_000, 400_000


def _prefetch(_typing_context: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(array)(context, builder, arguments[0])
        row = context.cast(builder, arguments[1], index, types.intp)
        offset = builder.mul(row, builder.extract_value(view.strides, 0))
        address = cgutils.pointer_add(builder, view.data, offset, cgutils.voidptr_t)
        flag = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [address.type, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, flag(0), flag(3), flag(1)])  # Read, keep, data.
        return context.get_dummy_value()

    return types.void(array, index), generate


# prefetch(array, index) in a kernel. It is only a hint, so no index can make it fail.
prefetch: Any = (lambda _array, _index: None) if config.DISABLE_JIT else intrinsic(_prefetch)


@helper
def look_ahead(
    links: Links, nodes: Indices, at: int | np.int64, own: np.ndarray, theirs: np.ndarray
) -> None:
    """Fetch, in stages, the edges of the nodes after `nodes[at]` and their rows of `own`.

    On a huge graph, also fetch their neighbours' rows of `theirs`.
    """
    indptr, indices, weights = links
    if len(indptr) > LEAST_SCATTERED_NODES and at + 16 < len(nodes):
        prefetch(indptr, nodes[at + 16])
        prefetch(own, nodes[at + 8])
        for edge in range(indptr[nodes[at + 8]], indptr[nodes[at + 8]] + 16, 8):
            prefetch(indices, edge)
            prefetch(weights, edge)
        if len(indptr) > LEAST_PREFETCHED_NODES:
            for edge in range(indptr[nodes[at + 3]], indptr[nodes[at + 3] + 1]):
                keep_rolled()
                prefetch(theirs, indices[edge])
