"""Finds the position in which another move generator differs from ours, and the cause."""

from collections.abc import Callable
from typing import NamedTuple

import chess

from engine.errors import PlumblineError
from engine.measuring.perft_counter import PerftCounter
from engine.measuring.rules import LONG_LIST, rule_of_making, rules_broken, rules_in_play
from uci.client.perft import MoveGenerator, fen_command
from uci.client.process import Fault

# If moves are missing only in positions with more legal moves than this, the likely cause is that
# the generator's move buffer is too small.
_MANY_MOVES = 64


class MoveListFault(NamedTuple):
    """A wrong list of moves. If the generator gives only totals, only `surplus` is known."""

    board: chess.Board  # Its move stack holds the moves that lead to the position.
    missing: list[str]
    extra: list[str]
    surplus: int  # This is the generator's number of moves minus the correct number.


class Diagnosis(NamedTuple):
    rules: list[str]
    # If false, `rules` lists candidates, and any one of them may be the broken rule.
    is_certain: bool = True
    # This earlier move left the generator with a wrong position.
    made_wrongly: chess.Move | None = None
    # This position shows the same fault with as few pieces as possible.
    simplest: chess.Board | None = None


class _WrongCount(NamedTuple):
    """A move whose count is wrong at this depth."""

    move: chess.Move
    depth: int
    theirs: int
    ours: int


class FaultTracer:
    """Traces a wrong perft count down the tree. `tell` receives a message about each step."""

    def __init__(
        self, counter: PerftCounter, generator: MoveGenerator, tell: Callable[[str], None]
    ) -> None:
        self._counter, self._generator, self._tell = counter, generator, tell

    def find_fault(self, start: chess.Board, depth: int) -> MoveListFault:
        """Descend into moves with wrong counts, to the position whose move list is wrong."""
        if fault := self.shallowest_fault(start, depth):
            return fault
        raise _unrepeatable(start, depth, "asked again")

    def agrees(self, board: chess.Board, depth: int) -> bool:
        if self._generator.lists_moves:
            return self._by_moves(board, depth) is None
        return self._generator.count(board, depth).total == self._counter.total(board, depth)

    def shallowest_fault(self, start: chess.Board, max_depth: int) -> MoveListFault | None:
        """Descend from the smallest depth at which the count is wrong, if there is one.

        Starting there gives the shortest path to the fault. It also ensures that the generator is
        never asked to make a move that is missing from its own move list.
        """
        depth = next((x for x in range(1, max_depth + 1) if not self.agrees(start, x)), None)
        if depth is None:
            return None
        board, found = start.copy(), self._examine(start, depth)
        while isinstance(found, _WrongCount):
            self._tell(f"depth {depth}: {found.move} has {found.theirs}, not {found.ours}")
            (child := board.copy()).push(found.move)
            if depth == 1 or not (found := self._examine(child, depth - 1)):
                break
            board, depth = child, depth - 1
        if not isinstance(found, MoveListFault):
            # A generator that is sent only FENs does not make the move that leads to the position.
            making = "" if self._generator.reads_moves else "making or "
            raise _unrepeatable(board, depth, "asked from the next position", making)
        if depth > 1 and not self._probe(board):
            raise _unrepeatable(board, depth, "asked at depth 1")
        return found

    def _examine(self, board: chess.Board, depth: int) -> MoveListFault | _WrongCount | None:
        return (self._by_moves if self._generator.lists_moves else self._by_totals)(board, depth)

    def _by_moves(self, board: chess.Board, depth: int) -> MoveListFault | _WrongCount | None:
        theirs = self._generator.count(board, depth).moves
        ours = {move.uci(): count for move, count in self._counter.divide(board, depth)}
        extra = [move for move, _ in theirs]
        missing = [move for move in ours if move not in extra]
        for move in ours.keys() - missing:
            extra.remove(move)
        if missing or extra:
            return MoveListFault(board, missing, extra, len(extra) - len(missing))
        if not (wrong := [(count, move) for move, count in theirs if count != ours[move]]):
            return None
        count, move = min(wrong)
        return _WrongCount(chess.Move.from_uci(move), depth, count, ours[move])

    def _by_totals(self, board: chess.Board, depth: int) -> MoveListFault | _WrongCount | None:
        if surplus := self._generator.count(board, 1).total - board.legal_moves.count():
            return MoveListFault(board, [], [], surplus)
        for move, ours in list(self._counter.divide(board, depth)) if depth > 1 else []:
            (child := board.copy()).push(move)
            if (theirs := self._generator.count(child, depth - 1).total) != ours:
                return _WrongCount(move, depth, theirs, ours)
        return None

    def diagnose(self, found: MoveListFault) -> Diagnosis:
        """Find out whether the moves are generated wrongly, or an earlier move was made wrongly."""
        board, plies = found.board, len(found.board.move_stack)
        # Send the position as a FEN alone, then as an earlier FEN plus the last 1, 2... moves,
        # until the fault appears. If the FEN alone shows the fault, move generation is wrong.
        # Otherwise the generator made the first of the sent moves wrongly.
        if needed := next((x for x in range(plies) if self._probe(board.copy(stack=x))), plies):
            before = board.copy()
            move = [before.pop() for _ in range(needed)][-1]
            return Diagnosis([rule_of_making(before, move)], made_wrongly=move)
        simplest = self._simplify(found._replace(board=board.copy(stack=False)))
        is_simpler = simplest.board.occupied != board.occupied
        rules = _rules_broken(found if self._generator.lists_moves else simplest)
        if found.surplus < 0 and simplest.board.legal_moves.count() > _MANY_MOVES:
            rules = [LONG_LIST]
        is_certain = self._generator.lists_moves
        return Diagnosis(rules, is_certain, simplest=simplest.board if is_simpler else None)

    def _probe(self, board: chess.Board) -> MoveListFault | None:
        found = self._examine(board, 1)
        return found if isinstance(found, MoveListFault) else None

    def _simplify(self, found: MoveListFault) -> MoveListFault:
        """Simplify the position by removing pieces, as long as it still shows the same fault."""
        for square in chess.SquareSet(found.board.occupied & ~found.board.kings):
            board = found.board.copy()
            board.remove_piece_at(square)
            board.castling_rights = board.clean_castling_rights()
            if board.status() & chess.STATUS_INVALID_EP_SQUARE:
                board.ep_square = None
            try:
                simpler = self._probe(board) if board.is_valid() else None
            except Fault:
                break
            if simpler and _is_same_fault(simpler, found):
                found = simpler
        return found


def _rules_broken(found: MoveListFault) -> list[str]:
    if found.missing or found.extra:
        return rules_broken(found.board, found.missing, found.extra)
    return rules_in_play(found.board, too_many=found.surplus > 0)


def _is_same_fault(simpler: MoveListFault, found: MoveListFault) -> bool:
    if found.missing or found.extra:
        return set(_rules_broken(simpler)) <= set(_rules_broken(found))
    return simpler.surplus * found.surplus > 0


def _unrepeatable(board: chess.Board, depth: int, when: str, making: str = "") -> PlumblineError:
    return PlumblineError(
        f"the count at depth {depth} is wrong after '{fen_command(board)}', but right when "
        f"{when}: suspect {making}unmaking moves, or a hash table"
    )
