"""Perft: counts the sequences of legal moves of a given length.

Nearly all the work is in the last two plies, which bulk counting handles without making most of
their moves. It uses `setwise.py` on a processor with AVX-512, and `influence.py` on any other.
https://www.chessprogramming.org/Perft
"""

from engine.board.bitboards import squares
from engine.board.influence import BlockingMoves, filter_moves
from engine.board.movegen import (
    count_blockable_moves,
    count_legal_moves,
    count_moves_of,
    list_legal_moves,
)
from engine.board.moves import Move, MoveList
from engine.board.perft_table import (
    NOT_FOUND,
    PerftEntry,
    PerftTable,
    keys_of,
    prefetch_children,
    probe,
    store,
)
from engine.board.pieces import BLACK, WHITE, Color, opponent
from engine.board.play import make_move, make_null_move
from engine.board.position import Position
from engine.board.setwise import BATCH_SIZE, count_batch
from engine.native import (
    Array,
    AtomicFlag,
    Record,
    compiled,
    exported,
    has_wide_vectors,
    inline,
    local,
    outline,
    record,
)

MAX_PERFT_DEPTH = 32
# A count saturates at this value instead of overflowing. With a hash table, a deep perft of a
# simple ending reaches the limit quickly.
COUNT_LIMIT = (1 << 62) - 1


@record
class PerftJob(Record):
    stop: AtomicFlag
    bulk: bool  # If true, the last plies are counted without making all their moves.
    table: PerftTable


@record
class Frame(Record):
    """Holds a position on the stack. Assigning to the field copies a position into it."""

    pos: Position


@inline
def _count_after_making(pos: Position, us: Color, move: Move) -> int:
    child = local(Frame)
    child.pos = pos
    make_move(child.pos, move)
    return count_moves_of(child.pos, opponent(us))


@inline
def count_replies_setwise(pos: Position, us: Color, legal: MoveList) -> int:
    total = 0
    for first in range(0, legal.count, BATCH_SIZE):
        count, skipped = count_batch(pos, opponent(us), legal, first)
        total += count
        for index in squares(skipped):
            total += _count_after_making(pos, us, legal.moves[first + index])
    return total


@inline
def _count_after_null_move(pos: Position, us: Color, blocking: BlockingMoves, moves: int) -> int:
    """Count the replies to the moves that `filter_moves` removed. `moves` is their number.

    First assume that each of these moves has as many replies as a null move has. For a blocking
    move, the opponent's pawn and slider moves are then counted again with the new blockers.
    """
    passed, them = local(Frame), opponent(us)
    passed.pos = pos
    make_null_move(passed.pos)
    total = moves * count_moves_of(passed.pos, them)
    total -= blocking.count * count_blockable_moves(passed.pos, them)
    for index in range(blocking.count):
        passed.pos.by_color[us] = pos.by_color[us] ^ blocking.squares[index]
        total += count_blockable_moves(passed.pos, them)
    return total


@inline
def count_replies_by_influence(pos: Position, us: Color, legal: MoveList) -> int:
    total, moves, blocking = 0, legal.count, local(BlockingMoves)
    if not pos.checkers:
        filter_moves(pos, us, legal, blocking)
        total = _count_after_null_move(pos, us, blocking, moves - legal.count)
    for index in range(legal.count):
        total += _count_after_making(pos, us, legal.moves[index])
    return total


@inline
def _count_replies(pos: Position, us: Color, legal: MoveList) -> int:
    if has_wide_vectors():
        return count_replies_setwise(pos, us, legal)
    return count_replies_by_influence(pos, us, legal)


@outline
def _count_two_plies(pos: Position) -> int:
    legal = local(MoveList)
    list_legal_moves(legal, pos)
    if pos.side == WHITE:  # Each branch is compiled for a constant colour.
        return _count_replies(pos, WHITE, legal)
    return _count_replies(pos, BLACK, legal)


@compiled
def _count_children(job: PerftJob, pos: Position, depth: int) -> int:
    if depth == 2 and job.bulk:
        return _count_two_plies(pos)
    legal, child = local(MoveList), local(Frame)
    list_legal_moves(legal, pos)
    if job.table.size:
        prefetch_children(job.table, pos, legal, depth - 1)
    total = 0
    for index in range(legal.count):
        child.pos = pos
        make_move(child.pos, legal.moves[index])
        total = min(total + _count(job, child.pos, depth - 1), COUNT_LIMIT)
    return total


@compiled
def _count_with_table(job: PerftJob, pos: Position, depth: int) -> int:
    first, second = keys_of(pos, depth)
    count = probe(job.table, first, second)
    if count == NOT_FOUND:
        count = _count_children(job, pos, depth)
        if not job.stop:
            store(job.table, first, second, count)
    return count


@inline
def _count(job: PerftJob, pos: Position, depth: int) -> int:
    if depth == 1 and job.bulk:
        return count_legal_moves(pos)
    if depth == 0:
        return 1
    if job.stop:
        return 0
    if job.table.size:
        return _count_with_table(job, pos, depth)
    return _count_children(job, pos, depth)


@exported
def attach_perft_table(job: PerftJob, entries: Array[PerftEntry], size: int) -> None:
    job.table.entries, job.table.size = entries, size


@exported
def perft_after(job: PerftJob, pos: Position, move: Move, depth: int) -> int:
    """Return the number of positions `depth` plies after `move`, capped at `COUNT_LIMIT`."""
    child = local(Frame)
    child.pos = pos
    make_move(child.pos, move)
    return _count(job, child.pos, depth)


@exported
def list_root_moves(out: MoveList, pos: Position) -> None:
    list_legal_moves(out, pos)
