"""Leaving out a file's launchers and `main`, which NVRTC cannot compile and no kernel needs."""

from __future__ import annotations

import re

_NOT_CODE = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|^[ \t]*\#(?:\\\n|[^\n])*""", re.DOTALL | re.MULTILINE
)
_HOST_ONLY = re.compile(rb"<<<|\bint\s+main\s*\(|\bcuda(?:Malloc|Memcpy|Launch)\w*\s*\(")
_DEVICE_MACRO = re.compile(rb"#[ \t]*define[ \t]+(\w+)(?:\\\n|[^\n])*?__(?:device|global)__")
_SCOPE = re.compile(rb"(?:\bnamespace\b[\w\s:]{0,500}|\bextern\s*)$")
_FUNCTION = re.compile(rb"\)\s*(?:(?:const|noexcept)\s*)*$")


def without_host_functions(text: bytes, headers: bytes) -> bytes:
    """Blanks the functions that are not marked for the device, if the file has host code. Lines keep their numbers."""
    code = _NOT_CODE.sub(lambda match: _blank(match[0]), text)
    if not _HOST_ONLY.search(code):
        return text
    marks = {b"__global__", b"__device__", b"constexpr", *_DEVICE_MACRO.findall(text + headers)}
    result = bytearray(text)
    start, depth, is_host = 0, 0, False  # of the declaration at file or namespace scope
    for token in re.finditer(rb"[{};]", code):
        if token[0] == b"{" and depth == 0:
            head = code[start : token.start()]
            is_host = bool(_FUNCTION.search(head)) and marks.isdisjoint(re.findall(rb"\w+", head))
            depth = 0 if _SCOPE.search(head) else 1
        elif depth:
            depth += (token[0] == b"{") - (token[0] == b"}")
        if depth == 0:
            if is_host:
                result[start : token.end()] = _keeping_directives(text[start : token.end()])
            start, is_host = token.end(), False
    return bytes(result)


def _keeping_directives(text: bytes) -> bytes:
    result = bytearray(_blank(text))
    for match in _NOT_CODE.finditer(text):
        if match[0].lstrip().startswith(b"#") and b"pragma" not in match[0]:
            result[match.start() : match.end()] = match[0]
    return bytes(result)


def _blank(text: bytes) -> bytes:
    return re.sub(rb"[^\n]", b" ", text)
