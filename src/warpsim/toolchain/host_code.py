"""Leaving out a file's host code, which NVRTC cannot compile and no kernel needs. Lines keep their numbers."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Set
from typing import NamedTuple

_NOT_CODE = re.compile(
    rb"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|^[ \t]*\#(?:\\\n|[^\n])*""", re.DOTALL | re.MULTILINE
)
_HOST_ONLY = re.compile(rb"<<<|\bint\s+main\s*\(|\bcuda(?:Malloc|Memcpy|Launch)\w*\s*\(")
_DEVICE_MACRO = re.compile(rb"#[ \t]*define[ \t]+(\w+)(?:\\\n|[^\n])*?__(?:device|global)__")
_SCOPE = re.compile(rb"(?:\bnamespace\b[\w\s:]{0,500}|\bextern\s*)$")
_SPECIALISATION = re.compile(rb"template\s*<(?:\s*>|.*>\s*(?:struct|class)\s+[\w:]+\s*<)", re.DOTALL)
_FUNCTION = re.compile(rb"\)\s*(?:(?:const|noexcept)\s*)*$")


class _Declaration(NamedTuple):
    """At file or namespace scope."""

    span: slice
    head: bytes  # up to its body, if it has one
    has_body: bool


def has_host_code(text: bytes) -> bool:
    return _HOST_ONLY.search(_code(text)) is not None


def device_marks(texts: Iterable[bytes]) -> set[bytes]:
    """The words that say that a declaration is for the device, with the macros that stand for them."""
    macros = _DEVICE_MACRO.findall(b"\n".join(texts))
    return {b"__global__", b"__device__", b"__constant__", b"__shared__", b"__managed__", *macros}


def without_host_functions(text: bytes, marks: Set[bytes]) -> bytes:
    functions = (each for each in _declarations(_code(text)) if each.has_body and _FUNCTION.search(each.head))
    return _without(text, (each.span for each in functions if _lacks(marks | {b"constexpr"}, each.head)))


def without_host_declarations_at(lines: Collection[int], text: bytes, marks: Set[bytes]) -> bytes:
    """A specialisation stays, since without it a kernel would silently get the general case."""
    code = _code(text)

    def is_at_fault(span: slice) -> bool:
        first, last = (1 + code.count(b"\n", 0, at) for at in (span.start, span.stop))
        return any(first <= line <= last for line in lines)

    general = (each.span for each in _declarations(code) if not _SPECIALISATION.match(each.head))
    return _without(text, (span for span in general if _lacks(marks, code[span]) and is_at_fault(span)))


def _code(text: bytes) -> bytes:
    return _NOT_CODE.sub(lambda match: _blank(match[0]), text)


def _lacks(words: Set[bytes], code: bytes) -> bool:
    return words.isdisjoint(re.findall(rb"\w+", code))


def _declarations(code: bytes) -> Iterator[_Declaration]:
    start, depth, head = 0, 0, b""
    for token in re.finditer(rb"[{};]", code):
        if depth:
            depth += (token[0] == b"{") - (token[0] == b"}")
            if not depth:
                yield _Declaration(slice(start, token.end()), head, has_body=True)
        else:
            head = code[start : token.start()].lstrip()
            start = token.start() - len(head)
            depth = int(token[0] == b"{" and not _SCOPE.search(head))
            if token[0] == b";":
                yield _Declaration(slice(start, token.end()), head, has_body=False)
        if not depth:
            start = token.end()


def _without(text: bytes, spans: Iterable[slice]) -> bytes:
    result = bytearray(text)
    for span in spans:
        result[span] = _keeping_directives(text[span])
    return bytes(result)


def _keeping_directives(text: bytes) -> bytes:
    result = bytearray(_blank(text))
    for match in _NOT_CODE.finditer(text):
        if match[0].lstrip().startswith(b"#") and b"pragma" not in match[0]:
            result[match.start() : match.end()] = match[0]
    return bytes(result)


def _blank(text: bytes) -> bytes:
    return re.sub(rb"[^\n]", b" ", text)
