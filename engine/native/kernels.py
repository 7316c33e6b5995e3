"""The decorators that mark a function for compilation."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])
Inlining = Literal["alwaysinline", "noinline", None]


class Kernel:
    """A function that compiled code can call.

    Plain Python that calls one runs its source, which suits small helpers such as `file_of`. An
    exported kernel instead runs its machine code, once its program is loaded.
    """

    def __init__(
        self, function: Callable[..., Any], inlining: Inlining = None, is_exported: bool = False
    ) -> None:
        self.function = function
        self.symbol = f"{function.__module__}.{function.__name__}"
        self.inlining = inlining
        self.is_exported = is_exported
        self.call = self._not_loaded if is_exported else function

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.call(*args, **keywords)

    def _not_loaded(self, *_: Any) -> None:
        raise RuntimeError(f"{self.symbol} was called before its program was loaded")


EXPORTS: list[Kernel] = []


def compiled(function: F) -> F:
    """Compile, and let the optimiser decide whether to inline."""
    return cast(F, Kernel(function))


def inline(function: F) -> F:
    """Compile into every caller, where constant arguments such as a colour fold away."""
    return cast(F, Kernel(function, "alwaysinline"))


def outline(function: F) -> F:
    """Compile as a function of its own, to keep rare or bulky code out of its callers."""
    return cast(F, Kernel(function, "noinline"))


def exported(function: F) -> F:
    """Compile, and let Python call the machine code. The call releases the GIL."""
    EXPORTS.append(Kernel(function, is_exported=True))
    return cast(F, EXPORTS[-1])


def declared(function: F) -> F:
    """Announce a function that a later module `implements`, so that recursion can span files."""
    return cast(F, Kernel(function, "noinline"))


def implements(declaration: F) -> Callable[[F], F]:
    def define(function: F) -> F:
        cast(Kernel, declaration).function = function
        return declaration

    return define
