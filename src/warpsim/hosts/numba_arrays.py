"""Stand-ins for the memory and stream functions of `numba.cuda`. A device array is a NumPy array of its own."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class DeviceArray(np.ndarray[Any, Any]):
    def copy_to_host(self, ary: NDArray[Any] | None = None, stream: object = 0) -> NDArray[Any]:
        if ary is None:
            return np.array(self)
        np.copyto(ary, self, casting="no")
        return ary

    def copy_to_device(self, ary: NDArray[Any], stream: object = 0) -> None:
        np.copyto(self, ary, casting="no")


class Stream:
    """Launches end before they return, so there is nothing to wait for."""

    def synchronize(self) -> None:
        pass

    @contextmanager
    def auto_synchronize(self) -> Iterator[Stream]:
        yield self


def to_device(obj: Any, stream: object = 0, copy: bool = True, to: DeviceArray | None = None) -> DeviceArray:
    if to is None:
        return np.array(obj).view(DeviceArray)
    if copy:
        to.copy_to_device(obj)
    return to


def device_array(
    shape: Any, dtype: DTypeLike = np.float64, strides: object = None, order: Any = "C", *_: object, **__: object
) -> DeviceArray:
    return np.zeros(shape, dtype, order).view(DeviceArray)


def device_array_like(ary: NDArray[Any], *_: object, **__: object) -> DeviceArray:
    return np.zeros_like(ary).view(DeviceArray)


REPLACEMENTS: dict[str, Any] = {
    "to_device": to_device,
    **{f"{kind}_array": device_array for kind in ("device", "managed", "mapped", "pinned")},
    **{f"{kind}_array_like": device_array_like for kind in ("device", "mapped", "pinned")},
    **dict.fromkeys(("stream", "default_stream", "legacy_default_stream", "per_thread_default_stream"), Stream),
    **dict.fromkeys(("pinned", "defer_cleanup"), lambda *_: nullcontext()),
    "is_available": lambda: True,
}
