"""The catalogue of facts, and those of them that hold in a position."""

import chess

from plumbline.explain.facts import endings, files, kings, passers, pawns, pieces, space, targets
from plumbline.explain.facts.declaration import CATALOGUE, Fact
from plumbline.explain.facts.survey import sides_of

# Importing these fills the catalogue.
_FAMILIES = (endings, files, kings, passers, pawns, pieces, space, targets)
__all__ = ["CATALOGUE", "Fact", "facts_of"]


def facts_of(board: chess.Board) -> list[Fact]:
    """What both sides have alike, on squares that mirror each other, is left out."""
    found = [
        Fact(definition, side.color, instance, board)
        for side in sides_of(board)
        for definition in CATALOGUE.values()
        for instance in definition.find(side)
    ]
    seen = [(x.definition.kind, x.instance.degree, _from_own_side(x)) for x in found]
    white = {key for key, x in zip(seen, found, strict=True) if x.color == chess.WHITE}
    black = {key for key, x in zip(seen, found, strict=True) if x.color == chess.BLACK}
    return [x for key, x in zip(seen, found, strict=True) if not (key in white and key in black)]


def _from_own_side(fact: Fact) -> frozenset[chess.Square]:
    squares = fact.instance.squares
    return frozenset(squares if fact.color == chess.WHITE else map(chess.square_mirror, squares))
