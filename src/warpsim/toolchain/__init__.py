"""NVIDIA's compilers and disassembler."""
