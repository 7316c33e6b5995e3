"""Say why a move is worse than the best one."""

from typing import NamedTuple

import chess

from plumbline.explain.candidate import Candidate
from plumbline.explain.forced import QUICK, THOROUGH, forced_win
from plumbline.explain.ideas.parries import MATE_WEIGHT, REPLY_WEIGHT, TACTIC_WEIGHT, Danger
from plumbline.explain.lines import Play, is_proven, reply_in
from plumbline.explain.material import is_recapture, move_gain
from plumbline.explain.mates import mating_in
from plumbline.explain.positional import QuietError
from plumbline.explain.tactics import UNNAMED, Win
from plumbline.explain.words import spoken

_TACTICS = (
    "fork pin skewer discovered_attack hanging_piece trapped_piece removed_defender mate back_rank"
    " overloaded_defender promotion attacked_piece combination mate_threat"
).split()
_OTHERS = (
    "trade piece_activity pawn_structure passed_pawns king_safety missed_attack king_activity"
    " pressure space development ending stalemate repetition position"
).split()
KINDS = (*_TACTICS, *(f"missed_{kind}" for kind in _TACTICS), *_OTHERS)
# Lost material counts as the cause only if the score drops by `_CENTIPAWNS_A_PAWN` for each pawn
# lost. At most `_MOST_PAWNS` pawns are counted.
_CENTIPAWNS_A_PAWN, _MOST_PAWNS = 30, 5
# Each pawn of material can explain a score drop of at most this many centipawns. A larger drop must
# have another cause as well.
_MOST_FOR_A_PAWN = 250
# Below this score, the player has lost the game.
_LOST = -500
# An ending is level if its score is within `_LEVEL` of zero, and winning from `_WINNING` up.
_LEVEL, _WINNING = 40, 300
# A score drop of more than `_LARGE_DROP` centipawns counts as large. Choosing a slower mate is an
# error only if the fastest mate takes at most `_SHORT_MATE` moves.
_LARGE_DROP, _SHORT_MATE, _PLIES_SPOKEN = 120, 2, 3
# A repetition after more plies than this only shows that the position is level. It is not reported
# as a draw that the move allows, unless checks force it.
_PLIES_TO_REPEAT = 6
_MISSED_PATTERNS = {
    "fork": "a fork",
    "pin": "a pin",
    "skewer": "a skewer",
    "discovered_attack": "a discovered attack",
    "back_rank": "a back-rank tactic",
    "mate_threat": "a threat of mate",
}


class Cause(NamedTuple):
    """Why a move is an error.

    `kind` is one of `KINDS`, until a review narrows it (`review/marking.py`). `text` completes a
    sentence whose subject is the move, as in "allows mate in 2". It never names the better move, so
    it can serve as a hint. `pawns` is the material that is lost or missed.

    `moves` starts in the position before the error, and is long enough to show all that `text`
    says. `line` is the part of `moves` that leads to the position in which `squares` should be
    marked. `danger` is the opponent's line, if the text blames one.
    """

    kind: str
    text: str
    squares: tuple[chess.Square, ...] = ()
    line: tuple[chess.Move, ...] = ()
    moves: tuple[chess.Move, ...] = ()
    pawns: int = 0
    danger: Danger | None = None

    def blaming(self, name: str, weight: float = TACTIC_WEIGHT) -> "Cause":
        """Return a copy whose `danger` is the line `moves`, which refutes the error.

        `name` names that line, as in "the fork Nc7+", and `weight` is its importance.
        """
        danger = Danger(self.moves, name, weight, self.squares, len(self.line))
        return self._replace(danger=danger) if self.moves[1:] else self


def _cause(
    kind: str,
    text: str,
    play: Play,
    plies: int = 2,
    shown: int = 1,
    squares: tuple[chess.Square, ...] = (),
) -> Cause:
    moves = tuple(play.moves[: max(plies, shown)])
    return Cause(kind, text, squares, moves[:shown], moves)


def _material_cause(kind: str, text: str, win: Win) -> Cause:
    pattern = win.pattern
    cause = _cause(kind, text, win.play, win.plies, pattern.shown, pattern.squares)
    return cause._replace(pawns=win.claimed)


class ErrorCase:
    """Compare a played move with the best move, to find the cause of the error.

    With `is_thorough` false, the searches are fewer and smaller, for use on every legal move.
    """

    def __init__(self, better: Candidate, played: Candidate, is_thorough: bool = True) -> None:
        self._better, self._played, self._is_thorough = better, played, is_thorough
        self._color, self._play = better.board.turn, played.play
        self._reply, self.drop = reply_in(played.line), better.line.score - played.line.score

    def cause(self) -> Cause:
        cause = self.tactical() or self.positional()
        is_told = "mate in" in cause.text or cause.kind in ("stalemate", "repetition")
        return cause if is_told else cause._replace(text=cause.text + self._result())

    def _result(self) -> str:
        """Return a clause that says how the error changes the likely result of an ending, or ""."""
        before, now = self._better.line.score, self._played.line.score
        if not self._played.step.us.is_in_ending or is_proven(before) or is_proven(now):
            return ""
        if before >= -_LEVEL and now <= -_WINNING:
            ending = "a winning ending" if before >= _WINNING else "a tenable ending"
            return f", and turns {ending} into a losing one"
        return ", and throws away a winning ending" * (before >= _WINNING and now <= _LEVEL)

    def tactical(self) -> Cause | None:
        return self._mate() or self._draw() or self._material() or self._ending()

    def positional(self) -> Cause:
        play = self._play
        if not play.moves[1:] and play.boards[1].is_game_over():
            return _cause("position", "ends the game", play)
        if not (reason := QuietError(self._better, self._played, self._is_thorough).reason()):
            moves = spoken(play.boards[1], play.moves[1 : 1 + _PLIES_SPOKEN])
            text = f"allows {moves}" if play.moves[1:] else "is weaker than the best move"
            return _cause("position", text, play, 1 + _PLIES_SPOKEN)
        idea, play = reason.idea, self._better.play if reason.is_missed else play
        cause = _cause(reason.kind, idea.words, play, idea.plies, idea.shown, idea.squares)
        if reason.is_missed or not cause.moves[1:] or self._answer() not in idea.words:
            return cause
        shown = max(idea.shown, 2)
        danger = Danger(cause.moves[:shown], self._answer(), REPLY_WEIGHT, idea.squares, shown)
        return cause._replace(danger=danger)

    def _answer(self) -> str:
        return spoken(self._play.boards[1], self._play.moves[1:2])

    def _mate(self) -> Cause | None:
        allowed, quickest = self._reply.mate, self._better.line.mate or 0
        if allowed and allowed > 0:
            mating = mating_in(self._play, not self._color, 1)
            text = f"allows mate in {allowed}{mating.how}"
            cause = _cause(mating.kind, text, self._play, 2, mating.shown, mating.squares)
            return cause.blaming(mating.name, MATE_WEIGHT)
        is_slower = allowed is not None and quickest <= min(-allowed, _SHORT_MATE)
        if quickest <= 0 or allowed is not None and not is_slower:
            return None
        play, text = self._better.play, f"misses mate in {quickest}"
        if allowed is None and (worse := self._draw() or self._loss()):
            return worse._replace(text=f"{text} and {worse.text}")
        mating = mating_in(play, self._color, 0)
        return _cause(f"missed_{mating.kind}", text, play, 1, mating.shown, mating.squares)

    def _draw(self) -> Cause | None:
        if abs(self._reply.score) > 2 or self.drop <= 0 or not (draw := self._play.draw()):
            return None
        how, ply = draw
        # The line proves a perpetual check only if the checks begin at once.
        is_forced = all(map(self._play.checks, range(1, ply, 2)))
        if how in ("repetition", "perpetual check") and not is_forced and ply > _PLIES_TO_REPEAT:
            return None
        kind = {"stalemate": "stalemate", "insufficient material": "ending"}.get(how, "repetition")
        if ply == 1:
            text = "gives stalemate" if kind == "stalemate" else f"allows a draw by {how}"
        else:
            text = f"allows a draw by {how} after {self._answer()}"
        return _cause(kind, text, self._play, ply).blaming(self._answer())

    def _is_felt(self, pawns: int) -> bool:
        """Return whether the score drops enough for this much material to be the cause."""
        return pawns > 0 and self.drop >= _CENTIPAWNS_A_PAWN * min(pawns, _MOST_PAWNS)

    def _forced_loss(self, play: Play) -> Win | None:
        limits = THOROUGH if self._is_thorough else QUICK
        return forced_win(self._better.probes, play, not self._color, self._reply.score, limits)

    def _loss(self) -> Cause | None:
        loss = self._forced_loss(self._play)
        if not loss or not self._is_felt(loss.pawns - self._unavoidable(loss)):
            return None
        return _material_cause(loss.pattern.kind, self._losing(loss), loss).blaming(loss.name)

    def _losing(self, loss: Win) -> str:
        """Describe a loss of material. If it is too small to explain the score drop, say more."""
        pattern, how, prize, point = loss.pattern, loss.how, loss.prize, self._played.point(1)
        # If the loss is not due to a fork or another named tactic, saying what the reply attacks is
        # clearer than a list of moves.
        if point and pattern.kind == "combination" and (pattern.last == 1 or loss.is_direct):
            how = f"{self._answer()}, which {point}"
        else:
            how += self._played.last_point(loss)
        # If the score drops by far more than a pawn, the pawn alone does not explain the error.
        if prize == "a pawn" and self.drop > _MOST_FOR_A_PAWN:
            if point and not loss.name:
                return f"allows {self._answer()}, which wins a pawn and also {point}"
            prize = "material" if loss.name else prize
        return f"loses {prize} to {how}" if prize else f"lets a pawn promote with {how}"

    def _unavoidable(self, loss: Win) -> int:
        """Return how much material, in pawns, the player would lose even with the best move.

        That part of `loss` is not blamed on the error. But if the score drop is large and the best
        move loses its material in a different way, return 0, so that all of `loss` is blamed on the
        error.
        """
        better = self._better.play
        if loss.pawns == loss.pattern.last == 1 and better.moves[1:2] == loss.play.moves[1:2]:
            return 1
        anyway = self._better.loss
        if not anyway or self.drop > _LARGE_DROP and loss.how != anyway.how:
            return 0
        return anyway.pawns

    def _loss_in_return(self) -> Cause | None:
        """Return the cause if the move captures something, but then loses to a named tactic."""
        play, move = self._play, self._played.step.move
        if not play.takes(0) or not play.moves[1:] or self.drop <= _LARGE_DROP:
            return None
        loss = self._forced_loss(Play(play.boards[1], play.moves[1:]))
        if not loss or loss.pattern.kind in UNNAMED or loss.pawns == 1:
            return None
        if self._played.step.is_taken and loss.pattern.last == 0:  # It is only a recapture.
            return None
        text = f"loses {loss.prize} in return, to" if loss.prize else "lets a pawn promote with"
        cause = _material_cause(loss.pattern.kind, f"{text} {loss.how}", loss)
        cause = cause._replace(line=(move, *cause.line), moves=(move, *cause.moves))
        return cause.blaming(loss.name)

    def _material(self) -> Cause | None:
        """Return the cause if the move loses material, or else if it fails to win material.

        If the move does both, the loss is reported, unless the loss is one pawn and the missed gain
        is larger. The missed gain is still mentioned, in the separate sentence about the better
        move.
        """
        loss = self._loss() or self._loss_in_return() or self._left_to_be_taken()
        missed = self._missed_win()
        if missed and (not loss or loss.pawns == 1 < missed.pawns):
            return self._missed(missed)
        return loss

    def _left_to_be_taken(self) -> Cause | None:
        """Return the cause if the reply simply captures something that the better move keeps.

        The player may get material back later, but still ends with less than in the better line.
        """
        step, shortfall = self._played.step, self._better.gain - self._played.gain
        if not self._play.takes(1) or step.reply == self._better.step.reply or shortfall <= 0:
            return None
        pawns = self._play.gained(self._play.exchange_ends(1), not self._color)
        # If the player loses nothing in the end, the line may only be delaying a recapture. So the
        # loss is limited to what the reply wins by static exchange evaluation (SEE).
        if self._played.gain >= 0:
            pawns = min(pawns, move_gain(step.after, step.reply))
        # If the player's next move captures something in return, the loss may be only a trade, so
        # that capture is subtracted. It is not subtracted if it is the better move itself.
        if self._play.takes(2) and self._play.moves[2] != self._better.step.move:
            pawns = min(pawns, self._play.gained(self._play.exchange_ends(2), not self._color))
        square = step.reply.to_square
        if not self._is_felt(pawns) or self._play.checks(2) or not step.after.piece_at(square):
            return None
        text = f"leaves the {step.on(square)} to be taken by {self._answer()}"
        cause = _cause("attacked_piece", text, self._play, squares=(square,))
        return cause._replace(pawns=pawns).blaming("")

    def _missed_win(self) -> Win | None:
        """Return the material that the better move wins, if missing it explains the lower score."""
        better, played = self._better, self._played
        if not (win := better.win) or self._reply.mate or played.wins_as_much(better):
            return None
        # If the move loses the game for another reason, a small missed gain is not the cause.
        is_collapse = played.line.score < _LOST and self.drop > 2 * _MOST_FOR_A_PAWN * win.pawns
        extra = min(win.pawns, max(win.pawns, better.gain) - played.gain)
        return win if self._is_felt(extra) and not (is_collapse and win.prize) else None

    def _missed(self, win: Win) -> Cause:
        step = self._better.step
        if not win.prize:
            text = "misses the chance to promote a pawn"
        elif win.pattern.last == 0 and is_recapture(step.before, step.move):
            text = f"does not take back the {step.victim}"
        elif win.pattern.kind == "trapped_piece":
            text = f"misses the chance to trap a piece and win {win.prize}"
        elif noun := _MISSED_PATTERNS.get(win.pattern.kind):
            text = f"misses {noun} that wins {win.prize}"
        else:
            text = f"misses the chance to win {win.prize}"
        return _material_cause(f"missed_{win.pattern.kind}", text, win)

    def _ending(self) -> Cause | None:
        before, now = self._better.line.score, self._played.line.score
        if self.drop > 0 and (draw := self._better.saving_draw):
            return _cause("repetition", f"misses a draw by {draw[0]}", self._better.play, draw[1])
        if now < 0 and is_proven(now) and not (before < 0 and is_proven(before)):
            return _cause("ending", f"allows {self._answer()}, and the ending is lost", self._play)
        if before > 0 and is_proven(before) and now == 0:
            return _cause("ending", "gives away a won ending", self._play)
        return None
