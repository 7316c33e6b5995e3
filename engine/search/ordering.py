"""Move ordering: a staged move picker that returns the most promising moves first.

The order is the TT move, good captures, the killer, quiet moves and bad captures. Each kind is
generated only when it is reached, so an early cutoff saves that work.

https://www.chessprogramming.org/Move_Ordering
https://www.chessprogramming.org/Killer_Heuristic
"""

from engine.board.bitboards import contains
from engine.board.exchange import PIECE_VALUE, immediate_gain, see_ge
from engine.board.legality import is_legal
from engine.board.movegen import append_noisy_moves, append_quiet_moves
from engine.board.moves import (
    MAX_MOVES,
    NO_MOVE,
    NORMAL,
    Move,
    MoveList,
    encode_move,
    is_promotion,
    origin_of,
    promoted_type,
    target_of,
)
from engine.board.pieces import (
    QUEEN,
    type_of,
)
from engine.board.position import (
    Position,
    is_noisy,
    moved_piece,
)
from engine.native import (
    BLOCK,
    Array,
    Int32,
    Record,
    UInt16,
    array,
    compiled,
    gap_below,
    inline,
    local,
    record,
)
from engine.search.history import capture_history, history_of, prefetch_continuations, quiet_history
from engine.search.parameters import UNIT
from engine.search.path import prefetch_tt_after
from engine.search.state import UNKNOWN_THREATS, Node, Worker
from engine.search.threat_map import ThreatMap, map_threats, threat_score

TT_MOVE, LIST_NOISY, GOOD_NOISY, KILLER, LIST_QUIET, QUIET, BAD_NOISY = range(7)

# A sort key has the move's score in its high bits and its list index in its low bits, so one `max`
# finds both.
_INDEX_BITS = 9
_NO_KEY = -(1 << 31)


@record
class MovePicker(Record):
    stage: int
    tt_move: Move
    killer: Move
    skip_quiets: bool
    first: int  # This is the index in `listed` of the first capture or quiet move to pick from.
    next_key: int  # This is the sort key of the best listed move not yet returned.
    index: int  # This is the index in `listed` of the move that was returned last.
    bad_count: int
    next_bad: int
    listed: MoveList
    sort_keys: Array[Int32] = array(MAX_MOVES + BLOCK)
    threat_scores: Array[Int32] = array(MAX_MOVES)
    # This holds the losing captures and underpromotions, which are returned last.
    bad: Array[UInt16] = array(MAX_MOVES)


@inline
def start_picking(picker: MovePicker, tt_move: Move, killer: Move, skip_quiets: bool) -> None:
    picker.stage, picker.skip_quiets = TT_MOVE, skip_quiets
    picker.tt_move, picker.killer = tt_move, killer
    picker.first = picker.bad_count = picker.next_bad = picker.listed.count = 0


@inline
def _set_next(worker: Worker, node: Node, picker: MovePicker, key: int) -> None:
    """Store the sort key of the next move, and prefetch that move's TT entry.

    The entry is then loaded into the processor's cache while the current move is searched.
    """
    picker.next_key = key
    if key != _NO_KEY:
        prefetch_tt_after(worker, node, picker.listed.moves[key & MAX_MOVES - 1])


@inline
def _take_best(worker: Worker, node: Node, picker: MovePicker) -> Move:
    """Return the best remaining move of the kind being tried (noisy or quiet), or `NO_MOVE`.

    Selecting one move at a time is faster than sorting, because most nodes try only a few moves.
    """
    if picker.next_key == _NO_KEY:
        return NO_MOVE
    picker.index = index = picker.next_key & MAX_MOVES - 1
    # The sort keys are all different, so the next move is the one with the largest key below the
    # current key. Marking the current key as used by overwriting it would be slower: it would cause
    # a store-forwarding stall on the next vector load.
    limit = picker.next_key - 1
    gap = limit - _NO_KEY
    for start in range(picker.first, picker.listed.count, BLOCK):
        gap = min(gap, gap_below(picker.sort_keys, start, limit))
    _set_next(worker, node, picker, limit - gap)
    return picker.listed.moves[index]


@inline
def _finish_list(worker: Worker, node: Node, picker: MovePicker, best: int) -> None:
    """Finish scoring the noisy or the quiet moves. `best` is the highest of their sort keys.

    The keys are padded with `_NO_KEY`, because `gap_below` reads a whole `BLOCK` at a time.
    """
    _set_next(worker, node, picker, best)
    for index in range(picker.listed.count, picker.listed.count + BLOCK):
        picker.sort_keys[index] = _NO_KEY


@inline
def _noisy_score(worker: Worker, node: Node, move: Move) -> int:
    """Score a noisy move by its victim's value (MVV), its capture history and its safety.

    https://www.chessprogramming.org/MVV-LVA
    """
    params, target, gain = worker.params, target_of(move), immediate_gain(node.pos, move)
    priority = params.victim_weight * gain + capture_history(worker, node, move)
    if node.threats != UNKNOWN_THREATS:
        at_risk = PIECE_VALUE[type_of(moved_piece(node.pos, move))] * contains(node.threats, target)
        priority += params.sure_gain_weight * max(gain - at_risk, 0)
    return priority + params.recapture_order_bonus * (target == target_of(node.parent.move))


@compiled
def _list_noisy(worker: Worker, node: Node, picker: MovePicker) -> None:
    append_noisy_moves(picker.listed, node.pos)
    best = _NO_KEY
    for index in range(picker.listed.count):
        priority = _noisy_score(worker, node, picker.listed.moves[index])
        picker.sort_keys[index] = priority << _INDEX_BITS | index
        best = max(best, picker.sort_keys[index])
    _finish_list(worker, node, picker, best)


@compiled
def _list_quiet(worker: Worker, node: Node, picker: MovePicker) -> None:
    """Generate the quiet moves, and score each by its history and its threat score."""
    prefetch_continuations(node)
    map_threats(threat_map := local(ThreatMap), node.pos, node.threats)
    picker.first = picker.listed.count
    append_quiet_moves(picker.listed, node.pos, node.threats)
    best, last = _NO_KEY, node.parent.parent.move
    retreat = encode_move(target_of(last), origin_of(last), NORMAL)
    for index in range(picker.first, picker.listed.count):
        move = picker.listed.moves[index]
        score = threat_score(worker.threat_scores, threat_map, node.pos, move)
        score -= worker.params.retreat_order_penalty * (move == retreat)
        key = score + quiet_history(worker, node, move) << _INDEX_BITS | index
        picker.threat_scores[index], picker.sort_keys[index], best = score, key, max(best, key)
    _finish_list(worker, node, picker, best)


@inline
def _is_good_noisy(worker: Worker, node: Node, move: Move) -> bool:
    """Test whether a noisy move goes before the quiet moves: it must not lose much by SEE."""
    if is_promotion(move) and promoted_type(move) != QUEEN:
        return False
    if node.threats == UNKNOWN_THREATS:
        return True  # Quiescence runs SEE itself, after its cheaper tests.
    params = worker.params
    slack = capture_history(worker, node, move) * params.capture_history_slack // UNIT
    return see_ge(node.pos, move, -slack - params.quiescence_exchange)


@inline
def _next_good_noisy(worker: Worker, node: Node, picker: MovePicker) -> Move:
    while move := _take_best(worker, node, picker):
        if move == picker.tt_move:
            continue
        if _is_good_noisy(worker, node, move):
            return move
        picker.bad[picker.bad_count] = move
        picker.bad_count += 1
    return NO_MOVE


@inline
def _next_quiet(worker: Worker, node: Node, picker: MovePicker) -> Move:
    while not picker.skip_quiets and (move := _take_best(worker, node, picker)):
        if move != picker.tt_move and move != picker.killer:
            return move
    return NO_MOVE


@inline
def _is_usable_killer(pos: Position, picker: MovePicker) -> bool:
    killer = picker.killer
    if picker.skip_quiets or killer == NO_MOVE or killer == picker.tt_move:
        return False
    return not is_noisy(pos, killer) and is_legal(pos, killer)


@inline
def next_move(worker: Worker, node: Node, picker: MovePicker) -> Move:
    """Return the next legal move, or `NO_MOVE` after the last. No move is returned twice.

    `node.threats` must be set before quiet moves are generated.
    """
    if picker.stage == TT_MOVE:
        picker.stage = LIST_NOISY
        if picker.tt_move != NO_MOVE and is_legal(node.pos, picker.tt_move):
            return picker.tt_move
    if picker.stage == LIST_NOISY:
        picker.stage = GOOD_NOISY
        prefetch_tt_after(worker, node, picker.killer)
        _list_noisy(worker, node, picker)
    if picker.stage == GOOD_NOISY:
        if move := _next_good_noisy(worker, node, picker):
            return move
        picker.stage = KILLER
    if picker.stage == KILLER:
        picker.stage = LIST_QUIET
        if _is_usable_killer(node.pos, picker):
            return picker.killer
    if picker.stage == LIST_QUIET:
        picker.stage = QUIET
        if not picker.skip_quiets:
            _list_quiet(worker, node, picker)
    if picker.stage == QUIET:
        if move := _next_quiet(worker, node, picker):
            return move
        picker.stage = BAD_NOISY
    if picker.next_bad == picker.bad_count:
        return NO_MOVE
    picker.next_bad += 1
    return picker.bad[picker.next_bad - 1]


@inline
def note_move_scores(worker: Worker, node: Node, picker: MovePicker, move: Move) -> None:
    """Store the history and threat score of the current move, for pruning and reductions."""
    node.history = history_of(worker, node, move)
    node.threat_score = picker.threat_scores[picker.index] if picker.stage == QUIET else 0
