"""Detects a user's module, such as `engine.py`, that shadows one of our top-level packages."""

import importlib.util
import os
import sys

ROOT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
PACKAGES = ("engine", "uci", "tuning")


def _clash() -> tuple[str, str] | None:
    """Return the name of our first shadowed package, and the path of the module that shadows it."""
    for name in PACKAGES:
        if name in sys.modules:
            origin = getattr(sys.modules[name], "__file__", None)
        else:
            origin = getattr(importlib.util.find_spec(name), "origin", None)
        ours = os.path.join(ROOT, name, "__init__.py")
        if origin is None or os.path.realpath(origin) != os.path.realpath(ours):
            return name, origin or f"another module called {name}"
    return None


def refuse_a_clash() -> None:
    """Raise `ImportError` if one of our packages is shadowed.

    The Python API calls this function instead of `put_ours_first`, because a library must not
    change its caller's `sys.path`.
    """
    if clash := _clash():
        name, origin = clash
        raise ImportError(f"{origin} hides Plumbline's own package {name!r}; rename or move it")


def put_ours_first() -> None:
    """Put our packages first in `sys.path` if one of them is shadowed.

    Only the `plumbline` command and its worker processes call this function.
    """
    if _clash():
        sys.path.insert(0, ROOT)
