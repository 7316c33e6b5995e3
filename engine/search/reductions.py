"""The search of one move: principal variation search, and the depth reductions."""

import math

from engine.board.moves import MAX_MOVES, NO_MOVE, Move
from engine.board.position import is_noisy
from engine.native import Array, Int16, inline, table
from engine.search.history import learn_from_research
from engine.search.parameters import UNIT
from engine.search.path import play
from engine.search.recursion import search
from engine.search.scores import NO_SCORE, UPPER, Score
from engine.search.singular import may_extend
from engine.search.state import Node, Visit, Worker
from engine.search.visit import complexity

_LOG: Array[Int16] = table(Int16, (MAX_MOVES + 1,), lambda n: round(UNIT * math.log(max(n, 1))))


@inline
def apply_iir(worker: Worker, visit: Visit) -> None:
    """Internal iterative reduction: search a PV or cut node one ply less if it has no TT move.

    Move ordering is poor without a TT move. The cheaper search stores a TT move for the next
    iteration. A TT move from a much shallower search is treated as missing.
    https://www.chessprogramming.org/Internal_Iterative_Reductions
    """
    params, tt = worker.params, visit.tt
    matters = visit.is_pv or visit.cut_node
    is_unguided = tt.move == NO_MOVE or tt.depth + params.internal_reduction_slack <= visit.depth
    if params.internal_reduction and matters and is_unguided:
        visit.depth -= visit.depth >= params.internal_reduction_depth


@inline
def apply_hindsight(worker: Worker, node: Node, visit: Visit) -> None:
    """Adjust the parent's reduction by one ply, now that this node has been evaluated.

    If the move was reduced by at least `hindsight_reduction` and made the evaluation much worse for
    the side that played it, search one ply less. If it was reduced by more than that, and yet
    improved the evaluation, search one ply deeper.
    """
    parent, params = node.parent, worker.params
    large = params.hindsight_reduction
    if parent.reduction < large or not params.hindsight or node.excluded != NO_MOVE:
        return
    if node.evaluation == NO_SCORE or parent.evaluation == NO_SCORE:
        return
    loss = parent.evaluation + node.evaluation
    visit.depth += loss < 0 and parent.reduction > large
    visit.depth -= loss > params.hindsight_margin and visit.depth > 1


@inline
def base_lmr(worker: Worker, node: Node, visit: Visit, quiet: bool) -> int:
    """Return the part of the late move reduction that is known before the move is made.

    It is in 1024ths of a ply. It grows with the depth and the move number, and shrinks for a move
    with a good history.
    """
    params, history = worker.params, node.history
    lateness = _LOG[visit.depth] * _LOG[visit.moves_seen] // UNIT
    if quiet:
        growth = params.quiet_reduction_growth * lateness - params.spare_quiet_history * history
        growth -= params.spare_threat_score * node.threat_score
        return params.quiet_reduction_base + growth // UNIT
    growth = params.noisy_reduction_growth * lateness - params.spare_noisy_history * history
    return params.noisy_reduction_base + growth // UNIT


@inline
def _shortfall(worker: Worker, visit: Visit) -> Score:
    """Return how far `visit.estimate` is below alpha, clamped to a small range."""
    limit = worker.params.reduce_below_alpha_limit
    return max(-limit >> 1, min(visit.alpha - visit.estimate, limit))


@inline
def _lmr(worker: Worker, node: Node, visit: Visit) -> int:
    """Late move reductions: return the plies by which to reduce the move that was just made.

    Moves that come late in the order are rarely best, so they are searched less deeply at first. A
    negative result extends the move.
    https://www.chessprogramming.org/Late_Move_Reductions
    """
    params, quiet, tt = worker.params, node.move_is_quiet, visit.tt
    reduction = base_lmr(worker, node, visit, quiet)
    if visit.cut_node:
        reduction += params.reduce_cut_node
        reduction += params.reduce_cut_node_without_move * (tt.move == NO_MOVE)
    reduction += params.reduce_not_improving * (not visit.improving)
    reduction += params.reduce_after_cutoffs * (node.child.cutoffs >= params.reduce_cutoff_count)
    if quiet and tt.move != NO_MOVE and is_noisy(node.pos, tt.move):
        reduction += params.reduce_noisy_table_move
    reduction += params.reduce_after_best * (visit.best_move != NO_MOVE)
    if tt.was_pv and tt.bound & UPPER and tt.score <= visit.alpha:
        reduction += params.reduce_table_fail_low
    if quiet and node.evaluation != NO_SCORE:
        reduction += params.reduce_below_alpha * _shortfall(worker, visit)
    reduction += params.reduce_after_singular * visit.has_singular_move
    reduction -= params.spare_killer * (node.move == node.killer)
    reduction -= params.spare_complexity * complexity(worker, node, visit)
    reduction -= params.spare_pv * visit.is_pv + params.spare_former_pv * tt.was_pv
    reduction -= params.spare_deep_tt * (tt.was_pv and tt.depth >= visit.depth)
    reduction -= params.spare_check * (node.child.pos.checkers != 0)
    reduction -= params.spare_evasion * (node.pos.checkers != 0)
    # Reduce less if the previous move was reduced too, because the errors add up along a line.
    reduced_by = max(0, min(node.parent.reduction, params.spare_reduced_line_plies))
    return (reduction - params.spare_reduced_line * reduced_by) // UNIT


@inline
def _zero_window_search(
    worker: Worker, node: Node, visit: Visit, depth: int, cut_node: bool
) -> Score:
    """Search the child with a null window, which shows only whether the move beats alpha."""
    return -search(worker, node.child, depth, -visit.alpha - 1, -visit.alpha, cut_node)


@inline
def _reduced_search(worker: Worker, node: Node, visit: Visit, depth: int) -> tuple[Score, int]:
    """Search a move at reduced depth, and again at about full depth if it beats alpha.

    Return the score, and the depth for any further search of the move.
    """
    params = worker.params
    reduced = max(1, min(depth - _lmr(worker, node, visit), depth + may_extend(worker, node)))
    node.reduction = depth - reduced
    score = _zero_window_search(worker, node, visit, reduced, cut_node=True)
    node.reduction = 0
    if score > visit.alpha and reduced < depth:
        # Search again one ply deeper if the move beat the best score by a large margin, and one ply
        # less deep if the margin was very small.
        margin = params.deeper_margin + params.deeper_margin_per_ply * depth
        depth += score > visit.best_score + margin
        depth -= score < visit.best_score + params.shallower_margin
        if reduced < depth:
            score = _zero_window_search(worker, node, visit, depth, not visit.cut_node)
            learn_from_research(worker, node, depth, score > visit.alpha)
    return score, depth


@inline
def _reduces_first_move(worker: Worker, node: Node, visit: Visit, depth: int) -> bool:
    """Test whether to reduce a cut node's first move by one ply.

    The move is reduced if it is quiet and is not the TT move.
    """
    params = worker.params
    if not params.late_move_reductions or depth < params.reduce_first_move_depth:
        return False
    return visit.cut_node and node.move_is_quiet and node.move != visit.tt.move


@inline
def pvs(worker: Worker, node: Node, visit: Visit, move: Move, extension: int) -> Score:
    """Principal variation search: make `move`, search it, and return its score.

    Only the first move of a PV node gets the full window at once. Other moves get a cheaper null
    window, usually with a reduction, and are searched again if they beat alpha.
    https://www.chessprogramming.org/Principal_Variation_Search
    """
    params, depth = worker.params, visit.depth - 1 + extension
    play(worker, node, move)
    node.double_extensions += extension > 1
    node.move_number = visit.moves_seen
    is_first = visit.moves_seen == 1
    if params.late_move_reductions and visit.depth >= 2 and visit.moves_seen > 1 + visit.is_pv:
        score, depth = _reduced_search(worker, node, visit, depth)
    elif not visit.is_pv or (params.principal_variation_search and not is_first):
        depth -= _reduces_first_move(worker, node, visit, depth)
        score = _zero_window_search(worker, node, visit, depth, not visit.cut_node)
    else:
        score = visit.beta  # Skip the null window. This value triggers the full search below.
    if visit.is_pv and score > visit.alpha:
        score = -search(worker, node.child, depth, -visit.beta, -visit.alpha, cut_node=False)
    return score
