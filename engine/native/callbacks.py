"""Calling Python from compiled code. It waits for the GIL, so it is only for rare events."""

import ctypes
from collections.abc import Callable

_Function = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)


class Callback:
    """It must outlive every use of its `address`, and its function must not raise."""

    def __init__(self, function: Callable[[int, int], None]) -> None:
        self._function = _Function(function)
        self.address = ctypes.cast(self._function, ctypes.c_void_p).value or 0


def call_back(address: int, first: int, second: int) -> None:
    """Call the `Callback` at this address."""
    _Function(address)(first, second)
