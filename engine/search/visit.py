"""The steps of searching one node. The root, the main search and quiescence share them."""

from engine.board.moves import NO_MOVE, Move
from engine.board.position import threatened_squares
from engine.native import inline, local
from engine.search.correction import corrected, raw_evaluation, update_correction_history
from engine.search.history import (
    learn_from_evaluation,
    learn_from_failing_low,
    note_tried,
    update_histories,
)
from engine.search.parameters import UNIT
from engine.search.path import prefetch_tt_after, update_pv
from engine.search.scores import (
    EXACT,
    INFINITE,
    LOWER,
    NO_BOUND,
    NO_SCORE,
    UPPER,
    Score,
    bound_decides,
    is_decisive,
)
from engine.search.state import Node, Tried, Visit, Worker
from engine.search.tt import TTData, read_tt, write_tt


@inline
def open_visit(visit: Visit, depth: int, alpha: Score, beta: Score, cut_node: bool) -> None:
    visit.depth, visit.alpha, visit.beta = depth, alpha, beta
    visit.is_pv, visit.cut_node = beta - alpha > 1, cut_node
    visit.moves_seen, visit.best_score, visit.best_move = 0, -INFINITE, NO_MOVE
    visit.ceiling, visit.has_singular_move = INFINITE, False


@inline
def probe_tt(worker: Worker, node: Node, visit: Visit) -> None:
    """Read the node's TT entry into `visit.tt`."""
    tt = visit.tt
    read_tt(worker.shared.tt, node.pos.key, node.ply, node.pos.halfmove_clock, tt)
    tt.was_pv |= visit.is_pv
    if not worker.params.table_moves:
        tt.move = NO_MOVE


@inline
def tt_cutoff(worker: Worker, node: Node, visit: Visit) -> bool:
    """Test whether the TT score is deep enough, and has the right bound, for a cutoff.

    There is no TT cutoff at a PV node, so the reported PV is always complete.
    """
    tt = visit.tt
    if visit.is_pv or node.excluded != NO_MOVE or not worker.params.table_scores:
        return False
    # The hash key does not include the halfmove clock. Near the fifty-move limit a stored score may
    # therefore be wrong, so it is not used for a cutoff.
    trusted = tt.depth >= visit.depth and node.pos.halfmove_clock < worker.params.tt_halfmove_limit
    return trusted and bound_decides(tt.bound, tt.score, visit.beta)


@inline
def matches_node_type(worker: Worker, visit: Visit) -> bool:
    """Test whether a TT cutoff is plausible for this type of node.

    At low depth, the TT score must agree with the expected result. A shallow fail high at an all
    node, or fail low at a cut node, is often wrong and is cheap to search again.
    """
    agrees = visit.cut_node == (visit.tt.score >= visit.beta)
    return agrees or visit.depth > worker.params.tt_surprise_depth


@inline
def evaluate_node(worker: Worker, node: Node, visit: Visit) -> None:
    """Set `visit.raw_evaluation`, the corrected `node.evaluation` and `visit.estimate`.

    In check, all three are `NO_SCORE`.
    """
    tt = visit.tt
    if node.pos.checkers:
        node.evaluation = visit.raw_evaluation = visit.estimate = NO_SCORE
        return
    visit.raw_evaluation = raw_evaluation(worker, node, tt.evaluation)
    node.evaluation = visit.estimate = corrected(worker, node, visit.raw_evaluation)
    if worker.params.table_scores and bound_decides(tt.bound, tt.score, node.evaluation):
        visit.estimate = tt.score


@inline
def _is_improving(node: Node) -> bool:
    """Test whether the static evaluation is higher than it was two plies ago.

    If we were in check two plies ago, compare with four plies ago. An improving node is more likely
    to fail high, so its moves are pruned and reduced less.
    https://www.chessprogramming.org/Improving
    """
    earlier = node.parent.parent
    if earlier.evaluation == NO_SCORE:
        earlier = earlier.parent.parent
    return earlier.evaluation == NO_SCORE or node.evaluation > earlier.evaluation


@inline
def prepare_node(worker: Worker, node: Node, visit: Visit) -> None:
    """Evaluate the node and set `visit.improving`.

    Also reset the killer move of the next ply, and the cutoff count of the ply after that.
    """
    prefetch_tt_after(worker, node, visit.tt.move)
    evaluate_node(worker, node, visit)
    visit.improving = not node.pos.checkers and _is_improving(node)
    node.child.killer, node.child.child.cutoffs = NO_MOVE, 0
    if not node.pos.checkers and node.excluded == NO_MOVE:
        learn_from_evaluation(worker, node)
        if visit.tt.evaluation == NO_SCORE:
            # Store the evaluation now, because pruning may cut this node off before there is a
            # score to store.
            store_tt(worker, node, visit, 0, NO_SCORE, NO_BOUND)


@inline
def prepare_moves(node: Node, visit: Visit, quiets: Tried, noisies: Tried) -> None:
    """Compute the squares that the opponent attacks, and start empty lists of tried moves."""
    node.threats = threatened_squares(node.pos)
    visit.quiets, visit.noisies = quiets, noisies
    quiets.count = noisies.count = 0


@inline
def raises_alpha(node: Node, visit: Visit, move: Move, score: Score) -> bool:
    """Update the best score. If the move beats alpha, make it the best move and return True."""
    visit.best_score = max(visit.best_score, score)
    if score <= visit.alpha:
        return False
    visit.best_move, visit.alpha = move, score
    if visit.is_pv:
        update_pv(node.pv, move, node.child.pv)
    return True


@inline
def cuts_off(node: Node, visit: Visit, move: Move, score: Score) -> bool:
    """Record a move's score, and return whether it causes a beta cutoff."""
    if not raises_alpha(node, visit, move, score):
        note_tried(visit.quiets if node.move_is_quiet else visit.noisies, move)
    return score >= visit.beta


@inline
def dampen_fail_high(worker: Worker, visit: Visit) -> None:
    """Fail-high damping: move a score above beta part of the way back towards beta.

    A shallow search tends to overstate how far the score is above beta, so the damping is strongest
    at low depth.
    """
    best, beta = visit.best_score, visit.beta
    if best > beta and not is_decisive(best) and not is_decisive(beta):
        visit.best_score -= (
            (best - beta) * worker.params.fail_high_damping // (UNIT * (visit.depth + 2))
        )


@inline
def complexity(worker: Worker, node: Node, visit: Visit) -> Score:
    """Return the size of the evaluation's correction, which shows how unreliable the evaluation is.

    The result is capped, because in a fortress every correction is large. Without the cap, no move
    would be reduced there.
    """
    return min(abs(node.evaluation - visit.raw_evaluation), worker.params.complexity_limit)


@inline
def store_tt(
    worker: Worker, node: Node, visit: Visit, depth: int, score: Score, bound: int
) -> None:
    data = local(TTData)
    data.move, data.depth, data.score, data.bound = visit.best_move, depth, score, bound
    data.evaluation, data.was_pv = visit.raw_evaluation, visit.tt.was_pv
    write_tt(worker.shared.tt, worker.params, node.pos.key, node.ply, data)


@inline
def record_result(worker: Worker, node: Node, visit: Visit) -> None:
    """Store the result of a node's search in the history tables and the TT."""
    bound = EXACT if visit.best_move != NO_MOVE else UPPER
    if visit.best_score >= visit.beta:
        bound = LOWER
        node.cutoffs += 1
    if worker.params.history and bound & LOWER:
        update_histories(worker, node, visit)
    # A singular search leaves out one move, so its result is not the value of the position.
    if node.excluded != NO_MOVE:
        return
    if worker.params.history and bound == UPPER:
        learn_from_failing_low(worker, node, visit)
    store_tt(worker, node, visit, visit.depth, visit.best_score, bound)
    update_correction_history(worker, node, visit, bound)
