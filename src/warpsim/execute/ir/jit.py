"""From LLVM IR to machine code, and from machine code into this process."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import llvmlite
import llvmlite.binding as llvm
from msgspec import Struct

from warpsim import cache as disk
from warpsim.execute.ir.flow import ROUTINES
from warpsim.execute.ir.host import processor


class Unit(Struct, frozen=True):
    """An object file, and the routines that it calls."""

    code: bytes
    callees: tuple[str, ...]


def host_key() -> str:
    return disk.key(llvmlite.__version__, llvm.get_process_triple(), processor())


@cache
def _target_machine(level: int) -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    cpu, features = processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=cpu, features=features, opt=level, reloc="pic", codemodel="small")


def assemble(text: str, *, thorough: bool) -> bytes:
    """Routines are worth LLVM's whole optimiser. A kernel's own code is long, and already nearly as it should be."""
    machine = _target_machine(2 if thorough else 1)
    with llvm.create_context() as context, llvm.parse_assembly(text, context) as module:
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        module.verify()
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization = tuning.slp_vectorization = tuning.loop_unrolling = False
        builder = llvm.create_pass_builder(machine, tuning)
        if thorough:
            passes = builder.getModulePassManager()
        else:
            passes = llvm.create_new_module_pass_manager()
            passes.add_sroa_pass()
            passes.add_dead_code_elimination_pass()
            passes.add_simplify_cfg_pass()
        passes.run(module, builder)
        return bytes(machine.emit_object(module))


def assemble_routines(names: Iterable[str]) -> dict[str, Unit]:
    """These routines and all that they call."""
    units: dict[str, Unit] = {}
    pending = set(names)
    while pending:
        name = pending.pop()
        units[name] = _assemble_routine(name)
        pending |= set(units[name].callees) - units.keys()
    return units


@cache
def _assemble_routine(name: str) -> Unit:
    routine = ROUTINES[name]
    code = disk.remember(disk.key("routine", routine.text, host_key()), lambda: assemble(routine.text, thorough=True))
    return Unit(code, tuple(sorted(routine.callees)))


class Linker:
    """Loads each routine once, for all the kernels that call it."""

    def __init__(self) -> None:
        _target_machine(2)
        self._jit = llvm.create_lljit_compiler(suppress_errors=True)
        self._routines: dict[str, Any] = {}
        self._numbers = itertools.count()

    def load(self, unit: Unit, symbol: str, routines: Mapping[str, Unit], library: str | None = None) -> Any:
        """The result maps `symbol` to its address, and keeps the code in memory for as long as it lives."""
        builder = llvm.JITLibraryBuilder().add_object_img(unit.code).add_current_process().export_symbol(symbol)
        for callee in unit.callees:
            self.routine(callee, routines)
            builder.add_jit_library(callee)
        return builder.link(self._jit, library or f"kernel {next(self._numbers)}")

    def routine(self, name: str, routines: Mapping[str, Unit]) -> int:
        if name not in self._routines:
            self._routines[name] = self.load(routines[name], name, routines, library=name)
        return int(self._routines[name][name])
