"""Teaching the histories: each search of a move corrects them by the error of a forecast.

This is logistic regression, one move at a time. The forecast takes in all that was known of the
move, so a table learns only what its prospects, its place in the order and the other tables have
not already said. A move that does as expected teaches little, and a surprise teaches much.
"""

import math

from engine.board.bitboards import contains
from engine.board.exchange import PIECE_VALUE, immediate_gain
from engine.board.moves import MAX_MOVES, Move, target_of
from engine.board.pieces import type_of
from engine.board.position import moved_piece
from engine.native import Array, Int16, compiled, inline, table
from engine.search.history import update_history, update_main_history
from engine.search.parameters import UNIT, UNIT_BITS
from engine.search.scores import NO_SCORE
from engine.search.state import UNKNOWN_THREATS, Node, Visit, Worker

# A history of this much multiplies a move's odds by e.
_ODDS_BITS = 13
LOG_ODDS_UNIT = 1 << _ODDS_BITS
_STEP_BITS, _STEPS = 8, 512


def _chance(step: int) -> int:
    return round(UNIT / (1 + math.exp(-(step - _STEPS // 2 << _STEP_BITS) / LOG_ODDS_UNIT)))


_CHANCE: Array[Int16] = table(Int16, (_STEPS,), _chance)
LOG: Array[Int16] = table(Int16, (MAX_MOVES + 1,), lambda n: round(UNIT * math.log(max(n, 1))))


@inline
def sure_gain(node: Node, move: Move) -> int:
    """What a capture wins even if its piece is lost for it, which it may be for all one knows."""
    is_defended = contains(node.threats, target_of(move)) | (node.threats == UNKNOWN_THREATS)
    at_risk = PIECE_VALUE[type_of(moved_piece(node.pos, move))] * is_defended
    return max(immediate_gain(node.pos, move) - at_risk, 0)


@inline
def _surplus(node: Node, visit: Visit, gain: int, limit: int) -> int:
    """How far above alpha the move seems to lead."""
    if node.evaluation == NO_SCORE:
        return 0
    return max(-limit, min(node.evaluation + gain - visit.alpha, limit))


@inline
def _quiet_log_odds(worker: Worker, node: Node, visit: Visit) -> int:
    params = worker.params
    odds = params.forecast_quiet + (params.forecast_prospect * node.prospect >> UNIT_BITS)
    return odds + params.forecast_surplus * _surplus(node, visit, 0, params.forecast_surplus_limit)


@inline
def _noisy_log_odds(worker: Worker, node: Node, visit: Visit) -> int:
    params = worker.params
    surplus = _surplus(node, visit, sure_gain(node, node.move), params.forecast_gain_limit)
    return params.forecast_noisy + params.forecast_gain * surplus


@inline
def _forecast(worker: Worker, node: Node, visit: Visit) -> int:
    """The chance, in 1024ths, that the move being searched had of raising alpha."""
    params = worker.params
    odds = node.history + params.forecast_cut_node * visit.cut_node
    if node.move_is_quiet:
        odds += _quiet_log_odds(worker, node, visit)
    else:
        odds += _noisy_log_odds(worker, node, visit)
    odds -= params.forecast_lateness * LOG[visit.moves_seen] >> UNIT_BITS
    return _CHANCE[max(0, min((odds >> _STEP_BITS) + _STEPS // 2, _STEPS - 1))]


@inline
def _rate(worker: Worker, node: Node, depth: int) -> int:
    params = worker.params
    rate = params.history_rate if node.move_is_quiet else params.noisy_history_rate
    return rate + params.history_rate_per_ply * min(depth, params.history_rate_depth)


@inline
def _evaluation_lesson(worker: Worker, node: Node) -> int:
    """Few quiet moves raise alpha, but each shows what it does to the static evaluation."""
    params = worker.params
    if node.evaluation == NO_SCORE or node.child.evaluation == NO_SCORE:
        return 0
    gain = params.evaluation_lesson_offset - node.child.evaluation - node.evaluation
    error = gain * params.evaluation_lesson_slope - node.history
    return max(-LOG_ODDS_UNIT, min(error, LOG_ODDS_UNIT)) * params.evaluation_lesson >> _ODDS_BITS


@compiled
def learn_from_move(worker: Worker, node: Node, visit: Visit, raised_alpha: bool) -> None:
    error = UNIT * raised_alpha - _forecast(worker, node, visit)
    bonus = error * _rate(worker, node, visit.depth) >> UNIT_BITS
    if not node.move_is_quiet:
        update_history(worker, node, node.move, noisy=True, bonus=bonus)
        return
    bonus += _evaluation_lesson(worker, node)
    # Even a failure that was foreseen costs a little, so that untried moves get their turn.
    bonus -= worker.params.failure_penalty * (not raised_alpha)
    update_history(worker, node, node.move, noisy=False, bonus=bonus)


@inline
def learn_from_evaluation(worker: Worker, node: Node) -> None:
    """A quiet move that raised the static evaluation is worth trying earlier."""
    parent, params = node.parent, worker.params
    if params.history and parent.move_is_quiet and parent.evaluation != NO_SCORE:
        gain = -(node.evaluation + parent.evaluation) * params.evaluation_history
        limit = params.evaluation_history_limit
        bonus = max(-limit, min(gain + params.evaluation_history_offset, limit))
        update_main_history(worker, parent, parent.move, noisy=False, bonus=bonus)
