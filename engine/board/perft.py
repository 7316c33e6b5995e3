"""Counting the positions a given number of plies ahead."""

from engine.board.bitboards import bit, contains
from engine.board.influence import sensitive_squares
from engine.board.movegen import count_legal_moves, count_moves_of, list_legal_moves
from engine.board.moves import NORMAL, Move, MoveList, kind_of, origin_of, target_of
from engine.board.pieces import BLACK, KNIGHT, WHITE, Color, opponent
from engine.board.play import make_move, make_null_move
from engine.board.position import Position
from engine.board.zobrist import PIECE_KEYS, Key
from engine.native import (
    Array,
    AtomicFlag,
    Record,
    Ref,
    UInt64,
    compiled,
    exported,
    inline,
    local,
    multiply_high,
    outline,
    record,
    rotate_left,
    uint64,
)

MAX_PERFT_DEPTH = 32


@record
class PerftEntry(Record):
    """Both checks are mixed with the count, so an entry torn by two threads matches nothing."""

    count: UInt64
    first_check: Key
    second_check: Key


@record
class PerftJob(Record):
    stop: AtomicFlag
    bulk: bool  # count the last ply without making its moves
    entry_count: int
    entries: Ref[Array[PerftEntry]]


@record
class _Frame(Record):
    pos: Position


@inline
def _second_key(pos: Position) -> Key:
    """A hash of the pieces that owes nothing to the Zobrist key, for 128 bits of check in all."""
    mixed = pos.by_color[0] * (PIECE_KEYS[0][0] | 1)
    for piece_type in range(6):
        mixed = (rotate_left(mixed, 29) ^ pos.by_type[piece_type]) * (PIECE_KEYS[0][1] | 1)
        mixed ^= mixed >> 32
    return mixed + pos.castling_rooks * (PIECE_KEYS[0][2] | 1) + 2 * pos.en_passant + pos.side


@inline
def _keep_telling_moves(pos: Position, us: Color, legal: MoveList) -> int:
    """Put first the moves that may change the number of replies, and say how many they are."""
    sensitive, sensitive_to_knights = sensitive_squares(pos, opponent(us))
    telling = 0
    for index in range(legal.count):
        move = legal.moves[index]
        is_knight = contains(pos.by_type[KNIGHT], origin_of(move))
        touched = bit(origin_of(move)) | bit(target_of(move))
        touched &= sensitive_to_knights if is_knight else sensitive
        legal.moves[telling] = move
        telling += (touched != 0) | (kind_of(move) != NORMAL) | (pos.checkers != 0)
    return telling


@inline
def _count_replies(pos: Position, us: Color) -> int:
    """The last two plies, where nearly all the time goes. `us` is a constant."""
    legal, child = local(MoveList), local(_Frame)
    list_legal_moves(legal, pos)
    telling = _keep_telling_moves(pos, us, legal)
    total = 0
    if telling < legal.count:
        child.pos = pos
        make_null_move(child.pos)
        total = (legal.count - telling) * count_moves_of(child.pos, opponent(us))
    for index in range(telling):
        child.pos = pos
        make_move(child.pos, legal.moves[index])
        total += count_moves_of(child.pos, opponent(us))
    return total


@outline
def _count_two_plies(pos: Position) -> int:
    return _count_replies(pos, WHITE) if pos.side == WHITE else _count_replies(pos, BLACK)


@compiled
def _count_children(job: PerftJob, pos: Position, depth: int) -> int:
    if depth == 2 and job.bulk:
        return _count_two_plies(pos)
    legal, child = local(MoveList), local(_Frame)
    list_legal_moves(legal, pos)
    total = 0
    for index in range(legal.count):
        child.pos = pos
        make_move(child.pos, legal.moves[index])
        total += _count(job, child.pos, depth - 1)
    return total


@compiled
def _count_with_table(job: PerftJob, pos: Position, depth: int) -> int:
    first, second = pos.key ^ PIECE_KEYS[1][depth], _second_key(pos)
    entry = job.entries[multiply_high(first, job.entry_count)]
    count = entry.count
    if entry.first_check == first ^ count and entry.second_check == second ^ count:
        return int(count)
    count = uint64(_count_children(job, pos, depth))
    if not job.stop:
        entry.count, entry.first_check, entry.second_check = count, first ^ count, second ^ count
    return int(count)


@inline
def _count(job: PerftJob, pos: Position, depth: int) -> int:
    if depth == 1 and job.bulk:
        return count_legal_moves(pos)
    if depth == 0:
        return 1
    if job.stop:
        return 0
    if job.entry_count:
        return _count_with_table(job, pos, depth)
    return _count_children(job, pos, depth)


@exported
def attach_perft_table(job: PerftJob, entries: Array[PerftEntry], entry_count: int) -> None:
    job.entries, job.entry_count = entries, entry_count


@exported
def perft_after(job: PerftJob, pos: Position, move: Move, depth: int) -> int:
    """The number of positions `depth` plies after `move`."""
    child = local(_Frame)
    child.pos = pos
    make_move(child.pos, move)
    return _count(job, child.pos, depth)


@exported
def list_root_moves(out: MoveList, pos: Position) -> None:
    list_legal_moves(out, pos)
