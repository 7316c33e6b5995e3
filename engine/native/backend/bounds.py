"""Array bounds checks, which are compiled in only for the tests (`PLUMBLINE_CHECKED=1`)."""

from llvmlite import ir
from numba.core import cgutils

from engine.native.target import OVERRUN_SYMBOL, Target

ENABLED = Target.from_environment().checked


def checked_index(builder: ir.IRBuilder, index: ir.Value, length: int | None) -> ir.Value:
    """Emit a bounds check. Its result is the index, or 0 if the index is out of bounds.

    For a bad index, the emitted code also records the name of its function, and the loader then
    raises `IndexError`.
    """
    if not ENABLED:
        return index
    module = builder.module
    overrun = builder.icmp_unsigned(">=", index, index.type(length or 1 << 62))
    with builder.if_then(overrun, likely=False):
        function = module.name.partition("$")[0]  # numba adds a number to the name.
        text = cgutils.make_bytearray(function.encode() + b"\0")
        name = cgutils.global_constant(module, "overrun.site", text)
        note = module.globals.get(OVERRUN_SYMBOL) or ir.GlobalVariable(
            module, cgutils.voidptr_t, OVERRUN_SYMBOL
        )
        builder.store(builder.bitcast(name, cgutils.voidptr_t), note)
    return builder.select(overrun, index.type(0), index)
