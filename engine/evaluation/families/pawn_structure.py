"""Features of the whole pawn structure and the kings. Their sum goes into the pawn cache."""

from engine.board.attacks import pawn_attacks
from engine.board.bitboards import (
    DISTANCE,
    NO_SQUARE,
    RANK_1,
    Bitboard,
    file_mask,
    file_of,
    rank_of,
    squares,
)
from engine.board.pieces import PAWN, WHITE, Color, opponent
from engine.board.position import Position, pieces
from engine.evaluation import terms
from engine.evaluation.orientation import view_of
from engine.evaluation.state import EvalState, add_for_side, defer_feature
from engine.native import Array, UInt8, highest_bit, inline, lowest_bit, table, uint64

_FAR = 7
_SHIELD_RANKS = terms.PAWN_SHIELD.shape[-1]
_LAST_RANK = uint64(RANK_1 << 56)


def _files_in_view(is_mirrored: int, files: int) -> int:
    """Reverse an 8-bit set of files if the board is mirrored to put our king on files e to h."""
    return int(f"{files:08b}"[::-1], 2) if is_mirrored else files


_FILES_IN_VIEW: Array[Array[UInt8]] = table(UInt8, (2, 256), _files_in_view)


@inline
def rearmost_rank(us: Color, pawns: Bitboard) -> int:
    """Return the relative rank of the pawn nearest to our back rank, or 0 if there is none."""
    # A bit scan is undefined for an empty bitboard. So the squares of the promotion rank, where no
    # pawn can stand, are added to `pawns` before the scan. This needs no branch.
    if us == WHITE:
        rank = rank_of(lowest_bit(pawns | _LAST_RANK))
    else:
        rank = 7 - rank_of(highest_bit(pawns | RANK_1))
    return rank if pawns else 0


@inline
def best_passer_rank(state: EvalState, pos: Position, us: Color) -> int:
    """Return the relative rank of our most advanced passed pawn, or 0 if there is none."""
    passers = state.passed_pawns & pos.by_color[us]
    if us == WHITE:
        return rank_of(highest_bit(passers | RANK_1))
    return 7 - rank_of(lowest_bit(passers | _LAST_RANK))


@inline
def _files_of(pawns: Bitboard) -> Bitboard:
    """Return an 8-bit set of the files that hold one of `pawns`."""
    pawns |= pawns >> 32
    pawns |= pawns >> 16
    return (pawns | pawns >> 8) & RANK_1


@inline
def files_spanned(pawns: Bitboard) -> int:
    """Return the distance in files between the leftmost and the rightmost pawn."""
    files = _files_of(pawns)
    return highest_bit(files) - lowest_bit(files) if files else 0


@inline
def _count_files(state: EvalState, pos: Position, us: Color) -> None:
    ours, theirs = pieces(pos, us, PAWN), pieces(pos, opponent(us), PAWN)
    in_view = _FILES_IN_VIEW[state.view[us] & 1]
    defer_feature(state, us, NO_SQUARE, terms.PAWN_FILES[0, in_view[_files_of(ours)]])
    defer_feature(state, us, NO_SQUARE, terms.PAWN_FILES[1, in_view[_files_of(ours | theirs)]])


@inline
def _shield_rank(state: EvalState, pos: Position, us: Color, file: int) -> int:
    """Return the rank of our rearmost pawn on a file, or 0 if it is missing or too advanced."""
    view = view_of(us, state.king[us])
    rank = rearmost_rank(us, pieces(pos, us, PAWN) & file_mask(file ^ view))
    return rank if rank < _SHIELD_RANKS else 0


@inline
def _count_shield(state: EvalState, pos: Position, us: Color) -> None:
    """Count the pawn shield in front of our king.

    The files are mirrored to put the king on files e to h. This is done even for a textbook
    evaluation (`PLAIN` mode), which mirrors no other term.
    """
    king_file = file_of(state.king[us] ^ view_of(us, state.king[us]))
    file = min(king_file, 6)
    inner, outer = _shield_rank(state, pos, us, file - 1), _shield_rank(state, pos, us, file + 1)
    slot = terms.PAWN_SHIELD[king_file - 4, inner, _shield_rank(state, pos, us, file), outer]
    defer_feature(state, us, state.king[us], slot)


@inline
def _count_race(state: EvalState, pos: Position, us: Color) -> None:
    apart = files_spanned(state.passed_pawns & pos.by_color[us])
    ours, theirs = best_passer_rank(state, pos, us), best_passer_rank(state, pos, opponent(us))
    add_for_side(state, us, terms.PASSED_RACE[ours, theirs, apart], 1)


@inline
def _count_pawn_distances(state: EvalState, pos: Position, us: Color) -> None:
    """Count both kings' distances to the nearest enemy pawn that no pawn defends.

    The feature also includes our king's distance to our own nearest pawn.
    """
    them, theirs = opponent(us), pieces(pos, opponent(us), PAWN)
    to_our_king, to_their_king = DISTANCE[state.king[us]], DISTANCE[state.king[them]]
    # `way` encodes both kings' distances to a pawn in one number. Its minimum selects the pawn
    # nearest to our king. A tie goes to the pawn that is farthest from the enemy king.
    way, own = 8 * _FAR + _FAR, _FAR
    for square in squares(theirs & ~pawn_attacks(them, theirs)):
        way = min(way, 8 * to_our_king[square] + _FAR - to_their_king[square])
    for square in squares(pieces(pos, us, PAWN)):
        own = min(own, to_our_king[square])
    defer_feature(state, us, state.king[us], terms.PAWN_HUNT[way >> 3, _FAR - (way & 7), own])


@inline
def count_structure(state: EvalState, pos: Position, us: Color) -> None:
    """Count the features of the whole structure. Both sides' passed pawns must be known."""
    _count_files(state, pos, us)
    _count_shield(state, pos, us)
    _count_race(state, pos, us)
    _count_pawn_distances(state, pos, us)
