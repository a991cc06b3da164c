"""Moves lanes between arrays and kernels."""

from collections.abc import Callable
from ctypes import addressof, c_char
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from damcbr.cbr.kernels.lanes import I32, I64, LANES, Lanes, call_llvm, shuffle

_CACHE_LINE = 64


def lane_array(count: int, rows: int, dtype: type = np.float64) -> np.ndarray:
    """An unfilled (count, rows, LANES) array that starts on a cache line, where vector loads are fastest."""
    size = count * rows * LANES
    spare: np.ndarray = np.empty(size + _CACHE_LINE // 8, dtype)
    skip = -addressof(c_char.from_buffer(spare.data)) % _CACHE_LINE // 8
    return spare[skip : skip + size].reshape(count, rows, LANES)


def _places(context: Any, builder: Any, kind: Any, value: Any) -> Callable[..., Any]:
    """A function from indices to their address in this array."""
    array = context.make_array(kind)(context, builder, value)
    shape, strides = (cgutils.unpack_tuple(builder, sizes) for sizes in (array.shape, array.strides))
    return partial(cgutils.get_item_pointer2, context, builder, array.data, shape, strides, kind.layout)


def _address(context: Any, builder: Any, kind: Any, values: Any) -> Any:
    first = _places(context, builder, kind, values[0])([values[1], values[2], I64(0)][: kind.ndim])
    return builder.bitcast(first, context.get_value_type(Lanes(kind.dtype)).as_pointer())


@intrinsic
def load(typing: Any, array: Any, i: Any, j: Any) -> Any:
    """array[i, j, :], or array[i, j : j + LANES] of a 2-D array"""
    return Lanes(array.dtype)(
        array, types.int64, types.int64
    ), lambda context, builder, signature, values: builder.load(_address(context, builder, array, values), align=8)


@intrinsic
def store(typing: Any, array: Any, i: Any, j: Any, lanes: Any) -> Any:
    """The reverse of `load`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _address(context, builder, array, values), align=8)

    return types.void(array, types.int64, types.int64, lanes), emit


def _compressed(builder: Any, eight: Any, chosen: Any) -> Any:
    name = f"llvm.x86.avx512.mask.compress.v8{'i64' if eight.type.element == I64 else 'f64'}"
    return call_llvm(builder, name, eight.type, eight, eight, builder.bitcast(chosen, ir.VectorType(ir.IntType(1), 8)))


def _permuted(builder: Any, four: Any, chosen: Any) -> Any:
    """A table gives, for each choice, the order of the lanes' halves."""
    halves = ir.VectorType(I32, 8)
    orders = [halves(sorted(range(8), key=lambda half: not choice >> half // 2 & 1)) for choice in range(16)]
    table = builder.module.globals.get("packing_orders") or cgutils.global_constant(
        builder, "packing_orders", ir.ArrayType(halves, 16)(orders)
    )
    order = builder.load(builder.gep(table, [I64(0), builder.zext(chosen, I64)]))
    return call_llvm(builder, "llvm.x86.avx2.permd", halves, builder.bitcast(four, halves), order)


# By the processor's features: how many lanes it packs at once, and how. A single lane is just overwritten by the next.
_PACKINGS = {"+avx512f": (8, _compressed), "+avx2": (4, _permuted), "": (1, lambda builder, one, chosen: one)}


@intrinsic
def append(typing: Any, array: Any, i: Any, j: Any, lanes: Any, mask: Any) -> Any:
    """Write the lanes whose bit is set from array[i, j] on, and return their end. Up to LANES places are spoilt."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table, row, end, numbers, bits = values
        features = context.codegen().magic_tuple()[2]
        step, packed = next(way for feature, way in _PACKINGS.items() if feature in features)
        for first in range(0, LANES, step):
            chosen = builder.trunc(builder.lshr(bits, I64(first)), ir.IntType(step))
            part = packed(builder, shuffle(builder, numbers, numbers, list(range(first, first + step))), chosen)
            place = _address(context, builder, array, [table, row, end])
            builder.store(part, builder.bitcast(place, part.type.as_pointer()), align=8)
            end = builder.add(end, builder.ctpop(builder.zext(chosen, I64)))
        return end

    return types.int64(array, types.int64, types.int64, lanes, types.int64), emit


def _gathered(builder: Any, count: Any, address: Callable[[Any], Any]) -> Any:
    """Lanes from the addresses of sixteen positions below the count, evenly spread."""
    positions = (builder.udiv(builder.mul(count, I64(which)), I64(LANES)) for which in range(LANES))
    numbers = [builder.load(address(position)) for position in positions]
    lanes = ir.Constant(ir.VectorType(numbers[0].type, LANES), ir.Undefined)
    for which, number in enumerate(numbers):
        lanes = builder.insert_element(lanes, number, I32(which))
    return lanes


@intrinsic
def sample(typing: Any, array: Any, i: Any, count: Any) -> Any:
    """Sixteen of array[i, :count], evenly spread."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table = _places(context, builder, array, values[0])
        return _gathered(builder, values[2], lambda j: table([values[1], j]))

    return Lanes(array.dtype)(array, types.int64, types.int64), emit


@intrinsic
def pick(typing: Any, array: Any, rows: Any, count: Any, column: Any) -> Any:
    """Sixteen of array[rows[:count], column], evenly spread. Only the low 32 bits of a row's number count."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table, listed = _places(context, builder, array, values[0]), _places(context, builder, rows, values[1])

        def address(position: Any) -> Any:
            row = builder.trunc(builder.load(listed([position])), I32)
            return table([builder.zext(row, I64), values[3]])

        return _gathered(builder, values[2], address)

    return Lanes(array.dtype)(array, rows, types.int64, types.int64), emit


@intrinsic
def as_floats(typing: Any, numbers: Any) -> Any:
    """numbers[:LANES], for a 1-D array of 32-bit integers"""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(numbers)(context, builder, values[0]).data
        whole = builder.load(builder.bitcast(data, ir.VectorType(I32, LANES).as_pointer()), align=4)
        return builder.sitofp(whole, context.get_value_type(signature.return_type))

    return Lanes(types.float64)(numbers), emit


@intrinsic(prefer_literal=True)
def stack_array(typing: Any, rows: Any, columns: Any) -> Any:
    """An unfilled 2-D array of floats on the calling kernel's stack. The sizes must be constants."""
    kind, shape = types.Array(types.float64, 2, "C"), (rows.literal_value, columns.literal_value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = cgutils.alloca_once(builder, ir.DoubleType(), shape[0] * shape[1])
        data.align = _CACHE_LINE
        array = context.make_array(kind)(context, builder)
        strides = [I64(8 * shape[1]), I64(8)]
        context.populate_array(
            array, data=data, shape=[*map(I64, shape)], strides=strides, itemsize=I64(8), meminfo=None
        )
        return array._getvalue()

    return kind(rows, columns), emit
