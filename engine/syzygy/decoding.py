"""Decompression of the value that a table stores at an index.

The values are stored in blocks of Huffman codes. Each code is a symbol, which stands for either one
value or a pair of other symbols. The file may be damaged, so every number that is read from it is
checked before it is used as an index.
"""

from engine.native import (
    Array,
    Record,
    UInt8,
    array,
    clear,
    exported,
    inline,
    local,
    outline,
    record,
    uint64,
)
from engine.syzygy.layout import MAX_CODE_BITS, MAX_SYMBOL_VALUES, MAX_SYMBOLS, Stream

DAMAGED = -1
# Codes are read this many bytes at a time, so a read may go past the end of the last block.
WORD_BYTES = 8
_NO_PAIR = 0xFFF  # As a symbol's right child, this marks a leaf that holds one value.


@inline
def little_endian(data: Array[UInt8], start: int, count: int) -> int:
    number = 0
    for place in range(count):
        number |= data[start + place] << 8 * place
    return number


@inline
def _bits_at(data: Array[UInt8], cursor: int) -> int:
    """Return `MAX_CODE_BITS` bits from the bit offset `cursor`, most significant bit first."""
    word = uint64(0)
    for place in range(WORD_BYTES):
        word = word << 8 | data[(cursor >> 3) + place]
    return int(word << (cursor & 7) >> 64 - MAX_CODE_BITS)


@inline
def _block_length(stream: Stream, block: int) -> int:
    return little_endian(stream.block_lengths, 2 * block, 2) + 1


@inline
def _locate(stream: Stream, index: int) -> tuple[int, int]:
    """Return the block that holds the value at `index`, and the value's offset in that block.

    The values are divided into spans of equal length, and the sparse index gives the block and
    offset of the middle value of each span. From there, this function steps backwards or forwards
    by whole blocks until it reaches the wanted value.
    """
    entry, interval = index >> stream.span_bits, 1 << stream.span_bits
    if entry >= stream.sparse_count:
        return DAMAGED, 0
    block = little_endian(stream.sparse_index, 6 * entry, 4)
    place = little_endian(stream.sparse_index, 6 * entry + 4, 2)
    place += (index & interval - 1) - (interval >> 1)
    while place < 0 and 0 < block <= stream.length_count:
        block -= 1
        place += _block_length(stream, block)
    while block < stream.block_count and place >= _block_length(stream, block):
        place -= _block_length(stream, block)
        block += 1
    return block if place >= 0 and block < stream.block_count else DAMAGED, place


@inline
def _symbol_at(stream: Stream, block: int, place: int) -> tuple[int, int]:
    """Decode a block up to the offset `place`. Return the symbol there and the offset within it."""
    cursor, end = 8 * block << stream.block_bits, 8 * (block + 1) << stream.block_bits
    while cursor < end:
        code, length = _bits_at(stream.blocks, cursor), stream.shortest_code
        while code < stream.least_code[length]:  # Longer Huffman codes have smaller values.
            length += 1
        symbol = code - stream.least_code[length] >> MAX_CODE_BITS - length
        symbol += stream.least_symbol[length]
        if symbol >= stream.symbol_count:
            break
        if place <= stream.extra_values[symbol]:
            return symbol, place
        place -= stream.extra_values[symbol] + 1
        cursor += length
    return DAMAGED, 0


@inline
def _pair_of(stream: Stream, symbol: int) -> tuple[int, int]:
    pair = little_endian(stream.pairs, 3 * symbol, 3)
    return pair & 0xFFF, pair >> 12


@inline
def _value_in(stream: Stream, symbol: int, place: int) -> int:
    """Expand a symbol, which may stand for two others, and return its value at offset `place`."""
    for _ in range(MAX_SYMBOL_VALUES):
        left, right = _pair_of(stream, symbol)
        if stream.extra_values[symbol] == 0:
            return left
        if max(left, right) >= stream.symbol_count:
            break
        if place <= stream.extra_values[left]:
            symbol = left
        else:
            symbol, place = right, place - stream.extra_values[left] - 1
    return DAMAGED


@inline
def value_at(stream: Stream, index: int) -> int:
    """Return the value stored at `index`, or `DAMAGED`."""
    if stream.block_count == 0:
        return stream.constant
    block, place = _locate(stream, index)
    if block == DAMAGED:
        return DAMAGED
    symbol, place = _symbol_at(stream, block, place)
    return DAMAGED if symbol == DAMAGED else _value_in(stream, symbol, place)


@record
class _Measured(Record):
    by_symbol: Array[UInt8] = array(MAX_SYMBOLS)


@outline
def _measure(stream: Stream, measured: _Measured, symbol: int, depth: int) -> int:
    """Return how many values a symbol expands to.

    If a damaged file has a cycle of symbols, the result is greater than `MAX_SYMBOL_VALUES`.
    """
    if symbol >= stream.symbol_count or depth > MAX_SYMBOL_VALUES:
        return MAX_SYMBOL_VALUES + 1
    if not measured.by_symbol[symbol]:
        left, right = _pair_of(stream, symbol)
        count = 1 if right == _NO_PAIR else _measure(stream, measured, left, depth + 1)
        if right != _NO_PAIR and count <= MAX_SYMBOL_VALUES:
            count += _measure(stream, measured, right, depth + 1)
        if count > MAX_SYMBOL_VALUES:
            return count
        stream.extra_values[symbol], measured.by_symbol[symbol] = count - 1, 1
    return stream.extra_values[symbol] + 1


@exported
def measure_symbols(stream: Stream) -> int:
    """Fill in `stream.extra_values`. Return the number of symbols, or `DAMAGED`."""
    clear(measured := local(_Measured))
    for symbol in range(stream.symbol_count):
        if _measure(stream, measured, symbol, 0) > MAX_SYMBOL_VALUES:
            return DAMAGED
    return stream.symbol_count
