"""The features of which piece moves, and of where it goes."""

from engine.board.attacks import PAWN_ATTACKS
from engine.board.bitboards import (
    DISTANCE,
    Bitboard,
    Square,
    all_ahead,
    bit,
    contains,
    file_mask,
    file_of,
    pawn_step,
    rank_of,
    relative_rank,
    relative_square,
    sideways,
    squares,
)
from engine.board.moves import NORMAL, kind_of, target_of
from engine.board.pieces import NO_PIECE, PAWN, Color, opponent, type_of
from engine.board.position import Position, attackers_of, king_square, occupied_squares, pieces
from engine.native import Array, inline, outline, popcount, table
from engine.people import features as f
from engine.people.attack_maps import attacks_of, danger_of, least_type
from engine.people.buckets import offset
from engine.people.choice import Candidate, Choice, add, position_of
from engine.people.recent import moves_since_arrival


def _within_two(square: Square) -> Bitboard:
    files, ranks = file_of(square), rank_of(square)
    near = (x for x in range(64) if abs(file_of(x) - files) <= 2 and abs(rank_of(x) - ranks) <= 2)
    return sum(1 << x for x in near if x != square)


_NEARBY: Array[Bitboard] = table(Bitboard, (64,), _within_two)


@inline
def _nearby_index(us: Color, square: Square, base: Square) -> int:
    ranks = relative_rank(us, square) - relative_rank(us, base)
    return 5 * (ranks + 2) + file_of(square) - file_of(base) + 2


@outline
def add_origin_features(choice: Choice, origin: Square) -> None:
    pos, recent = position_of(choice), choice.recent
    us, piece, occupied = pos.side, pos.piece_on[origin], occupied_squares(pos)
    mover, seen = type_of(piece), relative_square(us, origin)
    danger = danger_of(choice.maps, piece, origin)
    touching = attackers_of(pos, origin, occupied)
    attackers = touching & pos.by_color[opponent(us)]
    by_last_mover = recent.count > 0 and contains(attackers, target_of(recent.moves[0]))
    old_danger = danger_of(choice.earlier_maps, piece, origin)
    add(choice, f.ORIGIN[mover, seen])
    add(choice, f.ORIGIN_DANGER[mover, danger, old_danger, int(by_last_mover)])
    least, defenders = least_type(pos, attackers), popcount(touching ^ attackers)
    add(choice, f.ORIGIN_ATTACKERS[mover, least, popcount(attackers), defenders])
    add(choice, f.ORIGIN_AGE[mover, moves_since_arrival(recent, origin), danger])
    for square in squares(attacks_of(piece, origin, occupied) & occupied):
        other = pos.piece_on[square]
        its_danger = danger_of(choice.maps, other, square)
        add(choice, f.ORIGIN_TOUCHES[mover, other ^ us, its_danger])
    _add_origin_surroundings(choice, origin, mover)


@inline
def _add_origin_surroundings(choice: Choice, origin: Square, mover: int) -> None:
    pos = position_of(choice)
    us, seen = pos.side, relative_square(pos.side, origin)
    for square in squares(occupied_squares(pos) & _NEARBY[origin]):
        place = _nearby_index(us, square, origin)
        add(choice, f.ORIGIN_NEIGHBOUR[mover, pos.piece_on[square] ^ us, place])
    for square in squares(occupied_squares(pos) ^ bit(origin)):
        other = pos.piece_on[square] ^ us
        add(choice, f.ORIGIN_PAIR[mover, seen, other, relative_square(us, square)])


@outline
def add_target_features(choice: Choice, move: Candidate) -> None:
    pos = position_of(choice)
    us, mover, origin, target = pos.side, move.mover, move.origin, move.target
    seen = relative_square(us, target)
    add(choice, f.TARGET[mover, seen, move.captures])
    add(choice, f.STEP[mover, offset(us, target, origin), move.captures])
    if kind_of(move.move) != NORMAL:
        add(choice, f.SPECIAL[kind_of(move.move), file_of(target) // 4, move.is_safe])
    rights = popcount(pos.castling_rooks & pos.by_color[us])
    if rights != (rights_left := popcount(move.after.castling_rooks & pos.by_color[us])):
        is_castling = int(target_of(move.move) != target)
        add(choice, f.CASTLING_RIGHTS[mover, rights, rights_left, is_castling])
    for side in range(2):
        king = king_square(pos, us ^ side)
        add(choice, f.TARGET_FROM_KING[mover, side, offset(us, target, king)])
        add(choice, f.APPROACH[mover, side, DISTANCE[origin][king], DISTANCE[target][king]])
    _add_target_surroundings(choice, move)
    _add_pawn_features(choice, move)


@inline
def _add_target_surroundings(choice: Choice, move: Candidate) -> None:
    pos = position_of(choice)
    us, mover, target = pos.side, move.mover, move.target
    others, seen = occupied_squares(pos) ^ bit(move.origin), relative_square(us, target)
    for square in squares(others & _NEARBY[target]):
        place = _nearby_index(us, square, target)
        add(choice, f.TARGET_NEIGHBOUR[mover, pos.piece_on[square] ^ us, place])
    for square in squares(others):
        other = pos.piece_on[square] ^ us
        add(choice, f.TARGET_PAIR[mover, seen, other, relative_square(us, square)])


@inline
def _passed_pawns(pos: Position, color: Color) -> Bitboard:
    stopped = all_ahead(opponent(color), pieces(pos, opponent(color), PAWN))
    return pieces(pos, color, PAWN) & ~(stopped | sideways(stopped))


@inline
def _pawns_on_file(pos: Position, square: Square) -> int:
    """Return 1 if the side to move has a pawn on this file, plus 2 if the opponent has one."""
    pawns = pos.by_type[PAWN] & file_mask(square)
    ours = pawns & pos.by_color[pos.side]
    return int(ours != 0) + 2 * int(pawns != ours)


@inline
def _add_pawn_features(choice: Choice, move: Candidate) -> None:
    pos, after = position_of(choice), move.after
    us, origin, target = pos.side, move.origin, move.target
    files = _pawns_on_file(pos, origin), _pawns_on_file(pos, target)
    add(choice, f.FILES[move.mover, files[0], files[1], int(file_of(origin) == file_of(target))])
    if contains(ours := pieces(after, us, PAWN), target):
        passed = int(contains(_passed_pawns(after, us), target))
        supported = int(PAWN_ATTACKS[opponent(us)][target] & ours != 0)
        abreast = int(sideways(bit(target)) & ours != 0)
        blocked = int(after.piece_on[target + pawn_step(us)] != NO_PIECE)
        lever = int(move.new_attacks & pieces(after, opponent(us), PAWN) != 0)
        rank = relative_rank(us, target)
        add(choice, f.PAWN_MOVE[rank, passed, supported, abreast, blocked, lever])
