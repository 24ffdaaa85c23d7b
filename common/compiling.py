"""numba's compiler, less the work that our kernels do not need. That halves the time that it takes.

Left to itself, numba optimises every step and makes machine code of it, and does so again inside each of its callers.
Here a step is only tidied, and a kernel is optimised once, with all its steps.
"""

import contextlib
import gc
from collections.abc import Iterator
from typing import Any

import llvmlite.binding as llvm
from numba.core import codegen, compiler, types
from numba.core.compiler_machinery import PassManager
from numba.core.typed_passes import NativeLowering

from .bytecode import codes_in
from .lowering import ShortLowering

# They serve array expressions, reference counts and `inspect_types`, or are repeated by a later one.
_NEEDLESS_PASSES = {"IRProcessing", "NopythonRewrites", "IRLegalization", "AnnotateTypes"}

_CALL_TYPES: dict[Any, Any] = {kind: kind.get_call_type for kind in (types.Function, types.Dispatcher)}
_resolved: dict[Any, Any] = {}


class Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[PassManager]:
        pipeline, needless = PassManager("kernel"), set(_NEEDLESS_PASSES)
        if len(list(codes_in(self.state.func_id.code))) == 1:
            needless.add("InlineClosureLikes")
        usual = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state).passes
        for stage, description in usual:
            if stage.__name__ not in needless:
                pipeline.add_pass(ShortLowering if stage is NativeLowering else stage, description)
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, func: Any) -> Any:
        state: Any = self.state
        is_step = state.flags.no_cpython_wrapper
        state.library = (_StepLibrary if is_step else _KernelLibrary)(state.targetctx.codegen(), func.__qualname__)
        state.library.enable_object_caching()
        if is_step:
            # numba knows a compiled function by its entry point, which may be any built-in that is its alone.
            state.targetctx = state.targetctx.subtarget(get_executable=lambda *_: object().__sizeof__)
        with _collector_paused(), _calls_remembered():
            return super().compile_extra(func)


class _Library(codegen.JITCodeLibrary):
    def _optimize_functions(self, ll_module: Any) -> None:
        """Only clear away the packing and unpacking of arrays, which is most of what numba writes."""
        ll_module.data_layout = str(self.codegen.target_data)
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(ll_module, self._pass_builder())

    def _pass_builder(self) -> Any:
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.slp_vectorization = False
        return llvm.create_pass_builder(self.codegen._tm, tuning)


class _StepLibrary(_Library):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelLibrary(_Library):
    def _optimize_final_module(self) -> None:
        # A step that no one else can call loses the arguments that it does not use, such as most fields of an array.
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal
        builder = self._pass_builder()
        builder.getModulePassManager().run(self._final_module, builder)


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Little that a compile makes is garbage before its end, and then nearly all of it is."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.collect(0)
        if was_enabled:
            gc.enable()


@contextlib.contextmanager
def _calls_remembered() -> Iterator[None]:
    """numba tries dozens of templates for each `+` and `[]`, every time that it meets one, and does as much for a call.

    Its lock lets no one else compile meanwhile, so no other code sees the change.
    """
    earlier = {kind: kind.get_call_type for kind in _CALL_TYPES}
    for kind in _CALL_TYPES:
        kind.get_call_type = _call_type
    try:
        yield
    finally:
        for kind, method in earlier.items():
            kind.get_call_type = method


def _call_type(self: Any, context: Any, args: Any, kws: Any) -> Any:
    key, is_builtin = (self, tuple(args), tuple(dict(kws).items())), isinstance(self, types.Function)
    if key not in _resolved:
        signature = _CALL_TYPES[types.Function if is_builtin else types.Dispatcher](self, context, args, kws)
        _resolved[key] = signature, is_builtin and self.get_impl_key(signature)
    signature, implementation = _resolved[key]
    if is_builtin:
        # Someone else's compile may have left one with other options, such as fast maths.
        self._impl_keys[signature.args] = implementation
    return signature
