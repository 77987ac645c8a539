"""Compile every kernel to an object that needs only the C library: `build_kernels.py FOLDER`.

This alone relies on Numba's calling convention and allocator, which are private. So it first tries them on
a small kernel. Whatever it fails to write is compiled by `numba.njit` on first use.
"""

import importlib
import os
import re
import sys
from itertools import count
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np
from llvmlite import ir

import refscore
from refscore._runtime.kernels import Offsets, kernel
from refscore._runtime.native import files, prebuilt

# Numba reads these on import. Code that it has optimised for the host, such as with Arm's SVE, would abort
# LLVM when it is emitted for the whole family.
os.environ.update(NUMBA_CPU_NAME=prebuilt.processor(), NUMBA_CPU_FEATURES="")
os.environ.update(NUMBA_BOUNDSCHECK="0", NUMBA_DISABLE_JIT="0")

import numba
from numba.core import cgutils, types

from refscore._runtime.native import jit

_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_POINTER, _SIZE = cgutils.voidptr_t, cgutils.intp_t
# The start of NumPy's PyArrayObject: data, number of dimensions, shape.
_ARRAY = ir.LiteralStructType([_POINTER, _INT32, _SIZE.as_pointer()])
# Numba's record of an allocation: references, destructor, its argument, data, size, allocator.
_ALLOCATION = ir.LiteralStructType([_SIZE, _POINTER, _POINTER, _POINTER, _SIZE, _POINTER])
_C_LIBRARY = {"malloc", "free", "ceil", "exp", "floor", "log", "pow", "sqrt"}


def find_kernels():
    """Import each module that defines a kernel, and yield its kernels."""
    package = Path(refscore.__file__).parent
    for path in sorted(package.rglob("*.py")):
        if names := re.findall(r"^@kernel\ndef (\w+)", path.read_text(encoding="utf-8"), re.MULTILINE):
            parts = path.relative_to(package.parent).with_suffix("").parts
            yield from map(vars(importlib.import_module(".".join(parts))).__getitem__, names)


def compile_object(kernel):
    """Return an object with the function `kernel_<key>(block, result)`, which returns whether it failed."""
    name, wanted = f"kernel_{kernel.key}", jit.numba_signature(kernel.signature)
    dispatcher = jit.dispatcher(kernel)
    dispatcher.compile(wanted.args)
    overload = dispatcher.overloads[wanted.args]
    if overload.library.has_dynamic_globals:
        raise TypeError(f"{kernel.__name__} uses a large global array. Pass it as an argument.")

    additions = overload.target_context.create_module(name)
    _define_entry(additions, name, overload, wanted.return_type)
    _define_allocator(additions)
    module = llvm.parse_assembly(overload.library.get_llvm_str())
    module.link_in(llvm.parse_assembly(str(additions)))
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration:
            value.linkage = "external" if value.name == name else "internal"
        elif not value.name.startswith("llvm.") and value.name not in _C_LIBRARY:
            raise TypeError(f"{kernel.__name__} calls {value.name}, which would be missing without Numba.")
    # As in Numba's own JIT, the code may be put at any address, however far from the C library.
    processor = prebuilt.processor()
    machine = llvm.Target.from_triple(module.triple).create_target_machine(
        cpu=processor, opt=3, reloc="static" if processor.startswith("x86") else "default", jit=True
    )
    return machine.emit_object(module)


def _define_entry(module, name, overload, wanted):
    context, result_type = overload.target_context, overload.signature.return_type
    entry = ir.Function(module, ir.FunctionType(_INT32, [_INT64.as_pointer(), _POINTER]), name)
    builder = ir.IRBuilder(entry.append_basic_block())
    slots = (builder.gep(entry.args[0], [_INT32(slot)]) for slot in count())
    arguments = [_read(context, builder, kind, slots) for kind in overload.signature.args]
    callee = context.declare_function(module, overload.fndesc)
    status, value = context.call_conv.call_function(
        builder, callee, result_type, overload.signature.args, arguments
    )
    with builder.if_then(status.is_error):
        builder.ret(_INT32(1))
    if wanted != types.void:
        place = builder.bitcast(entry.args[1], context.get_data_type(wanted).as_pointer())
        context.pack_value(builder, wanted, context.cast(builder, value, result_type, wanted), place)
    builder.ret(_INT32(0))


def _read(context, builder, kind, slots):
    """Emit the code that reads one argument from the block."""
    if isinstance(kind, types.BaseTuple):
        return context.make_tuple(builder, kind, [_read(context, builder, member, slots) for member in kind])
    if not isinstance(kind, types.Array):
        place = builder.bitcast(next(slots), context.get_data_type(kind).as_pointer())
        return context.unpack_value(builder, kind, place)
    fields = builder.load(builder.load(builder.bitcast(next(slots), _ARRAY.as_pointer().as_pointer())))
    data, lengths = builder.extract_value(fields, 0), builder.extract_value(fields, 2)
    shape = [builder.load(builder.gep(lengths, [_INT32(axis)])) for axis in range(kind.ndim)]
    return _borrowed_array(context, builder, kind, data, shape)


def _borrowed_array(context, builder, kind, data, shape):
    """Emit the code that makes an array of memory that the kernel does not own."""
    strides = [_SIZE(context.get_abi_sizeof(context.get_data_type(kind.dtype)))]
    for length in shape[:0:-1]:
        strides.insert(0, builder.mul(strides[0], length))
    array = context.make_array(kind)(context, builder)
    data = builder.bitcast(data, array.data.type)
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=strides[-1], meminfo=None)
    return array._getvalue()


def _define_allocator(module):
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


@kernel
def _trial(values: Offsets, size: int) -> int:
    total = 0
    for value in values:
        scratch = np.empty(size, np.int64)
        scratch[value] = value
        total += scratch[values[value]]
    return total


def try_numba():
    """Fail unless arguments arrive, arrays can be allocated and freed, and errors are reported."""
    call = prebuilt.link(compile_object(_trial), _trial.key, np.int64)
    values = np.arange(100, dtype=np.int64)
    if call(_trial.signature.pack([values, 100])) == values.sum():
        try:
            call(_trial.signature.pack([values, 2**58]))
        except MemoryError:
            return
    sys.exit(f"Numba {numba.__version__} does not work as {__file__} expects.")


def main(folder):
    try_numba()
    builder = Path(__file__).read_text(encoding="utf-8") + numba.__version__
    for found in find_kernels():
        # The cache spares the next build the kernels that have not changed.
        cached = prebuilt.file_name(found.digest(found.key, builder))
        if (code := files.read(cached, *files.caches())) is None:
            files.write(cached, code := compile_object(found), *files.caches())
        files.write(prebuilt.file_name(found.key), code, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
