"""Statistics of which moves have worked, used to order, prune and reduce."""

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
    """Move towards the limit by less the nearer it is, so that old lessons fade."""
    value = values[index]
    values[index] = value + bonus - (value * abs(bonus) >> _LIMIT_BITS)


@inline
def _quiet_row(worker: Worker, node: Node, move: Move) -> Array[Int16]:
    danger = 2 * contains(node.threats, origin_of(move)) + contains(node.threats, target_of(move))
    return worker.histories.quiet[node.pos.side][danger]


@inline
def _square_pair(move: Move) -> int:
    return move & 0xFFF


@inline
def _noisy_row(worker: Worker, node: Node, move: Move) -> Array[Int16]:
    piece, victim = moved_piece(node.pos, move), captured_type(node.pos, move)
    return worker.histories.noisy[piece][target_of(move)][victim]


@inline
def capture_history(worker: Worker, node: Node, move: Move) -> int:
    """Quiescence does not map the threats, and takes the mean of defended and undefended."""
    row = _noisy_row(worker, node, move)
    if node.threats == UNKNOWN_THREATS:
        return row[False] + row[True] >> 1
    return row[contains(node.threats, target_of(move))]


@inline
def quiet_history(worker: Worker, node: Node, move: Move) -> int:
    """How the move has fared in general, and after the moves one, two and four plies ago."""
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
    """The last two moves' rows are seldom in the cache. Listing the moves hides the wait."""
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
def _credit(worker: Worker, node: Node, visit: Visit) -> int:
    """The best move's share of the bonus: more if it came late, less if the side stood worse."""
    params = worker.params
    lateness = min(visit.moves_seen - 2, params.history_late_moves)
    was_behind = node.evaluation < visit.beta
    return UNIT + params.history_late_bonus * lateness - params.history_behind_discount * was_behind


@inline
def update_histories(worker: Worker, node: Node, visit: Visit) -> None:
    """Reward the move that proved best, at the expense of those tried before it."""
    depth = visit.depth + (visit.best_score > visit.beta + worker.params.history_surprise_margin)
    bonus = _bonus(worker, depth) * _credit(worker, node, visit) // UNIT
    penalty = _penalty(worker, depth)
    if is_noisy(node.pos, visit.best_move):
        _update_capture_history(worker, node, visit.best_move, bonus)
    else:
        node.killer = visit.best_move
        _update_quiet_history(worker, node, visit.best_move, bonus)
        for index in range(visit.quiets.count):
            # A move that was tried late was hardly believed in, and had only a reduced search.
            share = UNIT * UNIT // (UNIT + worker.params.history_penalty_decay * index)
            _update_quiet_history(worker, node, visit.quiets.moves[index], penalty * share // UNIT)
    for index in range(visit.noisies.count):
        _update_capture_history(worker, node, visit.noisies.moves[index], penalty)


@inline
def learn_from_tt_cutoff(worker: Worker, node: Node, visit: Visit) -> None:
    """A move earns nothing by refuting a position again, nor loses by being refuted, but here."""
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
def learn_from_research(worker: Worker, node: Node, depth: int, has_held: bool) -> None:
    """The move being searched surprised when reduced. A deeper look has confirmed that, or not."""
    if worker.params.history and node.move_is_quiet:
        bonus = _bonus(worker, depth) if has_held else _penalty(worker, depth)
        _update_continuations(node, node.move, bonus * worker.params.research_bonus // UNIT)


@inline
def _refutation_share(worker: Worker, node: Node, visit: Visit) -> int:
    """More where the node's type did not foretell the failure, or the evaluations did not."""
    params, before, after = worker.params, node.parent.evaluation, node.evaluation
    is_surprise = visit.is_pv or visit.cut_node
    share = params.refutation_bonus if is_surprise else params.expected_refutation_bonus
    score = visit.best_score + params.refutation_margin
    misjudged = int(before != NO_SCORE and score < -before) + (after != NO_SCORE and score < after)
    return share + params.unforeseen_refutation_bonus * misjudged


@inline
def learn_from_failing_low(worker: Worker, node: Node, visit: Visit) -> None:
    """Nothing works here, so the move that led here was good."""
    parent, bonus = node.parent, _bonus(worker, visit.depth)
    if parent.move_is_quiet:
        share = _refutation_share(worker, node, visit)
        _update_quiet_history(worker, parent, parent.move, bonus * share // UNIT)
    elif parent.move != NULL_MOVE:
        share = worker.params.capture_refutation_bonus
        _update_capture_history(worker, parent, parent.move, bonus * share // UNIT)


@inline
def learn_from_evaluation(worker: Worker, node: Node) -> None:
    """A quiet move that raised the static evaluation is worth trying earlier."""
    parent, params = node.parent, worker.params
    if params.history and parent.move_is_quiet and parent.evaluation != NO_SCORE:
        gain = -(node.evaluation + parent.evaluation) * params.evaluation_history
        limit = params.evaluation_history_limit
        bonus = max(-limit, min(gain + limit // 3, limit))
        apply_bonus(_quiet_row(worker, parent, parent.move), _square_pair(parent.move), bonus)


@inline
def _fade(values: Array[Int16], memory: int) -> None:
    for index in range(64 * 64):
        values[index] = values[index] * memory + UNIT // 2 >> UNIT_BITS


@inline
def fade_history(worker: Worker) -> None:
    """What was good before the game's last moves says less now."""
    for color in range(2):
        for danger in range(4):
            _fade(worker.histories.quiet[color][danger], worker.params.history_memory)
