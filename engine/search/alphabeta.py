"""The main search: fail-soft alpha-beta in negamax form.

`engine.reference` computes the same value in a few lines. Every step added here either finds that
value sooner, or gambles a little accuracy for depth and has a switch in `Parameters`.
"""

from engine.board.moves import NO_MOVE
from engine.native import implements, inline, local
from engine.search import recursion
from engine.search.history import learn_from_tt_cutoff
from engine.search.move_pruning import prune_move
from engine.search.node_pruning import fails_low_by_tt, mate_distance_score, prune_node
from engine.search.ordering import MovePicker, appraise, next_move, start_picking
from engine.search.path import begin_line, draw_suffices, ends_here, must_stop
from engine.search.quiescence import quiesce
from engine.search.reductions import apply_hindsight, apply_iir, pvs
from engine.search.scores import MAX_DEPTH, NO_SCORE, Score, mated_in
from engine.search.singular import extend
from engine.search.state import Node, Tried, Visit, Worker, draw_score
from engine.search.tablebases import probe_tablebases
from engine.search.visit import (
    assess,
    cuts_off,
    dampen_fail_high,
    is_as_expected,
    learn,
    open_visit,
    prepare_moves,
    probe_tt,
    tt_cutoff,
)


@implements(recursion.search)
def search(
    worker: Worker, node: Node, depth: int, alpha: Score, beta: Score, cut_node: bool
) -> Score:
    """The value of `node` if it lies between alpha and beta, or else a bound on that side."""
    if depth <= 0:
        return quiesce(worker, node, alpha, beta)
    begin_line(worker, node)
    if must_stop(worker) or ends_here(worker, node) or draw_suffices(worker, node, alpha, beta):
        return draw_score(worker, node)

    visit, picker = local(Visit), local(MovePicker)
    open_visit(visit, min(depth, MAX_DEPTH), alpha, beta, cut_node)
    if (score := mate_distance_score(worker, node, visit)) != NO_SCORE:
        return score
    probe_tt(worker, node, visit)
    if (score := probe_tablebases(worker, node, visit)) != NO_SCORE:
        return score
    if tt_cutoff(worker, node, visit) and is_as_expected(worker, visit):
        learn_from_tt_cutoff(worker, node, visit)
        return visit.tt.score
    if fails_low_by_tt(worker, node, visit):
        return alpha

    assess(worker, node, visit)
    apply_hindsight(worker, node, visit)
    if (score := prune_node(worker, node, visit, picker)) != NO_SCORE:
        return score
    apply_iir(worker, visit)

    prepare_moves(node, visit, local(Tried), local(Tried))
    start_picking(picker, visit.tt.move, node.killer, skip_quiets=False)
    while move := next_move(worker, node, picker):
        if move == node.excluded:
            continue
        visit.moves_seen += 1
        appraise(worker, node, picker, move)
        if prune_move(worker, node, visit, picker, move):
            continue
        extension, score = extend(worker, node, visit, move)
        if score != NO_SCORE:
            return score
        score = pvs(worker, node, visit, move, extension)
        if worker.stopped:
            return 0
        if cuts_off(node, visit, move, score):
            break

    if visit.moves_seen == 0:
        return _score_without_moves(worker, node, visit)
    visit.best_score = min(visit.best_score, visit.ceiling)
    dampen_fail_high(worker, visit)
    learn(worker, node, visit)
    return visit.best_score


@inline
def _score_without_moves(worker: Worker, node: Node, visit: Visit) -> Score:
    if node.excluded != NO_MOVE:
        return visit.alpha  # The only move is as singular as a move can be.
    return mated_in(node.ply) if node.pos.checkers else draw_score(worker, node)
