"""What the source says about a kernel and its cubin does not: parameters' names, and types that no symbol spells."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence

from msgspec.structs import replace

from warpsim.errors import CompileError
from warpsim.sass.names import bare_name, demangle, split_list, split_signature
from warpsim.sass.program import Parameter, Program
from warpsim.toolchain.compiler import compile_source
from warpsim.toolchain.source import Source

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_PARENTHESES = r"\(((?:[^()]|\((?:[^()]|\([^()]*\))*\))*)\)"
_KERNEL = re.compile(rf"\b__global__\b(?:__\w+__\s*{_PARENTHESES}|[^(;{{])*?\b(?!__\w+__)(\w+)\s*{_PARENTHESES}")
_PARAMETER_NAME = re.compile(r".*[\s*&>](?!__restrict)(\w+)\s*(?:\[[^\]]*\]\s*)*|.*\(\s*\*\s*(\w+)\s*\).*", re.DOTALL)
_VARIABLE = re.compile(r"\b__(?:constant|device)__\s+(\w[\w ]*?)\s+(\w+)\s*[\[=;]")
_PTX_TYPE = re.compile(r"\.param\s+\.(\w+)\s+(\.ptr)?")
_PTX_TYPES = {"f32": "float", "f64": "double", "s32": "int", "u32": "int"}  # compilers write int as u32


def kernel_names(source: Source) -> list[str]:
    return list(dict.fromkeys(name for name, _ in _declarations(source)))


def described_parameters(program: Program, source: Source, kernels: Sequence[str]) -> tuple[Parameter, ...]:
    parameters = program.parameters
    types: Sequence[str | None] | None
    if source.is_ptx:
        names, types = None, _ptx_types(source, program.symbol)
    else:
        names, types = _names(source, program), _c_types(source, program, kernels)
    if types and len(types) == len(parameters):
        parameters = tuple(replace(p, type=p.type or kind) for p, kind in zip(parameters, types, strict=True))
    if names:
        parameters = tuple(replace(p, name=name) for p, name in zip(parameters, names, strict=True))
    return parameters


def variable_type(source: Source, name: str) -> str | None:
    """Of a variable or of its elements, where it is plainly declared, and in one way only."""
    spellings = {spelling for spelling, found in _VARIABLE.findall(_code(source)) if found == name}
    return spellings.pop() if len(spellings) == 1 else None


def _code(source: Source) -> str:
    texts = (source.text, *(header.text for header in source.headers()))
    return _COMMENT.sub(" ", b"\n".join(texts).decode(errors="replace"))


def _declarations(source: Source) -> list[tuple[str, list[str]]]:
    return [(match[2], split_list(match[3])) for match in _KERNEL.finditer(_code(source))]


def _names(source: Source, program: Program) -> tuple[str | None, ...] | None:
    """None unless the declarations that could be this kernel's agree."""
    candidates = {
        tuple(_parameter_name(parameter) for parameter in parameters)
        for name, parameters in _declarations(source)
        if name == bare_name(program.name) and len(parameters) == len(program.parameters)
    }
    named = [names for names in candidates if any(names)]
    return named[0] if len(named) == 1 else None


def _parameter_name(declaration: str) -> str | None:
    match = _PARAMETER_NAME.fullmatch(declaration.partition("=")[0].strip())
    name = match and (match[1] or match[2])
    return None if name in ("int", "char", "short", "long", "float", "double", "const", "unsigned") else name


def _c_types(source: Source, program: Program, kernels: Sequence[str]) -> list[str] | None:
    """An `extern "C"` symbol spells no types, so the compiler is asked to mangle each such kernel's type."""
    if program.symbol.startswith("_Z") or not program.parameters:
        return None
    probe = dataclasses.replace(source, text=source.text + b"\ntemplate <class> __global__ void warpsim_type() {}\n")
    asked = [kernel for kernel in kernels if not kernel.startswith("_Z")]  # all at once, so that one answer is cached
    try:
        answers = compile_source(probe, program.architecture, [f"warpsim_type<decltype({name})>" for name in asked])
    except CompileError:  # one is declared inside a namespace
        return None
    symbol = answers.symbols[asked.index(program.symbol)]
    return split_signature(demangle(symbol).removeprefix("void warpsim_type<").removesuffix(">()").strip())[1]


def _ptx_types(source: Source, symbol: str) -> list[str | None] | None:
    text = _COMMENT.sub(" ", source.text.decode(errors="replace"))
    entry = re.search(rf"\.entry\s+{re.escape(symbol)}\s*\(([^)]*)\)", text)
    if entry is None:
        return None
    matches = map(_PTX_TYPE.match, split_list(entry[1]))
    return [match and ("void*" if match[2] else _PTX_TYPES.get(match[1])) for match in matches]
