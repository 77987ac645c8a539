"""Compiling a kernel, with Numba, to an object file that needs only the C library.

This is the only file that imports Numba, and its text is part of every kernel's key.
"""

from collections.abc import Iterator
from itertools import count
from types import FunctionType
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba.core import cgutils, registry, types
from numba.core.types.containers import BaseTuple
from numba.extending import intrinsic

from refscore.native.objects import Compiled
from refscore.native.signature import Parameter, Signature
from refscore.native.source import Subkernel

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_POINTER, _SIZE = cgutils.voidptr_t, cgutils.intp_t
_BYTES = types.Array(types.uint8, 1, "C")
# The start of NumPy's PyArrayObject: data, number of dimensions, shape.
_ARRAY = ir.LiteralStructType([_POINTER, _INT32, _SIZE.as_pointer()])
# Numba's record of an allocation: references, destructor, its argument, data, size, allocator.
_ALLOCATION = ir.LiteralStructType([_SIZE, _POINTER, _POINTER, _POINTER, _SIZE, _POINTER])

#: The name of each kernel that this process has compiled.
compiled_here: list[str] = []
_dispatchers: dict[tuple[Subkernel, bool], Any] = {}


def compile_kernel(
    kernel: Subkernel, signature: Signature, name: str, processor: str, checks_bounds: bool
) -> Compiled:
    """Return an object with the function `name(block, result)`, which returns null or else an exception."""
    argument_types = tuple(map(_numba_type, signature.parameters))
    dispatcher = _dispatcher(kernel, checks_bounds)
    dispatcher.compile(argument_types)
    overload = dispatcher.overloads[argument_types]
    if overload.library.has_dynamic_globals:
        raise TypeError(f"{kernel.function.__name__} uses a large global array. Pass it as an argument.")

    additions = overload.target_context.create_module(name)
    _define_entry(additions, name, overload, signature)
    _define_allocator(additions)
    module = llvm.parse_assembly(overload.library.get_llvm_str())
    module.link_in(llvm.parse_assembly(str(additions)))
    needs = []
    for value in (*module.functions, *module.global_variables):
        if value.is_declaration:
            needs += [] if value.name.startswith("llvm.") else [value.name]
        elif value.name != name:
            value.linkage = "internal"
    # As in Numba's own JIT, the code may be put at any address, however far from the C library.
    machine = llvm.Target.from_triple(module.triple).create_target_machine(
        cpu=processor, opt=3, reloc="static" if processor.startswith("x86") else "default", jit=True
    )
    compiled_here.append(kernel.function.__name__)
    return Compiled(machine.emit_object(module), name, needs)


def provide_symbols() -> None:
    """Make Numba's own helper functions known to the linker, for a kernel that calls one."""
    registry.cpu_target.target_context.refresh()


def _dispatcher(kernel: Subkernel, checks_bounds: bool) -> Any:
    if (kernel, checks_bounds) not in _dispatchers:
        values = {"__name__": "kernels"}
        function = FunctionType(kernel.code(), values, argdefs=kernel.function.__defaults__)
        _dispatchers[kernel, checks_bounds] = numba.njit(
            error_model="numpy", boundscheck=checks_bounds, no_cpython_wrapper=True, no_cfunc_wrapper=True
        )(function)
        for name, value in kernel.named().items():
            if isinstance(value, Subkernel):
                value = _dispatcher(value, checks_bounds)
            elif isinstance(value, FunctionType):
                value = _INSTRUCTIONS.get(value.__name__, value)
            values[name] = value
    return _dispatchers[kernel, checks_bounds]


def _numba_type(parameter: Parameter) -> Any:
    if parameter.members:
        return BaseTuple.from_types(list(map(_numba_type, parameter.members)), parameter.tuple_type)
    scalar = numba.from_dtype(parameter.dtype)
    return types.Array(scalar, parameter.dimensions, "C") if parameter.dimensions else scalar


def _define_entry(module: Any, name: str, overload: Any, signature: Signature) -> None:
    context, result_type = overload.target_context, overload.signature.return_type
    entry = ir.Function(module, ir.FunctionType(_POINTER, [_INT64.as_pointer(), _POINTER]), name)
    builder = ir.IRBuilder(entry.append_basic_block())
    slots = (builder.gep(entry.args[0], [_INT32(slot)]) for slot in count())
    arguments = [_read(context, builder, kind, slots) for kind in overload.signature.args]
    callee = context.declare_function(module, overload.fndesc)
    status, value = context.call_conv.call_function(
        builder, callee, result_type, overload.signature.args, arguments
    )
    with builder.if_then(status.is_error):
        builder.ret(builder.bitcast(status.excinfoptr, _POINTER))
    if signature.result:
        wanted = _numba_type(signature.result)
        place = builder.bitcast(entry.args[1], context.get_data_type(wanted).as_pointer())
        context.pack_value(builder, wanted, context.cast(builder, value, result_type, wanted), place)
    builder.ret(_POINTER(None))


def _read(context: Any, builder: Any, kind: Any, slots: Iterator[Any]) -> Any:
    """Emit the code that reads one argument from the block."""
    if isinstance(kind, BaseTuple):
        return context.make_tuple(builder, kind, [_read(context, builder, member, slots) for member in kind])
    if not isinstance(kind, types.Array):
        place = builder.bitcast(next(slots), context.get_data_type(kind).as_pointer())
        return context.unpack_value(builder, kind, place)
    fields = builder.load(builder.load(builder.bitcast(next(slots), _ARRAY.as_pointer().as_pointer())))
    data, lengths = builder.extract_value(fields, 0), builder.extract_value(fields, 2)
    shape = [builder.load(builder.gep(lengths, [_INT32(axis)])) for axis in range(kind.ndim)]
    return _array(context, builder, kind, data, shape)


def _array(context: Any, builder: Any, kind: Any, data: Any, shape: list[Any]) -> Any:
    """Emit the code that makes an array of memory that the kernel does not own."""
    strides = [_SIZE(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(kind)(context, builder)
    data = builder.bitcast(data, array.data.type)
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


def _define_allocator(module: Any) -> None:
    """Stand in for the two functions of Numba's runtime by which a kernel gets and frees an array."""
    malloc = ir.Function(module, ir.FunctionType(_POINTER, [_SIZE]), "malloc")
    free = ir.Function(module, ir.FunctionType(ir.VoidType(), [_POINTER]), "free")

    allocate = ir.Function(module, ir.FunctionType(_POINTER, [_SIZE, _INT32]), "NRT_MemInfo_alloc_aligned")
    builder = ir.IRBuilder(allocate.append_basic_block())
    size, alignment, record_size = allocate.args[0], builder.zext(allocate.args[1], _SIZE), _SIZE(48)
    memory = builder.call(malloc, [builder.add(size, builder.add(record_size, alignment))])
    with builder.if_then(cgutils.is_not_null(builder, memory)):
        after_record = builder.gep(memory, [record_size])
        padding = builder.urem(builder.neg(builder.ptrtoint(after_record, _SIZE)), alignment)
        null = _POINTER(None)
        fields = [_SIZE(1), null, null, builder.gep(after_record, [padding]), size, null]
        record = builder.bitcast(memory, _ALLOCATION.as_pointer())
        builder.store(cgutils.make_anonymous_struct(builder, fields), record)
    builder.ret(memory)

    release = ir.Function(module, free.function_type, "NRT_MemInfo_call_dtor")
    builder = ir.IRBuilder(release.append_basic_block())
    builder.call(free, release.args)
    builder.ret_void()


def _prefetch(_typing_context: Any, array_type: Any, _index_type: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        array = context.make_array(array_type)(context, builder, arguments[0])
        offset = builder.mul(arguments[1], builder.extract_value(array.strides, 0))
        address = builder.gep(builder.bitcast(array.data, _POINTER), [offset])
        shape = ir.FunctionType(ir.VoidType(), [_POINTER, _INT32, _INT32, _INT32])
        hint = builder.module.declare_intrinsic("llvm.prefetch", [_POINTER], shape)
        # For reading, into every level of the cache, as data.
        builder.call(hint, [address, _INT32(0), _INT32(3), _INT32(1)])

    return types.void(array_type, types.intp), generate


def _trailing_zeros(_typing_context: Any, _word_type: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, words: builder.cttz(*words, cgutils.false_bit)


def _count_ones(_typing_context: Any, _word_type: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(*words)


def _eight_bytes(_typing_context: Any, _array_type: Any, _index_type: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.load(_place_of_eight(context, builder, *arguments), align=1)

    return types.uint64(_BYTES, types.intp), generate


def _set_eight_bytes(_typing_context: Any, _array_type: Any, _index_type: Any, _word_type: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _place_of_eight(context, builder, *arguments[:2]), align=1)

    return types.void(_BYTES, types.intp, types.uint64), generate


def _place_of_eight(context: Any, builder: Any, data: Any, at: Any) -> Any:
    array = context.make_array(_BYTES)(context, builder, data)
    if context.enable_boundscheck:
        for index in (at, builder.add(at, _SIZE(7))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [at]), _INT64.as_pointer())


def _array_at(_typing_context: Any, _address_type: Any, _length_type: Any, scalar: Any) -> Any:
    kind = types.Array(scalar.instance_type, 1, "C")

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return _array(context, builder, kind, builder.inttoptr(arguments[0], _POINTER), [arguments[1]])

    return kind(types.intp, types.intp, scalar), generate


_INSTRUCTIONS = {
    definition.__name__.lstrip("_"): intrinsic(definition)
    for definition in (_prefetch, _trailing_zeros, _count_ones, _eight_bytes, _set_eight_bytes, _array_at)
}
