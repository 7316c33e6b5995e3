"""Reading algebraic notation (SAN), including figurines, foreign letters and either case."""

import functools
import re
from collections.abc import Iterable
from typing import NamedTuple

import chess

from engine.errors import PlumblineError

# Each language has its letters for king, queen, rook, bishop and knight.
LANGUAGES = {
    "en": "K Q R B N",
    **dict.fromkeys(("de", "da", "hr", "no", "sv"), "K D T L S"),
    **dict.fromkeys(("es", "it"), "R D T A C"),
    **dict.fromkeys(("cs", "sk"), "K D V S J"),
    "fi": "K D T L R",
    "fr": "R D T F C",
    "hu": "K V B F H",
    "is": "K D H B R",
    "nl": "K D T L P",
    "pl": "K H W G S",
    "pt": "R D T B C",
    "ro": "R D T N C",
    "ru": "\u041a\u0440 \u0424 \u041b \u0421 \u041a",
    "tr": "Ş V K F A",
}
DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212"
_FIGURINES = dict(zip("♔♕♖♗♘♙♚♛♜♝♞♟", ["K", "Q", "R", "B", "N", ""] * 2, strict=True))
# This converts the characters of a move to their ASCII forms. For example, Russian text often has
# Cyrillic letters in place of the Latin a, c, e and x, which look the same.
_PLAIN = str.maketrans(
    {**dict.fromkeys(DASHES, "-"), "\ufe0e": "", "\ufe0f": "", " ": ""}
    | dict(zip("\xd7:†‡\u0430\u0441\u0435\u0445", "xx+#acex", strict=True))
)
_PIECE = r"(?:\u041a\u0440|[^\W\d_]|[♔-♟])"
_MOVE = re.compile(
    rf"""(?:(?P<castling>[Oo0\u041e](?:-[Oo0\u041e]){{1,2}}|[Oo]{{2,3}})
    |(?P<null>--|Z0|0000|@@@@)
    |(?P<piece>{_PIECE})??(?P<origin>[a-h]?[1-8]?|[A-H][1-8](?=.?[A-H])|(?<=.)[A-H])
     (?:(?<=.)[-xX])?(?P<to>[a-hA-H][1-8])
     (?:(?<=[18])[=/(]?(?P<promotion>{_PIECE})\)?)?)
    (?:x|e\.?p\.?)?(?P<signs>[-+\#=/]*)""",
    re.VERBOSE,
)
_ORDINARY_MOVE = re.compile(r"([KQRBN]?)([a-h]?)([1-8]?)x?([a-h][1-8])[+#]?")


class Ambiguous(ValueError):
    def __init__(self) -> None:
        super().__init__("could be more than one move")


class Illegal(ValueError):
    def __init__(self) -> None:
        super().__init__("is not a legal move")


class Spelling(NamedTuple):
    """The parts of a written move. The piece letters can be read once the language is known."""

    piece: str
    body: str  # This holds the squares, or the whole text of a castling or null move.
    promotion: str
    signs: str  # These are the check or evaluation signs that follow without a space.
    is_caseless: bool  # This is true if letter case does not distinguish pieces from files.
    letters: tuple[str, ...] = ()  # These are the move's piece letters, capitalised.


class Alphabet(NamedTuple):
    letters: tuple[str, ...]  # These are the language's letters for K, Q, R, B and N.
    is_caseless: bool = False

    def english(self, letter: str) -> str | None:
        if letter in _FIGURINES:
            return _FIGURINES[letter]
        if (letter := letter.capitalize()) in self.letters:
            return "KQRBN"[self.letters.index(letter)]
        return "" if letter in ("", "P") else None


ENGLISH = Alphabet(tuple("KQRBN"))
_ALPHABETS = list(dict.fromkeys(Alphabet(tuple(x.split())) for x in LANGUAGES.values()))


def alphabet_named(name: str) -> Alphabet:
    """Return the piece letters for a language code such as `de`, or for a string like `KDTLS`."""
    letters = LANGUAGES.get(name.lower(), "").split() or list(name.upper())
    if len(letters) != 5 or len(set(letters)) != 5 or not all(map(str.isalpha, letters)):
        raise PlumblineError(
            f"--pieces takes the five letters for KQRBN, or one of {', '.join(sorted(LANGUAGES))}"
        )
    return Alphabet(tuple(letters))


@functools.lru_cache(maxsize=1 << 14)
def spelling_of(word: str) -> Spelling | None:
    if not (found := _MOVE.fullmatch(word.translate(_PLAIN))):
        return None
    if castling := found["castling"]:
        body = "O-O" if len(castling.replace("-", "")) == 2 else "O-O-O"
        return Spelling("", body, "", found["signs"], False)
    if found["null"]:
        return Spelling("", "--", "", found["signs"], False)
    piece, squares = found["piece"] or "", found["origin"] + found["to"]
    is_caseless = not squares.islower() or piece.islower()
    promotion = found["promotion"] or ""
    letters = {x.capitalize() for x in (piece, promotion) if x and x not in _FIGURINES}
    return Spelling(piece, squares.lower(), promotion, found["signs"], is_caseless, tuple(letters))


def alphabets_for(spellings: Iterable[Spelling], given: Alphabet | None) -> list[Alphabet]:
    """Return the sets of piece letters that a game's moves could be written in.

    If the English letters fit all the moves, no other language is considered.
    """
    moves = list(spellings)
    is_caseless = any(move.is_caseless for move in moves)
    letters = [x for move in moves for x in move.letters]
    if given or set(letters) <= set("KQRBNACDEFGH" if is_caseless else "KQRBN"):
        return [(given or ENGLISH)._replace(is_caseless=is_caseless)]
    known = [sum(alphabet.english(x) is not None for x in letters) for alphabet in _ALPHABETS]
    best = [x for x, count in zip(_ALPHABETS, known, strict=True) if count == max(known)]
    return [alphabet._replace(is_caseless=is_caseless) for alphabet in best]


class Route(NamedTuple):
    """A parsed SAN move: a piece of this type moves from a square in `origins` to `target`."""

    piece_type: chess.PieceType
    origins: chess.Bitboard
    target: chess.Square


@functools.lru_cache(maxsize=1 << 14)
def route_of(word: str) -> Route | None:
    """Read English SAN for a move that is neither castling nor a promotion."""
    if not (found := _ORDINARY_MOVE.fullmatch(word)):
        return None
    letter, file, rank, target = found.groups()
    if not letter and (rank or target[1] in "18"):
        return None
    file = file or ("" if letter else target[0])
    origins = chess.BB_FILES[chess.FILE_NAMES.index(file)] if file else chess.BB_ALL
    origins &= chess.BB_RANKS[int(rank) - 1] if rank else chess.BB_ALL
    piece_type = chess.PIECE_SYMBOLS.index(letter.lower() or "p")
    return Route(piece_type, origins, chess.parse_square(target))


def obvious_move(board: chess.Board, route: Route) -> chess.Move | None:
    """Return the move if exactly one piece fits the parsed SAN `route`, and can legally move.

    This is several times as fast as `parse_san`, and handles nearly every move of a game. It
    returns None for en passant, for errors, and when only a pin decides which piece moves.
    `move_spelt` handles those cases.
    """
    piece_type, origins, target = route
    us, occupied, landing = board.turn, board.occupied, chess.BB_SQUARES[target]
    origins &= board.pieces_mask(piece_type, us)
    if piece_type == chess.KNIGHT:
        origins &= chess.BB_KNIGHT_ATTACKS[target]
    elif piece_type != chess.PAWN or landing & occupied:
        origins &= board.attackers_mask(us, target)
    else:
        behind = landing >> 8 if us else landing << 8
        if not behind & occupied and landing & (chess.BB_RANK_4 if us else chess.BB_RANK_5):
            behind = behind >> 8 if us else behind << 8
        origins &= behind
    if origins.bit_count() != 1 or landing & board.occupied_co[us]:
        return None
    king = landing if piece_type == chess.KING else board.kings & board.occupied_co[us]
    checkers = board.attackers_mask(not us, king.bit_length() - 1, occupied ^ origins | landing)
    return None if checkers & ~landing else chess.Move(origins.bit_length() - 1, target)


def move_spelt(board: chess.Board, spelling: Spelling, alphabet: Alphabet) -> chess.Move:
    """Return the legal move that the written move `spelling` means.

    If there is no such move, or more than one, raise `ValueError`. The caller puts the move's text
    before the error message, as in "Nf3 is not a legal move".
    """
    readings = _readings(spelling, alphabet)
    if not readings:
        raise ValueError("has an unknown piece letter; name the language with --pieces")
    moves = []
    for san in readings:
        try:
            moves.append(board.parse_san(san))
        except chess.AmbiguousMoveError:
            raise Ambiguous from None
        except ValueError:
            continue
    if not moves or not moves[0] and board.is_check():
        raise Illegal
    if moves[0] != moves[-1]:
        raise Ambiguous
    return moves[0]


@functools.lru_cache(maxsize=1 << 14)
def _readings(spelling: Spelling, alphabet: Alphabet) -> list[str]:
    """Return each English SAN that a written move could mean.

    If letter case is ignored, `bxc3` may be a pawn move or a bishop move.
    """
    splits = [(spelling.piece, spelling.body)]
    if alphabet.is_caseless and spelling.piece not in _FIGURINES:
        whole = spelling.piece.lower() + spelling.body
        splits = [("", whole)] if whole[0] in "abcdefgh" or not spelling.piece else []
        splits += [(whole[0], whole[1:])] if len(whole) > 2 else []
    promotion = alphabet.english(spelling.promotion)
    return [
        piece + body + promotion
        for letter, body in splits
        if (piece := alphabet.english(letter)) is not None and promotion is not None
    ]
