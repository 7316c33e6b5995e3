"""Reads the output of a perft command, whose format differs from one program to the next."""

import re
from typing import NamedTuple

# A program's format is learnt from a trial: a perft of the start position to this depth. Each move
# then has a count of 20, and the total is 400.
TRIAL_DEPTH, _TRIAL_MOVE_COUNT, _TRIAL_TOTAL = 2, 20, 400

_NUMBER = r"([0-9]+(?:,[0-9]{3})*)\b"
_LONE_NUMBER = re.compile(rf"(?<![\w.]){_NUMBER}")
# This matches e2e4, E2-E4, Ng1xf3 and e7e8=Q. A rank of a FEN, such as /b2b4/, is not a move.
_MOVE = re.compile(
    r"(?i)(?<![\w/])[KQRBNP]?([a-h][1-8])[-x]?([a-h][1-8])(?:=?([qrbnkp]))?(?![\w/])"
)
USUAL_TOTAL = re.compile(
    rf"(?i)(?:(?:total\s+)?(?:nodes|total)(?:\s+searched)?\s*[:=]?\s*|(?=[0-9]+$)){_NUMBER}"
)


class Dialect(NamedTuple):
    """A program's command for perft, and the format of its answer."""

    command: str
    lists_moves: bool
    count_field: int  # This is the index of a move's count among the numbers that follow the move.
    total: re.Pattern[str] | None  # This matches the line with the total, if there is one.
    # If this is true, no line marks the end of the answer. `isready` is then sent after the
    # command, and `readyok` marks the end.
    needs_isready: bool


def _integer(text: str) -> int:
    return int(text.replace(",", "")[:30])


def _moves_with_numbers(lines: list[str]) -> list[tuple[str, list[int]]]:
    """Find each move that is followed by numbers. Return it in UCI notation, with the numbers."""
    found = []
    for line in lines:
        moves = list(_MOVE.finditer(line))
        ends = [*(move.start() for move in moves[1:]), len(line)]
        for move, end in zip(moves, ends, strict=False):
            if numbers := _LONE_NUMBER.findall(line, move.end(), end):
                found.append(("".join(move.groups("")).lower(), [*map(_integer, numbers)]))
    return found


def move_counts(lines: list[str], field: int = 0) -> list[tuple[str, int]]:
    return [(move, x[field]) for move, x in _moves_with_numbers(lines) if field < len(x)]


def totals(pattern: re.Pattern[str], lines: list[str]) -> list[int]:
    matches = filter(None, map(pattern.match, lines))
    return [_integer(x[1]) for x in matches if not _moves_with_numbers([x.string])]


def _count_field(trial: list[str]) -> int:
    """Return the index of the node count among the numbers that follow a move.

    A line may also give a depth or a time, so the count is recognised by its known value in the
    trial: every move from the start position has 20 replies.
    """
    listed = _moves_with_numbers(trial)
    fields = [x.index(_TRIAL_MOVE_COUNT) for _, x in listed if _TRIAL_MOVE_COUNT in x]
    return max(sorted(fields), key=fields.count) if 2 * len(fields) > len(listed) else 0


def total_pattern(trial: list[str]) -> re.Pattern[str] | None:
    """Return a pattern for the line on which the program prints a total.

    `trial` is the program's output for perft 2 of the start position. Return `None` unless its last
    line holds the expected total.
    """
    if _moves_with_numbers(trial[-1:]):
        return None
    total = sum(count for _, count in move_counts(trial, _count_field(trial))) or _TRIAL_TOTAL
    found = re.fullmatch(rf"(.*?)(?<![0-9.,]){total}(?![0-9]|[.,][0-9])\s*([^\W\d]*).*", trial[-1])
    if not found:
        return None
    # Other numbers on the line, such as the depth and the time, will vary, and so will the padding.
    # So the pattern accepts any number and any amount of space in those places.
    parts = re.split(r"[0-9][0-9.,]*", found[1])
    before = r"[0-9][0-9.,]*".join(r"\s*".join(map(re.escape, f"{x} ".split(" "))) for x in parts)
    return re.compile(rf"{before}{_NUMBER}\s*{found[2] or ('' if found[1] else '$')}")


def dialect_of(command: str, trial: list[str]) -> Dialect | None:
    """Learn the format from the output of a trial perft. Return `None` if it has no count."""
    total = total_pattern(trial) if trial else None
    if total is None and totals(USUAL_TOTAL, trial):
        total = USUAL_TOTAL
    lists_moves = bool(_moves_with_numbers(trial))
    if not (total or lists_moves):
        return None
    # Some programs print a total for each depth. A total then does not mark the end of the answer,
    # so `isready` is needed, as it is for a program that prints no total.
    needs_isready = not total or len(totals(total, trial)) > 1
    return Dialect(command, lists_moves, _count_field(trial), total, needs_isready)
