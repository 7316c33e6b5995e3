"""Piece activity: mobility, outposts, open files and space. This file also builds attack maps."""

from engine.board.attacks import KING_ATTACKS, pawn_attacks, piece_attacks
from engine.board.bitboards import (
    CENTER,
    Bitboard,
    Square,
    all_ahead,
    eastward,
    forward,
    several,
    sideways,
    squares,
    squares_of_same_color,
    westward,
)
from engine.board.pieces import (
    BISHOP,
    BLACK,
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    Color,
    PieceType,
    opponent,
)
from engine.board.position import (
    Position,
    non_pawn_pieces,
    occupied_squares,
    pieces,
    straight_sliders,
)
from engine.board.sliders import bishop_attacks
from engine.evaluation import merged_terms, terms
from engine.evaluation.state import EvalState, add_feature, add_for_side, add_merged, defer_merged
from engine.evaluation.zones import HOME_CENTER, KING_ZONE, OUTPOST_RANKS
from engine.native import Array, bits_at, inline, popcount


@inline
def _fill_pawn_maps(cover: Array[Bitboard], pos: Position, us: Color) -> None:
    """Find the squares with a pawn ahead of them, and the holes and outposts for `us`.

    A hole is a square on ranks 4 to 6 that no enemy pawn can ever attack. An outpost is a hole that
    one of our pawns defends.
    """
    ours, them = pieces(pos, us, PAWN), opponent(us)
    cover[merged_terms.OWN_PAWN_AHEAD] = all_ahead(them, ours)
    cover[merged_terms.ENEMY_PAWN_AHEAD] = all_ahead(them, pieces(pos, them, PAWN))
    cover[merged_terms.HOLE] = OUTPOST_RANKS[us] & ~sideways(cover[merged_terms.ENEMY_PAWN_AHEAD])
    cover[merged_terms.OUTPOST] = cover[merged_terms.HOLE] & pawn_attacks(us, ours)


@inline
def map_pawn_and_king_attacks(state: EvalState, pos: Position, us: Color) -> None:
    """Start one side's attack maps with its pawns and king, and set its king zone."""
    ahead = forward(us, pieces(pos, us, PAWN))
    by_pawns, by_king = pawn_attacks(us, pieces(pos, us, PAWN)), KING_ATTACKS[state.king[us]]
    by_two_pawns = westward(ahead) & eastward(ahead)
    state.attacks_by[us][PAWN], state.attacks_by[us][KING] = by_pawns, by_king
    state.attacks[us] = by_pawns | by_king
    state.double_attacks[us] = by_two_pawns | by_pawns & by_king
    _fill_pawn_maps(state.pawn_maps[us], pos, us)
    state.king_zone[us] = KING_ZONE[state.king[us]] & ~by_two_pawns
    state.zone_attackers[us] = state.zone_hits[us] = 0


@inline
def _blocked_pawns(pos: Position, us: Color) -> Bitboard:
    return pieces(pos, us, PAWN) & forward(opponent(us), occupied_squares(pos))


@inline
def blockers_of(pos: Position, us: Color, piece_type: PieceType) -> Bitboard:
    """Return the pieces that block a slider's attacks.

    Bishops and rooks x-ray through queens of both colours, and rooks also through their own rooks.
    """
    if piece_type == BISHOP:
        return occupied_squares(pos) ^ pos.by_type[QUEEN]
    if piece_type == ROOK:
        return occupied_squares(pos) ^ pos.by_type[QUEEN] ^ pieces(pos, us, ROOK)
    return occupied_squares(pos)


@inline
def useful_squares(state: EvalState, pos: Position, us: Color) -> Bitboard:
    """Return the mobility area, which holds the squares that count for a piece's mobility.

    It excludes our king, our blocked pawns and the squares that enemy pawns attack.
    """
    return ~(state.attacks_by[opponent(us)][PAWN] | _blocked_pawns(pos, us) | pieces(pos, us, KING))


@inline
def _mobility_level(piece_type: PieceType, moves: int) -> int:
    """Scale a number of moves to the range 0 to 7, more coarsely for pieces with more moves."""
    if piece_type == KNIGHT:
        return min(moves, 7)
    return (moves + 2) >> 2 if piece_type == QUEEN else (moves + 1) >> 1


@inline
def _count_safe_moves(
    state: EvalState,
    pos: Position,
    us: Color,
    piece_type: PieceType,
    square: Square,
    attacks: Bitboard,
) -> None:
    """Count a piece's piece-square term and its safe mobility.

    A move is safe if no less valuable enemy piece attacks its target square.
    """
    by = state.attacks_by[opponent(us)]
    forbidden = pos.by_color[us] | by[PAWN]
    if piece_type >= ROOK:
        forbidden |= by[KNIGHT] | by[BISHOP]
    if piece_type == QUEEN:
        forbidden |= by[ROOK]
    level = _mobility_level(piece_type, popcount(attacks & ~forbidden))
    post = merged_terms.SQUARE_AND_MOBILITY[piece_type - KNIGHT, square ^ state.view[us], level]
    defer_merged(state, us, square, post)


@inline
def _has_special_feature(
    state: EvalState,
    pos: Position,
    us: Color,
    piece_type: PieceType,
    square: Square,
    attacks: Bitboard,
) -> bool:
    """Test for an evaluation feature that is different for each piece type.

    A knight has the feature if it can move to an outpost. A bishop has it if it attacks two centre
    squares on a long diagonal, with only pawns as blockers. A rook has it if it defends a rook or
    queen.
    """
    if piece_type == KNIGHT:
        return attacks & state.pawn_maps[us][merged_terms.OUTPOST] & ~pos.by_color[us] != 0
    if piece_type == BISHOP:
        return several(bishop_attacks(square, pos.by_type[PAWN]) & CENTER)
    return piece_type == ROOK and attacks & straight_sliders(pos) & pos.by_color[us] != 0


@inline
def _count_piece_features(
    state: EvalState,
    pos: Position,
    us: Color,
    piece_type: PieceType,
    square: Square,
    attacks: Bitboard,
) -> None:
    """Count a piece's attacks on the enemy king zone, its open file and its outpost."""
    hits = popcount(attacks & state.king_zone[opponent(us)])
    state.zone_attackers[us] += hits > 0
    state.zone_hits[us] += hits
    has_queen, kind = pieces(pos, us, QUEEN) != 0, piece_type - KNIGHT
    has_special = _has_special_feature(state, pos, us, piece_type, square, attacks)
    cover = bits_at(state.pawn_maps[us], square)
    add_merged(
        state, us, square, merged_terms.PIECE_FEATURES[has_queen, kind, hits, has_special, cover]
    )


@inline
def _count_bishop_and_pawns(state: EvalState, pos: Position, us: Color, bishop: Square) -> None:
    """Count the pawns on the bishop's square colour, which make it a good or bad bishop."""
    pawns = pos.by_type[PAWN] & squares_of_same_color(bishop)
    own, enemy = popcount(pawns & pos.by_color[us]), popcount(pawns & ~pos.by_color[us])
    blocked = popcount(pawns & _blocked_pawns(pos, us))
    add_merged(state, us, bishop, merged_terms.BISHOP_AND_PAWNS[own, blocked, enemy])


@inline
def _count_type(state: EvalState, pos: Position, us: Color, piece_type: PieceType) -> None:
    """Count the features of one side's pieces of one type, and add them to the attack maps."""
    state.attacks_by[us][piece_type] = 0
    kind = piece_type - KNIGHT
    for square in squares(pieces(pos, us, piece_type)):
        attacks = piece_attacks(piece_type, square, blockers_of(pos, us, piece_type))
        state.attacks_by[us][piece_type] |= attacks
        state.double_attacks[us] |= state.attacks[us] & attacks
        state.attacks[us] |= attacks
        mobility = popcount(attacks & useful_squares(state, pos, us))
        # `MOBILITY[kind, mobility]` would clamp `mobility` to the table's size. The table covers
        # every possible mobility, so `mobility` is added to the first cell's number instead, which
        # saves the time for the clamp.
        add_feature(state, us, square, terms.MOBILITY[kind, 0] + mobility)
        _count_safe_moves(state, pos, us, piece_type, square, attacks)
        _count_piece_features(state, pos, us, piece_type, square, attacks)
        if piece_type == BISHOP:
            _count_bishop_and_pawns(state, pos, us, square)


@inline
def _count_both_sides(state: EvalState, pos: Position, piece_type: PieceType) -> None:
    _count_type(state, pos, WHITE, piece_type)
    _count_type(state, pos, BLACK, piece_type)


@inline
def count_piece_activity(state: EvalState, pos: Position) -> None:
    """Count the features of all knights, bishops, rooks and queens.

    The piece types go in order of value, because a piece's safe mobility depends on the attacks of
    less valuable enemy pieces.
    """
    # Each call passes a constant type, so the compiler removes the tests on the type.
    _count_both_sides(state, pos, KNIGHT)
    _count_both_sides(state, pos, BISHOP)
    _count_both_sides(state, pos, ROOK)
    _count_both_sides(state, pos, QUEEN)


@inline
def firmly_held(state: EvalState, color: Color) -> Bitboard:
    """Return the squares that `color` controls firmly.

    Either its pawn attacks the square, or it attacks the square twice and the opponent does not.
    """
    outnumbering = state.double_attacks[color] & ~state.double_attacks[opponent(color)]
    return state.attacks_by[color][PAWN] | outnumbering


@inline
def count_space(state: EvalState, pos: Position, us: Color) -> None:
    """Count the safe central squares behind our pawns, and the enemy moves that we restrict."""
    them = opponent(us)
    behind_pawns = state.pawn_maps[us][merged_terms.OWN_PAWN_AHEAD]
    room = popcount(HOME_CENTER[us] & behind_pawns & ~state.attacks[them])
    add_for_side(state, us, terms.SPACE[popcount(non_pawn_pieces(pos, us))], room)
    contested = state.attacks[us] & state.attacks[them] & ~firmly_held(state, them)
    add_for_side(state, us, terms.RESTRICTED, popcount(contested))
