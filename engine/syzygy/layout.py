"""The records through which compiled code reads the mapped files. `header` fills them in."""

from engine.board.pieces import KING, Color, PieceType, make_piece
from engine.board.position import Position, pieces
from engine.native import (
    Array,
    Record,
    Ref,
    UInt8,
    UInt64,
    array,
    inline,
    multiply_high,
    popcount,
    record,
    uint64,
)

MAX_PIECES = 7
# These are the results for the side to move. A cursed win and a blessed loss are a win and a loss
# that the fifty-move rule turns into a draw.
LOSS, BLESSED_LOSS, DRAW, CURSED_WIN, WIN = range(-2, 3)
NO_WDL = 3

# There are two kinds of file. WDL holds win, draw or loss, and DTZ holds the distance to zeroing
# the halfmove clock.
WDL, DTZ = range(2)
# These are the values of `TableFile.state`.
UNUSABLE, UNOPENED, OPEN = range(3)
# These are the bits of `Part.flags` in a DTZ file.
STORES_BLACK, HAS_VALUE_MAPS, COUNTS_WIN_PLIES, COUNTS_LOSS_PLIES, HAS_WIDE_MAPS = 1, 2, 4, 8, 16

MAX_CODE_BITS = 32
MAX_SYMBOLS = 4096
MAX_SYMBOL_VALUES = 256

# The directory is a hash table with linear probing. There are at most 1,511 endings, and each is
# stored a second time with the colours swapped, so the table stays under half full.
DIRECTORY_SLOTS = 8192
_MIXER = uint64(0x9E3779B97F4A7C15)


@record
class Numbering(Record):
    """Describes how a position maps to an index. Each group of pieces is one mixed-radix digit."""

    piece_count: int
    pieces: Array[UInt8] = array(MAX_PIECES)
    # Both arrays are indexed by the position in `pieces` of a group's first piece.
    group_size: Array[UInt8] = array(MAX_PIECES)
    group_weight: Array[int] = array(MAX_PIECES)


@record
class Stream(Record):
    """A subtable's compressed values, in order of index, in blocks of a fixed number of bytes."""

    constant: int  # If there are no blocks, every position has this value.
    block_count: int
    block_bits: int  # This is the log2 of a block's size in bytes.
    blocks: Ref[Array[UInt8]]
    length_count: int
    # Each 16-bit entry is the number of values in a block, minus one.
    block_lengths: Ref[Array[UInt8]]
    span_bits: int  # This is the log2 of the number of values that each sparse index entry covers.
    sparse_count: int
    # Each 48-bit entry holds a block number and an offset in that block.
    sparse_index: Ref[Array[UInt8]]
    shortest_code: int
    # For each code length, these arrays hold the lowest code of that length (left-aligned) and the
    # symbol that it stands for.
    least_code: Array[int] = array(MAX_CODE_BITS + 1)
    least_symbol: Array[int] = array(MAX_CODE_BITS + 1)
    symbol_count: int
    pairs: Ref[Array[UInt8]]  # Each 24-bit entry holds a symbol's two children, or its value.
    # Each entry is the number of values that a symbol expands to, minus one.
    extra_values: Array[UInt8] = array(MAX_SYMBOLS)


@record
class ValueMap(Record):
    """A table that converts the values stored in a DTZ file to distances.

    The file sorts the distances by how often they occur. For each position, it stores an index into
    this sorted list instead of the distance itself.
    """

    length: int
    values: Ref[Array[UInt8]]  # Each entry has 8 or 16 bits.


@record
class Part(Record):
    """The subtable for one side to move and, if there are pawns, one file of the leading pawn."""

    numbering: Numbering
    stream: Stream
    flags: int
    # There is one map each for a win, a loss, a cursed win and a blessed loss.
    value_maps: Array[ValueMap] = array(4)


@record
class TableFile(Record):
    state: int  # The other fields are valid only if this is `OPEN`.
    material: UInt64  # This is the material key, with the colours as they are in the file.
    is_symmetric: bool  # If both sides have the same pieces, only White to move is stored.
    side_count: int
    # The subtables are ordered by the file (a to d) of the leading pawn (see `indexing`), then by
    # side to move.
    parts: Ref[Array[Part]]


@record
class Ending(Record):
    material: UInt64  # This is zero in an unused slot.
    files: Array[Ref[TableFile]] = array(2)  # The index is `WDL` or `DTZ`.


@record
class Directory(Record):
    endings: Array[Ending] = array(DIRECTORY_SLOTS)
    open_file: int  # This is the address of the `Callback(material, kind)` that opens a file.
    no_file: TableFile  # This record represents any missing file. Its state is always `UNUSABLE`.


@inline
def material_unit(color: Color, piece_type: PieceType) -> UInt64:
    return uint64(1) << 4 * make_piece(color, piece_type)


@inline
def material_of(pos: Position) -> UInt64:
    """Return the material key: four bits for the count of each piece other than the kings."""
    material = uint64(0)
    for piece_type in range(KING):
        for color in range(2):
            material += material_unit(color, piece_type) * popcount(pieces(pos, color, piece_type))
    return material


@inline
def ending_for(directory: Directory, material: UInt64) -> Ending:
    """Return the directory slot that holds this material, or the free slot where it belongs."""
    slot = multiply_high(uint64(material * _MIXER), DIRECTORY_SLOTS)
    while directory.endings[slot].material != material and directory.endings[slot].material:
        slot = slot + 1 & DIRECTORY_SLOTS - 1
    return directory.endings[slot]
