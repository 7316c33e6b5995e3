"""What compiled code knows of the mapped files. `header` fills these records and checks them."""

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
# For the side to move. The fifty-move rule turns a cursed win or a blessed loss into a draw.
LOSS, BLESSED_LOSS, DRAW, CURSED_WIN, WIN = range(-2, 3)
NO_WDL = 3

# The kinds of file: win, draw or loss, and the distance to zeroing the halfmove clock.
WDL, DTZ = range(2)
# The states of a file.
UNUSABLE, UNOPENED, OPEN = range(3)
# The flags of a part of a DTZ file.
STORES_BLACK, HAS_VALUE_MAPS, COUNTS_WIN_PLIES, COUNTS_LOSS_PLIES, HAS_WIDE_MAPS = 1, 2, 4, 8, 16

MAX_CODE_BITS = 32
MAX_SYMBOLS = 4096
MAX_SYMBOL_VALUES = 256

# There are 1,511 endings, each listed for both colours, so a free slot is never far.
DIRECTORY_SLOTS = 8192
_MIXER = uint64(0x9E3779B97F4A7C15)


@record
class Numbering(Record):
    """How a position becomes an index. The pieces form groups, each a digit of a mixed radix."""

    piece_count: int
    pieces: Array[UInt8] = array(MAX_PIECES)
    # Both are given at the place of a group's first piece.
    group_size: Array[UInt8] = array(MAX_PIECES)
    group_weight: Array[int] = array(MAX_PIECES)


@record
class Stream(Record):
    """The values in order of index: Huffman codes for runs of them, in blocks of equal bytes."""

    constant: int  # the only value, if there are no blocks
    block_count: int
    block_bits: int  # the logarithm of a block's bytes
    blocks: Ref[Array[UInt8]]
    length_count: int
    block_lengths: Ref[Array[UInt8]]  # 16 bits each: the number of a block's values, less one
    signpost_bits: int  # the logarithm of the distance between signposts
    signpost_count: int
    signposts: Ref[Array[UInt8]]  # 48 bits each: a block, and a place in it
    shortest_code: int
    # By a code's length: the least such code, padded to the longest, and the symbol that it means.
    least_code: Array[int] = array(MAX_CODE_BITS + 1)
    least_symbol: Array[int] = array(MAX_CODE_BITS + 1)
    symbol_count: int
    pairs: Ref[Array[UInt8]]  # 24 bits each: the two symbols that one stands for, or its value
    extra_values: Array[UInt8] = array(MAX_SYMBOLS)  # how many a symbol stands for, less one


@record
class ValueMap(Record):
    """From a DTZ file's stored values, which are numbered by frequency, to distances."""

    length: int
    values: Ref[Array[UInt8]]  # 8 or 16 bits each


@record
class Part(Record):
    """The positions with one side to move and, if there are pawns, the leading pawn on one file."""

    numbering: Numbering
    stream: Stream
    flags: int
    value_maps: Array[ValueMap] = array(4)  # for a win, a loss, a cursed win and a blessed loss


@record
class TableFile(Record):
    state: int  # the other fields are set only if this is `OPEN`
    material: UInt64  # with the colours as the file has them
    is_symmetric: bool  # both sides have the same pieces, so only White's turn is stored
    side_count: int
    parts: Ref[Array[Part]]  # by file, then by side


@record
class Ending(Record):
    material: UInt64  # zero in a free slot
    files: Array[Ref[TableFile]] = array(2)  # by kind


@record
class Directory(Record):
    endings: Array[Ending] = array(DIRECTORY_SLOTS)
    open_file: int  # the address of a `Callback`, which takes a material and a kind
    no_file: TableFile  # stays zero, which is `UNUSABLE`


@inline
def material_unit(color: Color, piece_type: PieceType) -> UInt64:
    return uint64(1) << 4 * make_piece(color, piece_type)


@inline
def material_of(pos: Position) -> UInt64:
    """The number of each piece but the kings, in four bits."""
    material = uint64(0)
    for piece_type in range(KING):
        for color in range(2):
            material += material_unit(color, piece_type) * popcount(pieces(pos, color, piece_type))
    return material


@inline
def ending_for(directory: Directory, material: UInt64) -> Ending:
    """The slot that holds this material, or the free one that would."""
    slot = multiply_high(uint64(material * _MIXER), DIRECTORY_SLOTS)
    while directory.endings[slot].material != material and directory.endings[slot].material:
        slot = slot + 1 & DIRECTORY_SLOTS - 1
    return directory.endings[slot]
