"""The features of how a move relates to the squares and positions of the last few moves.

People look at the squares where the last moves were made. A person who overlooked a move on earlier
turns tends to overlook it again. So a move that has long been possible is less likely to be played
than a move that has just become possible.
"""

from engine.board.attacks import BETWEEN
from engine.board.bitboards import Square, relative_square
from engine.board.moves import EN_PASSANT, kind_of, origin_of, target_of
from engine.board.pieces import PAWN, make_piece, type_of
from engine.board.position import captured_type, moved_piece, occupied_squares
from engine.native import inline, outline
from engine.people import features as f
from engine.people.attack_maps import danger_of
from engine.people.buckets import offset
from engine.people.choice import Candidate, Choice, add, add_plain, position_of
from engine.people.recent import goes_back, moves_since_arrival

_UNKNOWN_TURNS = 3


@outline
def add_origin_attention(choice: Choice, origin: Square) -> None:
    pos, recent = position_of(choice), choice.recent
    us, mover = pos.side, type_of(pos.piece_on[origin])
    for back in range(min(recent.count, f.PAST_MOVES)):
        start, end = origin_of(recent.moves[back]), target_of(recent.moves[back])
        add(choice, f.ORIGIN_FROM_RECENT[mover, 2 * back, offset(us, origin, start)])
        add(choice, f.ORIGIN_FROM_RECENT[mover, 2 * back + 1, offset(us, origin, end)])
        if back < 2:
            piece = moved_piece(recent.positions[back + 1], recent.moves[back]) ^ us
            seen = relative_square(us, origin)
            add_plain(choice, f.ORIGIN_AFTER_MOVE[mover, seen, piece, relative_square(us, end)])


@inline
def _add_recent_squares(choice: Choice, move: Candidate) -> None:
    recent, us, mover, target = choice.recent, position_of(choice).side, move.mover, move.target
    for back in range(min(recent.count, f.PAST_MOVES)):
        start, end = origin_of(recent.moves[back]), target_of(recent.moves[back])
        add(choice, f.TARGET_FROM_RECENT[mover, 2 * back, offset(us, target, start)])
        add(choice, f.TARGET_FROM_RECENT[mover, 2 * back + 1, offset(us, target, end)])
        if back < 3:
            earlier = type_of(moved_piece(recent.positions[back + 1], recent.moves[back]))
            seen, seen_end = relative_square(us, target), relative_square(us, end)
            add_plain(choice, f.TARGET_AFTER_MOVE[back, mover, seen, earlier, seen_end])


@inline
def _turns_available(choice: Choice, move: Candidate) -> int:
    """Count the consecutive earlier turns in which this move or capture was already possible."""
    pos, recent = position_of(choice), choice.recent
    if kind_of(move.move) == EN_PASSANT:
        return 0
    # For castling, the path runs from the king to the rook.
    path, turns = BETWEEN[move.origin][target_of(move.move)], 0
    while turns < recent.count // 2:
        then = recent.positions[2 * turns + 2]
        if (
            then.piece_on[move.origin] != pos.piece_on[move.origin]
            or then.piece_on[move.target] != pos.piece_on[move.target]
            or path & occupied_squares(then)
        ):
            break
        turns += 1
    return turns


@outline
def add_attention(choice: Choice, move: Candidate) -> None:
    pos, recent = position_of(choice), choice.recent
    _add_recent_squares(choice, move)
    age, turns = moves_since_arrival(recent, move.origin), _turns_available(choice, move)
    add(choice, f.WAITING[turns, move.mover, move.kind, move.is_safe])
    turns = min(turns, 2) if recent.count >= 2 else _UNKNOWN_TURNS
    there = make_piece(pos.side ^ move.captures, move.victim if move.captures else move.mover)
    danger = danger_of(choice.last_turn_maps, there, move.target)
    add(choice, f.NOVELTY[turns, danger, move.exchange, move.kind, int(move.mover == PAWN)])
    if goes_back(recent, move.move):
        add(choice, f.RETURN[move.mover, age, move.old_danger])
    if move.captures and recent.count > 0 and target_of(recent.moves[0]) == move.target:
        taken = captured_type(recent.positions[1], recent.moves[0])
        add(choice, f.RECAPTURE[taken, move.victim, move.mover, move.exchange])
    repetitions = 0
    for back in range(3, recent.count + 1, 2):
        repetitions += recent.positions[back].key == move.after.key
    if repetitions:
        add(choice, f.REPETITION[repetitions, move.kind])
