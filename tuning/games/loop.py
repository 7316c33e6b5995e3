"""The game loop, which both matches and the generation of training data use."""

import functools
from collections.abc import Callable

import chess

from engine.driver.tablebases import Tablebases
from engine.errors import PlumblineError
from engine.player.outcome import ending_of, loss_for
from engine.search.adjudication import DRAWN, UNDECIDED, Adjudicator, adjudicate
from uci.client.engine import Reply

BY_SCORES, BY_TABLEBASES, BY_LENGTH = "adjudication", "tablebases", "move limit"


def play_out(
    board: chess.Board,
    choose: Callable[[chess.Board], Reply],
    adjudicator: Adjudicator,
    tablebases: str = "",
    max_plies: int = 0,
) -> tuple[int, str]:
    """Play the moves that `choose` returns, until the game ends or is adjudicated.

    Return the result in White's half points, and the reason that the game ended.
    """
    adjudicated, last_ply = UNDECIDED, max_plies and len(board.move_stack) + max_plies
    while not (ending := ending_of(board)):
        if tablebases and (known := open_tablebases(tablebases).result(board)) is not None:
            return loss_for(board.turn ^ (known > 0)) if known else DRAWN, BY_TABLEBASES
        if adjudicated != UNDECIDED:
            return adjudicated, BY_SCORES
        if last_ply and len(board.move_stack) >= last_ply:
            return DRAWN, BY_LENGTH
        move, score, *_ = choose(board)
        if score is None:
            adjudicator.white_winning = adjudicator.black_winning = adjudicator.level = 0
        else:
            adjudicated = adjudicate(adjudicator, score if board.turn == chess.WHITE else -score)
        board.push(move)
    return ending


@functools.cache
def open_tablebases(folders: str) -> Tablebases:
    """Open tablebases, and refuse to go on if any of them is missing or damaged."""
    tables = Tablebases(folders)
    if tables.complaints or not tables.most_pieces:
        raise PlumblineError([*tables.complaints, f"there are no tablebases in {folders!r}"][0])
    return tables
