"""Block dispatch: blocks go in order to whichever SM has room."""

from __future__ import annotations

from warpsim.timing.candidates import wait_until
from warpsim.timing.compiled import inlined
from warpsim.timing.script import HEADER_WORDS, WARP_WORDS
from warpsim.timing.state import BARRIERS, COUNTERS, MAX_BLOCKS, NEVER, Gpu, Sm, occupy
from warpsim.timing.steps import Stall
from warpsim.timing.warps import go_on, join


@inlined
def dispatch_blocks(gpu: Gpu, until: int) -> bool:
    """Start the blocks that are due before `until`. False if the next one's script has not been loaded."""
    parameters, chip = gpu.parameters[0], gpu.chip[0]
    refusals = 0
    while chip.next_block < gpu.block_ids.size and refusals < gpu.sms.size:
        sm = gpu.sms[chip.next_sm]
        slot = _free_slot(gpu, sm, until)
        if slot < 0:
            refusals += 1
        elif gpu.block_scripts[chip.next_block] < 0:
            return False
        else:
            refusals = 0
            freed_at = sm.blocks[slot].free_at
            cycles = max(
                parameters.dispatch.sm_block_interval_cycles,
                parameters.dispatch.sm_warp_interval_cycles * parameters.warps_per_block,
            )
            start = occupy(
                sm.block_starts,
                max(chip.now, freed_at + parameters.dispatch.turnaround_cycles * (freed_at > 0)),
                cycles,
            )
            _start_block(gpu, sm, slot, int(start))
        chip.next_sm = (chip.next_sm + 1) % gpu.sms.size
    return True


@inlined
def _free_slot(gpu: Gpu, sm: Sm, until: int) -> int:
    blocks_per_sm = gpu.parameters[0].blocks_per_sm
    best = -1
    if sm.resident_blocks < blocks_per_sm:
        for slot in range(blocks_per_sm):
            block = sm.blocks[slot]
            if not block.resident and block.free_at < until and (best < 0 or block.free_at < sm.blocks[best].free_at):
                best = slot
    return best


@inlined
def _start_block(gpu: Gpu, sm: Sm, slot: int, start: int) -> None:
    parameters, chip, block = gpu.parameters[0], gpu.chip[0], sm.blocks[slot]
    script = gpu.block_scripts[chip.next_block]
    block.resident, block.ordinal, block.live_warps = True, chip.next_block, parameters.warps_per_block
    block.requests_total, block.requests_done = gpu.scripts[script], 0
    block.follower = gpu.follower_starts[block.ordinal]
    for barrier in range(BARRIERS):
        block.arrived[barrier] = 0
    gpu.block_homes[block.ordinal] = sm.index * MAX_BLOCKS + slot
    if not sm.resident_blocks:
        sm.busy_since = max(start, sm.finished_at)
    sm.resident_blocks += 1
    chip.resident_blocks += 1
    chip.next_block += 1

    # The first warps of different blocks go to different schedulers.
    rotation = slot if parameters.warps_per_block % parameters.scheduler.count == 0 else 0
    for member in range(parameters.warps_per_block):
        index, header = slot * parameters.warps_per_block + member, script + HEADER_WORDS + WARP_WORDS * member
        warp = sm.warps[index]
        warp.run, warp.request = script + gpu.scripts[header], script + gpu.scripts[header + 1]
        warp.wait = script + gpu.scripts[header + 2]
        warp.alive, warp.block, warp.scheduler = True, slot, (index + rotation) % parameters.scheduler.count
        warp.position, warp.instruction, warp.left_in_run, warp.repeats_left = -1, -2, 0, 0
        warp.parked_lanes, warp.effect_count, warp.stores_done_at, warp.copies_done_at = 0, 0, 0, 0
        warp.miss_returned_at, warp.store_sent_at, warp.wait_position = 0, -NEVER, gpu.scripts[warp.wait]
        for counter in range(COUNTERS):
            warp.counter_clear_at[counter] = warp.counter_raises[counter] = 0
        first_issue = start + int(member * parameters.dispatch.sm_warp_interval_cycles)
        join(gpu, sm, index)
        ready_at = go_on(gpu, sm, warp, first_issue - 1, first_issue, 0, Stall.WAIT.value)
        if warp.alive:
            sub_core = sm.sub_cores[warp.scheduler]
            wait_until(sub_core, warp.seat, ready_at)
            sub_core.next_visit = min(sub_core.next_visit, ready_at)
