"""The static evaluation of a node.

The evaluation has a weight for each combination of two pieces and their squares. The sums of these
piece-pair terms are updated incrementally, and only when a node is evaluated.
"""

from engine.evaluation.evaluate import Subtotal, score_with_pairs, sum_features
from engine.evaluation.pairs import follow_move, prefetch_pairs, recount_pairs
from engine.native import inline, local, outline
from engine.search.scores import Score
from engine.search.state import NULL_MOVE, Node, Worker


@outline
def _sum_pairs(worker: Worker, node: Node) -> None:
    """Update the node's sums of the piece-pair terms incrementally from its parent's sums.

    If the parent's sums are out of date, they are updated first, recursively.
    """
    parent, weights = node.parent, worker.shared.weights
    if node.ply == 0:
        recount_pairs(node.pairs, weights, node.pos)
    else:
        if parent.pairs_key != parent.pos.key:
            _sum_pairs(worker, parent)
        node.pairs = parent.pairs
        if parent.move != NULL_MOVE:
            follow_move(node.pairs, weights, parent.pos, parent.move, node.pos)
    node.pairs_key = node.pos.key


@inline
def _prefetch_pairs(worker: Worker, node: Node) -> None:
    """Prefetch the piece-pair weights of every move that `_sum_pairs` will apply."""
    later = node
    while later.ply > 0:
        earlier = later.parent
        if earlier.move != NULL_MOVE:
            prefetch_pairs(earlier.pairs, worker.shared.weights, earlier.pos, earlier.move)
        if earlier.pairs_key == earlier.pos.key:
            return
        later = earlier


@inline
def static_evaluation(worker: Worker, node: Node) -> Score:
    """Return the raw static evaluation for the side to move.

    The piece-pair weights are rarely in the processor's cache. So they are prefetched first, and
    are loaded while the other features are summed.
    """
    weights, subtotal = worker.shared.weights, local(Subtotal)
    _prefetch_pairs(worker, node)
    sum_features(subtotal, node.pos, weights, worker.evaluation_cache)
    _sum_pairs(worker, node)
    return score_with_pairs(subtotal, node.pos, node.pairs.sums)
