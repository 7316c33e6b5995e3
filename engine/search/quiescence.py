"""Quiescence search: at depth 0, search only captures, promotions and check evasions.

The search goes on until the position is quiet, because an evaluation in the middle of an exchange
would count a piece that is about to be recaptured.

https://www.chessprogramming.org/Quiescence_Search
"""

from engine.board.checks import checks_directly
from engine.board.exchange import immediate_gain, see_ge
from engine.board.movegen import count_legal_moves
from engine.board.moves import NO_MOVE, Move, is_promotion, target_of
from engine.board.position import Position, is_noisy, threatened_squares
from engine.evaluation.evaluate import MAX_EVALUATION
from engine.evaluation.families.material import game_phase
from engine.native import inline, local, outline
from engine.search.correction import corrected, raw_evaluation
from engine.search.history import capture_history
from engine.search.ordering import BAD_NOISY, MovePicker, next_move, start_picking
from engine.search.parameters import UNIT
from engine.search.path import (
    can_force_draw,
    ends_here,
    enter_node,
    must_stop,
    play,
    prefetch_tt_after,
)
from engine.search.scores import LOWER, NO_SCORE, UPPER, Score, is_decisive, is_loss, mated_in
from engine.search.state import NULL_MOVE, UNKNOWN_THREATS, Node, Visit, Worker, draw_score
from engine.search.tablebases import probe_in_quiescence
from engine.search.visit import (
    dampen_fail_high,
    evaluate_node,
    open_visit,
    probe_tt,
    raises_alpha,
    store_tt,
    tt_cutoff,
)


@outline
def _score_without_quiescence(worker: Worker, node: Node) -> Score:
    if node.pos.checkers and count_legal_moves(node.pos) == 0:
        return mated_in(node.ply)
    return corrected(worker, node, raw_evaluation(worker, node, NO_SCORE))


@outline
def quiesce(worker: Worker, node: Node, alpha: Score, beta: Score) -> Score:
    enter_node(worker, node)
    if must_stop(worker) or ends_here(worker, node) or can_force_draw(worker, node, alpha, beta):
        return draw_score(worker, node)
    if not worker.params.quiescence:
        return _score_without_quiescence(worker, node)
    if (score := probe_in_quiescence(worker, node)) != NO_SCORE:
        return score
    visit = local(Visit)
    open_visit(visit, 0, alpha, beta, cut_node=False)
    probe_tt(worker, node, visit)
    if tt_cutoff(worker, node, visit):
        return visit.tt.score
    prefetch_tt_after(worker, node, visit.tt.move)
    if not _evaluate_lazily(worker, node, visit):
        evaluate_node(worker, node, visit)
    if _stands_pat(worker, node, visit):
        return visit.best_score

    picker = local(MovePicker)
    _start_picking(node, visit, picker)
    while move := next_move(worker, node, picker):
        if worker.params.quiescence_pruning and not is_loss(visit.best_score):
            picker.skip_quiets = True
            if picker.stage == BAD_NOISY:
                break
            if _is_futile(worker, node, visit, move):
                continue
        visit.moves_seen += 1
        play(worker, node, move)
        score = -quiesce(worker, node.child, -beta, -visit.alpha)
        if worker.stopped:
            return 0
        if raises_alpha(node, visit, move, score) and score >= beta:
            break

    if node.pos.checkers and visit.moves_seen == 0:
        return mated_in(node.ply)
    dampen_fail_high(worker, visit)
    store_tt(worker, node, visit, 0, visit.best_score, LOWER if visit.best_score >= beta else UPPER)
    return visit.best_score


@inline
def _evaluate_lazily(worker: Worker, node: Node, visit: Visit) -> bool:
    """Lazy evaluation: after an enemy capture, estimate the score from the parent's evaluation.

    The estimate subtracts the material that was lost. If it is far below alpha, only a capture can
    help, so the full evaluation is skipped. Return whether the estimate was used.
    https://www.chessprogramming.org/Lazy_Evaluation
    """
    parent, params = node.parent, worker.params
    if parent.move_is_quiet or parent.move == NULL_MOVE or parent.evaluation == NO_SCORE:
        return False
    if node.pos.checkers or visit.tt.evaluation != NO_SCORE or not params.lazy_evaluation:
        return False
    guess = -parent.evaluation - immediate_gain(parent.pos, parent.move)
    if guess + params.lazy_margin > visit.alpha or game_phase(node.pos) < params.lazy_phase:
        return False
    node.evaluation = visit.estimate = max(guess, -MAX_EVALUATION)
    visit.raw_evaluation = NO_SCORE
    return True


@inline
def _stands_pat(worker: Worker, node: Node, visit: Visit) -> bool:
    """Stand pat: use the evaluation as a lower bound, and return whether it reaches beta.

    The side to move need not capture. In check it must move, so there is no such bound.
    """
    if node.pos.checkers:
        return False
    visit.best_score = node.evaluation if is_decisive(visit.estimate) else visit.estimate
    visit.alpha = max(visit.alpha, visit.best_score)
    dampen_fail_high(worker, visit)
    if visit.best_score >= visit.beta and visit.tt.evaluation == NO_SCORE:
        store_tt(worker, node, visit, 0, visit.best_score, LOWER)
    return visit.best_score >= visit.beta


@inline
def _start_picking(node: Node, visit: Visit, picker: MovePicker) -> None:
    in_check, tt_move = node.pos.checkers != 0, visit.tt.move
    # The opponent's attacks are computed only in check. Otherwise they cost more time than they
    # save through better move ordering.
    node.threats = threatened_squares(node.pos) if in_check else UNKNOWN_THREATS
    if not in_check and not is_noisy(node.pos, tt_move):
        tt_move = NO_MOVE
    start_picking(picker, tt_move, NO_MOVE, skip_quiets=not in_check)


@inline
def _is_futile(worker: Worker, node: Node, visit: Visit, move: Move) -> bool:
    """Test whether to skip a capture or promotion in quiescence.

    A move is skipped if too many moves have been tried, if it cannot reach alpha, or if it loses
    material by SEE. Only the SEE test applies to recaptures and promotions.
    """
    pos, params = node.pos, worker.params
    if pos.checkers:
        return False
    history_margin = params.quiescence_history * capture_history(worker, node, move) // UNIT
    if not is_promotion(move) and target_of(move) != target_of(node.parent.move):
        if visit.moves_seen >= params.quiescence_moves:
            return True
        futility_value = node.evaluation + params.quiescence_margin + history_margin
        if futility_value <= visit.alpha and checks_directly(pos, move):
            futility_value += params.quiescence_check_margin
        if futility_value <= visit.alpha:
            return _delta_prunes(worker, pos, visit, move, futility_value)
    return move != visit.tt.move and not see_ge(
        pos, move, -params.quiescence_exchange - history_margin
    )


@inline
def _delta_prunes(
    worker: Worker, pos: Position, visit: Visit, move: Move, futility_value: Score
) -> bool:
    """Delta pruning: skip a capture that does not win enough material to reach alpha.

    `futility_value` is the evaluation plus a margin, and is at most alpha.
    https://www.chessprogramming.org/Delta_Pruning
    """
    needed = (visit.alpha - futility_value) * worker.params.quiescence_shortfall_share // UNIT
    if futility_value + immediate_gain(pos, move) <= visit.alpha:
        futility_value += immediate_gain(pos, move)
    elif see_ge(pos, move, needed + 1):
        return False
    visit.best_score = max(visit.best_score, futility_value)
    return True
