"""Reading a game's variant, starting position and piece letters from its tags."""

import re

import chess
import chess.pgn

from engine.errors import PlumblineError
from engine.notation import san
from engine.notation.fen import AmbiguousCastling, parse_fen, why_unplayable
from engine.notation.pgn_split import tag_of
from engine.notation.pgn_tokens import PgnFault, Token, result_of

# A game that was read in another language is written with English piece letters, and this tag
# records that. The tag overrides `--pieces`. Otherwise `--pieces fr` would read the rook move `Rf1`
# back as a king move.
_ENGLISH_TAG = ("PieceLetters", "KQRBN")
# Each pattern matches other names for a variant, in lower case and without punctuation.
_VARIANTS = {
    "Chess960": r"d?960|9lx|(double)?fis?cher+andom((chess)?960)?|d?frc?|wild(fr|22)|freestyle",
    "Standard": r"\w*odds(game)?|handicap|classic(al)?|orthodox|normal|standard|regular|thematic"
    r"|(from|custom)position|setup",
}
_DECISIVE_TAGS = ("FEN", "Variant", "Result")


def declared_alphabet(tags: list[Token]) -> san.Alphabet | None:
    return san.ENGLISH if _ENGLISH_TAG in map(tag_of, tags) else None


def declare_english(game: chess.pgn.Game) -> None:
    game.headers.update([_ENGLISH_TAG])


def set_up(tags: list[Token]) -> tuple[chess.pgn.Game, chess.Board]:
    """Return a game that has these tags and no moves, and its starting position."""
    game, values, places = chess.pgn.Game(), dict[str, str](), {}
    for token in tags:
        name, value = tag_of(token)
        value = result_of(value) or value if name == "Result" else value
        if (earlier := values.get(name)) and earlier != value:
            if name in _DECISIVE_TAGS:
                raise PgnFault(token, f"contradicts an earlier {name} tag")
            value = f"{earlier}, {value}"
        values[name], places[name] = value, token
    if values.get("FEN") in ("", "?", "-"):
        del values["FEN"]
        values.pop("SetUp", None)
    elif "FEN" in values:
        values["SetUp"] = "1"
    if values.get("Variant") == "":
        del values["Variant"]
    game.headers.update(values)
    _standardise_variant(game.headers)
    try:
        is_chess = game.headers.variant() is chess.Board
    except ValueError:
        is_chess = False
    if not is_chess:
        raise PgnFault(places["Variant"], "is not chess or Chess960")
    try:
        return game, _first_position(game)
    except PlumblineError as error:
        raise PgnFault(places["FEN"], str(error), names_token=False) from None


def _standardise_variant(tags: chess.pgn.Headers) -> None:
    given = tags.get("Variant", "Standard")
    if tags.is_chess960() or given.lower() in map(str.lower, chess.Board.aliases):
        return
    key = re.sub(r"[\W_]", "", given.lower())
    for name, pattern in _VARIANTS.items():
        if re.fullmatch(f"(chess)?({pattern})(chess)?", key):
            tags.update(Variant=name, OriginalVariant=given)


def _first_position(game: chess.pgn.Game) -> chess.Board:
    """Return the starting position. If python-chess would misread the FEN tag, correct the tag."""
    try:
        board = game.board()
        is_misread = board.chess960 and not game.headers.is_chess960()
    except (ValueError, IndexError):
        is_misread = True
    if is_misread:
        game.headers["FEN"] = _corrected_fen(game.headers)
        board = game.board()
    if cause := why_unplayable(board):
        raise PlumblineError(cause)
    return board


def _corrected_fen(tags: chess.pgn.Headers) -> str:
    is_standard = tags.get("Variant", "").lower() == "standard"
    try:
        board = parse_fen(tags["FEN"], tags.is_chess960(), by_file_only=is_standard)
    except AmbiguousCastling:
        raise PlumblineError(
            "the FEN's castling rights are possible only in Chess960; "
            'add the tag [Variant "Chess960"], or else [Variant "Standard"]'
        ) from None
    return board.fen(shredder=board.chess960 and not tags.is_chess960())
