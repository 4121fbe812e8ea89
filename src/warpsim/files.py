"""Reading users' files within a limit, and writing files whole or not at all."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from warpsim.errors import UsageError

_MAX_INPUT_BYTES = 256 << 20


def read_input(path: Path, limit: int = _MAX_INPUT_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    if len(data) > limit:
        raise UsageError(f"{path} is larger than the limit of {limit >> 20} MiB")
    return data


def write_output(path: Path, data: bytes) -> None:
    """Write a file that the user asked for; a failure leaves what was there before."""
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # a pipe or a device must not be replaced
        else:
            write_atomically(path.resolve(), data)
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def write_atomically(path: Path, data: bytes) -> None:
    draft = path.parent / f".warpsim-{os.urandom(8).hex()}.tmp"
    try:
        draft.write_bytes(data)
        with contextlib.suppress(FileNotFoundError):
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
