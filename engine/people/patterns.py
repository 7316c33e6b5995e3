"""The features of familiar patterns: the moves that people play in a structure that they know.

There are far too many patterns to give each its own weight, so a hash of the pattern and the move
chooses the weight (feature hashing).
"""

from engine.board.attacks import KING_ATTACKS
from engine.board.bitboards import (
    EMPTY,
    FILE_A,
    Bitboard,
    bit,
    file_mask,
    file_of,
    rank_mask,
    relative_square,
    sideways,
    squares,
)
from engine.board.pieces import KING, PAWN
from engine.board.position import Position, attackers_of, occupied_squares
from engine.native import UInt64, inline, multiply_high, outline, uint64
from engine.people import features as f
from engine.people.choice import Candidate, Choice, add_plain, position_of

_OWN_PAWNS, _CENTRE_PAWNS, _KINGS, _BACK_RANK, _LAST_MOVE = range(5)
_CENTRE_FILES = uint64(FILE_A << 2 | FILE_A << 3 | FILE_A << 4 | FILE_A << 5)
# This is 2^64 divided by the golden ratio, the usual multiplier for hashing.
_MULTIPLIER = uint64(0x9E3779B97F4A7C15)


@inline
def _mix(key: UInt64, number: int) -> UInt64:
    key = (key + uint64(number + 1)) * _MULTIPLIER
    return key ^ key >> 32


@outline
def _key_of(pos: Position, among: Bitboard) -> UInt64:
    """Hash the pieces on these squares, as the side to move sees them."""
    key, us = EMPTY, pos.side
    for square in squares(among & occupied_squares(pos)):
        placement = 64 * (pos.piece_on[square] ^ us) + relative_square(us, square)
        key += _mix(_MULTIPLIER, placement) * _MULTIPLIER
    return key


@outline
def _key_of_types(pos: Position, among: Bitboard) -> UInt64:
    """Hash the colours and types of the pieces on these squares, but not where they stand."""
    key = EMPTY
    for square in squares(among & occupied_squares(pos)):
        key += _mix(_MULTIPLIER, pos.piece_on[square] ^ pos.side) * _MULTIPLIER
    return key


@outline
def find_patterns(choice: Choice) -> None:
    """Hash the patterns that are the same for all the moves."""
    pos, keys = position_of(choice), choice.pattern_keys
    ours, pawns = pos.by_color[pos.side], pos.by_type[PAWN]
    keys[_OWN_PAWNS] = _key_of(pos, pawns & ours)
    keys[_CENTRE_PAWNS] = _key_of(pos, pawns & _CENTRE_FILES)
    keys[_KINGS] = _key_of(pos, pos.by_type[KING])
    keys[_BACK_RANK] = _key_of(pos, ours & rank_mask(pos.side, 0))
    last, keys[_LAST_MOVE] = choice.past_moves[0], EMPTY
    if choice.recent.count:
        keys[_LAST_MOVE] = _mix(
            _key_of(pos, bit(last.target)), relative_square(pos.side, last.origin)
        )
    for file in range(8):
        choice.file_keys[file] = _key_of(pos, pawns & (file_mask(file) | sideways(file_mask(file))))


@inline
def _small(key: UInt64, move_number: int) -> int:
    return multiply_high(_mix(key, move_number) * _MULTIPLIER, f.SMALL_HASH)


@inline
def _large(key: UInt64, move_number: int) -> int:
    return multiply_high(_mix(key, move_number) * _MULTIPLIER, f.LARGE_HASH)


@outline
def add_patterns(choice: Choice, move: Candidate) -> None:
    pos, origin, target, keys = position_of(choice), move.origin, move.target, choice.pattern_keys
    occupied, theirs = occupied_squares(pos), pos.by_color[move.after.side]
    # `arrival` encodes the piece and its target, and `path` encodes its origin as well.
    arrival = 64 * move.mover + relative_square(pos.side, target)
    path = 64 * arrival + relative_square(pos.side, origin)
    add_plain(choice, f.OWN_PAWNS[_large(keys[_OWN_PAWNS], path)])
    add_plain(choice, f.CENTRE_PAWNS[_large(keys[_CENTRE_PAWNS], path)])
    add_plain(choice, f.KINGS[_small(keys[_KINGS], path)])
    add_plain(choice, f.BACK_RANK[_large(keys[_BACK_RANK], path)])
    add_plain(choice, f.COUNTER_MOVE[_large(keys[_LAST_MOVE], path)])
    add_plain(choice, f.NEARBY_PAWNS[_small(choice.file_keys[file_of(target)], arrival)])
    add_plain(choice, f.TARGET_FILE[_small(_key_of(pos, file_mask(target)), arrival)])
    add_plain(
        choice, f.TARGET_RING[_large(_key_of(pos, KING_ATTACKS[target] | bit(target)), arrival)]
    )
    add_plain(choice, f.ORIGIN_RING[_large(_key_of(pos, KING_ATTACKS[origin]), path)])
    attacked, defended = move.new_attacks & theirs, move.new_attacks & ~theirs
    add_plain(choice, f.ATTACKED[_small(_key_of(pos, attacked), arrival)])
    add_plain(choice, f.DEFENDED[_small(_key_of(pos, defended), arrival)])
    capture = 8 * move.mover + move.victim
    add_plain(
        choice,
        f.ATTACKED_TYPES[_small(_key_of_types(pos, attacked), 8 * capture + move.new_danger)],
    )
    chasers = attackers_of(pos, origin, occupied) & theirs
    add_plain(choice, f.CHASERS[_small(_key_of(pos, chasers | bit(target)), path)])
    touching = attackers_of(pos, target, occupied ^ bit(origin))
    add_plain(choice, f.GUARDS[_small(_key_of(pos, (touching | bit(target)) & theirs), path)])
    add_plain(choice, f.EXCHANGERS[_small(_key_of_types(pos, touching), capture)])
