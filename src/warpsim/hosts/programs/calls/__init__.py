"""The functions of CUDA's runtime, by subject."""

from warpsim.hosts.programs.calls import copies, devices, kernels, memory, registration, streams
from warpsim.hosts.programs.calls.table import CALLS

__all__ = ["CALLS", "copies", "devices", "kernels", "memory", "registration", "streams"]
