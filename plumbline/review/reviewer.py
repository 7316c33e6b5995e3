"""Turning the searches of a game into its record."""

from collections.abc import Callable, Sequence

import chess
import chess.pgn

from engine.driver.limits import Limits
from engine.driver.report import Variation
from engine.notation.pgn_game import comments_of
from engine.notation.players import UNRATED_ELO, rating_in
from engine.player.prediction import move_probabilities
from plumbline.explain.explainer import Explainer
from plumbline.explain.lines import line_through
from plumbline.review.clocks import timings
from plumbline.review.credit import Credit, credit_for
from plumbline.review.game_search import SearchedMove, search_game
from plumbline.review.marking import judge
from plumbline.review.notes import Notes, NumberedMove, drawings, numbered_moves, prose
from plumbline.review.record import GameRecord, MoveError, MoveRecord
from plumbline.review.scale import Score, move_accuracy
from plumbline.review.searching import Searcher, best_among, side_limits
from plumbline.review.stages import opening_of, phase_name

# This many plies of a line are shown, or more if the explanation refers to later moves.
_SHOWN_PLIES = 8


class Reviewer:
    def __init__(self, searcher: Searcher, limits: Limits, explainer: Explainer) -> None:
        self._searcher, self._limits, self._explainer = searcher, limits, explainer

    def review(
        self, game: chess.pgn.Game, number: int = 1, on_position: Callable[[], None] = lambda: None
    ) -> GameRecord:
        """Review a game without changing it. `on_position` is called as each search is finished."""
        searches, lines = search_game(self._searcher, self._limits, game.end().board(), on_position)
        board, moves = game.board(), list[MoveRecord]()
        shown = Score.found(lines[0], board.turn)
        for node, timing, searched in zip(game.mainline(), timings(game), searches, strict=True):
            mover, move = board.turn, node.move
            before = Score.found(searched.best, mover)
            after = Score.found(searched.reply, not mover)
            # If the player chose the engine's best move, a drop in score is not the player's fault.
            is_best = searched.best.moves[:1] == [move]
            lost = 0 if is_best or not move else before.of(mover).bounded - after.of(mover).bounded
            rating = rating_in(game.headers, mover) or UNRATED_ELO
            error = self._error(board, move, searched, rating)
            if error and len(moves) >= 2 and (previous := moves[-2].error):
                error = error._replace(repeats=_is_same_oversight(previous, error))
            # A combination earns "!" only once, at its first move. A move therefore gets no credit
            # if one of the player's previous two moves got it.
            may_earn_credit = is_best and not any(x.credit for x in moves[-2:-5:-2])
            moves.append(
                MoveRecord(
                    best=board.san(searched.best.moves[0]),
                    before=before,
                    score=after,
                    centipawns_lost=max(lost, 0),
                    accuracy=move_accuracy(shown.of(mover), after.of(mover)) if move else None,
                    phase=phase_name(board),
                    timing=timing,
                    error=error,
                    credit=self._credit(board, *searched) if may_earn_credit else None,
                    notes=Notes.at(node, board),
                    played=NumberedMove.push(board, move),
                )
            )
            shown = after
        notes = prose(comments_of(game)), drawings(comments_of(game))
        return GameRecord(
            number, dict(game.headers), game.board(), opening_of(game), *notes, moves, lines
        )

    def _error(
        self, board: chess.Board, move: chess.Move, searched: SearchedMove, rating: int
    ) -> MoveError | None:
        best, reply = searched
        if not (judgement := judge(board, move, best, reply, self._explainer)):
            return None
        mark, cause = judgement
        line = line_through(move, reply)
        purpose = self._explainer.better_move(board, best, line, cause)
        return MoveError(
            mark,
            cause,
            round(max(searched.loss, 0), 3),
            line,
            better=numbered_moves(board, line_to_show(best, cause.moves, purpose.moves)),
            refutation=numbered_moves(board, line_to_show(line, cause.moves))[1:],
            purpose=purpose.text,
            rating=rating,
            found_by=round(
                move_probabilities(self._explainer.engine, board, rating)[best.moves[0]], 3
            ),
        )

    def _credit(self, board: chess.Board, best: Variation, reply: Variation) -> Credit | None:
        def next_best() -> Variation | None:
            others = [move for move in board.legal_moves if move != best.moves[0]]
            return best_among(self._searcher, board, side_limits(self._limits), others)

        return credit_for(board, best, reply, next_best)


def line_to_show(line: Variation, *described: Sequence[chess.Move]) -> list[chess.Move]:
    """Return the moves to display for a search's line.

    The moves must match the text of the explanations, and `described` holds the lines that this
    text refers to. Take the first described line that starts with the same move as `line`. If it
    later differs from `line`, return it instead of `line`.
    """
    spoken = next((list(x) for x in described if list(x[:1]) == line.moves[:1]), [])
    if line.moves[: len(spoken)] != spoken:
        return spoken
    return line.moves[: max(len(spoken), _SHOWN_PLIES)]


def _is_same_oversight(previous: MoveError, error: MoveError) -> bool:
    """Return whether two successive errors miss the same move or allow the same reply."""
    kinds = previous.cause.kind, error.cause.kind
    first, second = previous.better[0].move, error.better[0].move
    if all(kind.startswith("missed_") for kind in kinds):
        is_mate = all(kind in ("missed_mate", "missed_back_rank") for kind in kinds)
        return is_mate or first.to_square == second.to_square
    is_same_reply = previous.line.moves[1:2] == error.line.moves[1:2] != []
    return kinds[0] == kinds[1] and (is_same_reply or first == second)
