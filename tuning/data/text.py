"""Labelled positions as text: the line forms that other tuners use, and annotated games."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import chess
import chess.pgn

from engine.errors import PlumblineError
from engine.notation.epd import EpdLine, Skipped, records_in
from engine.notation.pgn import comments_of, games_in
from engine.search.adjudication import WHITE_WON
from tuning.data import samples
from tuning.data.labels import RESULTS, LabelMeaning, Labels, LabelSurvey, labels_of
from tuning.data.samples import NO_RESULT, UNSCORED, Sample

_MATCH_COMMENT = re.compile(r"(?:^|\s)([+-]?[0-9]{1,4}\.[0-9]+)/[0-9]+")
_COMMAND = re.compile(r"\[%[^\]]*\]")
_EVAL_COMMAND = re.compile(
    r"\[%eval\s+(?P<number>[+-]?(?:[0-9]{1,5}(?:\.[0-9]*)?|\.[0-9]+))"
    r"\s*(?:,\s*(?P<after_comma>[0-9]+))?\s*[,/\]]"
)
_MOST_PAWNS = 20  # A game whose whole-number scores pass this counts in centipawns.
_CHESSBASE_MATES = 20_000  # It writes a mate as a score near 30,000.
_CHANCE_ENDINGS = re.compile(
    r"(?i)\b(time(out|forfeit)?|forfeit\w*|abandon\w*|stall(s|ed)?|disconnect\w*|illegal"
    r"|crash(es|ed)?|infraction)\b"
)
_SPOOLED_BYTES = 16 << 20


def read_positions(
    lines: Iterator[str], path: Path, skipped: Skipped, side_to_move: bool, given: LabelMeaning
) -> Iterator[bytes]:
    """With `side_to_move`, labels are taken to be the mover's rather than White's.

    The positions wait in a temporary file until all of the labels have been seen.
    """
    survey, found = LabelSurvey(path), False
    with tempfile.SpooledTemporaryFile(_SPOOLED_BYTES, "w+") as spool:
        for line, (record, labels) in records_in(lines, path, _unlabelled, skipped):
            survey.add(labels, line)
            spool.write(f"{line}|{record.hex()}|{'|'.join(labels)}\n")
        meaning = survey.meaning(given)
        spool.seek(0)
        for number, digits, *fields in (entry[:-1].split("|") for entry in spool):
            try:
                score, result = meaning.read(Labels(*fields))
                yield _labelled(bytes.fromhex(digits), score, result, side_to_move)
                found = True
            except PlumblineError as error:
                skipped.add(f"{path}:{number}", error)
    if not found:
        raise skipped.nothing_usable(path, "position")


def _unlabelled(line: EpdLine) -> tuple[bytes, Labels]:
    if line.board.occupied.bit_count() > samples.MAX_PIECES:
        raise PlumblineError(f"the position has over {samples.MAX_PIECES} pieces")
    return samples.pack(line.board), labels_of(line)


def _labelled(record: bytes, score: int, result: int, side_to_move: bool) -> bytes:
    if (score, result) == (UNSCORED, NO_RESULT):
        raise PlumblineError("the position has neither a score nor a result")
    packed = samples.PackedSample.from_buffer_copy(record)
    if side_to_move and packed.black_to_move:
        score = score if score == UNSCORED else -score
        result = result if result == NO_RESULT else WHITE_WON - result
    packed.score, packed.result = score, result
    return bytes(packed)


def read_played_games(
    lines: Iterator[str], path: Path, skipped: Skipped, pieces: str | None
) -> Iterator[bytes]:
    """Each game's quiet positions. A forfeit says nothing of them, so its result is not used."""
    for line, (game, _, _) in games_in(lines, path, skipped, pieces):
        result = RESULTS.get(game.headers["Result"], NO_RESULT)
        if records := b"".join(_quiet_records(game, NO_RESULT if _is_forfeit(game) else result)):
            yield records
        else:
            skipped.add(f"{path}:{line}", "the game has no quiet position with a score or result")


def _is_forfeit(game: chess.pgn.Game) -> bool:
    """Some sites begin with a player's name: `Time_Lord won by resignation`."""
    words = game.headers.get("Termination", "")
    names = "|".join(re.escape(game.headers[side]) for side in ("White", "Black"))
    reason = re.sub(rf"(?i)^(?:[^,;]+ w[oi]ns? (?=by|on|-)|(?:{names}) )", "", words)
    return _CHANCE_ENDINGS.search(reason.replace("_", " ")) is not None


def _quiet_records(game: chess.pgn.Game, result: int) -> Iterator[bytes]:
    board = game.board()
    for node, evaluation in zip(game.mainline(), _evaluations(game), strict=False):
        if not node.move:
            return
        comment = " ".join(comments_of(node))
        score = _score_before(comment, evaluation, board.turn)
        is_labelled = (score, result) != (UNSCORED, NO_RESULT) and comment.strip() != "book"
        fits = board.occupied.bit_count() <= samples.MAX_PIECES
        if is_labelled and fits and samples.is_quiet(board, node.move):
            yield samples.pack(board, score, result)
        board.push(node.move)


def _score_before(comment: str, evaluation: int | None, mover: chess.Color) -> int:
    """A match's score is the mover's, and is written after the move that it led to."""
    if scored := _MATCH_COMMENT.search(_COMMAND.sub(" ", comment)):
        evaluation = round(100 * float(scored[1])) * (1 if mover == chess.WHITE else -1)
    if evaluation is None:
        return UNSCORED
    return max(-samples.MAX_SCORE, min(evaluation, samples.MAX_SCORE))


def _evaluations(game: chess.pgn.Game) -> list[int | None]:
    """The `[%eval]` of each position from the first, in centipawns for White.

    Most programs write pawns, as in `0.23`, `0.23,14` or `0.23/14`, where 14 is the depth.
    ChessBase writes centipawns, as in `23,14`. A decimal comma shows itself in `-0,23` or `1,05`.
    """
    found = [_EVAL_COMMAND.search(" ".join(comments_of(x))) for x in (game, *game.mainline())]
    written = [(x["number"], x["after_comma"] or "") for x in found if x]
    has_points = any("." in number for number, _ in written)
    is_large = any(abs(float(number)) > _MOST_PAWNS for number, _ in written)
    has_decimal_commas = any(
        number == "-0" and after or re.fullmatch("0[0-9]", after) for number, after in written
    )

    def centipawns(number: str, after_comma: str | None) -> int | None:
        if "." not in number and after_comma and has_decimal_commas:
            number = f"{number}.{after_comma}"
        if "." not in number and (after_comma or is_large and not has_points):
            return int(number) if abs(int(number)) < _CHESSBASE_MATES else None
        return round(100 * float(number))

    return [x and centipawns(x["number"], x["after_comma"]) for x in found]


def format_sample(sample: Sample) -> str:
    """`FEN | score | result`, or `FEN [result]` when there is no score."""
    board, score, result = sample
    fen = board.fen(shredder=board.chess960)
    if score == UNSCORED:
        return f"{fen} [{result / 2:.1f}]"
    return f"{fen} | {score}" + ("" if result == NO_RESULT else f" | {result / 2:.1f}")
