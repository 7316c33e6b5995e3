"""The main search, announced ahead of its body so that its steps in other files can call it."""

from engine.native import declared
from engine.search.scores import Score
from engine.search.state import Node, Worker


@declared
def search(
    worker: Worker, node: Node, depth: int, alpha: Score, beta: Score, cut_node: bool
) -> Score:
    """Defined in `alphabeta`."""
    raise NotImplementedError
