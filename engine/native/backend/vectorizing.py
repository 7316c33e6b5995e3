"""Asks LLVM to vectorise the loop of a `@vectorized` function. No other loop is vectorised."""

from collections.abc import Iterator

from llvmlite import ir

from engine.native.backend.targeting import current_target
from engine.native.primitives import VECTOR_LANES


def request_vectorization(function: ir.Function) -> None:
    target = current_target()
    # A bounds check is a branch, so a loop that has bounds checks cannot be vectorised.
    if target.checked or not target.has_wide_vectors:
        return
    add = function.module.add_metadata
    enable = add(["llvm.loop.vectorize.enable", ir.IntType(1)(1)])
    width = add(["llvm.loop.vectorize.width", ir.IntType(32)(VECTOR_LANES)])
    # LLVM reads a loop's hints from a metadata node on the loop's back edges. The first operand of
    # that node must be the node itself.
    hints = add([enable, width])
    hints.operands = (hints, enable, width)
    for branch in _back_edges([function.entry_basic_block], set()):
        branch.set_metadata("llvm.loop", hints)


def _back_edges(path: list[ir.Block], visited: set[ir.Block]) -> Iterator[ir.Instruction]:
    """Yield the back edges that a depth-first search finds from the last block of `path`.

    A back edge is a branch to a block that is on the current path.
    """
    visited.add(path[-1])
    for successor in (branch := path[-1].terminator).operands:
        if successor in path:
            yield branch
        elif isinstance(successor, ir.Block) and successor not in visited:
            yield from _back_edges([*path, successor], visited)
