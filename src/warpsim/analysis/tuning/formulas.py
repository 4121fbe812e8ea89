"""Arithmetic over a configuration's names, such as `BM * BK % threads == 0`. Text is parsed, never executed."""

from __future__ import annotations

import ast
import numbers
import operator
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias, TypeVar

from warpsim.errors import UsageError

T = TypeVar("T")
Names = Mapping[str, Any]
Formula: TypeAlias = T | str | Callable[[Names], T]

_ARITHMETIC: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
}
_COMPARISONS: dict[type[ast.AST], Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_FUNCTIONS = {"min": min, "max": max}
_GRAMMAR = "a formula has numbers, names, + - * / // %, comparisons, and, or, not, min and max"


def evaluate(formula: object, names: Names) -> Any:
    """Text is worked out, a function is called with the names, and anything else stands for itself."""
    if callable(formula):
        return formula(names)
    if not isinstance(formula, str):
        return formula
    try:
        return _value(_parsed(formula), names)
    except (SyntaxError, ValueError, RecursionError, MemoryError):  # the last two are how Python refuses deep nesting
        raise UsageError(f"cannot read {formula!r}: {_GRAMMAR}") from None
    except (UsageError, ArithmeticError, TypeError) as error:
        raise UsageError(f"cannot work out {formula!r}: {error}") from None


@lru_cache(256)
def _parsed(text: str) -> ast.expr:
    return ast.parse(text.replace("&&", " and ").replace("||", " or ").strip(), mode="eval").body


def _value(node: ast.expr, names: Names) -> Any:
    match node:
        case ast.Constant(int() | float() | str() as constant):
            return constant
        case ast.Name(name):
            if name not in names:
                raise UsageError(f"{name} is not known here; the names are: {', '.join(names) or 'none'}")
            return names[name]
        case ast.Tuple(items):
            return tuple(_value(item, names) for item in items)
        case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
            return _ARITHMETIC[type(sign)](_number(left, names), _number(right, names))
        case ast.UnaryOp(ast.USub(), operand):
            return -_number(operand, names)
        case ast.UnaryOp(ast.Not(), operand):
            return not _value(operand, names)
        case ast.BoolOp(word, operands):
            return (all if isinstance(word, ast.And) else any)(_value(operand, names) for operand in operands)
        case ast.Compare(first, signs, others) if all(type(sign) in _COMPARISONS for sign in signs):
            values = [_value(operand, names) for operand in (first, *others)]
            return all(_COMPARISONS[type(sign)](*values[i : i + 2]) for i, sign in enumerate(signs))
        case ast.Call(ast.Name(function), arguments, []) if function in _FUNCTIONS:
            return _FUNCTIONS[function](_number(argument, names) for argument in arguments)
    raise SyntaxError


def _number(node: ast.expr, names: Names) -> Any:
    value = _value(node, names)
    if not isinstance(value, numbers.Real):
        raise UsageError(f"{ast.unparse(node)} is {value!r}, not a number")
    return value
