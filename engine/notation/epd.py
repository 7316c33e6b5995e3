"""A tolerant reader for files with one position on each line, such as FEN, EPD and CSV.

python-chess's strict EPD reader refuses most lines of several well-known suites.
"""

import csv
import itertools
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple, TypeVar

import chess

from engine.errors import PlumblineError, quoted
from engine.files import MAX_LINE_LENGTH, read_lines
from engine.files.skipped import Skipped
from engine.notation.fen import AmbiguousCastling, parse_fen
from engine.notation.san import DASHES

T = TypeVar("T")

# This matches the fields of a FEN at the start of a line, and skips stray dashes between them. A
# move counter must be a whole word, so that the 1 of a result such as 1-0 is not taken for a
# counter.
_POSITION = re.compile(
    r"""["']?(?P<placement>(?:[1-8pnbrqk]{1,8}/){7}[1-8pnbrqk]{1,8})\s+(?P<turn>[wb])\b
    (?:\s+-(?=\s+[kq]{1,4}\s))?
    (?:\s+(?P<castling>-|[kqa-h]{1,4})(?![\w-])(?:\s+-(?=\s+(?-i:[a-h][36])\s+[0-9]+\s+[0-9]))?
    (?:\s+(?P<en_passant>-|[a-h][1-8])(?![\w-]))?)?
    (?:\s+-+(?=[\s;]|$))*+
    (?:\s+(?P<counters>\d+\s+\d+)(?![\w./-]))?(?:\s+-+(?=\s+[a-z]|\s*;|$))?["']?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# This matches castling rights or an en passant square that `_POSITION` could not read as a field.
# `c3` and `c6` before a string are EPD's comment opcodes.
_STRAY_FIELD = re.compile(r'\s+(-*[KQkq][KQkq-]*|[a-h][36](?!\s+"))(?![^\s;])')
_PLACEMENT = re.compile(r"(?:[1-8pnbrqk]{1,8}/){7}[1-8pnbrqk]", re.IGNORECASE)
# Word processors replace hyphens and straight quotes with these characters.
_AS_TYPED = str.maketrans(dict.fromkeys(DASHES, "-") | dict.fromkeys("“”„", '"'))
_OPERATION = re.compile(r'(?:"[^"]*"|[^;])+')
# This finds the start of an EPD operation when the semicolon before it is missing. `c4` counts as a
# comment opcode only if a string follows it; otherwise it is a pawn move.
_OPCODE = re.compile(
    r""""[^"]*"|(?<=[\s,"])(?=(?:[abdps]m|id|ce|ac[dns]|pv|eco|hmvc|fmvn|c[09])\s+\S|c[1-8]\s+")""",
    re.IGNORECASE,
)
_FREE_TEXT = re.compile(r'(?i)\s*(?:id|c[0-9])\s+[^\s"]')
# Some perft files give each position as a block of `id`, `epd` and `perft` lines.
_BLOCK_LINE = re.compile(
    rf"""\s*(?:id\ +(?P<id>[^\t]+)$|(?:epd|fen):?\s+(?P<position>["']?{_PLACEMENT.pattern}.*)
    |(?:perft|depth|d)[\s(]*(?P<depth>[0-9]+)[\s):=]+(?P<count>[0-9][^/]*)$)""",
    re.VERBOSE | re.IGNORECASE,
)
_COMMENT_MARKS = ("#", "//", "%", ";", "```")
_RANK_STARTS = frozenset("12345678nbrqkNBRQK")
_SEPARATORS = ",;\t|"
_POSITION_COLUMNS = ("fen", "epd", "position")
# A file is detected as Chess960 only if at least `_ENOUGH_CHESS960_ROWS` of its first
# `_JUDGED_ROWS` positions have castling rights that standard chess does not allow.
_JUDGED_ROWS, _ENOUGH_CHESS960_ROWS = 50, 3


class EpdLine(NamedTuple):
    board: chess.Board
    rest: str  # This is the text that follows the position.
    # In a table with a heading row, this maps each other column's name to its cell.
    cells: Mapping[str, str] = MappingProxyType({})
    has_counters: bool = False  # This is true if the FEN has its two move counters.

    def operations(self) -> dict[str, str]:
        """Return the operands of each EPD operation, keyed by its opcode in lower case."""
        found = {}
        for operation in _operations_in(self.rest):
            if words := operation.strip(" \t,").split(maxsplit=1):
                found[words[0].lower()] = "".join(words[1:]).strip().strip('"')
        return found


def _operations_in(text: str) -> Iterator[str]:
    """Split EPD operations, whose semicolons may be missing.

    A part without semicolons is split before each word that looks like an opcode. An unquoted `id`
    or comment is left whole if the line does use semicolons, since it may contain any words.
    """
    parts = _OPERATION.findall(text)
    for part in parts:
        if len(parts) > 1 and _FREE_TEXT.match(part):
            yield part
        else:
            starts = [found.start() for found in _OPCODE.finditer(part) if not found[0]]
            yield from (part[a:b] for a, b in itertools.pairwise([0, *starts, len(part)]))


def holds_position(line: str) -> bool:
    return _PLACEMENT.search(line) is not None


def parse_line(line: str, chess960: bool = False) -> EpdLine:
    """Parse a line that begins with a position. A stray dash among its fields is ignored."""
    line = line if line.isascii() else line.translate(_AS_TYPED)
    if not (match := _POSITION.match(line)):
        raise PlumblineError(f"{quoted(line)} does not begin with a position")
    if not match["en_passant"] and (stray := _STRAY_FIELD.match(line, match.end())):
        raise PlumblineError(
            f"{quoted(stray[1])} is not in the place or the form of a FEN's field: "
            "give the castling rights and then the en passant square, with - for none"
        )
    board = parse_fen(" ".join(x or "-" for x in match.groups()), chess960)
    parsed = EpdLine(board, line[match.end() :].strip(), has_counters=bool(match["counters"]))
    if "hmvc" in parsed.rest.lower() or "fmvn" in parsed.rest.lower():
        counters = {
            k: int(v) for k, v in parsed.operations().items() if re.fullmatch("[0-9]{1,9}", v)
        }
        board.halfmove_clock = counters.get("hmvc", board.halfmove_clock)
        board.fullmove_number = max(counters.get("fmvn", board.fullmove_number), 1)
    return parsed


class _Heading(NamedTuple):
    """The heading row of a table, which says which column holds the position."""

    separator: str
    names: list[str]
    position: str

    @classmethod
    def of(cls, line: str) -> "_Heading | None":
        for separator in _SEPARATORS:
            names = [name.strip(' "#').lower() for name in line.split(separator)]
            if len(names) > 1 and (found := [x for x in names if x in _POSITION_COLUMNS]):
                return cls(separator, names, found[0])
        return None

    def cells_of(self, line: str) -> dict[str, str]:
        """Return the line's cells by column, or none if it does not have one for each column."""
        try:
            [row] = csv.reader([line], delimiter=self.separator, skipinitialspace=True)
        except csv.Error:
            return {}
        fits = len(row) == len(self.names)
        return dict(zip(self.names, map(str.strip, row), strict=True)) if fits else {}

    def has_row(self, line: str) -> bool:
        return _POSITION.match(self.cells_of(line).get(self.position, "")) is not None

    def parse(self, line: str, chess960: bool) -> EpdLine:
        if not (cells := self.cells_of(line)):
            return parse_line(line.strip(), chess960)
        parsed = parse_line(cells.pop(self.position), chess960)
        return parsed._replace(rest=parsed.rest or "| " + " | ".join(cells.values()), cells=cells)


def read_records(
    path: Path,
    convert: Callable[[EpdLine], T],
    skipped: Skipped,
    chess960: bool = False,
    encoding: str | None = None,
) -> Iterator[tuple[int, T]]:
    return records_in(read_lines(path, encoding), path, convert, skipped, chess960)


class PositionRows:
    """Iterates over the lines that should hold a position, as pairs of line number and text.

    Blank lines and comments are left out, as are any title lines before the first position.
    """

    def __init__(self, lines: Iterator[str], chess960: bool) -> None:
        self._rows, self._chess960 = _rows(lines, self._is_comment), chess960
        self._heading: _Heading | None = None

    def __iter__(self) -> Iterator[tuple[int, str]]:
        for number, row in self._rows:
            if row.count("/") >= 4:
                first = [(number, row), *itertools.islice(self._rows, _JUDGED_ROWS - 1)]
                self._chess960 = self._chess960 or self._are_chess960([x for _, x in first])
                return itertools.chain(first, self._rows)
            self._heading = _Heading.of(row) or self._heading
        return iter(())

    def _is_comment(self, line: str) -> bool:
        """Return whether the line is a comment.

        A table's row or heading may also begin with a comment mark, if its first cell is empty or
        begins with "#". Such a line is not a comment.
        """
        if not line.lstrip().startswith(_COMMENT_MARKS):
            return False
        if self._heading:
            return not self._heading.has_row(line)
        return not ((heading := _Heading.of(line)) and heading.names[0] == "")

    def _are_chess960(self, rows: list[str]) -> bool:
        """Return whether most castling rights in these rows are possible only in Chess960.

        Published Chess960 books write `KQkq` although the king or rooks are not on their standard
        squares. A single row like that could be a standard position whose rights are out of date,
        but a file with many such rows must be Chess960.
        """
        unusual = standard = 0
        for row in rows:
            try:
                board = self.board(row)
                standard += bool(board.castling_rights) and not board.chess960
            except PlumblineError as error:
                unusual += isinstance(error, AmbiguousCastling)
        return unusual >= max(_ENOUGH_CHESS960_ROWS, standard)

    def parse(self, row: str) -> EpdLine:
        if self._heading:
            return self._heading.parse(row, self._chess960)
        return parse_line(row.strip(), self._chess960)

    def board(self, row: str) -> chess.Board:
        return self.parse(row).board


def records_in(
    lines: Iterator[str],
    path: Path,
    convert: Callable[[EpdLine], T],
    skipped: Skipped,
    chess960: bool = False,
) -> Iterator[tuple[int, T]]:
    """Yield the line number and the result of `convert` for each usable line.

    If `convert` raises `PlumblineError`, the line is skipped and noted in `skipped`.
    """
    found = 0
    for number, row in (rows := PositionRows(lines, chess960)):
        try:
            record = convert(rows.parse(row))
        except PlumblineError as error:
            skipped.add(f"{path}:{number}", error)
            continue
        found += 1
        yield number, record
    if not found:
        raise skipped.nothing_usable(path, "position")


def _rows(lines: Iterator[str], is_comment: Callable[[str], bool]) -> Iterator[tuple[int, str]]:
    """Yield each line with its number, leaving out blank lines and comments.

    A block of `id`, `epd` and `perft` lines is joined into one EPD line.
    """
    start, row, name = 0, "", ""
    for number, line in enumerate(lines, 1):
        if line[:1] in _RANK_STARTS and not name:  # Most lines start with a position.
            if row:
                yield start, row
            start, row = number, line
            continue
        if not line.strip().strip(_SEPARATORS + " ") or is_comment(line):
            continue
        block = _BLOCK_LINE.match(line)
        if block and block["id"] and not holds_position(line) and not _Heading.of(line):
            name = ';id "{}"'.format(block["id"].strip().replace('"', ""))
        elif block and block["depth"] and holds_position(row) and len(row) < MAX_LINE_LENGTH:
            row += f" ;D{block['depth']} {block['count']}"
        else:
            if row:
                yield start, row
            position = block and block["position"]
            start, row, name = number, f"{position} {name}" if position else line, ""
    if row:
        yield start, row


def perft_counts(line: EpdLine) -> dict[int, int]:
    """Return the counts on a line of a perft suite, such as `;D1 20 ;D2 400`, by depth."""
    pattern = r"(?i)\bd([0-9]{1,2})[\s=:]+([0-9]{1,20})(?=\s*(?:$|[;|]|,\s*d|\sd|,*$))"
    text = re.sub(r'(?i)\bid\s+"[^"]*"', "", line.rest)
    counts = {int(depth): int(count) for depth, count in re.findall(pattern, text)}
    if not counts or len(counts) != len(re.findall(r"(?i)\bd[0-9]+\b", text)):
        raise PlumblineError(f"expected counts such as ';D1 20 ;D2 400', not {quoted(line.rest)}")
    return counts
