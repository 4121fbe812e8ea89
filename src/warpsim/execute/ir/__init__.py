"""A small language that reads as Python and comes out as LLVM IR. It knows nothing of GPUs but their 32 lanes."""
