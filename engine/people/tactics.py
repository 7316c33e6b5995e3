"""The features of what a move captures, attacks, defends and leaves in danger."""

from engine.board.attacks import BETWEEN, KING_ATTACKS, LINE
from engine.board.bitboards import DISTANCE, Square, bit, contains, squares
from engine.board.movegen import count_legal_moves
from engine.board.pieces import BISHOP, KING, PAWN, QUEEN, opponent, type_of
from engine.board.position import (
    attackers_of,
    diagonal_sliders,
    king_square,
    occupied_squares,
    straight_sliders,
)
from engine.native import inline, lowest_bit, outline, popcount
from engine.people import features as f
from engine.people.attack_maps import attacks_of, danger_of, greatest_type, least_type
from engine.people.buckets import direction_of
from engine.people.choice import Candidate, Choice, add, position_of
from engine.people.recent import moves_since_arrival


@outline
def add_safety(choice: Choice, move: Candidate) -> None:
    """Add the features of the exchange on the target square, and of the pieces left in danger."""
    pos, after, mover = position_of(choice), move.after, move.mover
    us, them = pos.side, after.side
    add(choice, f.EXCHANGE[mover, move.victim, move.exchange, move.checks])
    add(choice, f.DANGER[mover, move.old_danger, move.new_danger, move.kind])
    if move.captures:
        victim_threatens = attacks_of(2 * move.victim + them, move.target, occupied_squares(pos))
        relieves = int(victim_threatens & choice.maps.in_danger[us] != 0)
        add(choice, f.CAPTURE[mover, move.victim, move.new_danger, relieves])
    touching = attackers_of(after, move.target, occupied_squares(after))
    attackers = touching & after.by_color[them]
    least, defenders = least_type(after, attackers), popcount(touching ^ attackers)
    add(choice, f.TARGET_ATTACKERS[mover, least, popcount(attackers), defenders])
    if attackers and not move.is_safe:
        attacker = lowest_bit(attackers & after.by_type[least])
        direction = direction_of(us, move.target, attacker)
        age = moves_since_arrival(choice.recent, attacker)
        add(choice, f.AMBUSH[least, DISTANCE[attacker][move.target], direction, age])
    was_hanging = greatest_type(pos, choice.maps.in_danger[us])
    is_hanging = greatest_type(after, move.maps.in_danger[us])
    add(choice, f.LEFT_HANGING[was_hanging, is_hanging, move.victim, move.checks])
    prey = move.maps.in_danger[them]
    add(choice, f.THREATENED[is_hanging, greatest_type(after, prey), popcount(prey), move.kind])


@inline
def _add_new_attack(choice: Choice, move: Candidate, square: Square) -> None:
    piece, them = move.after.piece_on[square], move.after.side
    victim, is_prey = type_of(piece), int(contains(move.maps.in_danger[them], square))
    loss = (move.loss + 49) // 50
    add(choice, f.ATTACK_BY_LOSS[victim, move.captures, move.is_safe, is_prey, loss])
    is_pinned = int(contains(move.after.pinned, square))
    danger = danger_of(choice.maps, piece, square)
    has_pawn_guard = int(contains(move.maps.by_type[them][PAWN], square))
    add(choice, f.ADDS_PRESSURE[move.mover, victim, is_pinned, danger, has_pawn_guard])


@outline
def add_contacts(choice: Choice, move: Candidate) -> None:
    """Add a feature for each piece that the mover attacks or defends, or whose danger changes."""
    after, us = move.after, position_of(choice).side
    for square in squares(move.new_attacks & after.by_color[after.side]):
        piece, is_new = after.piece_on[square], int(not contains(move.old_attacks, square))
        danger = danger_of(move.maps, piece, square)
        add(choice, f.ATTACKS[move.mover, type_of(piece), danger, is_new, move.is_safe])
        if is_new:
            _add_new_attack(choice, move, square)
    for square in squares(move.new_attacks & after.by_color[us]):
        piece, is_new = after.piece_on[square], int(not contains(move.old_attacks, square))
        danger = danger_of(choice.maps, piece, square)
        add(choice, f.DEFENDS[move.mover, type_of(piece), danger, is_new])
    left = move.old_attacks & ~move.new_attacks & ~bit(move.target)
    for square in squares(left & occupied_squares(after)):
        piece = after.piece_on[square]
        add(choice, f.ABANDONS[move.mover, piece ^ us, danger_of(move.maps, piece, square)])
    attacked = choice.maps.once[us] | move.maps.once[us]
    exposed = choice.maps.once[after.side] | move.maps.once[after.side]
    contested = attacked & after.by_color[after.side] | exposed & after.by_color[us]
    for square in squares(contested & ~bit(move.target) & ~after.by_type[KING]):
        piece = after.piece_on[square]
        old, new = danger_of(choice.maps, piece, square), danger_of(move.maps, piece, square)
        if old != new or contains(move.maps.in_danger[us], square):
            is_fresh = int(danger_of(choice.earlier_maps, piece, square) != old)
            add(choice, f.DANGER_CHANGE[piece ^ us, old, new, is_fresh])


@inline
def _add_uncovered(choice: Choice, move: Candidate) -> None:
    """Add a feature for each piece that an own slider now reaches through the vacated square."""
    pos, after = position_of(choice), move.after
    before, occupied = occupied_squares(pos), occupied_squares(after)
    sliders = (diagonal_sliders(pos) | straight_sliders(pos)) & pos.by_color[pos.side]
    for slider in squares(attackers_of(pos, move.origin, before) & sliders):
        piece = pos.piece_on[slider]
        opened = attacks_of(piece, slider, occupied) & ~attacks_of(piece, slider, before)
        for square in squares(opened & occupied):
            other, is_mover = after.piece_on[square], int(square == move.target)
            danger = danger_of(move.maps, other, square)
            add(choice, f.UNCOVERS[type_of(piece), other ^ pos.side, danger, is_mover])


@outline
def add_lines(choice: Choice, move: Candidate) -> None:
    """Add the discovered attacks of the move, and the pins, skewers and batteries of its piece."""
    pos, after, target = position_of(choice), move.after, move.target
    _add_uncovered(choice, move)
    if not BISHOP <= move.mover <= QUEEN:
        return
    us, occupied = pos.side, occupied_squares(after)
    fronts = move.new_attacks & occupied
    for back in squares(
        attacks_of(2 * move.mover, target, occupied ^ fronts) & (occupied ^ fronts)
    ):
        if not contains(LINE[target][back], move.origin):
            front = after.piece_on[lowest_bit(BETWEEN[target][back] & fronts)] ^ us
            add(choice, f.LINES_UP[move.mover, front, after.piece_on[back] ^ us, move.is_safe])


@outline
def add_king_features(choice: Choice, move: Candidate) -> None:
    pos, after, mover = position_of(choice), move.after, move.mover
    if move.checks:
        is_discovered = int(after.checkers != bit(move.target))
        add(choice, f.CHECK[mover, count_legal_moves(after), is_discovered, move.is_safe])
    for side in range(2):
        color = pos.side ^ side
        zone = KING_ATTACKS[king_square(after, color)]
        old, new = popcount(move.old_attacks & zone), popcount(move.new_attacks & zone)
        attack = popcount(move.maps.twice[opponent(color)] & zone)
        add(choice, f.KING_ZONE[mover, side, old, new, attack])
