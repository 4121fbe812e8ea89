"""C++ names: demangling, and the parts of a signature."""

from __future__ import annotations

import ctypes
import re
from collections.abc import Callable
from functools import cache


def demangle(symbol: str) -> str:
    if not symbol.startswith("_Z"):
        return symbol
    demangler, free = _runtime()
    pointer = demangler(symbol.encode(), None, None, None)
    if not pointer:
        return symbol
    try:
        return ctypes.string_at(pointer).decode(errors="replace")
    finally:
        free(pointer)


def split_signature(signature: str) -> tuple[str, list[str] | None]:
    """`void ns::f<2>(float const*, int)` gives `ns::f<2>` and `["const float*", "int"]`; a C name has no types."""
    signature = signature.replace("(anonymous namespace)::", "").removeprefix("void ")
    if not signature.endswith(")"):
        return signature, None
    depth = 0
    for start in reversed(range(len(signature))):
        depth += (signature[start] == ")") - (signature[start] == "(")
        if depth == 0:
            break
    types = [re.sub(r"^([^*]*) const(?=\*)", r"const \1", part) for part in split_list(signature[start + 1 : -1])]
    return signature[:start], types


def bare_name(name: str) -> str:
    """Without namespaces and template arguments."""
    return name.partition("<")[0].rpartition("::")[2].strip()


def split_list(text: str) -> list[str]:
    """Split at the commas that no bracket encloses."""
    parts, depth = [""], 0
    for character in text:
        depth += (character in "<([{") - (character in ">)]}")
        if character == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


@cache
def _runtime() -> tuple[Callable[..., int | None], Callable[[int], None]]:
    library = ctypes.CDLL("libstdc++.so.6")
    library.__cxa_demangle.restype = ctypes.c_void_p
    library.free.argtypes = [ctypes.c_void_p]
    return library.__cxa_demangle, library.free
