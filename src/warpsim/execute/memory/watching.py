"""What else an access sets off, in the kernels that need it: the race check, and the record of who waits for whom."""

from __future__ import annotations

from collections.abc import Sequence

from warpsim.execute import dependences, races
from warpsim.execute.dependences import Role
from warpsim.execute.effects import Does
from warpsim.execute.ir.flow import when
from warpsim.execute.ir.lanes import ballot, join, split
from warpsim.execute.ir.values import U32, Value
from warpsim.execute.memory.pieces import Address
from warpsim.execute.memory.regions import SHARED_WINDOW
from warpsim.execute.memory.routines import pack
from warpsim.execute.operands import Operands
from warpsim.execute.races import Kind
from warpsim.trace import Space


def watch(
    op: Operands, kind: Kind, space: Space | None, address: Address, size: int, lanes: Value, data: Sequence[Value] = ()
) -> None:
    """Comes before the access itself, and after the meaning has said what it does in `op.effects`."""
    if space is Space.LOCAL:
        return
    setting, does = op.setting, op.effects.does
    is_flag = op.has("STRONG", "MMIO") or Does.ATOMIC in does
    is_poll = Does.POLL in does and (is_flag or op.index in setting.shared_polls)
    publishes = kind is not Kind.READ and (is_flag or (space is not Space.GLOBAL and bool(setting.shared_polls)))
    if setting.spins and is_poll:
        note_poll(op, space, address, size, lanes)
    if setting.spins and publishes and not op.has("CAS"):  # a swap that fails must not pass for the lock's release
        note_write(op, space, address, size, lanes, Role.ACCUMULATES if kind is Kind.ATOMIC else Role.REPLACES)
    if not setting.check:
        return
    if is_poll or (Does.ATOMIC in does and Does.RETURNS in does):
        acquire(op)
    if space is not Space.GLOBAL and not (is_poll and kind is Kind.READ):
        offsets, windows = split(_generic(space, address))
        shared = lanes & ballot(windows == SHARED_WINDOW)
        kind = Kind.EXCHANGE if kind is Kind.WRITE and is_flag else kind
        words = data if kind is Kind.WRITE else [U32(0)]
        races.check(kind, size, setting.swaps, op.warp, U32(op.index), shared, offsets, pack(words))
    if publishes:
        release(op)


def _generic(space: Space | None, address: Address) -> Value:
    return (join(address.low, U32(SHARED_WINDOW)) if space is Space.SHARED else address.whole()).spread()


def note_poll(op: Operands, space: Space | None, address: Address, size: int, lanes: Value) -> None:
    with when(op.warp.worker.history.address != 0, rare=True):
        dependences.note_poll(op.warp, U32(op.index), lanes, _generic(space, address), U32(size))


def note_write(op: Operands, space: Space | None, address: Address, size: int, lanes: Value, role: Role) -> None:
    with when(op.warp.worker.history.address != 0, rare=True):
        dependences.note_write(op.warp, U32(op.index), lanes, _generic(space, address), U32(size), U32(role))


def release(op: Operands) -> None:
    """For the race check: what this warp has done comes before whatever another does after its next `acquire`."""
    if op.setting.check:
        races.release(op.warp, U32(races.FLAGS))


def acquire(op: Operands) -> None:
    if op.setting.check:
        races.acquire(op.warp, U32(races.FLAGS))
