"""Memory layouts, declared once as annotated classes.

The same class is a ctypes structure to plain Python, a pointer with named fields to compiled
code, and an ordinary class to mypy.
"""

import ctypes
from collections.abc import Iterator
from typing import (
    Annotated,
    Any,
    ForwardRef,
    NamedTuple,
    Protocol,
    TypeAlias,
    TypeVar,
    get_args,
    get_origin,
)

T = TypeVar("T")
CACHE_LINE = 64


class Record(ctypes.Structure):
    """The base class of records (C structs). Assigning one to a field or an element copies it."""


class Array(Protocol[T]):
    """An array stored inline, as in C. Indices are not checked, and negative ones do not wrap."""

    def __getitem__(self, index: int, /) -> T: ...
    def __setitem__(self, index: int, value: T, /) -> None: ...
    def __iter__(self) -> Iterator[T]: ...


class Scalar(NamedTuple):
    """Describes how a number is stored in memory.

    Compiled code widens the number when reading it, to an `int`, `UInt64`, `float` or `bool`.
    """

    ctype: Any
    loaded_as: str = "int"
    signed: bool = True
    atomic: bool = False


class ArrayOf(NamedTuple):
    element: "Layout"
    length: int | None


class PointerTo(NamedTuple):
    target: "Layout"


Layout: TypeAlias = Scalar | ArrayOf | PointerTo | type[Record]

Int8 = Annotated[int, Scalar(ctypes.c_int8)]
Int16 = Annotated[int, Scalar(ctypes.c_int16)]
Int32 = Annotated[int, Scalar(ctypes.c_int32)]
UInt8 = Annotated[int, Scalar(ctypes.c_uint8, signed=False)]
UInt16 = Annotated[int, Scalar(ctypes.c_uint16, signed=False)]
Float32 = Annotated[float, Scalar(ctypes.c_float, "float")]
# A `UInt64` stays unsigned through every operator. It wraps on overflow, and `>>` shifts in zeros.
UInt64 = Annotated[int, Scalar(ctypes.c_uint64, "uint64", signed=False)]
# A flag that another thread sets must be atomic. Otherwise LLVM may read it only once, before the
# search loop, and the loop would never see it change.
AtomicFlag = Annotated[bool, Scalar(ctypes.c_bool, "bool", atomic=True)]
# A `Ref` field points to a record or an array. Plain Python sees it only as an integer address.
Ref: TypeAlias = Annotated[T, PointerTo]

_BUILTINS: dict[object, Scalar] = {
    int: Scalar(ctypes.c_int64),
    float: Scalar(ctypes.c_double, "float"),
    bool: Scalar(ctypes.c_bool, "bool"),
}
FIELDS: dict[type[Record], dict[str, Layout]] = {}

R = TypeVar("R", bound=Record)


def array(*lengths: int) -> Any:
    """Declare the dimensions of an `Array` field, outermost first."""
    return lengths


def record(cls: type[R]) -> type[R]:
    """Lay out a `Record` subclass from its annotations, in order, aligned as in C."""
    fields = {}
    for name, annotation in cls.__annotations__.items():
        origin: object = get_origin(annotation)
        lengths = getattr(cls, name) if origin is Array else ()
        fields[name] = layout_of(annotation, lengths, owner=cls)
    FIELDS[cls] = fields
    cls._fields_ = [(name, ctype_of(layout)) for name, layout in fields.items()]
    return cls


def layout_of(
    annotation: Any, lengths: tuple[int, ...] = (), owner: type[Record] | None = None
) -> Layout:
    """Return the memory layout that a type annotation describes.

    `owner` is the record that is being declared. It is needed if the record refers to itself.
    """
    if get_origin(annotation) is Annotated:
        base, marker = get_args(annotation)
        return PointerTo(layout_of(base, owner=owner)) if marker is PointerTo else marker
    if get_origin(annotation) is Array:
        element = layout_of(get_args(annotation)[0], lengths[1:], owner)
        return ArrayOf(element, lengths[0] if lengths else None)
    if (
        isinstance(annotation, ForwardRef)
        and owner
        and annotation.__forward_arg__ == owner.__name__
    ):
        return owner
    if isinstance(annotation, type) and issubclass(annotation, Record):
        return annotation
    return _BUILTINS[annotation]


def ctype_of(layout: Layout) -> Any:
    if isinstance(layout, Scalar):
        return layout.ctype
    if isinstance(layout, PointerTo):
        return ctypes.c_void_p
    if isinstance(layout, ArrayOf):
        return ctype_of(layout.element) * layout.length
    return layout
