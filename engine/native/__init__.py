"""The vocabulary of compiled code. Importing it costs nothing: numba is only in `backend`.

A compiled function is ordinary annotated Python under `@compiled`, `@inline` or `@exported`. Its
annotations are its machine signature. `docs/architecture.md` says what such code may use.
"""

from engine.native.constants import Grid, table
from engine.native.kernels import compiled, declared, exported, implements, inline, outline
from engine.native.primitives import (
    clear,
    exp,
    highest_bit,
    local,
    lowest_bit,
    multiply_high,
    popcount,
    prefetch,
    rotate_left,
    set_bits,
    uint64,
)
from engine.native.records import (
    Array,
    AtomicFlag,
    Float32,
    Int8,
    Int16,
    Int32,
    Record,
    Ref,
    UInt8,
    UInt16,
    UInt64,
    array,
    record,
)

__all__ = [
    "Array",
    "AtomicFlag",
    "Float32",
    "Grid",
    "Int8",
    "Int16",
    "Int32",
    "Record",
    "Ref",
    "UInt8",
    "UInt16",
    "UInt64",
    "array",
    "clear",
    "compiled",
    "declared",
    "exp",
    "exported",
    "highest_bit",
    "implements",
    "inline",
    "local",
    "lowest_bit",
    "multiply_high",
    "outline",
    "popcount",
    "prefetch",
    "record",
    "rotate_left",
    "set_bits",
    "table",
    "uint64",
]
