"""What compiled code works on, from the whole grid down to one warp."""

from __future__ import annotations

from enum import IntEnum

from warpsim.execute.ir.memory import Array, Field, Inner, Link, Pointer, Record
from warpsim.execute.ir.values import LANES, S64, U32, U64

BARRIERS = 16
CONSTANT_BANKS = 32
BANK_BYTES = 1 << 16


class Reason(IntEnum):
    """Why some lanes of a warp are not running."""

    READY = 0  # only because others are
    CONVERGENCE = 1  # at a BSYNC; the detail is its barrier register
    WARP_SYNC = 2  # the detail is the mask of lanes to wait for
    BARRIER = 3  # the detail is threads << 4 | barrier
    POLLING = 4  # for memory to change; the detail is the instruction that looks


class Status(IntEnum):
    FINISHED = 0
    RUNNABLE = 1
    AT_BARRIER = 2


class FaultKind(IntEnum):
    NONE = 0
    OUT_OF_BOUNDS = 1
    MISALIGNED = 2
    WILD_JUMP = 3
    TRAP = 4
    ASSERTION = 5
    DEADLOCK = 6
    BAD_BARRIER = 7
    RACE = 8
    UNINITIALISED = 9
    OUT_OF_MEMORY = 10


class Fault(Record):
    kind = Field(U32)
    instruction = Field(U32)
    block = Field(U64)
    thread = Field(U32)
    space = Field(U32)
    address = Field(U64)
    bytes = Field(U32)
    is_write = Field(U32)
    other_instruction = Field(U32)  # of a race
    other_thread = Field(U32)


class Log(Record):
    """Bytes that grow at the end, in memory from the C library."""

    data = Link(Pointer)
    used = Field(U64)
    capacity = Field(U64)


class Region(Record):
    """A range of device addresses with host memory behind it."""

    start = Field(U64)
    bytes = Field(U64)
    host = Link(Pointer)
    copy = Link(Pointer)  # where writes go if `host` must stay as it is
    pages = Link(Pointer)  # how far each page of the copy has been filled in
    sharing = Field(U32)


class Grid(Record):
    """One launch. Workers only read it."""

    entries = Link(Pointer)  # for each instruction, the code that starts there, if any does
    instructions = Field(U32)
    shape = Array(3)
    thread_indices = Link(Pointer)  # x, y and z of each lane of each warp
    threads = Field(U32)  # of a block
    warps = Field(U32)
    sm_count = Field(U32)
    regions = Link(Region)
    region_count = Field(U64)
    constants = Link(Pointer)
    bank_bytes = Array(CONSTANT_BANKS)
    shared_start = Field(U32)
    shared_end = Field(U32)
    dynamic_shared_bytes = Field(U32)
    stack_bytes = Field(U32)
    warp_bytes = Field(U64)
    block_bytes = Field(U64)
    undefined_registers = Link(Pointer)  # offsets in a warp of what may be read before it is written
    undefined_count = Field(U32)
    time_slice = Field(U64)
    record_limit = Field(U64)
    abandon_at = Field(U64)
    is_tracing = Field(U32)
    writers = Link(Pointer)  # if waits are traced: who last wrote each flag


class Worker(Record):
    """One host thread, and the blocks that it has been given."""

    grid = Link(Grid)
    slots = Link(Pointer)  # the resident blocks
    slot_count = Field(U32)
    occupied = Field(U32)
    next_slot = Field(U32)
    idle_slots = Field(U32)  # visited since a warp last made progress
    is_stalled = Field(U32)
    queue = Link(Pointer)  # linear block indices, or none for a plain count
    queue_detail = Link(Pointer)
    queue_next = Field(U64)
    queue_end = Field(U64)
    finished = Field(U64)
    effort = Field(U64)  # instructions, with failed polls
    effort_at_finish = Field(U64)
    warp_instructions = Field(U64)
    thread_instructions = Field(U64)
    requests = Array(2, U64)  # global loads, global stores
    sectors = Array(2, U64)
    fault = Inner(Fault)
    printed = Inner(Log)
    writes = Inner(Log)
    traced_warps = Inner(Log)
    runs = Inner(Log)
    accesses = Inner(Log)
    waits = Inner(Log)


class Block(Record):
    index = Field(U64)
    coordinates = Array(3)
    slot = Field(U32)
    live_warps = Field(U32)
    is_detailed = Field(U32)
    arrived = Array(BARRIERS)  # a mask of warps
    waiting = Array(BARRIERS)
    expected = Array(BARRIERS)  # warps; 0 for all that live
    votes = Array(BARRIERS)
    voters = Array(BARRIERS)
    shared = Link(Pointer)
    shadow = Link(Pointer)  # who touched each byte of shared memory, when checking
    warps = Link(Pointer)


class Group(Record):
    """Lanes that will go on together from one instruction."""

    pc = Field(U32)
    lanes = Field(U32)
    reason = Field(U32)
    detail = Field(U32)


class Warp(Record):
    pc = Field(U32)  # an instruction's index; stale while the warp runs
    active = Field(U32)
    live = Field(U32)
    status = Field(U32)
    origin = Field(S64)  # position minus instruction index, so that only a jump has to count
    attention = Field(S64)  # from this position on, a jump goes back to the scheduler
    slice_end = Field(S64)
    worker = Link(Worker)
    grid = Link(Grid)
    block = Link(Block)
    constants = Link(Pointer)
    shared = Link(Pointer)
    stack = Link(Pointer)  # word by word, each with its 32 lanes side by side
    index = Field(U32)  # in the block
    recorded_spaces = Field(U32)  # a bit for each space whose accesses are traced
    group_count = Field(U32)
    has_yielded = Field(U32)
    failed_polls = Field(U64)  # instructions that the position leaves out
    barrier_votes = Field(U32)
    barrier_voters = Field(U32)
    barrier_operation = Field(U32)
    poll_mark = Array(6, U64)
    runs = Inner(Log)
    accesses = Inner(Log)
    waits = Inner(Log)
    predicates = Array(8)  # masks of lanes
    uniform_predicates = Array(8)
    convergence = Array(16)
    uniforms = Array(256)
    groups = Inner(Group, LANES)
    registers = Array(0, U32 * LANES)  # as many as the kernel has
