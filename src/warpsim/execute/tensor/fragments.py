"""How a warp's registers hold matrices.

Lanes 4r to 4r + 3 of a register hold row r of a matrix that is 8 rows high and 4 words wide. A stacks two of those for
its 16 rows and then moves right; B has one for each 4 words of its 8 columns. A sum's lane holds two neighbouring
columns of row r, and then of row r + 8.
"""

from __future__ import annotations

from warpsim.execute.ir.lanes import concatenate, shuffle
from warpsim.execute.ir.memory import Pointer
from warpsim.execute.ir.values import LANES, U16, U32, U64, Type, Value

ROWS, COLUMNS, QUAD = 16, 8, 4
REGISTER_BYTES = 4 * LANES


def load_registers(first: Pointer, count: int, type: Type = U32) -> list[Value]:
    """`count` values of each lane; a 64-bit one takes two registers."""
    if type.bits == 32:
        return [(first + i * REGISTER_BYTES).load(type * LANES) for i in range(count)]
    pairs = [(first + 2 * i * REGISTER_BYTES).load(U32 * (2 * LANES)) for i in range(count)]
    return [shuffle(pair, (i // 2 + i % 2 * LANES for i in range(2 * LANES))).view(type) for pair in pairs]


def left_columns(first: Pointer, rows: int, width: int, type: Type = U32) -> list[Value]:
    """A, as a vector of 16 rows for each of the `width` words of a row. 8 rows are repeated."""
    stacked = rows // 8
    registers = load_registers(first, stacked * width // QUAD, type)
    return [
        shuffle(registers[at], range(word, 2 * LANES, QUAD), registers[at + stacked - 1])
        for at in range(0, len(registers), stacked)
        for word in range(QUAD)
    ]


def right_index(word: int) -> int:
    """Where a word of B's column 0 is among B's registers; each further column is QUAD on."""
    return word // QUAD * LANES + word % QUAD


def sum_registers(rows: int, type: Type) -> int:
    return rows * COLUMNS * type.bits // (32 * LANES)


def load_sums(first: Pointer, rows: int, type: Type) -> Value:
    """C, column after column, each of 16 rows. 8 rows are repeated."""
    if type.bits == 16:
        held = concatenate(load_registers(first, rows // 8)).view(type)
    else:
        held = concatenate(load_registers(first, rows // 4, type))
    return shuffle(held, (_held_at(row % rows, column, type) for column in range(COLUMNS) for row in range(ROWS)))


def store_sums(first: Pointer, rows: int, columns: Value) -> None:
    type = columns.type * 1
    places = {_held_at(row, column, type): column * ROWS + row for column in range(COLUMNS) for row in range(rows)}
    held = shuffle(columns, (places[at] for at in sorted(places)))
    if type.bits == 64:
        words = (2 * (at // 64 * LANES + at % LANES) + at // LANES % 2 for at in range(2 * len(places)))
        held = shuffle(held.view(U32), words)
    first.store(held)


def _held_at(row: int, column: int, type: Type) -> int:
    lane, half = row % 8 * QUAD + column // 2, row // 8
    if type.bits == 16:
        return (half * LANES + lane) * 2 + column % 2
    return (2 * half + column % 2) * LANES + lane


def transposed(register: Value) -> Value:
    """Of the 8 by 8 matrix of 16-bit elements that a register holds."""
    return shuffle(register.spread().view(U16), (at % 8 * 8 + at // 8 for at in range(64))).view(U32)


def spread_sparse(columns: list[Value], metadata: Value, selector: int, bits: int) -> list[Value]:
    """The words of a sparse A with its zeros put back. Two bits of metadata place each element among four.

    TF32 moves as two 16-bit halves and 4-bit elements in pairs. The selector picks the lanes that hold the metadata.
    """
    bits = min(max(bits, 8), 16)
    first_lane, dense = selector * len(columns) * 4 // bits, []
    for word, column in enumerate(columns):
        if bits == 16:  # a lane has four words' places, of rows r and r + 8
            places = shuffle(metadata, (row % 8 * QUAD + first_lane + word // 4 for row in range(ROWS)))
            places = concatenate([shuffle(places, range(8)), shuffle(places, range(8, ROWS)) >> 16]) >> word % 4 * 4
        else:  # a lane has four words' places, of one row
            lanes = (row % 8 * QUAD + first_lane + word // 4 * 2 + row // 8 for row in range(ROWS))
            places = shuffle(metadata, lanes) >> word % 4 * 8
        pair = (U64 * ROWS)(0)
        for i in range(32 // bits):
            place = (places >> 2 * i & 3) + i // 2 * 4
            pair |= (column >> i * bits & (1 << bits) - 1).to(U64) << (place * bits).to(U64)
        dense += [pair.to(U32), (pair >> 32).to(U32)]
    return dense
