"""Run a cubin on a real GPU. Needs CuPy and nothing of warpsim, so it works on a bare machine."""

import tempfile

import numpy as np


class Card:
    def __init__(self, cubin):
        import cupy

        self._cupy = cupy
        with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
            file.write(cubin)
            file.flush()
            self._module = cupy.RawModule(path=file.name)
            self._module.compile()
        self.name = cupy.cuda.runtime.getDeviceProperties(0)["name"].decode()

    def run(self, kernel, grid, block, arguments, shared_bytes=0):
        """Launch one-dimensional blocks, and write the results back into the arrays."""
        on_device = [self._cupy.asarray(a) if isinstance(a, np.ndarray) else a for a in arguments]
        function = self._module.get_function(kernel)
        function.max_dynamic_shared_size_bytes = shared_bytes
        function(grid if isinstance(grid, tuple) else (grid,), (block,), tuple(on_device), shared_mem=shared_bytes)
        for host, device in zip(arguments, on_device, strict=True):
            if isinstance(host, np.ndarray):
                device.get(out=host)
