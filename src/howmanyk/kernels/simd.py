"""A numba type for one float32 from each of 32 rows, held in vector registers.

numba vectorises only the innermost loop, so its sums go through memory. With this type they stay in registers.
LLVM maps it to whatever vector width the processor has. `+ - * /` work lane by lane, and a plain number on either side
stands for itself in every lane. Nothing here checks bounds.
"""

import operator
from collections.abc import Callable, Sequence

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.datamodel import DataModelManager
from numba.core.typing import Context, Signature
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 32
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_FLAGS = ("contract", "nnan", "nsz")

_Values = Sequence[ir.Value]
_Intrinsic = tuple[Signature, Callable[..., ir.Value | None]]  # its types, and the function that emits its code


class Lanes(types.Type):
    """The type in numba, and in the annotations of kernels."""


_lanes = Lanes("Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: DataModelManager, numba_type: Lanes) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _vectors(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: _Values) -> list[ir.Value]:
    """The arguments as vectors, with each plain number copied to every lane."""
    vectors = []
    for kind, value in zip(signature.args, values, strict=True):
        if isinstance(kind, types.Number):
            number = context.cast(builder, value, kind, types.float32)
            first = builder.insert_element(_VECTOR(ir.Undefined), number, ir.IntType(32)(0))
            value = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        vectors.append(value)
    return vectors


def _call(
    builder: ir.IRBuilder, name: str, result: ir.Type, *values: ir.Value, flags: tuple[str, ...] = ()
) -> ir.Value:
    shape = ir.FunctionType(result, [value.type for value in values])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values, fastmath=flags)


def _define_operator(function: Callable[..., object], instruction: str) -> None:
    @type_callable(function)
    def _type(context: Context) -> Callable[[types.Type, types.Type], Lanes | None]:
        return lambda left, right: _lanes if _lanes in (left, right) else None

    @lower_builtin(function, Lanes, Lanes)
    @lower_builtin(function, Lanes, types.Number)
    @lower_builtin(function, types.Number, Lanes)
    def _lower(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: _Values) -> ir.Value:
        return getattr(builder, instruction)(*_vectors(context, builder, signature, values), flags=_FLAGS)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, "i" + _name), _instruction)


def _lanewise(result: types.Type, arguments: tuple[types.Type, ...], emit: Callable[..., ir.Value]) -> _Intrinsic:
    def generate(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: _Values) -> ir.Value:
        return emit(builder, *_vectors(context, builder, signature, values))

    return result(*arguments), generate


def _select(builder: ir.IRBuilder, left: ir.Value, right: ir.Value, then: ir.Value, otherwise: ir.Value) -> ir.Value:
    return builder.select(builder.fcmp_ordered("<", left, right), then, otherwise)


@intrinsic
def broadcast(typing: Context, number: types.Number) -> _Intrinsic:
    """The number in every lane."""
    return _lanewise(_lanes, (number,), lambda builder, vector: vector)


@intrinsic
def where_less(
    typing: Context, left: types.Type, right: types.Type, then: types.Type, otherwise: types.Type
) -> _Intrinsic:
    """`then` in the lanes where left < right, and `otherwise` in the rest."""
    return _lanewise(_lanes, (left, right, then, otherwise), _select)


@intrinsic
def minimum(typing: Context, left: types.Type, right: types.Type) -> _Intrinsic:
    return _lanewise(_lanes, (left, right), lambda builder, a, b: _select(builder, a, b, a, b))


@intrinsic
def maximum(typing: Context, left: types.Type, right: types.Type) -> _Intrinsic:
    return _lanewise(_lanes, (left, right), lambda builder, a, b: _select(builder, b, a, a, b))


@intrinsic
def root(typing: Context, vector: Lanes) -> _Intrinsic:
    return _lanewise(_lanes, (vector,), lambda builder, a: _call(builder, f"llvm.sqrt.v{LANES}f32", _VECTOR, a))


@intrinsic
def total(typing: Context, vector: Lanes) -> _Intrinsic:
    """The sum of the lanes."""

    def emit(builder: ir.IRBuilder, a: ir.Value) -> ir.Value:
        name = f"llvm.vector.reduce.fadd.v{LANES}f32"
        return _call(builder, name, ir.FloatType(), ir.FloatType()(0), a, flags=("reassoc", "nsz"))

    return _lanewise(types.float32, (vector,), emit)


@intrinsic
def less_bits(typing: Context, left: types.Type, right: types.Type) -> _Intrinsic:
    """An integer whose bit i is set if left < right in lane i."""

    def emit(builder: ir.IRBuilder, a: ir.Value, b: ir.Value) -> ir.Value:
        return builder.zext(builder.bitcast(builder.fcmp_ordered("<", a, b), ir.IntType(LANES)), ir.IntType(64))

    return _lanewise(types.int64, (left, right), emit)


@intrinsic
def lowest_bit(typing: Context, bits: types.Integer) -> _Intrinsic:
    """The position of the lowest set bit."""

    def generate(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: _Values) -> ir.Value:
        return builder.cttz(values[0], ir.IntType(1)(1))

    return types.int64(types.int64), generate


def _address(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: _Values) -> ir.Value:
    data = context.make_array(signature.args[0])(context, builder, values[0]).data
    return builder.bitcast(builder.gep(data, [values[1]]), _VECTOR.as_pointer())


def _is_plain_float32(array: types.Array) -> bool:
    return bool(array.dtype == types.float32 and array.layout == "C")


@intrinsic
def load(typing: Context, array: types.Array, start: types.Integer) -> _Intrinsic | None:
    """The 32 values of a C-ordered float32 array from a flat position on."""

    def generate(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: _Values) -> ir.Value:
        return builder.load(_address(context, builder, signature, values), align=4, typ=_VECTOR)

    return (_lanes(array, types.intp), generate) if _is_plain_float32(array) else None


@intrinsic
def store(typing: Context, array: types.Array, start: types.Integer, vector: Lanes) -> _Intrinsic | None:
    """The reverse of `load`."""

    def generate(context: BaseContext, builder: ir.IRBuilder, signature: Signature, values: _Values) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=4)

    return (types.void(array, types.intp, _lanes), generate) if _is_plain_float32(array) else None
