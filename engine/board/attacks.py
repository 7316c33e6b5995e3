"""The squares that each piece attacks. The tables are filled from python-chess when compiling."""

import functools
import itertools

import chess

from engine.board.bitboards import Bitboard, Square, forward, sideways
from engine.board.magics import BISHOP_MAGICS, ROOK_MAGICS
from engine.board.pieces import BISHOP, KNIGHT, QUEEN, ROOK, WHITE, Color, PieceType
from engine.native import Array, inline, table, uint64

# A slider is a bishop on a square (0 to 63) or a rook on a square (64 to 127).
_ROOKS = 64
_MAGICS = BISHOP_MAGICS + ROOK_MAGICS


def _blocker_mask(slider: int) -> int:
    square = slider % 64
    if slider < _ROOKS:
        return chess.BB_DIAG_MASKS[square]
    return chess.BB_RANK_MASKS[square] | chess.BB_FILE_MASKS[square]


def _attacks_past(slider: int, blockers: int) -> int:
    square = slider % 64
    if slider < _ROOKS:
        return chess.BB_DIAG_ATTACKS[square][blockers]
    along_rank = chess.BB_RANK_ATTACKS[square][blockers & chess.BB_RANK_MASKS[square]]
    return along_rank | chess.BB_FILE_ATTACKS[square][blockers & chess.BB_FILE_MASKS[square]]


_BITS = [_blocker_mask(slider).bit_count() for slider in range(128)]
_STARTS = [0, *itertools.accumulate(1 << bits for bits in _BITS)]


@functools.cache
def _slider_attacks() -> dict[int, int]:
    slots: dict[int, int] = {}
    for slider, magic in enumerate(_MAGICS):
        mask, blockers = _blocker_mask(slider), 0
        for _ in range(1 << _BITS[slider]):
            slot = _STARTS[slider] + (uint64(blockers * magic) >> 64 - _BITS[slider])
            attacks = _attacks_past(slider, blockers)
            if slots.setdefault(slot, attacks) != attacks:
                raise ValueError(f"the magic of slider {slider} is not a perfect hash")
            blockers = (blockers - mask) & mask
    return slots


def _slider_entry(slider: int, field: int) -> int:
    return (_blocker_mask(slider), _MAGICS[slider], 64 - _BITS[slider], _STARTS[slider])[field]


_MASK, _MAGIC, _SHIFT, _START = range(4)
_SLIDERS: Array[Array[Bitboard]] = table(Bitboard, (128, 4), _slider_entry)
_SLIDER_ATTACKS: Array[Bitboard] = table(
    Bitboard, (_STARTS[-1],), lambda slot: _slider_attacks().get(slot, 0)
)

PAWN_ATTACKS: Array[Array[Bitboard]] = table(
    Bitboard, (2, 64), lambda color, square: chess.BB_PAWN_ATTACKS[color == WHITE][square]
)
KNIGHT_ATTACKS: Array[Bitboard] = table(Bitboard, (64,), lambda at: chess.BB_KNIGHT_ATTACKS[at])
KING_ATTACKS: Array[Bitboard] = table(Bitboard, (64,), lambda at: chess.BB_KING_ATTACKS[at])
# What a slider would attack on an empty board.
BISHOP_RAYS: Array[Bitboard] = table(Bitboard, (64,), lambda at: _attacks_past(at, 0))
ROOK_RAYS: Array[Bitboard] = table(Bitboard, (64,), lambda at: _attacks_past(_ROOKS + at, 0))
# Both are empty for two squares that share no line. LINE runs from edge to edge.
BETWEEN: Array[Array[Bitboard]] = table(Bitboard, (64, 64), chess.between)
LINE: Array[Array[Bitboard]] = table(Bitboard, (64, 64), chess.ray)


@inline
def _slide(slider: int, occupied: Bitboard) -> Bitboard:
    entry = _SLIDERS[slider]
    slot = (occupied & entry[_MASK]) * entry[_MAGIC] >> entry[_SHIFT]
    return _SLIDER_ATTACKS[entry[_START] + slot]


@inline
def bishop_attacks(square: Square, occupied: Bitboard) -> Bitboard:
    return _slide(square, occupied)


@inline
def rook_attacks(square: Square, occupied: Bitboard) -> Bitboard:
    return _slide(_ROOKS + square, occupied)


@inline
def pawn_attacks(color: Color, pawns: Bitboard) -> Bitboard:
    return sideways(forward(color, pawns))


@inline
def piece_attacks(piece_type: PieceType, square: Square, occupied: Bitboard) -> Bitboard:
    """For any piece but a pawn."""
    if piece_type == KNIGHT:
        return KNIGHT_ATTACKS[square]
    if piece_type == BISHOP:
        return bishop_attacks(square, occupied)
    if piece_type == ROOK:
        return rook_attacks(square, occupied)
    if piece_type == QUEEN:
        return bishop_attacks(square, occupied) | rook_attacks(square, occupied)
    return KING_ATTACKS[square]
