"""From a cubin to a `Program`."""
