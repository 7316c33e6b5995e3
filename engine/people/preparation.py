"""The features of what a move prepares for the next turn, and of what it prevents."""

from engine.board.attacks import pawn_attacks, piece_attacks
from engine.board.bitboards import (
    Square,
    all_ahead,
    contains,
    forward,
    rank_mask,
    sideways,
    squares,
)
from engine.board.pieces import BISHOP, KING, KNIGHT, PAWN, Color, opponent, type_of
from engine.board.position import Position, king_square, occupied_squares, pieces
from engine.native import inline, outline, popcount
from engine.people import features as f
from engine.people.attack_maps import AttackMaps, danger_of
from engine.people.choice import Candidate, Choice, add, position_of


@inline
def _add_next_attacks(choice: Choice, move: Candidate) -> None:
    after, them = move.after, move.after.side
    occupied = occupied_squares(after)
    reach = move.new_attacks & ~occupied & ~move.maps.once[them]
    old_reach = move.old_attacks & ~occupied & ~choice.maps.once[them]
    weak = after.by_color[them] & ~move.maps.by_type[them][PAWN] & ~move.new_attacks
    for square in squares(weak):
        if (approaches := piece_attacks(move.mover, square, occupied)) & reach:
            piece, was_there = after.piece_on[square], int(approaches & old_reach != 0)
            danger = danger_of(move.maps, piece, square)
            add(choice, f.PREPARES[move.mover, type_of(piece), danger, was_there])


@outline
def _safe_checks(pos: Position, maps: AttackMaps, color: Color, piece_type: int) -> int:
    checks = piece_attacks(piece_type, king_square(pos, opponent(color)), occupied_squares(pos))
    unsafe = maps.once[opponent(color)] | pos.by_color[color]
    return popcount(checks & maps.by_type[color][piece_type] & ~unsafe)


@outline
def _pawn_threat(pos: Position, them: Color, square: Square) -> int:
    """Return 0 if a pawn can attack the square next move, 1 if one can later, and otherwise 2."""
    pawns, empty = pieces(pos, them, PAWN), ~occupied_squares(pos)
    pushed = forward(them, pawns) & empty & ~rank_mask(them, 7)
    pushed |= forward(them, pushed & rank_mask(them, 2)) & empty
    if contains(pawn_attacks(them, pushed), square):
        return 0
    return 1 if contains(sideways(all_ahead(them, pawns)), square) else 2


@outline
def add_preparation(choice: Choice, move: Candidate) -> None:
    pos, after, mover = position_of(choice), move.after, move.mover
    us, them = pos.side, after.side
    if PAWN < mover < KING and move.is_safe:
        _add_next_attacks(choice, move)
    old, new = _pawn_threat(pos, them, move.origin), _pawn_threat(after, them, move.target)
    has_pawn_guard = int(contains(move.maps.by_type[us][PAWN], move.target))
    add(choice, f.CHASEABLE[mover, old, new, has_pawn_guard])
    for side in range(2):
        color = us ^ side
        for piece_type in range(KNIGHT, KING):
            old = _safe_checks(pos, choice.maps, color, piece_type)
            if old != (new := _safe_checks(after, move.maps, color, piece_type)):
                add(choice, f.SAFE_CHECKS[side, piece_type, old, new])
            change = popcount(move.maps.by_type[color][piece_type])
            change -= popcount(choice.maps.by_type[color][piece_type])
            if change and piece_type >= BISHOP and (side or piece_type != mover):
                add(choice, f.FREES[2 * piece_type + side, change + 7, int(mover == PAWN)])
