"""Sixteen numbers as one value, so that kernels use the processor's vector instructions by construction.

Arithmetic and bit operators work lane by lane, exactly as they do on single numbers. A comparison gives an integer
with one bit a lane. LLVM maps the vectors to whatever width the processor has.
"""

import operator
from collections.abc import Callable
from ctypes import addressof, c_char
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from damcbr.cbr.kernels.compiling import inlined

LANES = 16
_I32, _I64, _MASK = ir.IntType(32), ir.IntType(64), ir.IntType(LANES)
_CACHE_LINE = 64


def lane_array(count: int, rows: int, dtype: type = np.float64) -> np.ndarray:
    """An unfilled (count, rows, LANES) array that starts on a cache line, where vector loads are fastest."""
    size = count * rows * LANES
    spare: np.ndarray = np.empty(size + _CACHE_LINE // 8, dtype)
    skip = -addressof(c_char.from_buffer(spare.data)) % _CACHE_LINE // 8
    return spare[skip : skip + size].reshape(count, rows, LANES)


@inlined
def chunks_for(count: Any) -> Any:
    """How many rows of lanes hold so many numbers."""
    return (count + LANES - 1) // LANES


@inlined
def first_lanes(count: int) -> int:
    """The mask of so many lanes, or of all."""
    return (1 << min(LANES, count)) - 1


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), LANES))


def _call(builder: Any, name: str, returns: Any, *values: Any) -> Any:
    signature = ir.FunctionType(returns, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def _pick(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_I32, len(lanes)), lanes))


def _spread(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    one = builder.insert_element(ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined), value, _I32(0))
    return _pick(builder, one, one, [0] * LANES)


def _places(context: Any, builder: Any, kind: Any, value: Any) -> Callable[..., Any]:
    """A function from indices to their address in this array."""
    array = context.make_array(kind)(context, builder, value)
    shape, strides = (cgutils.unpack_tuple(builder, sizes) for sizes in (array.shape, array.strides))
    return partial(cgutils.get_item_pointer2, context, builder, array.data, shape, strides, kind.layout)


def _address(context: Any, builder: Any, kind: Any, values: Any) -> Any:
    first = _places(context, builder, kind, values[0])([values[1], values[2], _I64(0)][: kind.ndim])
    return builder.bitcast(first, context.get_value_type(Lanes(kind.dtype)).as_pointer())


def _define(function: Any, emit: Callable[..., Any], result: Any = None) -> None:
    """Give a two-argument function a meaning for lanes. A single number on the right stands for all lanes."""

    @type_callable(function)
    def _typing(context: Any) -> Any:
        return lambda a, b: (result or a) if isinstance(a, Lanes) and b in (a, a.dtype) else None

    def lowering(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return emit(builder, values[0], _spread(builder, values[1]))

    lower_builtin(function, Lanes, Lanes)(lowering)
    lower_builtin(function, Lanes, types.Number)(lowering)


def _comparison(sign: str) -> Callable[..., Any]:
    def emit(builder: Any, a: Any, b: Any) -> Any:
        compare = builder.icmp_unsigned if a.type.element == _I64 else builder.fcmp_ordered
        return builder.zext(builder.bitcast(compare(sign, a, b), _MASK), _I64)

    return emit


def _extreme(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


def _add(builder: Any, a: Any, b: Any) -> Any:
    return builder.add(a, b) if a.type.element == _I64 else builder.fadd(a, b)


_define(operator.add, _add)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.lt, _comparison("<"), types.int64)
_define(operator.le, _comparison("<="), types.int64)
_define(operator.gt, _comparison(">"), types.int64)
_define(operator.ge, _comparison(">="), types.int64)
_define(operator.eq, _comparison("=="), types.int64)
_define(operator.ne, _comparison("!="), types.int64)
_define(min, _extreme("<"))
_define(max, _extreme(">"))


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


@intrinsic
def append(typing: Any, array: Any, i: Any, j: Any, lanes: Any, mask: Any) -> Any:
    """Write the lanes whose bit is set from array[i, j] on, and return their end. Up to LANES places are spoilt."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table, row, end, numbers, bits = values
        # AVX-512 packs eight lanes in one instruction. Elsewhere each lane is written, and the next may overwrite it.
        step = 8 if "+avx512f" in context.codegen().magic_tuple()[2] else 1
        for first in range(0, LANES, step):
            part = _pick(builder, numbers, numbers, list(range(first, first + step)))
            chosen = builder.trunc(builder.lshr(bits, _I64(first)), ir.IntType(step))
            if step > 1:
                flags = builder.bitcast(chosen, ir.VectorType(ir.IntType(1), step))
                name = f"llvm.x86.avx512.mask.compress.v8{'i64' if part.type.element == _I64 else 'f64'}"
                part = _call(builder, name, part.type, part, part, flags)
            place = _address(context, builder, array, [table, row, end])
            builder.store(part, builder.bitcast(place, part.type.as_pointer()), align=8)
            end = builder.add(end, builder.ctpop(builder.zext(chosen, _I64)))
        return end

    return types.int64(array, types.int64, types.int64, lanes, types.int64), emit


def _gathered(builder: Any, count: Any, address: Callable[[Any], Any]) -> Any:
    """Lanes from the addresses of sixteen positions below the count, evenly spread."""
    positions = (builder.udiv(builder.mul(count, _I64(which)), _I64(LANES)) for which in range(LANES))
    numbers = [builder.load(address(position)) for position in positions]
    lanes = ir.Constant(ir.VectorType(numbers[0].type, LANES), ir.Undefined)
    for which, number in enumerate(numbers):
        lanes = builder.insert_element(lanes, number, _I32(which))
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
            row = builder.trunc(builder.load(listed([position])), _I32)
            return table([builder.zext(row, _I64), values[3]])

        return _gathered(builder, values[2], address)

    return Lanes(array.dtype)(array, rows, types.int64, types.int64), emit


@intrinsic
def as_floats(typing: Any, numbers: Any) -> Any:
    """numbers[:LANES], for a 1-D array of 32-bit integers"""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(numbers)(context, builder, values[0]).data
        whole = builder.load(builder.bitcast(data, ir.VectorType(_I32, LANES).as_pointer()), align=4)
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
        strides = [_I64(8 * shape[1]), _I64(8)]
        context.populate_array(
            array, data=data, shape=[*map(_I64, shape)], strides=strides, itemsize=_I64(8), meminfo=None
        )
        return array._getvalue()

    return kind(rows, columns), emit


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    """The number in every lane."""
    number = types.unliteral(number)
    return Lanes(number)(number), lambda context, builder, signature, values: _spread(builder, values[0])


@intrinsic
def lane(typing: Any, lanes: Any, which: Any) -> Any:
    """lanes[which]"""
    return lanes.dtype(lanes, types.int64), lambda context, builder, signature, values: builder.extract_element(*values)


@intrinsic
def where(typing: Any, mask: Any, chosen: Any, other: Any) -> Any:
    """`chosen` in the lanes whose bit is set, `other` in the rest."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.trunc(values[0], _MASK), ir.VectorType(ir.IntType(1), LANES))
        return builder.select(bits, values[1], values[2])

    return chosen(types.int64, chosen, other), emit


def _folding(combine: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, step = values[0], LANES // 2
        while step:
            lanes = combine(builder, lanes, _pick(builder, lanes, lanes, [i ^ step for i in range(LANES)]))
            step //= 2
        return builder.extract_element(lanes, _I32(0))

    def fold(typing: Any, lanes: Any) -> Any:
        return lanes.dtype(lanes), emit

    return intrinsic(fold)


smallest = _folding(_extreme("<"))
largest = _folding(_extreme(">"))
total = _folding(_add)


@intrinsic
def count_bits(typing: Any, words: Any) -> Any:
    """The number of set bits in each lane."""
    return words(words), lambda context, builder, signature, values: _call(
        builder, f"llvm.ctpop.v{LANES}i64", values[0].type, values[0]
    )


@intrinsic
def count_lanes(typing: Any, mask: Any) -> Any:
    """The number of set bits."""
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])


@intrinsic
def lowest_bit(typing: Any, mask: Any) -> Any:
    """The position of the lowest set bit."""
    return types.int64(types.int64), lambda context, builder, signature, values: builder.cttz(
        values[0], cgutils.true_bit
    )
