"""The static evaluation of a node, whose piece pairs are summed only when it is first asked for."""

from engine.evaluation.evaluate import Subtotal, score_with_pairs, sum_features
from engine.evaluation.pairs import follow_move, prefetch_pairs, recount_pairs
from engine.native import inline, local, outline
from engine.search.scores import Score
from engine.search.state import NULL_MOVE, Node, Worker


@outline
def _sum_pairs(worker: Worker, node: Node) -> None:
    """The parent's sums are made first if need be, since its other children will want them too."""
    parent, weights = node.parent, worker.shared.weights
    if node.ply == 0:
        recount_pairs(node.pairs, weights, node.pos)
    else:
        if parent.summed_key != parent.pos.key:
            _sum_pairs(worker, parent)
        node.pairs = parent.pairs
        if parent.move != NULL_MOVE:
            follow_move(node.pairs, weights, parent.pos, parent.move, node.pos)
    node.summed_key = node.pos.key


@inline
def _prefetch_pairs(worker: Worker, node: Node) -> None:
    """Along the same moves as `_sum_pairs` will follow."""
    later = node
    while later.ply > 0:
        earlier = later.parent
        if earlier.move != NULL_MOVE:
            prefetch_pairs(earlier.pairs, worker.shared.weights, earlier.pos, earlier.move)
        if earlier.summed_key == earlier.pos.key:
            return
        later = earlier


@inline
def static_evaluation(worker: Worker, node: Node) -> Score:
    """The pairs are seldom in the cache, and come while the rest is summed."""
    weights, subtotal = worker.shared.weights, local(Subtotal)
    _prefetch_pairs(worker, node)
    sum_features(subtotal, node.pos, weights, worker.evaluation_cache)
    _sum_pairs(worker, node)
    return score_with_pairs(subtotal, node.pos, node.pairs.sums)
