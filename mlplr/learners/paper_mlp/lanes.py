"""A numba number that holds one value for each of `WIDTH` networks.

Arithmetic on it compiles straight to vector instructions, so a kernel reads as if it trained one
network and does not depend on what the compiler chooses to vectorise. Lanes never mix: what a
network computes does not depend on its lane or on its neighbours.

numba's cache does not see edits here: delete the `__pycache__` beside this file after one.
"""

import math
import operator
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function, unpack_tuple
from numba.extending import intrinsic, models, overload, register_model
from numba.np.arrayobj import populate_array

from mlplr._arrays import Floats

WIDTH = 32  # Wide enough to hide the cost of short loops, narrow enough to stay in registers.
_CACHE_LINE = 64

# In signatures: one such number, or an array of them.
Lanes: TypeAlias = Any


def allocate(*shape: int, dtype: type = np.float32) -> Floats:
    """Zeros with a last axis of `WIDTH`, aligned so that no vector straddles two cache lines."""
    size = math.prod(shape) * WIDTH * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, dtype=np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(*shape, WIDTH)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, scalar: Any) -> None:
        self.scalar = scalar
        super().__init__(f"Lanes({scalar})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        element = manager.lookup(lanes.scalar).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, WIDTH))


@intrinsic  # type: ignore[untyped-decorator]
def as_lanes(_: Any, arrays: Any) -> Any:
    """View a named tuple of arrays from `allocate` as arrays of lanes. It must outlive the view."""
    kinds = [types.Array(_LanesType(a.dtype), a.ndim - 1, "C", aligned=False) for a in arrays]
    result = types.NamedTuple(kinds, arrays.instance_class)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        members = zip(unpack_tuple(builder, arguments[0]), arrays, kinds, strict=True)
        views = [_view(context, builder, *member) for member in members]
        return context.make_tuple(builder, result, views)

    return result(arrays), generate


def _view(context: Any, builder: Any, array: Any, kind: Any, view_kind: Any) -> Any:
    source = context.make_array(kind)(context, builder, array)
    view = context.make_array(view_kind)(context, builder)
    shape, strides = (unpack_tuple(builder, axes)[:-1] for axes in (source.shape, source.strides))
    data = builder.bitcast(source.data, view.data.type)
    populate_array(view, data, shape, strides, itemsize=strides[-1], meminfo=None)
    return view._getvalue()


def _convert(context: Any, builder: Any, value: Any, kind: Any, lanes: _LanesType) -> Any:
    """Spread a scalar over the lanes, or change the precision of lanes."""
    vector = context.get_value_type(lanes)
    if kind == lanes:
        return value
    if isinstance(kind, _LanesType):
        return (builder.fpext if lanes.scalar == types.float64 else builder.fptrunc)(value, vector)
    scalar = context.cast(builder, value, kind, lanes.scalar)
    first = builder.insert_element(vector(None), scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _operation(emit: Any, result: Any, *kinds: Any) -> Any:
    """The signature and code of `emit` on operands that are first converted to `result`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, kinds, strict=True)
        return emit(builder, *(_convert(context, builder, *pair, result) for pair in pairs))

    return result(*kinds), generate


@intrinsic  # type: ignore[untyped-decorator]
def single(_: Any, value: Any) -> Any:
    """A scalar or lanes as float32 lanes."""
    return _operation(lambda _, a: a, _LanesType(types.float32), value)


def _binary(emit: Any) -> Any:
    """An operation on two lanes, or on lanes and a scalar, in the precision of the first lanes."""

    def typer(_: Any, a: Any, b: Any) -> Any:
        return _operation(emit, a if isinstance(a, _LanesType) else b, a, b)

    return intrinsic(typer)


def _built_in(name: str) -> Any:
    """One of LLVM's own functions, on values that are never NaN."""

    def emit(builder: Any, *values: Any) -> Any:
        vector = values[0].type
        kind = ir.FunctionType(vector, [vector] * len(values))
        symbol = f"llvm.{name}.v{WIDTH}{vector.element.intrinsic_name}"
        function = get_or_insert_function(builder.module, kind, symbol)
        return builder.call(function, values, fastmath=("nnan",))

    return emit


@intrinsic  # type: ignore[untyped-decorator]
def add_product(_: Any, total: Any, a: Any, b: Any) -> Any:
    """`total + a * b`, as one instruction where the processor has it."""
    fused = _built_in("fmuladd")
    return _operation(lambda builder, total, a, b: fused(builder, a, b, total), total, total, a, b)


def _indicator(comparison: str) -> Any:
    """Comparisons give 1.0 or 0.0, so that kernels count and mask without branches."""
    return lambda builder, a, b: builder.uitofp(builder.fcmp_ordered(comparison, a, b), a.type)


def _define(emit: Any, *operators: Any) -> None:
    operation = _binary(emit)

    def implement(a: Any, b: Any) -> Any:
        has_lanes = isinstance(a, _LanesType) or isinstance(b, _LanesType)
        return (lambda a, b: operation(a, b)) if has_lanes else None

    for symbol in operators:
        overload(symbol, strict=False)(implement)


# A compare and select in place of these would turn into a slow masked store.
minimum = _binary(_built_in("minnum"))
maximum = _binary(_built_in("maxnum"))
_define(ir.IRBuilder.fadd, operator.add, operator.iadd)
_define(ir.IRBuilder.fsub, operator.sub, operator.isub)
_define(ir.IRBuilder.fmul, operator.mul, operator.imul)
_define(ir.IRBuilder.fdiv, operator.truediv)
_define(_indicator(">"), operator.gt)
_define(_indicator("<"), operator.lt)
_define(_indicator("!="), operator.ne)
