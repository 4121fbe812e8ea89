"""How much work a tensor-core instruction is, from its shape and types."""

from __future__ import annotations

import math
import re
from dataclasses import replace

from msgspec import structs

from warpsim.errors import UnsupportedError
from warpsim.machines.units import TensorType
from warpsim.sass.program import Immediate, Instruction, Name, Register
from warpsim.timing.steps import TENSOR_COUNTER, Kind, Product, Step

_ELEMENT_BYTES: dict[TensorType, int] = {"fp16": 2, "fp16_fp32": 2, "tf32": 4, "int8": 1, "fp8": 1, "fp64": 8}
_SHAPE = re.compile(r"(\d+)x(\d+)x(\d+)|(16|8)(8)(\d+)")
_WARPS_IN_GROUP = 4


def product_of(instruction: Instruction) -> Product:
    shape = next(filter(None, map(_SHAPE.fullmatch, instruction.modifiers)), None)
    if shape is None:
        raise UnsupportedError(f"the timing of this shape is not modelled: {instruction.text}")
    m, n, k = (int(size) for size in shape.groups() if size)
    element = _type_of(instruction)
    if not instruction.opcode.endswith("GMMA"):
        return Product(element, math.prod((m, n, k)))
    rows_in_shared = 0 if isinstance(instruction.operands[1], Register) else m
    shared_bytes = (rows_in_shared + n) * k * _ELEMENT_BYTES[element]
    return Product(element, m * n * k // _WARPS_IN_GROUP, shared_bytes // _WARPS_IN_GROUP)


def warpgroup_step(instruction: Instruction, step: Step) -> Step:
    """A product that names the counter closes a group, and WARPGROUP.DEPBAR waits for groups."""
    if step.kind == Kind.WARPGROUP_PRODUCT and Name("gsb0") in instruction.operands:
        return replace(step, control=structs.replace(step.control, write_counter=TENSOR_COUNTER))
    if instruction.opcode == "WARPGROUP" and "DEPBAR" in instruction.modifiers:
        groups = next(int(operand.value) for operand in instruction.operands if isinstance(operand, Immediate))
        return replace(step, kind=Kind.WAIT_COUNTER, counter=TENSOR_COUNTER, threshold=groups)
    return step


def _type_of(instruction: Instruction) -> TensorType:
    by_opcode: dict[str, TensorType] = {"I": "int8", "B": "int8", "Q": "fp8", "D": "fp64"}
    if instruction.opcode[0] in by_opcode:
        return by_opcode[instruction.opcode[0]]
    if "TF32" in instruction.modifiers:
        return "tf32"
    return "fp16_fp32" if "F32" in instruction.modifiers else "fp16"
