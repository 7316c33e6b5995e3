"""Importing python-chess without waiting for its tables of sliding attacks.

It computes ten thousand entries while it is imported, which is a quarter of the engine's start, and
a game reads few of them. So in UCI mode, whose process is our own, each entry is computed when it
is first read. The module runs unchanged but for the one function that fills those tables; in a
version that has no such function, nothing is changed at all.
"""

import importlib.util
import sys
from collections.abc import Callable
from typing import Any

_REPLACED = "_attack_table"
_NEEDED = {"_sliding_attacks": 3, "_edges": 1}  # functions of the module, with their arguments


class _AttacksFrom(dict[int, int]):
    """A slider's attacks from one square, by the squares that are occupied."""

    def __init__(self, attacks: Callable[..., int], square: int, steps: list[int]) -> None:
        self._attacks, self._square, self._steps = attacks, square, steps

    def __missing__(self, occupied: int) -> int:
        self[occupied] = self._attacks(self._square, occupied, self._steps)
        return self[occupied]


class _Namespace:
    """Stands between the module's top-level code and its globals, to catch that one definition."""

    def __init__(self, names: dict[str, Any]) -> None:
        self._names = names

    def __getitem__(self, name: str) -> Any:
        return self._names[name]

    def __delitem__(self, name: str) -> None:
        del self._names[name]

    def __setitem__(self, name: str, value: Any) -> None:
        is_replaced = name == _REPLACED and self._is_as_expected(value)
        self._names[name] = self._lazy_table if is_replaced else value

    def _is_as_expected(self, function: Any) -> bool:
        """Whether it takes the steps alone, and builds on the functions that are used below."""
        return function.__code__.co_argcount == 1 and all(
            name in function.__code__.co_names and self._names[name].__code__.co_argcount == count
            for name, count in _NEEDED.items()
        )

    def _lazy_table(self, steps: list[int]) -> tuple[list[int], list[_AttacksFrom]]:
        attacks, edges = (self._names[name] for name in _NEEDED)
        masks = [attacks(square, 0, steps) & ~edges(square) for square in range(64)]
        return masks, [_AttacksFrom(attacks, square, steps) for square in range(64)]


def import_chess_quickly() -> None:
    """After this, `import chess` finds the module ready."""
    spec = None if "chess" in sys.modules else importlib.util.find_spec("chess")
    loader: Any = spec and spec.loader
    if spec and (code := loader.get_code("chess")):
        module = sys.modules["chess"] = importlib.util.module_from_spec(spec)
        namespace: Any = _Namespace(vars(module))
        exec(code, vars(module), namespace)
