"""Estimates how much of a compile is done.

A compile has two stages. First numba lowers the functions to LLVM IR one at a time, so progress is
measured by counting functions. LLVM then optimises the whole program in one call, so progress is
estimated from the processor time used.
"""

import contextlib
import threading
import time
from collections.abc import Callable, Iterator

# Generating the LLVM IR takes about this fraction of the compile time, on both slow and fast
# processors. So the time of that first stage predicts the total time.
_LOWERING_SHARE = 0.55
_MOST_BEFORE_THE_END = 0.99
_TICK_SECONDS = 0.25


class CompileProgress:
    """Calls `report` from time to time with the share of the compile that is done."""

    def __init__(self, report: Callable[[float], None]) -> None:
        self._report = report
        self._started = time.process_time()  # Processor time is not distorted by other programs.

    def lowered(self, share_of_kernels: float) -> None:
        self._report(_LOWERING_SHARE * share_of_kernels)

    @contextlib.contextmanager
    def optimising(self) -> Iterator[None]:
        """Keep reporting from another thread while the block runs."""
        whole = max(time.process_time() - self._started, _TICK_SECONDS) / _LOWERING_SHARE
        finished = threading.Event()

        def tick() -> None:
            while not finished.wait(_TICK_SECONDS):
                share = (time.process_time() - self._started) / whole
                self._report(min(share, _MOST_BEFORE_THE_END))

        (ticker := threading.Thread(target=tick, daemon=True)).start()
        try:
            yield
        finally:
            finished.set()
            ticker.join()
