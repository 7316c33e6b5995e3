"""Describe the positional facts, such as an outpost, that a move creates or removes."""

from collections import defaultdict
from collections.abc import Iterator

import chess

from engine.weights.wdl import phase_of
from plumbline.explain.facts import Fact, declaration
from plumbline.explain.facts.declaration import ASSET, PASSERS, Role
from plumbline.explain.ideas import step as topics
from plumbline.explain.ideas.step import Idea, Step, Topic
from plumbline.explain.material import exchange_on
from plumbline.explain.prices import Prices

_KINDS_OF_PASSER = ("passed_pawn", "blockaded_passer", "protected_passer", "runaway_pawn")
_TOPICS = {
    declaration.MATERIAL: topics.TRADE,
    declaration.ACTIVITY: topics.ACTIVITY,
    declaration.PAWNS: topics.STRUCTURE,
    declaration.PASSERS: topics.PASSERS,
    declaration.KINGS: topics.ATTACK,
    declaration.SPACE: topics.CENTRE,
    declaration.ENDINGS: topics.ENDING,
}
# The importance of creating or removing a positional fact is the fact's price (its usual value in
# centipawns) plus the bonus `_NAMED`, and is at most `_HEAVIEST`. A price counts as at least
# `_LEAST_PRICE`. A well-known ending has the fixed price `_NAMED_ENDING`.
_LEAST_PRICE, _NAMED, _HEAVIEST, _NAMED_ENDING = 5, 10, 55, 100
# A fact that a move creates counts only if its pieces survive for this many more plies.
_PLIES_TO_LAST = 2

Key = tuple[str, chess.Color]


def _topic_of(fact: Fact) -> Topic:
    return topics.KING if fact.definition.kind == "king_cut_off" else _TOPICS[fact.definition.theme]


def _by_kind(facts: list[Fact]) -> dict[Key, list[Fact]]:
    """Group positional facts by kind and side. Skip those with no phrase for creating them."""
    groups = defaultdict(list)
    for fact in facts:
        if fact.definition.makes:
            groups[fact.definition.kind, fact.color].append(fact)
    return dict(groups)


def _price_of(prices: Prices, facts: list[Fact]) -> float:
    return sum(
        _NAMED_ENDING
        if x.definition.role in (Role.KNOWN_RESULT, Role.DRAWISH)
        else max(prices.of(x, phase_of(x.board)), _LEAST_PRICE)
        for x in facts
    )


class Effects:
    """Compare the positional facts before a move with those after it and any exchange it starts."""

    def __init__(self, prices: Prices, step: Step) -> None:
        self._prices, self._step, self._play = prices, step, step.play
        self._end = end = step.play.exchange_ends(step.ply)
        # If the line delays a recapture, the exchange is not finished and the position is only
        # temporary. No facts are compared in that case.
        is_open = step.is_capture and exchange_on(step.play.boards[end], step.target) > 0
        # Nor are they compared if a non-capture starts an exchange that wins or loses material,
        # because the material then matters more than any positional change.
        change = step.play.gained(end, step.color) - step.play.gained(step.ply, step.color)
        is_uneven = change and not step.is_capture
        self._before, self._after = (
            {} if is_open or is_uneven else _by_kind(step.play.facts(x)) for x in (step.ply, end)
        )

    def achieved(self) -> list[Idea]:
        step = self._step
        found = [*self._arisen(step.color), *self._ended(not step.color)]
        # A check or a pawn exchange is not played to make a piece more active, so ideas about piece
        # activity are dropped.
        if step.is_check or step.is_taken and step.piece == chess.PAWN:
            found = [x for x in found if x.topic != topics.ACTIVITY]
        suffix = f" after the exchange on {step.square}" * (step.is_taken and not step.is_capture)
        return [x._replace(words=x.words + suffix) for x in found if x.words]

    def conceded(self) -> list[Idea]:
        step = self._step
        found = [*self._arisen(not step.color), *self._ended(step.color)]
        suffix = f" after the exchange on {step.square}" * step.is_taken
        return [x._replace(words=x.words + suffix) for x in found if x.words]

    def _idea(self, fact: Fact, words: str, price: float, shown: int) -> Idea:
        weight = min(price + _NAMED, _HEAVIEST)
        return Idea(words, weight, _topic_of(fact), fact.squares, shown, self._end)

    def _traced(self, facts: list[Fact]) -> set[chess.Square | None]:
        """Return where the pieces named in `facts` stand after the move, or None if captured."""
        squares = (square for fact in facts for square in fact.instance.squares)
        return {self._play.square_at(x, self._step.ply, self._end) for x in squares}

    def _arisen(self, favoured: chess.Color) -> Iterator[Idea]:
        for key, facts in self._after.items():
            earlier = self._before.get(key, [])
            if facts[0].favours != favoured:
                continue
            gain = _price_of(self._prices, facts) - _price_of(self._prices, earlier)
            if gain > 0 and (fact := self._news(facts, earlier)) and self._lasts(fact):
                words = self._making(fact) if favoured == self._step.color else _conceding(fact)
                yield self._idea(fact, words, gain, self._end)

    def _lasts(self, fact: Fact) -> bool:
        """Return whether all the pieces that `fact` is about survive the next few plies."""
        last = min(self._end + _PLIES_TO_LAST, len(self._play.moves))
        return all(
            self._play.square_at(x, self._end, last) is not None for x in fact.instance.squares
        )

    def _news(self, facts: list[Fact], earlier: list[Fact]) -> Fact | None:
        """Return the positional fact that the move has created or strengthened, or else None."""
        definition = facts[0].definition
        if definition.kind in _KINDS_OF_PASSER:
            # A passed pawn that becomes protected or blockaded changes its kind of fact. Compare
            # with all the earlier kinds of passed pawn, so that it is not reported as new.
            earlier = [x for x in self._play.facts(self._step.ply) if x.definition.theme == PASSERS]
        known = self._traced(earlier)
        fact = max(facts, key=lambda x: (len({*x.instance.squares} - known), self._is_moved(x)))
        if new := [x for x in fact.instance.squares if x not in known]:
            is_a_list = "{is}" in definition.says and definition.sign != ASSET
            return (
                fact._replace(instance=fact.instance._replace(squares=new)) if is_a_list else fact
            )
        has_grown = self._is_moved(fact) or not fact.instance.squares
        is_ours = fact.favours == self._step.color and definition.kind not in _KINDS_OF_PASSER
        return fact if not earlier or has_grown and is_ours else None

    def _is_moved(self, fact: Fact) -> bool:
        return self._step.target in fact.instance.squares

    def _making(self, fact: Fact) -> str:
        """Return the phrase for a move that creates this positional fact, such as an outpost.

        Return "" if the phrase is about one of the mover's pieces, but a different piece moved.
        """
        definition = fact.definition
        is_of_own_piece = definition.sign == ASSET and "{side}" not in definition.makes
        return fact.worded(definition.makes) if self._is_moved(fact) or not is_of_own_piece else ""

    def _ended(self, favoured: chess.Color) -> Iterator[Idea]:
        for key, facts in self._before.items():
            if facts[0].favours == favoured and key not in self._after:
                fact = max(facts, key=lambda x: _price_of(self._prices, [x]))
                words = fact.worded(self._ending(fact))
                yield self._idea(fact, words, _price_of(self._prices, [fact]), self._step.ply)

    def _ending(self, fact: Fact) -> str:
        """Return the phrase template for a move that removes this positional fact.

        Return "" if the fact disappears only as a side effect, as when an exchange starts the
        endgame.
        """
        step, definition, now = self._step, fact.definition, self._traced([fact])
        is_taken = now == {None} if "{is}" in definition.says else None in now
        if fact.favours != step.color:
            return definition.removes * is_taken
        # Every piece that is traded loses its good square. So a fact about piece activity, such as
        # an outpost, is not reported as given up when its piece is captured.
        is_lost = is_taken and definition.theme != declaration.ACTIVITY
        has_left = step.is_quiet and step.origin in fact.instance.squares
        is_given = is_lost or has_left and definition.theme != PASSERS
        return f"gives up {definition.name}" if definition.name and is_given else ""


def _conceding(fact: Fact) -> str:
    definition = fact.definition
    if definition.sign != ASSET or definition.makes.startswith(("gives {side}", "leaves {side}")):
        is_about_weak_side = "{side}" in definition.makes or "{it}" in definition.makes
        return fact.worded(definition.makes) * is_about_weak_side
    return fact.worded(f"gives {{side}} {definition.name}") * bool(definition.name)
