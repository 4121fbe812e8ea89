"""Seeded random integer expressions against NumPy. Mixing operations makes the compiler fuse them in many ways."""

import operator
import random

import numpy as np
import pytest

import warpsim

from .inputs import operands
from .test_replay import GPUS

TYPES = {
    "signed char": np.int8,
    "unsigned short": np.uint16,
    "int": np.int32,
    "unsigned": np.uint32,
    "long long": np.int64,
    "unsigned long long": np.uint64,
}
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "&": operator.and_, "^": operator.xor}
TESTS = {"<": operator.lt, ">=": operator.ge, "==": operator.eq, "!=": operator.ne}
CONSTANTS = [1, 3, 255, 0x10000, 0x7FFFFFFF, 0xFFFFFF00, 0x123456789, 2**64 - 5]
UNIFORM = np.uint64(0xFEDC_BA98_8000_1234)
EXPRESSIONS = 60


class Generator:
    """Each method gives C++ and its value. Words are unsigned and 64 bits wide, so nothing is undefined."""

    def __init__(self, seed, leaves):
        self.random, self.leaves = random.Random(seed), leaves

    def pick(self, table):
        return self.random.choice(list(table.items()))

    def narrow(self, depth):
        (name, type), (code, value) = self.pick(TYPES), self.word(depth)
        return f"({name})({code})", value.astype(type)

    def condition(self, depth):
        if depth > 1 and self.random.random() < 0.5:
            (a, x), (b, y) = self.condition(depth - 1), self.condition(depth - 1)
            sign, combine = self.pick({"&": operator.and_, "|": operator.or_, "!=": operator.xor})
            return f"({a} {sign} {b})", combine(x, y)
        (a, x), (b, y) = self.word(depth - 1), self.word(depth - 1)
        (sign, test), (name, type) = self.pick(TESTS), self.pick(TYPES)
        return f"(({name})({a}) {sign} ({name})({b}))", test(x.astype(type), y.astype(type))

    def word(self, depth):
        if depth <= 0:
            return self.pick(self.leaves if self.random.random() < 0.8 else self.constants())
        code, value = self.operation(depth - 1)
        return f"(unsigned long long)({code})", value.astype(np.uint64)

    def constants(self):
        return {f"{n}ull": np.array([n], np.uint64) for n in CONSTANTS}

    def operation(self, depth):
        kind, (a, x) = self.random.randrange(10), self.word(depth)
        if kind < 4:
            (sign, calculate), (b, y) = self.pick(ARITHMETIC), self.word(depth)
            return f"{a} {sign} {b}", calculate(x, y)
        if kind == 4:
            count = self.random.randrange(1, 64)
            return f"{a} << {count}", x << count
        if kind == 5:
            (a, x), count = self.narrow(depth), self.random.randrange(1, 32)
            return f"{a} >> {count}", x >> count
        if kind == 6:
            (test, holds), (b, y) = self.condition(depth), self.word(depth)
            return f"{test} ? {a} : {b}", np.where(holds, x, y)
        if kind == 7:
            test, holds = self.condition(depth)
            return f"{a} + {test}", x + holds
        return self.narrow(depth)


@pytest.mark.parametrize(
    ("gpu", "seed"),
    [
        pytest.param(gpu, seed, marks=() if seed == 0 and gpu in ("h100", "rtx5090") else pytest.mark.exhaustive)
        for gpu in GPUS
        for seed in range(3)
    ],
)
def test_random_expressions(gpu, seed):
    inputs = operands("long")[:, ::4].copy()
    lanes = inputs.shape[1]
    generator = Generator(f"{gpu} {seed}", {**dict(zip("abc", inputs, strict=True)), "u": np.array([UNIFORM])})
    expressions = [generator.narrow(generator.random.randint(2, 4)) for _ in range(EXPRESSIONS)]
    stores = "\n".join(f"out[{n * lanes} + i] = {code};" for n, (code, _) in enumerate(expressions))
    source = f"""__global__ void mixed(const unsigned long long* in, unsigned long long u, unsigned long long* out) {{
        int i = blockIdx.x * 32 + threadIdx.x;
        auto a = in[i], b = in[{lanes} + i], c = in[{2 * lanes} + i];
        {stores}
    }}"""
    results = np.zeros((EXPRESSIONS, lanes), np.uint64)
    warpsim.compile(source, gpu=gpu)["mixed"].run(lanes // 32, 32, [inputs, UNIFORM, results], gpu=gpu)
    rows = zip(expressions, results, strict=True)
    assert [code for (code, value), row in rows if (row != value.astype(np.uint64)).any()] == []
