"""Forward pruning of whole nodes, before their moves are searched.

Each technique returns the score to cut off with, or `NO_SCORE` if the search must go on.
"""

from engine.board.exchange import see_ge
from engine.board.moves import NO_MOVE
from engine.board.position import is_noisy, non_pawn_pieces, threatened_squares
from engine.evaluation.families.material import MAX_PHASE, game_phase
from engine.native import inline
from engine.search.ordering import BAD_NOISY, MovePicker, next_move, start_picking
from engine.search.parameters import UNIT
from engine.search.path import play, play_null_move
from engine.search.quiescence import quiesce
from engine.search.recursion import search
from engine.search.scores import (
    DECISIVE_THRESHOLD,
    LOWER,
    NO_BOUND,
    NO_SCORE,
    UPPER,
    Score,
    is_decisive,
    mate_in,
    mated_in,
)
from engine.search.state import NULL_MOVE, Node, Visit, Worker
from engine.search.visit import complexity, store_tt


@inline
def mate_distance_score(worker: Worker, node: Node, visit: Visit) -> Score:
    """Mate distance pruning: cut off if no mate from this node can be shorter than a known mate.

    https://www.chessprogramming.org/Mate_Distance_Pruning
    """
    if visit.is_pv or not worker.params.mate_distance_pruning:
        return NO_SCORE
    if mated_in(node.ply) >= visit.beta:
        return mated_in(node.ply)
    return mate_in(node.ply + 1) if mate_in(node.ply + 1) <= visit.alpha else NO_SCORE


@inline
def fails_low_by_tt(worker: Worker, node: Node, visit: Visit) -> bool:
    """Test whether to fail low because of a TT upper bound that is one ply too shallow.

    The bound is accepted only if it is below alpha by a margin.
    """
    params, tt = worker.params, visit.tt
    if visit.is_pv or node.excluded != NO_MOVE or not params.table_scores or not tt.bound & UPPER:
        return False
    if not 0 < tt.depth == visit.depth - 1 or is_decisive(tt.score) or is_decisive(visit.alpha):
        return False
    is_trusted = node.pos.halfmove_clock < params.tt_halfmove_limit
    return is_trusted and tt.score + params.tt_shallow_margin <= visit.alpha


@inline
def _rfp_margin(worker: Worker, node: Node, visit: Visit) -> Score:
    """Return how far `visit.estimate` must be above beta for reverse futility pruning."""
    params, depth = worker.params, visit.depth
    margin = params.reverse_futility_margin * depth
    # With more pieces on the board the score can change faster, so the margin is larger.
    extra_phase = game_phase(node.pos) - MAX_PHASE // 2
    margin += margin * extra_phase * params.reverse_futility_phase // UNIT
    margin -= params.reverse_futility_improving * visit.improving
    margin += params.reverse_futility_complexity * complexity(worker, node, visit) // UNIT
    margin += params.reverse_futility_growth * (depth - 1) * (depth - 2) // UNIT
    margin += params.reverse_futility_former_pv * depth * visit.tt.was_pv
    # If the estimate is a TT score, it may depend on a single line that a deeper search refutes, so
    # the margin is larger.
    margin += params.reverse_futility_tt * depth * (visit.estimate != node.evaluation)
    margin -= params.reverse_futility_capture * (not node.parent.move_is_quiet)
    # If the opponent's last move has a good history score, that move may be better than the
    # evaluation shows, so the margin is larger.
    return margin + params.reverse_futility_history * node.parent.history // UNIT


@inline
def _rfp(worker: Worker, node: Node, visit: Visit) -> Score:
    """Reverse futility pruning: at low depth, cut off if `visit.estimate` is well above beta.

    https://www.chessprogramming.org/Reverse_Futility_Pruning
    """
    params = worker.params
    if not params.reverse_futility or visit.depth > params.reverse_futility_depth:
        return NO_SCORE
    pos, threat_margin = node.pos, params.reverse_futility_threats
    surplus = visit.estimate - visit.beta - max(_rfp_margin(worker, node, visit) - threat_margin, 0)
    if is_decisive(visit.estimate) or surplus < 0:
        return NO_SCORE
    # The margin is larger if one of our pieces is attacked. That test is slow, so it runs only when
    # it can change the result.
    if surplus < 2 * threat_margin and threatened_squares(pos) & non_pawn_pieces(pos, pos.side):
        return NO_SCORE
    return visit.estimate + visit.beta >> 1


@inline
def _razoring(worker: Worker, node: Node, visit: Visit) -> Score:
    """Razoring: if `visit.estimate` is far below alpha, cut off when quiescence also fails low.

    https://www.chessprogramming.org/Razoring
    """
    params = worker.params
    if not params.razoring or visit.depth > params.razoring_depth:
        return NO_SCORE
    futility_value = visit.estimate + params.razoring_margin * visit.depth
    has_quiet_tt_move = visit.tt.move != NO_MOVE and not is_noisy(node.pos, visit.tt.move)
    if futility_value > visit.alpha or has_quiet_tt_move:
        return NO_SCORE
    score = quiesce(worker, node, visit.alpha, visit.beta)
    return score if score <= visit.alpha else NO_SCORE


@inline
def _fails_verification(worker: Worker, node: Node, visit: Visit, depth: int) -> bool:
    """At high depth, check a null move cutoff with a reduced search that makes real moves.

    Return True if that search fails low, which suggests zugzwang.
    """
    if visit.depth < worker.params.null_move_verify_depth or worker.first_null_ply or depth < 1:
        return False
    worker.first_null_ply = node.ply + 1 + 3 * depth // 4
    score = search(worker, node, depth, visit.beta - 1, visit.beta, cut_node=False)
    worker.first_null_ply = 0
    return score < visit.beta


@inline
def _nmp(worker: Worker, node: Node, visit: Visit) -> Score:
    """Null move pruning: pass the turn, and cut off if a reduced search still reaches beta.

    This assumes that some move is better than passing, which is false in zugzwang. So a side that
    has only pawns never passes.
    https://www.chessprogramming.org/Null_Move_Pruning
    """
    params, depth, beta = worker.params, visit.depth, visit.beta
    if not params.null_move or depth < params.null_move_depth or visit.estimate < beta:
        return NO_SCORE
    if node.parent.move == NULL_MOVE or not non_pawn_pieces(node.pos, node.pos.side):
        return NO_SCORE
    if node.ply < worker.first_null_ply:
        return NO_SCORE
    margin = params.null_move_margin - params.null_move_margin_per_ply * depth
    if node.evaluation < beta + margin + params.null_move_all_node_margin * (not visit.cut_node):
        return NO_SCORE
    if visit.tt.bound == LOWER and visit.tt.move != NO_MOVE and is_noisy(node.pos, visit.tt.move):
        # The TT says that a capture fails high here, and a null move would miss that gain. So skip
        # the null move, and let the normal search try the capture.
        return NO_SCORE
    reduction = (params.null_move_reduction + params.null_move_reduction_per_ply * depth) // UNIT
    surplus = (visit.estimate - beta) // params.null_move_surplus
    reduction += min(surplus, params.null_move_surplus_limit)
    play_null_move(worker, node)
    score = -search(worker, node.child, depth - reduction, -beta, 1 - beta, cut_node=False)
    if score < beta or _fails_verification(worker, node, visit, depth - reduction):
        return NO_SCORE
    # A mate found after a null move is not a proven mate, so return only beta in that case.
    return beta if is_decisive(score) else score


@inline
def _probcut(worker: Worker, node: Node, visit: Visit, picker: MovePicker) -> Score:
    """ProbCut: cut off if a capture beats beta by a margin in a reduced search.

    The full search would then very probably beat beta too.
    https://www.chessprogramming.org/ProbCut
    """
    params, tt = worker.params, visit.tt
    target = visit.beta + max(params.probcut_margin - params.probcut_improving * visit.improving, 0)
    depth = visit.depth - params.probcut_reduction
    if not params.probcut or visit.depth < params.probcut_depth or is_decisive(target):
        return NO_SCORE
    if not visit.cut_node or (tt.bound != NO_BOUND and tt.score < target):
        return NO_SCORE
    tt_move = tt.move if is_noisy(node.pos, tt.move) else NO_MOVE
    start_picking(picker, tt_move, NO_MOVE, skip_quiets=True)
    node.threats, node.history = threatened_squares(node.pos), 0
    while (move := next_move(worker, node, picker)) and picker.stage != BAD_NOISY:
        if not see_ge(node.pos, move, target - node.evaluation):
            continue
        play(worker, node, move)
        score = -quiesce(worker, node.child, -target, 1 - target)
        if score >= target:
            score = -search(worker, node.child, depth, -target, 1 - target, not visit.cut_node)
        if worker.stopped:
            return 0
        if score >= target:
            visit.best_move = move
            store_tt(worker, node, visit, max(depth, 0) + 1, score, LOWER)
            return score
    return NO_SCORE


@inline
def _probcut_by_tt(worker: Worker, node: Node, visit: Visit) -> Score:
    """ProbCut in check: cut off if a shallower TT lower bound beats beta by a margin."""
    params, tt = worker.params, visit.tt
    target, depth = visit.beta + params.probcut_tt_margin, visit.depth - params.probcut_reduction
    if not params.probcut or not params.table_scores or not tt.bound & LOWER:
        return NO_SCORE
    is_trusted = tt.depth >= depth and node.pos.halfmove_clock < params.tt_halfmove_limit
    return target if is_trusted and target <= tt.score < DECISIVE_THRESHOLD else NO_SCORE


@inline
def prune_node(worker: Worker, node: Node, visit: Visit, picker: MovePicker) -> Score:
    """Try the pruning techniques, cheapest first.

    Each technique can give a wrong result, so none is used at a PV node, in a singular search, or
    when beta is a mate or tablebase score.
    """
    if visit.is_pv or node.excluded != NO_MOVE or is_decisive(visit.beta):
        return NO_SCORE
    if node.pos.checkers:
        return _probcut_by_tt(worker, node, visit)
    score = _rfp(worker, node, visit)
    if score == NO_SCORE:
        score = _razoring(worker, node, visit)
    if score == NO_SCORE:
        score = _nmp(worker, node, visit)
    if worker.stopped:
        return 0
    visit.improving |= node.evaluation >= visit.beta
    return _probcut(worker, node, visit, picker) if score == NO_SCORE else score
