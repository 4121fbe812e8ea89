"""One kernel on one machine, as the run-time tables that the compiled engine reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from warpsim.errors import UnsupportedError, UsageError
from warpsim.machines.schema import Machine
from warpsim.machines.units import Operation
from warpsim.sass.program import NO_COUNTER
from warpsim.timing import state
from warpsim.timing.compiled import Array, records
from warpsim.timing.fetch import CONSTANT_LINE_BYTES, NO_CONSTANT
from warpsim.timing.products import cost_of
from warpsim.timing.state import FIRST_PIPE, GLOBAL_QUEUE, PIPE_CHOICES, SHARED_QUEUE, Code, Parameters
from warpsim.timing.steps import TENSOR_COUNTER, Kind, Product, Stall, Step


@dataclass(frozen=True)
class Model:
    machine: Machine
    steps: Sequence[Step]
    warps_per_block: int
    blocks_per_sm: int
    shared_carveout_bytes: int = 0
    stack_bytes: int = 0
    # Beyond `blocks_per_sm` whole blocks, the room for blocks that start beside stragglers.
    block_slots: int = 0
    warp_capacity: int = 0

    @cached_property
    def clock_mhz(self) -> float:
        tensor = self.machine.tensor
        if tensor and tensor.clock_mhz and any(step.product and step.product.type != "fp64" for step in self.steps):
            return min(tensor.clock_mhz, self.machine.clock_mhz)
        return self.machine.clock_mhz

    @property
    def l1_bytes(self) -> int:
        l1 = self.machine.l1
        return max(0, (l1.size_kb - l1.reserved_kb) * 1024 - self.shared_carveout_bytes * l1.holds_shared) if l1 else 0

    @cached_property
    def constant_lines(self) -> dict[int, int]:
        lines = {step.constant // CONSTANT_LINE_BYTES for step in self.steps if step.constant is not None}
        return {line: index for index, line in enumerate(sorted(lines))}

    @cached_property
    def pipe_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.machine.pipes, FIRST_PIPE)}

    @cached_property
    def parameters(self) -> Array:
        machine, scheduler = self.machine, self.machine.scheduler
        _check_capacity(machine)
        array = records(Parameters, 1)
        row = array[0]
        for name in row.dtype.names:
            if keys := row[name].dtype.names:
                for key in keys:
                    row[name][key] = getattr(getattr(machine, name), key, 0) or 0
        if not machine.l1:
            row["l1"]["bytes_per_cycle"], row["l1"]["tag_banks"] = 1e9, 1
        if not machine.l2:
            row["l2"]["sm_bytes_per_cycle"] = row["l2"]["sm_write_bytes_per_cycle"] = 1e9
        for key in ("bytes_per_cycle", "write_bytes_per_cycle", "requests_per_cycle"):
            row["l2"][key] *= machine.clock_mhz / self.clock_mhz  # the L2's own clock does not drop with the SMs'
        derived = {
            "has_l1": self.l1_bytes > 0,
            "has_l2": machine.l2 is not None,
            "follows_control_bits": scheduler.dependences == "control_bits",
            "round_robin": scheduler.policy == "round_robin",
            "youngest_first": scheduler.policy == "greedy_youngest",
            "issues_one_warp": scheduler.issue_from == "one_warp",
            "issues_different_warps": scheduler.issue_from == "different_warps",
            "fetches_lines": machine.load_store.coalescing == "lines",
            "fetches_segments": machine.load_store.coalescing == "half_warp_segments",
            "register_banks": machine.register_file.banks if machine.register_file else 0,
            "register_read_cycles": 1 / machine.register_file.reads_per_bank if machine.register_file else 0,
            **self._dram_cycles(),
            # A line is set aside for each miss.
            "open_requests": min(
                machine.load_store.open_requests, self.l1_bytes // state.LINE_BYTES or state.MAX_MISSES
            ),
            "cycles_per_ns": self.clock_mhz / 1000,
            "warps_per_block": self.warps_per_block,
            "block_slots": max(self.block_slots * machine.dispatch.frees_warps_early, self.blocks_per_sm),
            "warp_capacity": max(
                min(self.warp_capacity, machine.limits.warps), self.blocks_per_sm * self.warps_per_block
            ),
            "resident_blocks": self.blocks_per_sm * machine.sm_count,
            "stack_lines": -(-self.stack_bytes // 4),
        }
        for name, value in derived.items():
            row[name] = value
        sharing = [scheduler.count, 1, *(pipe.shared_by for pipe in machine.pipes.values())]
        for index in range(scheduler.count):
            for number, shared_by in enumerate(sharing):
                row["pipe_of"][index, number] = (index - index % shared_by) * state.MAX_PIPES + number
        row["pipe_backlog"][FIRST_PIPE : len(sharing)] = [pipe.queue_depth for pipe in machine.pipes.values()]
        return array

    def _dram_cycles(self) -> dict[str, float]:
        dram = self.machine.dram
        at_pins = state.SECTOR_BYTES * self.clock_mhz / 1000 / self.machine.dram_gb_per_s
        read, write = at_pins / dram.efficiency, at_pins / (dram.write_efficiency or dram.efficiency)
        turnaround = max(0, 2 * at_pins / dram.copy_efficiency - read - write) if dram.copy_efficiency else 0
        return {"dram_read_cycles": read, "dram_write_cycles": write, "dram_turnaround_cycles": turnaround}

    @cached_property
    def code(self) -> Array:
        distinct = {step: index for index, step in enumerate(dict.fromkeys(self.steps))}
        table = records(Code, len(distinct))
        for step, index in distinct.items():
            row = table[index]
            for name, value in self._fields(step).items():
                if isinstance(value, list):
                    row[name][: len(value)] = value
                else:
                    row[name] = value
        table["gate"] = np.unique(table["pipes"], axis=0, return_inverse=True)[1]
        return table[[distinct[step] for step in self.steps]]

    @cached_property
    def gate_pipes(self) -> Array:
        """[scheduler, gate, choice]"""
        return self.parameters["pipe_of"][0][:, np.unique(self.code["pipes"], axis=0)]

    def _fields(self, step: Step) -> dict[str, object]:
        reads, writes = step.reads[: state.MAX_READS], step.writes[: state.MAX_WRITES]
        constants = self.machine.constants
        return {
            **self._unit_fields(step),
            **self._control_fields(step),
            "kind": step.kind,
            "constant_line": NO_CONSTANT
            if step.constant is None
            else self.constant_lines[step.constant // CONSTANT_LINE_BYTES],
            "constant_miss_cycles": constants.miss_cycles
            if (step.constant or 0) >> 16
            else constants.parameter_miss_cycles,
            "held_cycles": self.machine.scheduler.reconverge_cycles * step.reconverges,
            "jumps_indirectly": step.operation == "indirect_branch",
            "register_transfer_cycles": step.sent_registers * self.machine.load_store.register_cycles,
            "atomic_sector_cycles": self._atomic_sector_cycles(step),
            "swaps": step.swaps,
            "adds_floats": step.adds_floats,
            "counter": step.counter,
            "threshold": step.threshold,
            "leaves_sm": step.leaves_sm,
            "bypasses_l1": step.bypasses_l1,
            "in_bulk": step.in_bulk,
            "conditional": step.conditional,
            "merges_lanes": step.merges_lanes,
            "read_count": len(reads),
            "write_count": len(writes),
            "reads": list(reads),
            "writes": list(writes),
            "operand_registers": [operand.register if operand else 0 for operand in step.operands],
            "operand_widths": [operand.width if operand else 0 for operand in step.operands],
            "operand_reuse": [bool(operand and operand.reuse) for operand in step.operands],
        }

    def _atomic_sector_cycles(self, step: Step) -> float:
        l2 = self.machine.l2
        if l2 is None or step.kind != Kind.ATOMIC:
            return 0
        return (1 + step.swaps) / (l2.atomic_sectors_per_cycle if step.writes else l2.reduction_sectors_per_cycle)

    def _control_fields(self, step: Step) -> dict[str, object]:
        control = step.control
        if self.machine.scheduler.dependences == "registers":
            counts = step.kind == Kind.COMMIT_COPIES or control.write_counter == TENSOR_COUNTER
            return {"write_counter": control.write_counter if counts else NO_COUNTER, "read_counter": NO_COUNTER}
        return {
            "stall": max(control.stall, 2 if control.yields else 1),
            "yields": control.yields,
            "wait_mask": control.wait_mask,
            "write_counter": control.write_counter,
            "read_counter": control.read_counter,
        }

    def _unit_fields(self, step: Step) -> dict[str, object]:
        machine = self.machine
        if step.kind >= Kind.SHUFFLE:
            return {
                "pipes": [GLOBAL_QUEUE if step.leaves_sm else SHARED_QUEUE] * PIPE_CHOICES,
                "latency": machine.load_store.shuffle_cycles,
                "repeats": 1,
                "dispatch_cycles": machine.load_store.dispatch_cycles * step.leaves_sm,
                "throttle_reason": Stall.LG_THROTTLE if step.leaves_sm else Stall.MIO_THROTTLE,
                "result_reason": Stall.LONG_SCOREBOARD if step.leaves_sm else Stall.SHORT_SCOREBOARD,
            }
        operation = self._operation(step)
        names = [*operation.pipes, *operation.pipes[-1:] * PIPE_CHOICES][:PIPE_CHOICES]
        passes = [operation.passes_on.get(name, operation.passes) for name in names]
        cycles = [machine.warp_size / machine.pipes[name].lanes * n for name, n in zip(names, passes, strict=True)]
        reasons = {Kind.COMMIT_COPIES: Stall.LONG_SCOREBOARD, Kind.WARPGROUP_PRODUCT: Stall.GMMA}
        waits_on_counter = step.control.write_counter != NO_COUNTER or step.control.read_counter != NO_COUNTER
        return {
            "pipes": [self.pipe_numbers[name] for name in names],
            "pipe_cycles": cycles,
            "dispatch_cycles": operation.dispatch_cycles,
            "also_holds": self.pipe_numbers.get(operation.also_holds or "", 0),
            "latency": operation.latency_cycles,
            "repeats": operation.instructions,
            "freezes": not machine.pipes[names[0]].queue_depth,
            "throttle_reason": Stall.MIO_THROTTLE if machine.pipes[names[0]].queue_depth else Stall.MATH_PIPE_THROTTLE,
            "result_reason": reasons.get(step.kind, Stall.SHORT_SCOREBOARD if waits_on_counter else Stall.WAIT),
            **(self._product_fields(step.product, operation) if step.product else {}),
        }

    def _product_fields(self, product: Product, operation: Operation) -> dict[str, object]:
        cost = cost_of(product, self.machine, operation.pipes[0])
        return {
            "pipe_cycles": [cost.pipe] * PIPE_CHOICES,
            "dispatch_cycles": cost.dispatch,
            "shared_cycles": cost.shared,
            "latency": cost.latency or max(operation.latency_cycles, cost.pipe),
            "backlog": cost.backlog,
            "freezes": False,  # the compiler's stall counts allow for it
        }

    def _operation(self, step: Step) -> Operation:
        machine = self.machine
        if step.operation in machine.operations:
            return machine.operations[step.operation]
        if step.operation == "fp16_tensor":
            return self._operation(replace(step, operation="fp16"))
        latencies = {
            "issue_only": 1,
            "indirect_branch": 0,
            "to_uniform": machine.scheduler.special_register_cycles,
            "constant_load": machine.constants.latency_cycles,
            "special_register": machine.scheduler.special_register_cycles,
            "barrier": 0,
        }
        if step.operation not in latencies or "control" not in machine.operations:
            raise UnsupportedError(f"{machine.name} has no unit for {step.operation} instructions")
        return Operation(pipes=machine.operations["control"].pipes, latency_cycles=latencies[step.operation])


def _check_capacity(machine: Machine) -> None:
    load_store = machine.load_store
    for what, value, most in (
        ("limits.warps", machine.limits.warps, min(state.MAX_WARPS, state.MAX_SEATS * machine.scheduler.count)),
        ("limits.blocks", machine.limits.blocks, state.MAX_BLOCKS),
        ("scheduler.count", machine.scheduler.count, state.MAX_SCHEDULERS),
        ("the number of pipes", len(machine.pipes), state.MAX_PIPES - FIRST_PIPE),
        ("the pipes of one operation", max(len(each.pipes) for each in machine.operations.values()), PIPE_CHOICES),
        ("register_file.banks", machine.register_file.banks if machine.register_file else 0, state.MAX_BANKS),
        ("load_store.queue_depth", load_store.queue_depth, state.MAX_QUEUE),
        ("load_store.global_queue_depth", load_store.global_queue_depth, state.MAX_QUEUE),
        ("load_store.open_requests", load_store.open_requests, state.MAX_MISSES),
        ("l2.size_kb", machine.l2.size_kb if machine.l2 else 0, state.MAX_CACHE_KB),
        ("l1.size_kb of all SMs", machine.l1.size_kb * machine.sm_count if machine.l1 else 0, state.MAX_CACHE_KB),
        ("sm_count", machine.sm_count, state.MAX_SMS),
    ):
        if value > most:
            raise UsageError(f"{machine.name}: {what} is {value:,}, and the timing engine takes {most:,} at most")
