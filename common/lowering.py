"""Shorter LLVM code for the three things that kernels do most: indexing an array, calling a step, and `min` or `max`.

numba's own is written for every case, at 40 instructions each, and all the later stages of a compile pay for each one.
Once optimised, the two are the same. Anything less plain is left to numba.
"""

import functools
from typing import Any

from numba.core import callconv, cgutils, ir, lowering, types
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering


class _Lower(lowering.Lower):
    def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, signature: Any) -> Any:
        if not self._is_one_item(value, index):
            return super().lower_getitem(resty, expr, value, index, signature)
        kind = self.typeof(value.name).dtype
        item = self.context.unpack_value(self.builder, kind, self._address(value, index))
        return self.context.cast(self.builder, item, kind, resty)

    def lower_setitem(self, target_var: Any, index_var: Any, value_var: Any, signature: Any) -> Any:
        if not (self._is_one_item(target_var, index_var) and self._are_numbers([value_var])):
            return super().lower_setitem(target_var, index_var, value_var, signature)
        kind = self.typeof(target_var.name).dtype
        self.context.pack_value(self.builder, kind, self._as(value_var, kind), self._address(target_var, index_var))
        return None

    def lower_call(self, resty: Any, expr: Any) -> Any:
        callee, signature = self.typeof(expr.func.name), self.fndesc.calltypes[expr]
        builtin, kind = getattr(callee, "typing_key", None), signature.return_type
        if expr.kws or expr.vararg or isinstance(kind, types.Optional):
            return super().lower_call(resty, expr)
        if builtin in (min, max) and self._are_numbers(expr.args):
            found = self._extreme([self._as(each, kind) for each in expr.args], kind, "<" if builtin is min else ">")
        elif builtin is int and self._are_numbers(expr.args):
            found = self._as(expr.args[0], kind)
        elif type(callee) is types.Dispatcher and len(expr.args) == len(signature.args):
            found = self._call(callee.dispatcher.overloads[signature.args], expr.args)
        else:
            return super().lower_call(resty, expr)
        return self.context.cast(self.builder, found, kind, resty)

    def alloca_lltype(self, name: str, lltype: Any, datamodel: Any = None) -> Any:
        """numba would have LLVM work out the size of each variable, which only a debugger needs."""
        if self.context.enable_debuginfo:
            return super().alloca_lltype(name, lltype, datamodel)
        return cgutils.alloca_once(self.builder, lltype, name=name)

    def _as(self, variable: Any, kind: Any) -> Any:
        return self.context.cast(self.builder, self.loadvar(variable.name), self.typeof(variable.name), kind)

    def _are_numbers(self, variables: Any) -> bool:
        return all(isinstance(self.typeof(each.name), types.Integer | types.Float) for each in variables)

    def _is_one_item(self, array: Any, index: Any) -> bool:
        kind, axes = self.typeof(array.name), _axes(self.typeof(index.name))
        is_plain = type(kind) is types.Array and kind.layout == "C"
        is_plain = is_plain and (kind.aligned or isinstance(kind.dtype, types.Record))
        are_whole = all(isinstance(each, types.Integer) for each in axes)
        return is_plain and are_whole and len(axes) == kind.ndim > 0 and not self.context.enable_boundscheck

    def _address(self, array: Any, index: Any) -> Any:
        builder, held, given = self.builder, self.loadvar(array.name), self.loadvar(index.name)
        field = self.context.data_model_manager[self.typeof(array.name)].get_field_position
        index_type, offset = self.typeof(index.name), None
        for axis, kind in enumerate(_axes(index_type)):
            at = builder.extract_value(given, axis) if isinstance(index_type, types.BaseTuple) else given
            at = self.context.cast(builder, at, kind, types.intp)
            size = builder.extract_value(held, [field("shape"), axis])
            if kind.signed and getattr(kind, "literal_value", -1) < 0:
                at = builder.select(builder.icmp_signed("<", at, at.type(0)), builder.add(at, size), at)
            offset = at if offset is None else builder.add(builder.mul(offset, size), at)
        return builder.gep(builder.extract_value(held, field("data")), [offset])

    def _extreme(self, values: list[Any], kind: Any, comparison: str) -> Any:
        builder, best = self.builder, values[0]
        compare = builder.fcmp_ordered
        if isinstance(kind, types.Integer):
            compare = builder.icmp_signed if kind.signed else builder.icmp_unsigned
        for value in values[1:]:
            best = builder.select(compare(comparison, value, best), value, best)
        return best

    def _call(self, callee: Any, variables: Any) -> Any:
        context, builder, about = self.context, self.builder, callee.fndesc
        context.add_linking_libs([callee.library])
        function, arguments = context.declare_function(builder.module, about), []
        for variable, kind in zip(variables, about.argtypes, strict=True):
            if variable.name in self._passed_in and self.typeof(variable.name) == kind:
                arguments += self._passed_in[variable.name]
            else:
                arguments += context.get_arg_packer([kind]).as_arguments(builder, [self._as(variable, kind)])
        # A function's first two arguments say where to put its result and its exception.
        result = cgutils.alloca_once(builder, function.args[0].type.pointee)
        code = builder.call(function, [result, self.function.args[1], *arguments])
        has_failed = [builder.icmp_signed("!=", code, fine) for fine in (callconv.RETCODE_OK, callconv.RETCODE_NONE)]
        with builder.if_then(builder.and_(*has_failed), likely=False):
            builder.ret(code)
        return context.get_returned_value(builder, about.restype, builder.load(result))

    @functools.cached_property
    def _passed_in(self) -> dict[str, Any]:
        """The parameters that are never assigned, each as the plain numbers that it arrived in."""
        numbers, found = list(self.function.args[2:]), {}
        for name, kind in zip(self.fndesc.args, self.fndesc.argtypes, strict=True):
            count = len(self.context.get_arg_packer([kind]).argument_types)
            own, numbers = numbers[:count], numbers[count:]
            is_kept = [type(each) for each in self.func_ir._definitions[name]] == [ir.Arg]
            if is_kept and self.typeof(name) == kind:
                found[name] = own
        return found


def _axes(index: Any) -> Any:
    return index.types if isinstance(index, types.BaseTuple) else (index,)


@register_pass(mutates_CFG=True, analysis_only=False)
class ShortLowering(NativeLowering):
    _name = f"{__name__}.ShortLowering"

    @property
    def lowering_class(self) -> Any:
        return _Lower
