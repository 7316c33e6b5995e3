"""The static evaluation of a node, whose piece pairs are summed only when it is first asked for."""

from engine.evaluation.evaluate import evaluate
from engine.evaluation.pairs import follow_move, recount_pairs
from engine.native import inline, outline
from engine.search.scores import Score
from engine.search.state import Node, Worker


@outline
def _sum_pairs(worker: Worker, node: Node) -> None:
    """The parent's sums are made first if need be, since its other children will want them too."""
    parent, weights = node.parent, worker.shared.weights
    if node.ply == 0:
        recount_pairs(node.pair_sums, weights, node.pos)
    else:
        if parent.summed_key != parent.pos.key:
            _sum_pairs(worker, parent)
        node.pair_sums = parent.pair_sums
        follow_move(node.pair_sums, weights, parent.pos, node.pos)
    node.summed_key = node.pos.key


@inline
def static_evaluation(worker: Worker, node: Node) -> Score:
    _sum_pairs(worker, node)
    return evaluate(node.pos, worker.shared.weights, worker.evaluation_cache, node.pair_sums)
