"""The legal move generator, which the search and perft share.

`_generate` is inlined into each public function at the end of the file. Each of these functions
passes constant options, so the compiler removes the branches that test the options.
"""

from engine.board.attacks import (
    BETWEEN,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    LINE,
    PAWN_ATTACKS,
    piece_attacks,
)
from engine.board.bitboards import (
    EMPTY,
    EVERYWHERE,
    FILE_A,
    FILE_H,
    NO_SQUARE,
    Bitboard,
    Square,
    bit,
    eastward,
    forward,
    pawn_step,
    rank_mask,
    several,
    squares,
    westward,
)
from engine.board.moves import (
    CASTLING,
    EN_PASSANT,
    NORMAL,
    Move,
    MoveList,
    castled_squares,
    encode_move,
    promotion_kind,
)
from engine.board.pieces import (
    BISHOP,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    Color,
    PieceType,
    opponent,
)
from engine.board.position import (
    Position,
    attackers_of,
    en_passant_is_legal,
    king_square,
    occupied_squares,
    pieces,
    threats_on,
)
from engine.native import (
    Record,
    Ref,
    compiled,
    has_fast_compress,
    inline,
    list_bits,
    local,
    lowest_bit,
    popcount,
    record,
)


@record
class _Request(Record):
    """The options of one run of the generator, and its output."""

    us: Color  # This is the side to move.
    noisy: bool  # Generate captures and promotions.
    quiet: bool
    count_only: bool  # Count the moves without listing them, for perft's last ply.
    out: Ref[MoveList]
    count: int


@inline
def _add(request: _Request, move: Move) -> None:
    if not request.count_only:
        request.out.moves[request.count] = move
    request.count += 1


@inline
def _add_all(request: _Request, targets: Bitboard, base: int, scale: int) -> None:
    """Add the encoded move `base + scale * target` for each square of `targets` (at most 32)."""
    if request.count_only:
        request.count += popcount(targets)
    elif has_fast_compress():  # This avoids a loop whose end is often mispredicted.
        list_bits(request.out.moves, request.count, targets, base, scale)
        request.count += popcount(targets)
    else:
        for target in squares(targets):
            _add(request, base + scale * target)


@inline
def _add_moves(request: _Request, origin: Square, targets: Bitboard) -> None:
    _add_all(request, targets, origin, encode_move(0, 1, NORMAL))


@inline
def _add_pawn_moves(request: _Request, step: int, targets: Bitboard) -> None:
    """Add a pawn move to each target, from the square `step` behind it."""
    _add_all(request, targets, -step, encode_move(1, 1, NORMAL))


@inline
def _add_promotions(request: _Request, step: int, targets: Bitboard) -> None:
    for target in squares(targets):
        for piece_type in range(QUEEN, PAWN, -1):
            _add(request, encode_move(target - step, target, promotion_kind(piece_type)))


@inline
def _pawn_moves(request: _Request, pos: Position, pawns: Bitboard, allowed: Bitboard) -> None:
    us, empty = request.us, ~occupied_squares(pos)
    step, last_rank, ahead = pawn_step(us), rank_mask(us, 7), forward(us, pawns)
    victims, pushes = pos.by_color[opponent(us)] & allowed, ahead & empty & ~last_rank
    if request.noisy:
        _add_pawn_moves(request, step - 1, westward(ahead & ~last_rank) & victims)
        _add_pawn_moves(request, step + 1, eastward(ahead & ~last_rank) & victims)
        if promoting := ahead & last_rank:
            _add_promotions(request, step - 1, westward(promoting) & victims)
            _add_promotions(request, step + 1, eastward(promoting) & victims)
            _add_promotions(request, step, promoting & empty & allowed)
    if request.quiet:
        double_pushes = forward(us, pushes & rank_mask(us, 2)) & empty
        _add_pawn_moves(request, step, pushes & allowed)
        _add_pawn_moves(request, 2 * step, double_pushes & allowed)


@inline
def _all_pawn_moves(request: _Request, pos: Position, king: Square, allowed: Bitboard) -> None:
    pawns = pieces(pos, request.us, PAWN)
    _pawn_moves(request, pos, pawns & ~pos.pinned, allowed)
    for origin in squares(pawns & pos.pinned):
        _pawn_moves(request, pos, bit(origin), allowed & LINE[king][origin])
    if request.noisy and pos.en_passant != NO_SQUARE:
        for origin in squares(PAWN_ATTACKS[opponent(request.us)][pos.en_passant] & pawns):
            if en_passant_is_legal(pos, origin, pos.en_passant):
                _add(request, encode_move(origin, pos.en_passant, EN_PASSANT))


@inline
def _slider_moves(
    request: _Request, pos: Position, like: PieceType, king: Square, targets: Bitboard
) -> None:
    """Add the diagonal (`like` is BISHOP) or straight (ROOK) moves, including the queens'."""
    sliders = pieces(pos, request.us, like) | pieces(pos, request.us, QUEEN)
    occupied = occupied_squares(pos)
    for origin in squares(sliders & ~pos.pinned):
        _add_moves(request, origin, piece_attacks(like, origin, occupied) & targets)
    for origin in squares(sliders & pos.pinned):
        along_pin = targets & LINE[king][origin]
        _add_moves(request, origin, piece_attacks(like, origin, occupied) & along_pin)


@inline
def _castling_moves(request: _Request, pos: Position, king: Square, threats: Bitboard) -> None:
    # In Chess960 the castling rook can be pinned along the back rank, and then it must not move.
    for rook in squares(pos.castling_rooks & pos.by_color[request.us] & ~pos.pinned):
        if BETWEEN[king][rook] & occupied_squares(pos):
            continue
        king_target, rook_target = castled_squares(king, rook)
        king_path = BETWEEN[king][king_target] | bit(king_target)
        rook_path = BETWEEN[rook][rook_target] | bit(rook_target)
        others = occupied_squares(pos) ^ bit(king) ^ bit(rook)
        if not ((king_path | rook_path) & others | king_path & threats):
            _add(request, encode_move(king, rook, CASTLING))


@inline
def is_safe_for_king(pos: Position, king: Square, target: Square) -> bool:
    attackers = attackers_of(pos, target, occupied_squares(pos) ^ bit(king))
    return not attackers & pos.by_color[opponent(pos.side)]


@inline
def check_remedies(pos: Position, king: Square) -> Bitboard:
    """Return the target squares that a check allows for pieces other than the king.

    In a single check, a move must capture or block the checking piece. In a double check no square
    is allowed. If there is no check, all squares are.
    """
    if not pos.checkers:
        return EVERYWHERE
    if several(pos.checkers):
        return EMPTY
    return pos.checkers | BETWEEN[king][lowest_bit(pos.checkers)]


@inline
def _generate(request: _Request, pos: Position, threats: Bitboard) -> None:
    """Generate the requested moves.

    `threats` holds the squares that the opponent attacks, and is read only if quiet moves are
    wanted. Without quiet moves, each of the king's few captures is tested for safety separately.
    """
    us, king = request.us, king_square(pos, request.us)
    wanted = pos.by_color[opponent(us)] if request.noisy else EMPTY
    wanted |= ~occupied_squares(pos) if request.quiet else EMPTY
    allowed = check_remedies(pos, king)
    _all_pawn_moves(request, pos, king, allowed)
    for origin in squares(pieces(pos, us, KNIGHT) & ~pos.pinned):
        _add_moves(request, origin, KNIGHT_ATTACKS[origin] & wanted & allowed)
    _slider_moves(request, pos, BISHOP, king, wanted & allowed)
    _slider_moves(request, pos, ROOK, king, wanted & allowed)
    if request.quiet:
        _add_moves(request, king, KING_ATTACKS[king] & wanted & ~threats)
        if not pos.checkers:
            _castling_moves(request, pos, king, threats)
    else:
        for target in squares(KING_ATTACKS[king] & wanted):
            if is_safe_for_king(pos, king, target):
                _add(request, encode_move(king, target, NORMAL))


@inline
def king_destinations(pos: Position, us: Color) -> Bitboard:
    """Return the squares that the king could step to or cross when castling."""
    ours = pos.by_color[us]
    zone = KING_ATTACKS[king_square(pos, us)] & ~ours
    if pos.castling_rooks & ours:
        zone |= rank_mask(us, 0) & ~(FILE_A | FILE_H) & (~ours | pos.castling_rooks)
    return zone


@inline
def _threats_to_king(pos: Position, us: Color) -> Bitboard:
    zone = king_destinations(pos, us)
    return threats_on(pos, opponent(us), zone) if zone else EMPTY


@inline
def _append(out: MoveList, pos: Position, noisy: bool, quiet: bool, threats: Bitboard) -> None:
    request = local(_Request)
    request.noisy, request.quiet, request.count_only = noisy, quiet, False
    request.us, request.out, request.count = pos.side, out, out.count
    _generate(request, pos, threats)
    out.count = request.count


@compiled
def append_noisy_moves(out: MoveList, pos: Position) -> None:
    _append(out, pos, noisy=True, quiet=False, threats=EMPTY)


@compiled
def append_quiet_moves(out: MoveList, pos: Position, threats: Bitboard) -> None:
    """Append the quiet moves to `out`. `threats` must be `threatened_squares(pos)`."""
    _append(out, pos, noisy=False, quiet=True, threats=threats)


@compiled
def list_legal_moves(out: MoveList, pos: Position) -> None:
    out.count = 0
    _append(out, pos, noisy=True, quiet=True, threats=_threats_to_king(pos, pos.side))


@inline
def count_moves_of(pos: Position, us: Color) -> int:
    """Count the legal moves. `us` is the side to move, which perft passes as a constant."""
    request = local(_Request)
    request.noisy = request.quiet = request.count_only = True
    request.us, request.count = us, 0
    _generate(request, pos, _threats_to_king(pos, us))
    return request.count


@inline
def count_blockable_moves(pos: Position, us: Color) -> int:
    """Count the moves of pawns and sliders for a side that is not in check.

    These are the only moves that an enemy piece can block. Their number depends on which squares
    the enemy occupies, but not on which squares it attacks.
    """
    request, king, open_squares = local(_Request), king_square(pos, us), ~pos.by_color[us]
    request.noisy = request.quiet = request.count_only = True
    request.us, request.count = us, 0
    _all_pawn_moves(request, pos, king, EVERYWHERE)
    _slider_moves(request, pos, BISHOP, king, open_squares)
    _slider_moves(request, pos, ROOK, king, open_squares)
    return request.count


@compiled
def count_legal_moves(pos: Position) -> int:
    return count_moves_of(pos, pos.side)
