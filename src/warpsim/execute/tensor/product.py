"""D = A B + C for one warp, on operands that lie in memory as they do in registers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import reduce
from operator import add, and_, or_, xor
from typing import NamedTuple

from warpsim.execute.arithmetic.rounding import choose_nan, is_nan
from warpsim.execute.ir.flow import count, leave, routine, when
from warpsim.execute.ir.lanes import concatenate, count_ones, maximum
from warpsim.execute.ir.memory import Pointer, Variable, scratch
from warpsim.execute.ir.values import F32, F64, LANES, S16, S32, U32, Type, Value, intrinsic, where
from warpsim.execute.state import Warp
from warpsim.execute.tensor.accumulation import Adder, alignment, fused_sum, is_extreme, unless_infinite
from warpsim.execute.tensor.elements import Element, exponents, unpack
from warpsim.execute.tensor.fragments import (
    COLUMNS,
    QUAD,
    REGISTER_BYTES,
    ROWS,
    left_columns,
    load_registers,
    load_sums,
    right_index,
    spread_sparse,
    store_sums,
    sum_registers,
)


class Form(NamedTuple):
    rows: int
    words: int  # in a column of B
    left: Element
    right: Element
    sum: Type
    adder: Adder
    option: str = ""  # SAT, or the AND or XOR of single bits
    selector: int | None = None  # where A is sparse
    negated: bool = False

    @property
    def left_registers(self) -> int:
        return self.rows * self.words // LANES // (1 if self.selector is None else 2)

    @property
    def right_registers(self) -> int:
        return self.words // QUAD

    @property
    def sum_registers(self) -> int:
        return sum_registers(self.rows, self.sum)


Tile = Callable[[Value, Value], Value]  # from the words of a tile of B and the old sums, the new ones


@routine
def multiply(
    form: Form, warp: Warp, d: Pointer, a: Pointer, b: Pointer, c: Pointer, metadata: Pointer, tiles: Value
) -> None:
    """B, C and D are `tiles` tiles of 8 columns wide. Where results are thrown away, floats add as the host's do."""
    left = left_columns(a, form.rows, form.left_registers * LANES // form.rows)
    present = None
    if form.selector is not None:
        places = metadata.load(U32 * LANES)
        present = spread_sparse([(U32 * ROWS)(-1)] * len(left), places, form.selector, form.left.bits)
        left = spread_sparse(left, places, form.selector, form.left.bits)

    def each_tile(add_tile: Tile) -> None:
        for tile in count(tiles):
            offset = tile * (form.sum_registers * REGISTER_BYTES)
            right = (b + tile * (form.right_registers * REGISTER_BYTES)).load(U32 * (COLUMNS * form.words))
            store_sums(d + offset, form.rows, add_tile(right, load_sums(c + offset, form.rows, form.sum)))

    if form.sum.kind == "f":
        with when(warp.grid.keeps_results != 0):
            each_tile(_fused(form, left, present))
            leave()
    each_tile(_bits(form, left) if form.left is Element.B1 else _in_fp32(form, left))


class _Table:
    """A long vector kept in memory, where a loop over columns can pick from it."""

    def __init__(self, values: Value) -> None:
        self._place, self._type = scratch(values.type.size), values.type * 1
        self._place.store(values)

    def of_right(self, word: int, column: Value) -> Value:
        """For every row, the entry of one word of B."""
        first = self._place + column * (QUAD * self._type.size)
        return (first + right_index(word) * self._type.size).load(self._type).spread(ROWS)

    def of_sums(self, column: Value) -> Value:
        return (self._place + column * (ROWS * self._type.size)).load(self._type * ROWS)


def _by_columns(type: Type, compute: Callable[..., Value], *arguments: object) -> Value:
    """`compute(column, *arguments)` for each column, as one vector."""
    place = scratch(COLUMNS * ROWS * type.size)
    for column in count(COLUMNS):
        (place + column * (ROWS * type.size)).store(compute(column, *arguments))
    return place.load(type * (COLUMNS * ROWS))


def _bits(form: Form, left: list[Value]) -> Tile:
    def ones(column: Value, right: _Table) -> Value:
        combine = xor if form.option == "XOR" else and_
        return reduce(add, (count_ones(combine(x, right.of_right(word, column))) for word, x in enumerate(left)))

    return lambda words, old: old + _by_columns(U32, ones, _Table(words))


def _factors(form: Form, left: list[Value]) -> list[list[Value]]:
    return [[-x if form.negated else x for x in unpack(word, form.left)] for word in left]


def _in_fp32(form: Form, left: list[Value]) -> Tile:
    """Hosts multiply that fastest, and it is exact for integers."""
    factors = _factors(form, left)

    def dot(column: Value, parts: list[_Table]) -> Value:
        chains = [(F32 * ROWS)(0)] * len(parts)
        for word, elements in enumerate(factors):
            triples = zip(elements, parts, chains, strict=True)
            chains = [intrinsic("fmuladd", x, part.of_right(word, column), total) for x, part, total in triples]
        return reduce(add, chains)

    def add_tile(words: Value, old: Value) -> Value:
        dots = _by_columns(F32, dot, [_Table(part) for part in unpack(words, form.right)])
        if form.sum.kind == "f":
            return (old.to(F32) + dots).to(form.sum)
        return intrinsic("sadd.sat", old, dots.to(S32)) if form.option == "SAT" else old + dots.to(S32)

    return add_tile


def _fused(form: Form, left: list[Value], present: list[Value] | None) -> Tile:
    factors = _factors(form, left)
    left_exponents, extremes = zip(*(exponents(word, form.left) for word in left), strict=True)
    left_is_extreme = _any(reduce(or_, extremes))
    step = form.adder.block_words * (1 if present is None else 2)
    blocks = [range(start, min(start + step, form.words)) for start in range(0, form.words, step)]

    def largest(column: Value, block: range, right: list[_Table]) -> Value:
        pairs = ((x, y, word) for word in block for x, y in zip(left_exponents[word], right, strict=True))
        both = reduce(maximum, (x + y.of_right(word, column).view(S16) for x, y, word in pairs)).view(S32)
        return maximum(both << 16, both) >> 16

    def products(column: Value, block: range, right: list[_Table], type: Type) -> Iterator[Value]:
        for word in block:
            for i, (x, y) in enumerate(zip(factors[word], right, strict=True)):
                product = x.to(type) * y.of_right(word, column).to(type)
                if present is not None and type == F64:  # a gap in A times infinity is no NaN
                    product = where(present[word] >> i * form.left.bits & 1 != 0, product, 0.0)
                yield product

    def aligned(column: Value, block: range, right: list[_Table], scales: _Table) -> Value:
        scale = scales.of_sums(column)
        return reduce(add, ((product * scale).to(S32) for product in products(column, block, right, scale.type * 1)))

    def add_tile(words: Value, old: Value) -> Value:
        parts = [_Table(part) for part in unpack(words, form.right)]
        found, extreme = exponents(words, form.right)
        right_exponents = [_Table(pairs.view(U32)) for pairs in found]
        careful, total = left_is_extreme | _any(extreme) | _any(is_extreme(old)), Variable(old)
        for type, condition in ((F32, ~careful), (F64, careful)):
            with when(condition, rare=type == F64):
                for block in blocks:
                    before = total.value
                    scales = alignment(form.adder, _by_columns(S32, largest, block, right_exponents), before, type)
                    sums = _by_columns(S32, aligned, block, parts, _Table(scales))
                    total.value = fused_sum(form.adder, sums, before, scales)
                    if type == F64:
                        plain = _by_columns(F64, lambda *at: reduce(add, products(*at)), block, parts, F64)
                        total.value = unless_infinite(total.value, plain + before.to(F64))
        return total.value

    return add_tile


def _any(conditions: Value) -> Value:
    return conditions.view(Type("u", conditions.type.lanes)) != 0


@routine
def multiply_doubles(rows: int, depth: int, d: Pointer, a: Pointer, b: Pointer, c: Pointer, lanes: Value) -> None:
    """A chain of fused multiply-adds, in the order of k."""
    with when(lanes == 0):
        leave()
    left, old = left_columns(a, rows, depth, F64), _Table(load_sums(c, rows, F64))
    right = _Table(concatenate(load_registers(b, depth // QUAD, F64)))

    def chain(column: Value, tells_nans_apart: bool) -> Value:
        total = old.of_sums(column)
        for k, x in enumerate(left):
            y = right.of_right(k, column)
            new = intrinsic("fma", x, y, total)
            total = choose_nan(new, y, total, x) if tells_nans_apart else new
        return total

    sums = Variable(_by_columns(F64, chain, False))
    with when(_any(is_nan(sums.value)), rare=True):
        sums.value = _by_columns(F64, chain, True)
    store_sums(d, rows, sums.value)
