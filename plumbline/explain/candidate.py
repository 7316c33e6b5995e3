"""A candidate move with its principal variation, and the tactics and plans found in that line."""

import functools
from collections.abc import Iterator

import chess

from engine.driver.report import Variation
from plumbline.explain.forced import forced_win
from plumbline.explain.ideas import ideas_of, ranked
from plumbline.explain.ideas.effects import Effects
from plumbline.explain.ideas.parries import rescues
from plumbline.explain.ideas.step import ATTACK, PLANS, PRESSURE, TEMPO, THREAT, TRADE, Idea, Step
from plumbline.explain.lines import Play, reply_in
from plumbline.explain.material import move_gain, with_turn
from plumbline.explain.prices import Prices
from plumbline.explain.probes import Probes
from plumbline.explain.sacrifice import Sacrifice, sacrifice_in
from plumbline.explain.tactics import Win, win_in
from plumbline.explain.threats import Threat, threat_in

_MATE_WEIGHT, _PLIES_TO_DRAW, _LEAST_POINT = 80, 10, 27
# A capture after this ply comes too late in the line to count as a result of the first move.
_LAST_CAPTURE = 7
# A move may be explained by what a later move of its line achieves, if that has an importance
# (`Idea.weight`) of at least `_LEAST_PLANNED`. The later move is not certain to be played, so its
# importance is multiplied by `_FORCED` if the reply before it is forced, or else by `_UNFORCED`.
_LEAST_PLANNED, _FORCED, _UNFORCED = 35, 0.75, 0.6


class Candidate:
    """A move and the search's line that begins with it. Each result is computed on first use."""

    def __init__(self, prices: Prices, probes: Probes, play: Play, line: Variation) -> None:
        self.prices, self.probes, self.play, self.line = prices, probes, play, line
        self.board, self.step = play.boards[0], Step(play, 0)
        self._plain_ideas: dict[int, list[Idea]] = {}

    def alternative(self, line: Variation) -> "Candidate":
        """Return another move in the same position, sharing what is known about that position."""
        return Candidate(self.prices, self.probes, self.play.branch(0, line.moves), line)

    @functools.cached_property
    def static(self) -> int:
        """The static score of the position before the move, for the mover."""
        return self.probes.engine.evaluate(self.board)

    @functools.cached_property
    def sacrifice(self) -> Sacrifice | None:
        return sacrifice_in(self.board, self.line)

    @functools.cached_property
    def win(self) -> Win | None:
        """The material that the move wins by force, if any."""
        return forced_win(self.probes, self.play, self.board.turn, self.line.score)

    @functools.cached_property
    def gain(self) -> int:
        """The material that the mover gains in the line, in pawns, whether or not it is forced."""
        return self.play.net_gain(self.board.turn)

    @functools.cached_property
    def loss(self) -> Win | None:
        """The material that the opponent wins in the line, whether or not it is forced."""
        return win_in(self.play, not self.board.turn) if self.gain < 0 else None

    @functools.cached_property
    def threat_faced(self) -> Threat | None:
        """What the opponent threatens before the move."""
        return threat_in(self.probes, self.board, self.line)

    @property
    def saving_draw(self) -> tuple[str, int] | None:
        """The kind of draw and its length in plies, if the move is a check that draws quickly."""
        draw = self.play.draw() if self.line.score == 0 and self.step.is_check else None
        return draw if draw and draw[1] <= _PLIES_TO_DRAW else None

    @property
    def settled(self) -> list[chess.Move]:
        """The move, with any exchange that follows from it."""
        return self.sacrifice.taken if self.sacrifice else self.play.moves[: self.play.settles(1)]

    def captured_by(self, color: chess.Color) -> list[chess.Square]:
        """Return the starting squares of the pieces that `color` wins early in the line."""
        play, first = self.play, int(color != self.board.turn)
        steps = (Step(play, x) for x in range(first, play.settles(_LAST_CAPTURE), 2))
        won = (x for x in steps if x.is_capture and move_gain(x.before, x.move) > 0)
        won = (x for x in won if not x.is_recapture or play.gained(x.ply + 1, color) > 1)
        return [y for x in won if (y := play.square_at(x.target, x.ply, first)) is not None]

    def takes_the_same(self, other: "Candidate") -> bool:
        one, two = self.step, other.step
        return one.is_capture and two.is_capture and one.target == two.target

    def wins_as_much(self, other: "Candidate") -> bool:
        """Return whether this move gains about as much material as `other` wins by force."""
        if not (win := other.win) or not win.prize:
            return False
        is_same_capture = self.takes_the_same(other) and not (win.pattern.last or win.pattern.noun)
        return is_same_capture or self.gain >= max(win.claimed, other.gain - 1)

    def plain_ideas(self, ply: int = 0) -> list[Idea]:
        """Return what the move at `ply` achieves, such as development, judged from the line alone.

        This needs no search, and leaves out what `effects` finds.
        """
        if ply not in self._plain_ideas:
            is_in_line = ply < len(self.play.moves)
            self._plain_ideas[ply] = ideas_of(Step(self.play, ply)) if is_in_line else []
        return self._plain_ideas[ply]

    def point(self, ply: int) -> str:
        """Return the words for the strongest direct attack of the move at `ply`, or ""."""
        attacks = (x for x in self.plain_ideas(ply) if x.topic in (TEMPO, PRESSURE, ATTACK))
        direct = (x for x in attacks if x.plies <= ply + 2 and x.weight >= _LEAST_POINT)
        return next((x.words for x in ranked(direct)), "")

    def last_point(self, win: Win) -> str:
        """Return a clause such as ", which attacks the rook on a8", or "".

        The clause is about the last move that the explanation shows of the combination `win`.
        """
        last = win.pattern.last
        is_quiet = win.pattern.kind == "combination" and not win.play.takes(last)
        return f", which {point}" if is_quiet and (point := self.point(last)) else ""

    def plan(self, ply: int) -> Iterator[tuple[Step, Idea]]:
        """Yield the plan behind the move at `ply`: what the same side's next two moves achieve.

        A later move counts as part of the plan only if it follows a forced reply, or if the move at
        `ply` makes it possible or guards its destination.
        """
        step = Step(self.play, ply)
        for later in step.follow_ups(2):
            is_owed = later.is_capture and self.play.gained(later.ply + 1, step.color) <= 0
            if later.before.is_check() or is_owed and self.play.takes(0) and ply:
                continue  # The move only answers a check, or is a delayed recapture.
            is_forced = later.ply == ply + 2 and self.play.is_forced(ply + 1)
            is_new = not step.before.is_pseudo_legal(later.move)
            is_linked = (is_new or step.new_attacks >> later.target & 1) and not later.is_capture
            is_ready = is_linked and with_turn(step.after, step.color).is_pseudo_legal(later.move)
            for idea in self.plain_ideas(later.ply) if is_forced or is_ready else ():
                is_strong = idea.weight >= _LEAST_PLANNED and idea.plies <= later.ply + 2
                stays = (self.play.square_at(x, later.ply, ply) == x for x in idea.squares[1:])
                if idea.topic in PLANS and is_strong and (is_forced or all(stays)):
                    yield later, idea.scaled(_FORCED if is_forced else _UNFORCED)

    def effects(self, ply: int = 0) -> list[Idea]:
        """Return the positional gains of the move at `ply`, such as a new outpost."""
        is_in_line = ply < len(self.play.moves)
        return Effects(self.prices, Step(self.play, ply)).achieved() if is_in_line else []

    @functools.cached_property
    def ideas(self) -> list[Idea]:
        """Everything that the move achieves, with the most important first."""
        ideas = [*self.plain_ideas(), *self.effects(), *self.threat_made(), *rescues(self.step)]
        return ranked(x.with_result(self.line.score) for x in ideas)

    def threat_made(self, ply: int = 0) -> Iterator[Idea]:
        """Yield the threat that the move at `ply` makes, unless `plain_ideas` already covers it."""
        step, line = Step(self.play, ply), self.line
        for _ in range(ply + 1):
            line = reply_in(line)
        # No threat is reported for a king that steps out of check. Any threat that the search finds
        # then was probably there before the move.
        is_flight = step.piece == chess.KING and step.before.is_check()
        if step.is_taken or is_flight or (line.mate or 0) > 0:
            return
        if not (threat := threat_in(self.probes, step.after, line)):
            return
        squares, victim = threat.squares[:2], threat.move.to_square
        attacks = (x for x in self.plain_ideas(ply) if x.topic in (TEMPO, PRESSURE, TRADE))
        is_said = any({*threat.squares[1:]} & {*x.squares[1:]} for x in attacks)
        if threat.is_mate:
            yield step.idea(threat.told, _MATE_WEIGHT, ATTACK, *squares)
        elif victim in step.us.enemy.stakes or is_said and not threat.danger.is_named:
            return
        elif threat.offers:
            yield step.idea(threat.told, 22, TRADE, *squares)
        else:
            yield step.idea(threat.told, 36 + 8 * threat.pawns, THREAT, *squares)
