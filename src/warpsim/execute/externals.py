"""Functions that a cubin expects the driver to supply."""

from __future__ import annotations

from warpsim.execute.faulting import fault
from warpsim.execute.ir.flow import count, each_lane, routine, when
from warpsim.execute.ir.lanes import ballot, in_mask, split, trailing_zeros
from warpsim.execute.ir.memory import Array, Field, Record
from warpsim.execute.ir.values import LANES, U32, U64, Value, where
from warpsim.execute.memory.regions import EXTERNAL_FUNCTIONS, LOCAL_WINDOW
from warpsim.execute.operands import Operands
from warpsim.execute.recording import extend
from warpsim.execute.state import FaultKind, Warp
from warpsim.sass.program import File, Program, Register

ADDRESSES = {"vprintf": EXTERNAL_FUNCTIONS << 32, "__assertfail": EXTERNAL_FUNCTIONS << 32 | 16}
_ARGUMENT_WORDS = 64  # CUDA's printf takes 32 arguments at most


class Message(Record):
    """One thread's call of printf, to be formatted on the host."""

    format = Field(U64)
    arguments = Array(_ARGUMENT_WORDS)


def external_names(program: Program) -> set[str]:
    named = {relocation.target for relocation in program.relocations if isinstance(relocation.target, str)}
    return named - {variable.name for variable in program.variables}


def call_externals(op: Operands, addresses: Value, lanes: Value) -> Value:
    """Serve the lanes that call one of them, and give their mask. Arguments start in R4, where the result goes too."""
    known = external_names(op.setting.program)
    first_argument, served = Register(File.REGISTER, 4), U32(0)
    first, second = (
        op.registers.join(op.register(first_argument, word), op.register(first_argument, word + 1)).spread()
        for word in (0, 2)
    )
    if "vprintf" in known:
        served = lanes & ballot(addresses == ADDRESSES["vprintf"])
        _print(op.warp, served, first, second)
        op.registers.write((File.REGISTER, 4), U32(0), in_mask(served))
    if "__assertfail" in known:
        failing = lanes & ballot(addresses == ADDRESSES["__assertfail"])
        with when(failing != 0):
            fault(op.warp, FaultKind.ASSERTION, op.index, failing, first[trailing_zeros(failing)])
        served |= failing
    return served


@routine
def _print(warp: Warp, lanes: Value, formats: Value, argument_lists: Value) -> None:
    """The arguments lie on the thread's stack, which will have changed by the time that they are formatted."""
    for lane in each_lane(lanes):
        message = Message(extend(warp.worker, warp.worker.printed, Message.size).name)
        message.fill(Message.size)
        message.format = formats[lane]
        start, window = split(argument_lists[lane])
        stack_words = warp.grid.stack_bytes >> 2
        for word in count(_ARGUMENT_WORDS):
            place = where(window == LOCAL_WINDOW, (start >> 2) + word, stack_words)
            with when(place < stack_words):
                message.arguments[word] = (warp.stack + (place * LANES + lane) * 4).load(U32)
