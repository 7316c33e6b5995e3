"""Forward pruning of single moves that are unlikely to raise alpha."""

from engine.board.bitboards import bit
from engine.board.checks import checks_directly
from engine.board.exchange import immediate_gain, see_ge
from engine.board.moves import Move, origin_of, target_of
from engine.board.position import is_noisy, non_pawn_pieces
from engine.native import inline
from engine.search.ordering import BAD_NOISY, MovePicker
from engine.search.parameters import UNIT
from engine.search.reductions import base_lmr
from engine.search.scores import is_loss
from engine.search.state import Node, Visit, Worker


@inline
def _lmp_applies(worker: Worker, node: Node, visit: Visit) -> bool:
    """Late move pruning: skip the remaining quiet moves once enough moves have been tried.

    With good move ordering, a late quiet move is rarely the best. The limit grows with the square
    of the depth, and is halved if the node is not improving.
    https://www.chessprogramming.org/Futility_Pruning#MoveCountBasedPruning
    """
    params, pos = worker.params, node.pos
    move_limit = params.late_move_base + params.late_move_growth * visit.depth * visit.depth
    move_limit += params.late_move_merit * (node.history + node.threat_score) // UNIT
    move_limit += params.late_move_threatened * (node.threats & non_pawn_pieces(pos, pos.side) != 0)
    limit = params.late_move_shortfall_limit
    move_limit -= params.late_move_shortfall * max(-limit, min(visit.alpha - visit.estimate, limit))
    scaled_count = visit.moves_seen * UNIT * (2 - visit.improving)
    return params.late_move_pruning != 0 and scaled_count > move_limit


@inline
def _is_futile(worker: Worker, node: Node, visit: Visit, move: Move, depth: int) -> bool:
    """Futility pruning: skip a quiet move if the evaluation plus a margin does not beat alpha.

    A check gets a larger margin. `depth` is the depth after the expected reduction.
    https://www.chessprogramming.org/Futility_Pruning
    """
    params = worker.params
    futility_value = (
        node.evaluation + params.futility_margin + params.futility_margin_per_ply * depth
    )
    move_score = (
        params.futility_history * node.history + params.futility_threat_score * node.threat_score
    )
    futility_value += move_score // UNIT + params.futility_pv * visit.is_pv
    if not params.futility or depth > params.futility_depth or futility_value > visit.alpha:
        return False
    if visit.alpha - futility_value < params.futility_check_margin and checks_directly(
        node.pos, move
    ):
        return False
    # The skipped move might have scored `futility_value`, so the node's fail-soft upper bound must
    # be at least that high.
    visit.best_score = max(visit.best_score, futility_value)
    return True


@inline
def _prune_quiet(worker: Worker, node: Node, visit: Visit, picker: MovePicker, move: Move) -> bool:
    """Apply late move, futility, history and SEE pruning to a quiet move."""
    params = worker.params
    # The margins use the depth that the move would get after late move reduction.
    depth = max(0, visit.depth - base_lmr(worker, node, visit, True) // UNIT)
    if _lmp_applies(worker, node, visit) or _is_futile(worker, node, visit, move, depth):
        picker.skip_quiets = True
        return True
    # History pruning: at low depth, skip a move whose history is very bad.
    # https://www.chessprogramming.org/History_Leaf_Pruning
    shallow = params.history_pruning != 0 and depth < params.history_pruning_depth
    move_score = node.history + params.history_pruning_threat_score * node.threat_score // UNIT
    if shallow and move_score < -params.history_pruning_margin * visit.depth:
        return True
    # SEE pruning: skip a move that loses too much material. If neither of its squares is attacked,
    # the move cannot lose any, so the exchange need not be computed.
    if not node.threats & (bit(origin_of(move)) | bit(target_of(move))):
        return False
    allowed_loss = params.quiet_exchange_margin * depth * depth
    allowed_loss += params.quiet_exchange_history * node.history // UNIT
    return params.exchange_pruning != 0 and not see_ge(node.pos, move, -max(allowed_loss, 0))


@inline
def _prune_bad_capture(worker: Worker, node: Node, visit: Visit, move: Move) -> bool:
    """Apply futility and SEE pruning to a losing capture or an underpromotion."""
    params, depth = worker.params, visit.depth
    futility_value = node.evaluation + params.bad_capture_futility * depth
    shallow = params.futility != 0 and depth <= params.futility_depth
    if shallow and futility_value <= visit.alpha and not checks_directly(node.pos, move):
        visit.best_score = max(visit.best_score, futility_value)
        return True
    allowed_loss = params.noisy_exchange_margin * depth
    allowed_loss += params.noisy_exchange_history * node.history // UNIT
    return params.exchange_pruning != 0 and not see_ge(node.pos, move, -allowed_loss)


@inline
def _is_futile_capture(worker: Worker, node: Node, visit: Visit, move: Move) -> bool:
    """Futility pruning for captures: test whether a capture can be skipped.

    It is skipped if the evaluation, plus the captured material, plus a margin does not beat alpha.
    A capture that gives a direct check is never skipped.
    """
    params = worker.params
    if not params.futility or visit.depth > params.capture_futility_depth:
        return False
    margin = params.capture_futility_margin * (visit.depth + 1)
    futility_value = node.evaluation + immediate_gain(node.pos, move) + margin
    if futility_value > visit.alpha or checks_directly(node.pos, move):
        return False
    visit.best_score = max(visit.best_score, futility_value)
    return True


@inline
def prune_move(worker: Worker, node: Node, visit: Visit, picker: MovePicker, move: Move) -> bool:
    """Return whether to skip `move`. Nothing is skipped in check, or by a side with only pawns."""
    # Nothing is skipped until some move is known to avoid a loss. Otherwise the only defence might
    # be skipped, and the node would return a false mate score.
    if (
        is_loss(visit.best_score)
        or node.pos.checkers
        or not non_pawn_pieces(node.pos, node.pos.side)
    ):
        return False
    if not is_noisy(node.pos, move):
        return _prune_quiet(worker, node, visit, picker, move)
    if picker.stage == BAD_NOISY:
        return _prune_bad_capture(worker, node, visit, move)
    return _is_futile_capture(worker, node, visit, move)
