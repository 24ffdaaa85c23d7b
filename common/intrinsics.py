"""Four things that kernels cannot say in plain numba."""

import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, models, register_model


class _Items(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"items({dtype})")


@register_model(_Items)
class _ItemsModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Items) -> None:
        super().__init__(manager, kind, manager.lookup(kind.dtype).get_data_type().as_pointer())


@infer_global(operator.getitem)  # pyright: ignore[reportOptionalCall]
class _GetItem(AbstractTemplate):
    def generic(self, args: Any, kws: Any) -> Any:
        if isinstance(args[0], _Items) and isinstance(args[1], types.Integer):
            return args[0].dtype(args[0], types.intp)
        return None


@lower_builtin(operator.getitem, _Items, types.Integer)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return context.unpack_value(builder, signature.return_type, builder.gep(args[0], [args[1]], inbounds=True))


def _items_of(typing: Any, array: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return cgutils.create_struct_proxy(array)(context, builder, args[0]).data

    return (_Items(array.dtype)(array), lower) if array.layout == "C" else None


def _usually(typing: Any, condition: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        bit = cgutils.bool_t
        expect = builder.module.declare_intrinsic("llvm.expect", [bit], ir.FunctionType(bit, [bit, bit]))
        return builder.call(expect, [args[0], cgutils.true_bit])

    return types.boolean(types.boolean), lower


def _choose(typing: Any, condition: Any, first: Any, second: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(*args)

    kind = typing.unify_types(types.unliteral(first), types.unliteral(second))
    return kind(types.boolean, kind, kind), lower


def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        place, word = cgutils.voidptr_t, cgutils.int32_t
        item = builder.gep(cgutils.create_struct_proxy(array)(context, builder, args[0]).data, [args[1]])
        fetch = builder.module.declare_intrinsic(
            "llvm.prefetch", [place], ir.FunctionType(ir.VoidType(), [place, *[word] * 3])
        )
        # For reading, into every level of the cache, as data.
        builder.call(fetch, [builder.bitcast(item, place), word(0), word(3), word(1)])
        return context.get_dummy_value()

    return types.none(array, types.intp), lower


items_of: Any = intrinsic(_items_of)
"""An array as a bare pointer, with no length and no negative indices. Only the fields of records can be assigned.

An array is seven numbers to pass, and each index costs a test. This is one, so it compiles and runs faster.
"""
choose: Any = intrinsic(_choose)
"""`first if condition else second`, with both worked out, so that there is no branch to guess."""
usually: Any = intrinsic(_usually)
"""A condition that seldom fails. The other branch is then kept out of the way."""
prefetch: Any = intrinsic(_prefetch)
"""Have an array's item brought into the cache, without waiting for it. Its index runs over all axes, and may be any."""
