"""The Python API of the Plumbline chess engine. See `docs/python.md`.

The API uses python-chess's boards, moves and scores. Each public name is imported on first use,
because the `plumbline` command is in this package too and must start quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

from plumbline.packages import refuse_a_clash

if TYPE_CHECKING:
    from engine.errors import PlumblineError
    from plumbline.analysis import Analysis
    from plumbline.feature_vectors import FeatureWeights
    from plumbline.interface import Engine
    from plumbline.move_counts import divide, perft
    from plumbline.results import Change, Comparison, Explanation, Line, Reason, SearchResult
    from plumbline.reviewing import Review, ReviewedMove

__all__ = [
    "Analysis",
    "Change",
    "Comparison",
    "Engine",
    "Explanation",
    "FeatureWeights",
    "Line",
    "PlumblineError",
    "Reason",
    "Review",
    "ReviewedMove",
    "SearchResult",
    "divide",
    "perft",
]

_MODULES = {
    "engine.errors": ["PlumblineError"],
    "plumbline.analysis": ["Analysis"],
    "plumbline.feature_vectors": ["FeatureWeights"],
    "plumbline.interface": ["Engine"],
    "plumbline.move_counts": ["divide", "perft"],
    "plumbline.results": ["Change", "Comparison", "Explanation", "Line", "Reason", "SearchResult"],
    "plumbline.reviewing": ["Review", "ReviewedMove"],
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names}


def __dir__() -> list[str]:
    return [*globals(), *__all__]


# Hide `__getattr__` from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'plumbline' has no attribute {name!r}")
        refuse_a_clash()
        return getattr(importlib.import_module(_MODULE_OF[name]), name)
