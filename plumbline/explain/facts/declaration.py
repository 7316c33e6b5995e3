"""The decorator that declares a positional fact, such as an outpost, and its wording."""

import enum
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import chess

from plumbline.explain.facts.survey import Side
from plumbline.explain.words import listed, piece_name, side

MATERIAL, ACTIVITY, PAWNS, PASSERS = "Material", "Piece activity", "Pawn structure", "Passed pawns"
KINGS, THREATS, SPACE, ENDINGS = "Kings", "Threats", "Space and development", "Endings"
OTHER = "Everything else"
THEMES = (MATERIAL, ACTIVITY, PAWNS, PASSERS, KINGS, THREATS, SPACE, ENDINGS, OTHER)
# These facts depend on whose turn it is, so they say little about a move.
FLEETING = ("attacked_piece", "in_check", "open_to_checks")
# These say whether a fact is good or bad for the side that it is about.
ASSET, WEAKNESS = 1, -1


class Role(enum.Enum):
    """How a positional fact gets its centipawns. Only a PRICED fact is dropped when it is small.

    A PRICED fact gets its usual value, corrected by how well its pieces stand. A HEADLINE is valued
    in the same way and listed first. A DRAWISH fact gets the amount by which the evaluation scales
    down a drawish ending. A KNOWN_RESULT gets all of the score beyond the material.
    """

    PRICED = enum.auto()
    HEADLINE = enum.auto()
    DRAWISH = enum.auto()
    KNOWN_RESULT = enum.auto()


class Instance(NamedTuple):
    """One occurrence of a positional fact, such as a knight on an outpost on d5.

    `squares` hold the pieces that the fact is about, and `others` are further squares to mark.
    `degree` measures how strongly the fact holds, and multiplies its usual value. `detail` fills
    `{detail}` in the wording.
    """

    squares: Sequence[chess.Square]
    degree: float = 1.0
    detail: str = ""
    others: Sequence[chess.Square] = ()


Finder = Callable[[Side], Iterable[Instance]]


class Definition(NamedTuple):
    """A kind of positional fact, such as an outpost, with templates for its wording.

    `says` states the fact. `makes` describes a move that creates the fact, and `removes` an
    exchange that takes its pieces off the board. `name` is a noun that can follow "gives up". A
    template is empty if no coach would say such a thing.
    """

    kind: str
    theme: str
    sign: int
    meaning: str
    says: str
    makes: str
    removes: str
    name: str
    role: Role
    find: Finder


CATALOGUE: dict[str, Definition] = {}


def fact(
    theme: str,
    sign: int,
    says: str,
    makes: str = "",
    removes: str = "",
    name: str = "",
    role: Role = Role.PRICED,
) -> Callable[[Finder], Finder]:
    """Declare a positional fact. The function's name is its kind, and the docstring defines it.

    `says`, `makes`, `removes` and `name` are templates. They may contain `{side}` and
    `{enemy}`; `{pieces}` ("pawns on a2 and c3"); `{it}` ("White's pawns on a2 and c3"); `{piece}`
    ("pawn"); `{is}`, `{has}` and the verb ending `{s}`, which agree with the number of pieces;
    `{squares}`; the first square's `{file}`; and the instance's `{detail}`.
    """

    def declare(find: Finder) -> Finder:
        kind, meaning = find.__name__, " ".join((find.__doc__ or "").split())
        CATALOGUE[kind] = Definition(
            kind, theme, sign, meaning, says, makes, removes, name, role, find
        )
        return find

    return declare


class Fact(NamedTuple):
    """A positional feature that one side has in one position, such as an outpost on d5."""

    definition: Definition
    color: chess.Color
    instance: Instance
    board: chess.Board

    @property
    def favours(self) -> chess.Color:
        return self.color == (self.definition.sign == ASSET)

    @property
    def squares(self) -> tuple[chess.Square, ...]:
        return (*self.instance.squares, *self.instance.others)

    def worded(self, template: str) -> str:
        squares = self.instance.squares
        is_one, pieces = len(squares) == 1, self._pieces() if squares else ""
        return template.format_map(
            {
                "side": side(self.color),
                "enemy": side(not self.color),
                "pieces": pieces,
                "it": f"{side(self.color)}'s {pieces}",
                "piece": squares and piece_name(self.board, squares[0]),
                "squares": squares and listed(map(chess.square_name, squares)),
                "file": squares and chess.FILE_NAMES[squares[0] & 7],
                "is": "is" if is_one else "are",
                "has": "has" if is_one else "have",
                "s": "s" * is_one,
                "detail": self.instance.detail,
            }
        )

    def _pieces(self) -> str:
        groups: dict[str, list[str]] = {}
        for square in self.instance.squares:
            groups.setdefault(piece_name(self.board, square), []).append(chess.square_name(square))
        named = [f"{name}{'s' * (len(at) > 1)} on {listed(at)}" for name, at in groups.items()]
        return listed(named)
