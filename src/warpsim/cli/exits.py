"""The exit statuses."""

from enum import IntEnum

from warpsim.errors import CompileError, KernelFault, UnsupportedError, WarpsimError


class Exit(IntEnum):
    SUCCESS = 0
    BUG = 1
    USAGE = 2
    COMPILE_ERROR = 3
    UNSUPPORTED = 4
    KERNEL_FAULT = 5
    MISSED_BUDGET = 6
    CLOSED_PIPE = 141  # as if by SIGPIPE


_BY_ERROR = {CompileError: Exit.COMPILE_ERROR, UnsupportedError: Exit.UNSUPPORTED, KernelFault: Exit.KERNEL_FAULT}


def exit_code(error: WarpsimError) -> Exit:
    return next((code for kind, code in _BY_ERROR.items() if isinstance(error, kind)), Exit.USAGE)
