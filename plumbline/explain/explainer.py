"""The entry point for every explanation: the command, `play`, UCI, a review and Python."""

from collections.abc import Sequence

import chess

from engine.core import EngineCore
from engine.driver.limits import Limits
from engine.driver.report import Variation
from engine.features import Itemised, itemise
from engine.weights import WeightSet
from plumbline.explain import Assessment, Statement
from plumbline.explain.candidate import Candidate
from plumbline.explain.causes import Cause, ErrorCase
from plumbline.explain.comparison import MoveComparison, changes_between, sentence_for
from plumbline.explain.facts import has_known_result
from plumbline.explain.facts.declaration import OTHER, THREATS
from plumbline.explain.fitting import prices_for
from plumbline.explain.lines import Play, line_through
from plumbline.explain.material import after
from plumbline.explain.probes import Probes
from plumbline.explain.purposes import Purpose, purpose_of
from plumbline.explain.reasons import explain_static
from plumbline.explain.settling import outcome_of, settle
from plumbline.explain.threats import threat_in
from plumbline.explain.words import side

_DEFAULT_SEARCH = Limits(depth=12, nodes=150_000)


class Explainer:
    """Explains positions and moves.

    It has its own engines, so it does not disturb a running search and its answers are
    deterministic.
    """

    def __init__(self, weights: WeightSet) -> None:
        self._probes, self.prices = Probes(weights), prices_for(weights)
        self.engine = self._probes.engine
        self._last_candidate: Candidate | None = None
        self._last_key: object = None

    def static(self, board: chess.Board) -> Assessment:
        """Explain the board as it stands, with no search."""
        return explain_static(self.engine, self.prices, board)

    def reasons(self, board: chess.Board) -> list[Statement]:
        return self.static(board).reasons

    def itemise(self, board: chess.Board) -> Itemised:
        """Return every feature of the static score."""
        return itemise(self.engine, board)

    def explain(self, board: chess.Board, line: Variation | None = None) -> Assessment:
        """Explain a position's tactics, and then the quiet position in which the tactics end.

        `line` is the result of searching `board`. Without it, the explainer makes a short search.
        """
        board = board.copy()
        if line is None:
            self.engine.new_game()
            line = self.engine.search(board, _DEFAULT_SEARCH).best
        search = line._replace(score=line.score if board.turn == chess.WHITE else -line.score)
        if outcome := outcome_of(board, line):
            kind, remark, score = outcome
            reasons = [Statement(remark, score, (), kind, OTHER)]
            found = self.static(board)._replace(search=search)
            return found._replace(score=score, reasons=reasons, remark=remark, is_final=True)
        if has_known_result(board):
            return self.static(board)._replace(search=search)
        threat = threat_in(self._probes, board, line)
        play, ply, remark, is_winning = settle(self._probes, board, line, threat)
        # The copy keeps the move history, which shows whether a piece on its starting square is
        # undeveloped or has moved and returned.
        end = board.copy()
        for move in play.moves[:ply]:
            end.push(move)
        found = self.static(end)
        found = found._replace(search=search, line=tuple(play.moves[:ply]), remark=remark)
        # The threat is that of the side that has just moved. It is left out if the side to move
        # wins material or recaptures, since the threat then comes too late. A threat of mate is
        # always reported.
        if not threat or is_winning and not threat.is_mate:
            return found
        text = f"{side(not board.turn)} {threat.told}"
        return found._replace(tactics=(Statement(text, 0, threat.squares, "threat", THREATS),))

    def cause(
        self, board: chess.Board, move: chess.Move, best: Variation, reply: Variation
    ) -> Cause:
        """Say why `move` is an error.

        `best` is the best line in `board`, and `reply` is the best line in the position after
        `move`.
        """
        better = self._candidate(board, best)
        played = self._probes.with_sound_tail(board, line_through(move, reply))
        return ErrorCase(better, better.alternative(played)).cause()

    def quick_cause(
        self, board: chess.Board, move: chess.Move, best: Variation, reply: Variation
    ) -> Cause:
        """Work like `cause`, but cheaply enough to be asked about every legal move."""
        better = self._candidate(board, best)
        played = better.alternative(line_through(move, reply))
        return ErrorCase(better, played, is_thorough=False).cause()

    def better_move(
        self, board: chess.Board, best: Variation, played: Variation, cause: Cause
    ) -> Purpose:
        """Say what the first move of `best` achieves that the first move of `played` does not.

        Both lines start in `board`. `cause` says why the played move is an error.
        """
        better = self._candidate(board, best)
        other = better.alternative(self._probes.with_sound_tail(board, played))
        return purpose_of(better, other, cause.danger)

    def purpose(self, board: chess.Board, line: Variation) -> str:
        """Say what the line's first move achieves, as in "takes the open c-file", or return ""."""
        return purpose_of(self._candidate(board, line)).text

    def compare(self, board: chess.Board, first: Variation, second: Variation) -> MoveComparison:
        """Compare the first moves of two searched lines in `board`."""
        one = self._candidate(board, first)
        other = one.alternative(self._probes.with_sound_tail(board, second))
        sentence, is_forced = sentence_for(one, other)
        settled = one.settled, other.settled
        reasons = (self.reasons(after(board, *moves)) for moves in settled)
        changes = [] if is_forced else changes_between(*reasons)
        return MoveComparison(board.copy(), (first, second), sentence, changes, settled)

    def compare_moves(
        self, board: chess.Board, moves: Sequence[chess.Move], depth: int
    ) -> MoveComparison:
        """Search each of two moves to `depth`, and compare them."""
        engine, lines = EngineCore(self.engine.weights), []
        for move in moves:
            engine.new_game()
            lines.append(engine.search(board, Limits(depth=depth, root_moves=(move,))).best)
        return self.compare(board, *lines)

    def _candidate(self, board: chess.Board, line: Variation) -> Candidate:
        """Return a `Candidate` for the line, reusing the previous one if nothing has changed.

        A puzzle compares every legal move with the same best line, so the reuse saves most of the
        work.
        """
        key = board.fen(), board.move_stack[:], line
        if not self._last_candidate or key != self._last_key:
            line = self._probes.with_sound_tail(board, line)
            play = Play(board.copy(), line.moves)
            self._last_candidate = Candidate(self.prices, self._probes, play, line)
        self._last_key = key
        return self._last_candidate
