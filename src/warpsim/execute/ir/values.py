"""Typed values. Operators work lane by lane; a scalar or a Python number spreads over the lanes beside it."""

from __future__ import annotations

import struct
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from warpsim.execute.ir.function import current

LANES = 32
_FLOAT_NAMES = {16: "half", 32: "float", 64: "double"}


class Type(NamedTuple):
    kind: str  # "u", "s" or "f"
    bits: int
    lanes: int = 1  # 1 is a scalar

    def __mul__(self, lanes: int) -> Type:  # type: ignore[override]
        return Type(self.kind, self.bits, lanes)

    def __str__(self) -> str:
        element = _FLOAT_NAMES[self.bits] if self.kind == "f" else f"i{self.bits}"
        return element if self.lanes == 1 else f"<{self.lanes} x {element}>"

    @property
    def mangled(self) -> str:
        return ("" if self.lanes == 1 else f"v{self.lanes}") + ("f" if self.kind == "f" else "i") + str(self.bits)

    @property
    def size(self) -> int:
        return self.bits * self.lanes // 8

    def literal(self, number: float) -> str:
        if self.kind != "f":
            return str(int(number) % (1 << self.bits))
        if self.bits == 16:
            return f"0xH{int(np.float16(number).view(np.uint16)):04X}"
        exact = float(np.float32(number)) if self.bits == 32 else number
        return f"0x{struct.pack('>d', exact).hex()}"

    def __call__(self, value: Number) -> Value:
        """A constant of this type, or a value converted to it."""
        if isinstance(value, Value):
            return value.to(self).spread(self.lanes)
        return Value(self * 1, self.literal(value)).spread(self.lanes)


BOOL = Type("u", 1)
U8, U16, U32, U64, U128 = (Type("u", bits) for bits in (8, 16, 32, 64, 128))
S8, S16, S32, S64 = (Type("s", bits) for bits in (8, 16, 32, 64))
F16, F32, F64 = (Type("f", bits) for bits in (16, 32, 64))


def _arithmetic(unsigned: str, signed: str, floating: str, swap: bool = False) -> Callable[[Value, Number], Value]:
    def operate(self: Value, other: Number) -> Value:
        a, b = alike(self, other)[:: -1 if swap else 1]
        operation = {"u": unsigned, "s": signed, "f": floating}[a.type.kind]
        if not operation:
            raise TypeError(f"no such operation on {a.type!r}")
        result = BOOL * a.type.lanes if "cmp" in operation else a.type
        return emit(result, f"{operation} {a}, {b.name}")

    return operate


class Value:
    """Two integers of one width may be mixed, and then the left one's sign decides. Comparisons are false for NaN."""

    __slots__ = ("name", "type")

    def __init__(self, type: Type, name: str) -> None:
        self.type, self.name = type, name

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def __bool__(self) -> bool:
        raise TypeError("a Value is not known until the kernel runs: use where() or when()")

    __add__ = __radd__ = _arithmetic("add", "add", "fadd")
    __mul__ = __rmul__ = _arithmetic("mul", "mul", "fmul")
    __sub__, __rsub__ = _arithmetic("sub", "sub", "fsub"), _arithmetic("sub", "sub", "fsub", swap=True)
    __truediv__, __rtruediv__ = _arithmetic("", "", "fdiv"), _arithmetic("", "", "fdiv", swap=True)
    __floordiv__, __mod__ = _arithmetic("udiv", "", ""), _arithmetic("urem", "", "")  # never by zero: that traps
    __and__ = __rand__ = _arithmetic("and", "and", "")
    __or__ = __ror__ = _arithmetic("or", "or", "")
    __xor__ = __rxor__ = _arithmetic("xor", "xor", "")
    __lt__, __le__ = _arithmetic("icmp ult", "icmp slt", "fcmp olt"), _arithmetic("icmp ule", "icmp sle", "fcmp ole")
    __gt__, __ge__ = _arithmetic("icmp ugt", "icmp sgt", "fcmp ogt"), _arithmetic("icmp uge", "icmp sge", "fcmp oge")
    _equal, _unequal = _arithmetic("icmp eq", "icmp eq", "fcmp oeq"), _arithmetic("icmp ne", "icmp ne", "fcmp une")
    _left, _right = _arithmetic("shl", "shl", ""), _arithmetic("lshr", "ashr", "")

    def __eq__(self, other: Number) -> Value:  # type: ignore[override]
        return self._equal(other)

    def __ne__(self, other: Number) -> Value:  # type: ignore[override]
        """True for NaN, as in Python."""
        return self._unequal(other)

    def __neg__(self) -> Value:
        return emit(self.type, f"fneg {self}") if self.type.kind == "f" else 0 - self

    def __invert__(self) -> Value:
        return self ^ -1

    def __abs__(self) -> Value:
        if self.type.kind == "f":
            return intrinsic("fabs", self)
        return call(f"llvm.abs.{self.type.mangled}", self.type, self, BOOL(False))

    def __lshift__(self, count: Number) -> Value:
        return self._shift(Value._left, count)

    def __rshift__(self, count: Number) -> Value:
        return self._shift(Value._right, count)

    def _shift(self, shift: Callable[[Value, Number], Value], count: Number) -> Value:
        """The count is unsigned, and one of the width or more shifts everything out."""
        bits = self.type.bits
        if not isinstance(count, Value) and 0 <= count < bits:
            return shift(self, count)
        count = count.view(Type("u", count.type.bits)) if isinstance(count, Value) else U32(count)
        if shift is Value._right and self.type.kind == "s":
            return shift(self, where(count < bits, count, bits - 1).to(self.type))
        return where(count < bits, shift(self, count.to(self.type)), 0)

    def __getitem__(self, lane: Value | int) -> Value:
        if self.type.lanes == 1:
            return self
        return emit(self.type * 1, f"extractelement {self}, {U32(lane)}")

    def spread(self, lanes: int = LANES) -> Value:
        """A scalar in every lane; a vector stays as it is."""
        if self.type.lanes > 1 or lanes == 1:
            return self
        vector = self.type * lanes
        if self.name[0] != "%":
            return Value(vector, f"splat ({self})")
        first = emit(vector, f"insertelement {vector} poison, {self}, i32 0")
        return emit(vector, f"shufflevector {first}, {vector} poison, <{lanes} x i32> zeroinitializer")

    def view(self, element: Type) -> Value:
        """The same bits as elements of another type; the number of lanes follows from their width."""
        target = element * (self.type.bits * self.type.lanes // element.bits)
        return (
            Value(target, self.name) if str(target) == str(self.type) else emit(target, f"bitcast {self} to {target}")
        )

    def to(self, element: Type) -> Value:
        """Convert as C does. A float that the integer cannot hold gives an arbitrary one, so clamp it first."""
        source, target = self.type, element * self.type.lanes
        sign = {"u": "ui", "s": "si"}
        if str(source) == str(target):
            return Value(target, self.name)
        if source.kind == "f" and target.kind != "f":
            return emit(target, f"freeze {emit(target, f'fpto{sign[target.kind]} {self} to {target}')}")
        if target.kind == "f" and source.kind != "f":
            operation = f"{sign[source.kind]}tofp"
        elif target.bits < source.bits:
            operation = "fptrunc" if source.kind == "f" else "trunc"
        else:
            operation = {"u": "zext", "s": "sext", "f": "fpext"}[source.kind]
        return emit(target, f"{operation} {self} to {target}")


Number = Value | int | float


def emit(type: Type, expression: str) -> Value:
    return Value(type, current().compute(expression))


def alike(*numbers: Number) -> list[Value]:
    """The numbers in the type of the first `Value` among them, spread if any has lanes."""
    values = [number for number in numbers if isinstance(number, Value)]
    element = values[0].type * 1 if values else U32
    for value in values:
        if value.type.bits != element.bits or (value.type.kind == "f") != (element.kind == "f"):
            raise TypeError(f"{element!r} and {value.type!r} do not mix")
    common = element * max((value.type.lanes for value in values), default=1)
    return [common(number) for number in numbers]


def where(condition: Value, chosen: Number, otherwise: Number) -> Value:
    a, b = (value.spread(condition.type.lanes) for value in alike(chosen, otherwise))
    return emit(a.type, f"select {condition}, {a}, {b}")


def call(name: str, result: Type, *arguments: object) -> Value:
    """Call an intrinsic or a C library function by its full name."""
    return emit(result, declare_call(name, str(result), *arguments))


def declare_call(name: str, result: str, *arguments: object) -> str:
    types = ", ".join(str(a.type) if isinstance(a, Value) else "ptr" for a in arguments)
    current().declarations.add(f'declare {result} @"{name}"({types}) nounwind')
    return f'call {result} @"{name}"({", ".join(map(str, arguments))})'


def intrinsic(name: str, *arguments: Number) -> Value:
    """One of LLVM's lane-wise intrinsics whose arguments and result are alike: "fma", "sqrt", "ctpop", "fshl"."""
    values = alike(*arguments)
    return call(f"llvm.{name}.{values[0].type.mangled}", values[0].type, *values)
