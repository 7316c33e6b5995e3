"""Walking the tree: stepping into a child, noticing that a line ends, and keeping the best line."""

from engine.board.draws import is_draw, is_one_move_from
from engine.board.moves import NO_MOVE, Move, target_of
from engine.board.play import likely_key_after, make_move, make_null_move
from engine.board.position import is_noisy, moved_piece
from engine.evaluation.cache import prefetch_pawn_entry
from engine.native import compiled, inline
from engine.search.correction import prefetch_corrections
from engine.search.patterns import follow_patterns
from engine.search.scores import MAX_PLY, Score
from engine.search.state import NULL_MOVE, Node, PVLine, Worker, draw_score
from engine.search.tt import prefetch_bucket


@inline
def prefetch_tt_after(worker: Worker, node: Node, move: Move) -> None:
    """Start fetching the child's TT entry, which takes longer than making the move."""
    if move != NO_MOVE:
        prefetch_bucket(worker.shared.tt, likely_key_after(node.pos, move))


@compiled
def play(worker: Worker, node: Node, move: Move) -> None:
    """Put the position after `move` in the child node. This is where nodes are counted."""
    piece, target, noisy = moved_piece(node.pos, move), target_of(move), is_noisy(node.pos, move)
    node.move, node.piece, node.move_is_quiet = move, piece, not noisy
    node.double_extensions = node.parent.double_extensions
    node.continuation = worker.histories.continuation[noisy][piece][target]
    node.continuation_correction = worker.histories.continuation_correction[piece][target]
    child = node.child
    child.pos, child.patterns = node.pos, node.patterns
    make_move(child.pos, move)
    follow_patterns(child.patterns, node.pos, move, child.pos)
    prefetch_corrections(worker, child)
    prefetch_pawn_entry(worker.evaluation_cache, child.pos)
    worker.keys[worker.root_index + child.ply] = child.pos.key
    worker.nodes += 1


@inline
def forget_move(worker: Worker, node: Node) -> None:
    node.move, node.piece, node.move_is_quiet = NULL_MOVE, 0, False
    node.history, node.double_extensions = 0, node.parent.double_extensions
    node.continuation = node.continuation_correction = worker.histories.after_no_move


@inline
def play_null_move(worker: Worker, node: Node) -> None:
    forget_move(worker, node)
    child = node.child
    child.pos, child.patterns = node.pos, node.patterns
    make_null_move(child.pos)
    prefetch_bucket(worker.shared.tt, child.pos.key)
    worker.keys[worker.root_index + child.ply] = child.pos.key


@inline
def must_stop(worker: Worker) -> bool:
    if worker.shared.stop | (worker.nodes >= worker.node_limit):
        worker.stopped = worker.progress.completed_depth > 0 or worker.nodes >= worker.grace_nodes
    return worker.stopped


@inline
def ends_here(worker: Worker, node: Node) -> bool:
    """Whether the line is drawn, or as long as the stack allows."""
    now = worker.root_index + node.ply
    return node.ply >= MAX_PLY - 1 or is_draw(node.pos, worker.keys, now, node.ply)


@inline
def has_upcoming_repetition(node: Node) -> bool:
    """Whether some move returns to a position that lies between the root and here."""
    earlier = node.parent
    for _ in range(3, min(node.pos.reversible_plies + 1, node.ply), 2):
        earlier = earlier.parent.parent
        if is_one_move_from(node.pos, earlier.pos):
            return True
    return False


@inline
def draw_suffices(worker: Worker, node: Node, alpha: Score, beta: Score) -> bool:
    """A side that would be glad of a draw, and can repeat, need look no further."""
    glad = beta - alpha == 1 and draw_score(worker, node) >= beta
    return glad and worker.params.repetition_ahead != 0 and has_upcoming_repetition(node)


@inline
def begin_line(worker: Worker, node: Node) -> None:
    node.pv.length = 0
    worker.seldepth = max(worker.seldepth, node.ply)


@compiled
def join_line(line: PVLine, first: Move, rest: PVLine) -> None:
    line.moves[0], line.length = first, rest.length + 1
    for index in range(rest.length):
        line.moves[index + 1] = rest.moves[index]
