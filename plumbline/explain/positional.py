"""Find the cause of a positional error, which is an error that loses nothing by force.

Three kinds of cause are considered: a weakness that the move creates, a reply that it allows, and
the main point of the better move, which it misses. The first two kinds are called "harms". If the
line shows a harm, the explanation always names one. A cause counts only if it does not also apply
to the better move.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import chess

from plumbline.explain.candidate import Candidate
from plumbline.explain.ideas import ideas_of, ranked
from plumbline.explain.ideas import step as topics
from plumbline.explain.ideas.effects import Effects
from plumbline.explain.ideas.faults import FAULTS
from plumbline.explain.ideas.parries import rescues
from plumbline.explain.ideas.step import Idea, Step
from plumbline.explain.lines import Play
from plumbline.explain.main_ideas import differ, in_proportion, main_ideas
from plumbline.explain.material import move_gain
from plumbline.explain.words import piece_name, piece_on, spoken

# What the opponent's reply achieves counts only if its weight (importance) is at least
# `_LEAST_REPLY`. The line shows only one of several good replies, so a weight under `_STRONG_REPLY`
# is halved. It is also halved if the reply works equally well after the better move.
_LEAST_REPLY, _STRONG_REPLY = 22, 30
# A harm is a weakness that the move creates, or a reply that it allows. If no harm has a weight of
# at least `_LEAST_HARM`, the explanation says instead that the move "gives White time for" the
# reply (or Black). If a harm has a weight of at least `_MAIN_POINT`, the explanation names only
# that harm, and does not mention a chance that the move missed.
_LEAST_HARM, _MAIN_POINT = 18, 40
# The opponent would defend, develop and castle whatever the player did. So a reply that only does
# one of these things is not given as the cause of an error.
_ROUTINE = (topics.DEFENCE, topics.DEVELOPMENT, topics.SHELTER, topics.CASTLING)
_IDLE = (topics.DEVELOPMENT, topics.CASTLING, topics.ACTIVITY)
_ATTACKS, _PAWN_PLAY = (topics.TEMPO, topics.PRESSURE), (topics.BREAK, topics.SPACE)


class Reason(NamedTuple):
    """A cause of an error. `idea.words` complete a sentence whose subject is the played move.

    If `is_missed` is true, `idea.squares` and `idea.plies` refer to the better move's line.
    """

    idea: Idea
    is_missed: bool

    @property
    def kind(self) -> str:
        return self.idea.topic.missed if self.is_missed else self.idea.topic.allowed


class QuietError:
    """Choose the cause of an error that loses nothing by force.

    With `is_thorough` false, the played line is not searched for threats or positional changes.
    """

    def __init__(self, better: Candidate, played: Candidate, is_thorough: bool) -> None:
        self._better, self._played, self._is_thorough = better, played, is_thorough
        self._drop = better.line.score - played.line.score
        self._victims = played.captured_by(not played.step.color) * (played.gain < better.gain)

    def reason(self) -> Reason | None:
        """Return the main cause: a weakness that the move creates, or a reply that it allows.

        If that cause is slight, the sentence begins with the chance that the move misses.
        """
        fault, allowed = self._heaviest(self._faults()), self._heaviest(self._allowed())
        harms = ranked(x for x in (_joined(fault, allowed), fault, allowed) if x)
        harm = next((x for x in harms if x.weight >= _LEAST_HARM), None)
        if choice := self._wrong_choice():
            return Reason(_led_by(choice, harm) if harm else choice, False)
        missed = max(self._missed(), key=lambda x: x.weight, default=None)
        if not missed or harms and harms[0].weight >= min(missed.weight, _MAIN_POINT):
            return Reason(harms[0], False) if harms else None
        harm = harm or self._respite()
        return Reason(_led_by(missed, harm), False) if harm else Reason(missed, True)

    def _respite(self) -> Idea | None:
        """Say what the opponent's quiet reply does, unless it only develops or improves a piece."""
        step = self._played.step
        if not step.reply or step.is_check or step.reply == self._better.step.reply:
            return None
        answer = Step(Play(step.after, [step.reply]), 0)
        for idea in ranked((*ideas_of(answer), *rescues(answer))):
            if answer.is_quiet and idea.topic not in _IDLE and idea.weight >= _LEAST_HARM:
                words = f"gives {step.enemy_name} time for {answer.san}, which {idea.words}"
                return idea._replace(words=words, shown=2, plies=2)
        return None

    def _heaviest(self, ideas: Iterable[Idea]) -> Idea | None:
        return next(iter(ranked(in_proportion(x, self._drop) for x in ideas)), None)

    def _faults(self) -> Iterator[Idea]:
        step, better = self._played.step, self._better.step
        faults = (x for find in FAULTS for x in find(step, better))
        yield from (x.with_result(self._played.line.score) for x in faults)
        threat = self._better.threat_faced
        if threat and threat.move == step.reply != better.reply:
            words, victim = f"fails to meet {threat.name}", step.reply.to_square
            if not threat.danger.name and step.after.piece_at(victim):
                answer = spoken(step.after, [step.reply])
                words = f"leaves the {step.on(victim)} to be taken by {answer}"
            yield step.idea(words, 52, topics.DEFENCE, plies=2)
        if self._is_thorough and (conceded := Effects(self._better.prices, step).conceded()):
            shared = {x.words for x in Effects(self._better.prices, better).conceded()}
            yield from (x for x in conceded if x.words not in shared)

    def _allowed(self) -> Iterator[Idea]:
        """Yield what the opponent's next moves achieve, unless the better move allows it too."""
        played, better = self._played, self._better
        if not played.step.reply:
            return
        answer, ideas = Step(played.play, 1), played.plain_ideas(1)
        anyway = {x.words for ply in (1, 3) for x in better.plain_ideas(ply)}
        if self._is_thorough:
            anyway |= {x.words for x in better.effects(1)}
            ideas = [*ideas, *played.effects(1), *played.threat_made(1)]
        allows = f"{'invites the recapture' if answer.is_recapture else 'allows'} {answer.san}"
        for idea in ideas:
            if idea.words not in anyway and (weight := self._weight(answer, idea)):
                words, plies = f"{allows}, which {idea.words}", max(idea.plies, 2)
                yield idea._replace(words=words, weight=weight, plies=plies)
        for later, idea in played.plan(1) if self._is_thorough else ():
            if idea.words not in anyway and later.move not in better.play.moves[1:6:2]:
                start = f"{allows} and later"
                if later.ply == 3 and played.play.is_forced(2):
                    start = f"allows {spoken(answer.before, played.play.moves[1:3])} and then"
                yield idea._replace(words=f"{start} {later.san}, which {idea.words}")

    def _weight(self, answer: Step, idea: Idea) -> float:
        """Return how much `idea` counts as a cause of the error, which may be 0.

        `idea` is something that the opponent achieves with the move `answer`.
        """
        previous = self._played.step
        # A trade that the player offered is reported as a fault of the move instead.
        is_offered = idea.topic in (topics.TRADE, topics.ENDING) and previous.is_capture
        if idea.topic in _ROUTINE or idea.weight < _LEAST_REPLY or is_offered and previous.is_taken:
            return 0
        if set(self._victims) & {*idea.squares[not answer.is_capture :]}:
            return idea.decisive().weight
        # A pawn break or a gain of space that comes later in the line is only one of many plans
        # that the opponent could choose, so it is not blamed on the move.
        if idea.plies > 3 and idea.topic in _PAWN_PLAY:
            return 0
        if idea.topic == topics.CAPTURE:  # A capture counts only if it is not part of a trade.
            return 0 if previous.is_capture or answer.is_taken else max(idea.weight, _MAIN_POINT)
        is_weak = idea.weight < _STRONG_REPLY or self._works_anyway(answer, idea)
        return idea.weight / (1 + is_weak)

    def _works_anyway(self, answer: Step, idea: Idea) -> bool:
        """Return whether the opponent's reply would achieve the same after the better move."""
        better, move = self._better.play, answer.move
        if not better.boards[1].is_legal(move) or move_gain(better.boards[1], move) < 0:
            return False
        others = ideas_of(Step(better.branch(1, [move]), 1))
        is_same = ((x.topic, x.squares) == (idea.topic, idea.squares) for x in others)
        # Only the reply itself was replayed after the better move. A plan that needs further moves
        # cannot be tested in that way, so we assume that it would still work.
        return idea.plies > 2 or any(is_same)

    def _missed(self) -> Iterator[Idea]:
        # If the best line scores far above the static score, the position held a chance, and the
        # error is mostly that the move missed it. So the missed ideas get a larger share of their
        # weight, and are more likely to be named than a weakness that the move created.
        rise = (self._better.line.score - self._better.static) / max(self._drop, 1)
        share = 0.55 + 0.3 * min(max(rise, 0), 1)
        for idea in main_ideas(self._better, self._played if self._is_thorough else None):
            # A missed defence, or a missed plan for later moves, can be described only vaguely
            # without revealing the better move. So these ideas get less weight.
            if idea.topic == topics.DEFENCE:
                yield idea._replace(words=self._neglect(idea)).scaled(0.35 * share)
            else:
                is_later = idea.shown > 2 and idea.topic in topics.PLANS
                yield idea._replace(words=self._failure(idea)).scaled(share / (1 + is_later))

    def _wrong_choice(self) -> Idea | None:
        """Return the fault if both moves castle, promote or capture, and differ only in how."""
        better, played = self._better.step, self._played.step
        if played.is_castling and better.is_castling:
            return played.idea("castles on the wrong side", 0, topics.SHELTER)
        if played.move.promotion and played.move.uci()[:4] == better.move.uci()[:4]:
            return played.idea("promotes to the wrong piece", 0, topics.PASSERS)
        if self._played.takes_the_same(self._better):
            return played.idea("captures with the wrong piece", 0, topics.TRADE)
        return None

    def _neglect(self, defence: Idea) -> str:
        """Say what the played move leaves undefended, or else only that it defends badly."""
        played, better = self._played.step, self._better.step
        for ward in (better.origin if x == better.target else x for x in defence.squares[-1:]):
            if ward in played.us_after.stakes and ward != played.target:
                return f"leaves the {piece_on(played.after, ward)} under attack"
        if played.origin == better.origin and played.origin in played.us.stakes:
            return f"chooses the wrong square for the attacked {played.name}"
        return defence.topic.failure

    def _failure(self, idea: Idea) -> str:
        """Say what the played move fails to do, without revealing the better move."""
        better, played = self._better.step, self._played.step
        if idea.topic in _ATTACKS and any(better.us.enemy.all >> x & 1 for x in idea.squares[1:2]):
            is_hit = played.after.attacks_mask(played.target) >> idea.squares[1] & 1
            chance = "a stronger attack on" if is_hit else "the chance to attack"
            return f"misses {chance} the {piece_on(better.before, idea.squares[1])}"
        if idea.topic == topics.CAPTURE and better.is_capture and not better.is_taken:
            return f"misses the chance to take a {piece_name(better.before, better.target)}"
        are_quiet = played.is_quiet and better.is_quiet
        if played.origin == better.origin and played.piece != chess.PAWN and are_quiet:
            return f"chooses the wrong square for the {played.name}"
        if idea.topic == topics.ACTIVITY and better.piece not in (chess.PAWN, chess.KING):
            return f"misses a better post for the {better.name}"
        return idea.topic.failure


def _led_by(first: Idea, harm: Idea) -> Idea:
    link = ", " if ", and " in harm.words else ", and "
    return harm._replace(words=first.words + link + harm.words)


def _joined(fault: Idea | None, allowed: Idea | None) -> Idea | None:
    """Join a fault of the move itself to the reply that it allows, if both matter and are short."""
    if not (fault and allowed) or min(fault.weight, allowed.weight) < _LEAST_REPLY:
        return None
    is_short = fault.plies == 1 and " and " not in fault.words + allowed.words
    if not (is_short and differ(fault, allowed)):
        return None
    leading = max(fault, allowed, key=lambda x: x.weight)
    words = f"{fault.words}{',' * (',' in fault.words)} and {allowed.words}"
    return leading._replace(words=words, weight=leading.weight + 5, plies=allowed.plies)
