"""Sixteen numbers as one value, so that kernels use the processor's vector instructions by construction.

Arithmetic and bit operators work lane by lane, exactly as they do on single numbers. A comparison gives an integer
with one bit a lane. LLVM maps the vectors to whatever width the processor has.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from damcbr.cbr.kernels.compiling import inlined

LANES = 16
I32, I64, _MASK = ir.IntType(32), ir.IntType(64), ir.IntType(LANES)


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


def call_llvm(builder: Any, name: str, returns: Any, *values: Any) -> Any:
    signature = ir.FunctionType(returns, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), values)


def shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(I32, len(lanes)), lanes))


def _spread(builder: Any, value: Any) -> Any:
    if isinstance(value.type, ir.VectorType):
        return value
    one = builder.insert_element(ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined), value, I32(0))
    return shuffle(builder, one, one, [0] * LANES)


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
        compare = {I64: builder.icmp_unsigned, I32: builder.icmp_signed}.get(a.type.element, builder.fcmp_ordered)
        return builder.zext(builder.bitcast(compare(sign, a, b), _MASK), I64)

    return emit


def _extreme(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


def _add(builder: Any, a: Any, b: Any) -> Any:
    return builder.add(a, b) if a.type.element in (I32, I64) else builder.fadd(a, b)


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


@intrinsic
def coarse(typing: Any, numbers: Any) -> Any:
    """The upper 32 bits of a float, or of each lane. From zero up they keep its order, and compare twice as fast."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if numbers == types.float64:
            return builder.trunc(builder.lshr(builder.bitcast(values[0], I64), I64(32)), I32)
        words = builder.bitcast(values[0], ir.VectorType(I64, LANES))
        return builder.trunc(builder.lshr(words, _spread(builder, I64(32))), ir.VectorType(I32, LANES))

    return (types.int32 if numbers == types.float64 else Lanes(types.int32))(numbers), emit


def _folding(combine: Callable[..., Any]) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes, step = values[0], LANES // 2
        while step:
            lanes = combine(builder, lanes, shuffle(builder, lanes, lanes, [i ^ step for i in range(LANES)]))
            step //= 2
        return builder.extract_element(lanes, I32(0))

    def fold(typing: Any, lanes: Any) -> Any:
        return lanes.dtype(lanes), emit

    return intrinsic(fold)


smallest = _folding(_extreme("<"))
largest = _folding(_extreme(">"))
total = _folding(_add)


@intrinsic
def count_bits(typing: Any, words: Any) -> Any:
    """The number of set bits in each lane."""
    return words(words), lambda context, builder, signature, values: call_llvm(
        builder, f"llvm.ctpop.v{LANES}i64", values[0].type, values[0]
    )


@intrinsic
def root(typing: Any, lanes: Any) -> Any:
    """The square root of each lane."""
    return lanes(lanes), lambda context, builder, signature, values: call_llvm(
        builder, f"llvm.sqrt.v{LANES}f64", values[0].type, values[0]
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
