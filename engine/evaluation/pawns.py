"""Pawn structure. It depends on pawns and kings alone, so its sum can be cached."""

from engine.board.attacks import PAWN_ATTACKS
from engine.board.bitboards import (
    Square,
    bit,
    contains,
    edge_distance,
    file_mask,
    file_of,
    forward,
    pawn_step,
    relative_rank,
    sideways,
    squares,
)
from engine.board.pieces import PAWN, Color, opponent
from engine.board.position import Position, pieces
from engine.evaluation import terms
from engine.evaluation.passers import count_passer_and_kings
from engine.evaluation.placement import place
from engine.evaluation.tally import Tally, credit
from engine.evaluation.zones import FILE_AHEAD, NEIGHBOUR_FILES_AHEAD
from engine.native import inline, popcount

_ISOLATED, _BACKWARD, _OVEREXTENDED = range(3)


@inline
def _weakness(pos: Position, us: Color, square: Square) -> int:
    """For a pawn with no neighbour beside it or defending it."""
    neighbours = pieces(pos, us, PAWN) & sideways(file_mask(square))
    if not neighbours:
        return _ISOLATED
    return _OVEREXTENDED if neighbours & ~NEIGHBOUR_FILES_AHEAD[us][square] else _BACKWARD


@inline
def _is_candidate(pos: Position, us: Color, square: Square) -> bool:
    """For a pawn on an open file: it has a helper for each pawn that guards its path."""
    guards = pieces(pos, opponent(us), PAWN) & NEIGHBOUR_FILES_AHEAD[us][square]
    level_or_behind = NEIGHBOUR_FILES_AHEAD[opponent(us)][square + pawn_step(us)]
    return popcount(pieces(pos, us, PAWN) & level_or_behind) >= popcount(guards)


@inline
def _count_pawn(tally: Tally, pos: Position, us: Color, square: Square) -> None:
    ours, theirs = pieces(pos, us, PAWN), pieces(pos, opponent(us), PAWN)
    rank, file_pair = relative_rank(us, square), edge_distance(file_of(square))
    opposed = FILE_AHEAD[us][square] & theirs != 0
    supported = PAWN_ATTACKS[opponent(us)][square] & ours != 0
    links = supported + 2 * contains(sideways(ours), square)
    company = (ours & sideways(file_mask(square)) != 0) + min(links, 2)
    resistance = opposed + (opposed | (NEIGHBOUR_FILES_AHEAD[us][square] & theirs != 0))
    credit(tally, us, square, terms.PAWN_STANDING[square ^ tally.view[us], company, resistance])
    if links:
        credit(tally, us, square, terms.CONNECTED[links - 1, opposed, rank])
    else:
        credit(tally, us, square, terms.WEAK_PAWN[_weakness(pos, us, square), opposed, file_pair])
    if FILE_AHEAD[us][square] & ours:
        isolated = not ours & sideways(file_mask(square))
        credit(tally, us, square, terms.DOUBLED[isolated, file_pair])
    elif opposed:
        if forward(us, bit(square)) & theirs:
            credit(tally, us, square, terms.BLOCKED_PAWN[rank])
    elif not NEIGHBOUR_FILES_AHEAD[us][square] & theirs:
        tally.passed_pawns |= bit(square)
        count_passer_and_kings(tally, us, square, connected=links != 0)
    elif _is_candidate(pos, us, square):
        credit(tally, us, square, terms.CANDIDATE[rank])


@inline
def count_pawns(tally: Tally, pos: Position, us: Color) -> None:
    for square in squares(pieces(pos, us, PAWN)):
        place(tally, pos, us, PAWN, square)
        _count_pawn(tally, pos, us, square)
