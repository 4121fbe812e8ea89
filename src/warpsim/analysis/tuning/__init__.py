"""Trying a kernel in many configurations."""
