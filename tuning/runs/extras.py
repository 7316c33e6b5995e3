"""Checking that the libraries of an extra (as in `pip install ".[tuning]"`) are installed."""

import importlib.util

from engine.errors import PlumblineError

_MODULES = {"tuning": ("scipy", "matplotlib"), "cluster": ("distributed",)}


def require(extra: str) -> None:
    if missing := [name for name in _MODULES[extra] if importlib.util.find_spec(name) is None]:
        raise PlumblineError(
            f"this needs {' and '.join(missing)}: "
            f'in the Plumbline source folder, run pip install ".[{extra}]"'
        )
