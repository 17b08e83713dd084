"""Operations that Numba would not vectorise by itself. They are written for LLVM, not for one processor."""

from __future__ import annotations

from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.polynomial import Chebyshev, Polynomial

from tailmiss.simulation.fast.layout import f32, kernel

_LANES = 8
_SERIES = Chebyshev.interpolate(np.exp2, 5, domain=(-0.5, 0.5)).convert(kind=Polynomial)
_C = tuple(map(f32, _SERIES.coef / _SERIES.coef[0]))
"""2^r for |r| <= 1/2, exact at 0."""


def _define_power_of_two(context: Any, whole: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        integer = ir.IntType(32)
        biased = builder.add(builder.fptosi(arguments[0], integer), integer(127))
        return builder.bitcast(builder.shl(biased, integer(23)), ir.FloatType())

    return numba.float32(numba.float32), build


def _define_fma(context: Any, a: Any, b: Any, c: Any) -> Any:
    """a b + c, fused where the processor can."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        real = ir.FloatType()
        fused = builder.module.declare_intrinsic("llvm.fmuladd", [real], ir.FunctionType(real, [real] * 3))
        return builder.call(fused, arguments)

    return numba.float32(numba.float32, numba.float32, numba.float32), build


def _first_of_64(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.gep(context.make_array(signature.args[0])(context, builder, arguments[0]).data, [arguments[1]])


def _lane_sums(builder: Any, data: Any) -> Any:
    """64 numbers, as 8 rows of 8 lanes, summed down the lanes."""
    starts = (builder.gep(data, [ir.IntType(32)(_LANES * row)]) for row in range(_LANES))
    vector = ir.VectorType(ir.FloatType(), _LANES)
    rows = [builder.load(builder.bitcast(start, vector.as_pointer()), align=4) for start in starts]
    while len(rows) > 1:
        rows = [builder.fadd(*rows[i : i + 2]) for i in range(0, len(rows), 2)]
    return rows[0]


def _define_block_sum(context: Any, values: Any, first: Any) -> Any:
    """The sum of 64 numbers from `first` on, in a fixed order."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, integer = _lane_sums(builder, _first_of_64(context, builder, signature, arguments)), ir.IntType(32)
        for by in (4, 2, 1):
            partners = ir.VectorType(integer, _LANES)([i ^ by for i in range(_LANES)])
            sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, partners))
        return builder.extract_element(sums, integer(0))

    return numba.float32(values, numba.uint64), build


_power_of_two, fma, block_sum = map(cast(Any, intrinsic), (_define_power_of_two, _define_fma, _define_block_sum))


@kernel
def exp(x: Any) -> Any:
    """A float32 exponential that vectorises, good to about (3 + |x|) 1e-7. It is 0 below -69, and capped at 69."""
    power = min(max(x, f32(-69)), f32(69)) * f32(1.4426950408889634)
    whole = np.rint(power)
    r = power - whole
    low, middle, high = fma(r, _C[1], _C[0]), fma(r, _C[3], _C[2]), fma(r, _C[5], _C[4])
    series = fma(r * r, fma(r * r, high, middle), low)
    return series * _power_of_two(whole) if x > f32(-69) else f32(0)


def _define_locate(context: Any, slots: Any, first: Any, target: Any) -> Any:
    """The offset of the weight, among 64 from `first` on, in which a running sum passes `target`.

    The weights are 8 rows of 8 lanes, and the sum runs down each lane in turn. There are no branches.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        integer, real = ir.IntType(32), ir.FloatType()
        vector, indices = ir.VectorType(real, _LANES), ir.VectorType(integer, _LANES)
        zeros = vector([0.0] * _LANES)
        data = _first_of_64(context, builder, signature, arguments)

        def shifted(values: Any, by: int) -> Any:
            return builder.shuffle_vector(
                values, zeros, indices([i - by if i >= by else _LANES for i in range(_LANES)])
            )

        def passed(values: Any, rest: Any) -> tuple[Any, Any]:
            """The lane in which the running sum passes `rest`, and what is left of `rest` on entering it."""
            sums = shifted(values, 1)
            for by in (1, 2, 4):
                sums = builder.fadd(sums, shifted(sums, by))
            level = builder.shuffle_vector(
                builder.insert_element(zeros, rest, integer(0)), zeros, indices([0] * _LANES)
            )
            below = builder.bitcast(builder.fcmp_ordered("<=", sums, level), ir.IntType(_LANES))
            lane = builder.sub(builder.zext(builder.ctpop(below), integer), integer(1))
            return lane, builder.fsub(rest, builder.extract_element(sums, lane))

        lane, rest = passed(_lane_sums(builder, data), arguments[2])
        column = zeros
        for row in range(_LANES):
            weight = builder.load(builder.gep(data, [builder.add(lane, integer(_LANES * row))]))
            column = builder.insert_element(column, weight, integer(row))
        return builder.zext(builder.add(builder.mul(passed(column, rest)[0], integer(_LANES)), lane), ir.IntType(64))

    return numba.uint64(slots, numba.uint64, numba.float32), build


locate = cast(Any, intrinsic)(_define_locate)
