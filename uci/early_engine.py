"""Making the engine on another core, while the rest of UCI mode is still being imported.

Nearly all of that work is filling memory, which needs no GIL.
"""

import contextlib
import threading

from engine.core import EngineCore
from engine.native.build import build_of
from engine.program import PROGRAM


class EarlyEngine:
    """An engine with every option at its default."""

    def __init__(self) -> None:
        self._engine: EngineCore | None = None
        self._maker = threading.Thread(target=self._make, name="early engine", daemon=True)
        build_of(PROGRAM).is_compiling()  # Loading does need the GIL, and is slowed by sharing it.
        self._maker.start()

    def _make(self) -> None:
        with contextlib.suppress(Exception):  # The next try reports it, when there is a listener.
            self._engine = EngineCore()

    def take(self) -> EngineCore | None:
        self._maker.join()
        engine, self._engine = self._engine, None
        return engine
