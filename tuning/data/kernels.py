"""Compiled code that packs and unpacks many training positions at once, and writes them as FEN."""

from engine.board.bitboards import (
    NO_SQUARE,
    bit,
    contains,
    file_of,
    rank_of,
    relative_rank,
    squares,
)
from engine.board.movegen import count_legal_moves
from engine.board.pieces import BLACK, KING, NO_PIECE, PAWN, ROOK, WHITE, color_of, type_of
from engine.board.play import complete_position
from engine.board.position import Position, king_square, occupied_squares
from engine.native import (
    Array,
    Record,
    Ref,
    UInt8,
    array,
    clear,
    exported,
    inline,
    local,
    popcount,
    record,
    table,
)
from engine.native.program import Program
from tuning.data.samples import (
    BLACK_BIT,
    CASTLING_ROOK,
    MAX_PIECES,
    NO_RESULT,
    UNSCORED,
    PackedSample,
)

PROGRAM = Program(__name__, ("engine/native", "engine/board", "tuning/data"))

MAX_FEN_BYTES = 96

_PIECE_LETTERS: Array[UInt8] = table(UInt8, (12,), lambda piece: b"PpNnBbRrQqKk"[piece])
_SLASH, _SPACE, _DASH, _NEWLINE, _ZERO, _ONE = b"/ -\n01"
_A, _B, _K, _Q, _W = b"abkqw"
_TO_CAPITAL = ord("A") - ord("a")


@record
class _Census(Record):
    by_nibble: Array[UInt8] = array(16)


@inline
def unpack_sample(sample: PackedSample, pos: Position) -> None:
    clear(pos)
    count = 0
    for square in squares(sample.occupied):
        nibble = sample.nibbles[count >> 1] >> 4 * (count & 1)
        kind = nibble & BLACK_BIT - 1
        pos.by_type[ROOK if kind == CASTLING_ROOK else kind] |= bit(square)
        pos.by_color[nibble & BLACK_BIT != 0] |= bit(square)
        pos.castling_rooks |= bit(square) * int(kind == CASTLING_ROOK)
        count += 1  # noqa: SIM113  (compiled code has no enumerate)
    pos.side, pos.en_passant = sample.black_to_move, sample.en_passant
    complete_position(pos)


@inline
def _is_position(sample: PackedSample) -> bool:
    if popcount(sample.occupied) > MAX_PIECES or sample.black_to_move > 1:
        return False
    counts, index = local(_Census).by_nibble, 0
    clear(counts)
    for square in squares(sample.occupied):
        nibble = sample.nibbles[index >> 1] >> 4 * (index & 1) & 15
        kind, rank = nibble & BLACK_BIT - 1, relative_rank(nibble >= BLACK_BIT, square)
        misplaced = (kind == PAWN) & (rank % 7 == 0) | (kind == CASTLING_ROOK) & (rank != 0)
        if misplaced | (kind > CASTLING_ROOK):
            return False
        counts[nibble] += 1
        index += 1  # noqa: SIM113
    rights = max(counts[CASTLING_ROOK], counts[CASTLING_ROOK + BLACK_BIT])
    has_kings = counts[KING] == 1 and counts[KING + BLACK_BIT] == 1
    return has_kings and rights <= 2 and sample.en_passant <= NO_SQUARE


@exported
def count_positions(samples: Array[PackedSample], count: int) -> int:
    """Count the samples that are valid enough for `unpack_sample`."""
    total = 0
    for index in range(count):
        total += _is_position(samples[index])
    return total


@inline
def _pack(pos: Position, sample: PackedSample) -> None:
    clear(sample)
    sample.occupied, count = occupied_squares(pos), 0
    for square in squares(sample.occupied):
        piece = pos.piece_on[square]
        kind = CASTLING_ROOK if contains(pos.castling_rooks, square) else type_of(piece)
        sample.nibbles[count >> 1] |= (kind | BLACK_BIT * color_of(piece)) << 4 * (count & 1)
        count += 1  # noqa: SIM113
    sample.black_to_move, sample.en_passant = pos.side, pos.en_passant
    sample.score, sample.result, sample.fullmove_number = UNSCORED, NO_RESULT, 1


@exported
def pack_positions(positions: Array[Position], count: int, samples: Array[PackedSample]) -> None:
    """Pack positions as samples without labels. No position may have over `MAX_PIECES` pieces."""
    for index in range(count):
        _pack(positions[index], samples[index])


@record
class _Text(Record):
    letters: Ref[Array[UInt8]]
    length: int


@inline
def _write(text: _Text, letter: int) -> None:
    text.letters[text.length] = letter
    text.length += 1


@inline
def _write_rank(text: _Text, pos: Position, rank: int) -> None:
    empty = 0
    for square in range(8 * rank, 8 * rank + 8):
        if pos.piece_on[square] == NO_PIECE:
            empty += 1
            continue
        if empty:
            _write(text, _ZERO + empty)
        _write(text, _PIECE_LETTERS[pos.piece_on[square]])
        empty = 0
    if empty:
        _write(text, _ZERO + empty)


@inline
def _write_castling(text: _Text, pos: Position, color: int) -> None:
    """Write one side's castling rights.

    A right is written as K or Q (k or q for Black) if the king and rook are on their standard
    squares. Otherwise it is written as the letter of the rook's file.
    """
    home = king_square(pos, color) & 56
    for file in range(7, -1, -1):
        if contains(pos.castling_rooks & pos.by_color[color], home + file):
            is_usual = file_of(king_square(pos, color)) == 4 and file % 7 == 0
            letter = (_K if file else _Q) if is_usual else _A + file
            _write(text, letter + _TO_CAPITAL * (color == WHITE))


@inline
def _write_fen(text: _Text, pos: Position) -> None:
    for rank in range(7, -1, -1):
        _write_rank(text, pos, rank)
        _write(text, _SLASH if rank else _SPACE)
    _write(text, _W if pos.side == WHITE else _B)
    _write(text, _SPACE)
    _write_castling(text, pos, WHITE)
    _write_castling(text, pos, BLACK)
    if not pos.castling_rooks:
        _write(text, _DASH)
    _write(text, _SPACE)
    if pos.en_passant == NO_SQUARE:
        _write(text, _DASH)
    else:
        _write(text, _A + file_of(pos.en_passant))
        _write(text, _ONE + rank_of(pos.en_passant))


@exported
def write_fens(samples: Array[PackedSample], count: int, letters: Array[UInt8]) -> int:
    """Write a four-field FEN on a line for each sample, and return the length of the text.

    The line is empty for a position in check or stalemate.
    """
    text, pos = local(_Text), local(Position)
    text.letters, text.length = letters, 0
    for index in range(count):
        unpack_sample(samples[index], pos)
        if not pos.checkers and count_legal_moves(pos):
            _write_fen(text, pos)
        _write(text, _NEWLINE)
    return text.length
