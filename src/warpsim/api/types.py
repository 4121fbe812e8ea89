"""C++ types, as the demangler spells them, in NumPy's terms."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

DType = np.dtype[Any]

_SCALARS = {
    "bool": "bool",
    "char": "int8",
    "signed char": "int8",
    "unsigned char": "uint8",
    "short": "int16",
    "unsigned short": "uint16",
    "int": "int32",
    "unsigned int": "uint32",
    "long": "int64",
    "unsigned long": "uint64",
    "long long": "int64",
    "unsigned long long": "uint64",
    "__half": "float16",
    "float": "float32",
    "double": "float64",
}
_VECTOR = re.compile(r"(u?)(char|short|int|long|longlong|float|double|__half)[1-4](?:_\d+a)?")
_QUALIFIER = re.compile(r"\b(?:const|volatile|restrict)\b")


def is_pointer(spelling: str | None) -> bool:
    return spelling is not None and (_bare(spelling).endswith("*") or "(*) [" in spelling)


def scalar(spelling: str | None) -> DType | None:
    name = _SCALARS.get(_bare(spelling or ""))
    return np.dtype(name) if name else None


def pointee(spelling: str | None) -> DType | None:
    """The scalar that a pointer points to; None for a vector, a struct or `void`."""
    return scalar(_bare(spelling or "").partition("(*)")[0].removesuffix("*")) if is_pointer(spelling) else None


def component(spelling: str | None) -> DType | None:
    """The scalar that a vector type such as `float4`, or a pointer to one, is made of."""
    vector = _VECTOR.fullmatch(_bare(spelling or "").removesuffix("*").strip())
    return scalar(("unsigned " if vector[1] else "") + vector[2].replace("longlong", "long")) if vector else None


def _bare(spelling: str) -> str:
    return " ".join(_QUALIFIER.sub("", spelling).split())
