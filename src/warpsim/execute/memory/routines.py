"""Loads and stores, each compiled once for its space and width."""

from __future__ import annotations

from collections.abc import Sequence

from warpsim.execute.ir.flow import routine, when
from warpsim.execute.ir.lanes import concatenate, in_mask, shuffle
from warpsim.execute.ir.memory import Variable
from warpsim.execute.ir.values import LANES, U32, U64, Value, where
from warpsim.execute.memory import transfer
from warpsim.execute.memory.pieces import Access, Address, Piece, pieces
from warpsim.execute.recording import record
from warpsim.execute.state import Warp
from warpsim.trace import Space


def pack(words: Sequence[Value]) -> Value:
    """A routine passes several words as one long value."""
    return concatenate([word.view(U32).spread() for word in words])


def unpack(packed: Value) -> list[Value]:
    if packed.type.lanes == LANES:
        return [packed]
    return [shuffle(packed, range(start, start + LANES)) for start in range(0, packed.type.lanes, LANES)]


def passed(space: Space, address: Address) -> tuple[Value, ...]:
    """An address as a routine's arguments."""
    if space is Space.GLOBAL:
        return address.low.spread(), address.high.spread(), address.offset
    return (address.low.spread(),)


def begin(
    warp: Warp, site: Value, lanes: Value, space: Space, size: int, address: Sequence[Value], is_write: bool
) -> Access:
    """Take up the arguments that `passed` made, and trace the access."""
    whole = Address(*address) if space is Space.GLOBAL else Address.narrow(*address)
    record(warp, site, lanes, space, size, *whole)
    return Access(warp, site, lanes, space, size, whole, is_write)


@routine
def load(space: Space, size: int, warp: Warp, site: Value, lanes: Value, *address: Value) -> Value:
    access = begin(warp, site, lanes, space, size, address, is_write=False)
    results = [Variable((U32 * LANES)(0)) for _ in range(transfer.word_count(size))]
    for piece in pieces(access):
        for result, word in zip(results, transfer.read(piece, size), strict=True):
            result.value = where(in_mask(piece.lanes), word, result.value) if space is Space.GLOBAL else word
        count_traffic(access, piece)
    return pack([result.value for result in results])


@routine
def store(space: Space, size: int, warp: Warp, site: Value, lanes: Value, data: Value, *address: Value) -> None:
    access = begin(warp, site, lanes, space, size, address, is_write=True)
    for piece in pieces(access):
        transfer.write(piece, size, unpack(data))
        count_traffic(access, piece)


def count_traffic(access: Access, piece: Piece) -> None:
    if access.space is Space.GLOBAL:
        counts, kind = access.warp.worker.counts, int(access.is_write)
        counts.sectors[kind] += transfer.count_sectors(piece).to(U64)
        with when(access.lanes & -access.lanes & piece.lanes != 0):
            counts.requests[kind] += 1
