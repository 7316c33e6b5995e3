"""Correcting the static evaluation by how wrong it has been in similar positions."""

from engine.board.moves import NO_MOVE, target_of
from engine.board.pieces import BLACK, WHITE
from engine.board.position import is_noisy
from engine.board.zobrist import Key
from engine.evaluation.evaluate import MAX_EVALUATION, evaluate
from engine.native import inline, prefetch
from engine.search.history import HISTORY_LIMIT, nudge
from engine.search.scores import NO_SCORE, Score, settles
from engine.search.state import CORRECTION_SIZE, NULL_MOVE, Node, Visit, Worker

# With the weights in `Parameters`, a saturated entry moves the score by about 75 centipawns.
_WEIGHT_BITS = 16
_HALF = 1 << _WEIGHT_BITS - 1
_RATE_BITS = 7


@inline
def _slot(key: Key) -> int:
    return int(key & CORRECTION_SIZE - 1)


@inline
def prefetch_corrections(worker: Worker, node: Node) -> None:
    pos, last, histories = node.pos, node.parent, worker.histories
    prefetch(histories.pawn_correction[pos.side], _slot(pos.pawn_key))
    prefetch(histories.piece_correction[pos.side][WHITE], _slot(pos.non_pawn_key[WHITE]))
    prefetch(histories.piece_correction[pos.side][BLACK], _slot(pos.non_pawn_key[BLACK]))
    prefetch(last.parent.reply_corrections.by_move[last.piece], target_of(last.move))


@inline
def corrected(worker: Worker, node: Node, raw: Score) -> Score:
    pos, params, histories = node.pos, worker.params, worker.histories
    score = raw
    if params.fifty_move_damping:
        score -= score * pos.halfmove_clock * params.fifty_move_fade + _HALF >> _WEIGHT_BITS
    if params.correction:
        by_pieces, last = histories.piece_correction[pos.side], node.parent
        pieces = by_pieces[WHITE][_slot(pos.non_pawn_key[WHITE])]
        pieces += by_pieces[BLACK][_slot(pos.non_pawn_key[BLACK])]
        total = params.piece_correction * pieces
        total += params.pawn_correction * histories.pawn_correction[pos.side][_slot(pos.pawn_key)]
        by_moves = last.parent.reply_corrections.by_move[last.piece][target_of(last.move)]
        total += params.continuation_correction * by_moves
        score += total + _HALF >> _WEIGHT_BITS
    return max(-MAX_EVALUATION, min(score, MAX_EVALUATION))


@inline
def raw_evaluation(worker: Worker, node: Node, remembered: Score) -> Score:
    if remembered != NO_SCORE and worker.params.table_scores:
        return remembered
    return evaluate(node.pos, worker.shared.weights, worker.pawn_cache)


@inline
def learn_correction(worker: Worker, node: Node, visit: Visit, bound: int) -> None:
    """Only a quiet result says anything about the evaluation, and only if its bound points away."""
    pos, histories = node.pos, worker.histories
    if pos.checkers or (visit.best_move != NO_MOVE and is_noisy(pos, visit.best_move)):
        return
    if not settles(bound, visit.best_score, node.evaluation):
        return
    error = (visit.best_score - node.evaluation) * visit.depth * worker.params.correction_rate
    bonus = max(-HISTORY_LIMIT // 4, min(error >> _RATE_BITS, HISTORY_LIMIT // 4))
    nudge(histories.pawn_correction[pos.side], _slot(pos.pawn_key), bonus)
    nudge(histories.piece_correction[pos.side][WHITE], _slot(pos.non_pawn_key[WHITE]), bonus)
    nudge(histories.piece_correction[pos.side][BLACK], _slot(pos.non_pawn_key[BLACK]), bonus)
    last = node.parent
    if last.move != NULL_MOVE and last.parent.move != NULL_MOVE:
        nudge(last.parent.reply_corrections.by_move[last.piece], target_of(last.move), bonus)
