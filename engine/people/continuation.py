"""The features of how a move works with, or against, the pieces that moved in the last four plies.

People follow up their own last moves, and react to what the opponent's last moves have changed.
"""

from engine.board.attacks import BETWEEN
from engine.board.bitboards import DISTANCE, EMPTY, bit, contains, squares
from engine.board.moves import origin_of, target_of
from engine.board.pieces import NO_PIECE_TYPE, type_of
from engine.board.position import captured_type, moved_piece, occupied_squares
from engine.native import clear, inline, outline, popcount
from engine.people import features as f
from engine.people.attack_maps import HANGING, attacks_of, danger_of
from engine.people.buckets import offset
from engine.people.choice import Candidate, Choice, add, add_plain, position_of


@outline
def recall_past_moves(choice: Choice) -> None:
    recent, pos = choice.recent, position_of(choice)
    clear(choice.past_moves)
    for back in range(min(recent.count, f.PAST_MOVES)):
        past, then, move = choice.past_moves[back], recent.positions[back + 1], recent.moves[back]
        piece, past.origin, past.target = moved_piece(then, move), origin_of(move), target_of(move)
        captures = int(captured_type(then, move) != NO_PIECE_TYPE)
        past.mover = type_of(piece)
        past.kind = captures + 2 * int(recent.positions[back].checkers != EMPTY)
        if pos.piece_on[past.target] == piece:
            past.old_attacks = attacks_of(piece, past.origin, occupied_squares(then))
            past.new_attacks = attacks_of(piece, past.target, occupied_squares(pos))


@inline
def _add_same_piece(choice: Choice, move: Candidate, back: int) -> None:
    past, us = choice.past_moves[back], position_of(choice).side
    first, second = offset(us, past.target, past.origin), offset(us, move.target, move.origin)
    add_plain(choice, f.MANOEUVRE[move.mover, first, second])
    was_in_reach = int(contains(past.old_attacks, move.target))
    flees = int(move.old_danger >= HANGING)
    add(choice, f.MOVES_AGAIN[back // 2, move.mover, past.kind, move.kind, was_in_reach, flees])


@inline
def _add_other_piece(choice: Choice, move: Candidate, back: int) -> None:
    past, after, us = choice.past_moves[back], move.after, position_of(choice).side
    fresh, occupied = move.new_attacks & ~move.old_attacks, occupied_squares(after)
    covers_target = int(contains(past.new_attacks, move.target))
    # `shared` holds the pieces that the earlier mover attacks and that this move newly reaches.
    # They are our own pieces if `back` is even, because the opponent made that move.
    shared = past.new_attacks & fresh & after.by_color[us ^ back & 1]
    relation = covers_target + 2 * int(contains(past.new_attacks, move.origin))
    relation += 4 * int(contains(fresh, past.target)) + 8 * int(shared != EMPTY)
    if relation:
        add(choice, f.PAST_PIECE[back, past.mover, move.mover, relation, move.captures])
    if cover := int(contains(past.old_attacks, move.target)) + 2 * covers_target:
        add(choice, f.PAST_COVER[back, move.mover, move.victim, cover - 1, move.is_safe])
    for square in squares(fresh & (past.old_attacks ^ past.new_attacks) & occupied):
        piece, is_gained = after.piece_on[square], int(contains(past.new_attacks, square))
        danger = danger_of(choice.maps, piece, square)
        add(choice, f.PAST_CONTACT[back, piece ^ us, is_gained, danger])
    contested = popcount(fresh & past.new_attacks & ~past.old_attacks & ~occupied)
    add(choice, f.PAST_SQUARES[back, move.mover, contested, move.captures])


@outline
def add_continuation(choice: Choice, move: Candidate) -> None:
    pasts, us, mover = choice.past_moves, position_of(choice).side, move.mover
    path = BETWEEN[move.origin][move.target] | bit(move.target)
    has_arrived = False
    for back in range(min(choice.recent.count, f.PAST_MOVES)):
        past = pasts[back]
        place = offset(us, move.target, past.target)
        add_plain(choice, f.PAST_OFFSET[back, past.mover, mover, move.captures, place])
        if contains(path, past.origin):
            replaces = int(move.target == past.origin)
            add(choice, f.OPENED_LINE[back, mover, past.mover, move.captures, replaces])
        if back < 2:
            old, new = DISTANCE[move.origin][past.target], DISTANCE[move.target][past.target]
            add(choice, f.PAST_DISTANCE[back, old, new, move.kind, int(past.kind != 0)])
        # Only the latest move to the mover's square was made by the mover.
        if past.target == move.origin and not has_arrived:
            _add_same_piece(choice, move, back)
            has_arrived = True
        else:
            _add_other_piece(choice, move, back)
    if choice.recent.count >= 2:
        last, own_last, own_second_last = pasts[0].kind, pasts[1].kind, pasts[3].kind
        add(choice, f.FORCING_RUN[move.kind, move.exchange, last, own_last, own_second_last])
