"""The history heuristic: tables that score moves by how often they have caused cutoffs.

The main history is indexed by a quiet move's squares, the capture history by piece, target and
victim, and the continuation history by a move together with an earlier one. The scores are used to
order, prune and reduce moves.

https://www.chessprogramming.org/History_Heuristic
"""

from engine.board.bitboards import contains
from engine.board.moves import NO_MOVE, Move, origin_of, target_of
from engine.board.pieces import KING, make_piece
from engine.board.position import captured_type, is_noisy, moved_piece
from engine.native import Array, Int16, compiled, inline, prefetch
from engine.search.parameters import UNIT, UNIT_BITS
from engine.search.scores import NO_SCORE
from engine.search.state import MAX_TRIED, NULL_MOVE, UNKNOWN_THREATS, Node, Tried, Visit, Worker

_LIMIT_BITS = 14
HISTORY_LIMIT = 1 << _LIMIT_BITS


@inline
def apply_bonus(values: Array[Int16], index: int, bonus: int) -> None:
    """Add a bonus or penalty with history gravity.

    The entry also shrinks in proportion to the bonus, so it stays within `HISTORY_LIMIT` and old
    results fade.
    """
    value = values[index]
    values[index] = value + bonus - (value * abs(bonus) >> _LIMIT_BITS)


@inline
def _quiet_row(worker: Worker, node: Node, move: Move) -> Array[Int16]:
    """Return the part of the main history that holds this quiet move.

    The part is selected by the side to move, and by whether the opponent attacks the move's origin
    and target squares.
    """
    attacked = 2 * contains(node.threats, origin_of(move)) + contains(node.threats, target_of(move))
    return worker.histories.quiet[node.pos.side][attacked]


@inline
def _square_pair(move: Move) -> int:
    return move & 0xFFF


@inline
def _noisy_row(worker: Worker, node: Node, move: Move) -> Array[Int16]:
    piece, victim = moved_piece(node.pos, move), captured_type(node.pos, move)
    return worker.histories.noisy[piece][target_of(move)][victim]


@inline
def capture_history(worker: Worker, node: Node, move: Move) -> int:
    """Return a noisy move's history score.

    There are separate scores for a defended and an undefended target square. Quiescence does not
    compute the opponent's attacks, so it gets the mean of the two.
    """
    row = _noisy_row(worker, node, move)
    if node.threats == UNKNOWN_THREATS:
        return row[False] + row[True] >> 1
    return row[contains(node.threats, target_of(move))]


@inline
def quiet_history(worker: Worker, node: Node, move: Move) -> int:
    """Sum a quiet move's main history and its continuation histories for 1, 2 and 4 plies ago."""
    piece, target = moved_piece(node.pos, move), target_of(move)
    two_ago = node.parent.parent
    return (
        _quiet_row(worker, node, move)[_square_pair(move)]
        + node.parent.continuation.by_move[piece][target]
        + two_ago.continuation.by_move[piece][target]
        + (two_ago.parent.parent.continuation.by_move[piece][target] >> 1)
    )


@inline
def prefetch_continuations(node: Node) -> None:
    """Prefetch the last two moves' continuation histories, before generating the moves."""
    for piece_type in range(KING + 1):
        piece = make_piece(node.pos.side, piece_type)
        last, earlier = node.parent.continuation, node.parent.parent.continuation
        prefetch(last.by_move[piece], 0)
        prefetch(last.by_move[piece], 32)
        prefetch(earlier.by_move[piece], 0)
        prefetch(earlier.by_move[piece], 32)


@inline
def history_of(worker: Worker, node: Node, move: Move) -> int:
    if is_noisy(node.pos, move):
        return capture_history(worker, node, move)
    return quiet_history(worker, node, move)


@inline
def _update_continuation(earlier: Node, piece: int, move: Move, bonus: int) -> None:
    if earlier.move != NULL_MOVE:
        apply_bonus(earlier.continuation.by_move[piece], target_of(move), bonus)


@compiled
def _update_quiet_history(worker: Worker, node: Node, move: Move, bonus: int) -> None:
    apply_bonus(_quiet_row(worker, node, move), _square_pair(move), bonus)
    _update_continuations(node, move, bonus)


@inline
def _update_continuations(node: Node, move: Move, bonus: int) -> None:
    piece, two_ago = moved_piece(node.pos, move), node.parent.parent
    _update_continuation(node.parent, piece, move, bonus)
    _update_continuation(two_ago, piece, move, bonus)
    _update_continuation(two_ago.parent.parent, piece, move, bonus)


@inline
def _update_capture_history(worker: Worker, node: Node, move: Move, bonus: int) -> None:
    apply_bonus(_noisy_row(worker, node, move), contains(node.threats, target_of(move)), bonus)


@inline
def _bonus(worker: Worker, depth: int) -> int:
    params = worker.params
    bonus = params.history_bonus_per_ply * depth - params.history_bonus_offset
    return max(0, min(bonus, params.history_bonus_limit))


@inline
def _penalty(worker: Worker, depth: int) -> int:
    params = worker.params
    penalty = params.history_penalty_per_ply * depth - params.history_bonus_offset
    return -max(0, min(penalty, params.history_penalty_limit))


@inline
def note_tried(tried: Tried, move: Move) -> None:
    if tried.count < MAX_TRIED:
        tried.moves[tried.count] = move
        tried.count += 1


@inline
def _bonus_scale(worker: Worker, node: Node, visit: Visit) -> int:
    """Return a factor on the best move's bonus, in 1024ths.

    The factor is larger if the move came late in the move order, and smaller if the static
    evaluation was below beta.
    """
    params = worker.params
    lateness = min(visit.moves_seen - 2, params.history_late_moves)
    was_behind = node.evaluation < visit.beta
    return UNIT + params.history_late_bonus * lateness - params.history_behind_discount * was_behind


@inline
def update_histories(worker: Worker, node: Node, visit: Visit) -> None:
    """Reward the best move, and penalise the other moves that were tried."""
    depth = visit.depth + (visit.best_score > visit.beta + worker.params.history_surprise_margin)
    bonus = _bonus(worker, depth) * _bonus_scale(worker, node, visit) // UNIT
    penalty = _penalty(worker, depth)
    if is_noisy(node.pos, visit.best_move):
        _update_capture_history(worker, node, visit.best_move, bonus)
    else:
        node.killer = visit.best_move
        _update_quiet_history(worker, node, visit.best_move, bonus)
        for index in range(visit.quiets.count):
            # Late moves get a smaller penalty, because they had only a reduced search.
            share = UNIT * UNIT // (UNIT + worker.params.history_penalty_decay * index)
            _update_quiet_history(worker, node, visit.quiets.moves[index], penalty * share // UNIT)
    for index in range(visit.noisies.count):
        _update_capture_history(worker, node, visit.noisies.moves[index], penalty)


@inline
def learn_from_tt_cutoff(worker: Worker, node: Node, visit: Visit) -> None:
    """Update the continuation histories after a TT cutoff that fails high.

    No move is searched at this node, so the usual update does not happen. A quiet TT move gets a
    bonus. The opponent's last move gets a penalty if it was quiet and early in its move order.
    """
    move, params, parent = visit.tt.move, worker.params, node.parent
    if not params.history or visit.tt.score < visit.beta or move == NO_MOVE:
        return
    if parent.move_is_quiet and parent.move_number <= params.history_early_moves:
        penalty = _penalty(worker, visit.depth) * params.tt_cutoff_penalty // UNIT
        _update_continuations(parent, parent.move, penalty)
    if not is_noisy(node.pos, move) and contains(node.pos.by_color[node.pos.side], origin_of(move)):
        bonus = _bonus(worker, visit.depth) * params.tt_cutoff_bonus // UNIT
        _update_continuations(node, move, bonus)


@inline
def learn_from_research(worker: Worker, node: Node, depth: int, beat_alpha: bool) -> None:
    """Reward a reduced quiet move if its deeper re-search also beat alpha, or else penalise it."""
    if worker.params.history and node.move_is_quiet:
        bonus = _bonus(worker, depth) if beat_alpha else _penalty(worker, depth)
        _update_continuations(node, node.move, bonus * worker.params.research_bonus // UNIT)


@inline
def _fail_low_scale(worker: Worker, node: Node, visit: Visit) -> int:
    """Return a factor, in 1024ths, on the bonus for the move that made this node fail low.

    The factor is larger if the fail low was unexpected: at a PV or cut node, or with a score that
    is well below the static evaluation of this node or its parent.
    """
    params, before, after = worker.params, node.parent.evaluation, node.evaluation
    is_surprise = visit.is_pv or visit.cut_node
    share = params.refutation_bonus if is_surprise else params.expected_refutation_bonus
    score = visit.best_score + params.refutation_margin
    misjudged = int(before != NO_SCORE and score < -before) + (after != NO_SCORE and score < after)
    return share + params.unforeseen_refutation_bonus * misjudged


@inline
def learn_from_failing_low(worker: Worker, node: Node, visit: Visit) -> None:
    """Reward the opponent's last move, because every reply to it failed low."""
    parent, bonus = node.parent, _bonus(worker, visit.depth)
    if parent.move_is_quiet:
        share = _fail_low_scale(worker, node, visit)
        _update_quiet_history(worker, parent, parent.move, bonus * share // UNIT)
    elif parent.move != NULL_MOVE:
        share = worker.params.capture_refutation_bonus
        _update_capture_history(worker, parent, parent.move, bonus * share // UNIT)


@inline
def learn_from_evaluation(worker: Worker, node: Node) -> None:
    """Update the history of the opponent's last move, if that move was quiet.

    The more the move improved the static evaluation for the opponent, the larger its bonus. A move
    that made the evaluation clearly worse gets a penalty.
    """
    parent, params = node.parent, worker.params
    if params.history and parent.move_is_quiet and parent.evaluation != NO_SCORE:
        gain = -(node.evaluation + parent.evaluation) * params.evaluation_history
        limit = params.evaluation_history_limit
        bonus = max(-limit, min(gain + limit // 3, limit))
        apply_bonus(_quiet_row(worker, parent, parent.move), _square_pair(parent.move), bonus)


@inline
def _decay(values: Array[Int16], memory: int) -> None:
    for index in range(64 * 64):
        values[index] = values[index] * memory + UNIT // 2 >> UNIT_BITS


@inline
def decay_history(worker: Worker) -> None:
    """Scale the main history down before a new search, because the position has changed."""
    for color in range(2):
        for attacked in range(4):
            _decay(worker.histories.quiet[color][attacked], worker.params.history_memory)
