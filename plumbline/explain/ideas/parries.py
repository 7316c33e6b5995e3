"""Find how a move stops one of the opponent's lines, by looking at the board without a search.

The line is a threat, or the refutation of another move. It relies on links between squares: a piece
moves along a line, attacks a target, supports a capture or covers a square next to the king. A move
parries the line if it breaks a link, or if it guards a square that the line uses.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import chess

from plumbline.explain.geometry import squares_in
from plumbline.explain.ideas.attack import new_targets
from plumbline.explain.ideas.step import DEFENCE, Idea, Step
from plumbline.explain.ideas.trades import is_even_trade
from plumbline.explain.material import after, at_stake, cheapest_capture, move_gain, value_at
from plumbline.explain.words import piece_on, spoken

# These numbers rank the opponent's lines by importance. The first is for a mate, the second for a
# win of material or a forced draw, and the third for a quiet reply.
MATE_WEIGHT, TACTIC_WEIGHT, REPLY_WEIGHT = 110, 75, 38


class Danger(NamedTuple):
    """A line that the opponent would like to play.

    `moves` starts with the move that allows the line, which is a null move for a threat. `name` is
    a noun phrase such as "the fork Nc7+" or "...d5". It is empty if the line is a simple capture.
    `squares` hold the pieces of the tactical pattern, in the position after `shown` plies.
    """

    moves: tuple[chess.Move, ...]
    name: str
    weight: float
    squares: tuple[chess.Square, ...] = ()
    shown: int = 0

    @property
    def is_named(self) -> bool:
        """This is true if the line has a name, such as a fork or a mate, and is not just a move."""
        return self.name.startswith("the ") or self.name.endswith("#")


class Link(NamedTuple):
    """The enemy piece on `source` needs to reach `target`, in the position after `ply` plies."""

    ply: int
    source: chess.Square
    target: chess.Square


def rescues(step: Step) -> Iterator[Idea]:
    """Yield a description of how the move saves each attacked piece or pawn."""
    passed = after(step.before, null := chess.Move.null())
    for square, stake in step.us.stakes.items():
        is_saved = square not in step.us_after.stakes and not step.is_check
        if (is_saved or square == step.origin) and (capture := cheapest_capture(passed, square)):
            danger = Danger((null, capture), "", 22 + 8 * min(stake, 3))
            yield from Parry(step, danger).ideas()


class Parry:
    """Find how a move (`step`) stops the opponent's threat or refutation (`danger`)."""

    def __init__(self, step: Step, danger: Danger) -> None:
        self._step, self._danger, self._other = step, danger, danger.moves[0]
        self._play, self._name = step.play.branch(0, danger.moves), danger.name

    def ideas(self) -> list[Idea]:
        """Return the first way in which the move stops the line, as a list of at most one item."""
        for words, square in self._obstacles():
            if words:
                return [self._step.idea(words, self._danger.weight, DEFENCE, square)]
        return []

    def _obstacles(self) -> Iterator[tuple[str, chess.Square]]:
        """Yield a phrase, which may be empty, and a square to mark, for each possible obstacle."""
        # The line is replayed on `board` after this move, for as long as it stays legal.
        board: chess.Board | None = self._step.after
        for ply in range(1, len(self._danger.moves), 2):
            answer = Step(self._play, ply)
            if ply > 1 and self._name and not self._danger.is_named:
                # The line is not a named tactic, so the text names the enemy move that is stopped.
                self._name = answer.san
            links = list(self._links(answer))
            for find in (self._escape, self._removal, self._block):
                yield from map(find, links)
            if board and board.is_legal(answer.move):
                yield self._guard(board, answer), answer.target
                board = after(board, answer.move)
                if answer.after.is_checkmate():
                    yield self._flight(board, answer), self._step.us_after.king
                reply = cheapest_capture(board, answer.target) if answer.is_taken else answer.reply
                board = after(board, reply) if reply and board.is_legal(reply) else None
            else:
                board = None

    def _links(self, answer: Step) -> Iterator[Link]:
        """Yield each path or attack, from one square to another, that an enemy move relies on."""
        board, ply, king = answer.after, answer.ply + 1, answer.us_after.enemy.king
        yield Link(answer.ply, answer.origin, answer.target)
        targets = [king] * answer.is_check
        targets += [x for x in new_targets(answer) if x in self._danger.squares]
        if not answer.is_taken and board.is_attacked_by(not answer.color, answer.target):
            targets.append(answer.target)
        if board.is_checkmate():
            targets += squares_in(chess.BB_KING_ATTACKS[king] & ~board.occupied)
        for target in targets:
            yield from (Link(ply, x, target) for x in board.attackers(answer.color, target))
        if ply >= (shown := self._danger.shown):
            color_at = self._play.boards[shown].color_at
            for source, target in itertools.permutations(self._danger.squares, 2):
                if (color_at(source), color_at(target)) == (answer.color, not answer.color):
                    yield Link(shown, source, target)

    def _at_start(self, link: Link, square: chess.Square) -> chess.Square | None:
        """Trace the piece that is on `square` at `link.ply` back to its square at the start."""
        is_occupied = self._play.boards[link.ply].occupied >> square & 1
        return self._play.square_at(square, link.ply, 0) if is_occupied else None

    def _removal(self, link: Link) -> tuple[str, chess.Square]:
        """Describe the move if it captures the enemy attacker, which is on `link.source`."""
        step, name, first = self._step, self._name, self._danger.moves[1]
        if not step.is_capture or self._at_start(link, link.source) != step.target:
            return "", step.target
        victim, is_plain = step.victim, not self._danger.is_named
        if (first.from_square, first.to_square) == (step.target, step.origin) and is_plain:
            words = f"trades off the attacked {step.name}"
            if step.piece == chess.PAWN:
                words = f"resolves the tension by taking on {step.square}"
            return words * step.is_taken, step.target
        if not name:
            is_own = step.before.color_at(first.to_square) == step.color
            words = f"removes the attacker of the {piece_on(step.before, first.to_square)}"
            return words * is_own, first.to_square
        return f"removes the {victim}, to stop {name}", step.target

    def _escape(self, link: Link) -> tuple[str, chess.Square]:
        """Describe the move if it takes the attacked piece away from `link.target`."""
        step = self._step
        if self._at_start(link, link.target) != step.origin:
            return "", step.target
        if step.is_capture and step.is_taken:
            is_traded = is_even_trade(step) and step.origin in step.us.stakes
            return f"trades off the attacked {step.name}" * is_traded, step.target
        reach = self._play.boards[link.ply].attacks_mask(link.source) * (link.ply > 1)
        is_safe = not (at_stake(step.after, step.target) or reach >> step.target & 1)
        return self._retreat(link) if is_safe else "", step.target

    def _retreat(self, link: Link) -> str:
        step, name, is_named = self._step, self._name, self._danger.is_named
        is_attacked = step.origin in step.us.stakes
        piece, is_same = (
            "attacked " * is_attacked + step.name,
            self._other.from_square == step.origin,
        )
        if is_same and self._play.recaptures(1):
            parting = "trading it" if is_even_trade(Step(self._play, 0)) else "giving it up"
            return f"keeps the {'attacked ' * is_attacked}{step.name} instead of {parting}"
        if self._other and is_same and name and (link.ply == 2 or is_named):
            return f"moves the {piece} to a square that is safe from {name}"
        if is_attacked and not is_named:
            where = "a defended square" if step.is_taken else "safety"
            return f"moves the {piece} to {where}" * (value_at(step.before, step.target) < 2)
        is_target = is_named or link.ply <= 2 or link.target in self._danger.squares
        if not (name and is_target) or step.piece == chess.PAWN:
            return ""
        verb = "castles to take" if step.is_castling else "takes"
        return f"{verb} the {step.name} out of the way of {name}"

    def _block(self, link: Link) -> tuple[str, chess.Square]:
        """Describe a piece that moves between `link.source` and `link.target`, or stays there."""
        step, other, board = self._step, self._other, self._play.boards[link.ply]
        path = chess.between(link.source, link.target)
        if board.pawns >> link.source & 1 and link.source & 7 == link.target & 7:
            path |= 1 << link.target
        is_in_place = self._at_start(link, link.source) == link.source
        if not (is_in_place and step.before.piece_at(link.source)):
            return "", step.target
        attacker = piece_on(board, link.source)
        if path >> step.target & 1 and not (other and other.to_square == step.target):
            if name := self._name:
                return f"blocks the {attacker}, to stop {name}", step.target
            if not step.is_taken and step.after.color_at(link.target) == step.color:
                return f"shields the {step.on(link.target)}", link.target
        elif other and path >> other.from_square & 1 and other.from_square != step.origin:
            kept = other.from_square
            return f"keeps the {step.on(kept)}, where it blocks the {attacker}", kept
        return "", step.target

    def _guard(self, board: chess.Board, answer: Step) -> str:
        """Describe a defender that makes the opponent's move lose material on its square.

        `board` is the position in which the opponent would play that move after this one.
        """
        step, square, name = self._step, answer.target, self._name
        gain, is_own = move_gain(board, answer.move), step.after.color_at(square) == step.color
        is_spoilt = gain < min(move_gain(answer.before, answer.move), answer.is_capture)
        if not is_spoilt or is_own != answer.is_capture or step.is_capture and step.is_taken:
            return ""
        if step.reply == answer.move and not is_own:  # The opponent plays the move all the same.
            return ""
        had, has = (x.attackers_mask(step.color, square) for x in (step.before, step.after))
        is_new = bool(has & ~had & ~((had >> step.origin & 1) << step.target))
        # The piece that the other move takes away may stay, or go where it still guards the square.
        guards = has | (has >> step.target & 1) << step.origin
        if not (is_new or self._other and guards >> self._other.from_square & 1):
            return ""
        if not is_own and (answer.piece == chess.PAWN or is_new and not self._danger.is_named):
            return f"{'prevents' if is_new else 'holds back'} {answer.san}"
        ward, verb = (f"the {step.on(square)}", "defend") if is_own else (answer.square, "guard")
        words = f"{verb}s {ward}" if is_new else f"keeps {ward} {verb}ed"
        is_simple = (
            not name or is_own and len(self._danger.squares) < 2 and not self._danger.is_named
        )
        return words if is_simple else f"{words} against {name}"

    def _flight(self, board: chess.Board, answer: Step) -> str:
        """Describe how the king gets out of a check that would otherwise be mate."""
        step = self._step
        for move in board.legal_moves if board.is_check() else ():
            if move.from_square == step.us_after.king and move.to_square == step.origin:
                flight = chess.square_name(step.origin)
                return f"gives the king a flight square on {flight}, to stop {answer.san}"
            if move.from_square == step.target and step.piece != chess.KING:
                return f"prepares {spoken(board, [move])}, to stop {answer.san}"
        return ""
