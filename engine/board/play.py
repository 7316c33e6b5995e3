"""Making moves, and computing the keys and checkers of a position that was set up by hand."""

from engine.board.attacks import PAWN_ATTACKS
from engine.board.bitboards import EMPTY, NO_SQUARE, Bitboard, Square, bit, rank_mask, squares
from engine.board.moves import (
    CASTLING,
    EN_PASSANT,
    Move,
    castled_squares,
    is_promotion,
    kind_of,
    origin_of,
    promoted_type,
    target_of,
)
from engine.board.pieces import (
    BLACK,
    KING,
    NO_PIECE,
    PAWN,
    PIECE_COUNT,
    ROOK,
    Piece,
    color_of,
    make_piece,
    opponent,
    type_of,
)
from engine.board.position import Position, checks_and_pins, en_passant_is_legal, pieces
from engine.board.zobrist import (
    BLACK_TO_MOVE_KEY,
    CASTLING_KEYS,
    EN_PASSANT_KEYS,
    PIECE_KEYS,
    Key,
)
from engine.native import exported, inline, outline


@inline
def _toggle_keys(pos: Position, piece: Piece, key: Key) -> None:
    pos.key ^= key
    pos.pawn_key ^= key if type_of(piece) == PAWN else EMPTY


@inline
def _toggle(pos: Position, piece: Piece, where: Bitboard, key: Key) -> None:
    pos.by_type[type_of(piece)] ^= where
    pos.by_color[color_of(piece)] ^= where
    _toggle_keys(pos, piece, key)


@inline
def _put_piece(pos: Position, piece: Piece, square: Square) -> None:
    _toggle(pos, piece, bit(square), PIECE_KEYS[piece][square])
    pos.piece_on[square] = piece


@inline
def _remove_piece(pos: Position, piece: Piece, square: Square) -> None:
    _toggle(pos, piece, bit(square), PIECE_KEYS[piece][square])
    pos.piece_on[square] = NO_PIECE


@inline
def _toggle_castling(pos: Position, rooks: Bitboard) -> None:
    pos.castling_rooks ^= rooks
    for rook in squares(rooks):
        pos.key ^= CASTLING_KEYS[rook]


@inline
def _allow_en_passant(pos: Position, target: Square) -> None:
    """Set the en passant square, but only if an en passant capture is legal.

    If no capture is legal, the square must not change the key. Otherwise the same position would
    have a different key when it occurs again, and the repetition would be missed.
    """
    capturers = PAWN_ATTACKS[opponent(pos.side)][target] & pieces(pos, pos.side, PAWN)
    for origin in squares(capturers):
        if en_passant_is_legal(pos, origin, target):
            pos.en_passant = target
            pos.key ^= EN_PASSANT_KEYS[target]
            return


@inline
def _pass_turn(pos: Position) -> None:
    """Give the move to the other side, and compute its checkers and pinned pieces."""
    if pos.en_passant != NO_SQUARE:
        pos.key ^= EN_PASSANT_KEYS[pos.en_passant]
        pos.en_passant = NO_SQUARE
    pos.side = opponent(pos.side)
    pos.key ^= BLACK_TO_MOVE_KEY
    pos.checkers, pos.pinned = checks_and_pins(pos, pos.side)


@outline
def _castle(pos: Position, king_origin: Square, rook_origin: Square) -> None:
    # In Chess960 the king may land on the rook's square or the rook on the king's, so both pieces
    # are removed before either is placed.
    king, rook = make_piece(pos.side, KING), make_piece(pos.side, ROOK)
    king_target, rook_target = castled_squares(king_origin, rook_origin)
    _remove_piece(pos, king, king_origin)
    _remove_piece(pos, rook, rook_origin)
    _put_piece(pos, king, king_target)
    _put_piece(pos, rook, rook_target)


@inline
def _move_piece(pos: Position, piece: Piece, move: Move) -> None:
    origin, target = origin_of(move), target_of(move)
    victim_square = target ^ 8 if kind_of(move) == EN_PASSANT else target
    victim = pos.piece_on[victim_square]
    if victim != NO_PIECE:
        _remove_piece(pos, victim, victim_square)
    if (victim != NO_PIECE) | (type_of(piece) == PAWN):
        pos.halfmove_clock = pos.reversible_plies = 0
    _toggle(
        pos, piece, bit(origin) | bit(target), PIECE_KEYS[piece][origin] ^ PIECE_KEYS[piece][target]
    )
    pos.piece_on[origin], pos.piece_on[target] = NO_PIECE, piece
    if is_promotion(move):
        _remove_piece(pos, piece, target)
        _put_piece(pos, make_piece(pos.side, promoted_type(move)), target)


@inline
def make_move(pos: Position, move: Move) -> None:
    """Play a legal move in place."""
    origin, target = origin_of(move), target_of(move)
    piece = pos.piece_on[origin]
    pos.halfmove_clock += 1
    pos.reversible_plies += 1
    if kind_of(move) == CASTLING:
        _castle(pos, origin, target)
    else:
        _move_piece(pos, piece, move)
    touched = rank_mask(pos.side, 0) if type_of(piece) == KING else bit(origin)
    _toggle_castling(pos, pos.castling_rooks & (touched | bit(target)))
    _pass_turn(pos)
    if (type_of(piece) == PAWN) & (origin ^ target == 16):
        _allow_en_passant(pos, target ^ 8)


@inline
def make_null_move(pos: Position) -> None:
    pos.reversible_plies = 0
    _pass_turn(pos)


@inline
def likely_key_after(pos: Position, move: Move) -> Key:
    """Return the key after a move without making it, for prefetching the TT entry.

    The key is wrong if the move promotes, or involves castling rights or en passant.
    """
    piece, victim = pos.piece_on[origin_of(move)], pos.piece_on[target_of(move)]
    key = pos.key ^ BLACK_TO_MOVE_KEY
    key ^= PIECE_KEYS[piece][origin_of(move)] ^ PIECE_KEYS[piece][target_of(move)]
    return key ^ PIECE_KEYS[victim][target_of(move)]


@exported
def complete_position(pos: Position) -> None:
    """Compute the keys, mailbox, checkers and pins of a position that was set up by hand.

    The bitboards, castling rooks, side to move, en passant square and halfmove clock must be set.
    """
    rooks, en_passant = pos.castling_rooks, pos.en_passant
    pos.key = BLACK_TO_MOVE_KEY if pos.side == BLACK else EMPTY
    pos.pawn_key = pos.castling_rooks = EMPTY
    pos.en_passant, pos.reversible_plies = NO_SQUARE, 0
    for square in range(64):
        pos.piece_on[square] = NO_PIECE
    for piece in range(PIECE_COUNT):
        for square in squares(pieces(pos, color_of(piece), type_of(piece))):
            pos.piece_on[square] = piece
            _toggle_keys(pos, piece, PIECE_KEYS[piece][square])
    _toggle_castling(pos, rooks)
    pos.checkers, pos.pinned = checks_and_pins(pos, pos.side)
    if en_passant != NO_SQUARE:
        _allow_en_passant(pos, en_passant)
