"""Correction history: adjust the static evaluation by its past errors in similar positions.

The search records the difference between its result and the evaluation in several tables. Some are
indexed by a partial key (see `partial_keys`), and the others by the last moves. This file also
applies fifty-move damping and the knowledge of drawn endings.

https://www.chessprogramming.org/Static_Evaluation_Correction_History
"""

from engine.board.moves import NO_MOVE, target_of
from engine.board.pieces import PAWN, opponent
from engine.board.position import is_noisy, occupied_squares
from engine.evaluation.evaluate import MAX_EVALUATION
from engine.evaluation.families.endings import has_bare_king
from engine.native import Array, Int16, inline, popcount, prefetch
from engine.search.history import apply_bonus
from engine.search.parameters import UNIT, UNIT_BITS
from engine.search.partial_keys import (
    FIRST_REGION,
    MAJORS,
    MINORS,
    PART_COUNT,
    PAWNS,
    REGION_COUNT,
    WHITE_PIECES,
    slot_of,
)
from engine.search.sampling import offer
from engine.search.scores import NO_SCORE, Score, bound_decides
from engine.search.standard_draws import cannot_win, is_standard_draw
from engine.search.state import NULL_MOVE, Node, Visit, Worker, draw_score
from engine.search.static import static_evaluation

# The weighted sum of corrections is shifted right by this many bits. A history entry at its limit
# then changes the score by a quarter of its table's weight (from `Parameters`), in centipawns.
_WEIGHT_BITS = 16
_HALF = 1 << _WEIGHT_BITS - 1
_RATE_BITS = 7
# `cannot_win` is tested only if the board has at most this many pawns. With more pawns the test is
# not needed, because the evaluation then does not favour a side that cannot win anyway.
_MOST_PAWNS = 3


@inline
def _continuation_entry(earlier: Node, last: Node) -> Array[Int16]:
    """Return the corrections for a pair of moves, indexed by the target square of `last`."""
    return earlier.continuation_correction.by_move[last.piece]


@inline
def _correction_entry(worker: Worker, node: Node, part: int) -> Array[Int16]:
    """Return the corrections for one part of the position, such as its pawns, by side to move."""
    return worker.shared.corrections[part][slot_of(node.partial_keys, part)]


@inline
def prefetch_corrections(worker: Worker, node: Node) -> None:
    last = node.parent
    for part in range(PART_COUNT):
        prefetch(_correction_entry(worker, node, part), 0)
    prefetch(_continuation_entry(last.parent, last), target_of(last.move))
    prefetch(_continuation_entry(last.parent.parent, last), target_of(last.move))


@inline
def _sum_corrections(worker: Worker, node: Node, first_part: int, count: int) -> int:
    total = 0
    for part in range(first_part, first_part + count):
        total += _correction_entry(worker, node, part)[node.pos.side]
    return total


@inline
def _total_correction(worker: Worker, node: Node) -> Score:
    """Return the weighted sum of all corrections for this node, in centipawns."""
    params, last, target = worker.params, node.parent, target_of(node.parent.move)
    total = params.pawn_correction * _sum_corrections(worker, node, PAWNS, 1)
    total += params.piece_correction * _sum_corrections(worker, node, WHITE_PIECES, 2)
    total += params.minor_correction * _sum_corrections(worker, node, MINORS, 1)
    total += params.major_correction * _sum_corrections(worker, node, MAJORS, 1)
    # With few pieces, most 4x4 regions of the board are empty, so their hash keys do not
    # distinguish positions. The region corrections are then left out.
    if popcount(occupied_squares(node.pos)) >= params.region_correction_pieces:
        total += params.region_correction * _sum_corrections(
            worker, node, FIRST_REGION, REGION_COUNT
        )
    total += params.continuation_correction * _continuation_entry(last.parent, last)[target]
    total += params.follow_up_correction * _continuation_entry(last.parent.parent, last)[target]
    return total + _HALF >> _WEIGHT_BITS


@inline
def _adjusted(worker: Worker, node: Node, raw: Score) -> Score:
    """Apply fifty-move damping, the corrections and the scaling of known drawn endings."""
    # Against a bare king, progress towards mate shows only as small changes in a large score. The
    # adjustments depend on the path to the node and would hide those changes, so none is applied.
    if has_bare_king(node.pos):
        return raw
    params, score = worker.params, raw
    if params.fifty_move_damping:
        score -= score * node.pos.halfmove_clock * params.fifty_move_fade + _HALF >> _WEIGHT_BITS
    error = _total_correction(worker, node) if params.correction else 0
    if params.standard_draws and is_standard_draw(node.pos):
        # Scaling the score down also removes most of the correction's effect, so the correction
        # history would keep growing to its limit. The correction is therefore applied only if it
        # moves the score towards a draw.
        score = min(score + error, score) if score > 0 else max(score + error, score)
        return score * params.standard_draw_share + UNIT // 2 >> UNIT_BITS
    score += error
    return max(-MAX_EVALUATION, min(score, MAX_EVALUATION))


@inline
def corrected(worker: Worker, node: Node, raw: Score) -> Score:
    """Return the evaluation that the search uses. A side that cannot win scores at most a draw."""
    score, us = _adjusted(worker, node, raw), node.pos.side
    if popcount(node.pos.by_type[PAWN]) > _MOST_PAWNS or not worker.params.standard_draws:
        return score
    if cannot_win(node.pos, us):
        score = min(score, draw_score(worker, node))
    return max(score, draw_score(worker, node)) if cannot_win(node.pos, opponent(us)) else score


@inline
def raw_evaluation(worker: Worker, node: Node, tt_evaluation: Score) -> Score:
    """Return the uncorrected evaluation, from the TT if it is stored there."""
    if tt_evaluation != NO_SCORE and worker.params.table_scores:
        return tt_evaluation
    score = static_evaluation(worker, node)
    if worker.nodes >= worker.next_sample:
        worker.next_sample = worker.nodes + offer(worker.sampler, node.pos, score)
    return score


@inline
def _update_continuation_correction(earlier: Node, last: Node, bonus: int) -> None:
    if earlier.move != NULL_MOVE and last.move != NULL_MOVE:
        apply_bonus(_continuation_entry(earlier, last), target_of(last.move), bonus)


@inline
def update_correction_history(worker: Worker, node: Node, visit: Visit, bound: int) -> None:
    """Move the corrections towards the difference between the search result and the evaluation.

    The update is skipped in three cases: the side to move is in check, the best move is noisy, or
    the result is a bound that does not contradict the evaluation.
    """
    pos, last = node.pos, node.parent
    if pos.checkers or (visit.best_move != NO_MOVE and is_noisy(pos, visit.best_move)):
        return
    if not bound_decides(bound, visit.best_score, node.evaluation):
        return
    error = (visit.best_score - node.evaluation) * visit.depth * worker.params.correction_rate
    limit = worker.params.correction_bonus_limit
    bonus = max(-limit, min(error >> _RATE_BITS, limit))
    for part in range(PART_COUNT):
        apply_bonus(_correction_entry(worker, node, part), pos.side, bonus)
    _update_continuation_correction(last.parent, last, bonus)
    _update_continuation_correction(last.parent.parent, last, bonus)
