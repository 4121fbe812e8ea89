"""How long work says how far it has come."""

from collections.abc import Callable

Progress = Callable[[str, float], None]  # a stage, and the fraction of it that is done
