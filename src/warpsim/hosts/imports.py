"""Acting on a module only if the user's code imports it. Importing a framework takes seconds."""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.machinery import ModuleSpec
from types import ModuleType


@contextmanager
def once_imported(name: str, action: Callable[[], None]) -> Iterator[None]:
    """Call `action` now if the module is there, or as soon as something within the block has imported it."""
    if name in sys.modules:
        action()
        yield
        return
    sys.meta_path.insert(0, watcher := _Watcher(name, action))
    try:
        yield
    finally:
        sys.meta_path.remove(watcher)


class _Watcher:
    def __init__(self, name: str, action: Callable[[], None]) -> None:
        self._name, self._action, self._is_finding = name, action, False

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name != self._name or self._is_finding:
            return None
        self._is_finding = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_finding = False
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_act(module: ModuleType) -> None:
                execute(module)
                self._action()

            spec.loader.exec_module = execute_and_act  # type: ignore[method-assign]
        return spec
