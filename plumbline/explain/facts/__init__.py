"""Find the positional facts, such as an outpost or an isolated pawn, that hold in a position.

`CATALOGUE` holds the definition of every kind of fact.
"""

import chess

from plumbline.explain.facts import endings, files, kings, passers, pawns, pieces, space, targets
from plumbline.explain.facts.declaration import CATALOGUE, Fact, Role
from plumbline.explain.facts.survey import Side, sides_of

# Importing these modules fills the catalogue.
_FAMILIES = (endings, files, kings, passers, pawns, pieces, space, targets)
__all__ = ["CATALOGUE", "Fact", "all_facts", "facts_of", "has_known_result"]


def facts_of(board: chess.Board) -> list[Fact]:
    """Return the positional facts, except those that both sides have on mirrored squares."""
    return _without_mirrored(all_facts(sides_of(board)))


def all_facts(sides: tuple[Side, Side]) -> list[Fact]:
    """Return every positional fact, such as an outpost, that holds for either side.

    Use this to compare two positions. With `facts_of`, a move that only breaks the symmetry would
    seem to create a fact.
    """
    return [
        Fact(definition, side.color, instance, side.board)
        for side in sides
        for definition in CATALOGUE.values()
        for instance in definition.find(side)
    ]


def _without_mirrored(found: list[Fact]) -> list[Fact]:
    seen = [(x.definition.kind, x.instance.degree, _from_own_side(x)) for x in found]
    white = {key for key, x in zip(seen, found, strict=True) if x.color == chess.WHITE}
    black = {key for key, x in zip(seen, found, strict=True) if x.color == chess.BLACK}
    return [x for key, x in zip(seen, found, strict=True) if not (key in white and key in black)]


def has_known_result(board: chess.Board) -> bool:
    """Return whether the position is an ending with a known result, such as the Lucena position."""
    finders = [x.find for x in CATALOGUE.values() if x.role is Role.KNOWN_RESULT]
    return any(any(find(side)) for side in sides_of(board) for find in finders)


def _from_own_side(fact: Fact) -> frozenset[chess.Square]:
    squares = fact.instance.squares
    return frozenset(squares if fact.color == chess.WHITE else map(chess.square_mirror, squares))
