"""Minimax, alpha-beta, quiescence and chance nodes, for any two-player game.

Values are for the side to move, so a successor's value is negated ("negamax").
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence


class State(ABC):
    """A position in a game. The defaults suit one with no dice and no exchanges."""

    @abstractmethod
    def successors(self) -> Iterable["State"]:
        """The state after each move, with the other side to move."""

    @abstractmethod
    def value_without_moves(self) -> float:
        """The result for a side that has no move."""

    def verdict(self) -> float | None:
        """The result, if a rule has ended the game."""
        return None

    def evaluate(self) -> float:
        """A guess at the value, for where the search stops."""
        return 0.0

    def forcing_successors(self) -> Iterable["State"]:
        """Those that could overturn the guess at once, such as captures."""
        return ()

    def is_forced_to_move(self) -> bool:
        """Whether a threat, such as check, makes the guess worthless."""
        return False

    def chances(self) -> Sequence[tuple[float, "State"]]:
        """If luck acts next: each outcome with its probability, the same side still to move."""
        return ()


def minimax(state: State, depth: int, quiescence: bool = False) -> float:
    """The value with best play for `depth` plies. With chance nodes it is expectiminimax."""
    if (verdict := state.verdict()) is not None:
        return verdict
    if chances := state.chances():
        return sum(odds * minimax(outcome, depth, quiescence) for odds, outcome in chances)
    if depth == 0:
        return quiesce(state, -math.inf, math.inf) if quiescence else state.evaluate()
    values = [-minimax(child, depth - 1, quiescence) for child in state.successors()]
    return max(values) if values else state.value_without_moves()


def alphabeta(
    state: State,
    depth: int,
    alpha: float = -math.inf,
    beta: float = math.inf,
    quiescence: bool = False,
) -> float:
    """The minimax value if it lies between alpha and beta, or else a bound on that side."""
    if depth == 0 and quiescence and not state.chances():
        return quiesce(state, alpha, beta)
    if (verdict := state.verdict()) is not None:
        return verdict
    if chances := state.chances():
        # An average needs exact values, so the window does not pass through a chance node.
        return sum(odds * alphabeta(each, depth, quiescence=quiescence) for odds, each in chances)
    if depth == 0:
        return state.evaluate()
    best = -math.inf
    for child in state.successors():
        best = max(best, -alphabeta(child, depth - 1, -beta, -max(alpha, best), quiescence))
        if best >= beta:
            break  # The cut-off: the opponent already has a better choice than to come here.
    return best if best > -math.inf else state.value_without_moves()


def quiesce(state: State, alpha: float, beta: float) -> float:
    """Past the horizon, either accept the guess ("stand pat") or try a forcing move."""
    if (verdict := state.verdict()) is not None:
        return verdict
    forced = state.is_forced_to_move()
    best = -math.inf if forced else state.evaluate()
    if best >= beta:
        return best
    for child in state.successors() if forced else state.forcing_successors():
        best = max(best, -quiesce(child, -beta, -max(alpha, best)))
        if best >= beta:
            break
    return best if best > -math.inf else state.value_without_moves()
