"""Handing out moves, likeliest first, in stages: a cut-off spares generating the rest."""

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

# A rank is a move's priority above its place in the list, so that one `max` finds both.
_PLACE_BITS = 9
_NO_RANK = -(1 << 31)


@record
class MovePicker(Record):
    stage: int
    tt_move: Move
    killer: Move
    skip_quiets: bool
    first: int  # where the moves of this stage begin in the list
    next_rank: int  # the best that is left in this stage
    place: int  # of the move that was taken last
    bad_count: int
    next_bad: int
    listed: MoveList
    ranks: Array[Int32] = array(MAX_MOVES + BLOCK)
    threat_scores: Array[Int32] = array(MAX_MOVES)
    bad: Array[UInt16] = array(MAX_MOVES)  # losing captures, which wait until last


@inline
def start_picking(picker: MovePicker, tt_move: Move, killer: Move, skip_quiets: bool) -> None:
    picker.stage, picker.skip_quiets = TT_MOVE, skip_quiets
    picker.tt_move, picker.killer = tt_move, killer
    picker.first = picker.bad_count = picker.next_bad = picker.listed.count = 0


@inline
def _line_up(worker: Worker, node: Node, picker: MovePicker, rank: int) -> None:
    """The next move is found a turn early, so that its TT entry has come when it is played."""
    picker.next_rank = rank
    if rank != _NO_RANK:
        prefetch_tt_after(worker, node, picker.listed.moves[rank & MAX_MOVES - 1])


@inline
def _take_best(worker: Worker, node: Node, picker: MovePicker) -> Move:
    """Selection beats sorting, since most nodes use only their first few moves."""
    if picker.next_rank == _NO_RANK:
        return NO_MOVE
    picker.place = place = picker.next_rank & MAX_MOVES - 1
    # The ranks differ, so the next is the nearest below. Marking this one as taken instead would
    # make the wide read wait for that narrow write.
    limit = picker.next_rank - 1
    gap = limit - _NO_RANK
    for start in range(picker.first, picker.listed.count, BLOCK):
        gap = min(gap, gap_below(picker.ranks, start, limit))
    _line_up(worker, node, picker, limit - gap)
    return picker.listed.moves[place]


@inline
def _close_ranks(worker: Worker, node: Node, picker: MovePicker, best: int) -> None:
    """Pad the new moves to a whole number of blocks."""
    _line_up(worker, node, picker, best)
    for place in range(picker.listed.count, picker.listed.count + BLOCK):
        picker.ranks[place] = _NO_RANK


@inline
def _noisy_priority(worker: Worker, node: Node, move: Move) -> int:
    params, target, gain = worker.params, target_of(move), immediate_gain(node.pos, move)
    priority = params.victim_weight * gain + capture_history(worker, node, move)
    if node.threats != UNKNOWN_THREATS:
        at_risk = PIECE_VALUE[type_of(moved_piece(node.pos, move))] * contains(node.threats, target)
        priority += params.sure_gain_weight * max(gain - at_risk, 0)
    return priority + params.recapture_order_bonus * (target == target_of(node.parent.move))


@compiled
def _list_noisy(worker: Worker, node: Node, picker: MovePicker) -> None:
    append_noisy_moves(picker.listed, node.pos)
    best = _NO_RANK
    for place in range(picker.listed.count):
        priority = _noisy_priority(worker, node, picker.listed.moves[place])
        picker.ranks[place] = priority << _PLACE_BITS | place
        best = max(best, picker.ranks[place])
    _close_ranks(worker, node, picker, best)


@compiled
def _list_quiet(worker: Worker, node: Node, picker: MovePicker) -> None:
    prefetch_continuations(node)
    map_threats(threat_map := local(ThreatMap), node.pos, node.threats)
    picker.first = picker.listed.count
    append_quiet_moves(picker.listed, node.pos, node.threats)
    best, last = _NO_RANK, node.parent.parent.move
    retreat = encode_move(target_of(last), origin_of(last), NORMAL)
    for place in range(picker.first, picker.listed.count):
        move = picker.listed.moves[place]
        score = threat_score(worker.threat_scores, threat_map, node.pos, move)
        score -= worker.params.retreat_order_penalty * (move == retreat)
        rank = score + quiet_history(worker, node, move) << _PLACE_BITS | place
        picker.threat_scores[place], picker.ranks[place], best = score, rank, max(best, rank)
    _close_ranks(worker, node, picker, best)


@inline
def _is_good_noisy(worker: Worker, node: Node, move: Move) -> bool:
    if is_promotion(move) and promoted_type(move) != QUEEN:
        return False
    if node.threats == UNKNOWN_THREATS:
        return True  # Quiescence has cheaper tests to make before its SEE.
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
    """Each legal move once, then `NO_MOVE`. Quiet moves need `node.threats` to be set."""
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
def appraise(worker: Worker, node: Node, picker: MovePicker, move: Move) -> None:
    """Note what is known for and against the move that has just been handed out."""
    node.history = history_of(worker, node, move)
    node.threat_score = picker.threat_scores[picker.place] if picker.stage == QUIET else 0
