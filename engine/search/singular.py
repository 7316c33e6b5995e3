"""Extensions: singular, double and negative extensions, multi-cut, and the recapture extension.

A TT move is singular if a reduced search shows that all other moves are clearly worse. The node's
value then depends on that one move, so it is searched deeper.

https://www.chessprogramming.org/Singular_Extensions
"""

from engine.board.moves import NO_MOVE, Move, origin_of, target_of
from engine.board.position import is_noisy
from engine.native import inline
from engine.search.parameters import UNIT
from engine.search.recursion import search
from engine.search.scores import LOWER, NO_SCORE, Score, is_decisive
from engine.search.state import NULL_MOVE, Node, Visit, Worker


@inline
def may_extend(worker: Worker, node: Node) -> bool:
    """Allow extensions only up to a multiple of the root depth, so that the search terminates."""
    return node.ply < worker.params.extension_ply_factor * worker.progress.depth


@inline
def _is_shuffling(worker: Worker, node: Node, move: Move) -> bool:
    """Test whether `move` moves the same piece again during a long run of reversible moves.

    In a fortress such moves often look singular, and extending them all would make the search tree
    far too large. So they get no singular extension.
    """
    if node.pos.reversible_plies < worker.params.extension_shuffle_plies:
        return False
    return origin_of(move) == target_of(node.parent.parent.move) and not is_noisy(node.pos, move)


@inline
def _may_be_singular(worker: Worker, node: Node, visit: Visit, move: Move) -> bool:
    """Test whether `move` is the TT move, with a non-decisive lower bound or exact score."""
    tt = visit.tt
    if move != tt.move or node.excluded != NO_MOVE or not worker.params.singular_extension:
        return False
    is_good = tt.bound & LOWER != 0 and not is_decisive(tt.score)
    return is_good and may_extend(worker, node) and not _is_shuffling(worker, node, move)


@inline
def _looks_singular(worker: Worker, node: Node, visit: Visit) -> bool:
    """Guess whether the TT move is singular, at a depth too low for a singular search.

    If the TT move failed high although the static evaluation is well below alpha, it is probably
    the only good move.
    """
    looks_bad = node.evaluation <= visit.alpha - worker.params.shallow_singular_margin
    return looks_bad and visit.cut_node and visit.tt.bound == LOWER


@inline
def _recaptures_on_pv(worker: Worker, node: Node, visit: Visit, move: Move) -> bool:
    """Recapture extension: test whether `move` is a TT move that recaptures at a PV node.

    https://www.chessprogramming.org/Recapture_Extensions
    """
    last = node.parent
    if not visit.is_pv or move != visit.tt.move or not worker.params.recapture_extension:
        return False
    follows_capture = not last.move_is_quiet and last.move != NULL_MOVE
    return follows_capture and target_of(move) == target_of(last.move) and may_extend(worker, node)


@inline
def search_without(
    worker: Worker, node: Node, move: Move, depth: int, singular_beta: Score, cut: bool
) -> Score:
    """Search the node without `move`, with a null window just below `singular_beta`."""
    # The nested search uses the same `Node` and overwrites these fields, so they are saved here.
    node.excluded, history, threat_score = move, node.history, node.threat_score
    score = search(worker, node, depth, singular_beta - 1, singular_beta, cut)
    node.history, node.threat_score = history, threat_score
    node.excluded, node.pv.length = NO_MOVE, 0
    return score


@inline
def _singular_extension(worker: Worker, node: Node, visit: Visit, shortfall: int) -> int:
    """Return the extension for a singular move: 1, 2 or 3 plies.

    `shortfall` is how far the best of the other moves stayed below the singular search's beta. A
    larger shortfall gives a larger extension.
    """
    params = worker.params
    shortfall -= params.pv_double_extension_margin * visit.is_pv
    if not params.double_extension or shortfall <= params.double_extension_margin:
        return 1
    # A double or triple extension makes the remaining depth grow along the line. To keep the line
    # finite, the sum of ply and depth is limited, and not only the ply.
    if node.ply + visit.depth >= params.extension_ply_factor * worker.progress.depth:
        return 1
    if node.parent.double_extensions >= params.double_extension_limit:
        return 1
    quiet = not is_noisy(node.pos, visit.tt.move)
    return 3 if quiet and shortfall > params.triple_extension_margin else 2


@inline
def test_singularity(worker: Worker, node: Node, visit: Visit) -> tuple[int, Score]:
    """Run the singular search. Return the TT move's extension, and a cutoff score or `NO_SCORE`.

    The other moves are searched at half depth, against a bound slightly below the TT score.
    """
    params, tt = worker.params, visit.tt
    was_pv = tt.was_pv and not visit.is_pv
    margin = params.singular_margin + params.singular_former_pv_margin * was_pv
    singular_beta = tt.score - max(1, margin * visit.depth // UNIT)
    depth = max(1, visit.depth - 1 >> 1)
    others = search_without(worker, node, tt.move, depth, singular_beta, visit.cut_node)
    if worker.stopped:
        return 0, 0
    if others < singular_beta:
        visit.has_singular_move = True
        return _singular_extension(worker, node, visit, singular_beta - others), NO_SCORE
    # Multi-cut: a second move beats beta, besides the TT move. Assume that at least one of them
    # would also beat beta at full depth, and cut off.
    # https://www.chessprogramming.org/Multi-Cut
    if params.multi_cut and not visit.is_pv and others >= visit.beta and not is_decisive(others):
        return 0, others
    # Negative extension: other moves are about as good as the TT move, so search it less deeply.
    if params.negative_extension and (tt.score >= visit.beta or visit.cut_node):
        return -params.negative_extension_plies, NO_SCORE
    return 0, NO_SCORE


@inline
def extend(worker: Worker, node: Node, visit: Visit, move: Move) -> tuple[int, Score]:
    """Return the move's extension in plies, and a score to cut off with or `NO_SCORE`."""
    if not _may_be_singular(worker, node, visit, move):
        return int(_recaptures_on_pv(worker, node, visit, move)), NO_SCORE
    if visit.depth < worker.params.singular_depth:
        is_forced = _recaptures_on_pv(worker, node, visit, move)
        return int(is_forced or _looks_singular(worker, node, visit)), NO_SCORE
    if visit.tt.depth < visit.depth - worker.params.singular_table_slack:
        return 0, NO_SCORE
    return test_singularity(worker, node, visit)
