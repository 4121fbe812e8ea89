"""Run a CUDA kernel on a GPU you don't have."""
