"""A file of games as `analyse` reads it, and those of its games that it could not read."""

from collections.abc import Iterator
from typing import NamedTuple

from engine.notation.epd import Skipped
from engine.notation.pgn import PassageReading, read_passages
from engine.notation.pgn_split import tag_of
from engine.notation.pgn_tokens import Kind
from plumbline.cli.analysis.source import InputText
from plumbline.cli.progress import note

_MOST_NAMED = 1000


class UnreadGame(NamedTuple):
    game: int  # its number in the file, from 1
    line: int  # of the fault
    white: str
    black: str
    cause: str
    partial: bool  # it was reviewed all the same, and the part at fault is kept as a comment


def unread_parts(reading: PassageReading) -> Iterator[UnreadGame]:
    for fault in reading.faults:
        tags = dict(tag_of(token) for token in reading.passage.tokens if token.kind is Kind.TAG)
        white, black = (tags.get(side, "?") for side in ("White", "Black"))
        is_partial = reading.parsed is not None
        yield UnreadGame(reading.number, fault.token.line, white, black, str(fault), is_partial)


class GameFile(NamedTuple):
    text: InputText
    pieces: str | None

    def read(self, skipped: Skipped | None = None) -> Iterator[PassageReading]:
        return read_passages(self.text.lines(), self.text.path, skipped or Skipped(), self.pieces)

    def survey(self) -> int:
        """Names the faults before any search is spent, and counts the positions."""
        skipped = Skipped(_MOST_NAMED)
        positions = sum(len(x.parsed.end.move_stack) + 1 for x in self.read(skipped) if x.parsed)
        self.text.note_assumed_encoding()
        for cause in skipped.causes:
            note(f"left as it is: {cause}")
        if skipped.count > len(skipped.causes):
            note(f"left as they are: {skipped.count} in all")
        return positions
