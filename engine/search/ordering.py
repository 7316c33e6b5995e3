"""Handing out moves, likeliest first, in stages: a cut-off spares generating the rest."""

from engine.board.exchange import immediate_gain, see_ge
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
)
from engine.board.position import (
    is_noisy,
)
from engine.native import (
    BLOCK,
    Array,
    Int32,
    Record,
    UInt16,
    array,
    compiled,
    inline,
    largest_in_block,
    local,
    record,
)
from engine.search.forecast import sure_gain
from engine.search.history import Likenesses, find_likenesses, history_among, history_of
from engine.search.parameters import UNIT, UNIT_BITS
from engine.search.path import prefetch_tt_after
from engine.search.prospects import Glance, prospect_in_danger, prospect_of_target, take_glance
from engine.search.state import UNKNOWN_THREATS, Node, Worker

TT_MOVE, LIST_NOISY, GOOD_NOISY, QUIET, BAD_NOISY = range(5)

# A rank is a move's priority above its place in the list, so that one `max` finds both.
_PLACE_BITS = 9
_TAKEN = -(1 << 31)


@record
class MovePicker(Record):
    stage: int
    tt_move: Move
    skip_quiets: bool
    first: int  # where the moves of this stage begin in the list
    left: int
    place: int  # of the move that was taken last
    bad_count: int
    next_bad: int
    listed: MoveList
    ranks: Array[Int32] = array(MAX_MOVES + BLOCK)
    prospects: Array[Int32] = array(MAX_MOVES)  # of the quiet moves
    histories: Array[Int32] = array(MAX_MOVES)  # of the noisy ones
    bad: Array[UInt16] = array(MAX_MOVES)  # losing captures, which wait until last


@inline
def start_picking(picker: MovePicker, tt_move: Move, skip_quiets: bool) -> None:
    picker.stage, picker.skip_quiets = TT_MOVE, skip_quiets
    picker.tt_move = tt_move
    picker.first = picker.bad_count = picker.next_bad = picker.listed.count = 0


@inline
def _take_best(picker: MovePicker) -> Move:
    """Selection beats sorting, since most nodes use only their first few moves."""
    if picker.left == 0:
        return NO_MOVE
    best = _TAKEN
    for start in range(picker.first, picker.listed.count, BLOCK):
        best = max(best, largest_in_block(picker.ranks, start))
    picker.place = place = best & MAX_MOVES - 1
    picker.ranks[place] = _TAKEN
    picker.left -= 1
    return picker.listed.moves[place]


@inline
def _close_ranks(picker: MovePicker) -> None:
    """Pad the new moves to a whole number of blocks."""
    picker.left = picker.listed.count - picker.first
    for place in range(picker.listed.count, picker.listed.count + BLOCK):
        picker.ranks[place] = _TAKEN


@inline
def _noisy_priority(worker: Worker, node: Node, move: Move, history: int) -> int:
    params = worker.params
    priority = params.victim_weight * immediate_gain(node.pos, move)
    priority += params.sure_gain_weight * sure_gain(node, move)
    return priority + (params.noisy_history_order * history >> UNIT_BITS)


@compiled
def _list_noisy(worker: Worker, node: Node, picker: MovePicker) -> None:
    append_noisy_moves(picker.listed, node.pos)
    find_likenesses(like := local(Likenesses), worker, node)
    for place in range(picker.listed.count):
        move = picker.listed.moves[place]
        picker.histories[place] = history = history_among(like, worker, node, move, noisy=True)
        picker.ranks[place] = _noisy_priority(worker, node, move, history) << _PLACE_BITS | place
    _close_ranks(picker)


@inline
def _note_prospects(worker: Worker, node: Node, picker: MovePicker) -> None:
    pos, params, moves, glance = node.pos, worker.params, picker.listed.moves, local(Glance)
    take_glance(glance, pos, node.threats)
    last = node.parent.parent.move
    retreat = encode_move(target_of(last), origin_of(last), NORMAL)
    for place in range(picker.first, picker.listed.count):
        picker.prospects[place] = prospect_of_target(glance, params, pos, moves[place])
        picker.prospects[place] -= params.retreat_order_penalty * (moves[place] == retreat)
    if glance.outranked | glance.undefended:
        for place in range(picker.first, picker.listed.count):
            picker.prospects[place] += prospect_in_danger(glance, params, pos, moves[place])


@compiled
def _list_quiet(worker: Worker, node: Node, picker: MovePicker) -> None:
    picker.first = picker.listed.count
    append_quiet_moves(picker.listed, node.pos, node.threats)
    _note_prospects(worker, node, picker)
    find_likenesses(like := local(Likenesses), worker, node)
    for place in range(picker.first, picker.listed.count):
        history = history_among(like, worker, node, picker.listed.moves[place], noisy=False)
        priority = picker.prospects[place] + (history * worker.params.history_order >> UNIT_BITS)
        picker.ranks[place] = priority << _PLACE_BITS | place
    _close_ranks(picker)


@inline
def _is_good_noisy(worker: Worker, node: Node, move: Move, history: int) -> bool:
    if is_promotion(move) and promoted_type(move) != QUEEN:
        return False
    if node.threats == UNKNOWN_THREATS:
        return True  # Quiescence has cheaper tests to make before its SEE.
    params = worker.params
    slack = history * params.capture_history_slack // UNIT
    return see_ge(node.pos, move, -slack - params.quiescence_exchange)


@inline
def _next_good_noisy(worker: Worker, node: Node, picker: MovePicker) -> Move:
    while move := _take_best(picker):
        if move == picker.tt_move:
            continue
        prefetch_tt_after(worker, node, move)  # Early, so that the exchange test runs meanwhile.
        if _is_good_noisy(worker, node, move, picker.histories[picker.place]):
            return move
        picker.bad[picker.bad_count] = move
        picker.bad_count += 1
    return NO_MOVE


@inline
def _next_quiet(picker: MovePicker) -> Move:
    while not picker.skip_quiets and (move := _take_best(picker)):
        if move != picker.tt_move:
            return move
    return NO_MOVE


@inline
def _next_by_stage(worker: Worker, node: Node, picker: MovePicker) -> Move:
    if picker.stage == TT_MOVE:
        picker.stage = LIST_NOISY
        if picker.tt_move != NO_MOVE and is_legal(node.pos, picker.tt_move):
            return picker.tt_move
    if picker.stage == LIST_NOISY:
        picker.stage = GOOD_NOISY
        _list_noisy(worker, node, picker)
    if picker.stage == GOOD_NOISY:
        if move := _next_good_noisy(worker, node, picker):
            return move
        picker.stage = QUIET
        if not picker.skip_quiets:
            _list_quiet(worker, node, picker)
    if picker.stage == QUIET:
        if move := _next_quiet(picker):
            return move
        picker.stage = BAD_NOISY
    if picker.next_bad == picker.bad_count:
        return NO_MOVE
    picker.next_bad += 1
    return picker.bad[picker.next_bad - 1]


@inline
def next_move(worker: Worker, node: Node, picker: MovePicker) -> Move:
    """Each legal move once, then `NO_MOVE`. Quiet moves need `node.threats` to be set."""
    if move := _next_by_stage(worker, node, picker):
        prefetch_tt_after(worker, node, move)
    return move


@inline
def appraise(worker: Worker, node: Node, picker: MovePicker, move: Move) -> None:
    """Note what is known for and against the move that has just been handed out."""
    if picker.stage == GOOD_NOISY:
        node.history = picker.histories[picker.place]
    elif is_noisy(node.pos, move):
        node.history = history_of(worker, node, move, noisy=True)
    else:
        node.history = history_of(worker, node, move, noisy=False)
    node.prospect = picker.prospects[picker.place] if picker.stage == QUIET else 0
