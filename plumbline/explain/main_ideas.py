"""Choose the one or two main points of a good move (its ideas), and put them into words."""

import re
from collections.abc import Iterator

import chess

from plumbline.explain.candidate import Candidate
from plumbline.explain.ideas import ranked
from plumbline.explain.ideas.parries import TACTIC_WEIGHT, Danger
from plumbline.explain.ideas.step import DEFENCE, PROPHYLAXIS, SHELTER, SLOW, TRADE, Idea, Step
from plumbline.explain.ideas.trades import is_even_trade, is_traded
from plumbline.explain.prevention import prevention

# An idea is something that a move achieves, such as "develops the knight", and its weight is its
# importance. It needs `_LEAST_WEIGHT` to be mentioned first, and `_LEAST_SECOND` to be second.
_LEAST_WEIGHT, _LEAST_SECOND, _UNSURE = 14, 25, 10
# A second idea also needs this share of the first idea's weight.
_SECOND_SHARE = 0.48
# Stopping an enemy threat gets only this share of its usual weight, if the threat is not known to
# refute the move that this one is compared with.
_OTHER_THREAT = 0.45
# This is the weight of the idea "limits the loss": the move loses less material than the move that
# it is compared with.
_DAMAGE_LIMITED = 38
# Avoiding a trade has the weight `_TRADE_AVOIDED`, if the piece then survives `_PLIES_KEPT` plies.
_TRADE_AVOIDED, _PLIES_KEPT = 25, 6
# A long-term idea, such as gaining space, can explain a score difference between two moves of up to
# `_SLOW_DROP` centipawns. If the difference is larger, the idea's weight is reduced in proportion,
# but by half at most.
_SLOW_DROP = 130


def main_ideas(
    move: Candidate, other: Candidate | None = None, danger: Danger | None = None
) -> list[Idea]:
    """Return the main thing that the move achieves, and a second if it is on another subject."""
    ideas = all_ideas(move, other, danger)
    if not ideas or not other and ideas[0].weight < _LEAST_WEIGHT:
        return []
    first, least = ideas[0], max(_LEAST_SECOND, _SECOND_SHARE * ideas[0].weight)
    # An idea that is read from later moves of the line is less sure, so it needs more weight.
    strong = (x for x in ideas[1:] if x.weight >= least + _UNSURE * (x.plies > 2))
    return [first, *[x for x in strong if differ(first, x)][:1]]


def all_ideas(move: Candidate, other: Candidate | None, danger: Danger | None) -> list[Idea]:
    """List what the move achieves, starting with what best shows its advantage over `other`.

    `danger` is the opponent's line that refutes `other`.
    """
    ideas = prevention(move, danger) if danger else []
    # If a tactic refutes `other`, that already explains why `other` scores lower. The ideas of
    # `move` then keep their weight even if they are too small to explain the difference.
    is_explained = bool(danger and danger.weight >= TACTIC_WEIGHT)
    ideas += _contrasted(move, other, is_explained) if other else move.ideas
    if (threat := move.threat_faced) and threat.danger.name and not threat.offers:
        ideas += [x.scaled(_OTHER_THREAT) for x in prevention(move, threat.danger)]
    return ranked(ideas)


def _contrasted(move: Candidate, other: Candidate, is_explained: bool) -> list[Idea]:
    """Return what `move` achieves (its ideas), reweighted by a comparison with `other`.

    Some ideas arise only from the comparison: a plan that the other line lacks, avoiding a trade or
    a draw, and losing less material.
    """
    shared = {x.words for x in other.plain_ideas()}
    spoils = set(move.captured_by(move.step.color) if move.gain > other.gain else ())

    def weighed(idea: Idea) -> Idea:
        if idea.topic != DEFENCE and spoils & {*idea.squares[not move.step.is_capture :]}:
            return idea.decisive()
        idea = idea if is_explained else in_proportion(idea, move.line.score - other.line.score)
        return idea.scaled(0.5) if idea.words in shared and idea.topic != SHELTER else idea

    more = [] if is_explained else [*_planned(move, other), *_kept(move, other)]
    ideas, loss = list(map(weighed, move.ideas + more)), move.loss
    is_lesser = loss and other.loss and -move.gain == loss.claimed < other.loss.claimed
    if loss and is_lesser and loss.prize and loss.pattern.last == 1 and move.line.score < 0:
        words = f"limits the loss to {loss.prize}"
        ideas.append(move.step.idea(words, _DAMAGE_LIMITED, TRADE, plies=loss.plies))
    if other.line.score == 0 and (draw := other.play.draw()) and draw[1] == 1:
        ideas.append(move.step.idea(f"avoids the draw by {draw[0]}", TACTIC_WEIGHT, PROPHYLAXIS))
    return ideas


def _planned(move: Candidate, other: Candidate) -> Iterator[Idea]:
    """Yield what the mover's next moves achieve, unless the other line has those moves too."""
    for later, idea in move.plan(0):
        is_forced = later.ply == 2 and move.play.is_forced(1)
        if is_forced or later.move not in other.play.moves[0:6:2]:
            start = f"meets {Step(move.play, 1).san} with" if is_forced else "prepares"
            yield idea._replace(words=f"{start} {later.san}, which {idea.words}")


def _kept(move: Candidate, other: Candidate) -> Iterator[Idea]:
    """Say that `move` avoids a trade, if `other` lets a piece be traded and `move` keeps it."""
    rival, end = other.step, move.play.settles(_PLIES_KEPT)
    is_left = rival.reply.to_square == move.step.origin and rival.reply
    lost = move.step if is_left and is_even_trade(Step(other.play, 1)) else rival
    is_kept = move.play.square_at(lost.origin, 0, end) is not None
    if is_kept and (lost is move.step or is_traded(rival)):
        is_queen = lost.piece == chess.QUEEN
        words = "keeps the queens on" if is_queen else f"saves the {lost.name} from being traded"
        yield move.step.idea(words, _TRADE_AVOIDED, TRADE)


def in_proportion(idea: Idea, drop: int) -> Idea:
    """Make a long-term factor or a trade less important, if the score drop is too large for it."""
    is_too_small = idea.topic in (*SLOW, TRADE) and drop > _SLOW_DROP
    return idea.scaled(max(_SLOW_DROP / drop, 0.5)) if is_too_small else idea


def differ(first: Idea, second: Idea) -> bool:
    """Return whether two ideas are about different things, so that both are worth saying."""
    one, other = (
        {x.words.split()[0], *re.findall(r"[a-h][1-8]|centre|check|the king|pawn ending", x.words)}
        for x in (first, second)
    )
    is_one_defence = {first.topic, second.topic} == {DEFENCE, PROPHYLAXIS}
    is_same = first.topic == second.topic or is_one_defence and first.squares == second.squares
    return not (is_same or one & other)


def in_words(step: Step, ideas: list[Idea]) -> str:
    """Join one or two phrases about a move, as in "develops the knight and attacks the queen"."""
    # A phrase that ends in a clause or a line of moves must come last.
    first, *rest = sorted((x.words for x in ideas), key=lambda x: (", " in x, "threatens" in x))
    if not rest:
        return first
    second, piece, exchange = rest[0], f"the {step.name}", f" after the exchange on {step.square}"
    if first.endswith(piece):
        second = re.sub(rf"^(\w+) {piece}(?! on)", r"\1 it", second)
    if second.endswith(exchange):
        first = first.removesuffix(exchange)
    return first + (", and " if " and " in first + second or "," in first else " and ") + second
