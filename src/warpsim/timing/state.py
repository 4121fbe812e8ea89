"""Everything that changes while the engine runs, as records that compiled code updates in place."""

from __future__ import annotations

from typing import Annotated, NamedTuple

import numpy as np

from warpsim.machines.units import L1, L2, Constants, Dispatch, Dram, Instructions, LoadStore, Scheduler, Shared
from warpsim.timing.compiled import Array, Index, inlined
from warpsim.timing.steps import REGISTER_COUNT, Stall

NEVER = 1 << 62
AGE_SHIFT = 32  # a priority is its block's age above the time of its warp's last yield
MAX_WARPS, MAX_BLOCKS, MAX_SCHEDULERS, MAX_PIPES, MAX_BANKS = 128, 128, 16, 24, 8
MAX_QUEUE, MAX_MISSES, MAX_SMS, MAX_CACHE_KB = 64, 4096, 2048, 1 << 21
MAX_SEATS = MAX_GATES = 64  # the bits of a mask
PIPE_CHOICES, MAX_READS, MAX_WRITES = 3, 16, 8
COUNTERS, COUNTER_HISTORY, EFFECT_HISTORY, BARRIERS = 8, 16, 16, 16
REASON_BITS = 5
WAYS = 16
OPEN_READS = 1 << 14
LINE_BYTES, SECTOR_BYTES = 128, 32
MAX_SLICES, ATOMIC_CHAINS, OPEN_PIECES = 1024, 1 << 12, 1 << 11
MAX_OUTBOX = MAX_CONSTANT_LINES = 32
CONSTANT_LINE_BYTES, BANK_LINES, PIECE_LINES, CONSTANT_BANKS = 64, 1024, 4, 32

# The two load/store queues of a scheduler block issue as a busy pipe does, so they come first among its pipes.
SHARED_QUEUE, GLOBAL_QUEUE, FIRST_PIPE = 0, 1, 2


class Server:
    """A resource that works through what it is given in order."""

    free_at: float
    busy: float


@inlined
def occupy(server: Server, arrival: float, cycles: float) -> float:
    """Queue for `cycles` of a server's time; returns when they start."""
    start = max(server.free_at, arrival)
    server.free_at = start + cycles
    server.busy += cycles
    return start


class Parameters:
    """The numeric keys of a machine's sections under their own names, and what follows from the others."""

    scheduler: Scheduler
    load_store: LoadStore
    shared: Shared
    l1: L1
    l2: L2
    dram: Dram
    constants: Constants
    instructions: Instructions
    dispatch: Dispatch
    has_l1: bool
    has_l2: bool
    follows_control_bits: bool
    round_robin: bool
    youngest_first: bool
    issues_one_warp: bool
    issues_different_warps: bool
    fetches_lines: bool
    fetches_segments: bool
    register_banks: int
    register_read_cycles: float
    dram_read_cycles: float  # for one sector
    dram_write_cycles: float
    dram_turnaround_cycles: float  # more for a written one, among as many read ones
    open_requests: int
    cycles_per_ns: float
    warps_per_block: int
    counted_counters: int  # a mask of those that some instruction waits on for fewer than all raises
    block_slots: int  # of one SM
    warp_capacity: int  # the warps that its slots and registers hold
    resident_blocks: int
    stack_lines: int  # of one warp
    position_limit: int  # warps stop here
    l2_slack_cycles: float
    weight: float  # the blocks of the launch that each simulated one stands for
    pipe_of: Annotated[Array, np.int16, MAX_SCHEDULERS, MAX_PIPES]  # schedulers that share a pipe get the same one
    pipe_backlog: Annotated[Array, int, MAX_PIPES]  # instructions that can queue in front of it


class Code:
    """A `Step` on one machine."""

    kind: int
    gate: Index
    stall: int
    wait_mask: int
    write_counter: Index
    read_counter: Index
    latency: int
    repeats: int
    throttle_reason: Index
    result_reason: Index
    constant_line: int
    has_constant_operand: bool
    indexes_constants: bool
    invalidates_l1: bool
    also_holds: int
    dispatch_cycles: int
    atomic_sector_cycles: float  # of the whole L2
    held_cycles: int  # before its warp can go on
    register_transfer_cycles: float
    adds_floats: bool
    swaps: bool
    yields: bool
    freezes: bool
    jumps_indirectly: bool
    counter: Index
    threshold: int
    shared_cycles: float
    leaves_sm: bool
    bypasses_l1: bool
    in_bulk: bool
    backlog: int  # instructions that can queue behind it, beyond its pipe's own
    conditional: bool
    merges_lanes: bool
    read_count: int
    write_count: int
    pipes: Annotated[Array, np.uint8, PIPE_CHOICES]
    pipe_cycles: Annotated[Array, float, PIPE_CHOICES]
    bank_reads: Annotated[Array, np.int8, 2, MAX_BANKS]  # with nothing in the reuse cache, and after its predecessor
    reads: Annotated[Array, np.int16, MAX_READS]
    writes: Annotated[Array, np.int16, MAX_WRITES]


class Tally:
    """What one instruction did over the whole simulation."""

    lanes: int
    passes: int
    ideal_passes: int
    sectors: int
    ideal_sectors: int
    sent_sectors: int  # on to the L2
    stalls: Annotated[Array, int, len(Stall)]  # warp cycles spent in front of it; SELECTED counts its executions


class Warp:
    """What most instructions need comes first, so that it shares a few of the host's cache lines."""

    instruction: int
    position: int
    left_in_run: int
    lanes: int
    run: int  # cursors into its block's script
    request: int
    wait: int
    wait_position: int  # the one under that cursor
    repeats_left: int
    scheduler: Index
    seat: Index  # among its scheduler's candidates
    block: Index
    index: Index  # in its SM
    parked_lanes: int  # at a barrier, while the warp's other lanes go on
    alive: bool
    at_barrier: bool
    barrier: Index
    barrier_threads: int
    counters: Annotated[Array, int, COUNTERS]  # when each is clear << REASON_BITS | the reason to give until then
    own_ready_at: int  # were it not for the barrier
    queued_until: int  # its last memory instruction leaves the load/store unit
    stores_done_at: int
    copies_done_at: int
    miss_returned_at: float
    effect_count: int


class History:
    """The part of a warp that few instructions look at."""

    effect_positions: Annotated[Array, int, EFFECT_HISTORY]
    effect_times: Annotated[Array, int, EFFECT_HISTORY]
    counter_raises: Annotated[Array, int, COUNTERS]
    counters: Annotated[Array, int, COUNTERS, COUNTER_HISTORY]  # after each raise
    registers: Annotated[Array, int, REGISTER_COUNT]  # as for a counter


class Candidate:
    """The part of a warp that its scheduler looks at."""

    stalled_until: int  # by its stall count
    warp: Index
    gate: Index
    throttled_before: int  # its gate's counts when it got there
    undispatched_before: int


class Gate:
    warps: int  # a mask of seats
    throttled: int  # cycles in which its pipes were full
    undispatched: int  # other cycles in which the scheduler could issue nothing
    pipes: Annotated[Array, np.uint16, PIPE_CHOICES]


class ConstantCache:
    newest: int
    lines: Annotated[Array, np.int32, MAX_CONSTANT_LINES]
    ready_at: Annotated[Array, int, MAX_CONSTANT_LINES]


class SubCore:
    next_wake: int
    last_visit: int
    last_issue: int
    slot: int  # the instructions issued so far in this cycle
    last_seat: Index
    last_reader: int  # instruction * MAX_WARPS + warp
    open_at: int  # the register banks can take another instruction
    seated: int  # masks of seats
    waiting: int
    used_gates: int
    load_store: Server
    global_queued_until: int
    bank_free_at: Annotated[Array, float, MAX_BANKS]
    queue_counts: Annotated[Array, int, FIRST_PIPE]
    gates: Annotated[Array, Gate, MAX_GATES]
    ready_at: Annotated[Array, int, MAX_SEATS]
    priorities: Annotated[Array, int, MAX_SEATS]  # the lowest goes first
    candidates: Annotated[Array, Candidate, MAX_SEATS]
    constants: ConstantCache
    indexed_constants: ConstantCache
    queue_departures: Annotated[Array, int, FIRST_PIPE, MAX_QUEUE]


class Block:
    ordinal: int  # among the simulated blocks
    ended_at: int
    free_at: int  # NEVER while it is resident; 0 once the dispatcher knows that it has ended
    live_warps: int
    script: int
    requests_total: int
    requests_done: int
    follower: int
    warps: Annotated[Array, np.uint16, MAX_WARPS]
    arrived: Annotated[Array, int, BARRIERS]
    expected: Annotated[Array, int, BARRIERS]
    last_arrival: Annotated[Array, int, BARRIERS]


class CacheSet:
    lines: Annotated[Array, int, WAYS]
    used_at: Annotated[Array, np.uint32, WAYS]
    valid: Annotated[Array, np.uint8, WAYS]  # sectors
    written: Annotated[Array, np.uint32, WAYS]  # 4-byte words
    ready_at: Annotated[Array, float, WAYS]


class Outbox:
    newest: int
    what: Annotated[Array, int, MAX_OUTBOX]  # line << 1 | whether it is a store
    leaves_at: Annotated[Array, float, MAX_OUTBOX]
    followed_until: Annotated[Array, int, MAX_OUTBOX]  # what issues by then is right behind it, however long the queue
    words: Annotated[Array, int, MAX_OUTBOX]


class Access(NamedTuple):
    """A global or local instruction on its way through the L1."""

    first: int  # where its lines are in the scripts
    lines: int
    offset: int  # to add to their numbers
    cached: bool
    issued_at: int
    queues: int  # the schedulers that have such instructions queued, its own included


class Sm:
    index: int
    resident_blocks: int
    started_blocks: int
    next_report_at: int
    room: int  # for blocks, as last reported
    room_from: float
    busy_since: int
    active_cycles: int
    finished_at: int
    block_starts: Server
    load_store: Server
    data_stage: Server
    request_port: Server
    return_port: Server
    instruction_fetch: Server
    constant_fetch: Server
    tags_free_at: float
    shared_turn_at: float  # among global instructions that are queued
    global_cycles: float  # that one of those has lately taken
    stale_until: int  # lines of the L1 last used up to this stamp have been invalidated
    fence_starts_at: int
    fence_ends_at: int
    code_fetches: int
    miss_count: int
    turns: Annotated[Array, int, MAX_SCHEDULERS]  # see `turns`
    pipe_open_at: Annotated[Array, int, MAX_SCHEDULERS * MAX_PIPES]
    pipes: Annotated[Array, Server, MAX_SCHEDULERS * MAX_PIPES]
    sub_cores: Annotated[Array, SubCore, MAX_SCHEDULERS]
    blocks: Annotated[Array, Block, MAX_BLOCKS]
    warps: Annotated[Array, Warp, MAX_WARPS]
    histories: Annotated[Array, History, MAX_WARPS]
    outbox: Outbox
    constants: ConstantCache
    constants_arrive_at: Annotated[Array, int, BANK_LINES + CONSTANT_BANKS * BANK_LINES // PIECE_LINES]
    misses_done_at: Annotated[Array, float, MAX_MISSES]


class Piece:
    """256 bytes of DRAM whose row has just been opened."""

    number: int
    credit: float  # cycles paid for and not yet used


class Stream:
    """DRAM traffic in one direction."""

    sectors: int
    recent: float  # sectors, forgotten over time
    pieces: Annotated[Array, Piece, OPEN_PIECES]


class OpenRead:
    what: int  # line << 4 | sectors
    since: float


class Chip:
    """What the SMs share."""

    now: int  # the start of the slice of time that the SMs are working through
    issued: int
    horizon: int  # nothing that has issued so far has an effect later than this
    stores_done_at: float
    next_block: int
    next_sm: int
    resident_blocks: int
    cache_uses: int
    accepted_at: float  # when the L2 took the latest request
    block_ends: Server
    l2_reads: Server
    l2_writes: Server
    l2_tags: Server
    l2_link: Server
    new_read_share: float  # of recent reads, those that joined no other
    dram: Server
    dram_served: float
    dram_load: float
    dram_reads: Stream
    dram_writes: Stream
    l1_sectors: int
    l1_hits: int
    l2_sectors: int  # of the simulated SMs alone
    l2_misses: int  # of all SMs
    logged: int
    open_reads: Annotated[Array, OpenRead, OPEN_READS]
    atomic_units: Annotated[Array, Server, MAX_SLICES]
    atomic_look_ups: Annotated[Array, Server, MAX_SLICES]
    atomic_chains: Annotated[Array, Server, ATOMIC_CHAINS]


WHOLE = 1 << 16  # progress at the end of a block
PARTITION_SHIFT, FLOAT_SHIFT = 4, 5


class Follower:
    """An access to one line by a block that is not simulated, replayed beside the block that stands for it."""

    line: int
    words: Annotated[Array, np.uint32]
    progress: Annotated[Array, np.uint16]  # how far its warp was through its accesses, in 65536ths
    kind: Annotated[Array, np.uint8]  # a `Kind`, and above it the L2 partition of its SM and a floating-point flag
    turns: Annotated[Array, np.uint8]


class CodeLine:
    ready_at: int
    fetch: int  # which of its SM's fetches brought it; 0 for none


class Issue:
    cycle: int
    warp: int
    scheduler: int
    instruction: int


class Gpu(NamedTuple):
    parameters: Array  # one `Parameters`
    chip: Array  # one `Chip`
    code: Array
    tallies: Array
    sms: Array
    l1: Array  # [SM, set]
    l2: Array  # [partition, set]
    code_lines: Array  # [SM, line of instructions]
    block_ids: Array  # in the grid, of each simulated block
    block_homes: Array  # SM * MAX_BLOCKS + slot while it is resident, else -1
    block_scripts: Array  # where its script starts; -1 until it is loaded
    scripts: Array
    follower_starts: Array
    followers: Array
    log: Array  # the first issues of SM 0
