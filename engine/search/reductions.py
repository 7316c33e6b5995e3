"""Searching one move: with a narrow window and less depth first, in full only if it surprises."""

import math

from engine.board.moves import MAX_MOVES, NO_MOVE, Move
from engine.board.position import is_noisy
from engine.native import Array, Int16, inline, table
from engine.search.history import noisy_history, quiet_history
from engine.search.parameters import UNIT
from engine.search.path import play
from engine.search.recursion import search
from engine.search.scores import NO_SCORE, UPPER, Score
from engine.search.state import Node, Visit, Worker
from engine.search.visit import doubt

_LOG: Array[Int16] = table(Int16, (MAX_MOVES + 1,), lambda n: round(UNIT * math.log(max(n, 1))))
_MANY_CUTOFFS = 3
_LARGE_REDUCTION = 2


@inline
def reduce_if_unexplored(worker: Worker, visit: Visit) -> None:
    """Without a table move the ordering is poor; a cheaper search now finds one for next time."""
    params = worker.params
    matters = visit.is_pv or visit.cut_node
    if params.internal_reduction and matters and visit.memory.move == NO_MOVE:
        visit.depth -= visit.depth >= params.internal_reduction_depth


@inline
def review_reduction(worker: Worker, node: Node, visit: Visit) -> None:
    """The parent reduced its move unseen. The evaluation now shows whether the move was poor."""
    parent, params = node.parent, worker.params
    if parent.reduction < _LARGE_REDUCTION or not params.hindsight or node.excluded != NO_MOVE:
        return
    if node.evaluation == NO_SCORE or parent.evaluation == NO_SCORE:
        return
    loss = parent.evaluation + node.evaluation
    visit.depth += loss < 0 and parent.reduction > _LARGE_REDUCTION
    visit.depth -= loss > params.hindsight_margin and visit.depth > 1


@inline
def base_reduction(worker: Worker, visit: Visit, quiet: bool, history: int) -> int:
    """In 1024ths of a ply: more for a later move, a deeper node and a worse history."""
    params = worker.params
    lateness = _LOG[visit.depth] * _LOG[visit.moves_seen] // UNIT
    if quiet:
        growth = params.quiet_reduction_growth * lateness - params.spare_quiet_history * history
        return params.quiet_reduction_base + growth // UNIT
    growth = params.noisy_reduction_growth * lateness - params.spare_noisy_history * history
    return params.noisy_reduction_base + growth // UNIT


@inline
def _reduction(worker: Worker, node: Node, visit: Visit, move: Move) -> int:
    """In plies, for a move that has just been played."""
    params, quiet, memory = worker.params, node.move_is_quiet, visit.memory
    history = quiet_history(worker, node, move) if quiet else noisy_history(worker, node, move)
    reduction = base_reduction(worker, visit, quiet, history)
    reduction += params.reduce_cut_node * visit.cut_node
    reduction += params.reduce_not_improving * (not visit.improving)
    reduction += params.reduce_after_cutoffs * (node.child.cutoffs >= _MANY_CUTOFFS)
    if quiet and memory.move != NO_MOVE and is_noisy(node.pos, memory.move):
        reduction += params.reduce_noisy_table_move
    reduction += params.reduce_after_best * (visit.best_move != NO_MOVE)
    if memory.was_pv and memory.bound & UPPER and memory.score <= visit.alpha:
        reduction += params.reduce_table_fail_low
    reduction -= params.spare_doubt * doubt(node, visit)
    reduction -= params.spare_pv * visit.is_pv + params.spare_former_pv * memory.was_pv
    reduction -= params.spare_check * (node.child.pos.checkers != 0)
    return reduction // UNIT


@inline
def _scout(worker: Worker, node: Node, visit: Visit, depth: int, cut_node: bool) -> Score:
    """A null-window search, which asks only whether the move beats alpha."""
    return -search(worker, node.child, depth, -visit.alpha - 1, -visit.alpha, cut_node)


@inline
def search_move(worker: Worker, node: Node, visit: Visit, move: Move, extension: int) -> Score:
    """Principal variation search with late move reductions."""
    params, depth = worker.params, visit.depth - 1 + extension
    play(worker, node, move)
    node.double_extensions = node.parent.double_extensions + (extension > 1)
    is_first = visit.moves_seen == 1
    if params.late_move_reductions and visit.depth >= 2 and visit.moves_seen > 1 + visit.is_pv:
        reduced = max(1, min(depth - _reduction(worker, node, visit, move), depth))
        node.reduction = depth - reduced
        score = _scout(worker, node, visit, reduced, cut_node=True)
        node.reduction = 0
        if score > visit.alpha and reduced < depth:
            # How much it surprised decides how hard to look again.
            depth += score > visit.best_score + params.deeper_margin + 2 * depth
            depth -= score < visit.best_score + params.shallower_margin
            if reduced < depth:
                score = _scout(worker, node, visit, depth, not visit.cut_node)
    elif not visit.is_pv or (params.principal_variation_search and not is_first):
        score = _scout(worker, node, visit, depth, not visit.cut_node)
    else:
        score = visit.beta  # No scout: go straight to the full window.
    if visit.is_pv and score > visit.alpha:
        score = -search(worker, node.child, depth, -visit.beta, -visit.alpha, cut_node=False)
    return score
