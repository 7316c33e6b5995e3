"""Minimax, alpha-beta, quiescence and chance nodes, for any two-player game.

Every value is for the side to move, so the value of a successor is negated. This form is called
negamax: https://www.chessprogramming.org/Negamax
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence


class State(ABC):
    """A position in a game. The default methods suit a game without dice or captures."""

    @abstractmethod
    def successors(self) -> Iterable["State"]:
        """Return the state after each legal move, with the other side to move."""

    @abstractmethod
    def value_without_moves(self) -> float:
        """Return the result for a side that has no legal move."""

    def result_by_rule(self) -> float | None:
        """Return the result if a rule, such as repetition, has ended the game."""
        return None

    def evaluate(self) -> float:
        """Return the static evaluation, which estimates the value where the search stops."""
        return 0.0

    def forcing_successors(self) -> Iterable["State"]:
        """Return the state after each move that quiescence should try, such as a capture."""
        return ()

    def is_forced_to_move(self) -> bool:
        """Return whether a threat, such as check, prevents the side to move from standing pat."""
        return False

    def chances(self) -> Sequence[tuple[float, "State"]]:
        """If a random event such as a dice roll is next, return each outcome and its probability.

        The side to move is the same in each outcome.
        """
        return ()

    def on_searched(self, value: float, alpha: float = -math.inf, beta: float = math.inf) -> None:
        """Receive this state's value and window after the search has finished with it.

        This hook does nothing by default. `trace` overrides it to record the search tree.
        """
        return


def minimax(state: State, depth: int, quiescence: bool = False) -> float:
    """Return the value after `depth` plies of best play. Chance nodes make it expectiminimax."""
    if (result := state.result_by_rule()) is not None:
        return result
    if chances := state.chances():
        return sum(odds * minimax(outcome, depth, quiescence) for odds, outcome in chances)
    if depth == 0:
        return quiesce(state, -math.inf, math.inf) if quiescence else state.evaluate()
    best = -math.inf
    for child in state.successors():
        value = minimax(child, depth - 1, quiescence)
        child.on_searched(value)
        best = max(best, -value)
    return best if best > -math.inf else state.value_without_moves()


def alphabeta(
    state: State,
    depth: int,
    alpha: float = -math.inf,
    beta: float = math.inf,
    quiescence: bool = False,
) -> float:
    """Return the minimax value if it lies between alpha and beta.

    A result at or below alpha is only an upper bound, and one at or above beta is a lower bound.
    """
    if depth == 0 and quiescence and not state.chances():
        return quiesce(state, alpha, beta)
    if (result := state.result_by_rule()) is not None:
        return result
    if chances := state.chances():
        # An average needs exact values, so each outcome is searched with a full window.
        return sum(odds * alphabeta(each, depth, quiescence=quiescence) for odds, each in chances)
    if depth == 0:
        return state.evaluate()
    best = -math.inf
    for child in state.successors():
        window = -beta, -max(alpha, best)
        value = alphabeta(child, depth - 1, *window, quiescence)
        child.on_searched(value, *window)
        best = max(best, -value)
        if best >= beta:
            break  # Cut-off: the opponent can avoid this position, so no other move matters.
    return best if best > -math.inf else state.value_without_moves()


def quiesce(state: State, alpha: float, beta: float) -> float:
    """Past the horizon, either accept the static evaluation ("stand pat") or try a forcing move."""
    if (result := state.result_by_rule()) is not None:
        return result
    forced = state.is_forced_to_move()
    best = -math.inf if forced else state.evaluate()
    if best >= beta:
        return best
    for child in state.successors() if forced else state.forcing_successors():
        window = -beta, -max(alpha, best)
        value = quiesce(child, *window)
        child.on_searched(value, *window)
        best = max(best, -value)
        if best >= beta:
            break
    return best if best > -math.inf else state.value_without_moves()
