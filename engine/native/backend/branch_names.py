"""Names each branch of a compiled function after the expression that it tests.

The branch profile is keyed by these names. They come from the syntax tree, so they do not depend
on comments, on layout, or on the bytecode that a given version of Python generates.
"""

import ast
import dis
import functools
from collections import Counter
from pathlib import Path
from typing import Any

from engine.native.kernels import Kernel

# These instructions may come between computing a value and branching on it. They are skipped when
# looking for the instruction that computed the value.
_PASSED_OVER = {"COPY", "SWAP", "STORE_FAST", "TO_BOOL", "GET_ITER", "EXTENDED_ARG", "NOP"}

_Span = tuple[Any, ...]  # A span holds the first and last line, and then the first and last column.


def branch_names(kernel: Kernel) -> list[str]:
    """Return a name for each conditional jump in the kernel's bytecode, in order.

    Python may compile one test twice, as it does for `while` before 3.14. Both get the same name.
    Different tests with the same text are numbered, as in `depth > 0` and `depth > 0 #2`.
    """
    expressions = _expressions_in(kernel.function.__code__.co_filename)
    spans, instructions = [], dis.get_instructions(kernel.function)
    producer = next(instructions)
    for instruction in instructions:
        if instruction.opname == "FOR_ITER" or "_IF_" in instruction.opname:
            spans.append(_span_of_result(producer, expressions))
        elif instruction.opname not in _PASSED_OVER:
            producer = instruction
    names, seen = {}, Counter[str]()
    for span in sorted(set(spans)):
        text = ast.unparse(expressions[span]) if span in expressions else "?"
        seen[text] += 1
        names[span] = text if seen[text] == 1 else f"{text} #{seen[text]}"
    return [names[span] for span in spans]


def _span_of_result(producer: dis.Instruction, expressions: dict[_Span, ast.expr]) -> _Span:
    """Return the source span of the expression whose value `producer` leaves on the stack."""
    span = tuple(producer.positions or ())
    if "LOAD_FAST" not in producer.opname or not isinstance(producer.argval, tuple):
        return span
    # From Python 3.13, one instruction may handle two variables, and it reports only the first
    # variable's position. The branch tests the second variable, so look for that one.
    loaded = (at for at, x in expressions.items() if getattr(x, "id", "") == producer.argval[-1])
    return min((at for at in loaded if at > span), default=span)


@functools.cache
def _expressions_in(file: str) -> dict[_Span, ast.expr]:
    nodes = (x for x in ast.walk(ast.parse(Path(file).read_bytes())) if isinstance(x, ast.expr))
    return {(x.lineno, x.end_lineno, x.col_offset, x.end_col_offset): x for x in nodes}
