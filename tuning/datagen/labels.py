"""Labelling packed positions with scores. Tactical and decided positions are dropped."""

import re

import chess
import chess.engine
import numpy as np

from engine.errors import PlumblineError
from tuning.data import bulk, samples
from tuning.data.samples import UNSCORED
from tuning.datagen import rules
from tuning.datagen.teacher import Teacher
from tuning.games.slots import Player

_CASTLES_BY_FILE = re.compile(r" [wb] [KQkq]*[A-Ha-h]")
_MOVE = re.compile(r"[a-h][1-8]([a-h][1-8])([nbrqNBRQ]?)")


def label_in_bulk(teacher: Teacher, records: bytes, limit: chess.engine.Limit | None) -> bytes:
    """Label positions by an external engine's search, or by its `eval` if `limit` is `None`."""
    if not bulk.are_safe(rows := bulk.as_samples(records)):
        raise PlumblineError("the data holds a record that is not a chess position")
    fens = bulk.fens_of(rows)
    if "uci_chess960" not in teacher.options:
        fens = ["" if _CASTLES_BY_FILE.search(fen) else fen for fen in fens]
    rows, fens = rows[np.array([bool(fen) for fen in fens], bool)], [fen for fen in fens if fen]
    if rules_command := teacher.rules(any(map(_CASTLES_BY_FILE.search, fens))):
        teacher.talk.send(rules_command)
    if limit is None:
        # The halfmove clock is reset, because an engine may scale its score down as a fifty-move
        # draw approaches. Plumbline applies that scaling in its search, so the weights must not
        # learn it.
        scores = teacher.evaluate([f"{fen} 0 1" for fen in fens])
    else:
        teacher.new_game()
        facts = zip(fens, rows["halfmove_clock"].tolist(), rows["occupied"].tolist(), strict=True)
        scores = [_searched(teacher, *position, limit) for position in facts]
    kept = np.abs(scores) < rules.WIN_SCORE
    rows = rows[kept]
    rows["score"] = np.compress(kept, scores)
    return bytes(rows.tobytes())


def _searched(
    teacher: Teacher, fen: str, halfmoves: int, occupied: int, limit: chess.engine.Limit
) -> int:
    """Search a position with the external engine, and return the score for White.

    Return `UNSCORED` if the score is only a bound, or if the best move captures or promotes.
    """
    text, score = teacher.search_fen(f"{fen} {halfmoves} 1", limit)
    if not (move := _MOVE.fullmatch(text)):
        raise PlumblineError(f"{teacher.name} gave no legal move in {fen}: {text}")
    _, side, _, en_passant = fen.split()
    captures = occupied >> chess.parse_square(move[1]) & 1 or move[1] == en_passant
    if score is None or captures or move[2]:
        return UNSCORED
    return score if side == "w" else -score


def label_by_search(player: Player, records: bytes, limit: chess.engine.Limit) -> bytes:
    scored = bytearray()
    player.new_game()
    for board, _, result in samples.split(records):
        if any(board.generate_legal_moves()):
            move, score = _white_search(player, board, limit)
            if rules.is_worth_keeping(board, move, score):
                scored += samples.pack(board, score, result)
    return bytes(scored)


def _white_search(
    player: Player, board: chess.Board, limit: chess.engine.Limit
) -> tuple[chess.Move, int]:
    """Return the best move, and the score for White or `UNSCORED`."""
    move, score, *_ = player.play(board, limit)
    if score is None:
        return move, UNSCORED
    return move, score if board.turn == chess.WHITE else -score
