"""The functions through which a long run shows the user what is happening."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import NamedTuple

from engine.native.program import Program

# A run calls this with the amount of work done so far, and a short text to show beside it.
Advance = Callable[[float, str], None]


class Display(NamedTuple):
    """The command line supplies these functions, so that the code of a run never prints."""

    note: Callable[[str], None]
    # This takes a title and the total amount of work, which is `None` if it is unknown.
    progress: Callable[[str, float | None], AbstractContextManager[Advance]]
    # This context manager prints how to resume after Ctrl-C. Its argument is a function that
    # returns whether any work has been saved. If none has, nothing is printed.
    advising_on_interrupt: Callable[[Callable[[], bool]], AbstractContextManager[None]]
    # This waits until a program is compiled, and shows the compiler's progress.
    await_build: Callable[[Program], None]
