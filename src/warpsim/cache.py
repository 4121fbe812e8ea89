"""A bounded disk cache. Whatever is wrong with it (corrupt, read-only, full, shared) costs only time."""

from __future__ import annotations

import contextlib
import hashlib
import os
import zlib
from collections.abc import Callable
from pathlib import Path

import platformdirs

from warpsim.files import write_atomically

MAX_BYTES = 1 << 30
_CHECK_BYTES = 4
_SHARDS = 16


def directory() -> Path:
    """Where everything that warpsim caches lives: `WARPSIM_CACHE_DIR`, or the user's cache directory."""
    return Path(os.environ.get("WARPSIM_CACHE_DIR") or platformdirs.user_cache_dir("warpsim"))


def key(*parts: object) -> str:
    """A digest of bytes, and of anything else by its `repr`."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(hashlib.sha256(part if isinstance(part, bytes) else repr(part).encode()).digest())
    return digest.hexdigest()


def source_digest(folder: Path) -> str:
    """A digest of the Python and JSON files under a folder, for the keys of what they compute."""
    return key(*(file.read_bytes() for file in sorted([*folder.rglob("*.py"), *folder.rglob("*.json")])))


def get(key: str) -> bytes | None:
    path = _path(key)
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    value = stored[_CHECK_BYTES:]
    if stored[:_CHECK_BYTES] != _check(key, value):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)  # eviction takes the least recently used
    return value


def put(key: str, value: bytes) -> None:
    path = _path(key)
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, _check(key, value) + value)
        _trim(path.parent)


def remember(key: str, compute: Callable[[], bytes]) -> bytes:
    """The value under `key`, computed and stored if it is missing."""
    value = get(key)
    if value is None:
        value = compute()
        put(key, value)
    return value


def _path(key: str) -> Path:
    name = hashlib.sha256(key.encode()).hexdigest()
    return directory() / "entries" / name[0] / name


def _check(key: str, value: bytes) -> bytes:
    return zlib.crc32(value, zlib.crc32(key.encode())).to_bytes(_CHECK_BYTES, "little")


def _trim(shard: Path) -> None:
    """Each shard keeps its own share of the limit, so that a write never lists the whole cache."""
    entries = [(entry.stat(), entry.path) for entry in os.scandir(shard)]
    kept = 0
    for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
        kept += status.st_size
        if kept > MAX_BYTES // _SHARDS:
            os.unlink(path)
