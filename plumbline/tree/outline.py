"""Prepares a traced search tree for drawing: names the moves and folds the large subtrees.

The search uses negamax. A drawing instead shows every value and alpha-beta window from the first
player's point of view, as textbooks do, so a value has the same sign at every ply.
"""

from collections import deque
from dataclasses import dataclass, field
from typing import Any

from engine.reference.minimax import State
from engine.reference.trace import TracedNode
from plumbline.tree.games import Game


@dataclass
class DrawnNode:
    move: str  # This is the move that leads here. It is empty at the root.
    ply: int
    cells: str
    value: str
    bound: str  # This is "≤" or "≥" if the value is only a bound, and otherwise empty.
    window: tuple[str, str]
    is_principal: bool  # This is true if the node is on the principal variation.
    size: int  # This counts all searched descendants, whether they are drawn or not.
    # This is the static evaluation, at a quiescence node where the side to move could either stand
    # pat or make a move.
    stand_pat: str = ""
    skipped: list[str] = field(default_factory=list)  # A cut-off left these moves unsearched.
    children: list["DrawnNode"] = field(default_factory=list)

    @property
    def is_folded(self) -> bool:
        return self.size > 0 and not self.children


class Outliner:
    def __init__(self, game: Game[Any], has_quiescence: bool) -> None:
        self._game, self._has_quiescence = game, has_quiescence

    def outline(self, root: State, tree: TracedNode, limit: int) -> DrawnNode:
        """Choose up to `limit` nodes to draw, and return the root.

        The principal variation is expanded first, and then the rest of the tree, breadth first.
        A node shows all of its children or none. The root's children are always shown.
        """
        top = self._drawn(root, tree, "", 0, is_principal=True)
        waiting, room = deque([(top, root, tree)]), limit
        while waiting:
            drawn, state, node = waiting.popleft()
            if len(node.children) > room and drawn is not top:
                if drawn.is_principal:
                    continue
                break
            room -= len(node.children)
            best = node.best_child() if drawn.is_principal else None
            successors = zip(node.children, node.moves_of(state), strict=False)
            for index, (child, after) in enumerate(successors):
                name = self._game.move_name(state, after)
                drawn.children.append(self._drawn(after, child, name, drawn.ply + 1, index == best))
                if child.children:
                    add = waiting.appendleft if index == best else waiting.append
                    add((drawn.children[-1], after, child))
        return top

    def _drawn(
        self, state: State, node: TracedNode, move: str, ply: int, is_principal: bool
    ) -> DrawnNode:
        sign, text = self._game.sign_at(ply), self._game.value_text
        low, high = sorted((sign * node.alpha, sign * node.beta))
        value, cells = sign * node.value, self._game.cells(state)
        drawn = DrawnNode(
            move, ply, cells, text(value), "", (text(low), text(high)), is_principal, node.size
        )
        could_stand_pat = self._has_quiescence and node.evaluation is not None
        if node.value >= node.beta and (node.children or could_stand_pat):
            drawn.skipped = self._skipped(state, node)
        # A value is shown as a bound (≤ or ≥) only if the node had moves to search. The value of a
        # leaf is exact, even if it is outside the alpha-beta window.
        if node.children or drawn.skipped:
            drawn.bound = "≤" if value <= low else "≥" if value >= high else ""
            drawn.stand_pat = "" if node.evaluation is None else text(sign * node.evaluation)
        return drawn

    def _skipped(self, state: State, node: TracedNode) -> list[str]:
        unsearched = list(node.moves_of(state))[len(node.children) :]
        return [self._game.move_name(state, after) for after in unsearched]
