"""One kernel, and the two things to do with it."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal

from warpsim.api import arguments, read_only
from warpsim.api.code import Code, Entry
from warpsim.api.sources import sources_of
from warpsim.errors import UsageError
from warpsim.execute.launch import Bytes, Launch, Shape
from warpsim.machines import catalog
from warpsim.machines.catalog import MachineLike
from warpsim.machines.occupancy import Occupancy, check_launch
from warpsim.machines.schema import Machine
from warpsim.progress import Progress
from warpsim.report.model import Report, Result, Setup, diagnosed
from warpsim.sass.program import Program

if TYPE_CHECKING:
    from warpsim.analysis.replay import Carried

Caches = Literal["cold", "warm"]


class Kernel:
    def __init__(self, code: Code, entry: Entry) -> None:
        self._code = code
        self._entry = entry

    @property
    def name(self) -> str:
        return self._entry.name

    def __repr__(self) -> str:
        return f"<warpsim.Kernel {self._entry.signature}>"

    def run(
        self,
        grid: Shape,
        block: Shape,
        args: Sequence[object] = (),
        *,
        gpu: MachineLike = "h100",
        shared_bytes: int = 0,
        symbols: Mapping[str, object] | None = None,
        check: bool = False,
        max_instructions: int | None = None,
        progress: Progress | None = None,
    ) -> Result:
        """Execute every thread, writing into the arrays."""
        machine = catalog.gpu(gpu)
        check_settings(max_instructions)
        launch, _ = prepare(self, machine, grid, block, args, shared_bytes, symbols)
        from warpsim.execute.execution import Execution  # loads LLVM, so only once the launch is known to be sound

        with read_only.protected(launch) as safe:
            counters = Execution(safe, in_place=True, check=check, max_instructions=max_instructions).run(progress)
        return Result(setup=_setup(launch, machine), check=bool(check), metrics=counters.metrics())

    def profile(
        self,
        grid: Shape,
        block: Shape,
        args: Sequence[object] = (),
        *,
        gpu: MachineLike = "h100",
        shared_bytes: int = 0,
        symbols: Mapping[str, object] | None = None,
        check: bool = False,
        exact: bool = False,
        caches: Caches = "cold",
        max_instructions: int | None = None,
        progress: Progress | None = None,
    ) -> Report:
        """Predict the launch's time, leaving the arrays as they are."""
        machine = catalog.gpu(gpu)
        check_settings(max_instructions, caches)
        launch, occupancy = prepare(self, machine, grid, block, args, shared_bytes, symbols)
        return report_of(
            launch,
            occupancy,
            machine,
            check=check,
            exact=exact,
            caches=caches,
            max_instructions=max_instructions,
            progress=progress,
            texts=self._code.texts(),
        )


def report_of(
    launch: Launch,
    occupancy: Occupancy,
    machine: Machine,
    *,
    check: bool = False,
    exact: bool,
    caches: Caches | Carried,
    max_instructions: int | None,
    progress: Progress | None = None,
    texts: Mapping[str, bytes] | None = None,
) -> Report:
    from warpsim.analysis.diagnosis.diagnosis import Diagnosis  # loads Numba
    from warpsim.analysis.predict import predict
    from warpsim.api import first_use

    with first_use.announced(progress):
        prediction = predict(
            launch,
            machine,
            exact=exact,
            caches=caches,
            check=check,
            max_instructions=max_instructions,
            progress=progress,
        )
    report = Report(
        time_us=prediction.time_us,
        cycles=prediction.cycles,
        error_range_us=prediction.error_range_us,
        executed_share=prediction.executed_share,
        simulated_share=prediction.simulated_share,
        setup=_setup(launch, machine),
        check=bool(check),
        exact=bool(exact),
        caches=caches if isinstance(caches, str) else "warm" if caches.before else "cold",
        occupancy=occupancy,
        utilisation=prediction.utilisation,
        stalls=prediction.stalls,
        metrics=prediction.metrics,
        provenance=prediction.provenance,
        notes=prediction.notes,
    )
    return diagnosed(report, Diagnosis(launch, prediction, caches, sources_of(launch.program, texts or {})))


def program_of(kernel: Kernel, machine: Machine) -> Program:
    return kernel._code.program(kernel._entry, machine)


def variant_of(kernel: Kernel, machine: Machine, defines: Mapping[str, object], registers: int | None) -> Program:
    return kernel._code.variant(kernel._entry, machine, defines, registers)


def prepare(
    kernel: Kernel,
    machine: Machine,
    grid: Shape,
    block: Shape,
    args: Sequence[object],
    shared_bytes: int = 0,
    symbols: Mapping[str, object] | None = None,
) -> tuple[Launch, Occupancy]:
    """Compile, bind the arguments, and refuse what the GPU would refuse."""
    program = program_of(kernel, machine)
    launch, occupancy = unbound_launch(program, machine, grid, block, shared_bytes)
    values, variables = arguments.bind(program, args), bound_symbols(kernel, program, symbols)
    return dataclasses.replace(launch, arguments=values, symbols=variables), occupancy


def bound_symbols(kernel: Kernel, program: Program, symbols: Mapping[str, object] | None) -> dict[str, Bytes]:
    return arguments.bind_symbols(program, {} if symbols is None else symbols, kernel._code.variable_type)


def unbound_launch(
    program: Program, machine: Machine, grid: Shape, block: Shape, shared_bytes: int
) -> tuple[Launch, Occupancy]:
    """A launch that the GPU would accept, still without its arguments."""
    grid, block = arguments.dimensions("grid", grid), arguments.dimensions("block", block)
    if not arguments.is_count(shared_bytes):
        raise UsageError(f"shared_bytes must be a whole number, 0 or more, not {shared_bytes!r}")
    occupancy = check_launch(
        machine,
        grid,
        block,
        registers=program.registers,
        shared_bytes=program.static_shared_bytes + int(shared_bytes),
        barriers=program.barriers,
        argument_bytes=sum(parameter.size for parameter in program.parameters),
    )
    if program.max_threads and math.prod(block) > program.max_threads:
        raise UsageError(
            f"{program.name} has __launch_bounds__({program.max_threads}), but a block has {math.prod(block)} threads"
        )
    if program.required_block and block != program.required_block:
        raise UsageError(f"{program.name} was compiled for blocks of {program.required_block}, not {block}")
    if program.cluster and any(size < 1 or blocks % size for blocks, size in zip(grid, program.cluster, strict=True)):
        raise UsageError(f"{program.name} runs in clusters of {program.cluster}, which do not divide the grid {grid}")
    launch = Launch(
        program=program,
        grid=grid,
        block=block,
        arguments=(),
        shared_bytes=int(shared_bytes),
        sm_count=machine.sm_count,
        resident_blocks=machine.sm_count * occupancy.blocks_per_sm,
    )
    return launch, occupancy


def check_settings(max_instructions: int | None, caches: Caches = "cold") -> None:
    if caches not in ("cold", "warm"):
        raise UsageError(f'caches must be "cold" or "warm", not {caches!r}')
    if max_instructions is not None and not (arguments.is_count(max_instructions) and 0 < max_instructions < 2**63):
        raise UsageError(f"max_instructions must be a whole number from 1 to 2**63 - 1, not {max_instructions!r}")


def _setup(launch: Launch, machine: Machine) -> Setup:
    program = launch.program
    return Setup(
        kernel=program.name,
        gpu=machine.name,
        fidelity=machine.fidelity,
        sm_count=machine.sm_count,
        grid=launch.grid,
        block=launch.block,
        registers=program.registers,
        static_shared_bytes=program.static_shared_bytes,
        dynamic_shared_bytes=launch.shared_bytes,
        stack_bytes=program.stack_bytes,
        architecture=f"sm_{program.architecture}",
        compiler=program.compiler,
    )
