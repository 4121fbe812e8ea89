"""Every refusal and fault that warpsim reports."""


class WarpsimError(Exception):
    """The base of everything that warpsim raises on purpose."""


class UsageError(WarpsimError):
    """A wrong argument, name, file or launch shape, refused before anything runs."""


class CompileError(WarpsimError):
    """The compiler rejected the source; the message is the compiler's."""


class UnsupportedError(WarpsimError):
    """An instruction, modifier or feature that warpsim does not model."""


class KernelFault(WarpsimError):
    """The kernel did something that would fail or hang on a GPU."""
