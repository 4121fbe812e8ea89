"""`warpsim occupancy`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

from typer import Option

from warpsim.cli import options
from warpsim.cli.request import KernelOptions
from warpsim.errors import UsageError

if TYPE_CHECKING:
    from warpsim.api.kernel import Kernel
    from warpsim.machines.cliffs import Demand
    from warpsim.machines.schema import Machine


def occupancy(
    threads: Annotated[int, Option("--threads", "--block", "-b", min=1, help="Threads in a block.")],
    file: options.File = None,
    registers: Annotated[int | None, Option(min=0, help="Registers a thread, if there is no FILE.")] = None,
    shared_bytes: Annotated[int, Option(min=0, help="Shared memory of a block, beyond what FILE declares.")] = 0,
    kernel: options.KernelName = None,
    gpu: Annotated[str, Option(metavar="NAME", help="A name from `warpsim gpus`, a TOML file, or all.")] = "h100",
    overrides: options.Overrides = None,
    defines: options.Defines = None,
    includes: options.Includes = None,
    compiler_options: options.CompilerOptions = None,
    json: options.Json = False,
) -> None:
    """Say how many blocks fit on an SM, what stops more, and where that changes."""
    from warpsim.machines.cliffs import Demand, outlook
    from warpsim.machines.occupancy import REGISTERS_ARE_A_GUESS
    from warpsim.report.documents import to_json
    from warpsim.report.occupancy import outlook_text, outlooks_text

    machines = [options.machine(name, overrides) for name in options.gpu_names(gpu)]
    if file is None:
        if kernel or defines or includes or compiler_options:
            raise UsageError("--kernel, -D, -I and -X need a FILE")
        demands = [Demand(threads=threads, registers=registers or 0, shared_bytes=shared_bytes)] * len(machines)
    elif registers is not None:
        raise UsageError("give a FILE or --registers, not both")
    else:
        code = KernelOptions(kernel=kernel, defines=defines, includes=includes, compiler_options=compiler_options)
        chosen = code.load(file, machines[-1])
        demands = [_demand(chosen, machine, threads, shared_bytes) for machine in machines]

    outlooks = list(map(outlook, machines, demands))
    notes = [REGISTERS_ARE_A_GUESS] if file and any(machine.fidelity == "projected" for machine in machines) else []
    if json:
        print(to_json("occupancy", {"gpus": outlooks, "notes": notes}))
    else:
        print(outlooks_text(outlooks) if gpu == "all" else outlook_text(outlooks[0]), *notes, sep="\n\n")


def _demand(kernel: Kernel, machine: Machine, threads: int, dynamic_shared_bytes: int) -> Demand:
    from warpsim.api.kernel import program_of
    from warpsim.machines.cliffs import Demand
    from warpsim.machines.occupancy import shared_for_arguments

    program = program_of(kernel, machine)
    arguments = shared_for_arguments(machine, sum(parameter.size for parameter in program.parameters))
    shared_bytes = program.static_shared_bytes + dynamic_shared_bytes + arguments
    return Demand(threads=threads, registers=program.registers, shared_bytes=shared_bytes, barriers=program.barriers)
