"""Stand-ins for the memory, streams and events of `numba.cuda`. A device array is a NumPy array of its own."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from warpsim.errors import UsageError
from warpsim.hosts.device import Device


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


class Event:
    """Marks a place among the device's reports. Copies take no time."""

    def __init__(self, device: Device) -> None:
        self._device = device
        self._place: int | None = None

    def record(self, stream: object = 0) -> None:
        self._place = len(self._device.reports)

    def synchronize(self) -> None:
        pass

    def wait(self, stream: object = 0) -> None:
        pass

    def elapsed_time(self, end: Event) -> float:
        if self._place is None or end._place is None or not self._device.profile:
            raise UsageError("events give a time only once both are recorded, and not with profile=False")
        return sum(report.time_us for report in self._device.reports[self._place : end._place]) / 1e3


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
    "event_elapsed_time": Event.elapsed_time,
    "is_available": lambda: True,
}
