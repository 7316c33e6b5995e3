"""The features of each single pawn. They depend only on pawns and kings, so they are cached."""

from engine.board.attacks import PAWN_ATTACKS
from engine.board.bitboards import (
    Square,
    bit,
    contains,
    file_mask,
    pawn_step,
    sideways,
    squares,
)
from engine.board.pieces import PAWN, Color, opponent
from engine.board.position import Position, pieces
from engine.evaluation import merged_terms
from engine.evaluation.families.passed_pawns import count_passer_and_kings
from engine.evaluation.state import EvalState, defer_merged
from engine.evaluation.zones import FILE_AHEAD, NEIGHBOUR_FILES_AHEAD
from engine.native import inline, popcount


@inline
def _support(pos: Position, us: Color, square: Square) -> int:
    """Return how well other pawns support this one, as an index of `merged_terms.SUPPORT`."""
    ours = pieces(pos, us, PAWN)
    links = (PAWN_ATTACKS[opponent(us)][square] & ours != 0) + 2 * contains(sideways(ours), square)
    neighbours = ours & sideways(file_mask(square))
    weakness = (neighbours != 0) + (neighbours & ~NEIGHBOUR_FILES_AHEAD[us][square] != 0)
    # `weakness` is 0 for an isolated pawn, 1 for a backward pawn and 2 otherwise. `links` is 1 if a
    # pawn defends this one, 2 if a pawn stands beside it, and 3 for both. If `links` is not zero
    # then `weakness` is 2, so connected pawns get the indices 3 to 5.
    return weakness + links


@inline
def _is_candidate(pos: Position, us: Color, square: Square) -> bool:
    """Test whether a pawn with no enemy pawn ahead on its file is a candidate passed pawn.

    Only the two adjacent files matter. Our pawns there that are level with this pawn or behind it
    must be at least as many as the enemy pawns there that are ahead of it.
    """
    guards = pieces(pos, opponent(us), PAWN) & NEIGHBOUR_FILES_AHEAD[us][square]
    level_or_behind = NEIGHBOUR_FILES_AHEAD[opponent(us)][square + pawn_step(us)]
    return popcount(pieces(pos, us, PAWN) & level_or_behind) >= popcount(guards)


@inline
def _path_ahead(pos: Position, us: Color, square: Square) -> int:
    """Return how enemy pawns hinder this one, as an index of `merged_terms.PAWN_PATH`."""
    theirs = pieces(pos, opponent(us), PAWN)
    opposed = merged_terms.OPPOSED + contains(theirs, square + pawn_step(us))
    guarded = merged_terms.GUARDED - _is_candidate(pos, us, square)
    unopposed = guarded * (NEIGHBOUR_FILES_AHEAD[us][square] & theirs != 0)
    return max(unopposed, opposed * (FILE_AHEAD[us][square] & theirs != 0))


@inline
def count_pawns(state: EvalState, pos: Position, us: Color) -> None:
    """Count each pawn's features, and add the passed pawns to `state.passed_pawns`.

    The pawns are classified by arithmetic, because branches here would often be mispredicted.
    """
    ours = pieces(pos, us, PAWN)
    for square in squares(ours):
        support, path = _support(pos, us, square), _path_ahead(pos, us, square)
        is_doubled = FILE_AHEAD[us][square] & ours != 0
        row = merged_terms.PAWN_FEATURES[is_doubled, path, support, square ^ state.view[us]]
        defer_merged(state, us, square, row)
        if path + is_doubled == merged_terms.FREE:
            state.passed_pawns |= bit(square)
            count_passer_and_kings(state, us, square, connected=support >= merged_terms.SUPPORTED)
