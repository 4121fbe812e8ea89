"""Modules and kernels: from what the user has to a launch that the engines can start."""
