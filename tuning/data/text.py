"""Labelled positions as text: the line formats of other tuners, and annotated PGN games."""

import pickle
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import chess
import chess.pgn

from engine.errors import PlumblineError
from engine.files.skipped import Skipped
from engine.notation.epd import EpdLine, records_in
from engine.notation.pgn import games_in
from engine.notation.pgn_game import comments_of
from engine.search.adjudication import BLACK_WON, WHITE_WON
from tuning.data import samples
from tuning.data.game_scores import MOVERS, SideEvidence, scores_of
from tuning.data.labels import RESULTS, LabelMeaning, Labels, LabelSurvey, labels_of
from tuning.data.samples import MAX_SCORE, NO_RESULT, UNSCORED, Sample

_FORFEIT_WORDS = re.compile(
    r"(?i)\b(time(out|forfeit)?|forfeit\w*|abandon\w*|stall(s|ed)?|disconnect\w*|illegal"
    r"|crash(es|ed)?|infraction)\b"
)
_BOOK_COMMENT = re.compile(r"(?i)\s*book\s*(,|$)")
_TWO_NUMBERS = re.compile(r"[-+.0-9]+\s+[-+]?[.0-9]+")
_SPOOLED_BYTES = 16 << 20


def read_positions(
    lines: Iterator[str], path: Path, skipped: Skipped, given: LabelMeaning
) -> Iterator[bytes]:
    """Yield the packed sample for each line.

    Labels are from White's point of view, unless `given` says otherwise. The positions are kept in
    a temporary file until all labels have been read, because the meaning of the labels is decided
    from the whole file.
    """
    survey, counters, found = LabelSurvey(path), _CounterCheck(), False

    def unlabelled(line: EpdLine) -> tuple[bytes, Labels]:
        counters.add(line)
        if line.board.occupied.bit_count() > samples.MAX_PIECES:
            raise PlumblineError(f"the position has over {samples.MAX_PIECES} pieces")
        return samples.pack(line.board), labels_of(line)

    with tempfile.SpooledTemporaryFile(_SPOOLED_BYTES, "w+") as spool:
        for line, (record, labels) in records_in(lines, path, unlabelled, skipped):
            survey.add(labels, line)
            spool.write(f"{line}|{record.hex()}|{'|'.join(labels)}\n")
        counters.check(path)
        meaning = survey.meaning(given)._replace(side=given.side)
        spool.seek(0)
        for number, digits, *fields in (entry[:-1].split("|") for entry in spool):
            try:
                yield _labelled(bytes.fromhex(digits), Labels(*fields), meaning)
                found = True
            except PlumblineError as error:
                skipped.add(f"{path}:{number}", error)
    if not found:
        raise skipped.nothing_usable(path, "position")


class _CounterCheck:
    """Refuses a file whose labels may have been read as the move counters of its FENs.

    After a FEN of four fields, the labels `135 1` look like move counters, while `-20 0` do not.
    Skipping only the first kind of line would bias the data.
    """

    def __init__(self) -> None:
        self._ends_in_counters = self._has_labels_instead = False

    def add(self, line: EpdLine) -> None:
        self._ends_in_counters |= line.has_counters and not line.rest
        self._has_labels_instead |= not line.has_counters and bool(
            _TWO_NUMBERS.fullmatch(line.rest)
        )

    def check(self, path: Path) -> None:
        if self._ends_in_counters and self._has_labels_instead:
            raise PlumblineError(
                f"{path}: the two numbers after some positions could be labels or move counters; "
                "add a heading with the columns fen, score and result, or put | before each label"
            )


def _labelled(record: bytes, labels: Labels, meaning: LabelMeaning) -> bytes:
    score, result = meaning.read(labels)
    if (score, result) == (UNSCORED, NO_RESULT):
        raise PlumblineError("the position has neither a score nor a result")
    packed = samples.PackedSample.from_buffer_copy(record)
    if meaning.side == MOVERS and packed.black_to_move:
        score = score if score == UNSCORED else -score
        # A result such as 1-0 names its winner, so only a number has a point of view.
        if result != NO_RESULT and labels.result not in RESULTS:
            result = WHITE_WON - result
    packed.score, packed.result = score, result
    return bytes(packed)


def read_played_games(
    lines: Iterator[str], path: Path, skipped: Skipped, pieces: str | None, given_side: str
) -> Iterator[bytes]:
    """Yield the quiet positions of each game.

    The games are kept in a temporary file until all have been read, because the point of view of
    the scores is decided from the whole file.
    """
    evidence, count = SideEvidence(), 0
    with tempfile.SpooledTemporaryFile(_SPOOLED_BYTES) as spool:
        for line, (game, _, _) in games_in(lines, path, skipped, pieces):
            records, of_game = _quiet_records(game)
            pickle.dump((line, records, of_game), spool)
            evidence, count = evidence.plus(of_game), count + 1
        side = given_side or evidence.side(path)
        spool.seek(0)
        for line, records, of_game in (pickle.load(spool) for _ in range(count)):
            if not records:
                skipped.add(f"{path}:{line}", "the game has no quiet position with a label")
            elif not given_side and of_game.contradicts(side):
                skipped.add(
                    f"{path}:{line}", "its scores are from another point of view than the rest"
                )
            else:
                yield b"".join(
                    x if whites or side != MOVERS else _negated(x) for x, whites in records
                )


def _negated(record: bytes) -> bytes:
    packed = samples.PackedSample.from_buffer_copy(record)
    packed.score = -packed.score
    return bytes(packed)


def _is_forfeit(game: chess.pgn.Game) -> bool:
    """Return whether the Termination tag says that the game was not decided on the board.

    Some sites begin the tag with a player's name, as in `Time_Lord won by resignation`. The name is
    removed first, so that it is not mistaken for the reason.
    """
    words = game.headers.get("Termination", "")
    names = "|".join(re.escape(game.headers[side]) for side in ("White", "Black"))
    reason = re.sub(rf"(?i)^(?:[^,;]+ w[oi]ns? (?=by|on|-)|(?:{names}) )", "", words)
    return _FORFEIT_WORDS.search(reason.replace("_", " ")) is not None


def _quiet_records(game: chess.pgn.Game) -> tuple[list[tuple[bytes, bool]], SideEvidence]:
    """Return a game's quiet positions, and the evidence for its scores' point of view.

    Each position has its score as written, and a flag that is true if that score is known to be
    from White's point of view. The result of a forfeited game is not used, because it says nothing
    about the positions.
    """
    result = NO_RESULT if _is_forfeit(game) else RESULTS.get(game.headers["Result"], NO_RESULT)
    scores, evidence = scores_of(game, winner=(result == WHITE_WON) - (result == BLACK_WON))
    board, records = game.board(), []
    for node, score in zip(game.mainline(), scores, strict=True):
        if not node.move:
            break
        is_book = _BOOK_COMMENT.match(" ".join(comments_of(node)))
        is_labelled = (score or result != NO_RESULT) and not is_book
        fits = board.occupied.bit_count() <= samples.MAX_PIECES
        if is_labelled and fits and samples.is_quiet(board, node.move):
            value = max(-MAX_SCORE, min(score.centipawns, MAX_SCORE)) if score else UNSCORED
            records.append((samples.pack(board, value, result), not score or score.is_whites))
        board.push(node.move)
    return records, evidence


def format_sample(sample: Sample) -> str:
    """Format a sample as `FEN | score | result`, or as `FEN [result]` if it has no score."""
    board, score, result = sample
    fen = board.fen(shredder=board.chess960)
    if score == UNSCORED:
        return f"{fen} [{result / 2:.1f}]"
    return f"{fen} | {score}" + ("" if result == NO_RESULT else f" | {result / 2:.1f}")
