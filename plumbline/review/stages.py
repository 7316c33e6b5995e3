"""The phase of a position and the opening of a game, by which a report groups errors."""

import itertools
import re

import chess
import chess.pgn

PHASES = OPENING, MIDDLEGAME, ENDGAME = "opening", "middlegame", "endgame"
# These limits count both sides' knights, bishops, rooks and queens. There are 14 at the start.
_MOST_IN_ENDGAME, _MOST_IN_MIDDLEGAME = 6, 10
_LAST_OPENING_MOVE = 12
_NAMING_PLIES = 2
# Chess.com gives no Opening tag, but a link such as .../openings/Sicilian-Defense-Open-2...d6.
_LINKED_NAME = re.compile(r"/openings/([A-Za-z-]+?-(?:Defense|Opening|Game|Gambit|Attack|System))")


def phase_name(board: chess.Board) -> str:
    pieces = (board.occupied & ~board.pawns & ~board.kings).bit_count()
    if pieces <= _MOST_IN_ENDGAME:
        return ENDGAME
    is_early = board.fullmove_number <= _LAST_OPENING_MOVE and pieces > _MOST_IN_MIDDLEGAME
    return OPENING if is_early else MIDDLEGAME


def opening_of(game: chess.pgn.Game) -> str:
    """Return the name of the opening's family, such as "Sicilian Defense".

    The variation's name is dropped, because a player seldom has enough games in one variation for
    useful statistics.
    """
    tags, board = game.headers, game.board()
    if name := re.split("[:,]", tags.get("Opening", ""))[0].strip("? "):
        return name
    if linked := _LINKED_NAME.search(tags.get("ECOUrl", "")):
        return linked[1].replace("-", " ")
    if board.board_fen() != chess.STARTING_BOARD_FEN:
        return "Chess960" if board.chess960 else "A set position"
    moves = board.variation_san(
        itertools.takewhile(bool, itertools.islice(game.mainline_moves(), _NAMING_PLIES))
    )
    # Group ECO codes by their letter and first digit, because such codes are related. For example,
    # C60 to C69 are all the Ruy Lopez.
    if code := re.match(r"([A-E]\d)\d", tags.get("ECO", "").strip().upper()):
        return f"{moves} ({code[1]}0-{code[1]}9)"
    return moves or "No moves"
