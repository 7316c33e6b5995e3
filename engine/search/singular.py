"""Extensions, chiefly singular: if one move is far better than all the others, look deeper."""

from engine.board.moves import NO_MOVE, Move, origin_of, target_of
from engine.board.position import is_noisy
from engine.native import inline
from engine.search.parameters import UNIT
from engine.search.recursion import search
from engine.search.scores import LOWER, NO_SCORE, Score, is_decisive
from engine.search.state import NULL_MOVE, Node, Visit, Worker


@inline
def has_room(worker: Worker, node: Node) -> bool:
    """Extensions feed on each other, so a line may not grow far past the nominal depth."""
    return node.ply < worker.params.extension_ply_factor * worker.progress.depth


@inline
def _is_shuffling(worker: Worker, node: Node, move: Move) -> bool:
    """In a fortress one move at each turn holds the score, and extending them all never ends."""
    if node.pos.reversible_plies < worker.params.extension_shuffle_plies:
        return False
    return origin_of(move) == target_of(node.parent.parent.move) and not is_noisy(node.pos, move)


@inline
def _may_be_singular(worker: Worker, node: Node, visit: Visit, move: Move) -> bool:
    """The TT move qualifies if an earlier search found it good."""
    tt = visit.tt
    if move != tt.move or node.excluded != NO_MOVE or not worker.params.singular_extension:
        return False
    is_good = tt.bound & LOWER != 0 and not is_decisive(tt.score)
    return is_good and has_room(worker, node) and not _is_shuffling(worker, node, move)


@inline
def _looks_singular(worker: Worker, node: Node, visit: Visit) -> bool:
    """Too near the leaves to test: a move that cuts off where things look bad is likely alone."""
    looks_bad = node.evaluation <= visit.alpha - worker.params.shallow_singular_margin
    return looks_bad and visit.cut_node and visit.tt.bound == LOWER


@inline
def _recaptures_on_pv(worker: Worker, node: Node, visit: Visit, move: Move) -> bool:
    """Taking back is no choice, and should cost the principal variation no depth."""
    last = node.parent
    if not visit.is_pv or move != visit.tt.move or not worker.params.recapture_extension:
        return False
    follows_capture = not last.move_is_quiet and last.move != NULL_MOVE
    return follows_capture and target_of(move) == target_of(last.move) and has_room(worker, node)


@inline
def search_without(
    worker: Worker, node: Node, move: Move, depth: int, bar: Score, cut: bool
) -> Score:
    """Whether any other move reaches `bar`."""
    # The same node is visited again, and notes its other moves where this one's record is.
    node.excluded, history, threat_score = move, node.history, node.threat_score
    score = search(worker, node, depth, bar - 1, bar, cut)
    node.history, node.threat_score = history, threat_score
    node.excluded, node.pv.length = NO_MOVE, 0
    return score


@inline
def _extension_for(worker: Worker, node: Node, visit: Visit, shortfall: int) -> int:
    """More, the further the other moves fall short."""
    params = worker.params
    shortfall -= params.pv_double_extension_margin * visit.is_pv
    if not params.double_extension or shortfall <= params.double_extension_margin:
        return 1
    # Two or three plies for one make the depth left grow, so that is bounded too.
    if node.ply + visit.depth >= params.extension_ply_factor * worker.progress.depth:
        return 1
    if node.parent.double_extensions >= params.double_extension_limit:
        return 1
    quiet = not is_noisy(node.pos, visit.tt.move)
    return 3 if quiet and shortfall > params.triple_extension_margin else 2


@inline
def test_singularity(worker: Worker, node: Node, visit: Visit) -> tuple[int, Score]:
    """Search the other moves, less deeply, against a bar a little below the TT move's score."""
    params, tt = worker.params, visit.tt
    was_pv = tt.was_pv and not visit.is_pv
    margin = params.singular_margin + params.singular_former_pv_margin * was_pv
    bar = tt.score - max(1, margin * visit.depth // UNIT)
    depth = max(1, visit.depth - 1 >> 1)
    others = search_without(worker, node, tt.move, depth, bar, visit.cut_node)
    if worker.stopped:
        return 0, 0
    if others < bar:
        visit.has_singular_move = True
        return _extension_for(worker, node, visit, bar - others), NO_SCORE
    # Multi-cut: two moves beat beta, so one of them will hold at full depth.
    if params.multi_cut and not visit.is_pv and others >= visit.beta and not is_decisive(others):
        return 0, others
    # It has rivals, so it needs less attention than usual.
    if params.negative_extension and (tt.score >= visit.beta or visit.cut_node):
        return -params.negative_extension_plies, NO_SCORE
    return 0, NO_SCORE


@inline
def extend(worker: Worker, node: Node, visit: Visit, move: Move) -> tuple[int, Score]:
    """The move's extension in plies, and a score to cut off with, or `NO_SCORE`."""
    if not _may_be_singular(worker, node, visit, move):
        return int(_recaptures_on_pv(worker, node, visit, move)), NO_SCORE
    if visit.depth < worker.params.singular_depth:
        is_forced = _recaptures_on_pv(worker, node, visit, move)
        return int(is_forced or _looks_singular(worker, node, visit)), NO_SCORE
    if visit.tt.depth < visit.depth - worker.params.singular_table_slack:
        return 0, NO_SCORE
    return test_singularity(worker, node, visit)
