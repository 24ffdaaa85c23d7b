"""Testing a ray against eight boxes at once. numba has no vectors, so this is written for LLVM itself."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

WIDTH = 8
_NUMBER, _INDEX = ir.FloatType(), ir.IntType(32)
_VECTOR = ir.VectorType(_NUMBER, WIDTH)


def _boxes_met(typing: Any, boxes: Any, node: Any, ray: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def spread(value: Any) -> Any:
            one = builder.insert_element(_VECTOR(None), builder.fptrunc(value, _NUMBER), _INDEX(0))
            return builder.shuffle_vector(one, one, ir.VectorType(_INDEX, WIDTH)(None))

        def pick(comparison: str, a: Any, b: Any) -> Any:
            return builder.select(builder.fcmp_ordered(comparison, a, b), a, b)

        rows = builder.bitcast(cgutils.create_struct_proxy(boxes)(context, builder, args[0]).data, _VECTOR.as_pointer())
        rows = builder.gep(rows, [builder.mul(args[1], args[1].type(6))])
        *numbers, far = map(spread, cgutils.unpack_tuple(builder, args[2]))
        near = _VECTOR(None)
        for axis in range(3):
            sides = (builder.load(builder.gep(rows, [_INDEX(row)]), align=4) for row in (axis, axis + 3))
            a, b = (builder.fmul(builder.fsub(side, numbers[axis]), numbers[axis + 3]) for side in sides)
            near, far = pick(">", near, pick("<", a, b)), pick("<", far, pick(">", a, b))
        return builder.zext(builder.bitcast(builder.fcmp_ordered("<=", near, far), ir.IntType(WIDTH)), ir.IntType(64))

    return types.int64(boxes, types.int64, ray), lower


def _lowest_bit(typing: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, args: builder.cttz(args[0], cgutils.true_bit)


boxes_met: Any = intrinsic(_boxes_met)
"""A bit for each box of a node that a ray meets.

`boxes` is (nodes, 6, WIDTH) in 32 bits, low then high. `ray` is its start, 1 over each of its three lengths, and how
far along it to look.
"""
lowest_bit: Any = intrinsic(_lowest_bit)
"""The place of the lowest bit that is set."""
