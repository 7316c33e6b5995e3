"""Operations on the search path: making moves, testing for a draw or a stop, updating the PV."""

from engine.board.draws import is_draw, is_one_move_from
from engine.board.moves import NO_MOVE, Move, target_of
from engine.board.play import likely_key_after, make_move, make_null_move
from engine.board.position import is_noisy, moved_piece
from engine.evaluation.cache import prefetch_pawn_entry
from engine.native import compiled, inline
from engine.search.correction import prefetch_corrections
from engine.search.partial_keys import update_partial_keys
from engine.search.scores import MAX_PLY, Score
from engine.search.state import NULL_MOVE, Node, PVLine, Worker, draw_score
from engine.search.tt import prefetch_bucket


@inline
def prefetch_tt_after(worker: Worker, node: Node, move: Move) -> None:
    """Prefetch the TT entry of the position after `move`, to hide the latency of memory."""
    if move != NO_MOVE:
        prefetch_bucket(worker.shared.tt, likely_key_after(node.pos, move))


@compiled
def play(worker: Worker, node: Node, move: Move) -> None:
    """Make `move` in the child node, and count one node."""
    piece, target, noisy = moved_piece(node.pos, move), target_of(move), is_noisy(node.pos, move)
    node.move, node.piece, node.move_is_quiet = move, piece, not noisy
    node.double_extensions = node.parent.double_extensions
    node.continuation = worker.histories.continuation[noisy][piece][target]
    node.continuation_correction = worker.histories.continuation_correction[piece][target]
    child = node.child
    child.pos, child.partial_keys = node.pos, node.partial_keys
    make_move(child.pos, move)
    update_partial_keys(child.partial_keys, node.pos, move, child.pos)
    prefetch_corrections(worker, child)
    prefetch_pawn_entry(worker.evaluation_cache, child.pos)
    worker.keys[worker.root_index + child.ply] = child.pos.key
    worker.nodes += 1


@inline
def set_no_move(worker: Worker, node: Node) -> None:
    """Mark the node's current move as a null move, which the history tables ignore."""
    node.move, node.piece, node.move_is_quiet = NULL_MOVE, 0, False
    node.history, node.double_extensions = 0, node.parent.double_extensions
    node.continuation = node.continuation_correction = worker.histories.after_no_move


@inline
def play_null_move(worker: Worker, node: Node) -> None:
    set_no_move(worker, node)
    child = node.child
    child.pos, child.partial_keys = node.pos, node.partial_keys
    make_null_move(child.pos)
    prefetch_bucket(worker.shared.tt, child.pos.key)
    worker.keys[worker.root_index + child.ply] = child.pos.key


@inline
def must_stop(worker: Worker) -> bool:
    """Test whether the search must stop, because of a stop request or the node limit.

    The first iteration is not stopped before it has searched `grace_nodes` nodes, so that there is
    a move to play.
    """
    if worker.shared.stop | (worker.nodes >= worker.node_limit):
        worker.stopped = worker.progress.completed_depth > 0 or worker.nodes >= worker.grace_nodes
    return worker.stopped


@inline
def ends_here(worker: Worker, node: Node) -> bool:
    """Test whether the position is drawn by rule, or the search stack is full."""
    now = worker.root_index + node.ply
    return node.ply >= MAX_PLY - 1 or is_draw(node.pos, worker.keys, now, node.ply)


@inline
def has_upcoming_repetition(node: Node) -> bool:
    """Test whether one move would repeat a position that occurred after the root."""
    earlier = node.parent
    for _ in range(3, min(node.pos.reversible_plies + 1, node.ply), 2):
        earlier = earlier.parent.parent
        if is_one_move_from(node.pos, earlier.pos):
            return True
    return False


@inline
def can_force_draw(worker: Worker, node: Node, alpha: Score, beta: Score) -> bool:
    """Upcoming repetition: test whether the side to move can fail high by forcing a draw.

    That is so if the draw score is at least beta, and one move repeats an earlier position.
    https://www.chessprogramming.org/Repetitions
    """
    draw_is_enough = beta - alpha == 1 and draw_score(worker, node) >= beta
    return draw_is_enough and worker.params.repetition_ahead != 0 and has_upcoming_repetition(node)


@inline
def enter_node(worker: Worker, node: Node) -> None:
    """Clear the node's PV, and update the selective depth."""
    node.pv.length = 0
    worker.seldepth = max(worker.seldepth, node.ply)


@compiled
def update_pv(line: PVLine, first: Move, rest: PVLine) -> None:
    """Set `line` to the move `first` followed by the child's PV, `rest`."""
    line.moves[0], line.length = first, rest.length + 1
    for index in range(rest.length):
        line.moves[index + 1] = rest.moves[index]
