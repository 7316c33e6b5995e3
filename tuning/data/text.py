"""Labelled positions as text: the line forms that other tuners use, and annotated games."""

import re
from collections.abc import Iterator
from pathlib import Path

import chess
import chess.pgn

from engine.errors import PlumblineError, quoted
from engine.notation.epd import EpdLine, Skipped, read_records
from engine.notation.pgn import comments_of, read_games
from engine.search.adjudication import BLACK_WON, DRAWN, WHITE_WON
from tuning.data import samples
from tuning.data.samples import NO_RESULT, NO_SCORE, Sample

_RESULTS = {
    **dict.fromkeys(("1-0", "1.0", "1.00", "1"), WHITE_WON),
    **dict.fromkeys(("1/2-1/2", "1/2", "½-½", "0.5-0.5", "0.5", "0.50", ".5"), DRAWN),
    **dict.fromkeys(("0-1", "0.0", "0.00", "0"), BLACK_WON),
    "*": NO_RESULT,
}
_SCORE = re.compile(r"[+-]?[0-9]{1,9}")
_MATCH_COMMENT = re.compile(r"(?:^|\s)([+-]?[0-9]{1,4}\.[0-9]+)/[0-9]+")
_CHANCE_ENDINGS = re.compile(r"(?i)time|abandon|stall|disconnect|illegal|crash|rules infraction")


def _result(text: str) -> int:
    if (result := _RESULTS.get(text.replace(",", ".").replace(" ", ""))) is None:
        raise PlumblineError(f"{quoted(text)} is not a result such as 1-0, 1/2-1/2 or 0.5")
    return result


def _score(text: str) -> int:
    if not _SCORE.fullmatch(text):
        raise PlumblineError(f"{quoted(text)} is not a score in whole centipawns")
    return max(-samples.MAX_SCORE, min(int(text), samples.MAX_SCORE))


def _labels(line: EpdLine) -> tuple[int, int]:
    """The score and the result, as written."""
    if "c9" in (operations := line.operations()):
        return NO_SCORE, _result(operations["c9"])
    if bracketed := re.fullmatch(r"[;,\s]*\[([^\]]*)\][;,\s]*([^;,\s]*)[;,\s]*", line.rest):
        return _score(bracketed[2]) if bracketed[2] else NO_SCORE, _result(bracketed[1])
    separators = r"\|" if "|" in line.rest else r"[;\s]" if ";" in line.rest else r"[,\s]"
    fields = [x for field in re.split(separators, line.rest) if (x := field.strip(' \t";'))]
    if len(fields) == 2:
        return _score(fields[0]), _result(fields[1])
    if len(fields) != 1:
        raise PlumblineError(f"expected a score, a result or both, not {quoted(line.rest)}")
    if fields[0] in ("0", "1") and "|" not in line.rest:
        raise PlumblineError(f"{fields[0]} could be a score or a result; write [{fields[0]}.0]")
    if _SCORE.fullmatch(fields[0]):
        return _score(fields[0]), NO_RESULT
    return NO_SCORE, _result(fields[0])


def _pack(board: chess.Board, score: int, result: int) -> bytes:
    if board.occupied.bit_count() > samples.MAX_PIECES:
        raise PlumblineError(f"the position has over {samples.MAX_PIECES} pieces")
    if (score, result) == (NO_SCORE, NO_RESULT):
        raise PlumblineError("the position has neither a score nor a result")
    return samples.pack(board, score, result)


def read_positions(path: Path, skipped: Skipped, side_to_move: bool) -> Iterator[bytes]:
    """With `side_to_move`, labels are taken to be the mover's rather than White's."""

    def convert(line: EpdLine) -> bytes:
        score, result = _labels(line)
        if side_to_move and line.board.turn == chess.BLACK:
            score = score if score == NO_SCORE else -score
            result = result if result == NO_RESULT else WHITE_WON - result
        return _pack(line.board, score, result)

    return (record for _, record in read_records(path, convert, skipped))


def read_played_games(path: Path, skipped: Skipped) -> Iterator[bytes]:
    """Each game's quiet positions. A forfeit says nothing of them, so its result is not used."""
    for number, game in enumerate(read_games(path, skipped), 1):
        result = _RESULTS.get(game.headers.get("Result", "*"), NO_RESULT)
        if _CHANCE_ENDINGS.search(game.headers.get("Termination", "")):
            result = NO_RESULT
        if records := b"".join(_quiet_records(game, result)):
            yield records
        else:
            skipped.add(str(path), f"game {number} has no quiet position with a score or result")


def _quiet_records(game: chess.pgn.Game, result: int) -> Iterator[bytes]:
    board = game.board()
    for node in game.mainline():
        if not node.move:
            return
        comment, score = " ".join(comments_of(node)), NO_SCORE
        if scored := _MATCH_COMMENT.search(comment):
            score = round(100 * float(scored[1])) * (1 if board.turn == chess.WHITE else -1)
        is_labelled = (score, result) != (NO_SCORE, NO_RESULT) and comment.strip() != "book"
        fits = board.occupied.bit_count() <= samples.MAX_PIECES
        if is_labelled and fits and samples.is_quiet(board, node.move):
            yield samples.pack(board, score, result)
        board.push(node.move)


def format_sample(sample: Sample) -> str:
    """`FEN | score | result`, or `FEN [result]` when there is no score."""
    board, score, result = sample
    fen = board.fen(shredder=board.chess960)
    if score == NO_SCORE:
        return f"{fen} [{result / 2:.1f}]"
    return f"{fen} | {score}" + ("" if result == NO_RESULT else f" | {result / 2:.1f}")
