"""Whole CUDA programs: each runs as a process of its own, and its CUDA calls are served from Python."""
