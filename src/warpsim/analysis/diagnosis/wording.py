"""Each limit in plain words, with what usually removes it."""

from __future__ import annotations

from dataclasses import dataclass, replace

from warpsim.analysis.diagnosis.findings import LimitKind


@dataclass(frozen=True)
class Limit:
    kind: LimitKind
    description: str
    advice: str
    causes: tuple[LimitKind, ...] = ()  # the kinds of limit that it can be the reason for


_IN_SM: tuple[LimitKind, ...] = ("issue", "pipe", "load_store", "latency")
_LIMITS = {
    "issue": Limit(
        "issue",
        "instruction issue rate",
        "Only fewer instructions help: unroll, load wider types, and move index arithmetic out of loops.",
    ),
    "load_store": Limit(
        "load_store",
        "load/store instruction rate",
        "Use fewer and wider accesses, and keep values that are used again in registers.",
    ),
    "l1": Limit(
        "l1",
        "L1/shared-memory bandwidth",
        "Keep values that are used again in registers, for example by giving each thread several outputs.",
    ),
    "l2": Limit("l2", "L2 bandwidth", "Reuse data within a block, through shared memory or larger tiles."),
    "dram": Limit(
        "dram", "DRAM bandwidth", "Only fewer bytes help: use narrower types, or fuse this kernel with its neighbours."
    ),
    "block_start": Limit(
        "block_start",
        "block start rate",
        "Launch fewer blocks that each do more: larger ones, or several elements a thread.",
    ),
    "bank_conflicts": Limit(
        "bank_conflicts",
        "{ways}-way bank conflict",
        "Pad or swizzle the shared array, so that a warp's lanes fall in different banks.",
        causes=("l1",),
    ),
    "uncoalesced": Limit(
        "uncoalesced",
        "uncoalesced access ({sectors} sectors a request where {ideal} would do)",
        "Have neighbouring threads touch neighbouring addresses, or stage the data through shared memory.",
        causes=("l1", "l2", "dram"),
    ),
    "atomics": Limit(
        "atomics",
        "contention among atomics",
        "Combine values within a warp or a block first, or spread them over more addresses.",
        causes=("l1", "l2"),
    ),
    "memory_latency": Limit(
        "latency",
        "memory latency",
        "Keep more loads in flight: start several before using any, load wider types, or run more warps.",
    ),
    "instruction_latency": Limit(
        "latency",
        "latency of dependent instructions",
        "Give each thread independent work to interleave, or run more warps.",
    ),
    "instruction_fetch": Limit(
        "latency", "instruction fetch", "Unroll and inline less, so that the code fits the instruction cache."
    ),
    "occupancy": Limit(
        "latency",
        "latency at low occupancy ({warps} warps an SM of a possible {most})",
        "Use fewer registers or less shared memory a block, so that more blocks fit an SM.",
        causes=("latency", "barriers"),
    ),
    "barriers": Limit(
        "barriers",
        "waiting at barriers",
        "Synchronise less often, even out the warps' work, or use smaller blocks so that others run meanwhile.",
    ),
    "tail": Limit(
        "tail",
        "the tail, in which SMs idle",
        "Split the work into more and smaller blocks, or into a whole number of waves.",
        causes=(*_IN_SM, "l1", "l2", "barriers"),
    ),
    "idle_lanes": Limit(
        "idle_lanes",
        "idle lanes ({lanes} of 32 active)",
        "Make blocks a multiple of 32 threads, and give the threads of a warp the same path and amount of work.",
        causes=(*_IN_SM, "block_start"),
    ),
    "launch": Limit(
        "launch",
        "launch overhead",
        "The kernel is so short that starting it counts: give it more work, or fuse it with another.",
    ),
}

_FEWER = "Do less of this arithmetic, or move some of it to another pipe."
_PIPES = {  # the pipe's name, the operations that earn it that name, and advice
    "FP32": ("fp32 fp32_multiply", _FEWER),
    "FP16": ("fp16 fp16_tensor", "Pack pairs in half2, or use the tensor cores."),
    "FP64": ("fp64", "Use float where it is precise enough. A literal such as 0.5 is a double: write 0.5f."),
    "integer": ("int_add logic shift compare move convert_fast", _FEWER),
    "integer multiply": ("int_multiply int_multiply_wide", "Use 32-bit indices, and step pointers by adding."),
    "special function": ("special bit_count", "Hoist divisions, roots and transcendentals out of loops."),
    "conversion": ("convert convert_64", "Keep values in one type. A literal such as 0.5 makes a float a double."),
    "tensor": ("tensor", "Only fewer products or a narrower type help."),
    "constant load": ("constant_load", "Constant memory serves one address at a time: put the table in shared memory."),
    "branch": ("control", "Unroll loops, and replace short branches by selects."),
    "barrier": ("barrier", "Synchronise less often, for example by finishing within a warp with shuffles."),
}


def limit(name: str, *, few_blocks: bool = False, **figures: object) -> Limit:
    found = _LIMITS[name]
    advice = f"The grid has fewer blocks than the GPU has SMs. {found.advice}" if few_blocks else found.advice
    return replace(found, description=found.description.format(**figures), advice=advice)


def from_local_memory(memory: Limit) -> Limit:
    return replace(
        memory,
        description=f"{memory.description} (mostly for spills or local arrays)",
        advice="Allow more registers, or index the thread's arrays by constants so that they can stay in registers.",
    )


def pipe_limit(pipe: str, operation: str) -> Limit:
    """Named after the operation that keeps it busiest."""
    for name, (operations, advice) in _PIPES.items():
        if operation in operations.split():
            return Limit("pipe", f"the {name} pipe", advice)
    return Limit("pipe", f"the {pipe} pipe", _FEWER)
