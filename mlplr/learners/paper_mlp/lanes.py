"""A SIMD vector type for numba, whose `WIDTH` elements, or lanes, each belong to one network.

Arithmetic on it compiles straight to vector instructions, so a kernel reads as if it trained one
network and does not depend on what the compiler chooses to vectorise. Lanes never mix: what a
network computes does not depend on its lane or on its neighbours.

This file uses numba's extension API. An `@intrinsic` function runs at compile time. It receives a
typing context and the numba types of the arguments, and returns a signature and a function that
generates the LLVM code. Kernels call it without the typing context.

numba's cache does not see edits here: delete the `__pycache__` beside this file after one.
"""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function, unpack_tuple
from numba.extending import intrinsic, models, overload, register_model
from numba.np.arrayobj import populate_array

from mlplr._arrays import Floats

WIDTH = 32  # Wide enough to hide the cost of short loops, narrow enough to stay in registers.
_CACHE_LINE_BYTES = 64

# In signatures: one such vector, or an array of them.
Lanes: TypeAlias = Any
# A function that takes an LLVM builder and some vectors, and emits the code for their result.
_Emitter: TypeAlias = Callable[..., Any]


def allocate(*shape: int, dtype: type = np.float32) -> Floats:
    """Return zeros of shape (*shape, WIDTH), aligned so that no load straddles two cache lines."""
    n_bytes = math.prod(shape) * WIDTH * np.dtype(dtype).itemsize
    memory = np.zeros(n_bytes + _CACHE_LINE_BYTES, dtype=np.uint8)
    padding = -memory.ctypes.data % _CACHE_LINE_BYTES
    return memory[padding : padding + n_bytes].view(dtype).reshape(*shape, WIDTH)


class _LanesType(types.Type):  # type: ignore[misc]
    """The numba type of a vector of `WIDTH` scalars."""

    def __init__(self, scalar_type: Any) -> None:
        self.scalar_type = scalar_type
        super().__init__(f"Lanes({scalar_type})")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    """The representation of that type: an LLVM vector."""

    def __init__(self, manager: Any, lanes_type: _LanesType) -> None:
        element_type = manager.lookup(lanes_type.scalar_type).get_value_type()
        super().__init__(manager, lanes_type, ir.VectorType(element_type, WIDTH))


@intrinsic  # type: ignore[untyped-decorator]
def as_lanes(_: Any, tuple_type: Any) -> Any:
    """View a named tuple of arrays from `allocate` as arrays of lanes, without their last axis.

    The arrays must outlive the views.
    """
    view_types = [
        types.Array(_LanesType(array_type.dtype), array_type.ndim - 1, "C", aligned=False)
        for array_type in tuple_type
    ]
    result_type = types.NamedTuple(view_types, tuple_type.instance_class)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        arrays = unpack_tuple(builder, arguments[0])
        views = [
            _emit_view(context, builder, array, array_type, view_type)
            for array, array_type, view_type in zip(arrays, tuple_type, view_types, strict=True)
        ]
        return context.make_tuple(builder, result_type, views)

    return result_type(tuple_type), generate


@intrinsic  # type: ignore[untyped-decorator]
def float32_lanes(_: Any, value_type: Any) -> Any:
    """Convert lanes to float32, or repeat a scalar in every lane."""

    def emit_unchanged(builder: Any, value: Any) -> Any:
        return value

    return _operation(emit_unchanged, _LanesType(types.float32), value_type)


@intrinsic  # type: ignore[untyped-decorator]
def add_product(_: Any, total_type: Any, a_type: Any, b_type: Any) -> Any:
    """Return ``total + a * b``, as one fused instruction where the processor has it."""
    emit_multiply_add = _llvm_function("fmuladd")

    def emit(builder: Any, total: Any, a: Any, b: Any) -> Any:
        return emit_multiply_add(builder, a, b, total)

    result_type = total_type
    return _operation(emit, result_type, total_type, a_type, b_type)


def _emit_view(context: Any, builder: Any, array: Any, array_type: Any, view_type: Any) -> Any:
    source = context.make_array(array_type)(context, builder, array)
    view = context.make_array(view_type)(context, builder)
    shape = unpack_tuple(builder, source.shape)[:-1]
    strides = unpack_tuple(builder, source.strides)[:-1]
    data = builder.bitcast(source.data, view.data.type)
    populate_array(view, data, shape, strides, itemsize=strides[-1], meminfo=None)
    return view._getvalue()


def _emit_conversion(
    context: Any, builder: Any, value: Any, value_type: Any, lanes_type: _LanesType
) -> Any:
    """Change the precision of lanes, or repeat a scalar in every lane."""
    if value_type == lanes_type:
        return value
    vector_type = context.get_value_type(lanes_type)
    if isinstance(value_type, _LanesType):
        if lanes_type.scalar_type == types.float64:
            return builder.fpext(value, vector_type)
        return builder.fptrunc(value, vector_type)

    # LLVM's idiom is to put the scalar into lane 0, and then to shuffle lane 0 into all lanes.
    index_type = ir.IntType(32)
    scalar = context.cast(builder, value, value_type, lanes_type.scalar_type)
    in_first_lane = builder.insert_element(vector_type(None), scalar, index_type(0))
    zero_indices = ir.VectorType(index_type, WIDTH)(None)
    return builder.shuffle_vector(in_first_lane, in_first_lane, zero_indices)


def _operation(emit: _Emitter, result_type: Any, *operand_types: Any) -> Any:
    """Return the signature and code generator of `emit`, on operands converted to `result_type`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = [
            _emit_conversion(context, builder, value, value_type, result_type)
            for value, value_type in zip(arguments, operand_types, strict=True)
        ]
        return emit(builder, *operands)

    return result_type(*operand_types), generate


def _binary_intrinsic(emit: _Emitter) -> Any:
    """Return an operation on two operands, in the precision of the first one that is a vector."""

    def operation(_: Any, a_type: Any, b_type: Any) -> Any:
        result_type = a_type if isinstance(a_type, _LanesType) else b_type
        return _operation(emit, result_type, a_type, b_type)

    return intrinsic(operation)


def _llvm_function(name: str) -> _Emitter:
    """Return an emitter that calls one of LLVM's own functions, on values that are never NaN."""

    def emit(builder: Any, *values: Any) -> Any:
        vector_type = values[0].type
        function_type = ir.FunctionType(vector_type, [vector_type] * len(values))
        symbol = f"llvm.{name}.v{WIDTH}{vector_type.element.intrinsic_name}"
        function = get_or_insert_function(builder.module, function_type, symbol)
        return builder.call(function, values, fastmath=("nnan",))

    return emit


def _comparison(symbol: str) -> _Emitter:
    """Return an emitter that gives 1.0 or 0.0, so that kernels count and mask without branches."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        is_true = builder.fcmp_ordered(symbol, a, b)
        return builder.uitofp(is_true, a.type)

    return emit


def _overload_operators(emit: _Emitter, *operators: Any) -> None:
    """Make Python's `operators` compile to `emit` wherever an operand is a vector."""
    operation = _binary_intrinsic(emit)

    # numba calls this with the operands' types, and looks elsewhere if it returns None.
    def implementation_for(a: Any, b: Any) -> Any:
        if isinstance(a, _LanesType) or isinstance(b, _LanesType):
            return lambda a, b: operation(a, b)
        return None

    for python_operator in operators:
        overload(python_operator, strict=False)(implementation_for)


# LLVM's own minimum and maximum are used, since compare-and-select compiles to slower code.
minimum = _binary_intrinsic(_llvm_function("minnum"))
maximum = _binary_intrinsic(_llvm_function("maxnum"))

_overload_operators(ir.IRBuilder.fadd, operator.add, operator.iadd)
_overload_operators(ir.IRBuilder.fsub, operator.sub, operator.isub)
_overload_operators(ir.IRBuilder.fmul, operator.mul, operator.imul)
_overload_operators(ir.IRBuilder.fdiv, operator.truediv)
_overload_operators(_comparison(">"), operator.gt)
_overload_operators(_comparison("<"), operator.lt)
_overload_operators(_comparison("=="), operator.eq)
_overload_operators(_comparison("!="), operator.ne)
